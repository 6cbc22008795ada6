/* Reciprocal roots and Euclidean lengths. */
#include "roots.h"

#include "hardware.h"

float rsqrtf(float x) { return wide_rsqrt(x); }
#ifdef __NVPTX__
double rsqrt(double x) { return __nvvm_rsqrt_approx_d(x); }
#else
double rsqrt(double x) { return 1 / SQRT(x); }
#endif
double rcbrt(double x) { return 1 / cbrt(x); }

/* Tiny numbers are scaled up by 2^48, so that the residuals of Newton's steps do not underflow. */
INLINE bool is_tiny(float x) { return ABS(x) < 0x1p-60f; }
INLINE float cube_root_operand(float x) { return ABS(x) * (is_tiny(x) ? 0x1p48f : 1); }
INLINE bool is_ordinary(float x) { return (x != 0) & (ABS(x) < INFINITY); }

float cbrtf(float x) {
  float size = cube_root_operand(x), root = rough_exp2(rough_log2(size) * (1.0f / 3));
  float square = root * root;
  root = FMA(FMA(-square, root, size), rough_reciprocal(3 * square), root);
  return is_ordinary(x) ? COPYSIGN(root * (is_tiny(x) ? 0x1p-16f : 1), x) : x + x;
}

float rcbrtf(float x) {
  float size = cube_root_operand(x), root = rough_exp2(rough_log2(size) * (-1.0f / 3));
  root = FMA(FMA(-size * root, root * root, 1.0f), root * (1.0f / 3), root);
  return is_ordinary(x) ? COPYSIGN(root * (is_tiny(x) ? 0x1p16f : 1), x) : rough_reciprocal(x);
}

double hypot(double x, double y) { return length(2, (double[]){x, y}, false); }
float hypotf(float x, float y) { return lengthf(2, (float[]){x, y}, false); }
double rhypot(double x, double y) { return length(2, (double[]){x, y}, true); }
float rhypotf(float x, float y) { return lengthf(2, (float[]){x, y}, true); }
