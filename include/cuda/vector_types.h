/* char1 to double4, their make_ functions, and dim3. */
#pragma once

#include "host_defines.h"

/* clang-format off */
#define __FERRY_VECTORS(name, T)                                                                   \
  typedef struct name##1 { T x; } name##1;                                                         \
  typedef struct __align__(2 * sizeof(T)) name##2 { T x, y; } name##2;                             \
  typedef struct name##3 { T x, y, z; } name##3;                                                   \
  typedef struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; } name##4;  \
  __FERRY_BOTH name##1 make_##name##1(T __x) {                                                     \
    name##1 __v = {__x};                                                                           \
    return __v;                                                                                    \
  }                                                                                                \
  __FERRY_BOTH name##2 make_##name##2(T __x, T __y) {                                              \
    name##2 __v = {__x, __y};                                                                      \
    return __v;                                                                                    \
  }                                                                                                \
  __FERRY_BOTH name##3 make_##name##3(T __x, T __y, T __z) {                                       \
    name##3 __v = {__x, __y, __z};                                                                 \
    return __v;                                                                                    \
  }                                                                                                \
  __FERRY_BOTH name##4 make_##name##4(T __x, T __y, T __z, T __w) {                                \
    name##4 __v = {__x, __y, __z, __w};                                                            \
    return __v;                                                                                    \
  }

#define __FERRY_FOR_EACH_VECTOR(apply)                                                             \
  apply(char, signed char) apply(uchar, unsigned char) apply(short, short)                         \
  apply(ushort, unsigned short) apply(int, int) apply(uint, unsigned) apply(long, long)            \
  apply(ulong, unsigned long) apply(longlong, long long) apply(ulonglong, unsigned long long)      \
  apply(float, float) apply(double, double)
/* clang-format on */

__FERRY_FOR_EACH_VECTOR(__FERRY_VECTORS)

typedef long4 long4_16a;
typedef ulong4 ulong4_16a;
typedef longlong4 longlong4_16a;
typedef ulonglong4 ulonglong4_16a;
typedef double4 double4_16a;

#if defined(__cplusplus) && __cplusplus >= 201103L
#define __FERRY_CONSTEXPR __host__ __device__ __FERRY_INLINE constexpr
#else
#define __FERRY_CONSTEXPR __host__ __device__ __FERRY_INLINE
#endif

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  __FERRY_CONSTEXPR dim3(unsigned __x = 1, unsigned __y = 1, unsigned __z = 1)
      : x(__x), y(__y), z(__z) {}
  __FERRY_CONSTEXPR dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
  __host__ __device__ __FERRY_INLINE operator uint3() const { return make_uint3(x, y, z); }
#endif
} dim3;
