/* Each vendor's file defines the operations with a rounding direction under libdevice's names.
 * OTHER_NAMES then adds those that only pass their arguments on. */
#pragma once

#include "internal.h"

#define OCML_NAMES(type, letter, fma, bits, nv, ocml)                                              \
  FORWARD2(type, __ocml_add_##ocml##_f##bits, __nv_##letter##add_##nv)                             \
  FORWARD2(type, __ocml_sub_##ocml##_f##bits, __nv_##letter##sub_##nv)                             \
  FORWARD2(type, __ocml_mul_##ocml##_f##bits, __nv_##letter##mul_##nv)                             \
  FORWARD2(type, __ocml_div_##ocml##_f##bits, __nv_##letter##div_##nv)                             \
  FORWARD1(type, __ocml_sqrt_##ocml##_f##bits, __nv_##letter##sqrt_##nv)                           \
  FORWARD3(type, __ocml_fma_##ocml##_f##bits, __nv_##fma##_##nv)

#define OTHER_NAMES(nv, ocml)                                                                      \
  OCML_NAMES(float, f, fmaf, 32, nv, ocml)                                                         \
  OCML_NAMES(double, d, fma, 64, nv, ocml)                                                         \
  FORWARD3(float, __nv_fmaf_ieee_##nv, __nv_fmaf_##nv)
