/* The CUDA runtime API, for C and C++. */
#ifndef __CUDA_RUNTIME_API_H__ /* programs test for this name */
#define __CUDA_RUNTIME_API_H__

#include "driver_types.h"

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
