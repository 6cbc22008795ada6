#include "libraries/common/library.h"

#include <dlfcn.h>
#include <library_types.h>

static ferry_status open_library(struct library *library) {
  for (const char *const *file = library->files; *file && !library->handle; file++) {
    void *handle = dlopen(*file, RTLD_NOW | RTLD_LOCAL);
    if (handle)
      library->handle = handle;
  }
  if (!library->handle)
    return ferry_fail(FERRY_UNAVAILABLE, "cannot load %s (%s); %s", library->files[0], dlerror(),
                      library->advice);
  return NULL;
}

ferry_status library_function(struct library *library, const char *name, void **out_function) {
  *out_function = NULL;
  FERRY_TRY(open_library(library));
  *out_function = dlsym(library->handle, name);
  if (!*out_function)
    return ferry_fail(FERRY_UNSUPPORTED, "%s; %s", dlerror(), library->advice);
  return NULL;
}

ferry_status library_result(const char *name, int result) {
  return result ? ferry_fail(FERRY_DRIVER, "NVIDIA's %s gave the status %d", name, result) : NULL;
}

ferry_status library_allocate(size_t count, size_t size, void **out_room) {
  *out_room = calloc(count ?: 1, size);
  if (!*out_room)
    return ferry_fail(FERRY_NO_MEMORY, "the host has no room for %zu intermediate values", count);
  return NULL;
}

bool library_warn(const struct ferry_origin *origin, ferry_status status) {
  if (!status)
    return false;
  ferry_warn("%s: %s", origin->action, ferry_status_message(status));
  ferry_status_free(status);
  return true;
}

static ferry_status check_device(const struct ferry_device_info *device, struct library *vendors) {
  if (library_is_virtual(device))
    return NULL;
  if (device->arch.vendor != FERRY_NVIDIA)
    return ferry_fail(FERRY_UNSUPPORTED,
                      "ferry does not support this library on AMD's GPUs, such as %s; "
                      "FERRY_DEVICE=virtual runs it on the CPU",
                      device->id);
  return open_library(vendors);
}

const struct ferry_device_info *library_device(cudaStream_t stream, struct library *vendors,
                                               const struct ferry_origin *origin) {
  const struct ferry_device_info *device;
  __ferry_cuda_call_as(origin->action, origin->caller);
  cudaError_t error = __ferry_cuda_stream_device(stream, &device);
  __ferry_cuda_call_as(NULL, NULL);
  return error || library_warn(origin, check_device(device, vendors)) ? NULL : device;
}

bool library_submit(cudaStream_t stream, const struct ferry_work *work) {
  __ferry_cuda_call_as(work->origin->action, work->origin->caller);
  cudaError_t error = __ferry_cuda_work(stream, work);
  __ferry_cuda_call_as(NULL, NULL);
  return !error;
}

bool library_wait(cudaStream_t stream, const struct ferry_origin *origin) {
  __ferry_cuda_call_as(origin->action, origin->caller);
  cudaError_t error = cudaStreamSynchronize(stream);
  __ferry_cuda_call_as(NULL, NULL);
  return !error;
}

bool library_run_now(const struct ferry_work *work) {
  cudaStream_t stream;
  __ferry_cuda_call_as(work->origin->action, work->origin->caller);
  cudaError_t error = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  if (!error) {
    error = __ferry_cuda_work(stream, work) ?: cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
  }
  __ferry_cuda_call_as(NULL, NULL);
  return !error;
}

void library_finish(const struct ferry_device_info *device, const struct ferry_origin *origin) {
  int current = 0;
  __ferry_cuda_call_as(origin->action, origin->caller);
  cudaGetDevice(&current);
  const struct ferry_device_info *found = NULL;
  bool searching = !__ferry_cuda_stream_device(NULL, &found);
  for (int ordinal = 0; searching && found != device; ordinal++)
    searching = !cudaSetDevice(ordinal) && !__ferry_cuda_stream_device(NULL, &found);
  cudaDeviceSynchronize();
  cudaSetDevice(current);
  __ferry_cuda_call_as(NULL, NULL);
}

bool library_property(int type, int major, int minor, int *out_value) {
  if (!out_value || type < MAJOR_VERSION || type > PATCH_LEVEL)
    return false;
  *out_value = (const int[]){major, minor, 0}[type];
  return true;
}
