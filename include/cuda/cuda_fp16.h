/* half and half2: IEEE 754 binary16. */
#pragma once

#include "ferry/narrow_float.h"

namespace __ferry {

struct binary16 {
#ifdef __FERRY_DEVICE_PASS__
  typedef unsigned short bits;
  __FERRY_BOTH float to_float(bits value) { return bits_as<_Float16>(value); }
  __FERRY_BOTH bits from_float(float value) { return bits_as<bits>((_Float16)value); }
  __FERRY_BOTH bits fma(bits a, bits b, bits c) {
    return bits_as<bits>(
        __builtin_fmaf16(bits_as<_Float16>(a), bits_as<_Float16>(b), bits_as<_Float16>(c)));
  }
#else
  /* Not every host compiler has _Float16. The exponents' biases differ by 112. */
  __FERRY_BOTH float to_float(unsigned short value) {
    unsigned sign = (value & 0x8000u) << 16, rest = (value & 0x7fffu) << 13;
    float magnitude = rest >= 0x0f800000 ? bits_as<float>(rest | 0x7f800000)
                      : rest < 0x800000  ? (float)(value & 0x3ff) / (1 << 24)
                                         : bits_as<float>(rest + (112 << 23));
    return bits_as<float>(bits_as<unsigned>(magnitude) | sign);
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
  __FERRY_BOTH unsigned short fma(unsigned short a, unsigned short b, unsigned short c) {
    return from_float(fma_to_odd(to_float(a), to_float(b), to_float(c)));
  }
#endif
};

} // namespace __ferry

#define __FERRY_T __half
#define __FERRY_T2 __half2
#define __FERRY_RAW __half_raw
#define __FERRY_FORMAT __ferry::binary16
#define __FERRY_BROADCAST __half2half2
#define __FERRY_N(before, after) before##half##after
#include "ferry/narrow_float.inc"

typedef __half half, __nv_half;
typedef __half2 half2, __nv_half2;
