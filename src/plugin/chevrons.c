#include "plugin/chevrons.h"

#include "support/alloc.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

static bool is_word(char letter) { return isalnum((unsigned char)letter) || letter == '_'; }

/* What follows the next `end` in `text`, or else the end of the text. */
static char *after(char *text, const char *end) {
  char *found = strstr(text, end);
  return found ? found + strlen(end) : text + strlen(text);
}

/* A literal that is not closed ends with its line. */
static char *after_literal(char *at) {
  char quote = *at++;
  while (*at && *at != quote && *at != '\n') {
    bool escapes_next = at[0] == '\\' && at[1];
    at += escapes_next ? 2 : 1;
  }
  return *at ? at + 1 : at;
}

/* `at` is the quote of R"tag(...)tag". */
static char *after_raw_literal(char *at) {
  const char *tag = at + 1;
  FERRY_AUTO_FREE char *end = ferry_format(")%.*s\"", (int)strcspn(tag, "(\n"), tag);
  return after(at, end);
}

static char *after_word(char *at) {
  /* A number may hold apostrophes, as 1'000 does. */
  bool is_number = isdigit((unsigned char)*at);
  while (is_word(*at) || (is_number && *at == '\''))
    at++;
  bool starts_raw_literal = *at == '"' && at[-1] == 'R';
  return starts_raw_literal ? after_raw_literal(at) : at;
}

/* Steps over a comment, a literal, a name, a number, or else one character. */
static char *after_token(char *at) {
  if (ferry_after_prefix(at, "//"))
    return after(at, "\n");
  if (ferry_after_prefix(at, "/*"))
    return after(at + 2, "*/");
  if (*at == '"' || *at == '\'')
    return after_literal(at);
  if (is_word(*at))
    return after_word(at);
  return at + 1;
}

/* What follows three of `chevron` with only blanks between them, or null. */
static char *after_three(char *at, char chevron) {
  for (int i = 0; i < 3; i++) {
    if (i > 0)
      at += strspn(at, " \t");
    if (*at != chevron)
      return NULL;
    at++;
  }
  return at;
}

/* The arguments must follow, or else these chevrons close nested templates. */
static char *after_closing(char *at) {
  char *end = after_three(at, '>');
  if (!end)
    return NULL;
  const char *next = end + strspn(end, " \t\r\n\\");
  return *next == '(' ? end : NULL;
}

/* Moves the blanks among the three chevrons at `start` behind them. Returns whether it had any. */
static bool join(char *start) {
  char chevron = *start;
  size_t length = after_three(start, chevron) - start;
  memset(start, ' ', length);
  memset(start, chevron, 3);
  return length > 3;
}

bool ferry_chevrons_join(char *source) {
  bool changed = false;
  bool follows_operator = false; /* `operator<< <T>` starts no launch */
  char *opening = NULL;          /* of a launch that has not been closed yet */
  for (char *at = source; *at;) {
    char *opened = follows_operator ? NULL : after_three(at, '<');
    char *closed = opening ? after_closing(at) : NULL;
    char *end;
    if (opened) {
      opening = at;
      end = opened;
    } else if (closed) {
      changed |= join(opening);
      changed |= join(at);
      opening = NULL;
      end = closed;
    } else {
      if (*at == ';')
        opening = NULL;
      end = after_token(at);
    }
    if (!isspace((unsigned char)*at))
      follows_operator = ferry_after_prefix(at, "operator") == end;
    at = end;
  }
  return changed;
}
