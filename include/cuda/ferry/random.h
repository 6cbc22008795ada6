/* cuRAND's three generators and its distributions, for curand_kernel.h and, as C, for the host's
 * library. The seeding and the order of draws are those of NVIDIA's, so the integers are too. */
#pragma once

#include "../vector_types.h"

#include <math.h>

/* Normal values come in pairs, and a state keeps the second for the next call. */
#define __FERRY_SPARE_NORMALS                                                                      \
  int boxmuller_flag, boxmuller_flag_double;                                                       \
  float boxmuller_extra;                                                                           \
  double boxmuller_extra_double;

/* --- Marsaglia's XORWOW: a shift register of 160 bits, plus a counter. */

typedef struct curandStateXORWOW {
  unsigned d, v[5];
  __FERRY_SPARE_NORMALS
} curandStateXORWOW, curandStateXORWOW_t, curandState, curandState_t;

__FERRY_BOTH void __ferry_xorwow_shift(unsigned v[5]) {
  unsigned t = v[0] ^ v[0] >> 2;
  for (int i = 0; i < 4; i++)
    v[i] = v[i + 1];
  v[4] ^= v[4] << 4 ^ t ^ t << 1;
}

__FERRY_BOTH unsigned __ferry_xorwow_next(curandStateXORWOW *state) {
  __ferry_xorwow_shift(state->v);
  state->d += 362437;
  return state->v[4] + state->d;
}

/* Skips count * 2^power draws. Each bit of `count` picks a polynomial, whose terms say which of the
 * next 160 states add up to the new one. */
static inline __host__ __device__ void __ferry_xorwow_skip(curandStateXORWOW *state,
                                                           unsigned long long count, int power) {
  static const unsigned jumps[][5] = {
#include "random_jumps.h"
  };
  if (power == 0)
    state->d += 362437 * (unsigned)count;
  for (; count; count &= count - 1) {
    const unsigned *terms = jumps[power + __builtin_ctzll(count)];
    unsigned v[5], sum[5] = {0};
    __builtin_memcpy(v, state->v, sizeof v);
    for (int word = 0; word < 5; word++) {
      for (unsigned bits = terms[word], left = 32; left; left--, bits >>= 1) {
        for (int i = 0; i < 5; i++)
          sum[i] ^= v[i] & (0 - (bits & 1));
        __ferry_xorwow_shift(v);
      }
    }
    __builtin_memcpy(state->v, sum, sizeof sum);
  }
}

__FERRY_BOTH void __ferry_xorwow_seed(curandStateXORWOW *state, unsigned long long seed) {
  unsigned low = 1099087573u * ((unsigned)seed ^ 0xaad26b49u);
  unsigned high = 2591861531u * ((unsigned)(seed >> 32) ^ 0xf7dcefddu);
  state->d = 6615241 + low + high;
  state->v[0] = 123456789 + low;
  state->v[1] = 362436069 ^ low;
  state->v[2] = 521288629 + high;
  state->v[3] = 88675123 ^ high;
  state->v[4] = 5783321 + low;
}

enum { __FERRY_XORWOW_SUBSEQUENCE = 67 };

/* --- Philox4x32-10, of Salmon and others: each value of a counter is enciphered to four draws. */

typedef struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  unsigned STATE; /* how many of `output` have been drawn */
  __FERRY_SPARE_NORMALS
} curandStatePhilox4_32_10, curandStatePhilox4_32_10_t;

__FERRY_BOTH uint4 curand_Philox4x32_10(uint4 counter, uint2 key) {
  for (int round = 0; round < 10; round++) {
    unsigned long long low = 0xd2511f53ull * counter.x, high = 0xcd9e8d57ull * counter.z;
    counter = make_uint4((unsigned)(high >> 32) ^ counter.y ^ key.x, (unsigned)high,
                         (unsigned)(low >> 32) ^ counter.w ^ key.y, (unsigned)low);
    key = make_uint2(key.x + 0x9e3779b9, key.y + 0xbb67ae85);
  }
  return counter;
}

/* Skips count * 2^power draws, where `power` is 0, 2 or that of a subsequence. */
__FERRY_BOTH void __ferry_philox_skip(curandStatePhilox4_32_10 *state, unsigned long long count,
                                      int power) {
  unsigned __int128 counter, draws = (unsigned __int128)count + state->STATE;
  __builtin_memcpy(&counter, &state->ctr, sizeof counter);
  counter += power ? (unsigned __int128)count << (power - 2) : draws / 4;
  state->STATE = power ? state->STATE : (unsigned)draws % 4;
  __builtin_memcpy(&state->ctr, &counter, sizeof counter);
  state->output = curand_Philox4x32_10(state->ctr, state->key);
}

/* The word at `index` of four, without an index into memory. */
__FERRY_BOTH unsigned __ferry_word_of(uint4 words, unsigned index) {
  unsigned low = index & 1 ? words.y : words.x, high = index & 1 ? words.w : words.z;
  return index & 2 ? high : low;
}

__FERRY_BOTH unsigned __ferry_philox_next(curandStatePhilox4_32_10 *state) {
  unsigned result = __ferry_word_of(state->output, state->STATE);
  state->STATE = (state->STATE + 1) % 4;
  if (state->STATE == 0)
    __ferry_philox_skip(state, 1, 2);
  return result;
}

/* A skip must follow, which fills `output`. */
__FERRY_BOTH void __ferry_philox_seed(curandStatePhilox4_32_10 *state, unsigned long long seed) {
  state->ctr = make_uint4(0, 0, 0, 0);
  state->key = make_uint2((unsigned)seed, (unsigned)(seed >> 32));
  state->STATE = 0;
}

enum { __FERRY_PHILOX_SUBSEQUENCE = 66 };

/* --- L'Ecuyer's MRG32k3a: the difference of two recurrences of order 3. */

typedef struct curandStateMRG32k3a {
  unsigned s1[3], s2[3];
  __FERRY_SPARE_NORMALS
} curandStateMRG32k3a, curandStateMRG32k3a_t;

#define __FERRY_MRG_MODULUS(second) ((second) ? 4294944443ull : 4294967087ull)

/* The coefficient of the term `index` of a recurrence, where 0 is the oldest. */
__FERRY_BOTH unsigned long long __ferry_mrg_coefficient(int second, int index) {
  if (index == 0)
    return __FERRY_MRG_MODULUS(second) - (second ? 1370589 : 810728);
  if (index == 1)
    return second ? 0 : 1403580;
  return second ? 527612 : 0;
}

__FERRY_BOTH unsigned __ferry_mrg_step(int second, unsigned s[3]) {
  unsigned long long modulus = __FERRY_MRG_MODULUS(second);
  unsigned long long next = (modulus - __ferry_mrg_coefficient(second, 0)) * (modulus - s[0]) +
                            __ferry_mrg_coefficient(second, 1) * s[1] +
                            __ferry_mrg_coefficient(second, 2) * s[2];
  s[0] = s[1];
  s[1] = s[2];
  return s[2] = (unsigned)(next % modulus);
}

/* From 1 to the first modulus. */
__FERRY_BOTH unsigned __ferry_mrg_draw(curandStateMRG32k3a *state) {
  unsigned a = __ferry_mrg_step(0, state->s1), b = __ferry_mrg_step(1, state->s2);
  return a > b ? a - b : a - b + (unsigned)__FERRY_MRG_MODULUS(0);
}

__FERRY_BOTH unsigned __ferry_mrg_next(curandStateMRG32k3a *state) {
  return (unsigned)(__ferry_mrg_draw(state) * 1.000000048662);
}

__FERRY_BOTH double __ferry_mrg_uniform(curandStateMRG32k3a *state) {
  return __ferry_mrg_draw(state) * 2.3283065498378288e-10;
}

/* Squares a polynomial modulo a recurrence's characteristic one. */
__FERRY_BOTH void __ferry_mrg_square(int second, unsigned long long terms[3]) {
  unsigned long long modulus = __FERRY_MRG_MODULUS(second), square[5] = {0};
  for (int i = 0; i < 9; i++)
    square[i / 3 + i % 3] += terms[i / 3] * terms[i % 3] % modulus;
  for (int top = 4; top >= 3; top--)
    for (int i = 0; i < 3; i++)
      square[top - 3 + i] += square[top] % modulus * __ferry_mrg_coefficient(second, i) % modulus;
  for (int i = 0; i < 3; i++)
    terms[i] = square[i] % modulus;
}

/* Takes `count` times the steps that the polynomial `terms` stands for. */
__FERRY_BOTH void __ferry_mrg_jump(int second, unsigned s[3], unsigned long long terms[3],
                                   unsigned long long count) {
  unsigned long long modulus = __FERRY_MRG_MODULUS(second);
  for (; count; count >>= 1, __ferry_mrg_square(second, terms)) {
    if (!(count & 1))
      continue;
    unsigned long long sum[3] = {0};
    for (int term = 0; term < 3; term++, __ferry_mrg_step(second, s))
      for (int i = 0; i < 3; i++)
        sum[i] += terms[term] * s[i] % modulus;
    for (int i = 0; i < 3; i++)
      s[i] = (unsigned)(sum[i] % modulus);
  }
}

enum { __FERRY_MRG_SUBSEQUENCE = 76, __FERRY_MRG_SEQUENCE = 127 };

/* Skips count * 2^power draws. */
static inline __host__ __device__ void __ferry_mrg_skip(curandStateMRG32k3a *state,
                                                        unsigned long long count, int power) {
  /* These are x, and x^(2^76) for each recurrence. */
  unsigned long long first[3] = {0, 1, 0}, second[3] = {0, 1, 0};
  if (power >= __FERRY_MRG_SUBSEQUENCE) {
    const unsigned long long far[2][3] = {{82758667, 1871391091, 4127413238},
                                          {1511326704, 3759209742, 1610795712}};
    __builtin_memcpy(first, far[0], sizeof first);
    __builtin_memcpy(second, far[1], sizeof second);
    power -= __FERRY_MRG_SUBSEQUENCE;
  }
  for (; power; power--) {
    __ferry_mrg_square(0, first);
    __ferry_mrg_square(1, second);
  }
  __ferry_mrg_jump(0, state->s1, first, count);
  __ferry_mrg_jump(1, state->s2, second, count);
}

__FERRY_BOTH void __ferry_mrg_seed(curandStateMRG32k3a *state, unsigned long long seed) {
  unsigned long long low = seed ? (unsigned)seed ^ 0x55555555u : 1;
  unsigned long long high = seed ? seed >> 32 ^ 0xaaaaaaaau : 1;
  for (int i = 0; i < 3; i++) {
    state->s1[i] = (unsigned)(12345 * (i == 1 ? high : low) % __FERRY_MRG_MODULUS(0));
    state->s2[i] = (unsigned)(12345 * (i == 1 ? low : high) % __FERRY_MRG_MODULUS(1));
  }
}

/* --- Distributions. A uniform value may be 1, but never 0. */

#define __FERRY_TWO_PI 6.283185307179586

__FERRY_BOTH float __ferry_uniform(unsigned bits) { return (float)bits * 0x1p-32f + 0x1p-33f; }

__FERRY_BOTH double __ferry_uniform_double(unsigned first, unsigned second) {
  return (double)(first ^ (unsigned long long)second << 21) * 0x1p-53 + 0x1p-54;
}

/* Box and Muller's pair of normal values, from two uniform ones. */
__FERRY_BOTH float2 __ferry_normals(float size, float turn) {
  float radius = sqrtf(-2 * logf(size)), angle = turn * (float)__FERRY_TWO_PI;
  return make_float2(radius * sinf(angle), radius * cosf(angle));
}

__FERRY_BOTH double2 __ferry_normal_doubles(double size, double turn) {
  double radius = sqrt(-2 * log(size)), angle = turn * __FERRY_TWO_PI;
  return make_double2(radius * sin(angle), radius * cos(angle));
}

/* `uniform` draws from `state`. For a small mean this is Knuth's product of uniform values, and for
 * a large one Hoermann's transformed rejection (PTRS). */
__FERRY_BOTH unsigned __ferry_poisson(double mean, double (*uniform)(void *), void *state) {
  if (mean < 64) {
    unsigned count = 0;
    for (double rest = exp(mean) * uniform(state); rest > 1; rest *= uniform(state))
      count++;
    return count;
  }
  double b = 0.931 + 2.53 * sqrt(mean), a = 0.02483 * b - 0.059;
  for (;;) {
    double u = uniform(state) - 0.5, v = uniform(state), edge = 0.5 - fabs(u);
    double count = floor((2 * a / edge + b) * u + mean + 0.43);
    if (edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2))
      return (unsigned)count;
    if (count < 0 || (edge < 0.013 && v > edge))
      continue;
    double hat = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
    if (!(log(hat) > count * log(mean) - mean - lgamma(count + 1)))
      return (unsigned)count;
  }
}
