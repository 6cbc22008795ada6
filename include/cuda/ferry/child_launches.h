/* Dynamic parallelism. A kernel asks the host for each launch, and the host runs them one after
 * another. That is one of the orders that CUDA allows, and it satisfies every stream and event, so
 * those need no state. */
#pragma once

#include "api/child.h"

#define cudaStreamTailLaunch ((cudaStream_t)3)
#define cudaStreamFireAndForget ((cudaStream_t)4)

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++17-extensions"
inline __device__ volatile int __FERRY_CHILD_MARKER;
#pragma clang diagnostic pop

extern "C" __device__ long __ferry_call_host(const char *, const void *, size_t, void *,
                                             size_t) __asm__("ferry_host_call");

namespace __ferry {

#ifdef __NVPTX__
__device__ unsigned dynamic_shared_bytes() __asm__("llvm.nvvm.read.ptx.sreg.dynamic_smem_size");
#else
__FERRY_DEVICE unsigned dynamic_shared_bytes() {
  return ((const unsigned *)__builtin_amdgcn_implicitarg_ptr())[30];
}
#endif

template <class... Parts> struct size_of_parts {
  enum { value = 0 };
};
template <class First, class... Rest> struct size_of_parts<First, Rest...> {
  enum { value = sizeof(unsigned) + sizeof(First) + size_of_parts<Rest...>::value };
};

template <class Part> __FERRY_DEVICE char *append_part(char *end, const Part &part) {
  unsigned size = sizeof part;
  __builtin_memcpy(end, &size, sizeof size);
  __builtin_memcpy(end + sizeof size, (const void *)__builtin_addressof(part), sizeof part);
  return end + sizeof size + sizeof part;
}

template <class... Parts>
__FERRY_DEVICE cudaError_t add_child(__ferry_child request, cudaStream_t stream,
                                     const Parts &...parts) {
  char message[sizeof request + size_of_parts<Parts...>::value], *end = message + sizeof request;
  request.is_tail = stream == cudaStreamTailLaunch;
  request.sender = dynamic_shared_bytes();
  __builtin_memcpy(message, &request, sizeof request);
  char *in_order[] = {end = append_part(end, parts)...};
  (void)in_order;
  (void)__FERRY_CHILD_MARKER;
  return (cudaError_t)__ferry_call_host(__FERRY_CHILD_FUNCTION, message, sizeof message, 0, 0);
}

} // namespace __ferry

/* ferry's plugin for clang turns a launch in device code into a call of this. */
template <size_t Size, class... Arguments>
__FERRY_DEVICE void __ferry_launch_child(const char (&__name)[Size], dim3 __grid, dim3 __block,
                                         unsigned __shared_bytes, cudaStream_t __stream,
                                         Arguments... __arguments) {
  __ferry_child __request = {__FERRY_CHILD_LAUNCH, 0, __grid, __block, __shared_bytes, 0};
  __ferry::add_child(__request, __stream, __name, __arguments...);
}

/* And it turns one through a pointer into a call of this, which nothing defines. */
extern "C" __device__ void __ferry_unsupported_launch_through_a_pointer(void);

/* Clang reads a launch's configuration as a call of the first, and Thrust 1 names all three. Code
 * that really calls one fails to link. */
extern "C" __device__ cudaError_t cudaLaunchDevice(void *, void *, dim3, dim3, unsigned,
                                                   cudaStream_t);
extern "C" __device__ void *cudaGetParameterBuffer(size_t, size_t);
extern "C" __host__ __device__ cudaError_t __cudaDeviceSynchronizeDeprecationAvoidance(void);

/* nvcc lets any device function name these calls. The link fails if a kernel reaches one.
 *
 * Only ferry's plugin, which has this attribute, lets a second declaration add a side. Editors and
 * clang-tidy read the header without it. */
#if __has_attribute(ferry_declared)
#define __FERRY_BOTH_SIDES __host__ __device__
#else
#define __FERRY_BOTH_SIDES
#endif
#define __FERRY_NAMED_ON_DEVICE(name) extern "C" __FERRY_BOTH_SIDES decltype(name) name;
__FERRY_NAMED_ON_DEVICE(cudaDeviceGetAttribute)
__FERRY_NAMED_ON_DEVICE(cudaDeviceGetLimit)
__FERRY_NAMED_ON_DEVICE(cudaGetDevice)
__FERRY_NAMED_ON_DEVICE(cudaGetDeviceCount)
__FERRY_NAMED_ON_DEVICE(cudaRuntimeGetVersion)

/* As with nvcc, device code has the runtime API only with -rdc. A launch that the device cannot run
 * stops it, so there is never an error for a kernel to read. */
#ifndef __CUDACC_RDC__

__FERRY_NAMED_ON_DEVICE(cudaEventCreateWithFlags)
__FERRY_NAMED_ON_DEVICE(cudaEventDestroy)
__FERRY_NAMED_ON_DEVICE(cudaEventRecord)
__FERRY_NAMED_ON_DEVICE(cudaFree)
__FERRY_NAMED_ON_DEVICE(cudaGetErrorName)
__FERRY_NAMED_ON_DEVICE(cudaGetErrorString)
__FERRY_NAMED_ON_DEVICE(cudaGetLastError)
__FERRY_NAMED_ON_DEVICE(cudaMemcpyAsync)
__FERRY_NAMED_ON_DEVICE(cudaMemsetAsync)
__FERRY_NAMED_ON_DEVICE(cudaPeekAtLastError)
__FERRY_NAMED_ON_DEVICE(cudaStreamCreateWithFlags)
__FERRY_NAMED_ON_DEVICE(cudaStreamDestroy)
__FERRY_NAMED_ON_DEVICE(cudaStreamWaitEvent)
/* This one has overloads, and so no single type. */
extern "C" __FERRY_BOTH_SIDES cudaError_t cudaMalloc(void **, size_t);

#else

__FERRY_DEVICE cudaError_t cudaGetLastError() { return cudaSuccess; }
__FERRY_DEVICE cudaError_t cudaPeekAtLastError() { return cudaSuccess; }

#define __FERRY_ERROR(value, name, hip_name, text)                                                 \
  if (__error == value)                                                                            \
    return __FERRY_ERROR_PART("cuda" #name, text);
__FERRY_DEVICE const char *cudaGetErrorName(cudaError_t __error) {
#define __FERRY_ERROR_PART(name, text) name
#include "errors.def"
#undef __FERRY_ERROR_PART
  return "unrecognized error code";
}
__FERRY_DEVICE const char *cudaGetErrorString(cudaError_t __error) {
#define __FERRY_ERROR_PART(name, text) text
#include "errors.def"
#undef __FERRY_ERROR_PART
  return "unrecognized error code";
}
#undef __FERRY_ERROR

__FERRY_DEVICE cudaError_t cudaStreamCreateWithFlags(cudaStream_t *__stream, unsigned) {
  *__stream = cudaStreamFireAndForget;
  return cudaSuccess;
}
__FERRY_DEVICE cudaError_t cudaEventCreateWithFlags(cudaEvent_t *__event, unsigned) {
  *__event = (cudaEvent_t)1;
  return cudaSuccess;
}
__FERRY_DEVICE cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
__FERRY_DEVICE cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaSuccess; }
__FERRY_DEVICE cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = 0) { return cudaSuccess; }
__FERRY_DEVICE cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0) {
  return cudaSuccess;
}

__FERRY_DEVICE cudaError_t cudaMalloc(void **__address, size_t __size) {
  *__address = malloc(__size);
  return *__address || !__size ? cudaSuccess : cudaErrorMemoryAllocation;
}
template <class T> __FERRY_DEVICE cudaError_t cudaMalloc(T **__address, size_t __size) {
  return cudaMalloc((void **)__address, __size);
}
__FERRY_DEVICE cudaError_t cudaFree(void *__address) {
  free(__address);
  return cudaSuccess;
}
__FERRY_DEVICE cudaError_t cudaMemcpyAsync(void *__to, const void *__from, size_t __size,
                                           cudaMemcpyKind, cudaStream_t __stream = 0) {
  __ferry_child __request = {__FERRY_CHILD_COPY, 0, dim3(), dim3(), 0, 0};
  return __ferry::add_child(__request, __stream, __to, __from, __size);
}
__FERRY_DEVICE cudaError_t cudaMemsetAsync(void *__to, int __byte, size_t __size,
                                           cudaStream_t __stream = 0) {
  __ferry_child __request = {__FERRY_CHILD_SET, 0, dim3(), dim3(), 0, 0};
  return __ferry::add_child(__request, __stream, __to, __byte, __size);
}

#endif
#undef __FERRY_NAMED_ON_DEVICE
#undef __FERRY_BOTH_SIDES
