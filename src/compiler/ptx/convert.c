/* cvt. Its first type is the destination's, and its second the source's. */
#include "compiler/ptx/build.h"

#define TO_WHOLE "rni|rzi|rmi|rpi"

static LLVMValueRef read_source(struct ptx_instruction *in) {
  return ptx_read_operand(in, ptx_operand(in, 1), in->types[1]);
}

static void integer_to_integer(struct ptx_instruction *in) {
  bool from_signed = ptx_is_signed(in->types[1]);
  LLVMValueRef value = read_source(in);
  if (ptx_has(in, "sat")) {
    unsigned wide = 2 * FERRY_MAX(in->type->bits, in->types[1]->bits);
    value = ptx_extend(in, value, wide, from_signed);
    value = ptx_saturate(in, value, in->type->bits, ptx_is_signed(in->type));
  }
  ptx_write(in, ptx_extend(in, value, in->type->bits, from_signed));
}

static LLVMValueRef cast_to_real(struct ptx_instruction *in, LLVMValueRef value, LLVMTypeRef type) {
  return LLVMBuildCast(in->builder, ptx_is_signed(in->types[1]) ? LLVMSIToFP : LLVMUIToFP, value,
                       type, "");
}

/* A double that rounds to any narrower type as the integer does. Where 64 bits do not fit, the low
 * ones are rounded to odd (reals.c). */
static LLVMValueRef to_faithful_double(struct ptx_instruction *in, LLVMValueRef value) {
  const int64_t low_bits = (1 << 11) - 1, exact_limit = INT64_C(1) << 53;
  if (ptx_width(value) == 64) {
    LLVMValueRef sticky = ptx_op_by(in, LLVMAdd, ptx_op_by(in, LLVMAnd, value, low_bits), low_bits);
    LLVMValueRef odd = ptx_op_by(in, LLVMAnd, ptx_op(in, LLVMOr, value, sticky), ~low_bits);
    LLVMValueRef size = ptx_is_signed(in->types[1]) ? ptx_absolute(in, value) : value;
    value = ptx_select(in, ptx_test(in, LLVMIntULT, size, exact_limit), value, odd);
  }
  return cast_to_real(in, value, LLVMDoubleTypeInContext(in->body->context));
}

/* Both halves are exact as doubles, so their sum is rounded once. */
static LLVMValueRef long_to_directed_double(struct ptx_instruction *in, LLVMValueRef value) {
  LLVMTypeRef type = LLVMDoubleTypeInContext(in->body->context);
  LLVMValueRef high = cast_to_real(in, ptx_op_by(in, LLVMAnd, value, ~INT64_C(0xffffffff)), type);
  LLVMValueRef low = LLVMBuildUIToFP(in->builder, ptx_resize(in, value, 32), type, "");
  return ptx_round_directed(in, "add", FERRY_VALUES(high, low));
}

static void integer_to_real(struct ptx_instruction *in) {
  LLVMContextRef context = in->body->context;
  enum ptx_rounding rounding = ptx_rounding_of(in);
  LLVMValueRef value = read_source(in), real;
  if (in->type->bits == 32 && rounding == PTX_TO_NEAREST)
    real = cast_to_real(in, value, LLVMFloatTypeInContext(context));
  else if (in->type->bits < 64)
    real = to_faithful_double(in, value);
  else if (rounding == PTX_TO_NEAREST || ptx_width(value) < 64)
    real = cast_to_real(in, value, LLVMDoubleTypeInContext(context));
  else
    real = long_to_directed_double(in, value);
  ptx_write(in, ptx_result_bits(in, real, in->type, rounding));
}

static LLVMValueRef read_real(struct ptx_instruction *in, size_t index, unsigned element) {
  static const char *const to_whole[] = {"llvm.roundeven", "llvm.trunc", "llvm.floor", "llvm.ceil"};
  LLVMValueRef bits = ptx_read_element(in, index, in->types[1], element);
  LLVMValueRef real = ptx_to_real(in, bits, ptx_element_type(in->types[1]));
  int direction = ptx_choice(in, TO_WHOLE);
  return direction < 0 ? real : ptx_apply(in, to_whole[direction], &real, 1);
}

static void real_to_integer(struct ptx_instruction *in) {
  ptx_write(in, ferry_build_ptx_integer(in->builder, read_real(in, 1, 0),
                                        ptx_int(in, in->type->bits), ptx_is_signed(in->type)));
}

/* A packed pair comes from another, or from two operands, of which the first is the high half. */
static void real_to_real(struct ptx_instruction *in) {
  LLVMValueRef results[2] = {0};
  for (unsigned i = 0; i < in->type->elements; i++) {
    LLVMValueRef real = in->operand_count == 3 ? read_real(in, 2 - i, 0) : read_real(in, 1, i);
    results[i] = ptx_result_bits(in, real, ptx_element_type(in->type), ptx_rounding_of(in));
  }
  ptx_write(in, ptx_join(in, results, in->type->elements));
}

/* Two saturated values go into the low bits, and a fourth operand is shifted in above them. */
static void pack(struct ptx_instruction *in) {
  unsigned bits = in->type->bits;
  LLVMValueRef parts[2];
  for (unsigned i = 0; i < 2; i++) {
    LLVMValueRef value = ptx_saturate(in, ptx_read_word(in, 2 - i), bits, ptx_is_signed(in->type));
    parts[i] = ptx_resize(in, value, bits);
  }
  LLVMValueRef result = ptx_resize(in, ptx_join(in, parts, 2), 32);
  if (in->operand_count == 4)
    result = ptx_op(in, LLVMOr, result, ptx_op_by(in, LLVMShl, ptx_read_word(in, 3), 2 * bits));
  ptx_write(in, result);
}

#define INTEGERS " u8|s8|" PTX_INTEGERS
#define REALS " f16|bf16|f32|f64"
#define BYTE_PAIRS " e4m3x2|e5m2x2"

/* Types match in any order, so the handler is chosen by which comes first. */
static void convert_mixed(struct ptx_instruction *in) {
  bool gives_real = in->type->kind == PTX_FLOAT;
  if (gives_real == ptx_has(in, TO_WHOLE))
    ptx_reject(in, "it must round with one of %s", gives_real ? PTX_ROUNDINGS : TO_WHOLE);
  else if (gives_real)
    integer_to_real(in);
  else
    real_to_integer(in);
}

/* `detail` is the width of the destination's elements. */
static void convert_special(struct ptx_instruction *in) {
  bool is_reversed = in->type->bits / in->type->elements != (unsigned)in->detail;
  if (is_reversed || ptx_index_of(in->type->name, "f32") == 0)
    ptx_reject(in, "its types are in the wrong order");
  else
    real_to_real(in);
}

static void convert_reals(struct ptx_instruction *in) {
  if (in->type->bits < in->types[1]->bits && !ptx_has(in, PTX_ROUNDINGS))
    ptx_reject(in, "it must round with one of " PTX_ROUNDINGS);
  else
    real_to_real(in);
}

static void convert_packing(struct ptx_instruction *in) {
  if (in->type->bits == 32)
    ptx_reject(in, "its types are in the wrong order");
  else
    pack(in);
}

const struct ptx_rule ptx_conversion_rules[] = {
    {"cvt", "sat?" INTEGERS INTEGERS, 2, 2, integer_to_integer, 0},
    {"cvt", PTX_ROUNDINGS "|" TO_WHOLE " ftz? sat?" INTEGERS REALS, 2, 2, convert_mixed, 0},
    {"cvt", PTX_ROUNDINGS "|" TO_WHOLE "? ftz? sat?" REALS REALS, 2, 2, convert_reals, 0},
    {"cvt", "rn|rz relu? satfinite? f16|bf16 f32", 2, 2, convert_special, 16},
    {"cvt", "rn|rz relu? satfinite? f16x2|bf16x2 f32", 3, 3, convert_special, 16},
    {"cvt", "rna|rn|rz relu? satfinite? tf32 f32", 2, 2, convert_special, 32},
    {"cvt", "rn satfinite relu?" BYTE_PAIRS " f32", 3, 3, convert_special, 8},
    {"cvt", "rn satfinite relu?" BYTE_PAIRS " f16x2", 2, 2, convert_special, 8},
    {"cvt", "rn relu? f16x2" BYTE_PAIRS, 2, 2, convert_special, 16},
    {"cvt", "pack sat u16|s16 s32", 3, 3, convert_packing, 0},
    {"cvt", "pack sat u2|s2|u4|s4|u8|s8 s32 b32", 4, 4, convert_packing, 0},
    {0},
};
