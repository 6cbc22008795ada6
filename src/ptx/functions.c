/* Kernels and functions, and the statements in them. */
#include "ptx/parser.h"

#include <limits.h>
#include <string.h>

struct ptx_function *ptx_new_function(struct ptx_parser *parser) {
  struct ptx_function *function = ferry_alloc(1, sizeof *function);
  function->line = parser->token.line;
  FERRY_PUSH(&parser->functions, function);
  return function;
}

/* Appends a string's text. A backslash starts three octal digits, or stands before itself or a
 * quote. */
static void take_string(struct ptx_parser *parser, struct ferry_buffer *out) {
  if (parser->token.kind != TOKEN_STRING)
    return ptx_fail_expected(parser, "a string");
  const char *end = parser->token.start + parser->token.length - 1;
  for (const char *at = parser->token.start + 1; at < end; at++) {
    char byte = *at;
    if (byte == '\\' && strspn(at + 1, "01234567") >= 3) {
      byte = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
      at += 3;
    } else if (byte == '\\') {
      byte = *++at;
    }
    ferry_buffer_append(out, &byte, 1);
  }
  ptx_advance(parser);
}

/* .file NUMBER ["FOLDER"] "NAME" [, TIME, SIZE] */
static void take_file(struct ptx_parser *parser) {
  unsigned number = ptx_take_count(parser, UINT_MAX);
  struct ferry_buffer path = {0};
  take_string(parser, &path);
  if (parser->token.kind == TOKEN_STRING) {
    ferry_buffer_append(&path, "/", 1);
    take_string(parser, &path);
  }
  const char *text = ptx_intern(parser, ferry_buffer_text(&path), path.size);
  FERRY_PUSH(&parser->module->files, (struct ptx_file){number, text});
  ferry_buffer_free(&path);
  while (ptx_accept(parser, ","))
    ptx_take_count(parser, UINT64_MAX);
}

bool ptx_accept_remark(struct ptx_parser *parser) {
  if (ptx_accept(parser, ".file")) {
    take_file(parser);
    return true;
  }
  if (!ptx_accept(parser, ".pragma"))
    return false;
  struct ferry_buffer ignored = {0};
  do
    take_string(parser, &ignored);
  while (ptx_accept(parser, ","));
  ferry_buffer_free(&ignored);
  ptx_expect(parser, ";");
  return true;
}

static struct ptx_location take_place(struct ptx_parser *parser) {
  struct ptx_location place;
  place.file = ptx_take_count(parser, UINT_MAX);
  place.line = ptx_take_count(parser, UINT_MAX);
  place.column = ptx_take_count(parser, UINT_MAX);
  return place;
}

/* .loc PLACE [, function_name LABEL, inlined_at PLACE] */
static void take_location(struct ptx_parser *parser) {
  parser->location = take_place(parser);
  if (!ptx_accept(parser, ","))
    return;
  ptx_expect(parser, "function_name");
  ptx_advance(parser);
  ptx_take_offset(parser);
  ptx_expect(parser, ",");
  ptx_expect(parser, "inlined_at");
  take_place(parser);
}

static void take_sizes(struct ptx_parser *parser, uint32_t out_sizes[3]) {
  out_sizes[0] = ptx_take_count(parser, UINT32_MAX);
  for (int axis = 1; axis < 3; axis++)
    out_sizes[axis] = ptx_accept(parser, ",") ? ptx_take_count(parser, UINT32_MAX) : 1;
}

/* What may stand between the parameters and the body. */
static void take_tuning(struct ptx_parser *parser, struct ptx_function *function) {
  while (parser->token.kind == TOKEN_DOTTED) {
    if (ptx_accept(parser, ".maxntid"))
      take_sizes(parser, function->max_threads);
    else if (ptx_accept(parser, ".reqntid"))
      take_sizes(parser, function->required_threads);
    else if (ptx_accept(parser, ".reqnctapercluster"))
      take_sizes(parser, function->cluster_blocks);
    else if (ptx_accept(parser, ".maxnreg") || ptx_accept(parser, ".minnctapersm") ||
             ptx_accept(parser, ".maxnctapersm") || ptx_accept(parser, ".maxclusterrank") ||
             ptx_accept(parser, ".abi_preserve") || ptx_accept(parser, ".abi_preserve_control"))
      ptx_take_count(parser, UINT32_MAX);
    else if (!ptx_accept(parser, ".noreturn") && !ptx_accept(parser, ".explicitcluster") &&
             !ptx_accept(parser, ".blocksareclusters") && !ptx_accept_remark(parser))
      ptx_fail_expected(parser, "'{' or ';'");
  }
}

/* After "NAME:". */
static void take_labelled(struct ptx_parser *parser, const char *name) {
  struct ptx_symbol *symbol = ptx_new_symbol(parser, name, PTX_LABEL);
  if (ptx_accept(parser, ".callprototype")) {
    symbol->kind = PTX_PROTOTYPE;
    symbol->function = ptx_new_function(parser);
    ptx_take_parameters(parser, &symbol->function->results);
    ptx_expect(parser, "_");
    ptx_take_parameters(parser, &symbol->function->parameters);
    take_tuning(parser, symbol->function);
    ptx_expect(parser, ";");
  } else if (ptx_accept(parser, ".branchtargets") || ptx_accept(parser, ".calltargets")) {
    symbol->kind = PTX_TARGETS;
    symbol->targets = ptx_take_operands(parser, ";");
  } else {
    FERRY_PUSH(&parser->function->statements,
               (struct ptx_statement){.label = symbol, .line = symbol->line});
  }
  ptx_declare(parser, symbol, 0);
}

static void take_guard(struct ptx_parser *parser, struct ptx_statement *statement) {
  statement->guard_negated = ptx_accept(parser, "!");
  const char *name = ptx_take_name(parser);
  statement->guard = ptx_find(parser, name);
  if (!statement->guard)
    ptx_fail(parser, "%s is not declared", name);
  else if (statement->guard->space != PTX_REG)
    ptx_fail(parser, "%s is not a register", name);
}

static void take_modifiers(struct ptx_parser *parser, struct ptx_statement *statement) {
  const char *words[PTX_MAX_MODIFIERS];
  unsigned count = 0;
  while (parser->token.kind == TOKEN_DOTTED && count < PTX_MAX_MODIFIERS)
    words[count++] = ptx_take_dotted(parser);
  statement->modifiers = ptx_allocate(parser, count, sizeof *words);
  statement->modifier_count = count;
  for (unsigned i = 0; i < count; i++)
    statement->modifiers[i] = words[i];
}

static void take_instruction_or_label(struct ptx_parser *parser) {
  struct ptx_statement statement = {.line = parser->token.line, .location = parser->location};
  const char *start = parser->token.start;
  bool is_guarded = ptx_accept(parser, "@");
  if (is_guarded)
    take_guard(parser, &statement);
  if (parser->token.kind != TOKEN_NAME)
    return ptx_fail_expected(parser, "an instruction");
  statement.opcode = ptx_take_name(parser);
  if (!is_guarded && ptx_accept(parser, ":"))
    return take_labelled(parser, statement.opcode);
  take_modifiers(parser, &statement);
  parser->in_call = strcmp(statement.opcode, "call") == 0;
  statement.operands = ptx_take_operands(parser, ";");
  parser->in_call = false;
  if (parser->error)
    return;
  const char *end = memchr(start, ';', parser->end - start);
  statement.text = (struct ferry_bytes){(const uint8_t *)start, end - start};
  FERRY_PUSH(&parser->function->statements, statement);
}

void ptx_take_statement(struct ptx_parser *parser) {
  if (ptx_at(parser, "}")) {
    ptx_close_scope(parser);
    ptx_advance(parser);
  } else if (ptx_accept(parser, "{")) {
    ptx_open_scope(parser);
  } else if (ptx_accept(parser, ".loc")) {
    take_location(parser);
  } else if (ptx_accept(parser, ".extern")) {
    ptx_take_variables(parser, PTX_EXTERN);
  } else if (ptx_at_space(parser)) {
    ptx_take_variables(parser, PTX_STATIC);
  } else if (!ptx_accept(parser, ";") && !ptx_accept_remark(parser)) {
    take_instruction_or_label(parser);
  }
}

/* After the opening brace. */
static void take_body(struct ptx_parser *parser, struct ptx_function *function) {
  parser->function = function;
  parser->location = (struct ptx_location){0};
  ptx_open_scope(parser);
  for (size_t i = 0; i < function->results.count; i++)
    ptx_declare(parser, function->results.items[i], 0);
  for (size_t i = 0; i < function->parameters.count; i++)
    ptx_declare(parser, function->parameters.items[i], 0);
  while (parser->scopes.count && parser->token.kind != TOKEN_END)
    ptx_take_statement(parser);
  if (parser->scopes.count)
    ptx_fail(parser, "the function from line %u has no closing '}'", function->line);
  if (parser->references.count) {
    const struct ptx_symbol *missing = parser->references.items[0]->symbol;
    ptx_fail_at(parser, missing->line, FERRY_MALFORMED, "%s is not declared", missing->name);
  }
  parser->function = NULL;
}

static bool same_sizes(const ptx_symbol_list *a, const ptx_symbol_list *b) {
  for (size_t i = 0; i < FERRY_MIN(a->count, b->count); i++)
    if (a->items[i]->size != b->items[i]->size)
      return false;
  return a->count == b->count;
}

/* A function may be declared many times, and defined once. */
static void declare_function(struct ptx_parser *parser, const char *name,
                             struct ptx_function *function, enum ptx_linkage linkage) {
  struct ptx_symbol *symbol = ptx_find(parser, name);
  if (!symbol) {
    symbol = ptx_new_symbol(parser, name, PTX_FUNCTION);
    symbol->line = function->line;
    ptx_declare(parser, symbol, 0);
    FERRY_PUSH(&parser->module->symbols, symbol);
  } else if (symbol->kind != PTX_FUNCTION || symbol->function->is_kernel != function->is_kernel ||
             !same_sizes(&symbol->function->results, &function->results) ||
             !same_sizes(&symbol->function->parameters, &function->parameters)) {
    return ptx_fail_at(parser, function->line, FERRY_MALFORMED,
                       "%s differs from its declaration on line %u", name, symbol->line);
  } else if (!function->is_defined) {
    return;
  } else if (symbol->function->is_defined || symbol->aliasee) {
    return ptx_fail_at(parser, function->line, FERRY_MALFORMED, "%s is defined twice", name);
  }
  symbol->function = function;
  symbol->linkage = linkage;
}

void ptx_take_function(struct ptx_parser *parser, enum ptx_linkage linkage) {
  struct ptx_function *function = ptx_new_function(parser);
  function->is_kernel = ptx_at(parser, ".entry");
  ptx_advance(parser);
  if (!function->is_kernel)
    ptx_take_parameters(parser, &function->results);
  const char *name = ptx_take_name(parser);
  ptx_take_parameters(parser, &function->parameters);
  take_tuning(parser, function);
  function->is_defined = ptx_accept(parser, "{");
  declare_function(parser, name, function, linkage);
  if (function->is_defined)
    take_body(parser, function);
  else
    ptx_expect(parser, ";");
}
