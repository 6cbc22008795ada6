/* Declarations of variables, registers and parameters, and initial values. */
#include "ptx/parser.h"

#include <string.h>

enum { MAX_DIMENSIONS = 32, ADDRESS_BYTES = 8 };

static const char *const space_names[] = {[PTX_REG] = ".reg",     [PTX_GLOBAL] = ".global",
                                          [PTX_CONST] = ".const", [PTX_SHARED] = ".shared",
                                          [PTX_LOCAL] = ".local", [PTX_PARAM] = ".param"};

/* An array, whose last dimension is that of its vectors, if it has them. */
struct shape {
  unsigned count;
  /* The bytes that an item at each level takes: the whole first, and one number last. The whole of
   * name[] has 0. */
  uint64_t bytes[MAX_DIMENSIONS + 2];
};

/* PTX_GENERIC if no space comes next. */
static enum ptx_space next_space(const struct ptx_parser *parser) {
  for (enum ptx_space space = PTX_REG; space <= PTX_PARAM; space++)
    if (ptx_at(parser, space_names[space]))
      return space;
  return PTX_GENERIC;
}

bool ptx_at_space(const struct ptx_parser *parser) { return next_space(parser) != PTX_GENERIC; }

static uint64_t take_alignment(struct ptx_parser *parser) {
  uint64_t alignment = ptx_take_count(parser, UINT32_MAX);
  if (__builtin_popcountll(alignment) != 1)
    ptx_fail(parser, "the alignment %llu is not a power of two", (unsigned long long)alignment);
  return alignment;
}

/* After .attribute. Gives whether it says .managed. */
static bool take_attribute(struct ptx_parser *parser) {
  ptx_expect(parser, "(");
  bool is_managed = ptx_accept(parser, ".managed");
  if (!is_managed) {
    ptx_expect(parser, ".unified");
    ptx_expect(parser, "(");
    ptx_take_operands(parser, ")");
  }
  ptx_expect(parser, ")");
  return is_managed;
}

/* After .ptr come the space and the alignment of what the parameter points at. */
static void take_pointee(struct ptx_parser *parser) {
  if (ptx_at_space(parser))
    ptx_advance(parser);
  if (ptx_accept(parser, ".align"))
    take_alignment(parser);
}

/* What comes before the name, as in `.shared .align 8 .v2 .f32`. */
static struct ptx_symbol take_qualifiers(struct ptx_parser *parser) {
  struct ptx_symbol model = {.kind = PTX_VARIABLE, .space = next_space(parser), .vector = 1};
  if (!model.space)
    ptx_fail_expected(parser, "a state space, such as .param");
  ptx_advance(parser);
  while (parser->token.kind == TOKEN_DOTTED) {
    unsigned line = parser->token.line;
    const char *word = ptx_take_dotted(parser);
    const struct ptx_type *type = ferry_ptx_type(word);
    if (type && !model.type && (type->bits >= 8 || type->kind == PTX_PREDICATE)) {
      model.type = type;
    } else if (strcmp(word, "align") == 0) {
      model.alignment = take_alignment(parser);
    } else if (strcmp(word, "attribute") == 0) {
      model.is_managed = take_attribute(parser);
    } else if (strcmp(word, "ptr") == 0) {
      model.is_pointer = true;
      take_pointee(parser);
    } else if (word[0] == 'v' && word[1] && strchr("248", word[1]) && !word[2]) {
      model.vector = word[1] - '0';
    } else {
      ptx_fail_at(parser, line, FERRY_MALFORMED, ".%s has no place in this declaration", word);
    }
  }
  if (!model.type) {
    ptx_fail_expected(parser, "a type");
    model.type = ferry_ptx_type("b8");
  }
  if (model.type->kind == PTX_PREDICATE && model.space != PTX_REG)
    ptx_fail(parser, "only a register can be a predicate");
  return model;
}

static struct shape take_shape(struct ptx_parser *parser, struct ptx_symbol *variable) {
  uint64_t lengths[MAX_DIMENSIONS + 1];
  struct shape shape = {0};
  while (shape.count < MAX_DIMENSIONS && ptx_accept(parser, "[")) {
    bool is_open = !shape.count && ptx_at(parser, "]");
    lengths[shape.count++] = is_open ? 0 : ptx_take_integer(parser);
    ptx_expect(parser, "]");
  }
  variable->is_array = shape.count;
  if (variable->is_array && variable->space == PTX_REG)
    ptx_fail(parser, "the register %s cannot be an array", variable->name);
  if (variable->vector > 1)
    lengths[shape.count++] = variable->vector;

  shape.bytes[shape.count] = FERRY_MAX(variable->type->bits / 8, 1);
  for (unsigned level = shape.count; level--;) {
    if (lengths[level] > PTX_MAX_VARIABLE_BYTES / FERRY_MAX(shape.bytes[level + 1], 1))
      ptx_fail_at(parser, variable->line, FERRY_UNSUPPORTED, "%s is larger than 1 TiB",
                  variable->name);
    else
      shape.bytes[level] = lengths[level] * shape.bytes[level + 1];
  }
  variable->size = shape.bytes[0];
  if (!variable->alignment)
    variable->alignment = shape.bytes[shape.count] * variable->vector;
  return shape;
}

static struct ptx_symbol *take_variable_name(struct ptx_parser *parser,
                                             const struct ptx_symbol *model) {
  struct ptx_symbol *variable = ptx_new_symbol(parser, "", PTX_VARIABLE);
  *variable = *model;
  variable->line = parser->token.line;
  variable->name = ptx_take_name(parser);
  return variable;
}

static void put_bytes(struct ptx_parser *parser, struct ptx_symbol *variable, uint64_t offset,
                      unsigned __int128 bits, size_t size) {
  struct ferry_buffer *initial = &variable->initial;
  if (offset < initial->size)
    return;
  parser->initial_bytes += offset + size - initial->size;
  if (parser->initial_bytes > PTX_MAX_INITIAL_BYTES)
    return ptx_fail_at(parser, variable->line, FERRY_UNSUPPORTED,
                       "the initial values take more than %d MiB", PTX_MAX_INITIAL_BYTES >> 20);
  if (initial->size < offset) {
    FERRY_AUTO_FREE char *zeros = ferry_alloc(offset - initial->size, 1);
    ferry_buffer_append(initial, zeros, offset - initial->size);
  }
  ferry_buffer_append(initial, &bits, size);
}

/* `name + offset` or `generic(name) + offset`. Here an address is the same in every space. */
static struct ptx_relocation take_address_value(struct ptx_parser *parser, uint64_t offset) {
  const char *name = ptx_take_name(parser);
  bool is_generic = strcmp(name, "generic") == 0 && ptx_accept(parser, "(");
  if (is_generic) {
    name = ptx_take_name(parser);
    ptx_expect(parser, ")");
  }
  struct ptx_symbol *symbol = ptx_find(parser, name);
  if (!symbol)
    ptx_fail(parser, "%s is not declared", name);
  else if (symbol->kind != PTX_FUNCTION && symbol->space != PTX_GLOBAL &&
           symbol->space != PTX_CONST)
    ptx_fail(parser, "the address of %s cannot be an initial value", name);
  return (struct ptx_relocation){offset, ptx_take_offset(parser), symbol};
}

/* An address that is not aligned is written a byte at a time: 0xFF(x), 0xFF00(x) and so on. */
static void take_masked_address(struct ptx_parser *parser, struct ptx_symbol *variable,
                                uint64_t offset, uint64_t mask) {
  unsigned byte = mask ? __builtin_ctzll(mask) / 8 : 0;
  struct ptx_relocation address = take_address_value(parser, offset - byte);
  ptx_expect(parser, ")");
  size_t count = variable->relocations.count;
  bool continues =
      count && memcmp(&variable->relocations.items[count - 1], &address, sizeof address) == 0;
  if (mask != UINT64_C(0xff) << 8 * byte || (byte && !continues) || variable->type->bits != 8)
    ptx_fail_at(parser, parser->token.line, FERRY_UNSUPPORTED,
                "the bytes of an address must all be there, in order");
  else if (!byte)
    FERRY_PUSH(&variable->relocations, address);
}

static uint64_t bits_of_constant(struct ptx_parser *parser, struct ptx_operand value,
                                 const struct ptx_type *type) {
  if (value.kind == PTX_INTEGER) {
    if (type->kind != PTX_FLOAT)
      return value.integer;
    value.real = (double)(int64_t)value.integer;
  }
  if (type->bits == 32 && value.is_single)
    return value.integer;
  bool takes_reals = type->kind == PTX_FLOAT || type->kind == PTX_BITS;
  if (!takes_reals || type->elements > 1 || (type->bits != 32 && type->bits != 64))
    ptx_fail(parser, "%g cannot be the initial value of a .%s", value.real, type->name);
  uint64_t bits = 0;
  if (type->bits == 32)
    memcpy(&bits, &(float){(float)value.real}, sizeof(float));
  else
    memcpy(&bits, &value.real, sizeof value.real);
  return bits;
}

static void take_initial_number(struct ptx_parser *parser, struct ptx_symbol *variable,
                                uint64_t offset) {
  uint64_t bits = 0;
  if (parser->token.kind == TOKEN_NAME && !ptx_at(parser, "WARP_SZ")) {
    if (variable->type->bits != 8 * ADDRESS_BYTES)
      ptx_fail(parser, "an address needs 64 bits, and %s has %u", variable->name,
               variable->type->bits);
    struct ptx_relocation address = take_address_value(parser, offset);
    FERRY_PUSH(&variable->relocations, address);
  } else {
    struct ptx_operand value = ptx_take_constant(parser);
    if (ptx_accept(parser, "("))
      take_masked_address(parser, variable, offset, value.integer);
    else
      bits = bits_of_constant(parser, value, variable->type);
  }
  put_bytes(parser, variable, offset, bits, variable->type->bits / 8);
}

/* Gives the bytes that the items in the braces cover. */
static uint64_t take_initial_value(struct ptx_parser *parser, struct ptx_symbol *variable,
                                   const struct shape *shape, unsigned level, uint64_t offset) {
  if (level == shape->count) {
    take_initial_number(parser, variable, offset);
    return shape->bytes[level];
  }
  uint64_t room = shape->bytes[level] ?: PTX_MAX_VARIABLE_BYTES, used = 0;
  ptx_expect(parser, "{");
  if (ptx_accept(parser, "}"))
    return 0;
  do {
    if (used >= room || !shape->bytes[level + 1])
      ptx_fail(parser, "%s has too many initial values", variable->name);
    else
      take_initial_value(parser, variable, shape, level + 1, offset + used);
    used += shape->bytes[level + 1];
  } while (ptx_accept(parser, ","));
  ptx_expect(parser, "}");
  return used;
}

static void check_relocations(struct ptx_parser *parser, const struct ptx_symbol *variable) {
  uint64_t end = 0;
  for (size_t i = 0; i < variable->relocations.count; i++) {
    uint64_t offset = variable->relocations.items[i].offset;
    if (offset < end || offset + ADDRESS_BYTES > variable->initial.size)
      return ptx_fail(parser, "an address in the initial value of %s lacks bytes", variable->name);
    end = offset + ADDRESS_BYTES;
  }
}

static void take_initialiser(struct ptx_parser *parser, struct ptx_symbol *variable,
                             const struct shape *shape) {
  if (variable->space != PTX_GLOBAL && variable->space != PTX_CONST)
    return ptx_fail(parser, "only .global and .const variables have initial values");
  if (variable->linkage == PTX_EXTERN)
    return ptx_fail(parser, "%s is .extern, so it cannot have an initial value", variable->name);
  uint64_t covered = take_initial_value(parser, variable, shape, 0, 0);
  if (!variable->size)
    variable->size = covered;
  check_relocations(parser, variable);
}

/* Outside functions, a definition may follow an .extern declaration. Gives the symbol that counts.
 */
static struct ptx_symbol *declare_in_module(struct ptx_parser *parser,
                                            struct ptx_symbol *variable) {
  struct ptx_symbol *earlier = ptx_find(parser, variable->name);
  if (variable->space == PTX_REG || variable->space == PTX_PARAM || variable->space == PTX_LOCAL) {
    ptx_fail(parser, "a %s variable must be inside a function", space_names[variable->space]);
  } else if (!earlier) {
    ptx_declare(parser, variable, 0);
    FERRY_PUSH(&parser->module->symbols, variable);
  } else if (earlier->space != variable->space ||
             (earlier->linkage != PTX_EXTERN && variable->linkage != PTX_EXTERN)) {
    ptx_fail(parser, "%s was already declared on line %u", variable->name, earlier->line);
  } else if (variable->linkage != PTX_EXTERN) {
    *earlier = *variable;
    return earlier;
  }
  return variable;
}

static void take_variable(struct ptx_parser *parser, const struct ptx_symbol *model) {
  struct ptx_symbol *variable = take_variable_name(parser, model);
  bool is_run = parser->function && ptx_accept(parser, "<");
  uint64_t run = is_run ? ptx_take_count(parser, INT64_MAX) : 0;
  if (is_run)
    ptx_expect(parser, ">");
  struct shape shape = take_shape(parser, variable);
  if (!parser->function)
    variable = declare_in_module(parser, variable);
  else if (!is_run || run)
    ptx_declare(parser, variable, run);
  if (parser->function && variable->space != PTX_REG && !is_run)
    FERRY_PUSH(&parser->function->variables, variable);
  if (!is_run && ptx_accept(parser, "="))
    take_initialiser(parser, variable, &shape);
}

void ptx_take_variables(struct ptx_parser *parser, enum ptx_linkage linkage) {
  struct ptx_symbol model = take_qualifiers(parser);
  model.linkage = linkage;
  do
    take_variable(parser, &model);
  while (ptx_accept(parser, ","));
  ptx_expect(parser, ";");
}

void ptx_take_parameters(struct ptx_parser *parser, ptx_symbol_list *out_list) {
  if (!ptx_accept(parser, "(") || ptx_accept(parser, ")"))
    return;
  do {
    struct ptx_symbol model = take_qualifiers(parser);
    if (model.space != PTX_PARAM && model.space != PTX_REG)
      ptx_fail(parser, "a parameter must be .param or .reg");
    struct ptx_symbol *parameter = take_variable_name(parser, &model);
    take_shape(parser, parameter);
    FERRY_PUSH(out_list, parameter);
  } while (ptx_accept(parser, ","));
  ptx_expect(parser, ")");
}
