/* nv_bfloat16 and nv_bfloat162: the upper half of a float. */
#pragma once

#include "ferry/narrow_float.h"

namespace __ferry {

struct bfloat16 {
  __FERRY_BOTH float to_float(unsigned short value) {
    return bits_as<float>((unsigned)value << 16);
  }
  __FERRY_BOTH unsigned short from_float(float value) {
    unsigned bits = bits_as<unsigned>(value);
    return value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }
  __FERRY_BOTH unsigned short fma(unsigned short a, unsigned short b, unsigned short c) {
    return from_float(fma_to_odd(to_float(a), to_float(b), to_float(c)));
  }
};

} // namespace __ferry

#define __FERRY_T __nv_bfloat16
#define __FERRY_T2 __nv_bfloat162
#define __FERRY_RAW __nv_bfloat16_raw
#define __FERRY_FORMAT __ferry::bfloat16
#define __FERRY_BROADCAST __bfloat162bfloat162
#define __FERRY_N(before, after) before##bfloat16##after
#include "ferry/narrow_float.inc"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
