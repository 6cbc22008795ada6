/* The CUDA runtime API, for C and C++. */
#ifndef __CUDA_RUNTIME_API_H__ /* programs test for this name */
#define __CUDA_RUNTIME_API_H__

#include "driver_types.h"
#include "ferry/api/formats.h"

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

/* HIP has kept the parameters that these had in CUDA 11, and C++ gets those too. */
#ifdef __cplusplus
extern "C" {
#endif
cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                 unsigned long long flags __FERRY_DEFAULT(0));
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *result);
cudaError_t hipGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                cudaGraphNode_t *failed, char *log, size_t log_size);
cudaError_t hipGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                               cudaGraphNode_t *failed, enum cudaGraphExecUpdateResult *result);
#ifdef __cplusplus
}
extern "C++" {
static __FERRY_INLINE cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable,
                                                       cudaGraph_t graph, cudaGraphNode_t *failed,
                                                       char *log, size_t log_size) {
  return hipGraphInstantiate(executable, graph, failed, log, log_size);
}
static __FERRY_INLINE cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                                      cudaGraphNode_t *failed,
                                                      enum cudaGraphExecUpdateResult *result) {
  return hipGraphExecUpdate(executable, graph, failed, result);
}
}
#endif

/* The names from before CUDA 4. */
#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define cudaThreadSetLimit cudaDeviceSetLimit
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig

#endif
