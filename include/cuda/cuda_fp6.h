/* 6-bit floats: E2M3 and E3M2. They have no infinity and no NaN. */
#ifndef __CUDA_FP6_H__ /* programs test for this name */
#define __CUDA_FP6_H__

#include "cuda_fp8.h"

typedef __nv_fp8_storage_t __nv_fp6_storage_t;
typedef __nv_fp8x2_storage_t __nv_fp6x2_storage_t;
typedef __nv_fp8x4_storage_t __nv_fp6x4_storage_t;
typedef enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 } __nv_fp6_interpretation_t;

#ifdef __cplusplus
#define __CUDA_FP6_TYPES_EXIST__

namespace __ferry {

/* A format in which every code is a number. `Shift` is the place of a pair's second part. */
template <int Bits, int FractionBits, int Bias, int Shift> struct finite_format {
  enum { sign = 1 << (Bits - 1), largest = sign - 1 };
  __FERRY_BOTH unsigned char round(float value, cudaRoundMode rounding) {
    if (value != value)
      return largest;
    unsigned code = tiny_code(value, FractionBits, Bias, rounding == cudaRoundZero);
    return (bits_as<unsigned>(value) >> 31) * sign | (code < largest ? code : (unsigned)largest);
  }
  __FERRY_BOTH __half to_half(unsigned char code) {
    return tiny_value(code & sign, code & largest, FractionBits, Bias);
  }
  __FERRY_BOTH unsigned short encode(float low, float high) {
    return round(low, cudaRoundNearest) | round(high, cudaRoundNearest) << Shift;
  }
  __FERRY_BOTH float decode(unsigned char code) { return __half2float(to_half(code)); }
};

typedef finite_format<6, 3, 1, 8> e2m3;
typedef finite_format<6, 2, 3, 8> e3m2;

__FERRY_BOTH unsigned char to_fp6(float value, __nv_fp6_interpretation_t format,
                                  cudaRoundMode rounding) {
  return format == __NV_E2M3 ? e2m3::round(value, rounding) : e3m2::round(value, rounding);
}

} // namespace __ferry

__FERRY_TINY_CONVERSIONS(bfloat16raw2, fp6, __nv_fp6x2_storage_t, 8, __nv_fp6_interpretation_t,
                         cudaRoundMode)

__FERRY_BOTH __half_raw __nv_cvt_fp6_to_halfraw(__nv_fp6_storage_t __a,
                                                __nv_fp6_interpretation_t __format) {
  return __format == __NV_E2M3 ? __ferry::e2m3::to_half(__a) : __ferry::e3m2::to_half(__a);
}
__FERRY_BOTH __half2_raw __nv_cvt_fp6x2_to_halfraw2(__nv_fp6x2_storage_t __a,
                                                    __nv_fp6_interpretation_t __format) {
  return {__nv_cvt_fp6_to_halfraw(__a, __format).x, __nv_cvt_fp6_to_halfraw(__a >> 8, __format).x};
}

__FERRY_TINY_TYPES(fp6, e2m3, __ferry::e2m3, 8)
__FERRY_TINY_TYPES(fp6, e3m2, __ferry::e3m2, 8)

#endif
#endif
