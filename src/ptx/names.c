/* Names and their scopes.
 *
 * A run of variables, such as %r<5000>, is one binding. Each of its members gets a symbol when it
 * is first used, so a run costs nothing, however long it is. */
#include "ptx/parser.h"

#include <string.h>

enum { MAX_MEMBER_DIGITS = 19 };

struct name {
  struct binding *single, *run; /* the innermost of each kind */
  char text[];
};

struct binding {
  struct ptx_symbol *symbol;
  uint64_t run;
  size_t depth;
  const struct ptx_function *function;
  struct binding *hidden; /* what the name meant before */
  struct binding **place; /* in its name */
};

void *ptx_allocate(struct ptx_parser *parser, size_t count, size_t size) {
  void *block = ferry_alloc(FERRY_MAX(count, 1), size);
  FERRY_PUSH(&parser->blocks, block);
  return block;
}

static struct name *add_name(struct ptx_parser *parser, const char *text, size_t length) {
  struct name *name = ferry_table_get(&parser->names, text, length);
  if (!name) {
    name = ptx_allocate(parser, 1, sizeof *name + length + 1);
    memcpy(name->text, text, length);
    ferry_table_put(&parser->names, text, length, name);
  }
  return name;
}

const char *ptx_intern(struct ptx_parser *parser, const char *text, size_t length) {
  return add_name(parser, text, length)->text;
}

const char *ptx_take_name(struct ptx_parser *parser) {
  if (parser->token.kind != TOKEN_NAME)
    ptx_fail_expected(parser, "a name");
  const char *name = ptx_intern(parser, parser->token.start, parser->token.length);
  ptx_advance(parser);
  return name;
}

const char *ptx_take_dotted(struct ptx_parser *parser) {
  if (parser->token.kind != TOKEN_DOTTED) {
    ptx_fail_expected(parser, "a word that starts with a dot");
    return "";
  }
  const char *word = ptx_intern(parser, parser->token.start + 1, parser->token.length - 1);
  ptx_advance(parser);
  return word;
}

struct ptx_symbol *ptx_new_symbol(struct ptx_parser *parser, const char *name,
                                  enum ptx_symbol_kind kind) {
  struct ptx_symbol *symbol = ferry_alloc(1, sizeof *symbol);
  *symbol = (struct ptx_symbol){.name = name, .kind = kind, .line = parser->token.line};
  FERRY_PUSH(&parser->symbols, symbol);
  return symbol;
}

void ptx_declare(struct ptx_parser *parser, struct ptx_symbol *symbol, uint64_t run) {
  struct name *name = add_name(parser, symbol->name, strlen(symbol->name));
  struct binding **place = run ? &name->run : &name->single;
  struct binding *hidden = *place;
  size_t depth = parser->scopes.count;
  /* Inlining may repeat an asm statement, so only a clash within one statement is an error. */
  if (hidden && hidden->depth == depth && hidden->function == parser->function && parser->function)
    return ptx_fail_at(parser, symbol->line, FERRY_MALFORMED, "%s is declared twice", symbol->name);
  struct binding *binding = ptx_allocate(parser, 1, sizeof *binding);
  *binding = (struct binding){symbol, run, depth, parser->function, hidden, place};
  *place = binding;
  FERRY_PUSH(&parser->bindings, binding);
}

static struct ptx_symbol *member_of_run(struct ptx_parser *parser, const struct binding *run,
                                        uint64_t number, const char *name) {
  const uint64_t key[] = {(uintptr_t)run, number};
  struct ptx_symbol *symbol = ferry_table_get(&parser->members, key, sizeof key);
  if (!symbol) {
    symbol = ptx_new_symbol(parser, name, PTX_VARIABLE);
    *symbol = *run->symbol;
    symbol->name = name;
    if (symbol->space != PTX_REG)
      FERRY_PUSH(&parser->function->variables, symbol);
    ferry_table_put(&parser->members, key, sizeof key, symbol);
  }
  return symbol;
}

struct ptx_symbol *ptx_find(struct ptx_parser *parser, const char *text) {
  size_t length = strlen(text);
  struct name *name = add_name(parser, text, length);
  const struct binding *best = name->single;
  uint64_t best_number = 0;
  /* %r12 may be number 2 of the run %r1, or number 12 of %r. */
  for (size_t digits = 1; digits < length && digits <= MAX_MEMBER_DIGITS; digits++) {
    const char *suffix = text + length - digits;
    if (*suffix < '0' || *suffix > '9')
      break;
    const struct name *stem = ferry_table_get(&parser->names, text, length - digits);
    uint64_t number = strtoull(suffix, NULL, 10);
    const struct binding *run = stem ? stem->run : NULL;
    /* A shorter run hides only its own members. */
    for (unsigned tries = 0; run && number >= run->run; tries++)
      run = tries < PTX_MAX_NESTING ? run->hidden : NULL;
    if (run && (!best || run->depth > best->depth)) {
      best = run;
      best_number = number;
    }
  }
  if (!best)
    return NULL;
  return best->run ? member_of_run(parser, best, best_number, name->text) : best->symbol;
}

void ptx_open_scope(struct ptx_parser *parser) {
  if (parser->scopes.count >= PTX_MAX_NESTING)
    ptx_fail_at(parser, parser->token.line, FERRY_UNSUPPORTED, "blocks nest more than %d deep",
                PTX_MAX_NESTING);
  FERRY_PUSH(&parser->scopes, (struct ptx_scope){parser->bindings.count, parser->references.count});
}

void ptx_resolve_labels(struct ptx_parser *parser, size_t first, size_t depth) {
  size_t kept = FERRY_MIN(first, parser->references.count);
  for (size_t i = kept; i < parser->references.count; i++) {
    struct ptx_operand *reference = parser->references.items[i];
    const char *text = reference->symbol->name;
    const struct binding *binding = add_name(parser, text, strlen(text))->single;
    if (binding && binding->symbol->kind == PTX_LABEL && binding->depth >= depth &&
        binding->function == parser->function && reference->kind == PTX_SYMBOL)
      reference->symbol = binding->symbol;
    else
      parser->references.items[kept++] = reference;
  }
  parser->references.count = kept;
}

void ptx_close_scope(struct ptx_parser *parser) {
  if (!parser->scopes.count)
    return ptx_fail(parser, "this '}' closes no block");
  struct ptx_scope scope = parser->scopes.items[parser->scopes.count - 1];
  ptx_resolve_labels(parser, scope.first_reference, parser->scopes.count);
  while (parser->bindings.count > scope.first_binding) {
    struct binding *binding = parser->bindings.items[--parser->bindings.count];
    *binding->place = binding->hidden;
  }
  parser->scopes.count--;
}
