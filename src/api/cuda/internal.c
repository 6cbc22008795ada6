#include "api/cuda/internal.h"
#include "api/cuda/stream.h"

cudaError_t __ferry_cuda_work(cudaStream_t handle, const struct ferry_work *work) {
  struct ferry_origin origin = {.action = "a library's work"};
  if (work->origin)
    origin = *work->origin;
  struct cuda_task task = {.params.type = cudaGraphNodeTypeKernel, .work = *work};
  CUDA_INTERNAL(origin.action, origin.caller, cuda_stream_submit(handle, &task));
}

static cudaError_t find_device(cudaStream_t handle, const struct ferry_device_info **out_device) {
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_find(handle, &stream));
  *out_device = stream->context->info;
  return cudaSuccess;
}

cudaError_t __ferry_cuda_stream_device(cudaStream_t handle,
                                       const struct ferry_device_info **out_device) {
  CUDA_INTERNAL("finding a stream's device", NULL, find_device(handle, out_device));
}

void __ferry_cuda_call_as(const char *name, const void *caller) {
  cuda_thread.on_behalf = cuda_thread.behalf_per_thread = false;
  if (name)
    cuda_name_call(name, caller);
  cuda_thread.on_behalf = name;
}

void __ferry_cuda_call_per_thread(void) { cuda_thread.behalf_per_thread = true; }

int __ferry_cuda_thread_device(void) {
  const struct cuda_context *context = cuda_thread.context ?: cuda_thread.used;
  return context ? context->ordinal : -1;
}

void __ferry_cuda_leave_device(void) { cuda_thread.context = cuda_thread.used = NULL; }
