/* Between the bits of PTX's floating-point types and LLVM's float and double.
 *
 * A directed rounding is the nearest value, moved by one step if that lies on the wrong side. A
 * double reaches a narrow type through a float that is rounded to odd: its last bit is set if it
 * is inexact, so the second rounding sees on which side of a tie the value was. */
#include "compiler/ptx/build.h"

#include <string.h>

enum { FLOAT_FRACTION_BITS = 23, FLOAT_BIAS = 127, TF32_DROPPED_BITS = 13 };

enum ptx_rounding ptx_rounding_of(const struct ptx_instruction *in) {
  return FERRY_MAX(ptx_choice(in, PTX_ROUNDINGS), PTX_TO_NEAREST);
}

const struct ptx_type *ptx_element_type(const struct ptx_type *type) {
  if (type->elements == 1)
    return type;
  FERRY_AUTO_FREE char *name = ferry_strndup(type->name, strlen(type->name) - strlen("x2"));
  return ferry_ptx_type(name);
}

static bool is_named(const struct ptx_type *type, const char *name) {
  return strcmp(type->name, name) == 0;
}

static unsigned fraction_bits(const struct ptx_type *type) {
  return type->bits - 1 - type->exponent_bits;
}

static int64_t magnitude_mask(const struct ptx_type *type) {
  return INT64_MAX >> (64 - type->bits);
}

static int64_t infinity_bits(const struct ptx_type *type) {
  return magnitude_mask(type) >> fraction_bits(type) << fraction_bits(type);
}

static LLVMValueRef as_float(struct ptx_instruction *in, LLVMValueRef word) {
  return LLVMBuildBitCast(in->builder, word, LLVMFloatTypeInContext(in->body->context), "");
}

static LLVMValueRef as_bits(struct ptx_instruction *in, LLVMValueRef real, unsigned bits) {
  return LLVMBuildBitCast(in->builder, real, ptx_int(in, bits), "");
}

static LLVMValueRef real_like(LLVMValueRef real, double number) {
  return LLVMConstReal(LLVMTypeOf(real), number);
}

static LLVMValueRef test(struct ptx_instruction *in, LLVMRealPredicate predicate, LLVMValueRef real,
                         double number) {
  return LLVMBuildFCmp(in->builder, predicate, real, real_like(real, number), "");
}

static LLVMValueRef magnitude(struct ptx_instruction *in, LLVMValueRef real) {
  return ptx_apply(in, "llvm.fabs", &real, 1);
}

/* In a conversion, .ftz is about f32 alone. */
static LLVMValueRef flush_if_asked(struct ptx_instruction *in, LLVMValueRef bits,
                                   const struct ptx_type *type) {
  if (!ptx_has(in, "ftz") || (ptx_is(in, "cvt") && type->bits != 32))
    return bits;
  LLVMValueRef is_tiny =
      ptx_test(in, LLVMIntEQ, ptx_op_by(in, LLVMAnd, bits, infinity_bits(type)), 0);
  return ptx_select(in, is_tiny, ptx_op_by(in, LLVMAnd, bits, ~magnitude_mask(type)), bits);
}

LLVMValueRef ptx_read_element(struct ptx_instruction *in, size_t index, const struct ptx_type *type,
                              unsigned element) {
  const struct ptx_type *element_type = ptx_element_type(type);
  LLVMValueRef whole = ptx_read_operand(in, ptx_operand(in, index), type);
  return flush_if_asked(in, ptx_part(in, whole, element, element_type->bits), element_type);
}

static LLVMValueRef from_half(struct ptx_instruction *in, LLVMValueRef bits) {
  LLVMContextRef context = in->body->context;
  LLVMValueRef half = LLVMBuildBitCast(in->builder, bits, LLVMHalfTypeInContext(context), "");
  return LLVMBuildFPExt(in->builder, half, LLVMFloatTypeInContext(context), "");
}

/* Moved into a half, it is 256 times too small. It has no infinity, and only all ones is a NaN. */
static LLVMValueRef from_e4m3(struct ptx_instruction *in, LLVMValueRef byte) {
  LLVMValueRef spread = ptx_op_by(in, LLVMShl, ptx_extend(in, byte, 16, true), 7);
  LLVMValueRef small = from_half(in, ptx_op_by(in, LLVMAnd, spread, ~0x4000));
  LLVMValueRef is_nan = ptx_test(in, LLVMIntEQ, ptx_op_by(in, LLVMAnd, byte, 0x7f), 0x7f);
  return ptx_select(in, is_nan, real_like(small, __builtin_nan("")),
                    ptx_op(in, LLVMFMul, small, real_like(small, 256)));
}

LLVMValueRef ptx_to_real(struct ptx_instruction *in, LLVMValueRef bits,
                         const struct ptx_type *type) {
  if (is_named(type, "f32"))
    return as_float(in, bits);
  if (is_named(type, "f64"))
    return LLVMBuildBitCast(in->builder, bits, LLVMDoubleTypeInContext(in->body->context), "");
  if (is_named(type, "f16"))
    return from_half(in, bits);
  if (is_named(type, "bf16"))
    return as_float(in, ptx_op_by(in, LLVMShl, ptx_resize(in, bits, 32), 16));
  if (is_named(type, "tf32"))
    return as_float(in, ptx_op_by(in, LLVMAnd, bits, -(1 << TF32_DROPPED_BITS)));
  if (is_named(type, "e5m2"))
    return from_half(in, ptx_op_by(in, LLVMShl, ptx_resize(in, bits, 16), 8));
  return from_e4m3(in, bits);
}

/* Shifts right, and rounds to the nearest, with ties to even. */
static LLVMValueRef drop_bits(struct ptx_instruction *in, LLVMValueRef word, unsigned count) {
  LLVMValueRef is_odd = ptx_op_by(in, LLVMAnd, ptx_op_by(in, LLVMLShr, word, count), 1);
  LLVMValueRef half = ptx_op_by(in, LLVMAdd, is_odd, (1 << (count - 1)) - 1);
  return ptx_op_by(in, LLVMLShr, ptx_op(in, LLVMAdd, word, half), count);
}

/* The 8-bit types always saturate. */
static LLVMValueRef to_byte(struct ptx_instruction *in, LLVMValueRef real,
                            const struct ptx_type *type) {
  int bias = (1 << (type->exponent_bits - 1)) - 1, fraction = (int)fraction_bits(type);
  LLVMValueRef largest = real_like(real, is_named(type, "e4m3") ? 448 : 57344);
  LLVMValueRef size = ptx_apply(in, "llvm.minnum", FERRY_VALUES(magnitude(in, real), largest));
  LLVMValueRef normal = drop_bits(in, as_bits(in, size, 32), FLOAT_FRACTION_BITS - fraction);
  normal = ptx_op_by(in, LLVMSub, normal, (FLOAT_BIAS - bias) << fraction);
  /* The last place of this power of two is the least subnormal, so adding it does the rounding. */
  double anchor = __builtin_ldexp(1, 1 - bias - fraction + FLOAT_FRACTION_BITS);
  LLVMValueRef subnormal = as_bits(in, ptx_op(in, LLVMFAdd, size, real_like(real, anchor)), 32);
  LLVMValueRef is_subnormal = test(in, LLVMRealOLT, size, 1.0 / (1 << (bias - 1)));
  LLVMValueRef byte = ptx_resize(in, ptx_select(in, is_subnormal, subnormal, normal), 8);
  LLVMValueRef sign = ptx_op_by(in, LLVMAnd, ptx_part(in, as_bits(in, real, 32), 3, 8), 0x80);
  return ptx_op(in, LLVMOr, byte, sign);
}

static LLVMValueRef to_tf32(struct ptx_instruction *in, LLVMValueRef word) {
  if (ptx_has(in, "rna"))
    word = ptx_op_by(in, LLVMLShr, ptx_op_by(in, LLVMAdd, word, 1 << (TF32_DROPPED_BITS - 1)),
                     TF32_DROPPED_BITS);
  else
    word = drop_bits(in, word, TF32_DROPPED_BITS);
  return ptx_op_by(in, LLVMShl, word, TF32_DROPPED_BITS);
}

/* `real` is a float, or a double if `type` is f32. */
static LLVMValueRef to_nearest(struct ptx_instruction *in, LLVMValueRef real,
                               const struct ptx_type *type) {
  LLVMContextRef context = in->body->context;
  if (is_named(type, "f32"))
    return as_bits(in, LLVMBuildFPTrunc(in->builder, real, LLVMFloatTypeInContext(context), ""),
                   32);
  LLVMValueRef bits;
  if (is_named(type, "f16"))
    bits = as_bits(in, LLVMBuildFPTrunc(in->builder, real, LLVMHalfTypeInContext(context), ""), 16);
  else if (is_named(type, "bf16"))
    bits = ptx_resize(in, drop_bits(in, as_bits(in, real, 32), 16), 16);
  else if (is_named(type, "tf32"))
    bits = to_tf32(in, as_bits(in, real, 32));
  else
    bits = to_byte(in, real, type);
  return ptx_select(in, test(in, LLVMRealUNO, real, 0), ptx_like(bits, magnitude_mask(type)), bits);
}

static int64_t last_place(const struct ptx_type *type) {
  return is_named(type, "tf32") ? 1 << TF32_DROPPED_BITS : 1;
}

static LLVMValueRef redirect(struct ptx_instruction *in, LLVMValueRef nearest, LLVMValueRef exact,
                             const struct ptx_type *type, enum ptx_rounding rounding) {
  LLVMValueRef back = ptx_to_real(in, nearest, type);
  back = magnitude(in, LLVMBuildFPCast(in->builder, back, LLVMTypeOf(exact), ""));
  LLVMValueRef grew = LLVMBuildFCmp(in->builder, LLVMRealOGT, back, magnitude(in, exact), "");
  LLVMValueRef inexact = LLVMBuildFCmp(in->builder, LLVMRealONE, back, magnitude(in, exact), "");
  LLVMValueRef smaller = ptx_op_by(in, LLVMSub, nearest, last_place(type));
  LLVMValueRef toward_zero = ptx_select(in, grew, smaller, nearest);
  if (rounding == PTX_TO_ZERO)
    return toward_zero;
  if (rounding == PTX_TO_ODD)
    return ptx_op(in, LLVMOr, toward_zero, ptx_resize(in, inexact, type->bits));
  LLVMValueRef goes_out = test(in, rounding == PTX_UPWARD ? LLVMRealOGT : LLVMRealOLT, exact, 0);
  LLVMValueRef step = ptx_resize(in, ptx_op(in, LLVMAnd, inexact, goes_out), type->bits);
  return ptx_op(in, LLVMAdd, toward_zero, step);
}

LLVMValueRef ptx_from_real(struct ptx_instruction *in, LLVMValueRef real,
                           const struct ptx_type *type, enum ptx_rounding rounding) {
  bool is_double = LLVMGetTypeKind(LLVMTypeOf(real)) == LLVMDoubleTypeKind;
  if (is_named(type, "f64")) {
    LLVMTypeRef wide = LLVMDoubleTypeInContext(in->body->context);
    return as_bits(in, LLVMBuildFPCast(in->builder, real, wide, ""), 64);
  }
  if (is_named(type, "f32") && !is_double)
    return as_bits(in, real, 32);
  if (!is_named(type, "f32") && is_double)
    real = as_float(in, ptx_from_real(in, real, ferry_ptx_type("f32"), PTX_TO_ODD));
  LLVMValueRef nearest = to_nearest(in, real, type);
  return rounding == PTX_TO_NEAREST ? nearest : redirect(in, nearest, real, type, rounding);
}

LLVMValueRef ptx_result_bits(struct ptx_instruction *in, LLVMValueRef real,
                             const struct ptx_type *type, enum ptx_rounding rounding) {
  LLVMValueRef zero = real_like(real, 0);
  if (ptx_has(in, "relu"))
    real = ptx_select(in, test(in, LLVMRealOLE, real, 0), zero, real);
  if (ptx_has(in, "sat")) {
    real = ptx_select(in, test(in, LLVMRealOGT, real, 0), real, zero);
    real = ptx_select(in, test(in, LLVMRealOGT, real, 1), real_like(real, 1), real);
  }
  LLVMValueRef bits = ptx_from_real(in, real, type, rounding);
  if (ptx_has(in, "satfinite") && type->bits > 8) {
    LLVMValueRef size = ptx_op_by(in, LLVMAnd, bits, magnitude_mask(type));
    bits = ptx_select(in, ptx_test(in, LLVMIntEQ, size, infinity_bits(type)),
                      ptx_op_by(in, LLVMSub, bits, last_place(type)), bits);
  }
  return flush_if_asked(in, bits, type);
}

LLVMValueRef ptx_round_directed(struct ptx_instruction *in, const char *operation,
                                LLVMValueRef *reals, unsigned count) {
  static const char *const suffixes[] = {"rn", "rz", "rm", "rp"};
  LLVMTypeRef type = LLVMTypeOf(reals[0]);
  FERRY_AUTO_FREE char *name = ferry_format("%s.%s.%c", operation, suffixes[ptx_rounding_of(in)],
                                            LLVMGetTypeKind(type) == LLVMFloatTypeKind ? 'f' : 'd');
  return ptx_nvvm_typed(in, name, type, reals, count);
}
