/* The operands of instructions. */
#include "ptx/parser.h"
#include "support/text.h"

#include <string.h>

static bool is_special_register(const char *name) {
  static const char *const starts[] = {"%tid",
                                       "%ntid",
                                       "%ctaid",
                                       "%nctaid",
                                       "%laneid",
                                       "%warpid",
                                       "%nwarpid",
                                       "%smid",
                                       "%nsmid",
                                       "%gridid",
                                       "%clock",
                                       "%lanemask_",
                                       "%globaltimer",
                                       "%envreg",
                                       "%pm",
                                       "%cluster",
                                       "%ncluster",
                                       "%is_explicit_cluster",
                                       "%total_smem",
                                       "%aggr_smem",
                                       "%dynamic_smem",
                                       "%reserved_smem",
                                       "%current_graph_exec",
                                       NULL};
  return ferry_has_any_prefix(name, starts);
}

/* A name that is not in scope, or that is a label, is settled when its block ends. */
static struct ptx_symbol *find_or_defer(struct ptx_parser *parser, const char *name) {
  struct ptx_symbol *symbol = ptx_find(parser, name);
  if (symbol && symbol->kind != PTX_LABEL)
    return symbol;
  return ptx_new_symbol(parser, name, PTX_UNDECLARED);
}

static struct ptx_operand take_named(struct ptx_parser *parser) {
  const char *name = ptx_take_name(parser);
  if (strcmp(name, "_") == 0)
    return (struct ptx_operand){.kind = PTX_SINK};
  struct ptx_operand operand = {.kind = PTX_SYMBOL, .symbol = find_or_defer(parser, name)};
  const struct ptx_symbol *symbol = operand.symbol;
  if (symbol->kind == PTX_UNDECLARED && is_special_register(name))
    operand = (struct ptx_operand){.kind = PTX_SPECIAL, .name = name + 1};
  else if (symbol->space == PTX_REG)
    operand.kind = PTX_REGISTER;

  if (operand.kind != PTX_SYMBOL) {
    if (parser->token.kind == TOKEN_DOTTED)
      operand.selector = ptx_take_dotted(parser);
  } else if (symbol->is_array && ptx_accept(parser, "[")) {
    operand.kind = PTX_ADDRESS;
    operand.integer = ptx_take_integer(parser) * (symbol->type->bits / 8) * symbol->vector;
    ptx_expect(parser, "]");
  } else {
    operand.integer = ptx_take_offset(parser);
  }
  return operand;
}

static bool at_name(const struct ptx_parser *parser) {
  return parser->token.kind == TOKEN_NAME && !ptx_at(parser, "WARP_SZ");
}

/* After "[". */
static struct ptx_operand take_address(struct ptx_parser *parser) {
  struct ptx_operand address = {.kind = PTX_ADDRESS};
  if (at_name(parser)) {
    address.symbol = find_or_defer(parser, ptx_take_name(parser));
    address.integer = ptx_take_offset(parser);
  } else {
    address.integer = ptx_take_integer(parser);
  }
  if (ptx_accept(parser, ","))
    address.parts = ptx_take_operands(parser, "]");
  else
    ptx_expect(parser, "]");
  return address;
}

/* Whether what follows the next token starts like a name, and not like a constant. */
static bool name_follows(const struct ptx_parser *parser) {
  struct ptx_parser ahead = *parser;
  ptx_advance(&ahead);
  if (ahead.error != parser->error)
    ferry_status_free(ahead.error);
  return at_name(&ahead);
}

static struct ptx_operand take_single(struct ptx_parser *parser, bool takes_lists) {
  if (at_name(parser))
    return take_named(parser);
  if (ptx_accept(parser, "["))
    return take_address(parser);
  if (ptx_accept(parser, "{"))
    return (struct ptx_operand){.kind = PTX_VECTOR, .parts = ptx_take_operands(parser, "}")};
  if (takes_lists && ptx_accept(parser, "("))
    return (struct ptx_operand){.kind = PTX_LIST, .parts = ptx_take_operands(parser, ")")};
  if ((ptx_at(parser, "!") || ptx_at(parser, "-")) && name_follows(parser)) {
    ptx_advance(parser);
    struct ptx_operand operand = take_named(parser);
    operand.negated = true;
    if (operand.kind != PTX_REGISTER)
      ptx_fail(parser, "only a register can be negated");
    return operand;
  }
  return ptx_take_constant(parser);
}

static void defer_undeclared(struct ptx_parser *parser, struct ptx_operands operands) {
  for (size_t i = 0; i < operands.count; i++) {
    struct ptx_operand *operand = &operands.items[i];
    bool has_symbol = operand->kind == PTX_SYMBOL || operand->kind == PTX_ADDRESS;
    if (has_symbol && operand->symbol && operand->symbol->kind == PTX_UNDECLARED)
      FERRY_PUSH(&parser->references, operand);
  }
}

static struct ptx_operand take_operand(struct ptx_parser *parser, bool takes_lists) {
  struct ptx_operand first = take_single(parser, takes_lists);
  if (!ptx_accept(parser, "|"))
    return first;
  struct ptx_operands both = {ptx_allocate(parser, 2, sizeof first), 2};
  both.items[0] = first;
  both.items[1] = take_single(parser, false);
  defer_undeclared(parser, both);
  return (struct ptx_operand){.kind = PTX_PAIR, .parts = both};
}

struct ptx_operands ptx_take_operands(struct ptx_parser *parser, const char *closing) {
  if (ptx_accept(parser, closing) || !ptx_nest(parser))
    return (struct ptx_operands){0};
  FERRY_LIST(struct ptx_operand) list = {0};
  /* Outside a call, a parenthesis starts a constant. */
  bool takes_lists = parser->in_call && parser->nesting == 1;
  do {
    struct ptx_operand operand = take_operand(parser, takes_lists);
    FERRY_PUSH(&list, operand);
  } while (ptx_accept(parser, ","));
  parser->nesting--;
  ptx_expect(parser, closing);
  struct ptx_operands operands = {ptx_allocate(parser, list.count, sizeof *list.items), list.count};
  memcpy(operands.items, list.items, list.count * sizeof *list.items);
  free(list.items);
  defer_undeclared(parser, operands);
  return operands;
}
