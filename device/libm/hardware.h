/* The GPUs' own approximations, each one instruction. They take subnormal operands for zero and
 * give zero for subnormal results. NVIDIA's are good to 2 ulp and AMD's to 1, but sine, cosine and
 * NVIDIA's logarithm near 1 are only good to about 2^-21 in absolute terms. */
#pragma once

#include "internal.h"

#ifdef __NVPTX__
INLINE float rough_exp2(float x) { return __nvvm_ex2_approx_ftz_f(x); }
INLINE float rough_log2(float x) { return __nvvm_lg2_approx_ftz_f(x); }
INLINE float rough_reciprocal(float x) { return __nvvm_rcp_approx_ftz_f(x); }
INLINE float rough_rsqrt(float x) { return __nvvm_rsqrt_approx_ftz_f(x); }
INLINE float rough_sin(float x) { return __nvvm_sin_approx_f(x); }
INLINE float rough_cos(float x) { return __nvvm_cos_approx_f(x); }
#else
INLINE float rough_exp2(float x) { return __builtin_amdgcn_exp2f(x); }
INLINE float rough_log2(float x) { return __builtin_amdgcn_logf(x); }
INLINE float rough_reciprocal(float x) { return __builtin_amdgcn_rcpf(x); }
INLINE float rough_rsqrt(float x) { return __builtin_amdgcn_rsqf(x); }
INLINE float rough_sin(float x) { return __builtin_amdgcn_sinf(x * (float)(M_1_PI / 2)); }
INLINE float rough_cos(float x) { return __builtin_amdgcn_cosf(x * (float)(M_1_PI / 2)); }
#endif

/* The same over the whole range, subnormal numbers included. NVIDIA's assembler adds the scaling
 * with fewer instructions than a compiler can. */
#ifdef __NVPTX__
INLINE float wide_exp2(float x) { return __nvvm_ex2_approx_f(x); }
INLINE float wide_log2(float x) { return __nvvm_lg2_approx_f(x); }
INLINE float wide_rsqrt(float x) { return __nvvm_rsqrt_approx_f(x); }
INLINE float wide_quotient(float x, float y) { return __nvvm_div_approx_f(x, y); }
#else
INLINE float wide_exp2(float x) {
  bool tiny = x < FLT_MIN_EXP - 1;
  return rough_exp2(x + (tiny ? 64 : 0)) * (tiny ? 0x1p-64f : 1);
}
INLINE float wide_log2(float x) {
  bool tiny = x < FLT_MIN;
  return rough_log2(x * (tiny ? 0x1p24f : 1)) - (tiny ? 24 : 0);
}
INLINE float wide_rsqrt(float x) {
  bool tiny = x < FLT_MIN;
  return rough_rsqrt(x * (tiny ? 0x1p24f : 1)) * (tiny ? 0x1p12f : 1);
}
INLINE float wide_quotient(float x, float y) {
  float scale = ABS(y) < FLT_MIN ? 0x1p24f : 1;
  return x * scale * rough_reciprocal(y * scale);
}
#endif

/* One of Newton's steps makes these nearly as good as a division or a root, for normal numbers. */
INLINE float near_quotient(float x, float y) {
  float inverse = rough_reciprocal(y), quotient = x * inverse;
  return FMA(FMA(-quotient, y, x), inverse, quotient);
}

/* Also right for 0, but not for other numbers below 2^-70. */
INLINE float near_sqrt(float x) {
  float inverse = rough_rsqrt(x + 0x1p-100f), root = x * inverse;
  return FMA(FMA(-root, root, x), 0.5f * inverse, root);
}
