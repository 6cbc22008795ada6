/* The inverse trigonometric functions of floats, without branches (see exponential.c). */
#include "coefficients.h"
#include "hardware.h"

/* quarters * pi / 2 + angle. The product of the two constants is pi / 2 to over 40 bits. */
INLINE float add_quarters(float quarters, float angle) {
  return FMA(quarters * 0x1.0808aap+0f, 0x1.85e368p+0f, angle);
}

/* Near 1 the series is too slow, so this gives acos(size) instead, as 2 asin(sqrt((1 - size) / 2)).
 */
INLINE float asin_or_acos(float size, bool *out_is_acos) {
  *out_is_acos = size > 0.57f;
  float square = *out_is_acos ? FMA(size, -0.5f, 0.5f) : size * size;
  float sine = *out_is_acos ? 2 * near_sqrt(square) : size;
  return FMA(sine * square, POLYNOMIAL(square, asinf_tail), sine);
}

float asinf(float x) {
  bool is_acos;
  float angle = asin_or_acos(ABS(x), &is_acos);
  return COPYSIGN(is_acos ? add_quarters(1, -angle) : angle, x);
}

float acosf(float x) {
  bool is_acos;
  float angle = COPYSIGN(asin_or_acos(ABS(x), &is_acos), x);
  return is_acos ? add_quarters(x < 0 ? 2 : 0, angle) : add_quarters(1, -angle);
}

/* For 0 <= t <= 1. */
INLINE float small_atan(float t) { return FMA(t * (t * t), POLYNOMIAL(t * t, atanf_tail), t); }

float atanf(float x) {
  float size = ABS(x), angle = small_atan(size > 1 ? rough_reciprocal(size) : size);
  return COPYSIGN(size > 1 ? add_quarters(1, -angle) : angle, x);
}

float atan2f(float y, float x) {
  bool steep = ABS(y) > ABS(x), left = signbit(x);
  float ratio = (steep ? ABS(x) : ABS(y)) / (steep ? ABS(y) : ABS(x));
  /* Two zeros or two infinities would give a NaN. */
  if (ABS(x) == ABS(y))
    ratio = x == 0 ? 0 : 1;
  float angle = small_atan(ratio), quarters = left ? 2 : 0;
  return COPYSIGN(add_quarters(steep ? 1 : quarters, steep == left ? angle : -angle), y);
}
