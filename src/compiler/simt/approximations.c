/* The polynomials are Chebyshev fits, with the highest power first. */
#include "compiler/simt/approximations.h"

#include <float.h>
#include <math.h>

enum { FRACTION_BITS = 23, EXPONENT_BIAS = 127, ROOT_HALF_BITS = 0x3f3504f3 };

static LLVMTypeRef float_type(const struct ferry_intrinsic *in) {
  return LLVMFloatTypeInContext(in->lowering->context);
}

static LLVMValueRef number(const struct ferry_intrinsic *in, double value) {
  return LLVMConstReal(float_type(in), value);
}

static LLVMValueRef compare(const struct ferry_intrinsic *in, LLVMValueRef x,
                            LLVMRealPredicate predicate, double bound) {
  return LLVMBuildFCmp(in->builder, predicate, x, number(in, bound), "");
}

static LLVMValueRef choose(const struct ferry_intrinsic *in, LLVMValueRef condition, double value,
                           LLVMValueRef otherwise) {
  return LLVMBuildSelect(in->builder, condition, number(in, value), otherwise, "");
}

static LLVMValueRef fused(const struct ferry_intrinsic *in, LLVMValueRef a, LLVMValueRef b,
                          LLVMValueRef c) {
  return ferry_apply(in, "llvm.fma", FERRY_VALUES(a, b, c));
}

static LLVMValueRef polynomial(const struct ferry_intrinsic *in, LLVMValueRef x,
                               const float *coefficients, size_t count) {
  LLVMValueRef sum = number(in, coefficients[0]);
  for (size_t i = 1; i < count; i++)
    sum = fused(in, sum, x, number(in, coefficients[i]));
  return sum;
}

/* 2^x is 2^floor(x) times 2^f. At the two ends of the range, the bits of the first factor are those
 * of 0 and of infinity. */
static LLVMValueRef flushing_exp2(const struct ferry_intrinsic *in, LLVMValueRef x) {
  static const float of_fraction[] = {2.081791504e-04f,
                                      1.269216607e-03f,
                                      9.652195056e-03f,
                                      5.549602356e-02f,
                                      2.402272042e-01f,
                                      6.931471709e-01f,
                                      1};
  LLVMBuilderRef builder = in->builder;
  x = choose(in, compare(in, x, LLVMRealOLT, -EXPONENT_BIAS), -EXPONENT_BIAS, x);
  x = choose(in, compare(in, x, LLVMRealOGT, EXPONENT_BIAS + 1), EXPONENT_BIAS + 1, x);
  LLVMValueRef whole = ferry_unary(in, FERRY_FLOOR, x);
  LLVMValueRef fraction = LLVMBuildFSub(builder, x, whole, "");
  /* Adding 2^23 leaves a small whole number in the low bits. */
  LLVMValueRef scale = LLVMBuildFAdd(builder, whole, number(in, 0x1p23 + EXPONENT_BIAS), "");
  scale = LLVMBuildBitCast(builder, scale, in->lowering->i32, "");
  scale = LLVMBuildShl(builder, scale, ferry_int(in, FRACTION_BITS), "");
  scale = LLVMBuildBitCast(builder, scale, float_type(in), "");
  return LLVMBuildFMul(builder, polynomial(in, fraction, of_fraction, FERRY_COUNT(of_fraction)),
                       scale, "");
}

LLVMValueRef ferry_approximate_exp2(const struct ferry_intrinsic *in, LLVMValueRef x,
                                    bool flushes) {
  if (flushes)
    return flushing_exp2(in, x);
  LLVMValueRef is_tiny = compare(in, x, LLVMRealOLT, FLT_MIN_EXP - 1);
  x = LLVMBuildFAdd(in->builder, x, choose(in, is_tiny, 64, number(in, 0)), "");
  return LLVMBuildFMul(in->builder, flushing_exp2(in, x),
                       choose(in, is_tiny, 0x1p-64, number(in, 1)), "");
}

/* Writes x as 2^exponent times 1 + f, which lies between the roots of 1/2 and of 2. */
static LLVMValueRef flushing_log2(const struct ferry_intrinsic *in, LLVMValueRef x) {
  static const float over_f[] = {
      -1.072361293e-01f, 1.846772846e-01f,  -1.914500297e-01f, 2.048744041e-01f,  -2.396031567e-01f,
      2.885515367e-01f,  -3.606966959e-01f, 4.808985396e-01f,  -7.213473531e-01f, 1.442695040e+00f};
  LLVMBuilderRef builder = in->builder;
  LLVMValueRef bits = LLVMBuildBitCast(builder, x, in->lowering->i32, "");
  LLVMValueRef exponent = LLVMBuildSub(builder, bits, ferry_int(in, ROOT_HALF_BITS), "");
  exponent = LLVMBuildAShr(builder, exponent, ferry_int(in, FRACTION_BITS), "");
  LLVMValueRef f = LLVMBuildShl(builder, exponent, ferry_int(in, FRACTION_BITS), "");
  f = LLVMBuildBitCast(builder, LLVMBuildSub(builder, bits, f, ""), float_type(in), "");
  f = LLVMBuildFSub(builder, f, number(in, 1), "");
  LLVMValueRef result = fused(in, f, polynomial(in, f, over_f, FERRY_COUNT(over_f)),
                              LLVMBuildSIToFP(builder, exponent, float_type(in), ""));
  result = choose(in, compare(in, x, LLVMRealOEQ, INFINITY), INFINITY, result);
  result = choose(in, compare(in, x, LLVMRealOLT, FLT_MIN), -INFINITY, result);
  return choose(in, compare(in, x, LLVMRealULE, -FLT_MIN), NAN, result);
}

LLVMValueRef ferry_approximate_log2(const struct ferry_intrinsic *in, LLVMValueRef x,
                                    bool flushes) {
  if (flushes)
    return flushing_log2(in, x);
  LLVMValueRef is_tiny = compare(in, x, LLVMRealOLT, FLT_MIN);
  x = LLVMBuildFMul(in->builder, x, choose(in, is_tiny, 0x1p24, number(in, 1)), "");
  return LLVMBuildFSub(in->builder, flushing_log2(in, x), choose(in, is_tiny, 24, number(in, 0)),
                       "");
}

/* For at most a quarter of a turn either way. */
static LLVMValueRef sine_near_zero(const struct ferry_intrinsic *in, LLVMValueRef turns) {
  static const float over_turns[] = {3.975982709e+01f, -7.658117264e+01f, 8.160247637e+01f,
                                     -4.134168061e+01f, 6.283185280e+00f};
  LLVMValueRef square = LLVMBuildFMul(in->builder, turns, turns, "");
  return LLVMBuildFMul(in->builder, turns,
                       polynomial(in, square, over_turns, FERRY_COUNT(over_turns)), "");
}

/* The distance to the nearest whole turn, with its sign. */
static LLVMValueRef wrap(const struct ferry_intrinsic *in, LLVMValueRef turns) {
  return LLVMBuildFSub(in->builder, turns, ferry_unary(in, FERRY_ROUND_EVEN, turns), "");
}

LLVMValueRef ferry_approximate_sine(const struct ferry_intrinsic *in, LLVMValueRef turns) {
  turns = wrap(in, turns);
  LLVMValueRef size = ferry_unary(in, FERRY_FABS, turns);
  LLVMValueRef mirrored = LLVMBuildFSub(in->builder, number(in, 0.5), size, "");
  size = LLVMBuildSelect(in->builder, compare(in, size, LLVMRealOGT, 0.25), mirrored, size, "");
  return ferry_apply(in, "llvm.copysign", FERRY_VALUES(sine_near_zero(in, size), turns));
}

LLVMValueRef ferry_approximate_cosine(const struct ferry_intrinsic *in, LLVMValueRef turns) {
  LLVMValueRef size = ferry_unary(in, FERRY_FABS, wrap(in, turns));
  return sine_near_zero(in, LLVMBuildFSub(in->builder, number(in, 0.25), size, ""));
}
