/* Functions that LLVM's code generator calls, and that libgcc has only since GCC 13. They are
 * linked into the virtual GPU's binaries. */
#include <stdint.h>

#pragma GCC visibility push(hidden)
__bf16 __truncsfbf2(float value);
__bf16 __truncdfbf2(double value);

union single {
  float value;
  uint32_t bits;
};

__bf16 __truncsfbf2(float value) {
  enum { QUIET_BIT = 1 << 6 };
  uint32_t bits = (union single){.value = value}.bits;
  uint32_t to_nearest_even = 0x7fff + (bits >> 16 & 1);
  union {
    uint16_t bits;
    __bf16 value;
  } result = {__builtin_isnan(value) ? bits >> 16 | QUIET_BIT : (bits + to_nearest_even) >> 16};
  return result.value;
}

/* An inexact value is first rounded to an odd float, so that rounding twice does no harm. */
__bf16 __truncdfbf2(double value) {
  union single near = {.value = (float)value};
  double back = near.value;
  if (__builtin_fabs(back) > __builtin_fabs(value))
    near.bits--;
  if (__builtin_islessgreater(back, value))
    near.bits |= 1;
  return __truncsfbf2(near.value);
}
