/* Other names for the library's functions: those for long double, which is double on a GPU, and
 * those of NVIDIA's libdevice and AMD's OCML, which clang's wrapper headers call. */
#include "roots.h"

#define PRIVATE __attribute__((opencl_private))

/* Each shape defines `name` to call `target`. */
#define UNARY FORWARD1
#define BINARY FORWARD2
#define TERNARY FORWARD3
#define TO_INT(type, name, target)                                                                 \
  int name(type x) { return target(x); }
#define TO_LONG(type, name, target)                                                                \
  long name(type x) { return target(x); }
#define TO_LONG_LONG(type, name, target)                                                           \
  long long name(type x) { return target(x); }
#define WITH_INT(type, name, target)                                                               \
  type name(type x, int n) { return target(x, n); }
#define OF_ORDER(type, name, target)                                                               \
  type name(int n, type x) { return target(n, x); }
#define INT_OUT(type, name, target)                                                                \
  type name(type x, int *out) { return target(x, out); }
#define QUOTIENT_OUT(type, name, target)                                                           \
  type name(type x, type y, int *out) { return target(x, y, out); }
#define PART_OUT(type, name, target)                                                               \
  type name(type x, type *out) { return target(x, (void *)out); }
#define TWO_OUT(type, name, target)                                                                \
  void name(type x, type *first, type *second) { target(x, (void *)first, (void *)second); }

#define LONG(shape, name) shape(long double, name##l, name)
#define NV(shape, name) shape(float, __nv_##name##f, name##f) shape(double, __nv_##name, name)
#define OCML_AS(shape, name, ocml)                                                                 \
  shape(float, __ocml_##ocml##_f32, name##f) shape(double, __ocml_##ocml##_f64, name)
#define VENDORS_AS(shape, name, ocml) NV(shape, name) OCML_AS(shape, name, ocml)
#define VENDORS(shape, name) VENDORS_AS(shape, name, name)
#define ALL(shape, name) LONG(shape, name) VENDORS(shape, name)
#define LONG_AND_NV(shape, name) LONG(shape, name) NV(shape, name)

ALL(UNARY, acos)
ALL(UNARY, acosh)
ALL(UNARY, asin)
ALL(UNARY, asinh)
ALL(UNARY, atan)
ALL(UNARY, atanh)
ALL(UNARY, cbrt)
ALL(UNARY, ceil)
ALL(UNARY, cos)
ALL(UNARY, cosh)
ALL(UNARY, erf)
ALL(UNARY, erfc)
ALL(UNARY, exp)
ALL(UNARY, exp10)
ALL(UNARY, exp2)
ALL(UNARY, expm1)
ALL(UNARY, fabs)
ALL(UNARY, floor)
ALL(UNARY, j0)
ALL(UNARY, j1)
ALL(UNARY, lgamma)
ALL(UNARY, log)
ALL(UNARY, log10)
ALL(UNARY, log1p)
ALL(UNARY, log2)
ALL(UNARY, logb)
ALL(UNARY, nearbyint)
ALL(UNARY, rint)
ALL(UNARY, round)
ALL(UNARY, sin)
ALL(UNARY, sinh)
ALL(UNARY, sqrt)
ALL(UNARY, tan)
ALL(UNARY, tanh)
ALL(UNARY, tgamma)
ALL(UNARY, trunc)
ALL(UNARY, y0)
ALL(UNARY, y1)
ALL(BINARY, atan2)
ALL(BINARY, copysign)
ALL(BINARY, fdim)
ALL(BINARY, fmax)
ALL(BINARY, fmin)
ALL(BINARY, fmod)
ALL(BINARY, hypot)
ALL(BINARY, nextafter)
ALL(BINARY, pow)
ALL(BINARY, remainder)
VENDORS(UNARY, cospi)
VENDORS(UNARY, erfcinv)
VENDORS(UNARY, erfcx)
VENDORS(UNARY, erfinv)
VENDORS(UNARY, rcbrt)
VENDORS(UNARY, rsqrt)
VENDORS(UNARY, sinpi)
VENDORS(BINARY, rhypot)
VENDORS_AS(UNARY, cyl_bessel_i0, i0)
VENDORS_AS(UNARY, cyl_bessel_i1, i1)
VENDORS_AS(UNARY, normcdf, ncdf)
VENDORS_AS(UNARY, normcdfinv, ncdfinv)
ALL(TERNARY, fma)
ALL(TO_INT, ilogb)
ALL(WITH_INT, ldexp)
ALL(WITH_INT, scalbn)
LONG_AND_NV(TO_LONG_LONG, llrint)
LONG_AND_NV(TO_LONG_LONG, llround)
LONG_AND_NV(OF_ORDER, jn)
LONG_AND_NV(OF_ORDER, yn)
LONG_AND_NV(INT_OUT, frexp)
LONG_AND_NV(QUOTIENT_OUT, remquo)
LONG_AND_NV(PART_OUT, modf)
LONG_AND_NV(TWO_OUT, sincos)
NV(TWO_OUT, sincospi)
LONG(UNARY, roundeven)
LONG(BINARY, nexttoward)
LONG(TO_LONG, lrint)
LONG(TO_LONG, lround)
INT_OUT(long double, lgammal_r, lgamma_r)
long double scalblnl(long double x, long n) { return scalbln(x, n); }
long double nanl(const char *tag) { return nan(tag); }

#define LENGTHS(type, f, bits, r, reciprocal)                                                      \
  type __nv_##r##norm##f(int count, const type *vector) {                                          \
    return length##f(count, vector, reciprocal);                                                   \
  }                                                                                                \
  type __nv_##r##norm3d##f(type x, type y, type z) {                                               \
    return length##f(3, (type[]){x, y, z}, reciprocal);                                            \
  }                                                                                                \
  type __nv_##r##norm4d##f(type x, type y, type z, type w) {                                       \
    return length##f(4, (type[]){x, y, z, w}, reciprocal);                                         \
  }                                                                                                \
  FORWARD3(type, __ocml_##r##len3_f##bits, __nv_##r##norm3d##f)                                    \
  type __ocml_##r##len4_f##bits(type x, type y, type z, type w) {                                  \
    return __nv_##r##norm4d##f(x, y, z, w);                                                        \
  }

/* `d` is the suffix that libdevice gives to the type's classifiers. */
#define IRREGULAR(type, f, d, bits)                                                                \
  LENGTHS(type, f, bits, , false)                                                                  \
  LENGTHS(type, f, bits, r, true)                                                                  \
  TO_INT(type, __nv_isinf##d, !!isinf)                                                             \
  TO_INT(type, __nv_isnan##d, isnan)                                                               \
  TO_INT(type, __nv_signbit##d, !!signbit)                                                         \
  TO_INT(type, __ocml_isfinite_f##bits, isfinite)                                                  \
  TO_INT(type, __ocml_isinf_f##bits, !!isinf)                                                      \
  TO_INT(type, __ocml_isnan_f##bits, isnan)                                                        \
  TO_INT(type, __ocml_signbit_f##bits, !!signbit)                                                  \
  type __nv_nan##f(const char *tag) { return nan##f(tag); }                                        \
  type __nv_powi##f(type x, int n) {                                                               \
    return (type)n == (double)n ? pow##f(x, n) : (type)pow(x, n);                                  \
  }                                                                                                \
  WITH_INT(type, __ocml_pown_f##bits, __nv_powi##f)                                                \
  type __ocml_scalb_f##bits(type x, type n) {                                                      \
    return isfinite(n) ? scalbn##f(x, (int)fmax(-5000, fmin(n, 5000))) : x * exp2##f(n);           \
  }                                                                                                \
  type __ocml_frexp_f##bits(type x, PRIVATE int *out) { return frexp##f(x, (int *)out); }          \
  type __ocml_modf_f##bits(type x, PRIVATE type *out) { return modf##f(x, (type *)out); }          \
  type __ocml_remquo_f##bits(type x, type y, PRIVATE int *out) {                                   \
    return remquo##f(x, y, (int *)out);                                                            \
  }                                                                                                \
  type __ocml_sincos_f##bits(type x, PRIVATE type *out_cosine) {                                   \
    *out_cosine = cos##f(x);                                                                       \
    return sin##f(x);                                                                              \
  }                                                                                                \
  type __ocml_sincospi_f##bits(type x, PRIVATE type *out_cosine) {                                 \
    *out_cosine = cospi##f(x);                                                                     \
    return sinpi##f(x);                                                                            \
  }
IRREGULAR(float, f, f, 32)
IRREGULAR(double, , d, 64)
TO_INT(float, __nv_finitef, isfinite)
TO_INT(double, __nv_isfinited, isfinite)

float __nv_frsqrt_rn(float x) { return 1 / SQRT((double)x); }
float __nv_saturatef(float x) { return fminf(fmaxf(x, 0), 1) + 0; } /* never -0 */
