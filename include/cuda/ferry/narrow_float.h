/* What the 16-bit floating-point formats share. */
#pragma once

#include "../cuda_runtime.h"

#include <limits>
#include <type_traits>

#define __FERRY_MEMBER __host__ __device__ __FERRY_INLINE

namespace __ferry {

template <class A> struct if_number : std::enable_if<std::is_arithmetic<A>::value> {};
template <class A, class B> struct if_same : std::enable_if<std::is_same<A, B>::value, A> {};

template <class To, class From> __FERRY_BOTH To bits_as(From value) {
  To result;
  __builtin_memcpy(&result, &value, sizeof result);
  return result;
}

/* The float next to `value` whose last bit is set, unless `value` is a float. Rounding that to a
 * narrower format gives what rounding `value` would. */
__FERRY_BOTH float round_to_odd(double value) {
  float near = (float)value;
  if (near == value || value != value)
    return near;
  unsigned bits = bits_as<unsigned>(near);
  return bits_as<float>((bits - (__builtin_fabs(near) > __builtin_fabs(value))) | 1);
}
template <class Number> __FERRY_BOTH float round_to_odd(Number value) {
  if (!std::is_integral<Number>::value || ((double)value < 1e15 && (double)value > -1e15))
    return round_to_odd((double)value);
  /* A double would drop low bits, so they are gathered into one that it keeps. */
  unsigned long long bits = (unsigned long long)value;
  return round_to_odd((double)(Number)(bits & 4095 ? (bits & ~4095ull) | 4096 : bits));
}

template <class Integer> __FERRY_BOTH Integer saturate(float whole) {
  constexpr Integer low = std::numeric_limits<Integer>::min();
  constexpr Integer high = std::numeric_limits<Integer>::max();
  if (whole != whole)
    return sizeof(Integer) == 8 ? (Integer)(1ull << 63) : 0;
  return whole <= (float)low ? low : whole >= (float)high ? high : (Integer)whole;
}

__FERRY_BOTH float clamp_to_unit(float value) { return value > 1 ? 1 : value > 0 ? value : 0; }

/* a * b + c, rounded to odd. The product of two narrow values is exact in a double, and the error
 * of the sum says on which side of it the exact result lies. */
__FERRY_BOTH float fma_to_odd(float a, float b, float c) {
  double product = (double)a * b, sum = product + c, part = sum - product;
  double error = (product - (sum - part)) + (c - part);
  long long bits = bits_as<long long>(sum);
  if ((error < 0 || error > 0) && !(bits & 1))
    bits += (error > 0) == (sum > 0) ? 1 : -1;
  return round_to_odd(bits_as<double>(bits));
}

} // namespace __ferry
