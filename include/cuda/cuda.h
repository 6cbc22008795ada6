/* The CUDA driver API. Names, values and layouts are those of CUDA 12.8. Link with -lcuda. */
#ifndef __cuda_cuda_h__ /* programs test for this name */
#define __cuda_cuda_h__

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 12080
#define CUDAAPI
#define CUDA_CB

#include "ferry/driver/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A call's symbol has its version, and a suffix if the null stream is the thread's own. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __FERRY_CU(name, version, per_thread, ...)                                                 \
  CUresult name(__VA_ARGS__) __asm__(#name #version #per_thread);
#else
#define __FERRY_CU(name, version, per_thread, ...)                                                 \
  CUresult name(__VA_ARGS__) __asm__(#name #version);
#endif
#include "ferry/driver/calls.def"
#include "ferry/driver/declared_only.h"
#undef __FERRY_CU
#define cuGraphInstantiate cuGraphInstantiateWithFlags

#ifdef __cplusplus
}
#endif

#endif
