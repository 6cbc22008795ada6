/* Code for the host alone. */
#include "driver/build.h"

static bool takes(const struct ferry_build *build, const struct ferry_source *source) {
  (void)build, (void)source;
  return true;
}

static ferry_status compile(struct ferry_build *build, const struct ferry_source *source,
                            const char *output) {
  struct ferry_strings command = {0};
  ferry_build_clang(build, &command);
  ferry_strings_extend(&command, &build->compile_flags);
  ferry_build_add_dependency_flags(build, source, &command);
  ferry_build_add_job(build, source, output, &command);
  return ferry_build_run(build, &command);
}

const struct ferry_mode ferry_host_mode = {.takes = takes, .compile = compile};
