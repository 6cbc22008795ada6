#include "linker/options.h"

#include "support/alloc.h"
#include "support/arguments.h"
#include "support/file.h"
#include "support/thread.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A cursor over words. */
struct words {
  char *const *items;
  size_t count, at;
};

/* Words for each vendor, gathered first because an option and its value may come apart. */
struct forwarded {
  struct ferry_strings compiler[FERRY_AMD + 1], linker[FERRY_AMD + 1];
  struct ferry_strings for_lld;
};

/* Long options may have one dash or two. */
static const char *without_dashes(const char *word) {
  return word[0] != '-' ? "" : word + (word[1] == '-' ? 2 : 1);
}

static bool is_flag(const struct words *words, const char *name) {
  return strcmp(without_dashes(words->items[words->at]), name) == 0;
}

static const char *take_next(struct words *words) { return words->items[++words->at] ?: ""; }

/* The value of `--name=VALUE`, or of `--name VALUE`, which moves the cursor. */
static const char *value_of(struct words *words, const char *name) {
  const char *rest = ferry_after_prefix(without_dashes(words->items[words->at]), name);
  if (rest && *rest == '=')
    return rest + 1;
  return rest && !*rest && words->at + 1 < words->count ? take_next(words) : NULL;
}

/* The value of `-lVALUE` or `-l VALUE`. */
static const char *short_value_of(struct words *words, const char *flag) {
  const char *rest = ferry_after_prefix(words->items[words->at], flag);
  return rest && !*rest && words->at + 1 < words->count ? take_next(words) : rest;
}

/* `value` is WORD, or [KIND:]TRIPLE=WORD for one vendor. */
static void forward(struct ferry_strings *by_vendor, const char *value) {
  size_t length = strcspn(value, "=/");
  bool has_triple = value[0] != '-' && value[length] == '=';
  FERRY_AUTO_FREE char *target = ferry_strndup(value, length);
  const char *triple = strchr(target, ':') ? strchr(target, ':') + 1 : target;
  has_triple = has_triple && (strchr(triple, '-') || ferry_vendor_of_triple(triple));
  for (enum ferry_vendor vendor = FERRY_NVIDIA; vendor <= FERRY_AMD; vendor++)
    if (!has_triple || ferry_vendor_of_triple(triple) == vendor)
      ferry_strings_add(&by_vendor[vendor], has_triple ? value + length + 1 : value);
}

static char level_of(const char *text) {
  if (!*text || *text == 'g')
    return '1';
  return strchr("012sz", *text) ? *text : '3';
}

static void add_remarks(struct ferry_device_options *device, const char *word) {
  const char *rest = word + strlen("-Rpass");
  ferry_strings_addf(&device->llvm, "-pass-remarks%s%s", rest, strchr(rest, '=') ? "" : "=.*");
  device->remarks = true;
}

static void parse_compiler_word(struct ferry_link_options *options,
                                struct ferry_device_options *device, struct words *words) {
  /* These steer how clang would run its own tools, or were settled when the code was compiled. */
  static const char *const irrelevant[] = {
      "-flto", "-fno-lto", "--rocm-path",           "-nogpulib", "-W",
      "-R",    "-w",       "-mcode-object-version", "-ftime-",   NULL};
  static const char *const debug_levels[] = {"-gline-", "-gmlt", "-ggdb",  "-gdwarf", "-g1",
                                             "-g2",     "-g3",   "-glldb", "-gfull",  NULL};
  const char *word = words->items[words->at], *value;
  if ((value = ferry_after_prefix(word, "-O")))
    device->level = level_of(value);
  else if (strcmp(word, "-g0") == 0 || strcmp(word, "-ggdb0") == 0)
    device->debug = false;
  else if (ferry_after_prefix(word, "-g"))
    device->debug |= !word[2] || ferry_has_any_prefix(word, debug_levels);
  else if (ferry_after_prefix(word, "-Rpass"))
    add_remarks(device, word);
  else if ((value = value_of(words, "mllvm")))
    ferry_strings_add(&device->llvm, value);
  else if ((value = value_of(words, "Xcuda-ptxas")))
    ferry_strings_add(&device->ptxas, value);
  else if ((value = value_of(words, "cuda-path")))
    device->cuda_path = value;
  else if ((value = value_of(words, "ptxas-path")))
    device->ptxas_path = value;
  else if ((value = ferry_after_prefix(word, "--cuda-feature=+ptx")))
    device->ptx_version = (unsigned)strtoul(value, NULL, 10);
  else if (ferry_after_prefix(without_dashes(word), "save-temps"))
    options->save_temps = true;
  else if (strcmp(word, "-v") == 0)
    options->verbose = true;
  else if (!ferry_has_any_prefix(word, irrelevant))
    ferry_warn("the device link ignores the compiler option '%s'", word);
}

static void parse_linker_word(struct ferry_device_options *device, struct words *words) {
  const char *word = words->items[words->at], *value;
  if ((value = ferry_after_prefix(without_dashes(word), "lto-O")) ||
      (value = ferry_after_prefix(without_dashes(word), "plugin-opt=O")))
    device->level = level_of(value);
  else if ((value = value_of(words, "mllvm")) ||
           (ferry_after_prefix(without_dashes(word), "plugin-opt=-") &&
            (value = value_of(words, "plugin-opt"))))
    ferry_strings_add(&device->llvm, value);
  else if ((value = value_of(words, "undefined")) || (value = value_of(words, "u")))
    ferry_strings_add(&device->undefined, value);
  else if ((value = short_value_of(words, "-L")))
    ferry_strings_add(&device->library_paths, value);
  else if ((value = short_value_of(words, "-l")))
    ferry_strings_addf(&device->inputs, "-l%s", value);
  else if (is_flag(words, "whole-archive") || is_flag(words, "no-whole-archive") ||
           (word[0] != '-' && (ferry_file_exists(word) || !device->linker.count)))
    ferry_strings_add(&device->inputs, word);
  else
    ferry_strings_add(&device->linker, word);
}

static bool parse_flag(struct ferry_link_options *options, const struct words *words) {
  bool ignored;
  const struct {
    const char *name;
    bool *flag;
  } flags[] = {
      {"whole-program", &options->whole_program},
      {"no-closed-world", &options->open_world},
      {"r", &options->relocatable},
      {"relocatable", &options->relocatable},
      {"compress", &options->compress},
      {"virtual-only", &options->virtual_only},
      {"static-libferry", &options->static_libferry},
      {"dry-run", &options->dry_run},
      {"wrapper-verbose", &options->verbose},
      {"save-temps", &options->save_temps},
      {"print-wrapped-module", &options->print_wrapped_module},
      {"print-clang-flags", &options->print_clang_flags},
      {"embed-bitcode", &ignored}, /* every bundle has its bitcode */
  };
  for (size_t i = 0; i < FERRY_COUNT(flags); i++)
    if (is_flag(words, flags[i].name))
      return *flags[i].flag = true;
  if (is_flag(words, "image") || is_flag(words, "emit-fatbin-only"))
    options->output_kind = FERRY_OUTPUT_BUNDLE;
  else if (is_flag(words, "registration-only"))
    options->output_kind = FERRY_OUTPUT_REGISTRATION;
  else
    return strcmp(words->items[words->at], "--") == 0;
  return true;
}

static bool parse_text(struct ferry_link_options *options, struct words *words) {
  const struct {
    const char *name, **text;
  } texts[] = {
      {"o", &options->output},
      {"output", &options->output},
      {"linker-path", &options->linker},
      {"host-triple", &options->host_triple},
      {"wrapper-time-trace", &options->time_trace},
      {"cuda-path", &options->vendors[FERRY_NVIDIA].cuda_path},
  };
  for (size_t i = 0; i < FERRY_COUNT(texts); i++) {
    const char *value = value_of(words, texts[i].name);
    if (value) {
      *texts[i].text = value;
      return true;
    }
  }
  return false;
}

static ferry_status parse_word(struct ferry_link_options *options, struct words *words,
                               struct forwarded *forwarded) {
  static const char *const other_than_output[] = {"-oformat",     "-omagic",     "-orphan-handling",
                                                  "-opt-remarks", "-out-implib", NULL};
  const char *word = words->items[words->at], *value;
  if (parse_flag(options, words) || parse_text(options, words))
    return NULL;
  if ((value = value_of(words, "wrapper-jobs")))
    return strcmp(value, "jobserver") == 0
               ? NULL
               : ferry_parse_number("--wrapper-jobs", value, 1, 4096, &options->jobs);
  if ((value = value_of(words, "compression-level")))
    return ferry_parse_number("--compression-level", value, 0, 22, &options->compression_level);
  if ((value = value_of(words, "wrapper-time-trace-granularity")))
    return ferry_parse_number("--wrapper-time-trace-granularity", value, 0, UINT32_MAX,
                              &options->trace_granularity);

  if ((value = value_of(words, "device-compiler")) || (value = value_of(words, "compiler-arg"))) {
    forward(forwarded->compiler, value);
  } else if ((value = value_of(words, "device-linker")) ||
             (value = value_of(words, "linker-arg"))) {
    forward(forwarded->linker, value);
  } else if ((value = value_of(words, "should-extract")) || (value = value_of(words, "arch"))) {
    ferry_strings_split(&options->wanted_archs, value, ",");
  } else if ((value = value_of(words, "override-image"))) {
    ferry_strings_add(&options->override_images, value);
  } else if ((value = value_of(words, "sysroot"))) {
    options->sysroot = value;
    ferry_strings_addf(&options->host, "--sysroot=%s", value);
  } else if ((value = value_of(words, "mllvm")) || (value = value_of(words, "offload-opt"))) {
    for (enum ferry_vendor vendor = FERRY_NVIDIA; vendor <= FERRY_AMD; vendor++)
      ferry_strings_add(&options->vendors[vendor].llvm, value);
    if (ferry_after_prefix(without_dashes(word), "mllvm"))
      FERRY_STRINGS_ADD(&forwarded->for_lld, "-mllvm", value);
  } else if (value_of(words, "triple")) {
    /* Each image states its own. */
  } else if (ferry_after_prefix(word, "-o") && word[2] &&
             !ferry_has_any_prefix(word, other_than_output)) {
    options->output = word + 2;
  } else if (strcmp(word, "-o") == 0 || strcmp(word, "-mllvm") == 0) {
    return ferry_fail(FERRY_INVALID, "%s needs a value", word);
  } else {
    ferry_strings_add(&options->host, word);
  }
  return NULL;
}

static enum ferry_flavour flavour_of(const char *linker) {
  FERRY_AUTO_FREE char *found = strchr(linker, '/') ? NULL : ferry_path_search(linker);
  char real[PATH_MAX];
  const char *name = ferry_path_name(realpath(found ?: linker, real) ?: linker);
  if (strstr(name, "mold"))
    return FERRY_MOLD;
  return strstr(name, "lld") ? FERRY_LLD : FERRY_GNU_LD;
}

static void apply_forwarded(struct ferry_link_options *options, const struct forwarded *forwarded) {
  for (enum ferry_vendor vendor = FERRY_NVIDIA; vendor <= FERRY_AMD; vendor++) {
    struct ferry_device_options *device = &options->vendors[vendor];
    device->level = '2';
    const struct ferry_strings *list = &forwarded->compiler[vendor];
    for (struct words words = {list->items, list->count, 0}; words.at < words.count; words.at++)
      parse_compiler_word(options, device, &words);
    list = &forwarded->linker[vendor];
    for (struct words words = {list->items, list->count, 0}; words.at < words.count; words.at++)
      parse_linker_word(device, &words);
    for (size_t i = 0; i < device->llvm.count; i++)
      device->remarks |= strstr(device->llvm.items[i], "-pass-remarks") != NULL;
  }
  /* Of the host linkers, only lld has an LLVM inside. */
  if (options->flavour == FERRY_LLD)
    ferry_strings_extend(&options->host, &forwarded->for_lld);
}

ferry_status ferry_link_options_parse(int argc, char **argv, struct ferry_link_options *options) {
  static struct forwarded forwarded; /* `options` points into it */
  options->output = "a.out";
  options->linker = "ld";
  options->jobs = ferry_usable_cores();
  ferry_strings_split(&options->words, ferry_env("FERRY_LINK_OPTIONS") ?: "", "\n");
  FERRY_TRY(ferry_arguments_expand(argc, argv, &options->words));
  for (struct words words = {options->words.items, options->words.count, 0}; words.at < words.count;
       words.at++)
    FERRY_TRY(parse_word(options, &words, &forwarded));

  options->flavour = flavour_of(options->linker);
  apply_forwarded(options, &forwarded);
  return NULL;
}
