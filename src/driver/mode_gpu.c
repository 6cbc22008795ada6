/* A whole program for the GPU (--gpu). A source is compiled to bitcode for each architecture, and
 * the object is a host one that holds only those images, so ar, ranlib and strip all accept it. */
#include "driver/build.h"
#include "image/image.h"
#include "support/file.h"
#include "support/layout.h"
#include "support/process.h"

#include <stdlib.h>
#include <string.h>

static bool takes(const struct ferry_build *build, const struct ferry_source *source) {
  (void)source;
  return build->whole_program;
}

/* Flags for a CPU, which a project's usual CFLAGS may hold. */
static bool is_for_host(const char *flag) {
  static const char *const prefixes[] = {"-march=",
                                         "-mtune=",
                                         "-mcpu=",
                                         "-m64",
                                         "-msse",
                                         "-mssse",
                                         "-mavx",
                                         "-mfma",
                                         "-mbmi",
                                         "-mpopcnt",
                                         "-mfpmath=",
                                         "-mno-omit-leaf",
                                         "-fstack-protector",
                                         "-fstack-clash-protection",
                                         "-fcf-protection",
                                         "-flto",
                                         "-ffat-lto-objects",
                                         "-fno-plt",
                                         "-fPIC",
                                         "-fpic",
                                         "-fPIE",
                                         "-fpie",
                                         "-pthread",
                                         NULL};
  return ferry_has_any_prefix(flag, prefixes);
}

static void add_target(const struct ferry_arch *arch, struct ferry_strings *command) {
  FERRY_STRINGS_ADD(command, "-target", ferry_vendor_triple(arch->vendor), "-nogpulib");
  if (arch->vendor == FERRY_AMD) {
    ferry_strings_addf(command, "-mcpu=%s", ferry_arch_name(arch).text);
    return;
  }
  ferry_strings_addf(command, "-march=%s", arch->processor);
  ferry_strings_add(command, FERRY_NEWEST_PTX);
  /* No toolkit that happens to be installed may change the result. */
  ferry_strings_add(command, "--cuda-path=/nonexistent");
}

/* Adds the folders in which clang finds the host's libstdc++, with the `flags` that choose a GCC.
 */
static ferry_status find_cxx_library(const struct ferry_strings *flags,
                                     struct ferry_strings *out_folders) {
  FERRY_AUTO_FREE char *clang = ferry_layout_llvm_tool("clang++");
  struct ferry_strings command = {0};
  FERRY_STRINGS_ADD(&command, clang, "-stdlib=libstdc++", "-E", "-v", "-xc++", "/dev/null");
  for (size_t i = 0; i < flags->count; i++)
    if (ferry_after_prefix(flags->items[i], "--gcc-"))
      ferry_strings_add(&command, flags->items[i]);
  struct ferry_buffer report = {0};
  struct ferry_process process = {.argv = command.items, .output = &report, .errors = &report};
  ferry_status status = ferry_process_run(&process);
  const char *list = strstr(ferry_buffer_text(&report), "#include <...>");
  struct ferry_strings lines = {0};
  ferry_strings_split(&lines, list ?: "", "\n");
  for (size_t i = 0; i < lines.count; i++)
    if (*lines.items[i] == ' ' && strstr(lines.items[i], "/c++"))
      ferry_strings_add(out_folders, lines.items[i] + 1);
  ferry_strings_free(&lines);
  ferry_strings_free(&command);
  ferry_buffer_free(&report);
  if (!status && !out_folders->count)
    return ferry_fail(FERRY_NOT_FOUND, "C++ on the GPU needs libstdc++'s headers; install g++");
  return status;
}

static ferry_status add_cxx_library(struct ferry_strings *command) {
  static struct ferry_strings folders;
  if (!folders.count)
    FERRY_TRY(find_cxx_library(command, &folders));
  for (size_t i = 0; i < folders.count; i++) {
    FERRY_AUTO_FREE char *plain = realpath(folders.items[i], NULL);
    FERRY_STRINGS_ADD(command, "-isystem", plain ?: folders.items[i]);
  }
  return NULL;
}

static bool is_cxx(const struct ferry_source *source) {
  return ferry_after_prefix(source->language, "c++");
}

static ferry_status add_headers(const struct ferry_source *source, struct ferry_strings *command) {
  FERRY_AUTO_FREE char *libc = ferry_layout_path("lib/ferry/include/libc");
  FERRY_AUTO_FREE char *cxx = ferry_layout_path("lib/ferry/include/c++");
  if (is_cxx(source)) {
    FERRY_STRINGS_ADD(command, "-nostdinc++", "-D_GNU_SOURCE", "-isystem", cxx);
    if (!ferry_strings_has(command, "-fno-exceptions"))
      FERRY_STRINGS_ADD(command, "-fcxx-exceptions", "-fexceptions");
    FERRY_TRY(add_cxx_library(command));
  }
  /* gpuintrin.h says `asm`, which strict standards lack. */
  FERRY_STRINGS_ADD(command, "-nostdlibinc", "-isystem", libc, "-fasm", "-D__FERRY_GPU__=1");
  return NULL;
}

static ferry_status compile_for(const struct ferry_build *build, const struct ferry_source *source,
                                size_t arch_index, const char *output) {
  struct ferry_strings command = {0};
  ferry_build_clang(build, &command);
  /* A CPU's measure. The link inlines more unless the program is large, which only it can tell. */
  FERRY_STRINGS_ADD(&command, "-mllvm", "-inline-threshold=20");
  for (size_t i = 0; i < build->compile_flags.count; i++)
    if (!is_for_host(build->compile_flags.items[i]))
      ferry_strings_add(&command, build->compile_flags.items[i]);
  add_target(&build->archs.items[arch_index], &command);
  ferry_status status = add_headers(source, &command);
  if (status) {
    ferry_strings_free(&command);
    return status;
  }
  if (build->stage == FERRY_STAGE_OBJECT) {
    ferry_strings_add(&command, "-flto");
    ferry_build_add_device_debug_flags(build, &command);
  }
  if (arch_index == 0)
    ferry_build_add_dependency_flags(build, source, &command);
  ferry_build_add_job(build, source, output, &command);
  return ferry_build_run(build, &command);
}

static ferry_status add_image(struct ferry_build *build, const struct ferry_source *source,
                              size_t arch_index, struct ferry_buffer *bundle) {
  FERRY_AUTO_FREE char *path = NULL;
  FERRY_TRY(ferry_build_scratch(build, "device.bc", &path));
  FERRY_TRY(compile_for(build, source, arch_index, path));
  if (build->dry_run)
    return NULL;
  struct ferry_image image = {.kind = FERRY_IMAGE_BITCODE, .arch = build->archs.items[arch_index]};
  FERRY_TRY(ferry_file_map(path, &image.bytes));
  ferry_bundle_append(bundle, &image);
  ferry_file_unmap(image.bytes);
  return NULL;
}

static ferry_status compile(struct ferry_build *build, const struct ferry_source *source,
                            const char *output) {
  if (ferry_after_prefix(source->language, "assembler"))
    return ferry_fail(FERRY_UNSUPPORTED,
                      "%s: assembly files cannot be part of a GPU program; build the "
                      "project's portable C version",
                      source->path);
  if (build->stage != FERRY_STAGE_OBJECT || build->emit_llvm || ferry_source_is_header(source))
    return compile_for(build, source, 0, output);
  struct ferry_buffer bundle = {0}, object = {0};
  ferry_status status = NULL;
  for (size_t i = 0; i < build->archs.count && !status; i++)
    status = add_image(build, source, i, &bundle);
  if (!status && !build->dry_run) {
    ferry_bundle_to_object(ferry_buffer_bytes(&bundle), &object);
    status = ferry_file_write(output, object.data, object.size, 0666);
  }
  ferry_buffer_free(&bundle);
  ferry_buffer_free(&object);
  return status;
}

/* The host part is only the loader: it cannot be static, and starts faster without libm or
 * libstdc++. */
static void link(const struct ferry_build *build, struct ferry_strings *command) {
  if (!build->whole_program)
    return;
  struct ferry_strings words = {0};
  FERRY_STRINGS_ADD(&words, command->items[0], "-Wl,--as-needed");
  for (size_t i = 1; i < command->count; i++)
    if (strcmp(command->items[i], "-static") != 0)
      ferry_strings_add(&words, command->items[i]);
  ferry_strings_free(command);
  *command = words;
}

const struct ferry_mode ferry_gpu_mode = {.takes = takes, .compile = compile, .link = link};
