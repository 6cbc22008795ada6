/* 8-bit floats: E4M3 and E5M2, and the scaling factor E8M0. They convert, but do no arithmetic. */
#ifndef __CUDA_FP8_H__ /* programs test for this name */
#define __CUDA_FP8_H__

#include "cuda_bf16.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus
#define __CUDA_FP8_TYPES_EXIST__

namespace __ferry {

/* The code of a value's magnitude, in a format with subnormals and no upper limit. */
__FERRY_BOTH unsigned tiny_code(float value, int fraction_bits, int bias, bool truncates = false) {
  const unsigned dropped = 23 - fraction_bits, rebias = (127 - bias) << 23;
  unsigned rest = bits_as<unsigned>(value) & 0x7fffffff;
  if (rest < rebias + (1 << 23)) {
    float units = bits_as<float>(rest) * (1 << (bias - 1 + fraction_bits));
    return (unsigned)(truncates ? units : __builtin_rintf(units));
  }
  unsigned half = truncates ? 0 : (1 << (dropped - 1)) - 1 + (rest >> dropped & 1);
  return (rest - rebias + half) >> dropped;
}

/* The other way. In a half's places the code lacks some of the exponent, and the product that adds
 * it also mends subnormals. */
__FERRY_BOTH __half tiny_value(bool negative, unsigned code, int fraction_bits, int bias) {
  __half unscaled = __ushort_as_half(negative << 15 | code << (10 - fraction_bits));
  return __hmul_rn(unscaled, __float2half(1 << (15 - bias)));
}

/* E4M3 has no infinity, and uses that exponent for numbers up to 448. */
__FERRY_BOTH unsigned char to_fp8(float value, __nv_saturation_t saturation,
                                  __nv_fp8_interpretation_t format) {
  if (value != value)
    return 0x7f;
  unsigned largest = format == __NV_E4M3 ? 0x7e : 0x7b;
  unsigned code = format == __NV_E4M3 ? tiny_code(value, 3, 7) : tiny_code(value, 2, 15);
  if (code > largest)
    code = saturation == __NV_SATFINITE ? largest : largest + 1;
  return (bits_as<unsigned>(value) >> 24 & 0x80) | code;
}

__FERRY_BOTH unsigned short to_fp8x2(float low, float high, __nv_saturation_t saturation,
                                     __nv_fp8_interpretation_t format) {
#if __FERRY_SM >= 900
  if (saturation == __NV_SATFINITE) {
    unsigned short pair;
    if (format == __NV_E4M3)
      asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
    else
      asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
    return pair;
  }
#endif
  return to_fp8(low, saturation, format) | to_fp8(high, saturation, format) << 8;
}

__FERRY_BOTH __half fp8_to_half(unsigned char code, __nv_fp8_interpretation_t format) {
  if ((code & 0x7f) > (format == __NV_E4M3 ? 0x7e : 0x7c))
    return CUDART_NAN_FP16;
  return format == __NV_E5M2 ? __ushort_as_half(code << 8)
                             : tiny_value(code >> 7, code & 0x7f, 3, 7);
}

/* E8M0 is a float's exponent alone. It has no sign, no zero and no infinity. */
__FERRY_BOTH unsigned char to_e8m0(float value, __nv_saturation_t saturation,
                                   cudaRoundMode rounding) {
  unsigned rest = bits_as<unsigned>(value) & 0x7fffffff;
  if (rest > 0x7f800000)
    return 0xff;
  if (rest <= 0x400000)
    return 0;
  unsigned code = (rest + (rounding == cudaRoundPosInf ? 0x7fffff : 0)) >> 23;
  return code == 0xff && saturation == __NV_SATFINITE ? 0xfe : code;
}

__FERRY_BOTH __nv_bfloat16 e8m0_to_bfloat16(unsigned char code) {
  if (code == 0xff)
    return CUDART_NAN_BF16;
  return __ushort_as_bfloat16(code ? code << 7 : 0x40);
}

/* What the types below need of a format. */
template <__nv_fp8_interpretation_t Format> struct fp8 {
  __FERRY_BOTH unsigned short encode(float low, float high) {
    return to_fp8x2(low, high, __NV_SATFINITE, Format);
  }
  __FERRY_BOTH float decode(unsigned char code) { return __half2float(fp8_to_half(code, Format)); }
};

struct e8m0 {
  __FERRY_BOTH unsigned short encode(float low, float high) {
    return to_e8m0(low, __NV_SATFINITE, cudaRoundPosInf) |
           to_e8m0(high, __NV_SATFINITE, cudaRoundPosInf) << 8;
  }
  __FERRY_BOTH float decode(unsigned char code) { return __bfloat162float(e8m0_to_bfloat16(code)); }
};

/* Any source, as a float that rounds to 8 bits as the source would. */
template <class Number> __FERRY_BOTH if_number<Number, float> fp8_source(Number value) {
  return round_to_odd(value);
}
__FERRY_BOTH float fp8_source(__half value) { return __half2float(value); }
__FERRY_BOTH float fp8_source(__nv_bfloat16 value) { return __bfloat162float(value); }
__FERRY_BOTH float fp8_source(__half_raw value) { return __half2float(value); }
__FERRY_BOTH float fp8_source(__nv_bfloat16_raw value) { return __bfloat162float(value); }

} // namespace __ferry

/* --- Conversions of raw bits. */

/* `shift` is the place of a pair's second part, and the two settings are for __ferry::to_TARGET. */
#define __FERRY_TINY_CONVERSION(name, Source, pair_name, Pair, target, Packed, shift, First,       \
                                Second)                                                            \
  __FERRY_BOTH __nv_fp8_storage_t __nv_cvt_##name##_to_##target(Source __a, First __first,         \
                                                                Second __second) {                 \
    return __ferry::to_##target(__ferry::fp8_source(__a), __first, __second);                      \
  }                                                                                                \
  __FERRY_BOTH Packed __nv_cvt_##pair_name##_to_##target##x2(Pair __a, First __first,              \
                                                             Second __second) {                    \
    return __nv_cvt_##name##_to_##target(Source{__a.x}, __first, __second) |                       \
           __nv_cvt_##name##_to_##target(Source{__a.y}, __first, __second) << shift;               \
  }
#define __FERRY_TINY_CONVERSIONS(bfloat_pair_name, ...)                                            \
  __FERRY_TINY_CONVERSION(double, double, double2, double2, __VA_ARGS__)                           \
  __FERRY_TINY_CONVERSION(float, float, float2, float2, __VA_ARGS__)                               \
  __FERRY_TINY_CONVERSION(halfraw, __half_raw, halfraw2, __half2_raw, __VA_ARGS__)                 \
  __FERRY_TINY_CONVERSION(bfloat16raw, __nv_bfloat16_raw, bfloat_pair_name, __nv_bfloat162_raw,    \
                          __VA_ARGS__)
__FERRY_TINY_CONVERSIONS(bfloat16raw2, fp8, __nv_fp8x2_storage_t, 8, __nv_saturation_t,
                         __nv_fp8_interpretation_t)
__FERRY_TINY_CONVERSIONS(bfloat162raw, e8m0, __nv_fp8x2_storage_t, 8, __nv_saturation_t,
                         cudaRoundMode)

__FERRY_BOTH __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t __a,
                                                __nv_fp8_interpretation_t __format) {
  return __ferry::fp8_to_half(__a, __format);
}
__FERRY_BOTH __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t __a,
                                                    __nv_fp8_interpretation_t __format) {
  return __half2(__ferry::fp8_to_half(__a, __format), __ferry::fp8_to_half(__a >> 8, __format));
}
__FERRY_BOTH __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t __a) {
  return __ferry::e8m0_to_bfloat16(__a);
}
__FERRY_BOTH __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t __a) {
  return __nv_bfloat162(__ferry::e8m0_to_bfloat16(__a), __ferry::e8m0_to_bfloat16(__a >> 8));
}

/* --- The types. Every conversion is explicit, and those to them saturate. */

#define __FERRY_TINY_TYPES(size, suffix, Format, shift)                                            \
  struct __nv_##size##_##suffix {                                                                  \
    __nv_##size##_storage_t __x;                                                                   \
    __nv_##size##_##suffix() = default;                                                            \
    template <class Source, class = decltype(__ferry::fp8_source(Source()))>                       \
    __FERRY_MEMBER explicit __nv_##size##_##suffix(Source __a)                                     \
        : __x(Format::encode(__ferry::fp8_source(__a), 0)) {}                                      \
    __FERRY_MEMBER explicit operator float() const { return Format::decode(__x); }                 \
    __FERRY_MEMBER explicit operator double() const { return Format::decode(__x); }                \
    __FERRY_MEMBER explicit operator __half() const { return __float2half(Format::decode(__x)); }  \
    __FERRY_MEMBER explicit operator __nv_bfloat16() const {                                       \
      return __float2bfloat16(Format::decode(__x));                                                \
    }                                                                                              \
    template <class Integer, __ferry::if_integer<Integer> = 0>                                     \
    __FERRY_MEMBER explicit operator Integer() const {                                             \
      return __ferry::saturate<Integer>(Format::decode(__x));                                      \
    }                                                                                              \
  };                                                                                               \
  struct __nv_##size##x2_##suffix {                                                                \
    __nv_##size##x2_storage_t __x;                                                                 \
    __nv_##size##x2_##suffix() = default;                                                          \
    template <class Pair, class = decltype(Pair().y)>                                              \
    __FERRY_MEMBER explicit __nv_##size##x2_##suffix(Pair __a)                                     \
        : __x(Format::encode(__ferry::fp8_source(__a.x), __ferry::fp8_source(__a.y))) {}           \
    __FERRY_MEMBER explicit operator float2() const {                                              \
      return make_float2(Format::decode(__x), Format::decode(__x >> shift));                       \
    }                                                                                              \
    __FERRY_MEMBER explicit operator __half2() const { return __float22half2_rn(float2(*this)); }  \
    __FERRY_MEMBER explicit operator __nv_bfloat162() const {                                      \
      return __float22bfloat162_rn(float2(*this));                                                 \
    }                                                                                              \
  };                                                                                               \
  struct __nv_##size##x4_##suffix {                                                                \
    __nv_##size##x4_storage_t __x;                                                                 \
    __nv_##size##x4_##suffix() = default;                                                          \
    template <class Pair>                                                                          \
    __FERRY_MEMBER explicit __nv_##size##x4_##suffix(Pair __low, Pair __high)                      \
        : __x(__nv_##size##x2_##suffix(__low).__x | (unsigned)__nv_##size##x2_##suffix(__high).__x \
                                                        << 2 * shift) {}                           \
    template <class Four, class = decltype(Four().w)>                                              \
    __FERRY_MEMBER explicit __nv_##size##x4_##suffix(Four __a)                                     \
        : __nv_##size##x4_##suffix(make_double2(__a.x, __a.y), make_double2(__a.z, __a.w)) {}      \
    __FERRY_MEMBER explicit operator float4() const {                                              \
      return make_float4(Format::decode(__x), Format::decode(__x >> shift),                        \
                         Format::decode(__x >> 2 * shift), Format::decode(__x >> 3 * shift));      \
    }                                                                                              \
  };
__FERRY_TINY_TYPES(fp8, e4m3, __ferry::fp8<__NV_E4M3>, 8)
__FERRY_TINY_TYPES(fp8, e5m2, __ferry::fp8<__NV_E5M2>, 8)
__FERRY_TINY_TYPES(fp8, e8m0, __ferry::e8m0, 8)

#endif
#endif
