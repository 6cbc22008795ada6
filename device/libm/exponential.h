/* The exponential of a float, for the functions that are built on it. */
#pragma once

#include "hardware.h"

/* Adding this rounds a small number to an integer, and leaves that in the low bits. */
static const float rounder_f = 0x1.8p23f;

/* factor * base^x as factor * 2^n * 2^f, where log2(base) is high + low. The exponent n stays that
 * of a normal number, and f takes the rest, which brings the product down to the subnormals and up
 * to infinity. `low` must be positive, or an infinite x would give a NaN. */
INLINE float power_of_base(float x, float high, float low, float factor) {
  const float biased = rounder_f + (FLT_MAX_EXP - 1);
  float rounded = fminf(fmaxf(FMA(x, high, biased), rounder_f + 1), rounder_f + 254);
  float f = FMA(x, low, FMA(x, high, biased - rounded));
  return rough_exp2(f) * (float_from(float_bits(rounded) << 23) * factor);
}

INLINE float scaled_power_of_e(float x, float factor) {
  return power_of_base(x, 0x1.715476p0f, 0x1.4ae0cp-26f, factor);
}
