#include "support/options.h"

#include "support/alloc.h"

#include <inttypes.h>
#include <string.h>

static bool is_option(const char *word) { return word[0] == '-' && word[1]; }

/* Sets `*out_value` to the value that the word itself holds, or to null. */
static bool matches(const struct ferry_option *option, const char *word, const char **out_value) {
  const char *rest = ferry_after_prefix(word, option->name);
  *out_value = NULL;
  if (!rest)
    return false;
  if (*rest == '=')
    *out_value = rest + 1;
  else if (*rest && !option->flag && strlen(option->name) == strlen("-o"))
    *out_value = rest;
  return !*rest || *out_value;
}

static ferry_status refuse_unknown(const struct ferry_option *table, const char *word) {
  struct ferry_strings names = {0};
  for (const struct ferry_option *option = table; option->name; option++)
    ferry_strings_add(&names, option->name);
  FERRY_AUTO_FREE char *typed = ferry_strndup(word, strcspn(word, "="));
  const char *closest = names.count ? ferry_closest(typed, (const char *const *)names.items) : NULL;
  ferry_status status =
      closest ? ferry_fail(FERRY_INVALID, "unknown option '%s'; did you mean '%s'?", word, closest)
              : ferry_fail(FERRY_INVALID, "unknown option '%s'", word);
  ferry_strings_free(&names);
  return status;
}

ferry_status ferry_options_parse_one(const struct ferry_option *table, int argc, char *const *argv,
                                     int *index) {
  const char *word = argv[(*index)++], *value = NULL;
  const struct ferry_option *option = table;
  while (option->name && !matches(option, word, &value))
    option++;
  if (!option->name)
    return refuse_unknown(table, word);
  if (option->flag) {
    *option->flag = true;
    return value ? ferry_fail(FERRY_INVALID, "%s takes no value", option->name) : NULL;
  }
  if (!value && *index == argc)
    return ferry_fail(FERRY_INVALID, "%s needs a value", option->name);
  if (!value)
    value = argv[(*index)++];
  if (option->number)
    return ferry_parse_number(option->name, value, 0, UINT64_MAX, option->number);
  if (option->list)
    ferry_strings_add(option->list, value);
  else
    *option->value = value;
  return NULL;
}

ferry_status ferry_options_parse(const struct ferry_option *table, int argc, char *const *argv,
                                 struct ferry_strings *out_operands) {
  int index = 0;
  while (index < argc && strcmp(argv[index], "--") != 0) {
    if (is_option(argv[index]))
      FERRY_TRY(ferry_options_parse_one(table, argc, argv, &index));
    else
      ferry_strings_add(out_operands, argv[index++]);
  }
  for (index++; index < argc; index++)
    ferry_strings_add(out_operands, argv[index]);
  return NULL;
}

ferry_status ferry_options_parse_leading(const struct ferry_option *table, int argc,
                                         char *const *argv, int *out_index) {
  *out_index = 0;
  while (*out_index < argc && is_option(argv[*out_index])) {
    if (strcmp(argv[*out_index], "--") == 0) {
      ++*out_index;
      break;
    }
    FERRY_TRY(ferry_options_parse_one(table, argc, argv, out_index));
  }
  return NULL;
}

void ferry_options_write(const struct ferry_option *table, struct ferry_strings *out_words) {
  for (const struct ferry_option *option = table; option->name; option++) {
    if (option->flag && *option->flag)
      ferry_strings_add(out_words, option->name);
    if (option->value && *option->value)
      ferry_strings_addf(out_words, "%s=%s", option->name, *option->value);
    if (option->number && *option->number)
      ferry_strings_addf(out_words, "%s=%" PRIu64, option->name, *option->number);
    for (size_t i = 0; option->list && i < option->list->count; i++)
      ferry_strings_addf(out_words, "%s=%s", option->name, option->list->items[i]);
  }
}
