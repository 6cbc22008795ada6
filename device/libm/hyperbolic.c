/* The hyperbolic functions of floats and their inverses, without branches (see exponential.c). */
#include "coefficients.h"
#include "exponential.h"

float coshf(float x) {
  float half = scaled_power_of_e(ABS(x), 0.5f);
  return FMA(rough_reciprocal(half), 0.25f, half);
}

float sinhf(float x) {
  float size = ABS(x), square = x * x, half = scaled_power_of_e(size, 0.5f);
  float near = FMA(size * square, POLYNOMIAL(square, sinhf_tail), size);
  float far = FMA(rough_reciprocal(half), -0.25f, half);
  return COPYSIGN(size < 1 ? near : far, x);
}

float tanhf(float x) {
  float size = ABS(x), square = x * x;
  float near = FMA(size * square, POLYNOMIAL(square, tanhf_tail), size);
  float far = FMA(rough_reciprocal(rough_exp2(size * (float)(2 * M_LOG2E)) + 1), -2.0f, 1.0f);
  return COPYSIGN(size < 0.625f ? near : far, x);
}

/* log(x + root), where `less_one` is x + root - 1. For a huge x, whose square may have overflowed,
 * the root is x itself. */
INLINE float log_of_sum(float x, float less_one) {
  bool huge = x > 0x1p30f;
  return log1pf(huge ? x : less_one) + (huge ? (float)M_LN2 : 0);
}

float asinhf(float x) {
  float size = ABS(x), root = near_sqrt(FMA(x, x, 1.0f));
  return COPYSIGN(log_of_sum(size, FMA(size, near_quotient(size, 1 + root), size)), x);
}

float acoshf(float x) {
  float less_one = x - 1;
  return x < 1 ? NAN : log_of_sum(x, less_one + near_sqrt(FMA(less_one, x, less_one)));
}

float atanhf(float x) {
  float size = ABS(x), result = 0.5f * log1pf(near_quotient(2 * size, 1 - size));
  float beyond = size == 1 ? INFINITY : NAN;
  return COPYSIGN(size < 1 ? result : beyond, x);
}
