/* The built-in variables, barriers and fences, and what clang's launch syntax calls. */
#pragma once

#include "../driver_types.h"
#include "vendor.h"

/* Programs written for nvcc count on these. */
#include <initializer_list>
#include <type_traits>
#include <utility>

/* Reading a member calls its getter, so the variables themselves are never defined. */
#define __FERRY_AXIS(name, axis)                                                                   \
  __declspec(property(get = __get_##axis)) unsigned axis;                                          \
  __FERRY_DEVICE unsigned __get_##axis() { return __ferry::name##_##axis(); }
#define __FERRY_VARIABLE(name)                                                                     \
  struct __ferry_##name {                                                                          \
    __FERRY_AXIS(name, x)                                                                          \
    __FERRY_AXIS(name, y)                                                                          \
    __FERRY_AXIS(name, z)                                                                          \
    __device__ __FERRY_INLINE operator uint3() const { return make_uint3(x, y, z); }               \
    __device__ __FERRY_INLINE operator dim3() const { return dim3(x, y, z); }                      \
  };                                                                                               \
  static constexpr __device__ __ferry_##name name = {};

__FERRY_VARIABLE(threadIdx)
__FERRY_VARIABLE(blockIdx)
__FERRY_VARIABLE(blockDim)
__FERRY_VARIABLE(gridDim)
static constexpr int warpSize = __FERRY_WARP_SIZE;

__FERRY_DEVICE int __syncthreads_count(int __vote) { return __ferry::count_in_block(__vote); }
__FERRY_DEVICE int __syncthreads_or(int __vote) { return __ferry::count_in_block(__vote) != 0; }
__FERRY_DEVICE int __syncthreads_and(int __vote) { return __ferry::count_in_block(!__vote) == 0; }
__FERRY_DEVICE void __threadfence_block() { __ferry::fence_block(); }
__FERRY_DEVICE void __threadfence() { __ferry::fence_device(); }
__FERRY_DEVICE void __threadfence_system() { __ferry::fence_system(); }
__FERRY_DEVICE void __nanosleep(unsigned __time) { __ferry::sleep(__time); }
__FERRY_DEVICE __attribute__((noreturn)) void __trap() { __builtin_trap(); }
__FERRY_DEVICE void __brkpt() { __builtin_debugtrap(); }

__FERRY_DEVICE unsigned __isShared(const void *__at) { return __ferry::is_shared(__at); }
__FERRY_DEVICE unsigned __isLocal(const void *__at) { return __ferry::is_local(__at); }
/* The link defines this (compiler/lto/constant_test.c). */
extern "C" __device__ __attribute__((const)) bool __ferry_is_constant(const void *);
__FERRY_DEVICE unsigned __isConstant(const void *__at) { return __ferry_is_constant(__at); }
__FERRY_DEVICE unsigned __isGlobal(const void *__at) {
  return !__isShared(__at) && !__isLocal(__at) && !__isConstant(__at);
}
__FERRY_DEVICE size_t __cvta_generic_to_shared(const void *__at) {
  return (size_t)(const __attribute__((address_space(3))) void *)__at;
}
__FERRY_DEVICE void *__cvta_shared_to_generic(size_t __at) {
  return (void *)(__attribute__((address_space(3))) void *)__at;
}
__FERRY_DEVICE size_t __cvta_generic_to_local(const void *__at) {
  return (size_t)(const __attribute__((address_space(5))) void *)__at;
}
__FERRY_DEVICE void *__cvta_local_to_generic(size_t __at) {
  return (void *)(__attribute__((address_space(5))) void *)__at;
}
__FERRY_DEVICE size_t __cvta_generic_to_constant(const void *__at) {
  return (size_t)(const __attribute__((address_space(4))) void *)__at;
}
__FERRY_DEVICE void *__cvta_constant_to_generic(size_t __at) {
  return (void *)(__attribute__((address_space(4))) void *)__at;
}
__FERRY_DEVICE size_t __cvta_generic_to_global(const void *__at) { return (size_t)__at; }
__FERRY_DEVICE void *__cvta_global_to_generic(size_t __at) { return (void *)__at; }

extern "C" cudaError_t __hipPushCallConfiguration(dim3 __grid, dim3 __block,
                                                  size_t __shared_bytes = 0,
                                                  cudaStream_t __stream = 0);
extern "C" cudaError_t hipLaunchKernel(const void *, dim3, dim3, void **, size_t, cudaStream_t);

/* Opens this file's run of offload entries, and names its private variables (abi/cuda.h). */
#ifndef __FERRY_DEVICE_PASS__
__attribute__((used, section("llvm_offload_entries"), aligned(8))) static const struct {
  unsigned long long reserved;
  unsigned short version, kind;
  unsigned flags;
  const void *address, *name;
  unsigned long long rest[3];
} __ferry_unit_entry = {0, 1, 4, 1u << 31, 0, __FERRY_UNIT, {}};

/* The link of this file's device code defines this symbol (linker/link_marks.c). So it draws the
 * object that nvcc -dlink made out of an archive, and shows whether that object is complete. */
__asm__(".globl __ferry_linked_" __FERRY_UNIT);
/* Other linkers mind an undefined symbol only if something uses it. */
#if defined(__NVCC__) && defined(__CUDACC_RDC__)
__asm__(".pushsection .data.rel.ro.ferry_linked, \"awR\"\n"
        ".quad __ferry_linked_" __FERRY_UNIT "\n"
        ".popsection");
#endif
#endif

/* nvcc wraps a __device__ lambda in a type of its own, and libraries ask about that. Here a lambda
 * is only a lambda. */
#ifdef __NVCC__
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
#endif
