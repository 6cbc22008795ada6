/* What CUDA adds to the C math library. The functions are in ferry's device libm. */
#pragma once

#include "libc.h"

#define __FERRY_LIBM(Result, name, parameters, symbol)                                             \
  extern "C" __device__ Result name parameters __asm__(symbol) __attribute__((const, nothrow));
#define __FERRY_NV(Result, name, parameters)                                                       \
  __FERRY_LIBM(Result, __##name, parameters, "__nv_" #name)

#define __FERRY_CONVERSIONS(mode, name, T)                                                         \
  __FERRY_NV(T, float2##name##_##mode, (float))                                                    \
  __FERRY_NV(T, double2##name##_##mode, (double))                                                  \
  __FERRY_NV(float, name##2float_##mode, (T))
#define __FERRY_OPERATIONS(mode, letter, T)                                                        \
  __FERRY_NV(T, letter##add_##mode, (T, T))                                                        \
  __FERRY_NV(T, letter##sub_##mode, (T, T))                                                        \
  __FERRY_NV(T, letter##mul_##mode, (T, T))                                                        \
  __FERRY_NV(T, letter##div_##mode, (T, T))                                                        \
  __FERRY_NV(T, letter##rcp_##mode, (T))                                                           \
  __FERRY_NV(T, letter##sqrt_##mode, (T))
#define __FERRY_ROUNDED(mode)                                                                      \
  __FERRY_OPERATIONS(mode, f, float)                                                               \
  __FERRY_OPERATIONS(mode, d, double)                                                              \
  __FERRY_NV(float, fmaf_##mode, (float, float, float))                                            \
  __FERRY_NV(float, fmaf_ieee_##mode, (float, float, float))                                       \
  __FERRY_NV(double, fma_##mode, (double, double, double))                                         \
  __FERRY_NV(float, double2float_##mode, (double))                                                 \
  __FERRY_NV(double, ll2double_##mode, (long long))                                                \
  __FERRY_NV(double, ull2double_##mode, (unsigned long long))                                      \
  __FERRY_CONVERSIONS(mode, int, int)                                                              \
  __FERRY_CONVERSIONS(mode, uint, unsigned)                                                        \
  __FERRY_CONVERSIONS(mode, ll, long long)                                                         \
  __FERRY_CONVERSIONS(mode, ull, unsigned long long)
__FERRY_ROUNDED(rn)
__FERRY_ROUNDED(rz)
__FERRY_ROUNDED(ru)
__FERRY_ROUNDED(rd)
__FERRY_NV(float, frsqrt_rn, (float))
__FERRY_NV(float, saturatef, (float))
__FERRY_DEVICE double __int2double_rn(int __x) { return __x; }
__FERRY_DEVICE double __uint2double_rn(unsigned __x) { return __x; }

/* The fast approximations. glibc declares these names for its own use, hence the macros. */
extern "C" {
#define __FERRY_FAST(name, ...)                                                                    \
  __device__ float __nv_fast_##name(__VA_ARGS__) __attribute__((const, nothrow));
__FERRY_FAST(sinf, float)
__FERRY_FAST(cosf, float)
__FERRY_FAST(tanf, float)
__FERRY_FAST(expf, float)
__FERRY_FAST(exp10f, float)
__FERRY_FAST(logf, float)
__FERRY_FAST(log2f, float)
__FERRY_FAST(log10f, float)
__FERRY_FAST(powf, float, float)
__FERRY_FAST(fdividef, float, float)
__device__ void __nv_fast_sincosf(float, float *, float *) __attribute__((nothrow));
}
#define __sinf __nv_fast_sinf
#define __cosf __nv_fast_cosf
#define __tanf __nv_fast_tanf
#define __expf __nv_fast_expf
#define __exp10f __nv_fast_exp10f
#define __logf __nv_fast_logf
#define __log2f __nv_fast_log2f
#define __log10f __nv_fast_log10f
#define __powf __nv_fast_powf
#define __fdividef __nv_fast_fdividef
#define __sincosf __nv_fast_sincosf
#define __tanhf tanhf
__FERRY_DEVICE float fdividef(float __x, float __y) { return __x / __y; }

#define __FERRY_EXTRAS(T, f)                                                                       \
  __FERRY_LIBM(T, rcbrt##f, (T), "rcbrt" #f)                                                       \
  __FERRY_LIBM(T, erfinv##f, (T), "erfinv" #f)                                                     \
  __FERRY_LIBM(T, erfcinv##f, (T), "erfcinv" #f)                                                   \
  __FERRY_LIBM(T, erfcx##f, (T), "erfcx" #f)                                                       \
  __FERRY_LIBM(T, normcdf##f, (T), "normcdf" #f)                                                   \
  __FERRY_LIBM(T, normcdfinv##f, (T), "normcdfinv" #f)                                             \
  __FERRY_LIBM(T, cyl_bessel_i0##f, (T), "cyl_bessel_i0" #f)                                       \
  __FERRY_LIBM(T, cyl_bessel_i1##f, (T), "cyl_bessel_i1" #f)                                       \
  __FERRY_LIBM(T, rhypot##f, (T, T), "rhypot" #f)                                                  \
  __FERRY_LIBM(T, norm3d##f, (T, T, T), "__nv_norm3d" #f)                                          \
  __FERRY_LIBM(T, rnorm3d##f, (T, T, T), "__nv_rnorm3d" #f)                                        \
  __FERRY_LIBM(T, norm4d##f, (T, T, T, T), "__nv_norm4d" #f)                                       \
  __FERRY_LIBM(T, rnorm4d##f, (T, T, T, T), "__nv_rnorm4d" #f)                                     \
  extern "C" __device__ T norm##f(int, const T *) __asm__("__nv_norm" #f);                         \
  extern "C" __device__ T rnorm##f(int, const T *) __asm__("__nv_rnorm" #f);                       \
  extern "C" __device__ void sincospi##f(T, T *, T *);                                             \
  static __host__ __inline__ T rcbrt##f(T __x) { return 1 / cbrt##f(__x); }                        \
  static __host__ __inline__ T normcdf##f(T __x) { return erfcl(-__x * M_SQRT1_2l) / 2; }
__FERRY_EXTRAS(float, f)
__FERRY_EXTRAS(double, )

/* C23 adopted these, and glibc then declares them for both sides. */
#if !__GLIBC_PREREQ(2, 41)
__FERRY_LIBM(float, sinpif, (float), "sinpif")
__FERRY_LIBM(double, sinpi, (double), "sinpi")
__FERRY_LIBM(float, cospif, (float), "cospif")
__FERRY_LIBM(double, cospi, (double), "cospi")
#endif
#if !__GLIBC_PREREQ(2, 42)
__FERRY_LIBM(float, rsqrtf, (float), "rsqrtf")
__FERRY_LIBM(double, rsqrt, (double), "rsqrt")
static __host__ __inline__ float rsqrtf(float __x) { return 1 / sqrt((double)__x); }
static __host__ __inline__ double rsqrt(double __x) { return 1 / sqrt(__x); }
#endif

/* Overloads for float. As templates they leave integer arguments to the double forms. */
namespace __ferry {
template <class T> struct if_float {};
template <> struct if_float<float> {
  typedef float type;
};
} // namespace __ferry
#define __FERRY_FLOAT_OVERLOAD(name)                                                               \
  template <class T> __FERRY_BOTH typename __ferry::if_float<T>::type name(T __x) {                \
    return name##f(__x);                                                                           \
  }
__FERRY_FLOAT_OVERLOAD(rsqrt)
__FERRY_FLOAT_OVERLOAD(rcbrt)
__FERRY_FLOAT_OVERLOAD(sinpi)
__FERRY_FLOAT_OVERLOAD(cospi)
__FERRY_FLOAT_OVERLOAD(exp10)
__FERRY_FLOAT_OVERLOAD(erfinv)
__FERRY_FLOAT_OVERLOAD(erfcinv)
__FERRY_FLOAT_OVERLOAD(erfcx)
__FERRY_FLOAT_OVERLOAD(normcdf)
__FERRY_FLOAT_OVERLOAD(normcdfinv)
__FERRY_BOTH void sincos(float __x, float *__sin, float *__cos) { sincosf(__x, __sin, __cos); }
__FERRY_DEVICE void sincospi(float __x, float *__sin, float *__cos) {
  sincospif(__x, __sin, __cos);
}

#define __FERRY_MIN_MAX(A, B, T)                                                                   \
  __FERRY_BOTH T min(A __a, B __b) { return __builtin_elementwise_min((T)__a, (T)__b); }           \
  __FERRY_BOTH T max(A __a, B __b) { return __builtin_elementwise_max((T)__a, (T)__b); }
#define __FERRY_FLOAT_MIN_MAX(A, B, T)                                                             \
  __FERRY_BOTH T min(A __a, B __b) { return std::fmin((T)__a, (T)__b); }                           \
  __FERRY_BOTH T max(A __a, B __b) { return std::fmax((T)__a, (T)__b); }
#define __FERRY_INTEGER_MIN_MAX(T)                                                                 \
  __FERRY_MIN_MAX(T, T, T)                                                                         \
  __FERRY_MIN_MAX(unsigned T, T, unsigned T)                                                       \
  __FERRY_MIN_MAX(T, unsigned T, unsigned T)                                                       \
  __FERRY_MIN_MAX(unsigned T, unsigned T, unsigned T)
#define __FERRY_NAMED_MIN_MAX(prefix, T)                                                           \
  __FERRY_BOTH T prefix##min(T __a, T __b) { return min(__a, __b); }                               \
  __FERRY_BOTH T prefix##max(T __a, T __b) { return max(__a, __b); }
__FERRY_INTEGER_MIN_MAX(int)
__FERRY_INTEGER_MIN_MAX(long)
__FERRY_INTEGER_MIN_MAX(long long)
__FERRY_FLOAT_MIN_MAX(float, float, float)
__FERRY_FLOAT_MIN_MAX(float, double, double)
__FERRY_FLOAT_MIN_MAX(double, float, double)
__FERRY_FLOAT_MIN_MAX(double, double, double)
__FERRY_NAMED_MIN_MAX(u, unsigned)
__FERRY_NAMED_MIN_MAX(ll, long long)
__FERRY_NAMED_MIN_MAX(ull, unsigned long long)
