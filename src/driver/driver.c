#include "driver/driver.h"

#include "driver/build.h"
#include "driver/toolkit.h"
#include "support/file.h"
#include "support/interrupt.h"
#include "support/layout.h"
#include "support/progress.h"

#include <string.h>
#include <sys/stat.h>

/* The first that takes a source compiles it. */
static const struct ferry_mode *const modes[] = {&ferry_cuda_mode, &ferry_gpu_mode,
                                                 &ferry_openmp_mode, &ferry_host_mode};

static bool same_file(const char *a, const char *b) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static ferry_status check_request(const struct ferry_build *build) {
  if (!build->links && build->output && build->sources.count > 1 &&
      build->stage != FERRY_STAGE_SYNTAX)
    return ferry_fail(FERRY_INVALID, "-o names one file, but there are %zu sources and no link",
                      build->sources.count);
  if (build->whole_program && build->openmp)
    return ferry_fail(FERRY_INVALID,
                      "--gpu runs the whole program on the GPU, and -fopenmp offloads "
                      "parts of a host program; use one of them");
  if (build->whole_program && build->links && ferry_strings_has(&build->link_words, "-shared"))
    return ferry_fail(FERRY_UNSUPPORTED,
                      "a GPU program cannot load shared libraries; with --gpu, make a "
                      "static archive instead");
  for (size_t i = 0; build->output && i < build->sources.count; i++)
    if (same_file(build->output, build->sources.items[i].path))
      return ferry_fail(FERRY_INVALID, "the output %s is also a source; name another with -o",
                        build->output);
  return NULL;
}

static ferry_status choose_output(struct ferry_build *build, const struct ferry_source *source,
                                  char **out_path) {
  if (build->stage == FERRY_STAGE_SYNTAX)
    return NULL;
  if (build->links) {
    FERRY_AUTO_FREE char *name = ferry_source_output(source, ".o");
    return ferry_build_scratch(build, name, out_path);
  }
  if (build->output)
    *out_path = ferry_strdup(build->output);
  else if (build->stage == FERRY_STAGE_ASSEMBLY)
    *out_path = ferry_source_output(source, build->emit_llvm ? ".ll" : ".s");
  else if (build->stage == FERRY_STAGE_OBJECT && !ferry_source_is_header(source))
    *out_path = ferry_source_output(source, build->emit_llvm ? ".bc" : ".o");
  return NULL;
}

/* A mode may read its source once for each architecture. */
static ferry_status keep_stdin(struct ferry_build *build, struct ferry_source *source,
                               char **out_path) {
  FERRY_TRY(ferry_build_scratch(build, "stdin", out_path));
  struct ferry_buffer text = {0};
  ferry_status status = ferry_file_read("/dev/stdin", &text);
  if (!status)
    status = ferry_file_write(*out_path, text.data, text.size, 0600);
  ferry_buffer_free(&text);
  FERRY_STRINGS_ADD(&build->compile_flags, "-iquote", ".");
  source->path = *out_path;
  return status;
}

static ferry_status compile(struct ferry_build *build, struct ferry_source source) {
  FERRY_AUTO_FREE char *output = NULL;
  FERRY_AUTO_FREE char *kept = NULL;
  FERRY_TRY(choose_output(build, &source, &output));
  /* Preprocessed source still has its target regions, which must not be left on the host. */
  if (build->openmp && ferry_has_suffix(source.language, "cpp-output"))
    source.language = ferry_after_prefix(source.language, "c++") ? "c++" : "c";
  const struct ferry_mode *const *mode = modes;
  while (!(*mode)->takes(build, &source))
    mode++;
  build->has_device_code = *mode != &ferry_host_mode;
  if (build->has_device_code) {
    FERRY_TRY(ferry_build_choose_archs(build));
    if (strcmp(source.path, "-") == 0)
      FERRY_TRY(keep_stdin(build, &source, &kept));
  }
  struct ferry_progress progress = {.verb = "compiling", .object = ferry_path_name(source.path)};
  ferry_progress_start(&progress);
  ferry_status status = (*mode)->compile(build, &source, output);
  ferry_progress_stop(&progress);
  build->has_device_code = false;
  if (build->links && !ferry_source_is_header(&source)) {
    free(build->link_words.items[source.link_word]);
    build->link_words.items[source.link_word] = ferry_strdup(output);
  }
  return status;
}

/* Clang knows the host's start files and libraries, and hands the whole link to `ferry link`. */
static ferry_status link_objects(struct ferry_build *build) {
  struct ferry_strings command = {0};
  FERRY_AUTO_FREE char *wrapper = ferry_layout_path("lib/ferry/bin");
  FERRY_AUTO_FREE char *libraries = ferry_layout_path("lib");
  FERRY_AUTO_FREE char *toolkit = ferry_layout_path(FERRY_TOOLKIT "/lib64");
  const char *output = build->output ?: "a.out";
  ferry_build_clang(build, &command);
  /* ferry's stand-ins for the vendors' libraries come before any folder that the user names. */
  FERRY_STRINGS_ADD(&command, "--offload-link", "-B", wrapper, "-o", output, "-L", toolkit);
  ferry_strings_extend(&command, &build->link_words);
  for (size_t i = 0; build->archs_named && i < build->archs.count; i++)
    ferry_strings_addf(&command, "-Wl,--should-extract=%s",
                       ferry_arch_name(&build->archs.items[i]).text);
  FERRY_STRINGS_ADD(&command, "-L", libraries);
  if (!ferry_strings_has(&build->link_words, "-r") &&
      (build->whole_program || !ferry_strings_has(&build->link_words, "-static")))
    FERRY_STRINGS_ADD(&command, "-Xlinker", "-rpath", "-Xlinker", libraries,
                      "-Wl,--push-state,--as-needed", "-lferry-runtime", "-Wl,--pop-state");
  for (size_t i = 0; i < FERRY_COUNT(modes); i++)
    if (modes[i]->link)
      modes[i]->link(build, &command);

  if (build->whole_program && !build->image && !ferry_strings_has(&build->link_words, "-r"))
    FERRY_STRINGS_ADD(&command, "-Xlinker", "--whole-program");

  struct ferry_progress progress = {.verb = "linking", .object = ferry_path_name(output)};
  ferry_progress_start(&progress);
  ferry_status status = ferry_build_run(build, &command);
  ferry_progress_stop(&progress);
  return status;
}

/* --version, -dumpmachine, -print-search-dirs and the like. */
static ferry_status answer_query(struct ferry_build *build) {
  if (!build->compile_flags.count)
    return ferry_fail(FERRY_INVALID, "no input files; see 'ferry %s --help'",
                      build->cxx ? "c++" : "cc");
  struct ferry_strings command = {0};
  if (build->whole_program)
    FERRY_TRY(ferry_build_choose_archs(build));
  ferry_build_clang(build, &command);
  if (build->whole_program)
    FERRY_STRINGS_ADD(&command, "-target", ferry_vendor_triple(build->archs.items[0].vendor));
  ferry_strings_extend(&command, &build->compile_flags);
  build->verbose = false;
  return ferry_build_run(build, &command);
}

int ferry_build_report(ferry_status status) {
  if (status && (!*ferry_status_message(status) || ferry_interrupted())) {
    ferry_status_free(status);
    return 1;
  }
  return ferry_status_report(status);
}

static int run_build(struct ferry_build *build) {
  if (!build->sources.count && !build->link_input_count)
    return ferry_build_report(answer_query(build));
  if (ferry_build_report(ferry_toolkit_replace_vendors(build)))
    return 1;
  int failed = 0;
  for (size_t i = 0; i < build->sources.count; i++)
    failed |= ferry_build_report(compile(build, build->sources.items[i]));
  if (failed || !build->links)
    return failed;
  return ferry_build_report(link_objects(build));
}

void ferry_build_free(struct ferry_build *build) {
  if (build->scratch)
    ferry_directory_remove(build->scratch);
  free(build->scratch);
  free(build->archs.items);
  free(build->sources.items);
  struct ferry_strings *lists[] = {&build->compile_flags, &build->dependency_flags,
                                   &build->link_words, &build->arguments};
  for (size_t i = 0; i < FERRY_COUNT(lists); i++)
    ferry_strings_free(lists[i]);
}

int ferry_driver_main(bool cxx, int argc, char **argv) {
  struct ferry_build build = {.cxx = cxx};
  ferry_interrupts_defer();
  ferry_status status = ferry_build_parse(&build, argc, argv);
  if (!status)
    status = check_request(&build);
  int exit_status = status ? ferry_build_report(status) : run_build(&build);
  ferry_build_free(&build);
  ferry_interrupts_resume();
  return exit_status;
}
