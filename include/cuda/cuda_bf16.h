/* nv_bfloat16 and nv_bfloat162: the upper half of a float. */
#ifndef __CUDA_BF16_H__ /* programs test for this name */
#define __CUDA_BF16_H__

#include "cuda_fp16.h"

typedef struct __align__(2) __nv_bfloat16_raw {
  unsigned short x;
} __nv_bfloat16_raw;

typedef struct __align__(4) __nv_bfloat162_raw {
  unsigned short x, y;
} __nv_bfloat162_raw;

#ifdef __cplusplus
#define __CUDA_BF16_TYPES_EXIST__

namespace __ferry {

struct bfloat16 {
  __FERRY_BOTH float to_float(unsigned short value) {
    return bits_as<float>((unsigned)value << 16);
  }
#if __FERRY_SM >= 800
  typedef __bf16 real;
  __FERRY_BOTH unsigned short from_float(float value) {
    return bits_as<unsigned short>((real)value);
  }
#else
  __FERRY_BOTH unsigned short from_float(float value) {
    unsigned bits = bits_as<unsigned>(value);
    return value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }
#endif
};

} // namespace __ferry

#define __FERRY_T __nv_bfloat16
#define __FERRY_T2 __nv_bfloat162
#define __FERRY_RAW __nv_bfloat16_raw
#define __FERRY_RAW2 __nv_bfloat162_raw
#define __FERRY_FORMAT bfloat16
#define __FERRY_BROADCAST __bfloat162bfloat162
#define __FERRY_N(before, after) before##bfloat16##after
#if __FERRY_SM >= 800
#define __FERRY_NATIVE
#endif
#if __FERRY_SM >= 900
#define __FERRY_ATOMIC_TYPE "bf16"
#endif
#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __FERRY_NO_CONVERSIONS
#endif
#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
#define __FERRY_NO_OPERATORS
#endif
#ifdef __CUDA_NO_BFLOAT162_OPERATORS__
#define __FERRY_NO_PAIR_OPERATORS
#endif
#include "ferry/narrow_float.inc"

#ifndef CUDA_NO_BFLOAT16
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#endif

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)

#endif
#endif
