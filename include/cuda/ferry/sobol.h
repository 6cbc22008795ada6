/* Sobol's quasirandom sequences, for curand_kernel.h and, as C, for the host's library. */
#pragma once

#include "random.h"

/* Point i is the sum of the direction numbers that the bits of i's Gray code name. */
#define __FERRY_SOBOL(bits, Word)                                                                  \
  typedef struct curandStateSobol##bits {                                                          \
    Word i, x, c;                                                                                  \
    Word direction_vectors[bits];                                                                  \
  } curandStateSobol##bits, curandStateSobol##bits##_t;                                            \
  __FERRY_BOTH void __ferry_sobol##bits##_skip(curandStateSobol##bits *state, Word count) {        \
    state->i += count;                                                                             \
    state->x = 0;                                                                                  \
    for (Word code = state->i ^ state->i >> 1; code; code &= code - 1)                             \
      state->x ^= state->direction_vectors[__builtin_ctzll(code)];                                 \
  }                                                                                                \
  __FERRY_BOTH void __ferry_sobol##bits##_start(curandStateSobol##bits *state,                     \
                                                const Word *directions, Word offset) {             \
    state->i = state->c = 0;                                                                       \
    for (int i = 0; i < bits; i++)                                                                 \
      state->direction_vectors[i] = directions[i];                                                 \
    __ferry_sobol##bits##_skip(state, offset);                                                     \
  }                                                                                                \
  __FERRY_BOTH Word __ferry_sobol##bits##_next(curandStateSobol##bits *state) {                    \
    Word point = state->x;                                                                         \
    state->i++;                                                                                    \
    state->x ^= state->direction_vectors[state->i ? __builtin_ctzll(state->i) : bits - 1];         \
    return point;                                                                                  \
  }
__FERRY_SOBOL(32, unsigned)
__FERRY_SOBOL(64, unsigned long long)

__FERRY_BOTH double __ferry_uniform_of_32(unsigned bits) { return bits * 0x1p-32 + 0x1p-32; }
__FERRY_BOTH double __ferry_uniform_of_64(unsigned long long bits) {
  return (double)(bits >> 11) * 0x1p-53 + 0x1p-54;
}

/* Box and Muller's method would spoil a sequence's even spread, so normal values invert the
 * distribution. This gives the one that has `tail` of it below, for a tail of at most a half.
 * Newton's method on the logarithm converges from any start, as that is concave. */
__FERRY_BOTH double __ferry_normal_below(double tail) {
  double x = -sqrt(-2 * log(2 * tail));
  for (int step = 0; step < 6; step++) {
    double below = erfc(-x * 0.7071067811865476) / 2;
    x -= log(below / tail) * below * 2.5066282746310007 * exp(x * x / 2);
  }
  return x;
}

__FERRY_BOTH double __ferry_normal_of_32(unsigned bits) {
  double value = __ferry_normal_below((bits >> 31 ? ~bits : bits) * 0x1p-32 + 0x1p-33);
  return bits >> 31 ? -value : value;
}

__FERRY_BOTH double __ferry_normal_of_64(unsigned long long bits) {
  double value = __ferry_normal_below(__ferry_uniform_of_64(bits >> 63 ? ~bits : bits));
  return bits >> 63 ? -value : value;
}
