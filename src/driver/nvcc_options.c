/* Translates nvcc's options. Each has a long and a short name, and takes its value after `=` or as
 * the next word, or directly after a short name of one letter. */
#include "driver/nvcc.h"
#include "support/arguments.h"
#include "support/buffer.h"
#include "support/file.h"

#include <stddef.h>
#include <string.h>

enum { MAX_OPTION_FILES = 1000 };

enum action {
  IGNORE,      /* it tunes or watches a tool that ferry does not use */
  ADD,         /* adds the words of `text` to `list` */
  PREFIX,      /* adds `text` and the value to `list` as one word */
  PREFIX_EACH, /* the same for each item of a comma-separated value */
  PAIR,        /* adds `text` and the value to `list` as two words */
  PAIR_EACH,
  IF_TRUE, /* ADD if the value is `true` */
  IF_FALSE,
  GOAL,
  OUTPUT,
  LANGUAGE,
  RELOCATABLE,
  ARCHITECTURES,
  HOST_FLAGS,
  PTXAS_FLAGS,
  MAX_REGISTERS,
  DEFAULT_STREAM,
  OPTION_FILES,
  REFUSE,
};

struct option {
  const char *name, *short_name;
  bool has_value;
  enum action action;
  size_t list; /* an offset in struct ferry_nvcc, or a goal */
  const char *text;
};

#define TO(member) offsetof(struct ferry_nvcc, member)
#define FLUSH_DENORMALS "-fgpu-flush-denormals-to-zero"
/* The link acts on these attributes (compiler/lto/fast_math.c). */
#define ATTRIBUTE "-Xclang=-default-function-attr -Xclang="
#define FAST_DIVISION ATTRIBUTE "ferry-approximate-division"
#define FAST_ROOTS ATTRIBUTE "ferry-approximate-roots"
#define FAST_FUNCTIONS ATTRIBUTE "ferry-approximate-functions"

static const struct option options[] = {
    {"output-file", "o", true, OUTPUT, 0, NULL},
    {"x", "x", true, LANGUAGE, 0, NULL},
    {"options-file", "optf", true, OPTION_FILES, 0, NULL},
    {"version", "V", false, GOAL, FERRY_NVCC_VERSION, NULL},
    {"link", "link", false, GOAL, FERRY_NVCC_LINK, NULL},
    {"compile", "c", false, GOAL, FERRY_NVCC_COMPILE, NULL},
    {"device-w", "dw", false, GOAL, FERRY_NVCC_COMPILE, NULL},
    {"device-c", "dc", false, GOAL, FERRY_NVCC_COMPILE, "-fgpu-rdc"},
    {"device-link", "dlink", false, GOAL, FERRY_NVCC_DEVICE_LINK, NULL},
    {"lib", "lib", false, GOAL, FERRY_NVCC_ARCHIVE, NULL},
    {"ptx", "ptx", false, GOAL, FERRY_NVCC_PTX, NULL},
    {"cubin", "cubin", false, GOAL, FERRY_NVCC_CUBIN, NULL},
    {"fatbin", "fatbin", false, GOAL, FERRY_NVCC_FATBIN, NULL},
    {"preprocess", "E", false, GOAL, FERRY_NVCC_PREPROCESS, "-E"},
    {"fsyntax-only", "fsyntax-only", false, GOAL, FERRY_NVCC_PREPROCESS, "-fsyntax-only"},
    {"generate-dependencies", "M", false, GOAL, FERRY_NVCC_PREPROCESS, "-M"},
    {"generate-nonsystem-dependencies", "MM", false, GOAL, FERRY_NVCC_PREPROCESS, "-MM"},
    {"relocatable-device-code", "rdc", true, RELOCATABLE, 0, NULL},
    {"verbose", "v", false, ADD, TO(common), "-v"},
    {"dryrun", "dryrun", false, ADD, TO(common), "-###"},

    {"gpu-architecture", "arch", true, ARCHITECTURES, 0, NULL},
    {"gpu-code", "code", true, ARCHITECTURES, 0, NULL},
    {"generate-code", "gencode", true, ARCHITECTURES, 0, NULL},

    {"define-macro", "D", true, PREFIX, TO(compile), "-D"},
    {"undefine-macro", "U", true, PREFIX_EACH, TO(compile), "-U"},
    {"include-path", "I", true, PREFIX_EACH, TO(compile), "-I"},
    {"system-include", "isystem", true, PAIR_EACH, TO(compile), "-isystem"},
    {"pre-include", "include", true, PAIR_EACH, TO(compile), "-include"},
    {"generate-dependencies-with-compile", "MD", false, ADD, TO(compile), "-MD"},
    {"generate-nonsystem-dependencies-with-compile", "MMD", false, ADD, TO(compile), "-MMD"},
    {"generate-dependency-targets", "MP", false, ADD, TO(compile), "-MP"},
    {"dependency-output", "MF", true, PAIR, TO(compile), "-MF"},
    {"dependency-target-name", "MT", true, PAIR, TO(compile), "-MT"},
    {"std", "std", true, PREFIX, TO(cxx), "-std="},
    {"disable-warnings", "w", false, ADD, TO(compile), "-w"},
    {"optimize", "O", true, PREFIX, TO(host), "-O"},
    {"debug", "g", false, ADD, TO(common), "-g"},
    {"profile", "pg", false, ADD, TO(common), "-pg"},
    {"device-debug", "G", false, ADD, TO(device_link), "-g -O0"},
    {"compiler-options", "Xcompiler", true, HOST_FLAGS, 0, NULL},

    {"use_fast_math", "use_fast_math", false, ADD, TO(cuda),
     FLUSH_DENORMALS " " FAST_DIVISION " " FAST_ROOTS " " FAST_FUNCTIONS},
    {"ftz", "ftz", true, IF_TRUE, TO(cuda), FLUSH_DENORMALS},
    {"prec-div", "prec-div", true, IF_FALSE, TO(cuda), FAST_DIVISION},
    {"prec-sqrt", "prec-sqrt", true, IF_FALSE, TO(cuda), FAST_ROOTS},
    {"fmad", "fmad", true, IF_FALSE, TO(cuda), "-ffp-contract=off"},
    {"maxrregcount", "maxrregcount", true, MAX_REGISTERS, TO(cuda), NULL},
    {"default-stream", "default-stream", true, DEFAULT_STREAM, TO(compile), NULL},
    {"ptxas-options", "Xptxas", true, PTXAS_FLAGS, TO(device_link), NULL},
    {"resource-usage", "res-usage", false, ADD, TO(device_link), "-Xcuda-ptxas -v"},

    {"library", "l", true, PREFIX_EACH, TO(link), "-l"},
    {"library-path", "L", true, PREFIX_EACH, TO(link), "-L"},
    {"linker-options", "Xlinker", true, PAIR_EACH, TO(link), "-Xlinker"},
    {"shared", "shared", false, ADD, TO(link), "-shared"},
    {"static-libferry", "static-libferry", false, ADD, TO(link), "-static-libferry"},

    {"optix-ir", "optix-ir", false, REFUSE, 0, "OptiX is left out"},
    {"run", "run", false, REFUSE, 0, "use 'ferry run'"},

#define IGNORED(name, short_name, has_value) {name, short_name, has_value, IGNORE, 0, NULL}
    /* Line tables, lambdas, constexpr calls and link-time optimisation are always there. */
    IGNORED("generate-line-info", "lineinfo", false),
    IGNORED("extended-lambda", "extended-lambda", false),
    IGNORED("expt-extended-lambda", "expt-extended-lambda", false),
    IGNORED("expt-relaxed-constexpr", "expt-relaxed-constexpr", false),
    IGNORED("dlink-time-opt", "dlto", false),
    IGNORED("forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", false),
    IGNORED("forward-unknown-to-host-linker", "forward-unknown-to-host-linker", false),
    IGNORED("forward-unknown-opts", "forward-unknown-opts", false),
    IGNORED("allow-unsupported-compiler", "allow-unsupported-compiler", false),
    IGNORED("Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", false),
    IGNORED("Wreorder", "Wreorder", false),
    IGNORED("extra-device-vectorization", "extra-device-vectorization", false),
    IGNORED("restrict", "restrict", false),
    IGNORED("source-in-ptx", "src-in-ptx", false),
    IGNORED("display-error-number", "err-no", false),
    IGNORED("no-compress", "no-compress", false),
    IGNORED("keep", "keep", false),
    IGNORED("save-temps", "save-temps", false),
    IGNORED("m64", "m64", false),
    IGNORED("keep-dir", "keep-dir", true),
    IGNORED("compiler-bindir", "ccbin", true),
    IGNORED("machine", "m", true),
    IGNORED("cudart", "cudart", true),
    IGNORED("cudadevrt", "cudadevrt", true),
    IGNORED("threads", "t", true),
    IGNORED("split-compile", "split-compile", true),
    IGNORED("dopt", "dopt", true),
    IGNORED("Werror", "Werror", true),
    IGNORED("diag-suppress", "diag-suppress", true),
    IGNORED("compress-mode", "compress-mode", true),
    IGNORED("static-global-template-stub", "static-global-template-stub", true),
    IGNORED("nvlink-options", "Xnvlink", true),
    IGNORED("diag-warn", "diag-warn", true),
    IGNORED("diag-error", "diag-error", true),
    IGNORED("device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", true),
    IGNORED("Wext-lambda-captures-this", "Wext-lambda-captures-this", false),
    IGNORED("Xcudafe", "Xcudafe", true),
    IGNORED("Xfatbin", "Xfatbin", true),
};

/* Whole names come first, as `-lib` and `-lineinfo` are not libraries. */
static const struct option *find_option(const char *word, const char **out_value) {
  const char *name = word + 1 + (word[1] == '-');
  size_t length = strcspn(name, "=");
  for (const struct option *option = options; option < options + FERRY_COUNT(options); option++) {
    const char *names[] = {option->name, option->short_name};
    for (size_t i = 0; i < FERRY_COUNT(names); i++)
      if (strlen(names[i]) == length && strncmp(names[i], name, length) == 0) {
        *out_value = name[length] ? name + length + 1 : NULL;
        return option;
      }
  }
  for (const struct option *option = options; option < options + FERRY_COUNT(options); option++)
    if (strchr("DUILlOo", word[1]) && option->short_name[0] == word[1] && !option->short_name[1]) {
      *out_value = word + 2;
      return option;
    }
  return NULL;
}

/* Takes sm_90, or any nesting of arch=compute_80,code=[sm_80,"compute_80"]. ferry makes both PTX
 * and machine code, so only the numbers count. */
static void add_architectures(struct ferry_nvcc *nvcc, const char *value) {
  struct ferry_strings names = {0};
  ferry_strings_split(&names, value, ",=[]\"'\\ ");
  for (size_t i = 0; i < names.count; i++) {
    const char *name = names.items[i], *number = ferry_after_prefix(name, "lto_");
    if (strcmp(name, "arch") == 0 || strcmp(name, "code") == 0)
      continue;
    if (number)
      ferry_strings_addf(&nvcc->common, "--offload-arch=sm_%s", number);
    else /* portable PTX runs on `all` */
      ferry_strings_addf(&nvcc->common, "--offload-arch=%s",
                         ferry_after_prefix(name, "all") ? "sm_70" : name);
  }
  ferry_strings_free(&names);
}

/* Clang refuses these. Each only tunes GCC, or asks for what clang does anyway. */
static bool is_only_gccs(const char *flag) {
  static const char *const kinds[] = {"aggressive-loop-optimizations",
                                      "analyzer",
                                      "concepts",
                                      "constexpr-loop-limit",
                                      "constexpr-ops-limit",
                                      "coroutines",
                                      "devirtualize",
                                      "ext-numeric-literals",
                                      "gnu-unique",
                                      "graphite",
                                      "ipa-",
                                      "lifetime-dse",
                                      "loop-",
                                      "lto-partition",
                                      "opt-info",
                                      "predictive-commoning",
                                      "sched-",
                                      "track-macro-expansion",
                                      "tree-",
                                      "var-tracking",
                                      "vect-cost-model",
                                      NULL};
  const char *kind = ferry_after_prefix(flag, "-fno-");
  if (!kind)
    kind = ferry_after_prefix(flag, "-f");
  return kind && ferry_has_any_prefix(kind, kinds);
}

static void add_host_flag(struct ferry_nvcc *nvcc, const char *flag) {
  if (ferry_after_prefix(flag, "-O"))
    ferry_strings_add(&nvcc->host, flag);
  else if (ferry_after_prefix(flag, "-std="))
    ferry_strings_add(&nvcc->cxx, flag);
  /* A project is free of the warnings of its own host compiler, and clang has others. */
  else if (!is_only_gccs(flag) && strcmp(flag, "-Werror") != 0)
    ferry_strings_add(&nvcc->common, flag);
}

/* A comma or a space ends a flag, unless a backslash precedes it or it is within -Wl. */
static void add_host_flags(struct ferry_nvcc *nvcc, const char *value) {
  static const char separators[] = ", \t\"'";
  for (value += strspn(value, separators); *value; value += strspn(value, separators)) {
    struct ferry_buffer flag = {0};
    const char *ends = ferry_after_prefix(value, "-Wl,") ? " \t\"'" : separators;
    for (; *value && !strchr(ends, *value); value++) {
      if (value[0] == '\\' && value[1])
        value++;
      ferry_buffer_append(&flag, value, 1);
    }
    add_host_flag(nvcc, flag.data);
    ferry_buffer_free(&flag);
  }
}

static void add_ptxas_flags(const char *value, struct ferry_strings *list) {
  struct ferry_strings flags = {0};
  ferry_strings_split(&flags, value, ", \t\"'");
  for (size_t i = 0; i < flags.count; i++)
    FERRY_STRINGS_ADD(list, "-Xcuda-ptxas", flags.items[i]);
  ferry_strings_free(&flags);
}

/* compiler/fixes/register_limits.c acts on this attribute. */
static ferry_status add_register_limit(const char *value, struct ferry_strings *list) {
  uint64_t count;
  FERRY_TRY(ferry_parse_number("-maxrregcount", value, 0, UINT16_MAX, &count));
  FERRY_AUTO_FREE char *words = ferry_format(ATTRIBUTE "ferry-max-registers=%u", (unsigned)count);
  if (count)
    ferry_strings_split(list, words, " ");
  return NULL;
}

static ferry_status add_default_stream(const char *value, struct ferry_strings *list) {
  if (strcmp(value, "per-thread") == 0)
    ferry_strings_add(list, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
  else if (strcmp(value, "legacy") != 0 && strcmp(value, "null") != 0)
    return ferry_fail(FERRY_INVALID, "-default-stream takes legacy or per-thread, not '%s'", value);
  return NULL;
}

static ferry_status parse_truth(const struct option *option, const char *value, bool *out_truth) {
  *out_truth = strcmp(value, "true") == 0;
  if (*out_truth || strcmp(value, "false") == 0)
    return NULL;
  return ferry_fail(FERRY_INVALID, "-%s takes true or false, not '%s'", option->short_name, value);
}

static void add_items(const struct option *option, const char *value, struct ferry_strings *list) {
  struct ferry_strings items = {0};
  bool each = option->action == PREFIX_EACH || option->action == PAIR_EACH;
  /* A comma separates items, unless it is part of a path that exists. */
  ferry_strings_split(&items, value, each && !ferry_file_exists(value) ? "," : "");
  for (size_t i = 0; i < items.count; i++)
    if (option->action == PAIR || option->action == PAIR_EACH)
      FERRY_STRINGS_ADD(list, option->text, items.items[i]);
    else
      ferry_strings_addf(list, "%s%s", option->text, items.items[i]);
  ferry_strings_free(&items);
}

static void replace(char **text, const char *value) {
  free(*text);
  *text = ferry_strdup(value);
}

static ferry_status parse_option_files(struct ferry_nvcc *nvcc, const char *value) {
  static int files_read;
  struct ferry_strings paths = {0};
  ferry_strings_split(&paths, value, ",");
  ferry_status status = NULL;
  for (size_t i = 0; i < paths.count && !status; i++) {
    FERRY_AUTO_FREE char *word = ferry_format("@%s", paths.items[i]);
    if (!ferry_file_exists(paths.items[i]))
      status = ferry_fail_errno("cannot open %s", paths.items[i]);
    else if (++files_read > MAX_OPTION_FILES)
      status = ferry_fail(FERRY_INVALID, "%s: more than %d option files; does one name itself?",
                          paths.items[i], MAX_OPTION_FILES);
    else
      status = ferry_nvcc_parse(nvcc, 1, &word);
  }
  ferry_strings_free(&paths);
  return status;
}

static ferry_status apply(struct ferry_nvcc *nvcc, const struct option *option, const char *value) {
  struct ferry_strings *list = (struct ferry_strings *)((char *)nvcc + option->list);
  bool truth;
  switch (option->action) {
  case IGNORE:
    break;
  case IF_TRUE:
  case IF_FALSE:
    FERRY_TRY(parse_truth(option, value, &truth));
    if (truth != (option->action == IF_TRUE))
      break;
    __attribute__((fallthrough));
  case ADD:
    ferry_strings_split(list, option->text, " ");
    break;
  case PREFIX:
  case PREFIX_EACH:
  case PAIR:
  case PAIR_EACH:
    add_items(option, value, list);
    break;
  case GOAL:
    /* `-M -c` still only preprocesses. */
    if (nvcc->goal != FERRY_NVCC_PREPROCESS)
      nvcc->goal = option->list;
    if (option->text)
      ferry_strings_add(&nvcc->compile, option->text);
    break;
  case OUTPUT:
    replace(&nvcc->output, value);
    break;
  case LANGUAGE:
    replace(&nvcc->language, strcmp(value, "cu") == 0 ? "cuda" : value);
    break;
  case RELOCATABLE:
    FERRY_TRY(parse_truth(option, value, &truth));
    if (truth)
      ferry_strings_add(&nvcc->compile, "-fgpu-rdc");
    break;
  case ARCHITECTURES:
    add_architectures(nvcc, value);
    break;
  case HOST_FLAGS:
    add_host_flags(nvcc, value);
    break;
  case PTXAS_FLAGS:
    add_ptxas_flags(value, list);
    break;
  case MAX_REGISTERS:
    return add_register_limit(value, list);
  case DEFAULT_STREAM:
    return add_default_stream(value, list);
  case OPTION_FILES:
    return parse_option_files(nvcc, value);
  case REFUSE:
    return ferry_fail(FERRY_UNSUPPORTED, "-%s is not supported; %s", option->short_name,
                      option->text);
  }
  return NULL;
}

/* A file, or a flag that is not nvcc's. */
static void add_other_word(struct ferry_nvcc *nvcc, const char *word) {
  bool is_file = word[0] != '-' || !word[1];
  if (is_file)
    ferry_strings_add(&nvcc->files, word);
  if (is_file || ferry_after_prefix(word, "-Wl,"))
    ferry_strings_add(&nvcc->link, word);
  else if (!is_only_gccs(word))
    ferry_strings_add(&nvcc->common, word);
}

static ferry_status parse_words(struct ferry_nvcc *nvcc, char **words) {
  for (const char *word; (word = *words++);) {
    const char *value = NULL;
    const struct option *option = word[0] == '-' && word[1] ? find_option(word, &value) : NULL;
    if (!option) {
      add_other_word(nvcc, word);
      continue;
    }
    /* In gcc's spelling, these two have no value. */
    bool is_next_a_value = *words && **words != '-';
    if (strcmp(word, "-O") == 0 || (strcmp(word, "-Werror") == 0 && !is_next_a_value))
      value = "2";
    if (option->has_value && !value) {
      if (!*words)
        return ferry_fail(FERRY_INVALID, "the option '%s' needs a value", word);
      value = *words++;
    }
    FERRY_TRY(apply(nvcc, option, value ?: ""));
  }
  return NULL;
}

ferry_status ferry_nvcc_parse(struct ferry_nvcc *nvcc, int argc, char **argv) {
  struct ferry_strings words = {0};
  ferry_status status = ferry_arguments_expand(argc, argv, &words);
  if (!status && words.count)
    status = parse_words(nvcc, words.items);
  ferry_strings_free(&words);
  return status;
}

static bool is_only_nvccs(const struct option *option) {
  static const char names[] =
      " arch code gencode rdc dc Xcompiler Xptxas lineinfo use_fast_math ftz fmad prec-div"
      " prec-sqrt default-stream maxrregcount ccbin cudart extended-lambda expt-extended-lambda "
      "expt-relaxed-constexpr"
      " Wno-deprecated-gpu-targets ";
  FERRY_AUTO_FREE char *name = ferry_format(" %s ", option->short_name);
  return strstr(names, name);
}

static ferry_status translate_option(int count, char **words, struct ferry_strings *out) {
  struct ferry_nvcc nvcc = {0};
  ferry_status status = ferry_nvcc_parse(&nvcc, count, words);
  if (nvcc.goal == FERRY_NVCC_COMPILE)
    ferry_strings_add(out, "-c");
  const struct ferry_strings *lists[] = {&nvcc.common, &nvcc.compile, &nvcc.cxx,
                                         &nvcc.cuda,   &nvcc.host,    &nvcc.device_link};
  for (size_t i = 0; i < FERRY_COUNT(lists); i++)
    ferry_strings_extend(out, lists[i]);
  ferry_nvcc_free(&nvcc);
  return status;
}

ferry_status ferry_nvcc_translate(struct ferry_strings *arguments) {
  struct ferry_strings result = {0};
  ferry_status status = NULL;
  int count;
  for (char **words = arguments->items; words && *words && !status; words += count) {
    const char *value = NULL;
    const struct option *option =
        **words == '-' && words[0][1] ? find_option(*words, &value) : NULL;
    bool ours = option && is_only_nvccs(option);
    /* The word after -Xclang and its kin is not the driver's. */
    bool has_next = ours ? option->has_value && !value : ferry_after_prefix(*words, "-X") != NULL;
    count = has_next && words[1] ? 2 : 1;
    if (ours)
      status = translate_option(count, words, &result);
    else
      FERRY_STRINGS_ADD(&result, words[0], count == 2 ? words[1] : NULL);
  }
  ferry_strings_free(arguments);
  *arguments = result;
  return status;
}

void ferry_nvcc_free(struct ferry_nvcc *nvcc) {
  struct ferry_strings *lists[] = {&nvcc->common, &nvcc->compile,     &nvcc->cxx,  &nvcc->cuda,
                                   &nvcc->host,   &nvcc->device_link, &nvcc->link, &nvcc->files};
  for (size_t i = 0; i < FERRY_COUNT(lists); i++)
    ferry_strings_free(lists[i]);
  free(nvcc->output);
  free(nvcc->language);
  free(nvcc->scratch);
}
