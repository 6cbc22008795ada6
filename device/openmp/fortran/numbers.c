/* The numeric intrinsics that flang does not write in place. */
#include "openmp/fortran/descriptor.h"

#include <complex.h>
#include <math.h>

/* MOD has the sign of the dividend, and MODULO that of the divisor. */
#define DEFINE_REMAINDERS(kind, type, remainder_of)                                                \
  type FORTRAN(Mod##kind)(type dividend, type divisor, SOURCE) {                                   \
    return remainder_of(dividend, divisor);                                                        \
  }                                                                                                \
  type FORTRAN(Modulo##kind)(type dividend, type divisor, SOURCE) {                                \
    type rest = remainder_of(dividend, divisor);                                                   \
    return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;                       \
  }

DEFINE_REMAINDERS(Real4, float, fmodf)
DEFINE_REMAINDERS(Real8, double, fmod)

/* The wrappers that compiler/openmp/complex_calls.c calls. */
#define DEFINE_FUNCTION(name, result_type, type)                                                   \
  void __ferry_fortran_##name(result_type *result, const type complex *z) { *result = name(*z); }

#define DEFINE_BOTH(name)                                                                          \
  DEFINE_FUNCTION(name##f, float complex, float)                                                   \
  DEFINE_FUNCTION(name, double complex, double)

DEFINE_BOTH(cacos)
DEFINE_BOTH(cacosh)
DEFINE_BOTH(casin)
DEFINE_BOTH(casinh)
DEFINE_BOTH(catan)
DEFINE_BOTH(catanh)
DEFINE_BOTH(ccos)
DEFINE_BOTH(ccosh)
DEFINE_BOTH(cexp)
DEFINE_BOTH(clog)
DEFINE_BOTH(csin)
DEFINE_BOTH(csinh)
DEFINE_BOTH(csqrt)
DEFINE_BOTH(ctan)
DEFINE_BOTH(ctanh)
DEFINE_FUNCTION(cabsf, float, float)
DEFINE_FUNCTION(cabs, double, double)

#define DEFINE_POWERS(name, letter, type)                                                          \
  void __ferry_fortran_##name(type *result, const type *base, const type *exponent) {              \
    *result = name(*base, *exponent);                                                              \
  }                                                                                                \
  void __ferry_fortran__FortranA##letter##powk(type *result, const type *base, int64_t exponent) { \
    type power = 1, square = *base;                                                                \
    for (int64_t rest = exponent; rest; rest /= 2, square *= square)                               \
      power = rest % 2 ? power * square : power;                                                   \
    *result = exponent < 0 ? 1 / power : power;                                                    \
  }                                                                                                \
  void __ferry_fortran__FortranA##letter##powi(type *result, const type *base, int32_t exponent) { \
    __ferry_fortran__FortranA##letter##powk(result, base, exponent);                               \
  }

DEFINE_POWERS(cpowf, c, float complex)
DEFINE_POWERS(cpow, z, double complex)
