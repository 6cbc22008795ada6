/* Every 64-bit CUDA device has unified addressing, so pinned memory has one address on both sides.
 */
#include "backends/cuda/hooks.h"

#include <string.h>

ferry_status ferry_cu_allocate(void *device, enum ferry_memory_kind kind, size_t size,
                               const struct ferry_origin *origin, void **out_address) {
  (void)origin;
  FERRY_TRY(ferry_cu_enter(device));
  /* Not write-combined, because the RPC server reads it while kernels write. */
  if (kind == FERRY_MEMORY_PINNED)
    return CUDA_CALL(cuMemHostAlloc, out_address, size,
                     CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
  CUdeviceptr address;
  if (kind == FERRY_MEMORY_MANAGED)
    CUDA_TRY(cuMemAllocManaged, &address, size, CU_MEM_ATTACH_GLOBAL);
  else
    CUDA_TRY(cuMemAlloc_v2, &address, size);
  *out_address = (void *)address;
  return NULL;
}

ferry_status ferry_cu_release(void *device, enum ferry_memory_kind kind, void *address, size_t size,
                              const struct ferry_origin *origin) {
  (void)size, (void)origin;
  ferry_library_warn(ferry_cu_enter(device));
  return kind == FERRY_MEMORY_PINNED ? CUDA_CALL_AT_EXIT(cuMemFreeHost, address)
                                     : CUDA_CALL_AT_EXIT(cuMemFree_v2, (CUdeviceptr)address);
}

ferry_status ferry_cu_pin(void *device, void *address, size_t size, void **out_device_address) {
  FERRY_TRY(ferry_cu_enter(device));
  CUDA_TRY(cuMemHostRegister_v2, address, size,
           CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
  CUdeviceptr mapped = 0;
  ferry_status status = CUDA_CALL(cuMemHostGetDevicePointer_v2, &mapped, address, 0);
  if (status)
    CUDA_CLEAN_UP(cuMemHostUnregister, address);
  *out_device_address = (void *)mapped;
  return status;
}

ferry_status ferry_cu_unpin(void *device, void *address) {
  ferry_library_warn(ferry_cu_enter(device));
  return CUDA_CALL_AT_EXIT(cuMemHostUnregister, address);
}

ferry_status ferry_cu_free_bytes(void *device, size_t *out_bytes) {
  size_t total;
  FERRY_TRY(ferry_cu_enter(device));
  return CUDA_CALL(cuMemGetInfo_v2, out_bytes, &total);
}

bool ferry_cu_identify(void *opaque, const void *address, enum ferry_memory_kind *out_kind,
                       void **out_base, size_t *out_size) {
  struct ferry_cu_device *device = opaque;
  unsigned type = 0, managed = 0;
  int ordinal = 0;
  CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                 CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                 CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                 CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  void *values[] = {&type, &managed, &ordinal, out_base, out_size};
  /* For an address that the driver does not know, this succeeds and gives zeros. */
  CUresult result =
      ferry_cu.cuPointerGetAttributes(FERRY_COUNT(names), names, values, (CUdeviceptr)address);
  if (result != CUDA_SUCCESS || !type)
    return false;
  if (managed)
    *out_kind = FERRY_MEMORY_MANAGED;
  else
    *out_kind = type == CU_MEMORYTYPE_HOST ? FERRY_MEMORY_PINNED : FERRY_MEMORY_DEVICE;
  return *out_kind != FERRY_MEMORY_DEVICE || ordinal == device->ordinal;
}

static bool repeats_every(const struct ferry_fill *fill, size_t period) {
  return fill->pattern_size % period == 0 &&
         !memcmp(fill->pattern, (const char *)fill->pattern + period, fill->pattern_size - period);
}

ferry_status ferry_cu_fill(void *device, void *stream, const struct ferry_fill *fill) {
  FERRY_TRY(ferry_cu_enter(device));
  CUdeviceptr to = (CUdeviceptr)fill->to;
  if (repeats_every(fill, 1))
    return CUDA_CALL(cuMemsetD8Async, to, *(const unsigned char *)fill->pattern, fill->size,
                     stream);
  if (repeats_every(fill, 4) && to % 4 == 0) {
    uint32_t word;
    memcpy(&word, fill->pattern, sizeof word);
    return CUDA_CALL(cuMemsetD32Async, to, word, fill->size / sizeof word, stream);
  }
  return ferry_fill_by_copying(&ferry_cuda_backend, device, stream, fill);
}

ferry_status ferry_cu_fill_box(void *device, void *stream, const struct ferry_fill *fill,
                               const struct ferry_box *box) {
  if (!repeats_every(fill, 1) || box->to.row < fill->size || box->to.row > FERRY_CU_MAX_PITCH)
    return ferry_fail(FERRY_UNSUPPORTED, "the driver cannot fill these rows in one call");
  FERRY_TRY(ferry_cu_enter(device));
  for (size_t slice = 0; slice < box->slices; slice++)
    CUDA_TRY(cuMemsetD2D8Async, (CUdeviceptr)fill->to + slice * box->to.slice, box->to.row,
             *(const unsigned char *)fill->pattern, fill->size, box->rows, stream);
  return NULL;
}
