/* Compiles each Fortran source with flang. The objects, and any other inputs, then go to the driver
 * of `ferry cc`, so that Fortran, C and CUDA mix in one program. */
#include "driver/fortran.h"

#include "driver/build.h"
#include "driver/driver.h"
#include "driver/flang/jobs.h"
#include "support/arguments.h"
#include "support/file.h"
#include "support/interrupt.h"

#include <string.h>
#include <strings.h>

struct request {
  struct ferry_strings flang_flags; /* those that clang would not take */
  struct ferry_strings words;       /* all others, with the inputs */
  FERRY_LIST(size_t) sources;       /* places in `words` */
};

static bool is_fortran(const char *path) {
  static const char *const extensions[] = {".f",   ".for", ".ftn", ".fpp", ".f77",
                                           ".f90", ".f95", ".f03", ".f08", ".f18"};
  for (size_t i = 0; path[0] != '-' && i < FERRY_COUNT(extensions); i++)
    if (!strcasecmp(ferry_path_extension(path), extensions[i]))
      return true;
  return false;
}

static bool is_only_for_flang(const char *flag) {
  static const char *const shared[] = {"-fopenmp",    "-fno-openmp", "-fPI",          "-fpi",
                                       "-fuse-ld=",   "-flto",       "-fsyntax-only", "-fgpu-rdc",
                                       "-ffast-math", NULL};
  static const char *const own[] = {"-f",     "-J",      "-module-", "-cpp",      "-nocpp",
                                    "-std=f", "-Xflang", "-mmlir",   "-pedantic", NULL};
  return ferry_has_any_prefix(flag, own) && !ferry_has_any_prefix(flag, shared);
}

static bool has_separate_value(const char *flag) {
  static const char *const flags[] = {
      "-J", "-module-dir", "-module-suffix", "-fintrinsic-modules-path", "-Xflang", "-mmlir"};
  for (size_t i = 0; i < FERRY_COUNT(flags); i++)
    if (!strcmp(flag, flags[i]))
      return true;
  return false;
}

static ferry_status sort_words(const struct ferry_strings *all, struct request *request) {
  for (size_t i = 0; i < all->count; i++) {
    const char *word = all->items[i], *value = NULL;
    if (has_separate_value(word) && !(value = all->items[++i]))
      return ferry_fail(FERRY_INVALID, "the option '%s' needs a value", word);
    if (is_only_for_flang(word)) {
      FERRY_STRINGS_ADD(&request->flang_flags, word, value);
      continue;
    }
    if (is_fortran(word))
      FERRY_PUSH(&request->sources, request->words.count);
    ferry_strings_add(&request->words, word);
  }
  return NULL;
}

static ferry_status check_request(const struct ferry_build *build, const struct request *request) {
  if (build->whole_program)
    return ferry_fail(FERRY_UNSUPPORTED,
                      "a whole Fortran program cannot run on a GPU; use -fopenmp, and not --gpu");
  size_t sources = request->sources.count + build->sources.count;
  if (!build->links && build->output && sources > 1)
    return ferry_fail(FERRY_INVALID, "-o names one file, but there are %zu sources and no link",
                      sources);
  if (build->output && is_fortran(build->output) && build->stage != FERRY_STAGE_PREPROCESS)
    return ferry_fail(FERRY_INVALID, "the output %s is named like a source; name another with -o",
                      build->output);
  return NULL;
}

/* For a link, the object takes its source's place among the words. */
static ferry_status compile(struct ferry_build *build, char **word) {
  struct ferry_source source = {.path = *word};
  if (!build->links)
    return ferry_flang_compile(build, source.path, build->output);
  FERRY_AUTO_FREE char *name = ferry_source_output(&source, ".o");
  char *object;
  FERRY_TRY(ferry_build_scratch(build, name, &object));
  ferry_status status = ferry_flang_compile(build, source.path, object);
  free(*word);
  *word = object;
  return status;
}

/* The other sources, and the link. */
static int finish(const struct ferry_build *build, const struct request *request) {
  if (build->dry_run || (!build->links && !build->sources.count))
    return 0;
  struct ferry_strings words = {0};
  for (size_t i = 0; i < request->words.count; i++)
    if (!is_fortran(request->words.items[i]))
      ferry_strings_add(&words, request->words.items[i]);
  if (build->links && !ferry_strings_has(&words, "-r"))
    FERRY_STRINGS_ADD(&words, "-lflang_rt.runtime", "-latomic", "-lm");
  int exit_status = ferry_driver_main(false, (int)words.count, words.items);
  ferry_strings_free(&words);
  return exit_status;
}

static ferry_status run(struct ferry_build *build, struct request *request, int *out_exit_status) {
  FERRY_TRY(ferry_build_parse(build, (int)request->words.count, request->words.items));
  ferry_strings_extend(&build->compile_flags, &request->flang_flags);
  ferry_strings_extend(&build->compile_flags, &build->dependency_flags);
  FERRY_TRY(check_request(build, request));
  if (!build->link_input_count)
    return ferry_flang_query(build);
  /* A module must be compiled before its users, so the first failure ends the build. */
  for (size_t i = 0; i < request->sources.count; i++)
    FERRY_TRY(compile(build, &request->words.items[request->sources.items[i]]));
  *out_exit_status = finish(build, request);
  return NULL;
}

int ferry_fortran_main(int argc, char **argv) {
  struct ferry_strings all = {0};
  struct request request = {0};
  struct ferry_build build = {0};
  int exit_status = 0;
  ferry_interrupts_defer();
  ferry_status status = ferry_arguments_expand(argc, argv, &all);
  if (!status)
    status = sort_words(&all, &request);
  if (!status)
    status = run(&build, &request, &exit_status);
  if (status)
    exit_status = ferry_build_report(status);
  ferry_build_free(&build);
  ferry_strings_free(&all);
  ferry_strings_free(&request.flang_flags);
  ferry_strings_free(&request.words);
  free(request.sources.items);
  ferry_interrupts_resume();
  return exit_status;
}
