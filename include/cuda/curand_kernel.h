/* cuRAND in kernels: XORWOW, Philox4x32-10, MRG32k3a and Sobol's. The host can call these too. */
#ifndef CURAND_KERNEL_H_ /* programs test for this name */
#define CURAND_KERNEL_H_

#include "curand.h"
#include "ferry/random.h"
#include "ferry/sobol.h"

#ifdef __cplusplus

#define __FERRY_GENERATOR(State, name, subsequence_power)                                          \
  __FERRY_BOTH unsigned curand(State *__state) { return __ferry_##name##_next(__state); }          \
  __FERRY_BOTH void skipahead(unsigned long long __count, State *__state) {                        \
    __ferry_##name##_skip(__state, __count, 0);                                                    \
  }                                                                                                \
  __FERRY_BOTH void curand_init(unsigned long long __seed, unsigned long long __subsequence,       \
                                unsigned long long __offset, State *__state) {                     \
    State __fresh = State();                                                                       \
    __ferry_##name##_seed(&__fresh, __seed);                                                       \
    __ferry_##name##_skip(&__fresh, __subsequence, subsequence_power);                             \
    skipahead(__offset, &__fresh);                                                                 \
    *__state = __fresh;                                                                            \
  }
__FERRY_GENERATOR(curandStateXORWOW, xorwow, __FERRY_XORWOW_SUBSEQUENCE)
__FERRY_GENERATOR(curandStatePhilox4_32_10, philox, __FERRY_PHILOX_SUBSEQUENCE)
__FERRY_GENERATOR(curandStateMRG32k3a, mrg, __FERRY_MRG_SUBSEQUENCE)

#define __FERRY_SKIP(function, State, name, power)                                                 \
  __FERRY_BOTH void function(unsigned long long __count, State *__state) {                         \
    __ferry_##name##_skip(__state, __count, power);                                                \
  }
__FERRY_SKIP(skipahead_sequence, curandStateXORWOW, xorwow, __FERRY_XORWOW_SUBSEQUENCE)
__FERRY_SKIP(skipahead_sequence, curandStatePhilox4_32_10, philox, __FERRY_PHILOX_SUBSEQUENCE)
__FERRY_SKIP(skipahead_subsequence, curandStateMRG32k3a, mrg, __FERRY_MRG_SUBSEQUENCE)
__FERRY_SKIP(skipahead_sequence, curandStateMRG32k3a, mrg, __FERRY_MRG_SEQUENCE)

/* --- Uniform values. */

template <class State> __FERRY_BOTH float curand_uniform(State *__state) {
  return __ferry_uniform(curand(__state));
}
__FERRY_BOTH float curand_uniform(curandStateMRG32k3a *__state) {
  return (float)__ferry_mrg_uniform(__state);
}

template <class State> __FERRY_BOTH double __ferry_fine_uniform(State *__state) {
  unsigned __first = curand(__state);
  return __ferry_uniform_double(__first, curand(__state));
}
__FERRY_BOTH double __ferry_fine_uniform(curandStateMRG32k3a *__state) {
  return __ferry_mrg_uniform(__state);
}

template <class State> __FERRY_BOTH double curand_uniform_double(State *__state) {
  return __ferry_fine_uniform(__state);
}
/* As in NVIDIA's, this one takes a single draw. */
__FERRY_BOTH double curand_uniform_double(curandStatePhilox4_32_10 *__state) {
  return curand(__state) * 0x1p-32 + 0x1p-32;
}

/* --- Normal and log-normal values. */

#define __FERRY_NORMALS(Real, suffix, f, pair, uniform)                                            \
  template <class State> __FERRY_BOTH Real##2 curand_normal2##suffix(State *__state) {             \
    Real __size = uniform(__state);                                                                \
    return pair(__size, uniform(__state));                                                         \
  }                                                                                                \
  template <class State> __FERRY_BOTH Real curand_normal##suffix(State *__state) {                 \
    __state->boxmuller_flag##suffix = !__state->boxmuller_flag##suffix;                            \
    if (!__state->boxmuller_flag##suffix)                                                          \
      return __state->boxmuller_extra##suffix;                                                     \
    Real##2 __pair = curand_normal2##suffix(__state);                                              \
    __state->boxmuller_extra##suffix = __pair.y;                                                   \
    return __pair.x;                                                                               \
  }                                                                                                \
  template <class State>                                                                           \
  __FERRY_BOTH Real curand_log_normal##suffix(State *__state, Real __mean, Real __deviation) {     \
    return exp##f(__mean + __deviation * curand_normal##suffix(__state));                          \
  }                                                                                                \
  template <class State>                                                                           \
  __FERRY_BOTH Real##2 curand_log_normal2##suffix(State *__state, Real __mean, Real __deviation) { \
    Real##2 __pair = curand_normal2##suffix(__state);                                              \
    return make_##Real##2(exp##f(__mean + __deviation * __pair.x),                                 \
                          exp##f(__mean + __deviation * __pair.y));                                \
  }                                                                                                \
  __FERRY_BOTH Real##4 curand_normal4##suffix(curandStatePhilox4_32_10 *__state) {                 \
    Real##2 __low = curand_normal2##suffix(__state), __high = curand_normal2##suffix(__state);     \
    return make_##Real##4(__low.x, __low.y, __high.x, __high.y);                                   \
  }                                                                                                \
  __FERRY_BOTH Real##4 curand_log_normal4##suffix(curandStatePhilox4_32_10 *__state, Real __mean,  \
                                                  Real __deviation) {                              \
    Real##2 __low = curand_log_normal2##suffix(__state, __mean, __deviation);                      \
    Real##2 __high = curand_log_normal2##suffix(__state, __mean, __deviation);                     \
    return make_##Real##4(__low.x, __low.y, __high.x, __high.y);                                   \
  }
__FERRY_NORMALS(float, , f, __ferry_normals, curand_uniform)
__FERRY_NORMALS(double, _double, , __ferry_normal_doubles, __ferry_fine_uniform)

template <class State> __FERRY_BOTH double __ferry_draw_for_poisson(void *__state) {
  return curand_uniform((State *)__state);
}
template <class State> __FERRY_BOTH unsigned curand_poisson(State *__state, double __mean) {
  static_assert(!__is_same(State, curandStateSobol32) && !__is_same(State, curandStateSobol64),
                "ferry does not support Poisson values from Sobol's generators");
  return __ferry_poisson(__mean, __ferry_draw_for_poisson<State>, __state);
}

/* --- Sobol's sequences. Each value takes one point. */

#define __FERRY_QUASI(bits, Word)                                                                  \
  __FERRY_BOTH void curand_init(const Word *__directions, Word __offset,                           \
                                curandStateSobol##bits *__state) {                                 \
    __ferry_sobol##bits##_start(__state, __directions, __offset);                                  \
  }                                                                                                \
  __FERRY_BOTH void skipahead(Word __count, curandStateSobol##bits *__state) {                     \
    __ferry_sobol##bits##_skip(__state, __count);                                                  \
  }                                                                                                \
  __FERRY_BOTH Word curand(curandStateSobol##bits *__state) {                                      \
    return __ferry_sobol##bits##_next(__state);                                                    \
  }                                                                                                \
  __FERRY_BOTH float curand_uniform(curandStateSobol##bits *__state) {                             \
    return __ferry_uniform((unsigned)(curand(__state) >> (bits - 32)));                            \
  }                                                                                                \
  __FERRY_BOTH double curand_uniform_double(curandStateSobol##bits *__state) {                     \
    return __ferry_uniform_of_##bits(curand(__state));                                             \
  }                                                                                                \
  __FERRY_BOTH float curand_normal(curandStateSobol##bits *__state) {                              \
    return (float)__ferry_normal_of_32((unsigned)(curand(__state) >> (bits - 32)));                \
  }                                                                                                \
  __FERRY_BOTH double curand_normal_double(curandStateSobol##bits *__state) {                      \
    return __ferry_normal_of_##bits(curand(__state));                                              \
  }
__FERRY_QUASI(32, unsigned)
__FERRY_QUASI(64, unsigned long long)

/* --- Several values at once, from Philox. Braces fix the order of the draws. */

__FERRY_BOTH uint4 curand4(curandStatePhilox4_32_10 *__state) {
  uint4 __old = __state->output;
  __ferry_philox_skip(__state, 1, 2);
  unsigned __words[4];
  for (unsigned __i = 0, __at = __state->STATE; __i < 4; __i++, __at++)
    __words[__i] = __ferry_word_of(__at < 4 ? __old : __state->output, __at);
  return {__words[0], __words[1], __words[2], __words[3]};
}
__FERRY_BOTH float4 curand_uniform4(curandStatePhilox4_32_10 *__state) {
  uint4 __bits = curand4(__state);
  return {__ferry_uniform(__bits.x), __ferry_uniform(__bits.y), __ferry_uniform(__bits.z),
          __ferry_uniform(__bits.w)};
}
__FERRY_BOTH double2 curand_uniform2_double(curandStatePhilox4_32_10 *__state) {
  uint4 __bits = curand4(__state);
  return {__ferry_uniform_double(__bits.x, __bits.y), __ferry_uniform_double(__bits.z, __bits.w)};
}
__FERRY_BOTH double4 curand_uniform4_double(curandStatePhilox4_32_10 *__state) {
  double2 __low = curand_uniform2_double(__state), __high = curand_uniform2_double(__state);
  return {__low.x, __low.y, __high.x, __high.y};
}
__FERRY_BOTH uint4 curand_poisson4(curandStatePhilox4_32_10 *__state, double __mean) {
  return {curand_poisson(__state, __mean), curand_poisson(__state, __mean),
          curand_poisson(__state, __mean), curand_poisson(__state, __mean)};
}

#endif

#define __FERRY_NO_GENERATOR(name)                                                                 \
  typedef int curandState##name __FERRY_LEFT_OUT("cuRAND's generator " #name);                     \
  typedef int curandState##name##_t __FERRY_LEFT_OUT("cuRAND's generator " #name);
__FERRY_NO_GENERATOR(Mtgp32)
__FERRY_NO_GENERATOR(ScrambledSobol32)
__FERRY_NO_GENERATOR(ScrambledSobol64)

#endif
