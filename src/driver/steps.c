/* The pieces of a command that all modes share, and running it. */
#include "driver/build.h"
#include "driver/toolkit.h"
#include "support/file.h"
#include "support/layout.h"
#include "support/process.h"

#include <stdio.h>
#include <string.h>

void ferry_build_add_pass_plugin(struct ferry_strings *command) {
  FERRY_AUTO_FREE char *plugin = ferry_layout_path("lib/ferry/ferry-pass-plugin.so");
  ferry_strings_addf(command, "-fpass-plugin=%s", plugin);
}

void ferry_build_clang(const struct ferry_build *build, struct ferry_strings *command) {
  FERRY_AUTO_FREE char *clang = ferry_layout_llvm_tool(build->cxx ? "clang++" : "clang");
  FERRY_AUTO_FREE char *headers = ferry_layout_path("include");
  FERRY_AUTO_FREE char *cuda_headers = ferry_layout_path(FERRY_TOOLKIT "/include");
  FERRY_STRINGS_ADD(command, clang, "-Qunused-arguments", "-D__FERRY__=1", "-idirafter", headers,
                    "-idirafter", cuda_headers);
#ifdef __aarch64__
  /* Device code shares data with the host, and clang gives OpenMP's a signed char. */
  FERRY_STRINGS_ADD(command, "-D__FERRY_AARCH64_HOST__", "-funsigned-char");
#endif
  ferry_build_add_pass_plugin(command);
  if (build->has_device_code) {
    FERRY_AUTO_FREE char *plugin = ferry_layout_path("lib/ferry/ferry-plugin.so");
    ferry_strings_addf(command, "-fplugin=%s", plugin);
  }
}

void ferry_build_add_device_debug_flags(const struct ferry_build *build,
                                        struct ferry_strings *command) {
  /* The kind is forced because clang lowers it for optimised NVPTX code, and the virtual GPU has
   * use for all of it. */
  if (build->debug)
    FERRY_STRINGS_ADD(command, "-g", "-Xclang", "-debug-info-kind=constructor");
  else
    FERRY_STRINGS_ADD(command, "-gline-tables-only", "-Xclang",
                      "-debug-info-kind=line-tables-only");
}

char *ferry_with_extension(const char *path, const char *extension) {
  return ferry_format("%.*s%s", (int)(ferry_path_extension(path) - path), path, extension);
}

char *ferry_source_output(const struct ferry_source *source, const char *extension) {
  return ferry_with_extension(ferry_path_name(source->path), extension);
}

void ferry_build_add_job(const struct ferry_build *build, const struct ferry_source *source,
                         const char *output, struct ferry_strings *command) {
  static const char *const stages[] = {[FERRY_STAGE_PREPROCESS] = "-E",
                                       [FERRY_STAGE_SYNTAX] = "-fsyntax-only",
                                       [FERRY_STAGE_ASSEMBLY] = "-S",
                                       [FERRY_STAGE_OBJECT] = "-c"};
  FERRY_STRINGS_ADD(command, stages[build->stage], "-x", source->language, source->path);
  if (output)
    FERRY_STRINGS_ADD(command, "-o", output);
  /* Coverage notes, split debug information and time traces would follow a scratch object. */
  if (build->links && !ferry_strings_has(&build->compile_flags, "-dumpdir")) {
    ferry_strings_add(command, "-dumpdir");
    ferry_strings_addf(command, "%s-", build->output ?: "a");
  }
}

ferry_status ferry_build_scratch(struct ferry_build *build, const char *name, char **out_path) {
  if (!build->scratch)
    FERRY_TRY(ferry_directory_temporary(&build->scratch));
  /* Messages show a file's own name, so each gets a folder and not a prefix. */
  FERRY_AUTO_FREE char *folder = ferry_format("%s/%u", build->scratch, build->scratch_files++);
  FERRY_TRY(ferry_directory_create(folder));
  *out_path = ferry_format("%s/%s", folder, name);
  return NULL;
}

static ferry_status run(char *const *argv) {
  struct ferry_process process = {.argv = argv};
  ferry_status status = ferry_process_run_tool(&process);
  if (ferry_status_code(status) == FERRY_NOT_FOUND)
    return ferry_status_note(status, "LLVM %s is missing (install clang-%s, or set FERRY_LLVM_DIR)",
                             FERRY_LLVM_MAJOR, FERRY_LLVM_MAJOR);
  if (process.exit_status != 1)
    return status;
  /* The tool has explained itself. */
  ferry_status_free(status);
  return ferry_fail(FERRY_COMPILE, "%s", "");
}

ferry_status ferry_build_run(const struct ferry_build *build, struct ferry_strings *command) {
  if (build->verbose || build->dry_run)
    ferry_process_print(stderr, command->items);
  ferry_status status = build->dry_run ? NULL : run(command->items);
  ferry_strings_free(command);
  return status;
}

ferry_status ferry_build_append(const char *path, const struct ferry_buffer *text) {
  bool is_stdout = !path || strcmp(path, "-") == 0;
  if (!text->size)
    return NULL;
  FILE *file = is_stdout ? stdout : fopen(path, "ae");
  bool is_written = file && fwrite(text->data, text->size, 1, file) == 1;
  if (file && (is_stdout ? fflush(file) : fclose(file)) != 0)
    is_written = false;
  return is_written ? NULL : ferry_fail_errno("cannot write %s", is_stdout ? "the output" : path);
}
