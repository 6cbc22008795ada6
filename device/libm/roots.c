/* Reciprocal roots and Euclidean lengths. */
#include "roots.h"

#include "hardware.h"

float rsqrtf(float x) { return wide_rsqrt(x); }
#ifdef __NVPTX__
double rsqrt(double x) { return __nvvm_rsqrt_approx_d(x); }
#else
double rsqrt(double x) { return 1 / SQRT(x); }
#endif
float rcbrtf(float x) { return 1 / cbrtf(x); }
double rcbrt(double x) { return 1 / cbrt(x); }

double hypot(double x, double y) { return length(2, (double[]){x, y}, false); }
float hypotf(float x, float y) { return lengthf(2, (float[]){x, y}, false); }
double rhypot(double x, double y) { return length(2, (double[]){x, y}, true); }
float rhypotf(float x, float y) { return lengthf(2, (float[]){x, y}, true); }
