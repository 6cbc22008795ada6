/* Arithmetic and conversions with a chosen rounding direction, under the names that CUDA's and
 * HIP's intrinsics call. NVIDIA's GPUs have an instruction for each. */
#include "directed.h"

#ifdef __NVPTX__

/* `f` is the letter that NVVM gives to the real type, and `i` its letters for the integer type. */
#define CONVERSIONS(type, f, integer, name, i, nv, ptx)                                            \
  FORWARD(integer, __nv_##type##2##name##_##nv, type, __nvvm_##f##2##i##_##ptx)                    \
  FORWARD(type, __nv_##name##2##type##_##nv, integer, __nvvm_##i##2##f##_##ptx)
#define FORWARD(result, name, parameter, target)                                                   \
  result name(parameter x) { return target(x); }

#define OPERATIONS(type, f, fma, nv, ptx)                                                          \
  FORWARD2(type, __nv_##f##add_##nv, __nvvm_add_##ptx##_##f)                                       \
  FORWARD2(type, __nv_##f##mul_##nv, __nvvm_mul_##ptx##_##f)                                       \
  FORWARD2(type, __nv_##f##div_##nv, __nvvm_div_##ptx##_##f)                                       \
  FORWARD1(type, __nv_##f##rcp_##nv, __nvvm_rcp_##ptx##_##f)                                       \
  FORWARD1(type, __nv_##f##sqrt_##nv, __nvvm_sqrt_##ptx##_##f)                                     \
  FORWARD3(type, __nv_##fma##_##nv, __nvvm_fma_##ptx##_##f)                                        \
  type __nv_##f##sub_##nv(type a, type b) { return __nvvm_add_##ptx##_##f(a, -b); }                \
  CONVERSIONS(type, f, int, int, i, nv, ptx)                                                       \
  CONVERSIONS(type, f, unsigned, uint, ui, nv, ptx)                                                \
  CONVERSIONS(type, f, long long, ll, ll, nv, ptx)                                                 \
  CONVERSIONS(type, f, unsigned long long, ull, ull, nv, ptx)

#define NAMES(nv, ocml, ptx)                                                                       \
  OPERATIONS(float, f, fmaf, nv, ptx)                                                              \
  OPERATIONS(double, d, fma, nv, ptx)                                                              \
  FORWARD(float, __nv_double2float_##nv, double, __nvvm_d2f_##ptx)                                 \
  OTHER_NAMES(nv, ocml)

NAMES(rn, rte, rn)
NAMES(rd, rtn, rm)
NAMES(ru, rtp, rp)
NAMES(rz, rtz, rz)

#endif
