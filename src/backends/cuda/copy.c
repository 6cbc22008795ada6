/* The driver tells the direction of a copy from its pointers. Given pageable memory, it may wait
 * for the stream inside the call, and hold up other threads' calls meanwhile. That would deadlock a
 * kernel that waits for one of those threads, so such waits happen in cuStreamSynchronize. */
#include "backends/cuda/hooks.h"

#include <stdatomic.h>
#include <string.h>

enum {
  SMALL_BYTES = 64 << 10,      /* the driver puts an upload of this size in its command buffer */
  MIN_STAGED_BYTES = 16 << 20, /* below this, the driver's staging is as good as several threads */
  LANDING_SLOTS = 8,
};

ferry_status ferry_cu_copies_start(struct ferry_cu_device *device) {
  device->free_slots = (1u << LANDING_SLOTS) - 1;
  ferry_staging_init(&device->staging, &ferry_cuda_backend, device);
  return ferry_cu_allocate(device, FERRY_MEMORY_PINNED, (size_t)LANDING_SLOTS * SMALL_BYTES, NULL,
                           &device->landing);
}

void ferry_cu_copies_stop(struct ferry_cu_device *device) {
  ferry_staging_destroy(&device->staging);
  if (device->landing)
    ferry_library_warn(ferry_cu_release(device, FERRY_MEMORY_PINNED, device->landing, 0, NULL));
}

static ferry_status start_copy(void *to, const void *from, size_t size, CUstream stream) {
  return CUDA_CALL(cuMemcpyAsync, (CUdeviceptr)to, (CUdeviceptr)from, size, stream);
}

static bool has_pageable_side(const struct ferry_copy *copy) {
  return !copy->pinned && copy->to_device != copy->from_device;
}

/* Gives the slot's bit, or 0 if all are taken. */
static unsigned take_slot(struct ferry_cu_device *device) {
  unsigned slots = device->free_slots;
  while (slots && !atomic_compare_exchange_weak(&device->free_slots, &slots, slots & (slots - 1)))
    continue;
  return slots & -slots;
}

/* A small result, such as a reduction's, follows its kernel at once and costs one wait. */
static ferry_status download_through(struct ferry_cu_device *device, unsigned slot, CUstream stream,
                                     const struct ferry_copy *copy) {
  char *buffer = (char *)device->landing + (size_t)__builtin_ctz(slot) * SMALL_BYTES;
  ferry_status status = start_copy(buffer, copy->from, copy->size, stream);
  if (!status && !(status = CUDA_CALL(cuStreamSynchronize, stream)))
    memcpy(copy->to, buffer, copy->size);
  device->free_slots |= slot;
  return status;
}

ferry_status ferry_cu_copy(void *opaque, void *stream, const struct ferry_copy *copy) {
  struct ferry_cu_device *device = opaque;
  FERRY_TRY(ferry_cu_enter(device));
  bool small = copy->size <= SMALL_BYTES;
  if (!has_pageable_side(copy) || (small && copy->to_device))
    return start_copy(copy->to, copy->from, copy->size, stream);
  if (copy->size >= MIN_STAGED_BYTES)
    return ferry_staging_copy(&device->staging, stream, copy);
  unsigned slot = small ? take_slot(device) : 0;
  if (slot)
    return download_through(device, slot, stream, copy);
  CUDA_TRY(cuStreamSynchronize, stream);
  return start_copy(copy->to, copy->from, copy->size, stream);
}

static bool driver_takes(struct ferry_pitches pitches, size_t row_bytes) {
  return pitches.row >= row_bytes && pitches.row <= FERRY_CU_MAX_PITCH;
}

static size_t rows_in_slice(const struct ferry_box *box, struct ferry_pitches pitches) {
  return box->slices > 1 ? pitches.slice / pitches.row : box->rows;
}

ferry_status ferry_cu_copy_box(void *device, void *stream, const struct ferry_copy *copy,
                               const struct ferry_box *box) {
  if (!driver_takes(box->to, copy->size) || !driver_takes(box->from, copy->size))
    return ferry_fail(FERRY_UNSUPPORTED, "the driver cannot copy rows with this pitch in one call");
  FERRY_TRY(ferry_cu_enter(device));
  if (has_pageable_side(copy))
    CUDA_TRY(cuStreamSynchronize, stream);
  CUDA_MEMCPY3D rows = {
      .srcMemoryType = copy->from_device ? CU_MEMORYTYPE_UNIFIED : CU_MEMORYTYPE_HOST,
      .srcHost = copy->from,
      .srcDevice = (CUdeviceptr)copy->from,
      .srcPitch = box->from.row,
      .srcHeight = rows_in_slice(box, box->from),
      .dstMemoryType = copy->to_device ? CU_MEMORYTYPE_UNIFIED : CU_MEMORYTYPE_HOST,
      .dstHost = copy->to,
      .dstDevice = (CUdeviceptr)copy->to,
      .dstPitch = box->to.row,
      .dstHeight = rows_in_slice(box, box->to),
      .WidthInBytes = copy->size,
      .Height = box->rows,
      .Depth = box->slices};
  return CUDA_CALL(cuMemcpy3DAsync_v2, &rows, stream);
}
