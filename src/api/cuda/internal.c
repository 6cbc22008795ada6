#include "api/cuda/internal.h"
#include "api/cuda/stream.h"

cudaError_t __ferry_cuda_work(cudaStream_t handle, const struct ferry_work *work) {
  if (work->origin)
    cuda_enter(work->origin->action, work->origin->caller);
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_begin(handle, &stream));
  return cuda_stream_end(stream, ferry_queue_work(stream->queue, work));
}

cudaError_t __ferry_cuda_stream_device(cudaStream_t handle,
                                       const struct ferry_device_info **out_device) {
  cuda_enter("finding a stream's device", NULL);
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_find(handle, &stream));
  *out_device = stream->context->info;
  return cudaSuccess;
}

void __ferry_cuda_call_as(const char *name, const void *caller) {
  cuda_thread.on_behalf = false;
  if (name)
    cuda_enter(name, caller);
  cuda_thread.on_behalf = name;
}
