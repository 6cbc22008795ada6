#include "api/openmp/foreign.h"

/* The references are weak, so that OpenMP programs do not load the CUDA runtime. The first tells
 * ferry's from NVIDIA's, which may number the devices otherwise. */
#define FROM_FERRY_CUDA __attribute__((weak))
FROM_FERRY_CUDA void __ferry_cuda_kernel_info(void);
FROM_FERRY_CUDA int cudaGetDevice(int *out_number);
FROM_FERRY_CUDA int cudaSetDevice(int number);
FROM_FERRY_CUDA int cudaStreamCreateWithFlags(void **out_stream, unsigned flags);
FROM_FERRY_CUDA int cudaStreamSynchronize(void *stream);
FROM_FERRY_CUDA int cudaStreamDestroy(void *stream);
FROM_FERRY_CUDA const char *cudaGetErrorString(int error);
enum { STREAM_NON_BLOCKING = 1 };

static ferry_status check(int error, const char *action) {
  if (!error)
    return NULL;
  return ferry_fail(FERRY_DRIVER, "cannot %s the interop object's stream: %s", action,
                    cudaGetErrorString(error));
}

static ferry_status make_runtime_stream(int number, void **out_stream) {
  int current;
  FERRY_TRY(check(cudaGetDevice(&current) ?: cudaSetDevice(number), "make"));
  int error = cudaStreamCreateWithFlags(out_stream, STREAM_NON_BLOCKING);
  return check(cudaSetDevice(current) ?: error, "make");
}

ferry_status ferry_omp_foreign_open(const struct ferry_omp_device *device,
                                    struct ferry_omp_foreign *out_foreign) {
  bool is_amd = device->info->arch.vendor == FERRY_AMD;
  *out_foreign = (struct ferry_omp_foreign){.device = device};
  if (__ferry_cuda_kernel_info) {
    out_foreign->runtime = is_amd ? FERRY_OMP_HIP : FERRY_OMP_CUDA;
    out_foreign->handles.device = device->number;
    return make_runtime_stream(device->number, &out_foreign->handles.stream);
  }
  FERRY_TRY(ferry_queue_create(device->device, 0, &out_foreign->queue));
  if (ferry_queue_vendor_handles(out_foreign->queue, &out_foreign->handles))
    out_foreign->runtime = is_amd ? FERRY_OMP_HSA : FERRY_OMP_CUDA_DRIVER;
  return NULL;
}

ferry_status ferry_omp_foreign_finish(const struct ferry_omp_foreign *foreign) {
  if (!foreign->handles.stream)
    return NULL;
  if (!foreign->queue)
    return check(cudaStreamSynchronize(foreign->handles.stream), "wait for");
  struct ferry_event *event;
  FERRY_TRY(ferry_queue_record(foreign->queue, &event));
  ferry_status status = ferry_event_wait(event);
  ferry_event_release(event);
  return status;
}

ferry_status ferry_omp_foreign_close(struct ferry_omp_foreign *foreign) {
  if (foreign->queue)
    return ferry_queue_destroy(foreign->queue);
  return foreign->handles.stream ? check(cudaStreamDestroy(foreign->handles.stream), "destroy")
                                 : NULL;
}
