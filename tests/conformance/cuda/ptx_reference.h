// What the PTX manual says, on the host, for ptx_instructions.def. Reals are doubles here.
#pragma once

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <cstring>

typedef uint64_t u64;
typedef int64_t s64;
typedef uint32_t u32;
typedef int32_t s32;
typedef __int128 wide;

// Part `index` of a value, with or without its sign.
static s64 part(u64 value, int bits, int index, bool is_signed) {
  u64 top = value >> index * bits << (64 - bits);
  return is_signed ? s64(top) >> (64 - bits) : s64(top >> (64 - bits));
}
static s64 upart(u64 value, int bits, int index = 0) { return part(value, bits, index, false); }
static s64 spart(u64 value, int bits, int index = 0) { return part(value, bits, index, true); }
static s64 ufit(wide value, int bits) { return std::clamp<wide>(value, 0, (wide(1) << bits) - 1); }
static s64 sfit(wide value, int bits) {
  return std::clamp<wide>(value, -(wide(1) << (bits - 1)), (wide(1) << (bits - 1)) - 1);
}

// Joins `count` parts of `bits` bits, where `expression` gives part i.
#define PARTS(count, bits, expression)                                                             \
  ({                                                                                               \
    u64 whole = 0;                                                                                 \
    for (int i = 0; i < (count); i++)                                                              \
      whole |= u64(upart((expression), bits)) << i * (bits);                                       \
    whole;                                                                                         \
  })
#define BITS(count, expression) PARTS(count, 1, expression)
#define SUM(count, expression)                                                                     \
  ({                                                                                               \
    u64 sum = 0;                                                                                   \
    for (int i = 0; i < (count); i++)                                                              \
      sum += (expression);                                                                         \
    sum;                                                                                           \
  })

static u64 flags(bool q, bool r = false) { return u64(q) << 32 | u64(r) << 33; }
static u64 bit(u64 value, u64 index) { return index < 64 ? value >> index & 1 : 0; }
static int top_bit(u64 value) { return value ? 63 - __builtin_clzll(value) : -1; }
static u64 byte_of(u32 low, u32 high, int index) {
  return upart(u64(high) << 32 | low, 8, index & 7);
}

static u32 nth_bit(u32 mask, int base, int offset) {
  if (!offset)
    return bit(mask, base) ? base : -1;
  for (int left = abs(offset); base >= 0 && base < 32; base += offset < 0 ? -1 : 1)
    if (bit(mask, base) && !--left)
      return base;
  return -1;
}

struct Format {
  int exponent_bits, fraction_bits;
  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  u64 sign() const { return 1ull << (exponent_bits + fraction_bits); }
  u64 infinity() const { return sign() - (1ull << fraction_bits); }

  double operator()(u64 bits, int index = 0) const {
    bits >>= index * (1 + exponent_bits + fraction_bits);
    u64 size = bits & (sign() - 1), one = 1ull << fraction_bits, exponent = size / one;
    double value = ldexp(exponent ? one + size % one : size,
                         std::max<int>(exponent, 1) - bias() - fraction_bits);
    if (exponent_bits == 4 ? size == sign() - 1 : size >= infinity())
      value = size == infinity() ? INFINITY : NAN;
    return bits & sign() ? -value : value;
  }

  // A NaN has all bits set but the sign. `largest`, if given, is where it saturates.
  u64 bits(long double value, int rounding = FE_TONEAREST, u64 largest = 0) const {
    if (std::isnan(value))
      return sign() - 1;
    int exponent = std::max(value ? ilogbl(value) : INT32_MIN, 1 - bias());
    u64 size = sign() - 1;
    if (exponent <= bias() + 1) {
      fesetround(rounding);
      volatile long double steps =
          nearbyintl(*(volatile long double *)&(value = ldexpl(value, fraction_bits - exponent)));
      fesetround(FE_TONEAREST);
      size = (u64(exponent + bias() - 1) << fraction_bits) + u64(fabsl(steps));
    }
    bool stops_short =
        rounding == FE_TOWARDZERO || rounding == (value < 0 ? FE_UPWARD : FE_DOWNWARD);
    u64 limit = largest ?: infinity() - (stops_short && !std::isinf(value));
    return std::min(size, limit) | (std::signbit(value) ? sign() : 0);
  }

  double flushed(double value) const {
    return fabs(value) < ldexp(1, 1 - bias()) ? value * 0 : value;
  }
  u64 flushed_bits(double value, int rounding = FE_TONEAREST) const {
    return bits(flushed((*this)(bits(value, rounding))));
  }
};
static const Format f64{11, 52}, f32{8, 23}, tf32{8, 10}, f16{5, 10}, bf16{8, 7}, e5m2{5, 2},
    e4m3{4, 3};

// An expression on the doubles x, y and z, under a rounding mode.
template <class Function>
static double rounded(int rounding, double x, double y, double z, Function function) {
  volatile double operands[] = {x, y, z};
  fesetround(rounding);
  volatile double result = function(operands[0], operands[1], operands[2]);
  fesetround(FE_TONEAREST);
  return result;
}
#define ROUNDED(rounding, first, second, third, expression)                                        \
  rounded(rounding, first, second, third, [](double x, double y, double z) { return expression; })

// x * y + z, with its last bit set if it is inexact, so that it can be rounded once more.
static double sticky_fma(double x, double y, double z) {
  double down = ROUNDED(FE_DOWNWARD, x, y, z, fma(x, y, z)),
         up = ROUNDED(FE_UPWARD, x, y, z, fma(x, y, z));
  return f64.bits(down) & 1 ? down : up;
}

static double saturated(double value) { return value > 0 ? std::min(value, 1.0) : 0; }
static double rectified(double value) { return value <= 0 ? 0 : value; }
static double least(double a, double b) { return a == b ? (std::signbit(a) ? a : b) : fmin(a, b); }
static double greatest(double a, double b) { return -least(-a, -b); }
static double or_nan(double a, double b, double result) { return a != a || b != b ? NAN : result; }
static double xor_sign(double a, double b, double size) {
  return std::signbit(a) != std::signbit(b) ? -size : size;
}

// A whole number, clamped. `nan` is what a NaN gives.
static u64 integer(double value, int bits, bool is_signed, u64 nan = 0) {
  wide whole = std::clamp(value, -0x1p65, 0x1p65);
  return value != value ? nan : upart(is_signed ? sfit(whole, bits) : ufit(whole, bits), bits);
}
