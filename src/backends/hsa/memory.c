/* Device memory is coarse-grained, and so coherent only between kernels. Pinned and managed memory
 * are both fine-grained host memory, which running kernels share with the host, as RPC needs. */
#include "backends/hsa/stream.h"
#include "support/ranges.h"

#include <stdlib.h>
#include <string.h>

/* Host memory that was pinned after the fact has another address on the GPUs. */
struct locked_range {
  struct ferry_range range;
  char *device_address;
};

static pthread_mutex_t locked_lock = PTHREAD_MUTEX_INITIALIZER;
static struct ferry_ranges locked;

static bool is_on_host(enum ferry_memory_kind kind) {
  return kind == FERRY_MEMORY_PINNED || kind == FERRY_MEMORY_MANAGED;
}

ferry_status ferry_hsa_allocate_host(hsa_amd_memory_pool_t pool, size_t size, void **out_address) {
  void *address;
  HSA_TRY(hsa_amd_memory_pool_allocate, pool, size, 0, &address);
  ferry_status status = HSA_CALL(hsa_amd_agents_allow_access, ferry_hsa_machine.agents.count,
                                 ferry_hsa_machine.agents.items, NULL, address);
  if (status)
    HSA_CLEAN_UP(hsa_amd_memory_pool_free, address);
  else
    *out_address = address;
  return status;
}

ferry_status ferry_hsa_allocate(void *opaque, enum ferry_memory_kind kind, size_t size,
                                const struct ferry_origin *origin, void **out_address) {
  (void)origin;
  struct ferry_hsa_device *device = opaque;
  if (is_on_host(kind))
    return ferry_hsa_allocate_host(ferry_hsa_machine.coherent_pool, size, out_address);
  HSA_TRY(hsa_amd_memory_pool_allocate, device->gpu->pool, size, 0, out_address);
  device->allocated_bytes += size;
  return NULL;
}

ferry_status ferry_hsa_release(void *opaque, enum ferry_memory_kind kind, void *address,
                               size_t size, const struct ferry_origin *origin) {
  (void)origin;
  struct ferry_hsa_device *device = opaque;
  if (!is_on_host(kind))
    device->allocated_bytes -= size;
  return HSA_CALL(hsa_amd_memory_pool_free, address);
}

ferry_status ferry_hsa_free_bytes(void *opaque, size_t *out_bytes) {
  struct ferry_hsa_device *device = opaque;
  size_t total = device->gpu->info.memory_bytes, used = device->allocated_bytes;
  *out_bytes = total - FERRY_MIN(used, total);
  return NULL;
}

ferry_status ferry_hsa_pin(void *device, void *address, size_t size, void **out_device_address) {
  (void)device;
  struct ferry_hsa_machine *machine = &ferry_hsa_machine;
  HSA_TRY(hsa_amd_memory_lock_to_pool, address, size, machine->agents.items,
          (int)machine->agents.count, machine->coherent_pool, 0, out_device_address);
  struct locked_range *range = ferry_alloc(1, sizeof *range);
  *range = (struct locked_range){{.start = (uintptr_t)address, .size = size}, *out_device_address};
  pthread_mutex_lock(&locked_lock);
  ferry_ranges_insert(&locked, &range->range);
  pthread_mutex_unlock(&locked_lock);
  return NULL;
}

ferry_status ferry_hsa_unpin(void *device, void *address) {
  (void)device;
  pthread_mutex_lock(&locked_lock);
  struct ferry_range *range = ferry_ranges_find(&locked, (uintptr_t)address);
  if (range)
    ferry_ranges_remove(&locked, range);
  pthread_mutex_unlock(&locked_lock);
  free(range);
  return HSA_CALL(hsa_amd_memory_unlock, address);
}

/* Another library's host memory is left as pageable, since this GPU may not have been given access
 * to it. */
bool ferry_hsa_identify(void *opaque, const void *address, enum ferry_memory_kind *out_kind,
                        void **out_base, size_t *out_size) {
  struct ferry_hsa_device *device = opaque;
  hsa_amd_pointer_info_t info = {.size = sizeof info};
  if (ferry_hsa.hsa_amd_pointer_info(address, &info, NULL, NULL, NULL) != HSA_STATUS_SUCCESS ||
      info.type == HSA_EXT_POINTER_TYPE_UNKNOWN ||
      info.agentOwner.handle != device->gpu->agent.handle)
    return false;
  *out_kind = FERRY_MEMORY_DEVICE;
  *out_base = info.agentBaseAddress;
  *out_size = info.sizeInBytes;
  return true;
}

static void *address_on_gpu(const void *address) {
  pthread_mutex_lock(&locked_lock);
  struct locked_range *range =
      (struct locked_range *)ferry_ranges_find(&locked, (uintptr_t)address);
  void *result =
      range ? range->device_address + ((uintptr_t)address - range->range.start) : (void *)address;
  pthread_mutex_unlock(&locked_lock);
  return result;
}

/* The runtime counts managed memory as the device's, but here it lies on the host. */
static bool lies_on_gpu(struct ferry_hsa_device *device, const void *address) {
  enum ferry_memory_kind kind;
  void *base;
  size_t size;
  return ferry_hsa_identify(device, address, &kind, &base, &size);
}

ferry_status ferry_hsa_copy(void *opaque, void *stream, const struct ferry_copy *copy) {
  struct ferry_hsa_device *device = opaque;
  if (!copy->to_device && !copy->from_device) {
    bool done;
    FERRY_TRY(ferry_hsa_stream_finish(device, stream, true, &done));
    memmove(copy->to, copy->from, copy->size);
    return NULL;
  }
  bool pageable = !copy->pinned && copy->to_device != copy->from_device;
  if (pageable && (copy->from_device || copy->size > FERRY_SMALL_UPLOAD))
    return ferry_staging_copy(&device->staging, stream, copy);

  struct ferry_hsa_operation *operation;
  FERRY_TRY(ferry_hsa_operation_take(device, pageable ? copy->size : 0, &operation));
  struct ferry_copy on_gpu = *copy;
  on_gpu.to_device = copy->to_device && lies_on_gpu(device, copy->to);
  on_gpu.from_device = copy->from_device && lies_on_gpu(device, copy->from);
  on_gpu.to = address_on_gpu(copy->to);
  on_gpu.from =
      pageable ? memcpy(operation->block, copy->from, copy->size) : address_on_gpu(copy->from);
  return ferry_hsa_stream_copy(device, stream, operation, &on_gpu);
}

/* hsa_amd_memory_fill waits, and takes only aligned words. */
ferry_status ferry_hsa_fill(void *device, void *stream, const struct ferry_fill *fill) {
  return ferry_fill_by_copying(&ferry_hsa_backend, device, stream, fill);
}
