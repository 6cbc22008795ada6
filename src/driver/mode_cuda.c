/* CUDA and HIP files. Each is compiled to bitcode for every architecture, and then once for the
 * host, with those images embedded.
 *
 * Clang reads both languages in its HIP mode, which reaches both vendors with one host ABI and
 * lowers __managed__. The macros that tell the languages apart are set here. */
#include "driver/build.h"
#include "driver/toolkit.h"
#include "image/image.h"
#include "support/file.h"
#include "support/layout.h"

#include <limits.h>
#include <string.h>

/* The hexadecimal digits that tell one file from the others in a program. */
enum { ID_LENGTH = 16 };

struct unit {
  struct ferry_build *build;
  const struct ferry_source *source;
  bool hip;
  bool private; /* no other file can use its device functions and variables */
  char id[ID_LENGTH + 1];
  char *layouts; /* a file in which the device passes tell the host's of kernels' arguments */
  /* What the device passes add to the host's rules for make, or to its preprocessed text. Without
   * it, make or ccache would miss an edit of something under #ifdef __CUDA_ARCH__. */
  struct ferry_buffer *addition;
};

static bool takes(const struct ferry_build *build, const struct ferry_source *source) {
  (void)build;
  return strcmp(source->language, "cuda") == 0 || strcmp(source->language, "hip") == 0;
}

/* The last of the user's flags that starts with `prefix`, or null. */
static const char *last_flag(const struct ferry_build *build, const char *prefix) {
  const struct ferry_strings *flags = &build->compile_flags;
  for (size_t i = flags->count; i--;)
    if (ferry_after_prefix(flags->items[i], prefix) &&
        !(i && strcmp(flags->items[i - 1], "-Xarch_host") == 0))
      return flags->items[i];
  return NULL;
}

static bool wants_only(const struct ferry_build *build, const char *side) {
  FERRY_AUTO_FREE char *cuda = ferry_format("--cuda-%s-only", side);
  FERRY_AUTO_FREE char *offload = ferry_format("--offload-%s-only", side);
  return last_flag(build, cuda) || last_flag(build, offload);
}

static bool is_relocatable(const struct ferry_build *build) {
  for (size_t i = build->compile_flags.count; i--;) {
    const char *flag = build->compile_flags.items[i];
    if (!strcmp(flag, "-fgpu-rdc") || !strcmp(flag, "-fcuda-rdc"))
      return true;
    if (!strcmp(flag, "-fno-gpu-rdc") || !strcmp(flag, "-fno-cuda-rdc"))
      break;
  }
  return ferry_strings_has(&build->arguments, "-foffload-via-llvm");
}

/* One source may be compiled into a program twice, with different flags or outputs. */
static void choose_id(struct unit *unit) {
  struct ferry_hash hash = {0};
  FERRY_AUTO_FREE char *path = realpath(unit->source->path, NULL);
  ferry_hash_add_text(&hash, path ?: unit->source->path);
  ferry_hash_add_text(&hash, unit->build->links ? "" : unit->build->output ?: "");
  for (size_t i = 0; i < unit->build->compile_flags.count; i++)
    /* A temporary path would make each build of the file differ. */
    if (!ferry_after_prefix(unit->build->compile_flags.items[i], unit->build->scratch))
      ferry_hash_add_text(&hash, unit->build->compile_flags.items[i]);
  memcpy(unit->id, ferry_hash_text(hash).text, sizeof unit->id - 1);
}

/* The value of __CUDA_ARCH__. */
static unsigned cuda_arch_number(const struct ferry_arch *arch) {
  return arch->vendor == FERRY_AMD ? 700 : 10 * ferry_arch_sm(arch);
}

/* Both passes see each __CUDA_ARCH__ of the build once, in rising order. */
static void add_arch_list(const struct ferry_build *build, struct ferry_strings *command) {
  struct ferry_buffer list = {0};
  for (unsigned last = 0;;) {
    unsigned next = UINT_MAX;
    for (size_t i = 0; i < build->archs.count; i++)
      if (cuda_arch_number(&build->archs.items[i]) > last)
        next = FERRY_MIN(next, cuda_arch_number(&build->archs.items[i]));
    if (next == UINT_MAX)
      break;
    ferry_buffer_printf(&list, "%s%u", last ? "," : "", next);
    last = next;
  }
  ferry_strings_addf(command, "-D__CUDA_ARCH_LIST__=%s", ferry_buffer_text(&list));
  ferry_buffer_free(&list);
}

static void add_language(const struct unit *unit, const struct ferry_arch *arch, bool device,
                         struct ferry_strings *command) {
  FERRY_STRINGS_ADD(command, "-D__FERRY_CUDA__");
  if (device)
    ferry_strings_add(command, "-D__FERRY_DEVICE_PASS__");
  ferry_strings_addf(command, "-D__FERRY_WAVE_SIZE=%u",
                     last_flag(unit->build, "-mwavefrontsize64") ? 64 : ferry_arch_warp_size(arch));
  ferry_strings_addf(command, "-D__FERRY_UNIT=\"%s\"", unit->id);
  /* Clang always gets -fgpu-rdc, but Kokkos tests this macro for what the user asked. */
  if (!is_relocatable(unit->build))
    ferry_strings_add(command, "-U__CLANG_RDC__");
  if (unit->hip) {
    FERRY_STRINGS_ADD(command, "-D__FERRY_HIP__",
                      arch->vendor == FERRY_AMD ? "-D__HIP_PLATFORM_AMD__"
                                                : "-D__HIP_PLATFORM_NVIDIA__");
    return;
  }
  FERRY_STRINGS_ADD(command, "-U__HIP__", "-U__HIPCC__", "-U__HIP_DEVICE_COMPILE__", "-D__CUDA__",
                    "-D__CUDACC__");
  /* nvcc wants __host__ __device__ on deduction guides, where clang warns of it. */
  ferry_strings_add(command, "-Wno-deprecated-attributes");
  if (is_relocatable(unit->build))
    ferry_strings_add(command, "-D__CUDACC_RDC__");
  if (device && arch->vendor == FERRY_AMD)
    ferry_strings_addf(command, "-D__CUDA_ARCH__=%u", cuda_arch_number(arch));
  add_arch_list(unit->build, command);
}

/* Starts the command for either side. The host's parses device code as that of `arch`. */
static void begin_command(const struct unit *unit, const struct ferry_arch *arch, bool device,
                          struct ferry_strings *command) {
  FERRY_AUTO_FREE char *headers = ferry_layout_path(FERRY_TOOLKIT "/include");
  FERRY_AUTO_FREE char *own_wrappers = ferry_format("%s/ferry/wrappers", headers);
  FERRY_AUTO_FREE char *wrappers =
      ferry_layout_llvm_tool(FERRY_CLANG_RESOURCES "/include/cuda_wrappers");
  ferry_build_clang(unit->build, command);
  add_language(unit, arch, device, command);
  FERRY_STRINGS_ADD(command, "-isystem", headers, "-isystem", own_wrappers, "-isystem", wrappers,
                    "-include", unit->hip ? "ferry/hip_prelude.h" : "ferry/cuda_prelude.h");
  if (unit->private)
    ferry_strings_add(command, "-fplugin-arg-ferry-private");
  ferry_strings_addf(command, "-fplugin-arg-ferry-layouts=%s", unit->layouts);
  /* By default AMD's floating-point atomics do nothing to managed and pinned memory. */
  if (device && arch->vendor == FERRY_AMD)
    FERRY_STRINGS_ADD(command, "-fatomic-fine-grained-memory", "-fatomic-remote-memory");
  ferry_strings_extend(command, &unit->build->compile_flags);
  /* Clang's driver would take -fopenmp with a GPU target for a second kind of offloading. */
  if (unit->build->openmp && device)
    FERRY_STRINGS_ADD(command, "-fno-openmp", "-D_OPENMP=202011");
  else if (unit->build->openmp)
    FERRY_STRINGS_ADD(command, "-fno-openmp", "-Xclang", "-fopenmp");
  /* No toolkit that happens to be installed may change the result. */
  FERRY_STRINGS_ADD(command, "-nogpuinc", "-nogpulib", "--cuda-path=/nonexistent",
                    "--offload-new-driver", "-fgpu-rdc",
                    device ? "--offload-device-only" : "--offload-host-only");
  ferry_strings_addf(command, "-cuid=%s", unit->id);
  ferry_strings_addf(command, "--offload=%s", ferry_vendor_triple(arch->vendor));
  ferry_strings_addf(command, "--offload-arch=%s", ferry_arch_name(arch).text);
  if (arch->vendor == FERRY_NVIDIA)
    ferry_strings_add(command, FERRY_NEWEST_PTX);
  /* In its HIP mode, clang follows this flag only for AMD. */
  if (device && last_flag(unit->build, "-fgpu-flush-denormals-to-zero"))
    FERRY_STRINGS_ADD(command, "-Xclang", "-fdenormal-fp-math-f32=preserve-sign,preserve-sign");
  if (device && !last_flag(unit->build, "-O"))
    ferry_strings_add(command, "-O3");
}

static ferry_status run_job(const struct unit *unit, const char *output,
                            struct ferry_strings *command) {
  ferry_build_add_dependency_flags(unit->build, unit->source, command);
  ferry_build_add_job(unit->build, &(struct ferry_source){unit->source->path, "hip", 0}, output,
                      command);
  return ferry_build_run(unit->build, command);
}

/* Runs a device's pass, and keeps its rules for make if the user wants those. */
static ferry_status run_device_pass(const struct unit *unit, struct ferry_strings *command) {
  struct ferry_build *build = unit->build;
  if (!ferry_build_writes_rules(build) || build->dry_run)
    return ferry_build_run(build, command);
  FERRY_AUTO_FREE char *rules = ferry_format("%s.d", unit->layouts);
  ferry_build_add_dependency_flags(build, unit->source, command);
  /* Clang's driver names no such file to a device's pass. */
  FERRY_STRINGS_ADD(command, "-Xclang", "-dependency-file", "-Xclang", rules);
  FERRY_TRY(ferry_build_run(build, command));
  return ferry_file_read(rules, unit->addition);
}

/* For a command that stops before there is any code. */
static ferry_status read_for_device(const struct unit *unit, const struct ferry_arch *arch) {
  struct ferry_build *build = unit->build;
  FERRY_AUTO_FREE char *text = NULL;
  bool wants_text = build->stage == FERRY_STAGE_PREPROCESS && !ferry_build_writes_rules(build);
  if (wants_text)
    FERRY_TRY(ferry_build_scratch(build, "device.ii", &text));
  struct ferry_strings command = {0};
  begin_command(unit, arch, true, &command);
  ferry_strings_add(&command, "-w");
  ferry_build_add_job(build, &(struct ferry_source){unit->source->path, "hip", 0}, text, &command);
  FERRY_TRY(run_device_pass(unit, &command));
  if (!wants_text || build->dry_run)
    return NULL;
  ferry_buffer_printf(unit->addition, "#if 0 /* as %s sees it */\n", ferry_arch_name(arch).text);
  FERRY_TRY(ferry_file_read(text, unit->addition));
  ferry_buffer_printf(unit->addition, "#endif\n");
  return NULL;
}

static ferry_status compile_device(const struct unit *unit, const struct ferry_arch *arch,
                                   const char *bitcode) {
  struct ferry_strings command = {0};
  begin_command(unit, arch, true, &command);
  ferry_build_add_device_debug_flags(unit->build, &command);
  /* The host's pass gives the warnings, unless NVRTC has hidden the source from it. */
  if (!last_flag(unit->build, "-D__FERRY_RTC__"))
    ferry_strings_add(&command, "-w");
  /* The link optimises. */
  FERRY_STRINGS_ADD(&command, "-Xclang", "-disable-llvm-passes", "-fno-lto", "-emit-llvm", "-c",
                    "-x", "hip", unit->source->path, "-o", bitcode);
  FERRY_TRY(run_device_pass(unit, &command));

  FERRY_AUTO_FREE char *compiler = ferry_layout_path("lib/ferry/ferry-compiler");
  FERRY_STRINGS_ADD(&command, compiler, "cuda", bitcode);
  if (unit->private)
    ferry_strings_addf(&command, "--unit=%s", unit->id);
  if (unit->build->image || last_flag(unit->build, "-D__FERRY_MODULE__") ||
      last_flag(unit->build, "-D__FERRY_RTC__"))
    ferry_strings_add(&command, "--no-host");
  if (!unit->hip && arch->vendor == FERRY_AMD)
    ferry_strings_add(&command, "--expand-ptx");
  return ferry_build_run(unit->build, &command);
}

static ferry_status add_image(const struct unit *unit, const struct ferry_arch *arch,
                              struct ferry_buffer *bundle) {
  FERRY_AUTO_FREE char *path = NULL;
  FERRY_TRY(ferry_build_scratch(unit->build, "device.bc", &path));
  FERRY_TRY(compile_device(unit, arch, path));
  struct ferry_image image = {
      .kind = FERRY_IMAGE_BITCODE, .offload_kinds = FERRY_OFFLOAD_HIP, .arch = *arch};
  if (unit->build->dry_run)
    return NULL;
  FERRY_TRY(ferry_file_map(path, &image.bytes));
  ferry_bundle_append(bundle, &image);
  ferry_file_unmap(image.bytes);
  return NULL;
}

static ferry_status write_bundle(const struct unit *unit, const char *path) {
  struct ferry_buffer bundle = {0};
  ferry_status status = NULL;
  for (size_t i = 0; i < unit->build->archs.count && !status; i++)
    status = add_image(unit, &unit->build->archs.items[i], &bundle);
  status = status ?: ferry_file_write(path, bundle.data, bundle.size, 0600);
  ferry_buffer_free(&bundle);
  return status;
}

static ferry_status compile_both(const struct unit *unit, const char *output) {
  struct ferry_build *build = unit->build;
  FERRY_AUTO_FREE char *bundle = NULL;
  bool lists_macros = build->stage == FERRY_STAGE_PREPROCESS && last_flag(build, "-dM");
  bool has_device_passes = !wants_only(build, "host") && !lists_macros;
  if (has_device_passes && build->stage >= FERRY_STAGE_ASSEMBLY) {
    FERRY_TRY(ferry_build_scratch(build, "images", &bundle));
    FERRY_TRY(write_bundle(unit, bundle));
  } else if (has_device_passes) {
    for (size_t i = 0; i < build->archs.count; i++)
      FERRY_TRY(read_for_device(unit, &build->archs.items[i]));
  }
  struct ferry_strings command = {0};
  begin_command(unit, &build->archs.items[0], false, &command);
  /* Clang would only warn, and run the region on the host. */
  ferry_strings_add(&command, "-Werror=hip-omp-target-directives");
  /* Device code may call functions that only the device's pass sees as __device__. That pass has
   * judged such calls, and this one emits none of them. */
  ferry_strings_add(&command, "-fgpu-defer-diag");
  if (bundle) {
    ferry_strings_add(&command, "-Xclang");
    ferry_strings_addf(&command, "-fembed-offload-object=%s", bundle);
  }
  FERRY_TRY(run_job(unit, output, &command));
  FERRY_AUTO_FREE char *rules = ferry_build_rules_path(build, unit->source);
  return ferry_build_append(ferry_build_writes_rules(build) ? rules : output, unit->addition);
}

static ferry_status compile(struct ferry_build *build, const struct ferry_source *source,
                            const char *output) {
  if (build->whole_program)
    return ferry_fail(FERRY_INVALID,
                      "%s: a CUDA or HIP file has a host part, so it cannot be built with --gpu; "
                      "name GPUs with --offload-arch",
                      source->path);
  FERRY_AUTO_FREE char *layouts = NULL;
  FERRY_TRY(ferry_build_scratch(build, "layouts", &layouts));
  struct ferry_buffer addition = {0};
  struct unit unit = {.build = build,
                      .source = source,
                      .hip = strcmp(source->language, "hip") == 0,
                      .private = !is_relocatable(build),
                      .layouts = layouts,
                      .addition = &addition};
  choose_id(&unit);
  if (!wants_only(build, "device")) {
    ferry_status status = compile_both(&unit, output);
    ferry_buffer_free(&addition);
    return status;
  }
  struct ferry_strings command = {0};
  begin_command(&unit, &build->archs.items[0], true, &command);
  return run_job(&unit, output, &command);
}

static void adjust_link(const struct ferry_build *build, struct ferry_strings *command) {
  /* A link looks there only for ptxas, which ferry's toolkit lacks. */
  for (size_t i = 0; i < command->count; i++) {
    const char *toolkit = ferry_after_prefix(command->items[i], "--cuda-path=");
    FERRY_AUTO_FREE char *own = toolkit ? ferry_format("%s/include/ferry/vendor.h", toolkit) : NULL;
    if (own && ferry_file_exists(own)) {
      free(command->items[i]);
      command->items[i] = ferry_strdup("-Qunused-arguments");
    }
  }
  for (size_t i = 0; !build->cxx && i < build->sources.count; i++)
    if (takes(build, &build->sources.items[i]))
      FERRY_STRINGS_ADD(command, "-lstdc++", "-lm");
}

const struct ferry_mode ferry_cuda_mode = {.takes = takes, .compile = compile, .link = adjust_link};
