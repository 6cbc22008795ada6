/* What libferry-cuda gives ferry's other libraries: cuBLAS and its like, and the driver API. This
 * is not a public interface: they all ship together. None of these calls changes the error that
 * cudaGetLastError gives. */
#pragma once

#include "runtime/types.h"

#include <cuda_runtime_api.h>

/* Adds host work to a stream, or to the graph that the stream is capturing. */
cudaError_t __ferry_cuda_work(cudaStream_t stream, const struct ferry_work *work);
/* The device that a stream belongs to. The result lasts as long as the process. */
cudaError_t __ferry_cuda_stream_device(cudaStream_t stream,
                                       const struct ferry_device_info **out_device);

/* Until it is called with a null name, this thread's calls of the runtime API are made on behalf of
 * the call `name` at `caller`: traces and reports say so, and they leave the last error alone.
 * `name` is a string literal. */
void __ferry_cuda_call_as(const char *name, const void *caller);
