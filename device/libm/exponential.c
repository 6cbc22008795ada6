/* Exponentials, logarithms and powers. These are hot in kernels, so they use no table and choose
 * between results where other libraries branch: lanes never diverge, and the virtual GPU can
 * vectorise them. */
#include "exponential.h"
#include "coefficients.h"

/* The high parts end in zeros, so that their products with an exponent are exact. */
static const float ln2_high_f = 0x1.62e4p-1f, ln2_low_f = 0x1.7f7d1cp-20f;
static const double ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;

/* As `rounder_f`, for doubles. */
static const double rounder = 0x1.8p52;

/* exp(r) * 2^n for |r| <= ln(2) / 2, where `rounded` is n + rounder. Scaling in two steps reaches
 * the subnormals and infinity. */
INLINE float scaled_expf(float r, float rounded) {
  int32_t n = (int32_t)(float_bits(rounded) - float_bits(rounder_f));
  float e = 1 + FMA(r * r, POLYNOMIAL(r, expf_tail), r);
  return e * float_power_of_two(n >> 1) * float_power_of_two(n - (n >> 1));
}

INLINE double scaled_exp(double r, double rounded) {
  int32_t n = (int32_t)double_bits(rounded);
  double e = 1 + FMA(r * r, POLYNOMIAL(r, exp_tail), r);
  return e * double_power_of_two(n >> 1) * double_power_of_two(n - (n >> 1));
}

/* exp(high + low), for |high| <= 110. */
INLINE float expf_of_pair(float high, float low) {
  float rounded = FMA(high, (float)M_LOG2E, rounder_f), n = rounded - rounder_f;
  return scaled_expf(FMA(n, -ln2_high_f, high) + FMA(n, -ln2_low_f, low), rounded);
}

INLINE double exp_of_pair(double high, double low) {
  double rounded = FMA(high, M_LOG2E, rounder), n = rounded - rounder;
  return scaled_exp(FMA(n, -ln2_high, high) + FMA(n, -ln2_low, low), rounded);
}

float expf(float x) { return scaled_power_of_e(x, 1); }
float exp10f(float x) { return power_of_base(x, 0x1.a934fp1f, 0x1.2f346ep-24f, 1); }
float exp2f(float x) { return wide_exp2(x); }

double exp(double x) { return exp_of_pair(CLAMP(x, -750, 750), -0.0); }

double exp2(double x) {
  x = CLAMP(x, -1100, 1100);
  double rounded = x + rounder;
  return scaled_exp((x - (rounded - rounder)) * M_LN2, rounded);
}

double exp10(double x) {
  const double ln10_low = -0x1.f48ad494ea3e9p-53;
  x = CLAMP(x, -330, 330);
  double high = x * M_LN10;
  return exp_of_pair(high, FMA(x, ln10_low, FMA(x, M_LN10, -high)));
}

/* Writes a positive x as (1 + f) * 2^exponent with 1 + f between sqrt(1/2) and sqrt(2), and
 * returns f. */
INLINE float split_float(float x, float *out_exponent) {
  bool subnormal = x < FLT_MIN;
  uint32_t bits = float_bits(subnormal ? x * 0x1p23f : x);
  int32_t exponent = (int32_t)(bits - float_bits(M_SQRT1_2)) >> 23;
  *out_exponent = (float)(exponent - (subnormal ? 23 : 0));
  return float_from(bits - ((uint32_t)exponent << 23)) - 1;
}

/* The logarithm of x, given what it is for a positive finite x. The fused operation leaves infinity
 * as it is, and makes a NaN of a negative number. */
INLINE float logf_or_special(float x, float usual) {
  float result = float_bits(x) < float_bits(INFINITY) ? usual : FMA(x, INFINITY, INFINITY);
  return x == 0 ? -INFINITY : result;
}

INLINE double log_or_special(double x, double usual) {
  const double infinity = INFINITY;
  double result = ((x > 0) & (x < infinity)) ? usual : FMA(x, infinity, infinity);
  return x == 0 ? -infinity : result;
}

float logf(float x) {
  float exponent, f = split_float(x, &exponent);
  float fraction = FMA(f * POLYNOMIAL(f, logf_tail), f, f);
  return logf_or_special(x, FMA(exponent, (float)M_LN2, fraction));
}

/* As logf of 1 + x, but with f taken from x itself, so that rounding the sum loses nothing. */
float log1pf(float x) {
  int32_t exponent = (int32_t)(float_bits(1 + x) - float_bits(M_SQRT1_2)) >> 23;
  uint32_t shift = (uint32_t)exponent << 23;
  float scaled_one = 0.25f * float_from(float_bits(4) - shift);
  float f = float_from(float_bits(x) - shift) + (scaled_one - 1);
  float fraction = FMA(f * POLYNOMIAL(f, logf_tail), f, f);
  return x == 0 ? x : logf_or_special(1 + x, FMA((float)exponent, (float)M_LN2, fraction));
}

/* The logarithm to the base in which e has the logarithm `of_e`, and 2 has `of_two`. */
INLINE float logf_to_base(float x, double of_e, double of_two) {
  const float of_e_high = of_e, of_e_low = of_e - of_e_high;
  const float of_two_high = of_two, of_two_low = of_two - of_two_high;
  float exponent, f = split_float(x, &exponent);
  float tail = FMA(f * f * of_e_high, POLYNOMIAL(f, logf_tail), f * of_e_low);
  float fraction = FMA(f, of_e_high, FMA(exponent, of_two_low, tail));
  return logf_or_special(x, FMA(exponent, of_two_high, fraction));
}

float log2f(float x) { return logf_to_base(x, M_LOG2E, 1); }
float log10f(float x) { return logf_to_base(x, M_LOG10E, M_LN2 / M_LN10); }

/* log(1 + f) = 2 atanh(q) with q = f / (2 + f), and 2q = f - qf. */
double log(double x) {
  bool subnormal = x < DBL_MIN;
  uint64_t bits = double_bits(subnormal ? x * 0x1p52 : x);
  int32_t shift = (int32_t)((bits - double_bits(M_SQRT1_2)) >> 32) >> 20;
  double exponent = shift - (subnormal ? 52 : 0);
  double f = double_from(bits - ((uint64_t)shift << 52)) - 1;
  double q = f / (2 + f), square = q * q, half_ff = 0.5 * f * f;
  double tail =
      FMA(q, FMA(2 * square, POLYNOMIAL(square, atanh_tail), half_ff), exponent * ln2_low);
  return log_or_special(x, FMA(exponent, ln2_high, f - (half_ff - tail)));
}

/* The exact sum, where |a| >= |b| or a is 0. */
INLINE struct float_pair ordered_sum(float a, float b) {
  float sum = a + b;
  return (struct float_pair){sum, (a - sum) + b};
}

/* log(x) to about 33 bits, for a positive finite x, from the same series as `log`. */
INLINE struct float_pair precise_logf(float x) {
  const float third = 1.0 / 3, third_low = 1.0 / 3 - third;
  float exponent, f = split_float(x, &exponent);
  float inverse = rough_reciprocal(2 + f), q = f * inverse,
        q_low = inverse * FMA(q, -f, FMA(q, -2.0f, f));
  float square = q * q, cube = square * q;
  float cube_low = FMA(FMA(q, q, -square), q, FMA(3 * square, q_low, FMA(square, q, -cube)));
  float term = cube * third, rest = FMA(square, POLYNOMIAL(square, atanhf_far_tail), third_low);
  float term_low = FMA(cube, rest, FMA(cube_low, third, FMA(cube, third, -term)));
  struct float_pair series = ordered_sum(q, term);
  struct float_pair sum = ordered_sum(exponent * ln2_high_f, 2 * series.high);
  float low = FMA(2.0f, series.low + (q_low + term_low), FMA(exponent, ln2_low_f, sum.low));
  return ordered_sum(sum.high, low);
}

float powf(float x, float y) {
  float size = ABS(x);
  struct float_pair logarithm = precise_logf(size);
  float high = y * logf_or_special(size, logarithm.high);
  float low = FMA(y, logarithm.low, FMA(y, logarithm.high, -high));
  float result = expf_of_pair(CLAMP(high, -110, 110), ABS(high) < 110 ? low : 0);

  /* C17 F.10.4.4 */
  bool whole = RINT(y) == y, odd = whole & (RINT(y * 0.5f) != y * 0.5f);
  result = size == 1 && y == y ? 1 : result;
  result = odd ? COPYSIGN(result, x) : result;
  result = ((x < 0) & (x > -INFINITY) & !whole) ? NAN : result;
  return ((x == 1) | (y == 0)) ? 1 : result;
}

/* What compilers call for a power with an integer exponent. */
#define INTEGER_POWER(type, name)                                                                  \
  type name(type x, int n) {                                                                       \
    type result = 1;                                                                               \
    for (unsigned rest = n < 0 ? -(unsigned)n : (unsigned)n; rest; rest >>= 1, x *= x)             \
      result = rest & 1 ? result * x : result;                                                     \
    return n < 0 ? 1 / result : result;                                                            \
  }
INTEGER_POWER(float, __powisf2)
INTEGER_POWER(double, __powidf2)
