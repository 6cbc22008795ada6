/* 4-bit floats: E2M1. They have no infinity and no NaN, and a pair fills a byte. */
#ifndef __CUDA_FP4_H__ /* programs test for this name */
#define __CUDA_FP4_H__

#include "cuda_fp6.h"

typedef __nv_fp8_storage_t __nv_fp4_storage_t, __nv_fp4x2_storage_t;
typedef __nv_fp8x2_storage_t __nv_fp4x4_storage_t;
typedef enum __nv_fp4_interpretation_t { __NV_E2M1 } __nv_fp4_interpretation_t;

#ifdef __cplusplus
#define __CUDA_FP4_TYPES_EXIST__

namespace __ferry {

typedef finite_format<4, 1, 1, 4> e2m1;

__FERRY_BOTH unsigned char to_fp4(float value, __nv_fp4_interpretation_t, cudaRoundMode rounding) {
  return e2m1::round(value, rounding);
}

} // namespace __ferry

__FERRY_TINY_CONVERSIONS(bfloat16raw2, fp4, __nv_fp4x2_storage_t, 4, __nv_fp4_interpretation_t,
                         cudaRoundMode)

__FERRY_BOTH __half_raw __nv_cvt_fp4_to_halfraw(__nv_fp4_storage_t __a, __nv_fp4_interpretation_t) {
  return __ferry::e2m1::to_half(__a);
}
__FERRY_BOTH __half2_raw __nv_cvt_fp4x2_to_halfraw2(__nv_fp4x2_storage_t __a,
                                                    __nv_fp4_interpretation_t) {
  return __half2(__ferry::e2m1::to_half(__a), __ferry::e2m1::to_half(__a >> 4));
}

__FERRY_TINY_TYPES(fp4, e2m1, __ferry::e2m1, 4)

#endif
#endif
