/* Integer arithmetic, with and without carry. */
#include "compiler/ptx/build.h"

static LLVMValueRef carry_slot(struct ptx_instruction *in) {
  if (!in->body->carry)
    in->body->carry = ptx_new_slot(in->body, ptx_int(in, 1));
  return in->body->carry;
}

/* With .cc, the sum is twice as wide, and its next bit is the carry or the borrow. */
static LLVMValueRef sum_of(struct ptx_instruction *in, LLVMValueRef a, LLVMValueRef b) {
  bool subtracts = ptx_is(in, "sub|subc"), sets_carry = ptx_has(in, "cc");
  if (ptx_has(in, "sat"))
    return ptx_apply(in, subtracts ? "llvm.ssub.sat" : "llvm.sadd.sat", FERRY_VALUES(a, b));
  LLVMOpcode opcode = subtracts ? LLVMSub : LLVMAdd;
  unsigned bits = ptx_width(a), wide = sets_carry ? 2 * bits : bits;
  LLVMValueRef sum = ptx_op(in, opcode, ptx_resize(in, a, wide), ptx_resize(in, b, wide));
  if (ptx_is(in, "addc|subc|madc"))
    sum = ptx_op(in, opcode, sum, ptx_resize(in, ptx_load(in, carry_slot(in), 1), wide));
  if (sets_carry)
    ptx_store(in, carry_slot(in), ptx_part(in, sum, bits, 1));
  return ptx_resize(in, sum, bits);
}

static LLVMValueRef extreme_of(struct ptx_instruction *in, bool greater, LLVMValueRef a,
                               LLVMValueRef b) {
  static const char *const names[2][2] = {{"llvm.umin", "llvm.umax"}, {"llvm.smin", "llvm.smax"}};
  return ptx_apply(in, names[ptx_is_signed(in->type)][greater], FERRY_VALUES(a, b));
}

/* add, sub, min and max, which also take packed pairs. */
static void combine(struct ptx_instruction *in) {
  unsigned count = in->type->elements, bits = in->type->bits / count;
  LLVMValueRef left = ptx_read(in, 1), right = ptx_read(in, 2), results[2];
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef a = ptx_part(in, left, i, bits), b = ptx_part(in, right, i, bits);
    results[i] = ptx_is(in, "min|max") ? extreme_of(in, ptx_is(in, "max"), a, b) : sum_of(in, a, b);
    if (ptx_has(in, "relu"))
      results[i] = extreme_of(in, true, results[i], ptx_like(a, 0));
  }
  ptx_write(in, ptx_join(in, results, count));
}

static void multiply(struct ptx_instruction *in) {
  bool is_24_bits = ptx_is(in, "mul24|mad24");
  unsigned bits = in->type->bits, product_bits = ptx_has(in, "lo") ? bits : 2 * bits;
  LLVMValueRef factors[2];
  for (size_t i = 0; i < 2; i++) {
    LLVMValueRef factor = ptx_resize(in, ptx_read(in, i + 1), is_24_bits ? 24 : bits);
    factors[i] = ptx_extend(in, factor, product_bits, ptx_is_signed(in->type));
  }
  LLVMValueRef result = ptx_op(in, LLVMMul, factors[0], factors[1]);
  if (ptx_has(in, "hi"))
    result = ptx_resize(in, ptx_op_by(in, LLVMLShr, result, is_24_bits ? 16 : bits), bits);
  if (in->operand_count == 4) {
    const struct ptx_type *type = ptx_bits_type(ptx_width(result));
    result = sum_of(in, result, ptx_read_operand(in, ptx_operand(in, 3), type));
  }
  ptx_write(in, result);
}

static void divide(struct ptx_instruction *in) {
  static const LLVMOpcode opcodes[2][2] = {{LLVMUDiv, LLVMURem}, {LLVMSDiv, LLVMSRem}};
  LLVMOpcode opcode = opcodes[ptx_is_signed(in->type)][ptx_is(in, "rem")];
  ptx_write(in, ptx_op(in, opcode, ptx_read(in, 1), ptx_read(in, 2)));
}

static void negate(struct ptx_instruction *in) {
  ptx_write(in, LLVMBuildNeg(in->builder, ptx_read(in, 1), ""));
}

static void absolute(struct ptx_instruction *in) {
  ptx_write(in, ptx_absolute(in, ptx_read(in, 1)));
}

static void add_distance(struct ptx_instruction *in) {
  LLVMValueRef a = ptx_read(in, 1), b = ptx_read(in, 2);
  LLVMValueRef distance =
      ptx_op(in, LLVMSub, extreme_of(in, true, a, b), extreme_of(in, false, a, b));
  ptx_write(in, ptx_op(in, LLVMAdd, distance, ptx_read(in, 3)));
}

/* `detail` is the number of products. The second factors are always bytes. */
static void dot_product(struct ptx_instruction *in) {
  unsigned count = in->detail, first_byte = ptx_has(in, "hi") ? 2 : 0;
  LLVMValueRef left = ptx_read(in, 1), right = ptx_read(in, 2), sum = ptx_read(in, 3);
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef a = ptx_part(in, left, i, 32 / count), b = ptx_part(in, right, first_byte + i, 8);
    a = ptx_extend(in, a, 32, ptx_is_signed(in->types[0]));
    b = ptx_extend(in, b, 32, ptx_is_signed(in->types[1]));
    sum = ptx_op(in, LLVMAdd, sum, ptx_op(in, LLVMMul, a, b));
  }
  ptx_write(in, sum);
}

#define CARRYING "u32|s32|u64|s64"

const struct ptx_rule ptx_integer_rules[] = {
    {"add|sub|min|max", PTX_INTEGERS, 3, 3, combine, 0},
    {"add|sub", "sat s32", 3, 3, combine, 0},
    {"add|sub|addc|subc", "cc? " CARRYING, 3, 3, combine, 0},
    {"add|min|max", "u16x2|s16x2", 3, 3, combine, 0},
    {"min|max", "relu s32|s16x2", 3, 3, combine, 0},
    {"mul", "lo|hi " PTX_INTEGERS, 3, 3, multiply, 0},
    {"mul", "wide u16|s16|u32|s32", 3, 3, multiply, 0},
    {"mad", "lo|hi " PTX_INTEGERS, 4, 4, multiply, 0},
    {"mad", "wide u16|s16|u32|s32", 4, 4, multiply, 0},
    {"mad|madc", "lo|hi cc? " CARRYING, 4, 4, multiply, 0},
    {"mad|mad24", "hi sat s32", 4, 4, multiply, 0},
    {"mul24", "lo|hi u32|s32", 3, 3, multiply, 0},
    {"mad24", "lo|hi u32|s32", 4, 4, multiply, 0},
    {"div|rem", PTX_INTEGERS, 3, 3, divide, 0},
    {"neg", "s16|s32|s64", 2, 2, negate, 0},
    {"abs", "s16|s32|s64", 2, 2, absolute, 0},
    {"sad", PTX_INTEGERS, 4, 4, add_distance, 0},
    {"dp4a", "u32|s32 u32|s32", 4, 4, dot_product, 4},
    {"dp2a", "lo|hi u32|s32 u32|s32", 4, 4, dot_product, 2},
    {0},
};
