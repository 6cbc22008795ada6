/* NVIDIA's arithmetic intrinsics. Approximate quotients and roots are exact. */
#include "compiler/simt/approximations.h"
#include "compiler/simt/flushing.h"
#include "support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum operation {
  ADD,
  MULTIPLY,
  DIVIDE,
  FUSE,
  RECIPROCAL,
  ROOT,
  NARROW,
  FROM_SIGNED,
  FROM_UNSIGNED
};

/* In the order of llvm.set.rounding. */
enum rounding { TO_ZERO, TO_NEAREST, UPWARD, DOWNWARD };

static enum rounding rounding_of(const struct ferry_intrinsic *in) {
  if (ferry_after_prefix(in->rest, "rz"))
    return TO_ZERO;
  if (ferry_after_prefix(in->rest, "rp"))
    return UPWARD;
  return ferry_after_prefix(in->rest, "rm") ? DOWNWARD : TO_NEAREST;
}

static bool flushes(const struct ferry_intrinsic *in) { return strstr(in->rest, "ftz") != NULL; }

static bool is_float(LLVMValueRef value) {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMFloatTypeKind;
}

/* An operand or a result, as an "ftz" form sees it. */
static LLVMValueRef flushed(const struct ferry_intrinsic *in, LLVMValueRef value) {
  return flushes(in) && is_float(value) ? ferry_build_flushed(in->builder, value) : value;
}

static struct ferry_intrinsic with_flushed_operands(const struct ferry_intrinsic *in) {
  struct ferry_intrinsic copy = *in;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(in->call); i++)
    copy.operands[i] = flushed(in, in->operands[i]);
  return copy;
}

static LLVMValueRef compute(const struct ferry_intrinsic *in) {
  const LLVMValueRef *x = in->operands;
  switch ((enum operation)in->detail) {
  case ADD:
    return LLVMBuildFAdd(in->builder, x[0], x[1], "");
  case MULTIPLY:
    return LLVMBuildFMul(in->builder, x[0], x[1], "");
  case DIVIDE:
    return LLVMBuildFDiv(in->builder, x[0], x[1], "");
  case FUSE:
    return ferry_apply(in, "llvm.fma", FERRY_VALUES(x[0], x[1], x[2]));
  case RECIPROCAL:
    return ferry_rule_reciprocal(in);
  case ROOT:
    return ferry_unary(in, FERRY_SQRT, x[0]);
  case NARROW:
    return LLVMBuildFPTrunc(in->builder, x[0], in->type, "");
  case FROM_SIGNED:
    return LLVMBuildSIToFP(in->builder, x[0], in->type, "");
  case FROM_UNSIGNED:
    return LLVMBuildUIToFP(in->builder, x[0], in->type, "");
  }
  return NULL;
}

static void set_rounding(const struct ferry_intrinsic *in, enum rounding rounding) {
  ferry_build_intrinsic(in->builder, "llvm.set.rounding", NULL, NULL,
                        FERRY_VALUES(ferry_int(in, rounding)));
}

/* Passing through volatile memory keeps a value on its side of a change of rounding. */
static LLVMValueRef pin(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef slot) {
  LLVMSetVolatile(LLVMBuildStore(builder, value, slot), true);
  value = LLVMBuildLoad2(builder, LLVMTypeOf(value), slot, "");
  LLVMSetVolatile(value, true);
  return value;
}

static void define_rounded(const struct ferry_intrinsic *in, LLVMValueRef function) {
  struct ferry_intrinsic inner = *in;
  LLVMSetLinkage(function, LLVMInternalLinkage);
  ferry_attribute_add(function, LLVMAttributeFunctionIndex, "noinline");
  LLVMPositionBuilderAtEnd(in->builder,
                           LLVMAppendBasicBlockInContext(in->lowering->context, function, ""));
  LLVMSetCurrentDebugLocation2(in->builder, NULL);
  LLVMValueRef slot = LLVMBuildAlloca(in->builder, in->lowering->i64, "");
  set_rounding(in, rounding_of(in));
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    inner.operands[i] = pin(in->builder, LLVMGetParam(function, i), slot);
  LLVMValueRef result = pin(in->builder, compute(&inner), slot);
  set_rounding(in, TO_NEAREST);
  /* A CPU may convert by a subtraction, which gives -0 when it rounds down. */
  if (in->detail == FROM_UNSIGNED)
    result = ferry_unary(in, FERRY_FABS, result);
  LLVMBuildRet(in->builder, result);
  LLVMPositionBuilderBefore(in->builder, in->call);
}

static LLVMValueRef arithmetic(const struct ferry_intrinsic *given) {
  const struct ferry_intrinsic prepared = with_flushed_operands(given), *in = &prepared;
  bool saturates = strstr(in->rest, "sat");
  if (strstr(in->rest, "relu") || (saturates && LLVMGetTypeKind(in->type) == LLVMVectorTypeKind))
    return NULL;
  LLVMValueRef result;
  if (rounding_of(in) == TO_NEAREST) {
    result = compute(in);
  } else {
    FERRY_AUTO_FREE char *name =
        ferry_format(FERRY_ROUNDED_PREFIX "%s", ferry_name_of(LLVMGetCalledValue(in->call)));
    result = ferry_build_call(in->builder, name, in->type, (LLVMValueRef *)in->operands,
                              LLVMGetNumArgOperands(in->call));
    if (LLVMIsDeclaration(LLVMGetCalledValue(result)))
      define_rounded(in, LLVMGetCalledValue(result));
  }
  result = flushed(in, result);
  return saturates ? ferry_saturate(in, result) : result;
}

static LLVMValueRef reciprocal_root(const struct ferry_intrinsic *in) {
  struct ferry_intrinsic prepared = with_flushed_operands(in);
  return ferry_rule_reciprocal_root(&prepared);
}

static LLVMValueRef exponential(const struct ferry_intrinsic *in) {
  if (!is_float(in->operands[0]))
    return ferry_unary(in, FERRY_EXP2, in->operands[0]);
  return ferry_approximate_exp2(in, in->operands[0], flushes(in));
}

static LLVMValueRef logarithm(const struct ferry_intrinsic *in) {
  return ferry_approximate_log2(in, in->operands[0], flushes(in));
}

static LLVMValueRef circular(const struct ferry_intrinsic *in) {
  LLVMValueRef turns =
      LLVMBuildFMul(in->builder, in->operands[0], LLVMConstReal(in->type, M_1_PI / 2), "");
  return in->detail == FERRY_SIN ? ferry_approximate_sine(in, turns)
                                 : ferry_approximate_cosine(in, turns);
}

/* `detail` tells whether the result is signed. */
static LLVMValueRef to_integer(const struct ferry_intrinsic *in) {
  static const enum ferry_unary roundings[] = {FERRY_TRUNC, FERRY_ROUND_EVEN, FERRY_CEIL,
                                               FERRY_FLOOR};
  LLVMValueRef whole = ferry_unary(in, roundings[rounding_of(in)], flushed(in, in->operands[0]));
  return ferry_build_ptx_integer(in->builder, whole, in->type, in->detail);
}

static LLVMValueRef to_half_bits(const struct ferry_intrinsic *in) {
  LLVMTypeRef half = LLVMHalfTypeInContext(in->lowering->context);
  return LLVMBuildBitCast(in->builder, LLVMBuildFPTrunc(in->builder, in->operands[0], half, ""),
                          in->type, "");
}

/* `detail` is how far the half lies up. */
static LLVMValueRef half_of_double(const struct ferry_intrinsic *in) {
  LLVMValueRef bits = LLVMBuildBitCast(in->builder, in->operands[0], in->lowering->i64, "");
  return ferry_resize(in, LLVMBuildLShr(in->builder, bits, ferry_long(in, in->detail), ""),
                      in->type);
}

static LLVMValueRef join_words(const struct ferry_intrinsic *in) {
  LLVMTypeRef i64 = in->lowering->i64;
  LLVMValueRef high =
      LLVMBuildShl(in->builder, ferry_resize(in, in->operands[1], i64), ferry_long(in, 32), "");
  return LLVMBuildOr(in->builder, high, ferry_resize(in, in->operands[0], i64), "");
}

static LLVMValueRef double_of_halves(const struct ferry_intrinsic *in) {
  return LLVMBuildBitCast(in->builder, join_words(in), in->type, "");
}

/* `detail` tells whether it is the greater. */
static LLVMValueRef extreme(const struct ferry_intrinsic *in) {
  if (strstr(in->rest, "xorsign"))
    return NULL;
  const char *name = in->detail ? "llvm.maximumnum" : "llvm.minimumnum";
  if (strstr(in->rest, "nan"))
    name = in->detail ? "llvm.maximum" : "llvm.minimum";
  return ferry_apply(in, name, FERRY_VALUES(in->operands[0], in->operands[1]));
}

static LLVMValueRef saturate(const struct ferry_intrinsic *in) {
  return ferry_saturate(in, in->operands[0]);
}

static LLVMValueRef negate(const struct ferry_intrinsic *in) {
  return LLVMBuildFNeg(in->builder, in->operands[0], "");
}

static LLVMValueRef multiply_high(const struct ferry_intrinsic *in) {
  unsigned bits = LLVMGetIntTypeWidth(in->type);
  LLVMTypeRef wide = LLVMIntTypeInContext(in->lowering->context, 2 * bits);
  LLVMValueRef a = LLVMBuildIntCast2(in->builder, in->operands[0], wide, *in->rest != 'u', "");
  LLVMValueRef b = LLVMBuildIntCast2(in->builder, in->operands[1], wide, *in->rest != 'u', "");
  LLVMValueRef product = LLVMBuildMul(in->builder, a, b, "");
  return ferry_resize(in, LLVMBuildLShr(in->builder, product, LLVMConstInt(wide, bits, false), ""),
                      in->type);
}

static LLVMValueRef add_distance(const struct ferry_intrinsic *in) {
  bool plain = *in->rest == 'u';
  LLVMValueRef pair[] = {in->operands[0], in->operands[1]};
  LLVMValueRef distance =
      LLVMBuildSub(in->builder, ferry_apply(in, plain ? "llvm.umax" : "llvm.smax", pair, 2),
                   ferry_apply(in, plain ? "llvm.umin" : "llvm.smin", pair, 2), "");
  return LLVMBuildAdd(in->builder, distance, in->operands[2], "");
}

static LLVMValueRef permute(const struct ferry_intrinsic *in) {
  if (*in->rest)
    return NULL;
  LLVMBuilderRef builder = in->builder;
  LLVMValueRef bytes = join_words(in), result = ferry_int(in, 0);
  for (int i = 0; i < 4; i++) {
    LLVMValueRef selector = LLVMBuildLShr(builder, in->operands[2], ferry_int(in, 4 * i), "");
    LLVMValueRef shift = LLVMBuildShl(
        builder, LLVMBuildAnd(builder, selector, ferry_int(in, 7), ""), ferry_int(in, 3), "");
    LLVMValueRef byte = ferry_resize(
        in, LLVMBuildLShr(builder, bytes, ferry_resize(in, shift, in->lowering->i64), ""),
        in->lowering->i8);
    LLVMValueRef sign = LLVMBuildAShr(builder, byte, LLVMConstInt(in->lowering->i8, 7, false), "");
    LLVMValueRef wants_sign =
        LLVMBuildIsNotNull(builder, LLVMBuildAnd(builder, selector, ferry_int(in, 8), ""), "");
    byte = ferry_resize(in, LLVMBuildSelect(builder, wants_sign, sign, byte, ""), in->type);
    result =
        LLVMBuildOr(builder, result, LLVMBuildShl(builder, byte, ferry_int(in, 8 * i), ""), "");
  }
  return result;
}

/* `detail` tells whether it shifts left. A shift of 32 or more gives the other word. */
static LLVMValueRef funnel_clamped(const struct ferry_intrinsic *in) {
  const LLVMValueRef *x = in->operands;
  LLVMValueRef shifted =
      ferry_apply(in, in->detail ? "llvm.fshl" : "llvm.fshr", FERRY_VALUES(x[0], x[1], x[2]));
  LLVMValueRef within = LLVMBuildICmp(in->builder, LLVMIntULT, x[2], ferry_int(in, 32), "");
  return LLVMBuildSelect(in->builder, within, shifted, x[in->detail], "");
}

/* The name goes on with the signedness of each operand, as in "s.u". */
static LLVMValueRef dot_product(const struct ferry_intrinsic *in) {
  LLVMValueRef sum = in->operands[2];
  for (int i = 0; i < 4; i++) {
    LLVMValueRef factors[2];
    for (int j = 0; j < 2; j++) {
      LLVMValueRef byte = LLVMBuildLShr(in->builder, in->operands[j], ferry_int(in, 8 * i), "");
      factors[j] = LLVMBuildIntCast2(in->builder, ferry_resize(in, byte, in->lowering->i8),
                                     in->type, in->rest[2 * j] == 's', "");
    }
    sum = LLVMBuildAdd(in->builder, sum, LLVMBuildMul(in->builder, factors[0], factors[1], ""), "");
  }
  return sum;
}

/* As above, of two halves and two bytes. The third operand chooses the upper bytes. */
static LLVMValueRef dot_product_of_halves(const struct ferry_intrinsic *in) {
  LLVMBuilderRef builder = in->builder;
  LLVMTypeRef i16 = LLVMInt16TypeInContext(in->lowering->context);
  int first_byte = LLVMIsNull(in->operands[2]) ? 0 : 2;
  LLVMValueRef sum = in->operands[3];
  for (int i = 0; i < 2; i++) {
    LLVMValueRef half = LLVMBuildLShr(builder, in->operands[0], ferry_int(in, 16 * i), "");
    half =
        LLVMBuildIntCast2(builder, ferry_resize(in, half, i16), in->type, in->rest[0] == 's', "");
    LLVMValueRef byte =
        LLVMBuildLShr(builder, in->operands[1], ferry_int(in, 8 * (first_byte + i)), "");
    byte = LLVMBuildIntCast2(builder, ferry_resize(in, byte, in->lowering->i8), in->type,
                             in->rest[2] == 's', "");
    sum = LLVMBuildAdd(builder, sum, LLVMBuildMul(builder, half, byte, ""), "");
  }
  return sum;
}

const struct ferry_intrinsic_rule ferry_nvvm_math_rules[] = {
    {"add.", arithmetic, ADD},
    {"mul.", arithmetic, MULTIPLY},
    {"div.", arithmetic, DIVIDE},
    {"fma.", arithmetic, FUSE},
    {"rcp.", arithmetic, RECIPROCAL},
    {"sqrt.", arithmetic, ROOT},
    {"d2f.", arithmetic, NARROW},
    {"i2f.", arithmetic, FROM_SIGNED},
    {"i2d.", arithmetic, FROM_SIGNED},
    {"ll2f.", arithmetic, FROM_SIGNED},
    {"ll2d.", arithmetic, FROM_SIGNED},
    {"ui2f.", arithmetic, FROM_UNSIGNED},
    {"ui2d.", arithmetic, FROM_UNSIGNED},
    {"ull2f.", arithmetic, FROM_UNSIGNED},
    {"ull2d.", arithmetic, FROM_UNSIGNED},
    {"d2i.hi", half_of_double, 32},
    {"d2i.lo", half_of_double, 0},
    {"lohi.i2d", double_of_halves, 0},
    {"f2h.rn", to_half_bits, 0},
    {"f2i.", to_integer, true},
    {"d2i.", to_integer, true},
    {"f2ll.", to_integer, true},
    {"d2ll.", to_integer, true},
    {"f2ui.", to_integer, false},
    {"d2ui.", to_integer, false},
    {"f2ull.", to_integer, false},
    {"d2ull.", to_integer, false},
    {"rsqrt.", reciprocal_root, 0},
    {"ex2.", exponential, 0},
    {"lg2.", logarithm, 0},
    {"sin.", circular, FERRY_SIN},
    {"cos.", circular, FERRY_COS},
    {"fabs.", ferry_rule_unary, FERRY_FABS},
    {"floor.", ferry_rule_unary, FERRY_FLOOR},
    {"ceil.", ferry_rule_unary, FERRY_CEIL},
    {"trunc.", ferry_rule_unary, FERRY_TRUNC},
    {"round.", ferry_rule_unary, FERRY_ROUND_EVEN},
    {"fmax.", extreme, true},
    {"fmin.", extreme, false},
    {"saturate.", saturate, 0},
    {"neg.", negate, 0},
    {"mulhi.", multiply_high, 0},
    {"mul24.i", ferry_rule_multiply_24, true},
    {"mul24.ui", ferry_rule_multiply_24, false},
    {"sad.", add_distance, 0},
    {"prmt", permute, 0},
    {"fshl.clamp.i32", funnel_clamped, true},
    {"fshr.clamp.i32", funnel_clamped, false},
    {"idp4a.", dot_product, 0},
    {"idp2a.", dot_product_of_halves, 0},
    {0},
};
