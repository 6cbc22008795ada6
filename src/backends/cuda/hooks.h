/* The back end for NVIDIA GPUs. These are the hooks of runtime/backend.h.
 *
 * It works in each device's primary context, so that memory is shared with other CUDA libraries in
 * the process. A context is current per thread, so every hook starts by making it so. */
#pragma once

#include "backends/cuda/driver.h"
#include "backends/hardware/kernel.h"
#include "backends/hardware/transfer.h"

enum { FERRY_CU_MAX_PITCH = INT32_MAX };

struct ferry_cu_device {
  int ordinal;
  CUdevice handle;
  CUcontext context;
  struct ferry_device_info info;
  struct ferry_staging staging;
  void *landing;               /* pinned slots for small downloads */
  _Atomic unsigned free_slots; /* a bit for each */
  pthread_mutex_t stack_lock, clock_lock;
  struct ferry_cu_event *anchor; /* under `clock_lock`: a finished event whose time is known */
};

struct ferry_cu_kernel {
  struct ferry_hardware_kernel base;
  CUfunction function;
  _Atomic bool may_use_all_shared, may_use_large_clusters;
};

extern const struct ferry_backend ferry_cuda_backend;

static inline ferry_status ferry_cu_enter(const struct ferry_cu_device *device) {
  return CUDA_CALL_AT_EXIT(cuCtxSetCurrent, device->context);
}

ferry_status ferry_cu_allocate(void *device, enum ferry_memory_kind kind, size_t size,
                               const struct ferry_origin *origin, void **out_address);
ferry_status ferry_cu_release(void *device, enum ferry_memory_kind kind, void *address, size_t size,
                              const struct ferry_origin *origin);
ferry_status ferry_cu_pin(void *device, void *address, size_t size, void **out_device_address);
ferry_status ferry_cu_unpin(void *device, void *address);
ferry_status ferry_cu_free_bytes(void *device, size_t *out_bytes);
bool ferry_cu_identify(void *device, const void *address, enum ferry_memory_kind *out_kind,
                       void **out_base, size_t *out_size);
ferry_status ferry_cu_copy_box(void *device, void *stream, const struct ferry_copy *copy,
                               const struct ferry_box *box);
ferry_status ferry_cu_fill_box(void *device, void *stream, const struct ferry_fill *fill,
                               const struct ferry_box *box);
ferry_status ferry_cu_copy(void *device, void *stream, const struct ferry_copy *copy);
ferry_status ferry_cu_fill(void *device, void *stream, const struct ferry_fill *fill);

ferry_status ferry_cu_load(void *device, const struct ferry_image *image, void **out_module);
void ferry_cu_unload(void *device, void *module);
ferry_status ferry_cu_find_global(void *device, void *module, const char *name, void **out_address,
                                  size_t *out_size, enum ferry_memory_kind *out_kind);
ferry_status ferry_cu_set_stack_size(void *device, size_t bytes);
ferry_status ferry_cu_work(void *device, void *stream, const struct ferry_work *work);
ferry_status ferry_cu_launch(void *device, void *stream, void *kernel,
                             const struct ferry_launch *launch);

ferry_status ferry_cu_stream_create(void *device, void **out_stream);
void ferry_cu_stream_destroy(void *device, void *stream);
ferry_status ferry_cu_stream_finish(void *device, void *stream, bool block, bool *out_done);
ferry_status ferry_cu_event_record(void *device, void *stream, void **out_event);
ferry_status ferry_cu_event_wait(void *device, void *event, bool block, bool *out_done,
                                 uint64_t *out_time_ns);
ferry_status ferry_cu_event_await(void *device, void *stream, void *event);
void ferry_cu_event_destroy(void *device, void *event);

/* Parts of opening and closing a device. */
ferry_status ferry_cu_copies_start(struct ferry_cu_device *device);
void ferry_cu_copies_stop(struct ferry_cu_device *device);
ferry_status ferry_cu_clock_start(struct ferry_cu_device *device);
