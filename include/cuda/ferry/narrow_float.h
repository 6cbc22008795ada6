/* What the floating-point formats narrower than float share. */
#pragma once

#include "../cuda_runtime.h"

#include <limits>
#include <type_traits>

#define __FERRY_MEMBER __host__ __device__ __FERRY_INLINE

/* The architecture of an NVIDIA device pass, or 0 in any other pass. */
#if defined(__FERRY_DEVICE_PASS__) && defined(__NVPTX__)
#define __FERRY_SM __CUDA_ARCH__
#else
#define __FERRY_SM 0
#endif

/* At the start of a function's body: its products and sums never fuse with others. */
#ifdef __FERRY_DEVICE_PASS__
#define __FERRY_NEVER_FUSE _Pragma("clang fp contract(off)")
#else
#define __FERRY_NEVER_FUSE
#endif

namespace __ferry {

template <class A, class Result = int>
using if_number = typename std::enable_if<std::is_arithmetic<A>::value, Result>::type;
template <class A, class Result = int>
using if_integer = typename std::enable_if<std::is_integral<A>::value, Result>::type;

typedef float float_pair __attribute__((vector_size(8)));

template <class To, class From> __FERRY_BOTH To bits_as(From value) {
  static_assert(sizeof(To) == sizeof(From), "the sizes differ");
  To result;
  __builtin_memcpy((void *)&result, &value, sizeof result);
  return result;
}

/* The float next to `value` whose last bit is set, unless `value` is a float. Rounding that to a
 * narrower format, in any direction, gives what rounding `value` would. */
__FERRY_BOTH float round_to_odd(float value) { return value; }

__FERRY_BOTH float round_to_odd(double value) {
  float nearest = (float)value;
  if (nearest == value || value != value)
    return nearest;
  unsigned bits = bits_as<unsigned>(nearest);
  if (__builtin_fabs(nearest) > __builtin_fabs(value))
    bits--;
  return bits_as<float>(bits | 1);
}

static inline float round_to_odd(long double value) { return round_to_odd((double)value); }

template <class Integer> __FERRY_BOTH if_integer<Integer, float> round_to_odd(Integer value) {
  if (sizeof value <= 2)
    return (float)value;
  typedef typename std::conditional<(sizeof value > 4), unsigned long long, unsigned>::type word;
  bool negative = value < Integer(1) && value != Integer(0);
  word magnitude = negative ? 0 - (word)value : (word)value;
  /* A float keeps 24 bits. The lowest of them says whether any below it is set. */
  word lost = (~0ull >> __builtin_clzll(magnitude | 1)) >> 24;
  if (magnitude & lost)
    magnitude = (magnitude & ~lost) | (lost + 1);
  return negative ? -(float)magnitude : (float)magnitude;
}

/* a * b + c for narrow values, rounded to odd. Wherever the rounded sum lies between two narrow
 * values, a double holds what it lost. */
__FERRY_BOTH float fma_to_odd(float a, float b, float c) {
  float sum = __builtin_fmaf(a, b, c);
  double lost = ((double)a * b - sum) + c;
  unsigned bits = bits_as<unsigned>(sum);
  if ((lost < 0 || lost > 0) && !(bits & 1))
    bits += (lost < 0) == (bits >> 31) ? 1 : -1;
  return bits_as<float>(bits);
}

/* A conversion as NVIDIA's GPUs do it: it clamps, and a NaN gives 0, or the top bit of 64. */
template <class Integer> __FERRY_BOTH Integer saturate(float value) {
  constexpr Integer low = std::numeric_limits<Integer>::min();
  constexpr Integer high = std::numeric_limits<Integer>::max();
  if (std::is_same<Integer, bool>::value)
    return value != 0;
  if (value != value)
    return sizeof(Integer) == 8 ? (Integer)(1ull << 63) : 0;
  if (value <= (float)low)
    return low;
  return value >= (float)high ? high : (Integer)value;
}

} // namespace __ferry
