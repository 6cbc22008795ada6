/* Host code with OpenMP target regions. */
#include "abi/openmp.h"
#include "driver/build.h"
#include "support/file.h"
#include "support/layout.h"

#include <stdlib.h>
#include <string.h>

static bool takes(const struct ferry_build *build, const struct ferry_source *source) {
  return build->openmp &&
         (strcmp(source->language, "c") == 0 || strcmp(source->language, "c++") == 0);
}

/* Clang names its intermediate files after the source, and passes them to its packager in a list
 * that commas separate. */
static void allow_commas(const struct ferry_source *source, struct ferry_strings *command) {
  const char *temporary = ferry_env("TMPDIR");
  if (!strchr(ferry_path_name(source->path), ',') && !(temporary && strchr(temporary, ',')))
    return;
  FERRY_AUTO_FREE char *packager = ferry_layout_llvm_tool("llvm-offload-binary");
  FERRY_AUTO_FREE char *stand_in = ferry_layout_path("lib/ferry/commas");
  setenv("FERRY_PACKAGER", packager, true);
  FERRY_STRINGS_ADD(command, "-B", stand_in);
}

static ferry_status compile(struct ferry_build *build, const struct ferry_source *source,
                            const char *output) {
  struct ferry_strings command = {0};
  ferry_build_clang(build, &command);
  for (size_t i = 0; i < build->archs.count; i++)
    ferry_strings_addf(&command, "--offload-arch=%s", ferry_arch_name(&build->archs.items[i]).text);
  ferry_strings_add(&command, FERRY_NEWEST_PTX);
  FERRY_STRINGS_ADD(&command, "-nogpulib", "-foffload-lto", "--cuda-path=/nonexistent");
  /* Device code reads the host's own headers, since the device libraries define what those declare.
   * Clang's wrappers would only replace the math functions, with fewer of them. */
  FERRY_AUTO_FREE char *wrappers = ferry_layout_path("lib/ferry/include/openmp");
  FERRY_STRINGS_ADD(&command, "-nogpuinc", "-isystem", wrappers);
  /* Clang names mapped variables and source lines to the runtime only if it tracks locations.
   * Asking for remarks, from no pass, has it do so without writing debug information. */
  FERRY_STRINGS_ADD(&command, "-Xarch_host", "-Rpass-missed=^$");
  /* Otherwise every `distribute parallel for simd` warns, on both sides, that the loop over chunks
   * was not vectorised. */
  ferry_strings_add(&command, "-Wno-pass-failed");
  FERRY_STRINGS_ADD(&command, "-mllvm", FERRY_OMP_SHARED_LIMIT);
  if (build->stage < FERRY_STAGE_OBJECT && build->stage != FERRY_STAGE_SYNTAX)
    ferry_strings_add(&command, "--offload-host-only");
  allow_commas(source, &command);
  ferry_strings_extend(&command, &build->compile_flags);
  ferry_build_add_dependency_flags(build, source, &command);
  ferry_build_add_job(build, source, output, &command);
  return ferry_build_run(build, &command);
}

const struct ferry_mode ferry_openmp_mode = {.takes = takes, .compile = compile};
