/* Splits text into tokens, and keeps the first error. */
#include "ptx/parser.h"

#include <string.h>

enum { QUOTED_TOKEN_BYTES = 60 };

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

static bool continues_name(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '$'; }

/* The character this far into the rest of the text, or NUL. */
static char peek(const struct ptx_parser *parser, size_t distance) {
  return distance < (size_t)(parser->end - parser->rest) ? parser->rest[distance] : 0;
}

static bool comes_next(const struct ptx_parser *parser, const char *text) {
  for (size_t i = 0; text[i]; i++)
    if (peek(parser, i) != text[i])
      return false;
  return true;
}

void ptx_fail_at(struct ptx_parser *parser, unsigned line, enum ferry_code code, const char *format,
                 ...) {
  if (!parser->error) {
    va_list arguments;
    va_start(arguments, format);
    FERRY_AUTO_FREE char *cause = ferry_vformat(format, arguments);
    va_end(arguments);
    parser->error = parser->is_inline ? ferry_fail(code, "%s", cause)
                                      : ferry_fail(code, "line %u: %s", line, cause);
  }
  parser->rest = parser->end;
  parser->token = (struct ptx_token){.kind = TOKEN_END, .start = parser->end, .line = line};
}

void ptx_fail_expected(struct ptx_parser *parser, const char *what) {
  const struct ptx_token *token = &parser->token;
  if (token->kind == TOKEN_END)
    ptx_fail(parser, "expected %s, but the text ends", what);
  else
    ptx_fail(parser, "expected %s, not '%.*s'", what,
             (int)FERRY_MIN(token->length, QUOTED_TOKEN_BYTES), token->start);
}

static void skip_block_comment(struct ptx_parser *parser) {
  unsigned first_line = parser->line;
  for (parser->rest += 2; !comes_next(parser, "*/"); parser->rest++) {
    if (parser->rest == parser->end)
      return ptx_fail_at(parser, first_line, FERRY_MALFORMED, "the comment has no end");
    parser->line += *parser->rest == '\n';
  }
  parser->rest += 2;
}

/* Besides comments, these are the preprocessor's line marks and the old form of debug data. */
static bool at_ignored_line(const struct ptx_parser *parser) {
  return comes_next(parser, "//") || comes_next(parser, "# ") || comes_next(parser, "#line") ||
         comes_next(parser, "@@DWARF");
}

static void skip_blanks(struct ptx_parser *parser) {
  for (char next; (next = peek(parser, 0));) {
    if (next == ' ' || (next >= '\t' && next <= '\r')) {
      parser->line += next == '\n';
      parser->rest++;
    } else if (at_ignored_line(parser)) {
      parser->rest = memchr(parser->rest, '\n', parser->end - parser->rest) ?: parser->end;
    } else if (comes_next(parser, "/*")) {
      skip_block_comment(parser);
    } else {
      return;
    }
  }
}

static size_t name_end(const struct ptx_parser *parser, size_t from) {
  while (continues_name(peek(parser, from)))
    from++;
  return from;
}

static size_t dotted_length(const struct ptx_parser *parser) {
  size_t length = name_end(parser, 1);
  while (peek(parser, length) == ':' && peek(parser, length + 1) == ':')
    length = name_end(parser, length + 2);
  return length;
}

static size_t number_length(const struct ptx_parser *parser) {
  size_t length = name_end(parser, 0);
  bool is_hexadecimal =
      peek(parser, 0) == '0' && peek(parser, 1) && strchr("xXfFdD", peek(parser, 1));
  if (is_hexadecimal)
    return length;
  if (peek(parser, length) == '.')
    length = name_end(parser, length + 1);
  char last = peek(parser, length - 1), sign = peek(parser, length);
  if ((last == 'e' || last == 'E') && (sign == '+' || sign == '-'))
    length = name_end(parser, length + 1);
  return length;
}

/* 0 if the line ends first. */
static size_t string_length(const struct ptx_parser *parser) {
  for (size_t length = 1; peek(parser, length) && peek(parser, length) != '\n'; length++) {
    if (peek(parser, length) == '"')
      return length + 1;
    if (peek(parser, length) == '\\')
      length++;
  }
  return 0;
}

static size_t mark_length(const struct ptx_parser *parser) {
  static const char *const pairs[] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
  for (size_t i = 0; i < FERRY_COUNT(pairs); i++)
    if (comes_next(parser, pairs[i]))
      return 2;
  return 1;
}

void ptx_advance(struct ptx_parser *parser) {
  skip_blanks(parser);
  struct ptx_token token = {.start = parser->rest, .line = parser->line};
  char first = peek(parser, 0), second = peek(parser, 1);
  if (!first) {
    token.kind = TOKEN_END;
  } else if (is_digit(first)) {
    token.kind = TOKEN_NUMBER;
    token.length = number_length(parser);
  } else if (continues_name(first) || (first == '%' && continues_name(second))) {
    token.kind = TOKEN_NAME;
    token.length = name_end(parser, 1);
  } else if (first == '.' && continues_name(second)) {
    token.kind = TOKEN_DOTTED;
    token.length = dotted_length(parser);
  } else if (first == '"') {
    token.kind = TOKEN_STRING;
    token.length = string_length(parser);
    if (!token.length)
      return ptx_fail_at(parser, token.line, FERRY_MALFORMED, "the string has no end");
  } else if (first > ' ' && first <= '~') {
    token.kind = TOKEN_MARK;
    token.length = mark_length(parser);
  } else {
    return ptx_fail_at(parser, token.line, FERRY_MALFORMED, "the byte 0x%02x has no place in PTX",
                       (unsigned char)first);
  }
  parser->rest += token.length;
  parser->token = token;
}

void ptx_start(struct ptx_parser *parser, struct ferry_bytes text) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  parser->rest = text.size ? (const char *)text.data : "";
  parser->end = parser->rest + text.size;
  parser->line = 1;
  if (comes_next(parser, byte_order_mark))
    parser->rest += strlen(byte_order_mark);
  ptx_advance(parser);
}

bool ptx_at(const struct ptx_parser *parser, const char *text) {
  const struct ptx_token *token = &parser->token;
  return token->length && *token->start == *text && token->length == strlen(text) &&
         memcmp(token->start, text, token->length) == 0;
}

bool ptx_accept(struct ptx_parser *parser, const char *text) {
  bool found = ptx_at(parser, text);
  if (found)
    ptx_advance(parser);
  return found;
}

void ptx_expect(struct ptx_parser *parser, const char *text) {
  if (ptx_accept(parser, text))
    return;
  FERRY_AUTO_FREE char *quoted = ferry_format("'%s'", text);
  ptx_fail_expected(parser, quoted);
}

bool ptx_nest(struct ptx_parser *parser) {
  if (parser->nesting == PTX_MAX_NESTING) {
    ptx_fail_at(parser, parser->token.line, FERRY_UNSUPPORTED,
                "brackets and operators nest more than %d deep", PTX_MAX_NESTING);
    return false;
  }
  parser->nesting++;
  return true;
}
