/* What libferry-cuda gives ferry's other libraries: cuBLAS and its like, and the driver API. This
 * is not a public interface: they all ship together. None of these calls changes the error that
 * cudaGetLastError gives. */
#pragma once

#include "runtime/types.h"

#include <cuda_runtime_api.h>

/* Adds host work to a stream, or to the graph that the stream is capturing. */
cudaError_t __ferry_cuda_work(cudaStream_t stream, const struct ferry_work *work);
/* As cudaMemset2D or cudaMemset2DAsync, with elements of 1, 2 or 4 bytes. */
cudaError_t __ferry_cuda_set(const struct cudaMemsetParamsV2 *set, cudaStream_t stream, bool async);
/* The device that a stream belongs to. The result lasts as long as the process. */
cudaError_t __ferry_cuda_stream_device(cudaStream_t stream,
                                       const struct ferry_device_info **out_device);

/* As cudaLibraryLoadData, for an image of known size, which it copies. `name` is for messages. The
 * image is loaded on a device when something in it is first used there. */
cudaError_t __ferry_cuda_load_library(cudaLibrary_t *out_library, const void *bytes, size_t size,
                                      const char *name);
/* Of a kernel's address or a cudaKernel_t, on the current device. The result lasts until a reset,
 * or until its library is unloaded. */
cudaError_t __ferry_cuda_kernel_info(const void *kernel, const struct ferry_kernel_info **out_info);

/* Until it is called with a null name, this thread's calls of the runtime API are made on behalf of
 * the call `name` at `caller`: traces and reports say so, and they leave the last error alone.
 * `name` is a string literal. */
void __ferry_cuda_call_as(const char *name, const void *caller);
/* Until then, their null stream is cudaStreamPerThread. */
void __ferry_cuda_call_per_thread(void);

/* Whether this thread is inside a host function of the program. */
bool __ferry_cuda_in_callback(void);

/* Whether any thread has made the runtime look for devices, and it found some. */
bool __ferry_cuda_has_started(void);

/* The device that this thread has chosen or used, or -1. The second call makes it -1 again. */
int __ferry_cuda_thread_device(void);
void __ferry_cuda_leave_device(void);
