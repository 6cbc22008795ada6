/* The atomic functions, for device, block (_block) and system (_system) scope. All are relaxed. */
#pragma once

#include "../vector_types.h"

/* States the scope of the next atomic operation, which clang would drop for NVIDIA. */
#ifdef __NVPTX__
extern "C" __device__ void __ferry_atomic_scope(int) __attribute__((nothrow));
#else
#define __ferry_atomic_scope(scope) (void)0
#endif

namespace __ferry {

template <int Size> struct word_of;
template <> struct word_of<2> {
  typedef unsigned short type;
};
template <> struct word_of<4> {
  typedef unsigned type;
};
template <> struct word_of<8> {
  typedef unsigned long long type;
};

/* Replaces `*at` by `next(*at)`, and gives the old value. */
template <int Scope, class T, class Next> __FERRY_DEVICE T update(T *at, Next next) {
  typedef typename word_of<sizeof(T)>::type word;
  word old = __scoped_atomic_load_n((word *)at, __ATOMIC_RELAXED, Scope);
  while (!__scoped_atomic_compare_exchange_n(
      (word *)at, &old, __builtin_bit_cast(word, (T)next(__builtin_bit_cast(T, old))), false,
      __ATOMIC_RELAXED, __ATOMIC_RELAXED, Scope)) {
  }
  return __builtin_bit_cast(T, old);
}

} // namespace __ferry

#define __FERRY_ATOMIC(name, scope, T, builtin)                                                    \
  __FERRY_DEVICE T name(T *__at, T __value) {                                                      \
    __ferry_atomic_scope(scope);                                                                   \
    return __scoped_atomic_##builtin(__at, __value, __ATOMIC_RELAXED, scope);                      \
  }

#define __FERRY_COMPARE_AND_SWAP(suffix, scope, T)                                                 \
  __FERRY_DEVICE T atomicCAS##suffix(T *__at, T __expected, T __value) {                           \
    __ferry_atomic_scope(scope);                                                                   \
    __scoped_atomic_compare_exchange(__at, &__expected, &__value, false, __ATOMIC_RELAXED,         \
                                     __ATOMIC_RELAXED, scope);                                     \
    return __expected;                                                                             \
  }

#define __FERRY_ARITHMETIC(suffix, scope, T)                                                       \
  __FERRY_ATOMIC(atomicAdd##suffix, scope, T, fetch_add)                                           \
  __FERRY_DEVICE T atomicExch##suffix(T *__at, T __value) {                                        \
    __ferry_atomic_scope(scope);                                                                   \
    __scoped_atomic_exchange(__at, &__value, &__value, __ATOMIC_RELAXED, scope);                   \
    return __value;                                                                                \
  }

#define __FERRY_ORDERED(suffix, scope, T)                                                          \
  __FERRY_ATOMIC(atomicSub##suffix, scope, T, fetch_sub)                                           \
  __FERRY_ATOMIC(atomicMin##suffix, scope, T, fetch_min)                                           \
  __FERRY_ATOMIC(atomicMax##suffix, scope, T, fetch_max)                                           \
  __FERRY_COMPARE_AND_SWAP(suffix, scope, T)

#define __FERRY_INTEGER(suffix, scope, T)                                                          \
  __FERRY_ARITHMETIC(suffix, scope, T)                                                             \
  __FERRY_ORDERED(suffix, scope, T)                                                                \
  __FERRY_ATOMIC(atomicAnd##suffix, scope, T, fetch_and)                                           \
  __FERRY_ATOMIC(atomicOr##suffix, scope, T, fetch_or)                                             \
  __FERRY_ATOMIC(atomicXor##suffix, scope, T, fetch_xor)

/* CUDA programs often define the overloads that only HIP has, so those are HIP's alone. */
#ifdef __FERRY_HIP__
#define __FERRY_HIP_ATOMICS(suffix, scope)                                                         \
  __FERRY_INTEGER(suffix, scope, unsigned long)                                                    \
  __FERRY_INTEGER(suffix, scope, long long)                                                        \
  __FERRY_ORDERED(suffix, scope, float)                                                            \
  __FERRY_ARITHMETIC(suffix, scope, double)                                                        \
  __FERRY_ORDERED(suffix, scope, double)
#else
#define __FERRY_HIP_ATOMICS(suffix, scope)                                                         \
  __FERRY_ATOMIC(atomicAdd##suffix, scope, double, fetch_add)                                      \
  __FERRY_ATOMIC(atomicMin##suffix, scope, long long, fetch_min)                                   \
  __FERRY_ATOMIC(atomicMax##suffix, scope, long long, fetch_max)
#endif

#define __FERRY_ATOMICS(suffix, scope)                                                             \
  __FERRY_INTEGER(suffix, scope, int)                                                              \
  __FERRY_INTEGER(suffix, scope, unsigned)                                                         \
  __FERRY_INTEGER(suffix, scope, unsigned long long)                                               \
  __FERRY_ARITHMETIC(suffix, scope, float)                                                         \
  __FERRY_COMPARE_AND_SWAP(suffix, scope, unsigned short)                                          \
  __FERRY_ATOMIC(atomicInc##suffix, scope, unsigned, fetch_uinc)                                   \
  __FERRY_ATOMIC(atomicDec##suffix, scope, unsigned, fetch_udec)                                   \
  __FERRY_HIP_ATOMICS(suffix, scope)

__FERRY_ATOMICS(, __MEMORY_SCOPE_DEVICE)
__FERRY_ATOMICS(_block, __MEMORY_SCOPE_WRKGRP)
__FERRY_ATOMICS(_system, __MEMORY_SCOPE_SYSTEM)
