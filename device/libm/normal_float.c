/* The error function and its relatives for floats, without branches (see exponential.c). */
#include "coefficients.h"
#include "exponential.h"

/* Beyond 4, erf rounds to 1. */
float erff(float x) {
  float size = ABS(x), bounded = fminf(size, 4);
  float near = FMA(size, POLYNOMIAL(x * x, erff_near), size);
  float far = 1 - rough_exp2(bounded * POLYNOMIAL(bounded, erff_far));
  return COPYSIGN(size >= 1 ? far : near, x);
}

/* factor * erfc(x) for x >= 0, given x^2 as the exact product a * b. The result is sensitive only
 * to the rounding of that square. */
INLINE float scaled_erfc(float x, float a, float b, float factor) {
  float q = near_quotient(x - 2, x + 2);
  float half_scaled = FMA(POLYNOMIAL(q, erfcxf_tail), 0.5f * factor, 0.5f * factor);
  float scaled = near_quotient(half_scaled, x + 0.5f);
  float square = a * b;
  return scaled_power_of_e(-square, 1) * FMA(scaled, FMA(-a, b, square), scaled);
}

float erfcf(float x) {
  float size = ABS(x) > 11 ? 11 : ABS(x), tail = scaled_erfc(size, size, size, 1);
  return x < 0 ? 2 - tail : tail;
}

float normcdff(float x) {
  float size = ABS(x) > 15 ? 15 : ABS(x);
  float tail = scaled_erfc(size * (float)M_SQRT1_2, size, 0.5f * size, 0.5f);
  return x > 0 ? 1 - tail : tail;
}

/* erfinv(y), given 1 - y^2, which the caller can compute without cancellation. */
INLINE float invert_erf(float y, float one_less_square) {
  float w = -logf(one_less_square), root = near_sqrt(w);
  float near = y * POLYNOMIAL(w - 2.5f, erfinvf_near);
  float far = root * POLYNOMIAL(rough_rsqrt(w) - 0.25f, erfinvf_far);
  far = COPYSIGN(w == INFINITY ? w : far, y);
  return w < 5 ? near : far;
}

float erfinvf(float y) { return invert_erf(y, FMA(-y, y, 1.0f)); }
float erfcinvf(float y) { return invert_erf(1 - y, y * (2 - y)); }
float normcdfinvf(float p) { return 0 - (float)M_SQRT2 * erfcinvf(2 * p); }
