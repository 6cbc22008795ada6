/* The relatives of the error function, and the normal distribution. */
#include "internal.h"

static const double half_root_pi = 1 / M_2_SQRTPI;

double erfcx(double x) {
  if (x < -27)
    return INFINITY;
  if (x < 25) {
    double square = x * x, result = exp(square) * erfc(x);
    return isinf(result) ? result : FMA(result, FMA(x, x, -square), result);
  }
  /* The asymptotic series, Abramowitz and Stegun 7.1.23. */
  double ratio = -0.5 / (x * x), sum = 1;
  for (int k = 15; k > 0; k -= 2)
    sum = FMA(k * ratio, sum, 1.0);
  return sum * (M_2_SQRTPI / 2) / x;
}

/* For |y| <= 1/2: the start of the power series, then two of Halley's steps. */
static double invert_erf(double y) {
  double z = y * half_root_pi, x = z * (1 + z * z * (1.0 / 3 + z * z * (7.0 / 30)));
  for (int i = 0; i < 2 && ABS(y) > 0x1p-20; i++) {
    double step = (erf(x) - y) * half_root_pi * exp(x * x);
    x -= step / FMA(x, step, 1.0);
  }
  return x;
}

/* For y <= 1/2: Halley's method on log(erfc(x)) - log(y), which is nearly a parabola. */
static double invert_erfc(double y) {
  if (!(y > 0))
    return y == 0 ? INFINITY : NAN;
  double target = log(y), x = SQRT(-target - 0.5 * log(1 - M_PI * target) + 0.1);
  for (int i = 0; i < 3; i++) {
    double scaled = erfcx(x), slope = M_2_SQRTPI / scaled;
    double miss = x < 2 ? log1p((erfc(x) - y) / y) : log(scaled) - FMA(x, x, target);
    double step = miss / slope;
    x += step / FMA(step, 0.5 * slope - x, 1.0);
  }
  return x;
}

double erfinv(double y) {
  return ABS(y) <= 0.5 ? invert_erf(y) : COPYSIGN(invert_erfc(1 - ABS(y)), y);
}

double erfcinv(double y) { return y < 0.5 ? invert_erfc(y) : erfinv(1 - y); }

double normcdf(double x) {
  const double root_half_low = -0x1.bdd3413b26456p-55;
  double z = x * -M_SQRT1_2, result = 0.5 * erfc(z);
  if (z < 0.5 || z > 30)
    return result;
  /* In the tail, erfc magnifies the rounding error of z. */
  double z_low = FMA(x, -root_half_low, FMA(x, -M_SQRT1_2, -z));
  return FMA(result, -2 * z * z_low, result);
}

double normcdfinv(double p) { return 0 - M_SQRT2 * erfcinv(2 * p); }

FORWARD1(float, erfcxf, erfcx)
