/* Arithmetic and conversions with a chosen rounding direction, for AMD's GPUs, whose instructions
 * take the direction only from a mode register. Each takes the result rounded to nearest, finds
 * exactly on which side of it the true value lies, and steps to the neighbour if the direction asks
 * for that. */
#include "directed.h"

#include <limits.h>

#ifdef __AMDGPU__

enum direction { NEAREST, DOWN, UP, TO_ZERO };

/* A number with the sign of a * b + c - nearest, computed without error. All are finite. */
static double residual_double(double a, double b, double c, double nearest) {
  if (a == 0 || b == 0)
    return c - nearest;
  int a_exponent, b_exponent;
  a = frexp(a, &a_exponent);
  b = frexp(b, &b_exponent);
  int scale = -a_exponent - b_exponent;
  double addend = scalbn(c, scale);
  if (ABS(addend) > 0x1p200)
    return c != nearest ? c - nearest : a * b;
  if (c != 0 && ABS(addend) < 0x1p-200)
    addend = COPYSIGN(0x1p-200, c);

  /* Shewchuk's expansion: parts that do not overlap, so the last that is not 0 has the sign. */
  double parts[] = {FMA(a, b, -(a * b)), a * b, addend, -scalbn(nearest, scale)};
  for (int count = 2; count < 4; count++) {
    for (int i = 0; i < count; i++) {
      struct double_pair sum = exact_sum(parts[count], parts[i]);
      parts[count] = sum.high;
      parts[i] = sum.low;
    }
  }
  return parts[3] ? parts[3] : parts[2] ? parts[2] : parts[1] ? parts[1] : parts[0];
}

/* The product of two floats is exact as a double, so they need far less. */
INLINE double residual_float(double a, double b, double c, double nearest) {
  struct double_pair sum = exact_sum(a * b, c);
  return sum.high - nearest + sum.low;
}

/* `excess` has the sign of the true value minus `nearest`. */
INLINE bool must_step(double nearest, double excess, enum direction direction) {
  if (direction == TO_ZERO)
    direction = signbit(nearest) ? UP : DOWN;
  return direction == UP ? excess > 0 : direction == DOWN && excess < 0;
}

#define OPERATIONS(type, f)                                                                        \
  INLINE type adjust_##type(type nearest, double excess, enum direction direction) {               \
    if (!must_step(nearest, excess, direction))                                                    \
      return nearest;                                                                              \
    return nextafter##f(nearest, excess > 0 ? INFINITY : -INFINITY);                               \
  }                                                                                                \
  INLINE type fma_##type(type a, type b, type c, enum direction direction) {                       \
    type nearest = FMA(a, b, c);                                                                   \
    if (direction == NEAREST || !isfinite(a) || !isfinite(b) || !isfinite(c))                      \
      return nearest;                                                                              \
    double excess = isinf(nearest) ? -nearest : residual_##type(a, b, c, nearest);                 \
    if (direction == DOWN && nearest == 0 && excess == 0) /* cancellation gives -0 */              \
      return -FMA(-a, b, -c);                                                                      \
    return adjust_##type(nearest, excess, direction);                                              \
  }                                                                                                \
  INLINE type add_##type(type a, type b, enum direction direction) {                               \
    return fma_##type(a, 1, b, direction);                                                         \
  }                                                                                                \
  INLINE type sub_##type(type a, type b, enum direction direction) {                               \
    return fma_##type(a, 1, -b, direction);                                                        \
  }                                                                                                \
  INLINE type mul_##type(type a, type b, enum direction direction) {                               \
    return fma_##type(a, b, direction == DOWN ? 0.0 : -0.0, direction);                            \
  }                                                                                                \
  INLINE type div_##type(type a, type b, enum direction direction) {                               \
    type nearest = a / b;                                                                          \
    if (direction == NEAREST || !isfinite(a) || !isfinite(b) || b == 0)                            \
      return nearest;                                                                              \
    double excess =                                                                                \
        isinf(nearest) ? -nearest : residual_##type(-nearest, ABS(b), b < 0 ? -a : a, 0);          \
    return adjust_##type(nearest, excess, direction);                                              \
  }                                                                                                \
  INLINE type sqrt_##type(type a, enum direction direction) {                                      \
    type nearest = SQRT(a);                                                                        \
    if (direction == NEAREST || !isfinite(nearest))                                                \
      return nearest;                                                                              \
    return adjust_##type(nearest, residual_##type(-nearest, nearest, a, 0), direction);            \
  }                                                                                                \
  /* The integer is high + low, where `low` holds its last 32 bits. */                             \
  INLINE type integer_to_##type(type nearest, double high, double low, enum direction direction) { \
    return adjust_##type(nearest, high - nearest + low, direction);                                \
  }                                                                                                \
  INLINE type whole_##type(type x, enum direction direction) {                                     \
    return direction == NEAREST ? RINT(x)                                                          \
           : direction == DOWN  ? floor##f(x)                                                      \
           : direction == UP    ? ceil##f(x)                                                       \
                                : trunc##f(x);                                                     \
  }
OPERATIONS(float, f)
OPERATIONS(double, )

/* Conversions to integers saturate, and NaN gives 0. */
#define CONVERSIONS(type, integer, name, low, high, nv, direction)                                 \
  integer __nv_##type##2##name##_##nv(type x) {                                                    \
    type whole = whole_##type(x, direction);                                                       \
    return isnan(x) ? 0 : whole <= (type)low ? low : whole >= (type)high ? high : (integer)whole;  \
  }                                                                                                \
  type __nv_##name##2##type##_##nv(integer n) {                                                    \
    return integer_to_##type(n, n & ~(integer)UINT_MAX, (uint32_t)n, direction);                   \
  }

#define BINARY(type, operation, letter, nv, direction)                                             \
  type __nv_##letter##operation##_##nv(type a, type b) {                                           \
    return operation##_##type(a, b, direction);                                                    \
  }

#define NAMES_OF_TYPE(type, f, letter, nv, direction)                                              \
  BINARY(type, add, letter, nv, direction)                                                         \
  BINARY(type, sub, letter, nv, direction)                                                         \
  BINARY(type, mul, letter, nv, direction)                                                         \
  BINARY(type, div, letter, nv, direction)                                                         \
  CONVERSIONS(type, int, int, INT_MIN, INT_MAX, nv, direction)                                     \
  CONVERSIONS(type, unsigned, uint, 0, UINT_MAX, nv, direction)                                    \
  CONVERSIONS(type, long long, ll, LLONG_MIN, LLONG_MAX, nv, direction)                            \
  CONVERSIONS(type, unsigned long long, ull, 0, ULLONG_MAX, nv, direction)                         \
  type __nv_##letter##rcp_##nv(type a) { return div_##type(1, a, direction); }                     \
  type __nv_##letter##sqrt_##nv(type a) { return sqrt_##type(a, direction); }                      \
  type __nv_fma##f##_##nv(type a, type b, type c) { return fma_##type(a, b, c, direction); }

#define NAMES(nv, ocml, direction)                                                                 \
  NAMES_OF_TYPE(float, f, f, nv, direction)                                                        \
  NAMES_OF_TYPE(double, , d, nv, direction)                                                        \
  float __nv_double2float_##nv(double x) { return adjust_float(x, x - (float)x, direction); }      \
  OTHER_NAMES(nv, ocml)

NAMES(rn, rte, NEAREST)
NAMES(rd, rtn, DOWN)
NAMES(ru, rtp, UP)
NAMES(rz, rtz, TO_ZERO)

#endif
