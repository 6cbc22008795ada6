/* What the parser's files share.
 *
 * The first error is kept, and from then on the next token is always the end of the text. So a
 * function needs no check after each step, as long as its loops stop at the end. */
#pragma once

#include "ptx/ptx.h"
#include "support/table.h"

enum ptx_token_kind {
  TOKEN_END,
  TOKEN_NAME,   /* add, %r1, $L0 */
  TOKEN_DOTTED, /* .reg, .shared::cta */
  TOKEN_NUMBER,
  TOKEN_STRING, /* with its quotes */
  TOKEN_MARK,   /* punctuation, or an operator */
};

struct ptx_token {
  enum ptx_token_kind kind;
  const char *start;
  size_t length;
  unsigned line;
};

struct ptx_scope {
  size_t first_binding, first_reference;
};

struct ptx_parser {
  struct ptx_module *module;
  ferry_status error;

  struct ptx_token token; /* the next one */
  const char *rest, *end; /* the text after it */
  unsigned line;
  unsigned nesting;

  struct ptx_function *function; /* whose body is being read */
  struct ptx_location location;
  bool is_inline, in_call;
  uint64_t initial_bytes;

  struct ferry_table names;   /* to struct name, of names.c */
  struct ferry_table members; /* those of runs such as %r<9> that have been used */
  FERRY_LIST(struct binding *) bindings;
  FERRY_LIST(struct ptx_scope) scopes;
  FERRY_LIST(struct ptx_operand *) references; /* to labels that may be yet to come */

  FERRY_LIST(void *) blocks;
  ptx_symbol_list symbols;
  FERRY_LIST(struct ptx_function *) functions;
};

/* tokens.c */
void ptx_start(struct ptx_parser *parser, struct ferry_bytes text);
void ptx_advance(struct ptx_parser *parser);
bool ptx_at(const struct ptx_parser *parser, const char *text);
bool ptx_accept(struct ptx_parser *parser, const char *text);
void ptx_expect(struct ptx_parser *parser, const char *text);
void ptx_fail_at(struct ptx_parser *parser, unsigned line, enum ferry_code code, const char *format,
                 ...) FERRY_PRINTF(4, 5);
#define ptx_fail(parser, ...)                                                                      \
  ptx_fail_at(parser, (parser)->token.line, FERRY_MALFORMED, __VA_ARGS__)
/* Fails with "expected WHAT, not TOKEN". */
void ptx_fail_expected(struct ptx_parser *parser, const char *what);
/* Goes one level deeper, unless that is too deep. After a success, lower `nesting` again. */
bool ptx_nest(struct ptx_parser *parser);

/* names.c */
/* Zeroed memory that lasts as long as the module. */
void *ptx_allocate(struct ptx_parser *parser, size_t count, size_t size);
const char *ptx_intern(struct ptx_parser *parser, const char *text, size_t length);
/* These take a token and give its text, the second without the dot. After an error it is "". */
const char *ptx_take_name(struct ptx_parser *parser);
const char *ptx_take_dotted(struct ptx_parser *parser);
struct ptx_symbol *ptx_new_symbol(struct ptx_parser *parser, const char *name,
                                  enum ptx_symbol_kind kind);
/* Makes the symbol known in the current scope; with a `run`, as NAME0 up to NAME(run - 1). */
void ptx_declare(struct ptx_parser *parser, struct ptx_symbol *symbol, uint64_t run);
/* Null if the name is not in scope. */
struct ptx_symbol *ptx_find(struct ptx_parser *parser, const char *name);
void ptx_open_scope(struct ptx_parser *parser);
void ptx_close_scope(struct ptx_parser *parser);
/* Points the references from `first` on at the labels of scopes at least `depth` deep. */
void ptx_resolve_labels(struct ptx_parser *parser, size_t first, size_t depth);

/* constants.c */
/* A constant expression, as an integer or a real. */
struct ptx_operand ptx_take_constant(struct ptx_parser *parser);
uint64_t ptx_take_integer(struct ptx_parser *parser);
/* One integer with no operator, which may not exceed `limit`. */
uint64_t ptx_take_count(struct ptx_parser *parser, uint64_t limit);
/* Any "+ CONSTANT" or "- CONSTANT" after a name; else 0. */
uint64_t ptx_take_offset(struct ptx_parser *parser);

/* operands.c: operands with commas between them, and the `closing` mark. */
struct ptx_operands ptx_take_operands(struct ptx_parser *parser, const char *closing);

/* variables.c */
bool ptx_at_space(const struct ptx_parser *parser);
/* One or more variables, and the semicolon. */
void ptx_take_variables(struct ptx_parser *parser, enum ptx_linkage linkage);
/* A list in parentheses, if there is one. Its names are not declared. */
void ptx_take_parameters(struct ptx_parser *parser, ptx_symbol_list *out_list);

/* functions.c */
struct ptx_function *ptx_new_function(struct ptx_parser *parser);
/* From .entry or .func on. */
void ptx_take_function(struct ptx_parser *parser, enum ptx_linkage linkage);
void ptx_take_statement(struct ptx_parser *parser);
/* Takes .file or .pragma, which may stand anywhere, if that comes next. */
bool ptx_accept_remark(struct ptx_parser *parser);
