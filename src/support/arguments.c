#include "support/arguments.h"

#include "support/file.h"

#include <ctype.h>
#include <string.h>

enum { MAX_NESTING = 32, MAX_WORDS = 1 << 22 };

void ferry_arguments_split(const char *text, struct ferry_strings *out) {
  struct ferry_buffer word = {0};
  for (text = ferry_after_prefix(text, "\xef\xbb\xbf") ?: text; *text;) {
    if (isspace((unsigned char)*text)) {
      text++;
      continue;
    }
    word.size = 0;
    for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
      if (*text == '\\' && text[1])
        ferry_buffer_append(&word, ++text, 1);
      else if (*text == quote)
        quote = 0;
      else if (!quote && (*text == '"' || *text == '\''))
        quote = *text;
      else
        ferry_buffer_append(&word, text, 1);
    }
    ferry_strings_add(out, ferry_buffer_text(&word));
  }
  ferry_buffer_free(&word);
}

static ferry_status expand(const char *word, unsigned depth, struct ferry_strings *out) {
  if (out->count >= MAX_WORDS)
    return ferry_fail(FERRY_UNSUPPORTED, "the command has more than %d arguments", MAX_WORDS);
  if (word[0] != '@' || !ferry_file_exists(word + 1)) {
    ferry_strings_add(out, word);
    return NULL;
  }
  if (depth == MAX_NESTING)
    return ferry_fail(FERRY_INVALID,
                      "%s: response files nest more than %d deep; does one name itself?", word + 1,
                      MAX_NESTING);
  struct ferry_buffer contents = {0};
  struct ferry_strings words = {0};
  ferry_status status = ferry_file_read(word + 1, &contents);
  if (!status && strlen(ferry_buffer_text(&contents)) != contents.size)
    status = ferry_fail(FERRY_MALFORMED,
                        "%s: the response file holds a NUL byte; save it as UTF-8 text", word + 1);
  if (!status)
    ferry_arguments_split(ferry_buffer_text(&contents), &words);
  for (size_t i = 0; i < words.count && !status; i++)
    status = expand(words.items[i], depth + 1, out);
  ferry_strings_free(&words);
  ferry_buffer_free(&contents);
  return status;
}

ferry_status ferry_arguments_expand(int argc, char *const *argv, struct ferry_strings *out) {
  for (int i = 0; i < argc; i++)
    FERRY_TRY(expand(argv[i], 0, out));
  return NULL;
}

ferry_status ferry_arguments_write(const char *path, char *const *words, size_t count) {
  struct ferry_buffer text = {0};
  for (size_t i = 0; i < count; i++) {
    ferry_buffer_append(&text, "\"", 1);
    for (const char *at = words[i]; *at; at++) {
      if (*at == '"' || *at == '\\')
        ferry_buffer_append(&text, "\\", 1);
      ferry_buffer_append(&text, at, 1);
    }
    ferry_buffer_append(&text, "\"\n", 2);
  }
  ferry_status status = ferry_file_write(path, text.data, text.size, 0666);
  ferry_buffer_free(&text);
  return status;
}
