/* Finds the files that the host linker's arguments name, as that linker would. What cannot be found
 * is left for it to report. */
#include "linker/link.h"

#include "image/archive.h"
#include "image/elf.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SCRIPT_DEPTH = 8, MAX_SCRIPT_BYTES = 16 << 20, MAX_SCRIPT_INPUTS = 100000 };

/* The options that apply to the files after them. */
struct state {
  bool whole_archive, static_only;
};

struct walk {
  struct ferry_link *link;
  struct ferry_strings library_paths;
  struct ferry_table archives; /* by device and inode: the place of the first mention, plus one */
  struct ferry_table scripts;  /* by path */
  struct state state;
  FERRY_LIST(struct state) saved;
  size_t scope, group_depth, script_depth, script_inputs;
  bool objects_are_lazy; /* after --start-lib */
};

/* Options of GNU ld, lld and mold whose value can be the next word, and so is not an input. */
static const char takes_value[] =
    " m z e h f F R T Y y a A b c G I O entry soname rpath rpath-link dynamic-linker plugin"
    " plugin-opt mllvm version-script dynamic-list Map script defsym init fini format filter"
    " auxiliary just-symbols trace-symbol exclude-libs retain-symbols-file dependency-file"
    " out-implib export-dynamic-symbol export-dynamic-symbol-list symbol-ordering-file reproduce"
    " section-start oformat audit depaudit Ttext Tdata Tbss ";

static bool is_among(const char *word, const char *list) {
  if (word[0] != '-')
    return false;
  FERRY_AUTO_FREE char *spaced = ferry_format(" %s ", word + (word[1] == '-' ? 2 : 1));
  return strstr(list, spaced) != NULL;
}

/* The value of `-lVALUE`, `-l VALUE`, `--name=VALUE` or `--name VALUE`. It may move `at`. */
static const char *value_of(const struct ferry_strings *words, size_t *at, const char *letter,
                            const char *name) {
  const char *word = words->items[*at];
  const char *rest =
      word[0] == '-' ? ferry_after_prefix(word + (word[1] == '-' ? 2 : 1), name) : NULL;
  if (rest && *rest == '=')
    return rest + 1;
  if (!rest || *rest)
    rest = letter ? ferry_after_prefix(word, letter) : NULL;
  return rest && !*rest && *at + 1 < words->count ? words->items[++*at] : rest;
}

static char *under_sysroot(const struct walk *walk, const char *path) {
  const char *rest = ferry_after_prefix(path, "=") ?: ferry_after_prefix(path, "$SYSROOT");
  return rest ? ferry_format("%s%s", walk->link->options.sysroot ?: "", rest) : ferry_strdup(path);
}

/* `name` is as for -l. Null if there is no such library. */
static char *find_library(const struct walk *walk, const char *name) {
  for (size_t i = 0; i < walk->library_paths.count; i++) {
    const char *folder = walk->library_paths.items[i];
    for (int shared = !walk->state.static_only && *name != ':'; shared >= 0; shared--) {
      char *path = *name == ':' ? ferry_format("%s/%s", folder, name + 1)
                                : ferry_format("%s/lib%s.%s", folder, name, shared ? "so" : "a");
      if (ferry_file_exists(path))
        return path;
      free(path);
    }
  }
  return NULL;
}

static ferry_status add_file(struct walk *walk, const char *path, bool *out_for_host);

static ferry_status add_script_input(struct walk *walk, const char *word) {
  if (++walk->script_inputs > MAX_SCRIPT_INPUTS)
    return ferry_fail(FERRY_UNSUPPORTED, "linker scripts name more than %d files",
                      MAX_SCRIPT_INPUTS);
  FERRY_AUTO_FREE char *exact = ferry_format(":%s", word);
  const char *name = ferry_after_prefix(word, "-l");
  const char *sysroot = walk->link->options.sysroot;
  FERRY_AUTO_FREE char *path = NULL;
  if (name)
    path = find_library(walk, name);
  else if (word[0] == '/' && sysroot)
    path = ferry_format("%s%s", sysroot, word);
  else if (!ferry_file_exists(word))
    path = find_library(walk, exact);
  bool for_host;
  return add_file(walk, path && ferry_file_exists(path) ? path : word, &for_host);
}

/* Splits a linker script into words and parentheses. */
static void split_script(struct ferry_bytes bytes, struct ferry_strings *out_words) {
  FERRY_AUTO_FREE char *text = ferry_strndup((const char *)bytes.data, bytes.size);
  for (const char *at = text; *(at += strspn(at, " \t\r\n,"));) {
    if (ferry_after_prefix(at, "/*")) {
      const char *end = strstr(at + 2, "*/");
      at = end ? end + 2 : "";
      continue;
    }
    bool quoted = *at == '"';
    size_t length = strcspn(at + quoted, quoted ? "\"" : " \t\r\n,()") ?: !quoted;
    ferry_strings_addf(out_words, "%.*s", (int)length, at + quoted);
    at += length + quoted;
    at += quoted && *at;
  }
}

/* Follows the INPUT and GROUP commands of a script such as glibc's libc.so. */
static ferry_status add_script(struct walk *walk, const char *path, struct ferry_bytes bytes) {
  if (!bytes.size || bytes.size > MAX_SCRIPT_BYTES ||
      ferry_table_get(&walk->scripts, path, strlen(path)))
    return NULL;
  if (walk->script_depth == MAX_SCRIPT_DEPTH)
    return ferry_fail(FERRY_UNSUPPORTED, "%s: linker scripts nest more than %d deep", path,
                      MAX_SCRIPT_DEPTH);
  ferry_table_put(&walk->scripts, path, strlen(path), walk);
  struct ferry_strings words = {0};
  split_script(bytes, &words);
  walk->script_depth++;
  walk->scope += !walk->group_depth++;
  ferry_status status = NULL;
  bool in_list = false;
  for (size_t i = 0, depth = 0; i < words.count && !status; i++) {
    const char *word = words.items[i];
    if (strcmp(word, "(") == 0)
      depth++;
    else if (strcmp(word, ")") == 0)
      depth -= depth > 0;
    else if (!depth)
      in_list = strcmp(word, "INPUT") == 0 || strcmp(word, "GROUP") == 0;
    else if (in_list && strcmp(word, "AS_NEEDED") != 0)
      status = add_script_input(walk, word);
  }
  walk->group_depth--;
  walk->script_depth--;
  ferry_table_remove(&walk->scripts, path, strlen(path));
  ferry_strings_free(&words);
  return status;
}

static ferry_status add_file(struct walk *walk, const char *path, bool *out_for_host) {
  struct ferry_link *link = walk->link;
  struct stat facts;
  *out_for_host = true;
  if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
    return link->options.output_kind == FERRY_OUTPUT_HOST || walk->script_depth
               ? NULL
               : ferry_fail(FERRY_NOT_FOUND, "cannot read %s: no such file", path);

  uint64_t identity[] = {facts.st_dev, facts.st_ino};
  size_t earlier = (uintptr_t)ferry_table_get(&walk->archives, identity, sizeof identity);
  struct ferry_mention mention = {.first = link->inputs.count};
  bool is_archive = earlier;
  if (earlier) {
    mention = link->mentions.items[earlier - 1];
  } else {
    struct ferry_bytes bytes;
    FERRY_TRY(ferry_file_map(path, &bytes));
    FERRY_TRY(ferry_inputs_load(link, path, bytes));
    mention.count = link->inputs.count - mention.first;
    is_archive = ferry_is_archive(bytes);
    if (!mention.count && !is_archive)
      return ferry_is_elf(bytes) ? NULL : add_script(walk, path, bytes);
  }
  mention.is_lazy = is_archive ? !walk->state.whole_archive : walk->objects_are_lazy;
  mention.scope = walk->group_depth ? walk->scope : ++walk->scope;
  FERRY_PUSH(&link->mentions, mention);
  if (is_archive && !earlier)
    ferry_table_put(&walk->archives, identity, sizeof identity, (void *)link->mentions.count);

  *out_for_host = !mention.count;
  for (size_t i = mention.first; i < mention.first + mention.count; i++) {
    link->inputs.items[i]->is_named |= !mention.is_lazy;
    *out_for_host |= link->inputs.items[i]->host.size != 0;
  }
  return NULL;
}

static void apply_state_option(struct walk *walk, const char *word) {
  if (is_among(word, " whole-archive no-whole-archive "))
    walk->state.whole_archive = !strstr(word, "no-");
  else if (is_among(word, " Bstatic static dn non_shared "))
    walk->state.static_only = true;
  else if (is_among(word, " Bdynamic dy call_shared "))
    walk->state.static_only = false;
  else if (is_among(word, " push-state "))
    FERRY_PUSH(&walk->saved, walk->state);
  else if (is_among(word, " pop-state ") && walk->saved.count)
    walk->state = walk->saved.items[--walk->saved.count];
  else if (is_among(word, " start-group ( start-lib "))
    walk->scope += !walk->group_depth++;
  else if (is_among(word, " end-group ) end-lib "))
    walk->group_depth -= walk->group_depth > 0;
  if (is_among(word, " start-lib end-lib "))
    walk->objects_are_lazy = strstr(word, "start");
}

static ferry_status add_argument(struct walk *walk, size_t *at, bool *out_for_host) {
  const struct ferry_strings *words = &walk->link->options.host;
  const char *word = words->items[*at], *value;
  *out_for_host = true;
  if (word[0] != '-')
    return add_file(walk, word, out_for_host);
  if (value_of(words, at, "-L", "library-path"))
    return NULL;
  if ((value = value_of(words, at, "-l", "library"))) {
    FERRY_AUTO_FREE char *path = find_library(walk, value);
    return path ? add_file(walk, path, out_for_host) : NULL;
  }
  if ((value = value_of(words, at, "-u", "undefined")) ||
      (value = value_of(words, at, NULL, "require-defined")) ||
      (value = value_of(words, at, NULL, "entry")) || (value = value_of(words, at, NULL, "e")))
    ferry_strings_add(&walk->link->required, value);
  else if ((value = value_of(words, at, NULL, "wrap")))
    ferry_strings_add(&walk->link->wrapped, value);
  else if (is_among(word, takes_value))
    *at += *at + 1 < words->count;
  else
    apply_state_option(walk, word);
  return NULL;
}

/* ferry's own device libraries stand in for these. */
static bool is_built_in(const char *word) {
  return is_among(word, " lc lm lompdevice lomptarget.devicertl lcgpu lmgpu lcudadevrt ");
}

/* The host never sees a file given to the device linker. */
static ferry_status add_device_input(struct walk *walk, const char *word) {
  struct ferry_link *link = walk->link;
  const char *name = ferry_after_prefix(word, "-l");
  if (word[0] == '-' && !name) {
    apply_state_option(walk, word);
    return NULL;
  }
  if (is_built_in(word))
    return NULL;
  FERRY_AUTO_FREE char *path = name ? find_library(walk, name) : ferry_strdup(word);
  if (!path || !ferry_file_exists(path))
    return ferry_fail(FERRY_NOT_FOUND, "cannot find %s, which was given to the device linker",
                      word);
  size_t first = link->inputs.count;
  bool for_host;
  FERRY_TRY(add_file(walk, path, &for_host));
  for (size_t i = first; i < link->inputs.count; i++)
    link->inputs.items[i]->host = (struct ferry_bytes){0};
  return NULL;
}

static ferry_status add_device_inputs(struct walk *walk) {
  const struct ferry_device_options *vendors = walk->link->options.vendors;
  for (enum ferry_vendor vendor = FERRY_NVIDIA; vendor <= FERRY_AMD; vendor++) {
    walk->state = (struct state){.static_only = true};
    ferry_strings_extend(&walk->library_paths, &vendors[vendor].library_paths);
    for (size_t i = 0; i < vendors[vendor].inputs.count; i++) {
      const char *word = vendors[vendor].inputs.items[i];
      if (vendor == FERRY_NVIDIA || !ferry_strings_has(&vendors[FERRY_NVIDIA].inputs, word))
        FERRY_TRY(add_device_input(walk, word));
    }
  }
  return NULL;
}

ferry_status ferry_inputs_gather(struct ferry_link *link) {
  const struct ferry_strings *words = &link->options.host;
  struct walk walk = {.link = link, .state.static_only = link->options.relocatable};
  /* A -L counts wherever it stands. GNU ld adds /usr/local/lib to those that clang passes. */
  for (size_t at = 0; at <= words->count; at++) {
    const char *folder =
        at < words->count ? value_of(words, &at, "-L", "library-path") : "=/usr/local/lib";
    FERRY_AUTO_FREE char *path = folder ? under_sysroot(&walk, folder) : NULL;
    if (path)
      ferry_strings_add(&walk.library_paths, path);
  }
  ferry_status status = NULL;
  for (size_t at = 0; at < words->count && !status; at++) {
    size_t first = at;
    bool for_host;
    status = add_argument(&walk, &at, &for_host);
    for (; for_host && first <= at; first++)
      ferry_strings_add(&link->host_arguments, words->items[first]);
  }
  status = status ?: add_device_inputs(&walk);
  ferry_strings_free(&walk.library_paths);
  ferry_table_free(&walk.archives);
  ferry_table_free(&walk.scripts);
  free(walk.saved.items);
  return status;
}
