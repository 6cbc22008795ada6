/* Reading and writing operands, under the manual's rules for their types. */
#include "compiler/ptx/build.h"

const struct ptx_operand *ptx_operand(const struct ptx_instruction *in, size_t index) {
  static const struct ptx_operand sink = {.kind = PTX_SINK};
  return index < in->operand_count ? &in->statement->operands.items[index] : &sink;
}

struct ptx_operand ptx_item(struct ptx_instruction *in, size_t index, size_t item, size_t count) {
  static const char *const components[] = {"x", "y", "z", "w"};
  struct ptx_operand whole = *ptx_operand(in, index);
  if (whole.kind == PTX_VECTOR && whole.parts.count == count)
    return whole.parts.items[item];
  if (whole.kind != PTX_VECTOR && count == 1)
    return whole;
  if (whole.kind == PTX_REGISTER && !whole.selector && whole.symbol->vector == count &&
      item < FERRY_COUNT(components)) {
    whole.selector = components[item];
    return whole;
  }
  ptx_reject(in, "operand %zu must be a vector of %zu", index + 1, count);
  return (struct ptx_operand){.kind = PTX_SINK};
}

const struct ptx_type *ptx_bits_type(unsigned bits) {
  static const char *const names[] = {"pred", "", "", "b8", "b16", "b32", "b64", "b128"};
  return ferry_ptx_type(names[__builtin_ctz(bits)]);
}

static bool is_integer(const struct ptx_type *type) {
  return type->kind == PTX_SIGNED || type->kind == PTX_UNSIGNED;
}

static bool register_suits(const struct ptx_instruction *in, const struct ptx_type *declared,
                           const struct ptx_type *used) {
  if (declared->kind == PTX_FLOAT && is_integer(used))
    return false;
  if (is_integer(declared) && used->kind == PTX_FLOAT && used->bits >= 32 && used->elements == 1)
    return false;
  bool may_be_wider = ptx_is(in, "ld|ldu|st|cvt|call") && used->kind != PTX_PREDICATE;
  return may_be_wider ? declared->bits >= used->bits : declared->bits == used->bits;
}

/* The slot of a register, or of one component of a vector register. Null after a problem. */
static LLVMValueRef find_slot(struct ptx_instruction *in, const struct ptx_operand *operand,
                              const struct ptx_type *used) {
  struct ptx_symbol *symbol = operand->symbol;
  int component = 0;
  if (operand->selector)
    component = ptx_index_of(operand->selector, "x|y|z|w|r|g|b|a") % 4;
  if (operand->selector && (symbol->vector == 1 || (unsigned)component >= symbol->vector))
    ptx_reject(in, "%s has no part .%s", symbol->name, operand->selector);
  else if (!operand->selector && symbol->vector > 1)
    ptx_reject(in, "%s is a vector", symbol->name);
  else if (!register_suits(in, symbol->type, used))
    ptx_reject(in, "%s is a .%s, which cannot stand for a .%s", symbol->name, symbol->type->name,
               used->name);
  else
    return ptx_step_by(in, ptx_place_of(in->body, symbol), component * (symbol->type->bits / 8));
  return NULL;
}

static LLVMValueRef read_register(struct ptx_instruction *in, const struct ptx_operand *operand,
                                  const struct ptx_type *type) {
  LLVMValueRef slot = find_slot(in, operand, type);
  if (!slot)
    return ptx_number(in, type->bits, 0);
  LLVMValueRef value = ptx_load(in, slot, operand->symbol->type->bits);
  if (operand->negated && type->kind != PTX_PREDICATE)
    ptx_reject(in, "%s cannot be negated here", operand->symbol->name);
  return operand->negated ? ptx_not(in, value) : value;
}

static LLVMValueRef read_real(struct ptx_instruction *in, const struct ptx_operand *operand,
                              const struct ptx_type *type) {
  if (type->bits == 32 && operand->is_single && !is_integer(type))
    return ptx_number(in, 32, (int64_t)operand->integer);
  double value = operand->kind == PTX_REAL ? operand->real : (double)(int64_t)operand->integer;
  LLVMContextRef context = in->body->context;
  LLVMTypeRef real = NULL;
  if (type->bits == 64)
    real = LLVMDoubleTypeInContext(context);
  else if (type->bits == 32 && type->elements == 1)
    real = LLVMFloatTypeInContext(context);
  if (real && !is_integer(type))
    return LLVMConstBitCast(LLVMConstReal(real, value), ptx_int(in, type->bits));
  ptx_reject(in, "%g cannot stand for a .%s", value, type->name);
  return ptx_number(in, type->bits, 0);
}

static LLVMValueRef read_any_width(struct ptx_instruction *in, const struct ptx_operand *operand,
                                   const struct ptx_type *type) {
  switch (operand->kind) {
  case PTX_REGISTER:
    return read_register(in, operand, type);
  case PTX_SPECIAL:
    return ptx_read_special(in, operand->name, operand->selector);
  case PTX_INTEGER:
    if (type->kind == PTX_PREDICATE)
      return ptx_number(in, 1, operand->integer != 0);
    if (type->kind == PTX_FLOAT && type->bits >= 32 && type->elements == 1)
      return read_real(in, operand, type);
    return ptx_number(in, type->bits, (int64_t)operand->integer);
  case PTX_REAL:
    return read_real(in, operand, type);
  case PTX_SYMBOL:
    return ptx_op_by(in, LLVMAdd, ptx_address_of(in, operand->symbol), (int64_t)operand->integer);
  default:
    ptx_reject(in, "a source must be a register or a constant");
    return ptx_number(in, type->bits, 0);
  }
}

LLVMValueRef ptx_read_operand(struct ptx_instruction *in, const struct ptx_operand *operand,
                              const struct ptx_type *type) {
  return ptx_resize(in, read_any_width(in, operand, type), type->bits);
}

LLVMValueRef ptx_read(struct ptx_instruction *in, size_t index) {
  return ptx_read_operand(in, ptx_operand(in, index), in->type);
}

LLVMValueRef ptx_read_word(struct ptx_instruction *in, size_t index) {
  return ptx_read_operand(in, ptx_operand(in, index), ptx_bits_type(32));
}

LLVMValueRef ptx_read_flag(struct ptx_instruction *in, size_t index) {
  return ptx_read_operand(in, ptx_operand(in, index), ptx_bits_type(1));
}

uint64_t ptx_read_constant(struct ptx_instruction *in, size_t index) {
  const struct ptx_operand *operand = ptx_operand(in, index);
  if (operand->kind == PTX_INTEGER)
    return operand->integer;
  ptx_reject(in, "operand %zu must be an integer constant", index + 1);
  return 0;
}

void ptx_write_operand(struct ptx_instruction *in, const struct ptx_operand *operand,
                       const struct ptx_type *type, LLVMValueRef value) {
  if (operand->kind == PTX_SINK)
    return;
  if (operand->kind == PTX_SYMBOL && operand->symbol->kind == PTX_UNDECLARED)
    return ptx_reject(in, "%s is not declared", operand->symbol->name);
  if (operand->kind != PTX_REGISTER || operand->negated)
    return ptx_reject(in, "a destination must be a register");
  LLVMValueRef slot = find_slot(in, operand, type);
  if (slot)
    ptx_store(in, slot, ptx_extend(in, value, operand->symbol->type->bits, ptx_is_signed(type)));
}

static void write_value(struct ptx_instruction *in, const struct ptx_operand *operand,
                        LLVMValueRef value) {
  bool has_own_type = in->type && in->type->bits == ptx_width(value);
  ptx_write_operand(in, operand, has_own_type ? in->type : ptx_bits_type(ptx_width(value)), value);
}

void ptx_write(struct ptx_instruction *in, LLVMValueRef value) {
  write_value(in, ptx_operand(in, 0), value);
}

void ptx_write_pair(struct ptx_instruction *in, LLVMValueRef value, LLVMValueRef flag) {
  const struct ptx_operand *first = ptx_operand(in, 0);
  if (first->kind != PTX_PAIR)
    return ptx_write(in, value);
  write_value(in, &first->parts.items[0], value);
  write_value(in, &first->parts.items[1], flag);
}
