/* CUDA's and HIP's fast forms, such as __expf, as the vendors' programming guides define them. */
#include "hardware.h"

INLINE float rough_quotient(float x, float y) { return x * rough_reciprocal(y); }

#define FAST_FORMS(prefix, exp2, log2, quotient)                                                   \
  float prefix##expf(float x) { return exp2(x * (float)M_LOG2E); }                                 \
  float prefix##exp10f(float x) { return exp2(x * (float)(M_LN10 / M_LN2)); }                      \
  float prefix##logf(float x) { return log2(x) * (float)M_LN2; }                                   \
  float prefix##log2f(float x) { return log2(x); }                                                 \
  float prefix##log10f(float x) { return log2(x) * (float)(M_LN2 / M_LN10); }                      \
  float prefix##powf(float x, float y) { return exp2(y * log2(x)); }                               \
  float prefix##fdividef(float x, float y) { return quotient(x, y); }                              \
  float prefix##tanf(float x) { return quotient(rough_sin(x), rough_cos(x)); }

FAST_FORMS(__nv_fast_, wide_exp2, wide_log2, wide_quotient)
/* For code that flushes subnormal numbers anyway; see compiler/lto/fast_math.c. */
FAST_FORMS(__ferry_flushing_, rough_exp2, rough_log2, rough_quotient)
FORWARD1(float, __ferry_flushing_exp2f, rough_exp2)
FORWARD1(float, __ferry_flushing_rsqrtf, rough_rsqrt)

FORWARD1(float, __nv_fast_sinf, rough_sin)
FORWARD1(float, __nv_fast_cosf, rough_cos)

void __nv_fast_sincosf(float x, float *out_sine, float *out_cosine) {
  *out_sine = rough_sin(x);
  *out_cosine = rough_cos(x);
}

#define OCML(name) FORWARD1(float, __ocml_native_##name##_f32, __nv_fast_##name##f)
OCML(cos)
OCML(exp)
OCML(exp10)
OCML(log)
OCML(log10)
OCML(log2)
OCML(sin)
FORWARD1(float, __ocml_native_sqrt_f32, sqrtf)
