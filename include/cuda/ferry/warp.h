/* Shuffles, votes, matches and reductions within a warp. */
#pragma once

#include "vendor.h"

namespace __ferry {

/* Any trivially copyable value, as the 32-bit words that lanes exchange. */
template <class T> struct words {
  enum { count = (sizeof(T) + 3) / 4 };
  unsigned at[count];
  __device__ __FERRY_INLINE explicit words(const T &value) : at() {
    __builtin_memcpy(at, &value, sizeof(T));
  }
};

template <class T>
__FERRY_DEVICE T shuffle_value(shuffle_mode mode, lanes mask, T value, int by, int width) {
  words<T> parts(value);
#pragma unroll
  for (int i = 0; i < words<T>::count; i++)
    parts.at[i] = shuffle(mode, mask, parts.at[i], by, width);
  __builtin_memcpy((void *)&value, parts.at, sizeof(T));
  return value;
}

template <class T> __FERRY_DEVICE lanes match_value(lanes mask, T value) {
  words<T> parts(value);
  lanes result = mask;
#pragma unroll
  for (int i = 0; i < words<T>::count; i++)
    result &= match(mask, parts.at[i]);
  return result;
}

/* Combines, in lane order, the values of the lanes in `mask` that are also in `wanted`. At least
 * one must be. */
template <class T, class Combine>
__FERRY_DEVICE T fold(lanes mask, lanes wanted, T value, Combine combine) {
  T result = value;
  bool first = true;
  for (lanes left = ballot(mask, true); left; left &= left - 1) {
    int from = __builtin_ctzll(left);
    T next = shuffle_value(from_index, mask, value, from, __FERRY_WARP_SIZE);
    if (wanted >> from & 1) {
      result = first ? next : combine(result, next);
      first = false;
    }
  }
  return result;
}

} // namespace __ferry

__FERRY_DEVICE __ferry::lanes __activemask() { return __ferry::active(); }
__FERRY_DEVICE void __syncwarp(__ferry::lanes __mask = -1) { __ferry::sync_warp(__mask); }

__FERRY_DEVICE __ferry::lanes __ballot_sync(__ferry::lanes __mask, int __vote) {
  return __ferry::ballot(__mask, __vote);
}
__FERRY_DEVICE int __any_sync(__ferry::lanes __mask, int __vote) {
  return __ferry::ballot(__mask, __vote) != 0;
}
__FERRY_DEVICE int __all_sync(__ferry::lanes __mask, int __vote) {
  return __ferry::ballot(__mask, !__vote) == 0;
}
__FERRY_DEVICE int __uni_sync(__ferry::lanes __mask, int __vote) {
  return __all_sync(__mask, __vote) | __all_sync(__mask, !__vote);
}

/* The forms without a mask, which HIP and older CUDA use, involve the lanes that are active. */
__FERRY_DEVICE __ferry::lanes __ballot(int __vote) { return __ballot_sync(__activemask(), __vote); }
__FERRY_DEVICE int __any(int __vote) { return __any_sync(__activemask(), __vote); }
__FERRY_DEVICE int __all(int __vote) { return __all_sync(__activemask(), __vote); }

#define __FERRY_SHUFFLE(name, mode, By, T)                                                         \
  __FERRY_DEVICE T name##_sync(__ferry::lanes __mask, T __value, By __by,                          \
                               int __width = __FERRY_WARP_SIZE) {                                  \
    return __ferry::shuffle_value(__ferry::mode, __mask, __value, __by, __width);                  \
  }                                                                                                \
  __FERRY_DEVICE T name(T __value, By __by, int __width = __FERRY_WARP_SIZE) {                     \
    return __ferry::shuffle_value(__ferry::mode, __activemask(), __value, __by, __width);          \
  }
#define __FERRY_SHUFFLES(T)                                                                        \
  __FERRY_SHUFFLE(__shfl, from_index, int, T)                                                      \
  __FERRY_SHUFFLE(__shfl_up, from_below, unsigned, T)                                              \
  __FERRY_SHUFFLE(__shfl_down, from_above, unsigned, T)                                            \
  __FERRY_SHUFFLE(__shfl_xor, from_xor, int, T)

__FERRY_SHUFFLES(int)
__FERRY_SHUFFLES(unsigned)
__FERRY_SHUFFLES(long)
__FERRY_SHUFFLES(unsigned long)
__FERRY_SHUFFLES(long long)
__FERRY_SHUFFLES(unsigned long long)
__FERRY_SHUFFLES(float)
__FERRY_SHUFFLES(double)

template <class T>
__FERRY_DEVICE __ferry::lanes __match_any_sync(__ferry::lanes __mask, T __value) {
  return __ferry::match_value(__mask, __value);
}
template <class T>
__FERRY_DEVICE __ferry::lanes __match_all_sync(__ferry::lanes __mask, T __value, int *__agree) {
  __ferry::lanes __same = __ferry::match_value(__mask, __value);
  *__agree = __same == __ferry::ballot(__mask, true);
  return *__agree ? __same : 0;
}

#if defined(__CUDA_ARCH__) && defined(__NVPTX__) && __CUDA_ARCH__ >= 800
#define __FERRY_REDUCE(name, T, instruction, expression)                                           \
  __FERRY_DEVICE T __reduce_##name##_sync(__ferry::lanes __mask, T __value) {                      \
    return __nvvm_redux_sync_##instruction(__value, __mask);                                       \
  }
#else
#define __FERRY_REDUCE(name, T, instruction, expression)                                           \
  __FERRY_DEVICE T __reduce_##name##_sync(__ferry::lanes __mask, T __value) {                      \
    return __ferry::fold(__mask, __mask, __value, [](T __a, T __b) -> T { return expression; });   \
  }
#endif
__FERRY_REDUCE(add, int, add, (unsigned)__a + __b)
__FERRY_REDUCE(add, unsigned, add, __a + __b)
__FERRY_REDUCE(min, int, min, __a < __b ? __a : __b)
__FERRY_REDUCE(min, unsigned, umin, __a < __b ? __a : __b)
__FERRY_REDUCE(max, int, max, __a > __b ? __a : __b)
__FERRY_REDUCE(max, unsigned, umax, __a > __b ? __a : __b)
__FERRY_REDUCE(and, unsigned, and, __a &__b)
__FERRY_REDUCE(or, unsigned, or, __a | __b)
__FERRY_REDUCE(xor, unsigned, xor, __a ^ __b)
