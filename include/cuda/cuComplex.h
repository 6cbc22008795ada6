/* Complex numbers as float2 and double2. */
#pragma once

#include "vector_types.h"

#include <math.h>

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __FERRY_COMPLEX(Complex, Real, f)                                                          \
  __FERRY_BOTH Complex make_##Complex(Real __x, Real __y) { return make_##Real##2(__x, __y); }     \
  __FERRY_BOTH Real cuCreal##f(Complex __a) { return __a.x; }                                      \
  __FERRY_BOTH Real cuCimag##f(Complex __a) { return __a.y; }                                      \
  __FERRY_BOTH Real cuCabs##f(Complex __a) { return hypot##f(__a.x, __a.y); }                      \
  __FERRY_BOTH Complex cuConj##f(Complex __a) { return make_##Complex(__a.x, -__a.y); }            \
  __FERRY_BOTH Complex cuCadd##f(Complex __a, Complex __b) {                                       \
    return make_##Complex(__a.x + __b.x, __a.y + __b.y);                                           \
  }                                                                                                \
  __FERRY_BOTH Complex cuCsub##f(Complex __a, Complex __b) {                                       \
    return make_##Complex(__a.x - __b.x, __a.y - __b.y);                                           \
  }                                                                                                \
  __FERRY_BOTH Complex cuCmul##f(Complex __a, Complex __b) {                                       \
    return make_##Complex(__a.x * __b.x - __a.y * __b.y, __a.x * __b.y + __a.y * __b.x);           \
  }                                                                                                \
  __FERRY_BOTH Complex cuCfma##f(Complex __a, Complex __b, Complex __c) {                          \
    return cuCadd##f(cuCmul##f(__a, __b), __c);                                                    \
  }                                                                                                \
  /* Dividing by the modulus twice keeps its square from overflowing. */                           \
  __FERRY_BOTH Complex cuCdiv##f(Complex __a, Complex __b) {                                       \
    Real __size = cuCabs##f(__b);                                                                  \
    Complex __turned = cuCmul##f(__a, make_##Complex(__b.x / __size, -__b.y / __size));            \
    return make_##Complex(__turned.x / __size, __turned.y / __size);                               \
  }
__FERRY_COMPLEX(cuFloatComplex, float, f)
__FERRY_COMPLEX(cuDoubleComplex, double, )

__FERRY_BOTH cuComplex make_cuComplex(float __x, float __y) { return make_float2(__x, __y); }
__FERRY_BOTH cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex __a) {
  return make_double2(__a.x, __a.y);
}
__FERRY_BOTH cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex __a) {
  return make_float2((float)__a.x, (float)__a.y);
}
