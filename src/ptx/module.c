/* A whole module, or the text of an asm statement. */
#include "ptx/parser.h"

#include <string.h>

static struct ptx_parser *parser_of(struct ptx_module *module) {
  if (!module->parser)
    module->parser = ferry_alloc(1, sizeof *module->parser);
  module->parser->module = module;
  return module->parser;
}

static ferry_status take_error(struct ptx_parser *parser) {
  ferry_status error = parser->error;
  parser->error = NULL;
  return error;
}

bool ferry_is_ptx(struct ferry_bytes text) {
  struct ptx_parser parser = {0};
  ptx_start(&parser, text);
  ferry_status_free(parser.error);
  return ptx_at(&parser, ".version");
}

static unsigned take_version(struct ptx_parser *parser) {
  FERRY_AUTO_FREE char *text = ferry_strndup(parser->token.start, parser->token.length);
  char *end;
  unsigned long major = strtoul(text, &end, 10);
  bool is_version = major < 100 && end[0] == '.' && end[1] >= '0' && end[1] <= '9' && !end[2];
  if (!is_version) {
    ptx_fail_expected(parser, "a version, such as 7.8");
    return 0;
  }
  ptx_advance(parser);
  return major * 10 + (end[1] - '0');
}

static void take_header(struct ptx_parser *parser) {
  struct ptx_module *module = parser->module;
  ptx_expect(parser, ".version");
  module->version = take_version(parser);
  ptx_expect(parser, ".target");
  module->target = ptx_take_name(parser);
  while (ptx_accept(parser, ","))
    ptx_take_name(parser);
  /* Before the directive came, with version 2.3, addresses were as wide as the host's. */
  unsigned usual = module->version < 23 ? 64 : 32;
  module->address_bits = ptx_accept(parser, ".address_size") ? ptx_take_count(parser, 64) : usual;
}

/* Debug sections repeat in DWARF what .loc says. */
static void skip_section(struct ptx_parser *parser) {
  while (parser->token.kind != TOKEN_END && !ptx_at(parser, "}"))
    ptx_advance(parser);
  ptx_expect(parser, "}");
}

static struct ptx_symbol *take_function_name(struct ptx_parser *parser) {
  const char *name = ptx_take_name(parser);
  struct ptx_symbol *symbol = ptx_find(parser, name);
  if (symbol && symbol->kind == PTX_FUNCTION && !symbol->function->is_kernel)
    return symbol;
  ptx_fail(parser, "%s is not a declared function", name);
  return NULL;
}

static void take_alias(struct ptx_parser *parser) {
  struct ptx_symbol *alias = take_function_name(parser);
  ptx_expect(parser, ",");
  struct ptx_symbol *aliasee = take_function_name(parser);
  if (!alias || !aliasee)
    return;
  if (alias->function->is_defined || alias->aliasee)
    return ptx_fail(parser, "%s is defined twice", alias->name);
  if (!aliasee->function->is_defined)
    return ptx_fail(parser, "%s must be defined before it gets an alias", aliasee->name);
  alias->aliasee = aliasee;
  ptx_expect(parser, ";");
}

static enum ptx_linkage take_linkage(struct ptx_parser *parser) {
  static const char *const names[] = {[PTX_EXTERN] = ".extern",
                                      [PTX_VISIBLE] = ".visible",
                                      [PTX_WEAK] = ".weak",
                                      [PTX_COMMON] = ".common"};
  for (enum ptx_linkage linkage = PTX_EXTERN; linkage <= PTX_COMMON; linkage++)
    if (ptx_accept(parser, names[linkage]))
      return linkage;
  return PTX_STATIC;
}

static void take_declaration(struct ptx_parser *parser) {
  enum ptx_linkage linkage = take_linkage(parser);
  if (ptx_at(parser, ".entry") || ptx_at(parser, ".func"))
    ptx_take_function(parser, linkage);
  else if (ptx_at_space(parser))
    ptx_take_variables(parser, linkage);
  else
    ptx_fail_expected(parser, "a function or a variable");
}

ferry_status ferry_ptx_parse_header(struct ferry_bytes text, struct ptx_module *out_module) {
  *out_module = (struct ptx_module){0};
  struct ptx_parser *parser = parser_of(out_module);
  ptx_start(parser, text);
  take_header(parser);
  return take_error(parser);
}

ferry_status ferry_ptx_parse(struct ferry_bytes text, struct ptx_module *out_module) {
  FERRY_TRY(ferry_ptx_parse_header(text, out_module));
  if (text.size > PTX_MAX_TEXT_BYTES)
    return ferry_fail(FERRY_UNSUPPORTED, "the PTX has more than %d MiB; split it into modules",
                      PTX_MAX_TEXT_BYTES >> 20);
  struct ptx_parser *parser = out_module->parser;
  while (parser->token.kind != TOKEN_END) {
    if (ptx_accept(parser, ".section"))
      skip_section(parser);
    else if (ptx_accept(parser, ".alias"))
      take_alias(parser);
    else if (!ptx_accept_remark(parser))
      take_declaration(parser);
  }
  return take_error(parser);
}

struct ptx_symbol *ferry_ptx_declare_register(struct ptx_module *module, const char *name,
                                              const struct ptx_type *type) {
  struct ptx_parser *parser = parser_of(module);
  struct ptx_symbol *symbol =
      ptx_new_symbol(parser, ptx_intern(parser, name, strlen(name)), PTX_VARIABLE);
  symbol->space = PTX_REG;
  symbol->type = type;
  symbol->vector = 1;
  symbol->size = symbol->alignment = FERRY_MAX(type->bits / 8, 1);
  ptx_declare(parser, symbol, 0);
  return symbol;
}

ferry_status ferry_ptx_parse_inline(struct ptx_module *module, struct ferry_bytes text,
                                    const struct ptx_function **out_body) {
  struct ptx_parser *parser = parser_of(module);
  parser->is_inline = true;
  *out_body = parser->function = ptx_new_function(parser);
  ptx_start(parser, text);
  while (parser->token.kind != TOKEN_END)
    ptx_take_statement(parser);
  /* A block may stay open for the next statement, but a label is seen only in its own. */
  ptx_resolve_labels(parser, 0, 0);
  parser->references.count = 0;
  for (size_t i = 0; i < parser->scopes.count; i++)
    parser->scopes.items[i].first_reference = 0;
  parser->function = NULL;
  return take_error(parser);
}

void ferry_ptx_free(struct ptx_module *module) {
  struct ptx_parser *parser = parser_of(module);
  for (size_t i = 0; i < parser->symbols.count; i++) {
    struct ptx_symbol *symbol = parser->symbols.items[i];
    ferry_buffer_free(&symbol->initial);
    free(symbol->relocations.items);
    free(symbol);
  }
  for (size_t i = 0; i < parser->functions.count; i++) {
    struct ptx_function *function = parser->functions.items[i];
    free(function->results.items);
    free(function->parameters.items);
    free(function->variables.items);
    free(function->statements.items);
    free(function);
  }
  for (size_t i = 0; i < parser->blocks.count; i++)
    free(parser->blocks.items[i]);
  free(parser->symbols.items);
  free(parser->functions.items);
  free(parser->blocks.items);
  free(parser->bindings.items);
  free(parser->scopes.items);
  free(parser->references.items);
  ferry_table_free(&parser->names);
  ferry_table_free(&parser->members);
  free(parser);
  free(module->symbols.items);
  free(module->files.items);
  *module = (struct ptx_module){0};
}
