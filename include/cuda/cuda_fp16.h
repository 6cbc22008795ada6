/* half and half2: IEEE 754 binary16. */
#ifndef __CUDA_FP16_H__ /* programs test for this name */
#define __CUDA_FP16_H__

#include "vector_types.h"

typedef struct __align__(2) __half_raw {
  unsigned short x;
} __half_raw, __nv_half_raw;

typedef struct __align__(4) __half2_raw {
  unsigned short x, y;
} __half2_raw, __nv_half2_raw;

#ifdef __cplusplus
#define __CUDA_FP16_TYPES_EXIST__

#include "ferry/narrow_float.h"

namespace __ferry {

struct binary16 {
#ifdef __FERRY_DEVICE_PASS__
  typedef _Float16 real;
  __FERRY_BOTH float to_float(unsigned short value) { return bits_as<real>(value); }
  __FERRY_BOTH unsigned short from_float(float value) {
    return bits_as<unsigned short>((real)value);
  }
#else
  /* Not every host compiler has _Float16. The exponents' biases differ by 112. */
  __FERRY_BOTH float to_float(unsigned short value) {
    unsigned sign = (value & 0x8000u) << 16, rest = (value & 0x7fffu) << 13;
    if (rest > 0x0f800000)
      return bits_as<float>(0x7fffffff);
    if (rest == 0x0f800000)
      return bits_as<float>(sign | 0x7f800000);
    if (rest < 0x800000)
      return bits_as<float>(sign | bits_as<unsigned>((float)(value & 0x3ff) / (1 << 24)));
    return bits_as<float>(sign | (rest + (112 << 23)));
  }
  __FERRY_BOTH unsigned short from_float(float value) {
    unsigned sign = bits_as<unsigned>(value) >> 16 & 0x8000;
    unsigned rest = bits_as<unsigned>(value) & 0x7fffffff;
    if (rest > 0x7f800000)
      return 0x7fff;
    if (rest >= 0x47800000)
      return sign | 0x7c00;
    if (rest < 0x38800000) /* a subnormal, whose unit is the last place of 0.5f */
      return sign | (bits_as<unsigned>(bits_as<float>(rest) + 0.5f) & 0x7ff);
    return sign | (rest - (112 << 23) + 0xfff + (rest >> 13 & 1)) >> 13;
  }
#endif
};

} // namespace __ferry

#define __FERRY_T __half
#define __FERRY_T2 __half2
#define __FERRY_RAW __half_raw
#define __FERRY_RAW2 __half2_raw
#define __FERRY_FORMAT binary16
#define __FERRY_BROADCAST __half2half2
#define __FERRY_N(before, after) before##half##after
#ifdef __FERRY_DEVICE_PASS__
#define __FERRY_NATIVE
#endif
#if __FERRY_SM >= 700
#define __FERRY_ATOMIC_TYPE "f16"
#endif
#if defined(__CUDA_NO_HALF_CONVERSIONS__) || defined(__HIP_NO_HALF_CONVERSIONS__)
#define __FERRY_NO_CONVERSIONS
#endif
#if defined(__CUDA_NO_HALF_OPERATORS__) || defined(__HIP_NO_HALF_OPERATORS__)
#define __FERRY_NO_OPERATORS
#endif
#if defined(__CUDA_NO_HALF2_OPERATORS__) || defined(__HIP_NO_HALF_OPERATORS__)
#define __FERRY_NO_PAIR_OPERATORS
#endif
#include "ferry/narrow_float.inc"

#ifndef CUDA_NO_HALF
typedef __half half, nv_half;
typedef __half2 half2, nv_half2;
#endif
typedef __half __nv_half;
typedef __half2 __nv_half2;

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

#endif
#endif
