/* Logic, shifts and bit fields. */
#include "compiler/ptx/build.h"

/* `detail` is the opcode. */
static void logic(struct ptx_instruction *in) {
  ptx_write(in, ptx_op(in, in->detail, ptx_read(in, 1), ptx_read(in, 2)));
}

static void invert(struct ptx_instruction *in) { ptx_write(in, ptx_not(in, ptx_read(in, 1))); }

static void logical_not(struct ptx_instruction *in) {
  ptx_write(in, ptx_resize(in, ptx_test(in, LLVMIntEQ, ptx_read(in, 1), 0), in->type->bits));
}

static LLVMValueRef ones_in(struct ptx_instruction *in, LLVMValueRef value) {
  return ptx_resize(in, ptx_apply(in, "llvm.ctpop", &value, 1), 32);
}

static LLVMValueRef leading_zeros(struct ptx_instruction *in, LLVMValueRef value) {
  return ptx_resize(in, ptx_apply(in, "llvm.ctlz", FERRY_VALUES(value, ptx_number(in, 1, 0))), 32);
}

static LLVMValueRef reversed(struct ptx_instruction *in, LLVMValueRef value) {
  return ptx_apply(in, "llvm.bitreverse", &value, 1);
}

static void count_bits(struct ptx_instruction *in) {
  LLVMValueRef value = ptx_read(in, 1);
  ptx_write(in, ptx_is(in, "popc") ? ones_in(in, value) : leading_zeros(in, value));
}

static void reverse(struct ptx_instruction *in) { ptx_write(in, reversed(in, ptx_read(in, 1))); }

/* PTX shifts everything out if the amount is the width or more. */
static LLVMValueRef shifted(struct ptx_instruction *in, LLVMOpcode opcode, LLVMValueRef value,
                            LLVMValueRef amount) {
  unsigned bits = ptx_width(value);
  LLVMValueRef is_past = ptx_test(in, LLVMIntUGE, amount, bits);
  LLVMValueRef within = ptx_select(in, is_past, ptx_like(amount, bits - 1), amount);
  LLVMValueRef result = ptx_op(in, opcode, value, ptx_resize(in, within, bits));
  if (opcode == LLVMAShr || is_past == ptx_number(in, 1, false))
    return result;
  return ptx_select(in, is_past, ptx_like(value, 0), result);
}

static LLVMOpcode right_shift(const struct ptx_instruction *in) {
  return ptx_is_signed(in->type) ? LLVMAShr : LLVMLShr;
}

static void shift(struct ptx_instruction *in) {
  LLVMOpcode opcode = ptx_is(in, "shl") ? LLVMShl : right_shift(in);
  ptx_write(in, shifted(in, opcode, ptx_read(in, 1), ptx_read_word(in, 2)));
}

/* An amount of bits, under .clamp or .wrap. */
static LLVMValueRef read_amount(struct ptx_instruction *in, size_t index) {
  LLVMValueRef amount = ptx_read_word(in, index);
  return ptx_has(in, "clamp") ? ptx_at_most(in, amount, 32) : ptx_op_by(in, LLVMAnd, amount, 31);
}

static void funnel_shift(struct ptx_instruction *in) {
  bool goes_left = ptx_has(in, "l");
  LLVMValueRef low = ptx_read(in, 1), high = ptx_read(in, 2), amount = read_amount(in, 3);
  LLVMValueRef result =
      ptx_apply(in, goes_left ? "llvm.fshl" : "llvm.fshr", FERRY_VALUES(high, low, amount));
  LLVMValueRef is_whole = ptx_test(in, LLVMIntEQ, amount, 32);
  ptx_write(in, ptx_select(in, is_whole, goes_left ? low : high, result));
}

static LLVMValueRef low_ones(struct ptx_instruction *in, LLVMValueRef count) {
  return ptx_not(in, shifted(in, LLVMShl, ptx_number(in, in->type->bits, -1), count));
}

/* Keeps the low `length` bits, and extends them as the instruction's type says. */
static LLVMValueRef low_field(struct ptx_instruction *in, LLVMValueRef value, LLVMValueRef length) {
  LLVMValueRef mask = low_ones(in, length), field = ptx_op(in, LLVMAnd, value, mask);
  if (!ptx_is_signed(in->type))
    return field;
  LLVMValueRef sign = ptx_op(in, LLVMXor, mask, ptx_op_by(in, LLVMLShr, mask, 1));
  return ptx_op(in, LLVMSub, ptx_op(in, LLVMXor, field, sign), sign);
}

static LLVMValueRef read_byte(struct ptx_instruction *in, size_t index) {
  return ptx_op_by(in, LLVMAnd, ptx_read_word(in, index), 0xff);
}

static void extract_field(struct ptx_instruction *in) {
  LLVMValueRef from_start = shifted(in, right_shift(in), ptx_read(in, 1), read_byte(in, 2));
  ptx_write(in, low_field(in, from_start, read_byte(in, 3)));
}

static void extend_field(struct ptx_instruction *in) {
  ptx_write(in, low_field(in, ptx_read(in, 1), read_amount(in, 2)));
}

static void insert_field(struct ptx_instruction *in) {
  LLVMValueRef start = read_byte(in, 3);
  LLVMValueRef mask = shifted(in, LLVMShl, low_ones(in, read_byte(in, 4)), start);
  LLVMValueRef field = ptx_op(in, LLVMAnd, shifted(in, LLVMShl, ptx_read(in, 1), start), mask);
  LLVMValueRef rest = ptx_op(in, LLVMAnd, ptx_read(in, 2), ptx_not(in, mask));
  ptx_write(in, ptx_op(in, LLVMOr, field, rest));
}

static void make_mask(struct ptx_instruction *in) {
  ptx_write(in, shifted(in, LLVMShl, low_ones(in, read_amount(in, 2)), read_amount(in, 1)));
}

/* The highest bit that is set, or for a signed type the highest that differs from the sign. */
static void find_top_bit(struct ptx_instruction *in) {
  unsigned top = in->type->bits - 1;
  LLVMValueRef value = ptx_read(in, 1);
  if (ptx_is_signed(in->type))
    value = ptx_op(in, LLVMXor, value, ptx_op_by(in, LLVMAShr, value, top));
  LLVMValueRef found = leading_zeros(in, value);
  if (!ptx_has(in, "shiftamt"))
    found = ptx_op(in, LLVMSub, ptx_like(found, top), found);
  ptx_write(in, ptx_select(in, ptx_test(in, LLVMIntEQ, value, 0), ptx_like(found, -1), found));
}

/* fns counts set bits from a base, upward or downward. Downward is upward in the reversed mask. */
static void find_nth_bit(struct ptx_instruction *in) {
  LLVMValueRef mask = ptx_read(in, 1), base = ptx_read(in, 2), offset = ptx_read(in, 3);
  LLVMValueRef goes_down = ptx_test(in, LLVMIntSLT, offset, 0);
  LLVMValueRef stays = ptx_test(in, LLVMIntEQ, offset, 0);
  mask = ptx_select(in, goes_down, reversed(in, mask), mask);
  base = ptx_select(in, goes_down, ptx_op_by(in, LLVMXor, base, 31), base);
  LLVMValueRef searched = ptx_select(in, stays, ptx_like(mask, 1), ptx_like(mask, -1));
  mask = ptx_op(in, LLVMAnd, mask, shifted(in, LLVMShl, searched, base));
  LLVMValueRef wanted = ptx_select(in, stays, ptx_like(offset, 1), ptx_absolute(in, offset));

  /* A binary search for the last place with too few set bits below it. */
  LLVMValueRef place = ptx_like(mask, 0);
  for (int step = 16; step; step /= 2) {
    LLVMValueRef next = ptx_op_by(in, LLVMAdd, place, step);
    LLVMValueRef below = ones_in(in, ptx_op(in, LLVMAnd, mask, low_ones(in, next)));
    place = ptx_select(in, LLVMBuildICmp(in->builder, LLVMIntULT, below, wanted, ""), next, place);
  }
  place = ptx_select(in, goes_down, ptx_op_by(in, LLVMXor, place, 31), place);
  LLVMValueRef exists = LLVMBuildICmp(in->builder, LLVMIntUGE, ones_in(in, mask), wanted, "");
  ptx_write(in, ptx_select(in, exists, place, ptx_like(place, -1)));
}

/* Bit n of the table is the result wherever the bits of the three operands spell n. */
static void look_up_bits(struct ptx_instruction *in) {
  LLVMValueRef inputs[] = {ptx_read(in, 3), ptx_read(in, 2), ptx_read(in, 1)};
  uint64_t table = ptx_read_constant(in, 4);
  LLVMValueRef result = ptx_number(in, 32, 0);
  for (unsigned n = 0; n < 8; n++) {
    if (!(table >> n & 1))
      continue;
    LLVMValueRef spells_n = ptx_number(in, 32, -1);
    for (unsigned i = 0; i < 3; i++)
      spells_n = ptx_op(in, LLVMAnd, spells_n, n >> i & 1 ? inputs[i] : ptx_not(in, inputs[i]));
    result = ptx_op(in, LLVMOr, result, spells_n);
  }
  LLVMValueRef flag = ptx_test(in, LLVMIntNE, result, 0);
  if (ptx_has(in, "and|or"))
    flag = ptx_op(in, ptx_has(in, "and") ? LLVMAnd : LLVMOr, flag, ptx_read_flag(in, 5));
  ptx_write_pair(in, result, flag);
}

#define PERMUTE_MODES "f4e|b4e|rc8|ecl|ecr|rc16"

/* A mode has four ordinary selectors, of which the operand's low two bits pick one. */
static LLVMValueRef read_selector(struct ptx_instruction *in) {
  static const int64_t selectors[] = {0x6543543243213210, 0x0123701267015670, 0x3333222211110000,
                                      0x3333322232113210, 0x3210221011100000, 0x3232101032321010};
  LLVMValueRef operand = ptx_read(in, 3);
  int mode = ptx_choice(in, PERMUTE_MODES);
  if (mode < 0)
    return operand;
  LLVMValueRef index = ptx_resize(in, ptx_op_by(in, LLVMAnd, operand, 3), 64);
  LLVMValueRef all = ptx_number(in, 64, selectors[mode]);
  return ptx_resize(in, ptx_op(in, LLVMLShr, all, ptx_op_by(in, LLVMMul, index, 16)), 32);
}

/* Each nibble of the selector picks one of eight bytes. Its top bit asks for the byte's sign. */
static void permute(struct ptx_instruction *in) {
  LLVMValueRef source = ptx_join(in, FERRY_VALUES(ptx_read(in, 1), ptx_read(in, 2)));
  LLVMValueRef selector = read_selector(in), bytes[4];
  for (unsigned i = 0; i < 4; i++) {
    LLVMValueRef nibble = ptx_op_by(in, LLVMLShr, selector, 4 * i);
    LLVMValueRef index = ptx_resize(in, ptx_op_by(in, LLVMAnd, nibble, 7), 64);
    LLVMValueRef byte = ptx_op(in, LLVMLShr, source, ptx_op_by(in, LLVMMul, index, 8));
    byte = ptx_resize(in, byte, 8);
    bytes[i] = ptx_select(in, ptx_part(in, nibble, 3, 1), ptx_op_by(in, LLVMAShr, byte, 7), byte);
  }
  ptx_write(in, ptx_join(in, bytes, 4));
}

const struct ptx_rule ptx_bit_rules[] = {
    {"and", "pred|" PTX_WORDS, 3, 3, logic, LLVMAnd},
    {"or", "pred|" PTX_WORDS, 3, 3, logic, LLVMOr},
    {"xor", "pred|" PTX_WORDS, 3, 3, logic, LLVMXor},
    {"not", "pred|" PTX_WORDS, 2, 2, invert, 0},
    {"cnot", PTX_WORDS, 2, 2, logical_not, 0},
    {"popc|clz", "b32|b64", 2, 2, count_bits, 0},
    {"brev", "b32|b64", 2, 2, reverse, 0},
    {"shl", PTX_WORDS, 3, 3, shift, 0},
    {"shr", PTX_WORDS "|" PTX_INTEGERS, 3, 3, shift, 0},
    {"shf", "l|r clamp|wrap b32", 4, 4, funnel_shift, 0},
    {"bfe", "u32|s32|u64|s64", 4, 4, extract_field, 0},
    {"bfi", "b32|b64", 5, 5, insert_field, 0},
    {"szext", "clamp|wrap u32|s32", 3, 3, extend_field, 0},
    {"bmsk", "clamp|wrap b32", 3, 3, make_mask, 0},
    {"bfind", "shiftamt? u32|s32|u64|s64", 2, 2, find_top_bit, 0},
    {"fns", "b32", 4, 4, find_nth_bit, 0},
    {"lop3", "b32", 5, 5, look_up_bits, 0},
    {"lop3", "and|or b32", 6, 6, look_up_bits, 0},
    {"prmt", "b32 " PERMUTE_MODES "?", 4, 4, permute, 0},
    {0},
};
