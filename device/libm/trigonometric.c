/* Sine and cosine, without tables or calls for all but huge angles (see exponential.c). */
#include "coefficients.h"
#include "hardware.h"

/* An angle as quadrant * pi / 2 + rest, with |rest| about pi / 4 at most. */
struct angle {
  uint32_t quadrant;
  float rest;
};

/* Each product of x with a piece of 2 / pi is exact, so whole turns drop out without error. */
INLINE struct angle reduce_huge(float x) {
  double quadrants = 0, fraction = 0;
#pragma unroll
  for (unsigned i = 0; i < sizeof two_over_pi / sizeof *two_over_pi; i++) {
    double product = x * two_over_pi[i];
    product = FMA(RINT(product * 0.25), -4.0, product);
    double whole = RINT(fraction + product);
    fraction += product - whole;
    quadrants += whole;
  }
  return (struct angle){(int32_t)quadrants, fraction * M_PI_2};
}

INLINE struct angle reduce(float x) {
  if (__builtin_expect((ABS(x) > 0x1p15f) & (ABS(x) < INFINITY), 0))
    return reduce_huge(x);
  const float rounder = 0x1.8p23f;
  float rounded = FMA(x, (float)M_2_PI, rounder), n = rounded - rounder;
  float rest = FMA(n, -0x1.921fb0p0f, x);
  rest = FMA(n, -0x1.5110b4p-22f, rest);
  return (struct angle){float_bits(rounded), FMA(n, -0x1.846988p-48f, rest)};
}

INLINE float sine_near_zero(float r) {
  return COPYSIGN(FMA(r * r * r, POLYNOMIAL(r * r, sinf_tail), r), r);
}

INLINE float cosine_near_zero(float r) { return FMA(r * r, POLYNOMIAL(r * r, cosf_tail), 1.0f); }

INLINE float sine_of(uint32_t quadrant, float rest) {
  float sine = sine_near_zero(rest), cosine = cosine_near_zero(rest);
  return float_from(float_bits(quadrant & 1 ? cosine : sine) ^ (quadrant & 2) << 30);
}

float sinf(float x) {
  struct angle angle = reduce(x);
  return sine_of(angle.quadrant, angle.rest);
}

float cosf(float x) {
  struct angle angle = reduce(x);
  return sine_of(angle.quadrant + 1, angle.rest);
}

void sincosf(float x, float *out_sine, float *out_cosine) {
  struct angle angle = reduce(x);
  *out_sine = sine_of(angle.quadrant, angle.rest);
  *out_cosine = sine_of(angle.quadrant + 1, angle.rest);
}

float tanf(float x) {
  float sine, cosine;
  sincosf(x, &sine, &cosine);
  return COPYSIGN(near_quotient(sine, cosine), sine * cosine); /* a zero keeps its sign */
}

__attribute__((const)) double libclc_sin(double) __asm__("_Z3sind");
__attribute__((const)) double libclc_cos(double) __asm__("_Z3cosd");

/* The sine of x + quadrants * pi / 2. */
INLINE double shifted_sine(double x, uint32_t quadrants) {
  if (__builtin_expect((ABS(x) > 0x1p30) & (ABS(x) < INFINITY), 0))
    return quadrants ? libclc_cos(x) : libclc_sin(x);
  const double rounder = 0x1.8p52;
  double rounded = FMA(x, M_2_PI, rounder), n = rounded - rounder;
  double r = FMA(n, -0x1.1a62633145c00p-54, FMA(n, -M_PI_2, x));
  r = FMA(n, -0x1.b839a252049c0p-104, r);
  double sine = COPYSIGN(FMA(r * r * r, POLYNOMIAL(r * r, sin_tail), r), r);
  double cosine = FMA(r * r, POLYNOMIAL(r * r, cos_tail), 1.0);
  uint64_t quadrant = double_bits(rounded) + quadrants;
  return double_from(double_bits(quadrant & 1 ? cosine : sine) ^ (quadrant & 2) << 62);
}

double sin(double x) { return shifted_sine(x, 0); }
double cos(double x) { return shifted_sine(x, 1); }

#define BOTH_AT_ONCE(type, name, sine, cosine)                                                     \
  void name(type x, type *out_sine, type *out_cosine) {                                            \
    *out_sine = sine(x);                                                                           \
    *out_cosine = cosine(x);                                                                       \
  }
BOTH_AT_ONCE(double, sincos, sin, cos)
BOTH_AT_ONCE(double, sincospi, sinpi, cospi)
BOTH_AT_ONCE(float, sincospif, sinpif, cospif)
