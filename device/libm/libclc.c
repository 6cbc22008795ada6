/* The functions that come from libclc, under their C names. Some of libclc's index a table with a
 * converted NaN or huge number, and some lose the sign of a zero, so they get none of these. */
#include "internal.h"

#define AS_IS(function, x) function(x)
#define ODD(function, x) COPYSIGN(function(ABS(x)), x)
#define ZERO_AT_ZERO(function, x) (x == 0 ? x : function(x))
#define PLUS_AT_ROOTS(function, x) (function(x) + 0)
#define ODD_AT_ROOTS(function, x) (PLUS_AT_ROOTS(function, ABS(x)) * COPYSIGN((__typeof__(x))1, x))
#define BOUNDED(function, x) function(CLAMP(x, -1000, 1000))
#define BOUNDED_SIGNED(function, x) COPYSIGN(BOUNDED(function, x), x)

#define FROM_LIBCLC1(type, name, symbol, call)                                                     \
  __attribute__((const)) type clc_##name(type) __asm__(symbol);                                    \
  type name(type x) { return isnan(x) ? x + x : call(clc_##name, x); }
#define FROM_LIBCLC2(type, name, symbol)                                                           \
  __attribute__((const)) type clc_##name(type, type) __asm__(symbol);                              \
  FORWARD2(type, name, clc_##name)

/* `length` is that of the name, which its mangled form starts with. */
#define DOUBLE(length, name, call) FROM_LIBCLC1(double, name, "_Z" #length #name "d", call)
#define BOTH(length, name, call)                                                                   \
  DOUBLE(length, name, call) FROM_LIBCLC1(float, name##f, "_Z" #length #name "f", call)

DOUBLE(4, acos, AS_IS)
DOUBLE(5, acosh, AS_IS)
DOUBLE(4, cosh, BOUNDED)
BOTH(5, cospi, PLUS_AT_ROOTS)
DOUBLE(4, erfc, BOUNDED)
BOTH(5, expm1, BOUNDED_SIGNED)
DOUBLE(6, lgamma, AS_IS)
DOUBLE(5, log1p, AS_IS)
BOTH(5, sinpi, ODD_AT_ROOTS)
DOUBLE(4, asin, ODD)
DOUBLE(5, asinh, ODD)
DOUBLE(4, atan, ODD)
DOUBLE(5, atanh, ODD)
DOUBLE(4, cbrt, ODD)
DOUBLE(3, erf, BOUNDED_SIGNED)
DOUBLE(4, sinh, BOUNDED_SIGNED)

DOUBLE(5, log10, AS_IS)
DOUBLE(4, log2, AS_IS)

DOUBLE(3, tan, ZERO_AT_ZERO)
DOUBLE(4, tanh, BOUNDED_SIGNED)
FROM_LIBCLC2(double, atan2, "_Z5atan2dd")

/* Beyond 2^70, an exponent is even, and takes every base but 1 and -1 to zero or infinity. */
__attribute__((const)) double clc_pow(double, double) __asm__("_Z3powdd");
double pow(double x, double y) { return clc_pow(x, isinf(y) ? y : CLAMP(y, -0x1p70, 0x1p70)); }

/* libclc's float version fails where something on the way is subnormal. */
FORWARD1(float, lgammaf, lgamma)
