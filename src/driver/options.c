/* Sorts clang's command line into what the driver acts on, what compiling needs and what linking
 * needs. Flags that it does not know go to both, and clang judges them. */
#include "driver/build.h"
#include "driver/driver.h"
#include "driver/host_check.h"
#include "driver/nvcc.h"
#include "support/arguments.h"
#include "support/file.h"

#include <string.h>

static bool among(const char *word, const char *const *null_terminated) {
  while (*null_terminated && strcmp(word, *null_terminated) != 0)
    null_terminated++;
  return *null_terminated;
}

#define AMONG(word, ...) among(word, (const char *const[]){__VA_ARGS__, NULL})
#define STARTS_AS(word, ...) ferry_has_any_prefix(word, (const char *const[]){__VA_ARGS__, NULL})

const char *ferry_source_language(const char *path, bool cxx) {
  static const struct {
    const char *extension, *language;
  } kinds[] = {{".C", "c++"},        {".S", "assembler-with-cpp"},
               {".c", "c"},          {".cc", "c++"},
               {".cp", "c++"},       {".cpp", "c++"},
               {".cxx", "c++"},      {".c++", "c++"},
               {".cu", "cuda"},      {".hip", "hip"},
               {".i", "cpp-output"}, {".ii", "c++-cpp-output"},
               {".h", "c-header"},   {".hpp", "c++-header"},
               {".s", "assembler"},  {".ll", "ir"},
               {".bc", "ir"}};
  const char *extension = ferry_path_extension(path);
  /* Letter case matters only where it has a meaning, as in .C and .S. */
  for (int exact = 1; exact >= 0; exact--)
    for (size_t i = 0; i < FERRY_COUNT(kinds); i++)
      if ((exact ? strcmp : strcasecmp)(extension, kinds[i].extension) == 0)
        return cxx && strcmp(kinds[i].language, "c") == 0 ? "c++" : kinds[i].language;
  return NULL;
}

bool ferry_source_is_header(const struct ferry_source *source) {
  return ferry_has_suffix(source->language, "-header");
}

bool ferry_driver_is_source(const char *path) {
  const char *language = ferry_source_language(path, false);
  return language && AMONG(language, "c", "c++", "cuda", "hip");
}

static bool takes_next_word(const char *flag) {
  return AMONG(flag, "-o", "-x", "-target", "-D", "-U", "-I", "-L", "-l", "-B", "-T", "-u", "-z",
               "-e", "-MF", "-MT", "-MQ", "-MJ", "-include", "-include-pch", "-imacros", "-isystem",
               "-iquote", "-ivfsoverlay", "-idirafter", "-isysroot", "-iprefix", "-iwithprefix",
               "-cxx-isystem", "-mllvm", "-rpath", "--param", "--sysroot", "--config",
               "-resource-dir", "-dumpdir", "--serialize-diagnostics") ||
         (ferry_after_prefix(flag, "-X") && !STARTS_AS(flag, "-Xclang=", "-Xclangas="));
}

static bool is_for_linking(const char *flag) {
  return STARTS_AS(flag, "-l", "-L", "-Wl,", "-Xlinker", "-Xoffload-linker",
                   "-fuse-ld=", "--ld-path=", "-static", "-shared") ||
         AMONG(flag, "-T", "-u", "-z", "-e", "-r", "-s", "-rpath", "-rdynamic", "-pie", "-no-pie",
               "-nostdlib", "-nostartfiles", "-nodefaultlibs");
}

/* Clang forwards these to the device link only when it compiles and links in one command. */
static void forward_to_device_link(struct ferry_build *build, const char *flag, const char *value) {
  struct ferry_strings *words = &build->link_words;
  if (STARTS_AS(flag, "-O", "-g", "-R", "-mcode-object-version=") && !STARTS_AS(flag, "-gcc-")) {
    ferry_strings_add(words, "-Xlinker");
    ferry_strings_addf(words, "--device-compiler=%s", flag);
  } else if (strcmp(flag, "-Xcuda-ptxas") == 0) {
    ferry_strings_add(words, "-Xlinker");
    ferry_strings_addf(words, "--device-compiler=%s=-Xcuda-ptxas=%s",
                       ferry_vendor_triple(FERRY_NVIDIA), value);
  } else if (strcmp(flag, "-mllvm") == 0) {
    FERRY_STRINGS_ADD(words, "-Xlinker", "--device-linker=-mllvm", "-Xlinker");
    ferry_strings_addf(words, "--device-linker=%s", value);
  }
}

static void stop_at(struct ferry_build *build, enum ferry_stage stage) {
  build->stage = FERRY_MIN(build->stage, stage);
  build->links = false;
}

static ferry_status add_triples(struct ferry_build *build, const char *list) {
  struct ferry_strings triples = {0};
  ferry_strings_split(&triples, list, ",");
  ferry_status status = NULL;
  for (size_t i = 0; i < triples.count && !status; i++) {
    struct ferry_arch generic = {0};
    status = ferry_arch_parse(triples.items[i], "", &generic);
    build->vendors |= 1u << generic.vendor;
  }
  ferry_strings_free(&triples);
  return status;
}

/* Flags that say which GPUs to build for. */
static ferry_status parse_target(struct ferry_build *build, const char *flag, const char *value,
                                 bool *out_used) {
  const char *rest;
  *out_used = true;
  if (strcmp(flag, "--gpu") == 0 || ferry_after_prefix(flag, "--gpu=")) {
    build->whole_program = true;
    build->any_vendor = true;
    return (rest = strchr(flag, '=')) ? ferry_build_add_archs(build, rest + 1) : NULL;
  }
  if (STARTS_AS(flag, "--offload-arch=", "--cuda-gpu-arch=", "--amdgpu-target=", "-march=sm_",
                "-mcpu=sm_", "-march=gfx", "-mcpu=gfx"))
    return ferry_build_add_archs(build, strchr(flag, '=') + 1);
  if (STARTS_AS(flag, "-fopenmp-targets=", "--offload-targets=", "--offload="))
    return add_triples(build, strchr(flag, '=') + 1);
  if (STARTS_AS(flag, "-Xopenmp-target") && value && STARTS_AS(value, "-march=", "--offload-arch="))
    return ferry_build_add_archs(build, strchr(value, '=') + 1);
  rest = strcmp(flag, "-target") == 0 ? value : ferry_after_prefix(flag, "--target=");
  if (rest && ferry_vendor_of_triple(rest)) {
    build->whole_program = true;
    return add_triples(build, rest);
  }
  *out_used = false;
  return NULL;
}

/* Flags that only the driver acts on. */
static bool parse_own(struct ferry_build *build, const char *flag, const char *value) {
  if (STARTS_AS(flag, "-o") && !STARTS_AS(flag, "-objc", "-object"))
    build->output = value ?: flag + 2;
  else if (AMONG(flag, "-c"))
    stop_at(build, FERRY_STAGE_OBJECT);
  else if (AMONG(flag, "-S"))
    stop_at(build, FERRY_STAGE_ASSEMBLY);
  else if (AMONG(flag, "-E"))
    stop_at(build, FERRY_STAGE_PREPROCESS);
  else if (AMONG(flag, "-fsyntax-only"))
    stop_at(build, FERRY_STAGE_SYNTAX);
  else if (AMONG(flag, "-fgpu-default-stream=per-thread")) /* clang would call ROCm's own twins */
    ferry_strings_add(&build->compile_flags, "-DHIP_API_PER_THREAD_DEFAULT_STREAM");
  else if (AMONG(flag, "-###"))
    build->dry_run = true;
  else if (AMONG(flag, "--check"))
    ferry_build_add_host_check(build);
  else if (AMONG(flag, "--image", "--no-closed-world", "-static-libferry"))
    FERRY_STRINGS_ADD(&build->link_words, "-Xlinker", flag);
  else if (AMONG(flag, "-MD", "-MMD", "-MP", "-MG") ||
           STARTS_AS(flag, "-MF", "-MT", "-MQ", "-MJ", "-Wp,-M"))
    FERRY_STRINGS_ADD(&build->dependency_flags, flag, value);
  else /* ferry always builds as these ask */
    return AMONG(flag, "-foffload-via-llvm", "--offload-new-driver", "--offload-link",
                 "-foffload-lto", FERRY_NEWEST_PTX);
  return true;
}

/* Flags that clang gets, and that the driver must know of too. */
static void observe(struct ferry_build *build, const char *flag) {
  if (AMONG(flag, "-M", "-MM"))
    stop_at(build, FERRY_STAGE_PREPROCESS);
  else if (AMONG(flag, "-fopenmp", "-fno-openmp") || STARTS_AS(flag, "-fopenmp="))
    build->openmp = !AMONG(flag, "-fno-openmp");
  else if (AMONG(flag, "-g", "-g0", "-g2", "-g3", "-ggdb", "-ggdb2", "-ggdb3", "-glldb") ||
           STARTS_AS(flag, "-gdwarf"))
    build->debug = !AMONG(flag, "-g0");
  build->emit_llvm |= AMONG(flag, "-emit-llvm");
  build->verbose |= AMONG(flag, "-v", "--verbose");
}

/* Clang suggests its own flags, but knows nothing of ferry's. */
static ferry_status reject_misspelling(const char *flag) {
  FERRY_AUTO_FREE char *name = ferry_strndup(flag, strcspn(flag, "="));
  const char *meant =
      ferry_closest(name, (const char *const[]){"--gpu", "--image", "--no-closed-world", NULL});
  if (meant && (STARTS_AS(name, "--") || strcmp(name, meant + 1) == 0))
    return ferry_fail(FERRY_INVALID, "unknown option '%s'; did you mean '%s'?", flag, meant);
  return NULL;
}

static ferry_status parse_flag(struct ferry_build *build, const char *flag, const char *value) {
  bool used;
  FERRY_TRY(parse_target(build, flag, value, &used));
  if (used || parse_own(build, flag, value))
    return NULL;
  FERRY_TRY(reject_misspelling(flag));
  observe(build, flag);
  if (!is_for_linking(flag))
    FERRY_STRINGS_ADD(&build->compile_flags, flag, value);
  if (!AMONG(flag, "-mllvm"))
    FERRY_STRINGS_ADD(&build->link_words, flag, value);
  forward_to_device_link(build, flag, value);
  build->link_input_count += STARTS_AS(flag, "-l", "-Wl,", "-Xlinker");
  return NULL;
}

static ferry_status add_input(struct ferry_build *build, const char *path, const char *language) {
  bool is_stdin = strcmp(path, "-") == 0;
  if (!is_stdin && !ferry_file_exists(path))
    return ferry_fail_errno("cannot open %s", path);
  if (!language)
    language = ferry_source_language(is_stdin ? "stdin.c" : path, build->cxx);
  struct ferry_source source = {path, language, build->link_words.count};
  if (language)
    FERRY_PUSH(&build->sources, source);
  if (language && ferry_source_is_header(&source))
    return NULL;
  ferry_strings_add(&build->link_words, path);
  build->link_input_count++;
  return NULL;
}

/* After `-x none`, a file's name tells its language again. */
static const char *language_named(const char *name) {
  if (AMONG(name, "none"))
    return NULL;
  return AMONG(name, "cu") ? "cuda" : name;
}

ferry_status ferry_build_parse(struct ferry_build *build, int argc, char **argv) {
  FERRY_TRY(ferry_arguments_expand(argc, argv, &build->arguments));
  FERRY_TRY(ferry_nvcc_translate(&build->arguments));
  build->stage = FERRY_STAGE_OBJECT;
  build->links = true;
  const char *language = NULL;
  for (size_t i = 0; i < build->arguments.count; i++) {
    const char *word = build->arguments.items[i], *value = NULL;
    if (takes_next_word(word) && !(value = build->arguments.items[++i]))
      return ferry_fail(FERRY_INVALID, "the option '%s' needs a value", word);
    if (word[0] != '-' || !word[1]) {
      FERRY_TRY(add_input(build, word, language));
    } else if (word[1] == 'x') {
      language = language_named(value ?: word + 2);
    } else {
      FERRY_TRY(parse_flag(build, word, value));
    }
  }
  /* Headers alone are precompiled, also without -c. */
  if (build->sources.count && !build->link_input_count)
    build->links = false;
  build->image = ferry_strings_has(&build->link_words, "--image");
  return NULL;
}
