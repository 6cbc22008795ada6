/* The CUDA runtime API, for C and C++. */
#ifndef __CUDA_RUNTIME_API_H__ /* programs test for this name */
#define __CUDA_RUNTIME_API_H__

#include "driver_types.h"

/* With --default-stream per-thread, a function's symbol is that of its twin for which the null
 * stream is cudaStreamPerThread. */
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) || defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
#define __FERRY_FOLLOW_DEFAULT_STREAM(function) __FERRY_ADD_SUFFIX(function, _ptsz)
#else
#define __FERRY_FOLLOW_DEFAULT_STREAM(function)
#endif
#define __FERRY_ADD_SUFFIX(function, suffix)                                                       \
  _Pragma(__FERRY_QUOTE(redefine_extname function function##suffix))
/* This is what a launch with chevrons calls first. */
__FERRY_FOLLOW_DEFAULT_STREAM(__hipPushCallConfiguration)

#define __FERRY_API(name) cuda##name
#include "ferry/api.inc"
#include "ferry/left_out.inc"
#undef __FERRY_API

/* The names from before CUDA 4. */
#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define cudaThreadSetLimit cudaDeviceSetLimit
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig

#endif
