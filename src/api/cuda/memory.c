/* Device, pinned and managed memory. */
#include "api/cuda/memory.h"
#include "api/cuda/capture.h"
#include "api/cuda/graph_memory.h"

#include <string.h>

enum { PITCH_ALIGNMENT = 256 };

void cuda_allocation_add(struct cuda_allocation contents) {
  struct cuda_allocation *record = ferry_alloc(1, sizeof *record);
  *record = contents;
  pthread_mutex_lock(&record->context->lock);
  /* Another front door may have freed an earlier allocation here. */
  struct cuda_allocation *stale =
      ferry_table_get(&record->context->memory, &record->address, sizeof(void *));
  ferry_table_put(&record->context->memory, &record->address, sizeof(void *), record);
  pthread_mutex_unlock(&record->context->lock);
  if (stale)
    free(stale->pages);
  free(stale);
}

struct cuda_allocation *cuda_allocation_find(struct cuda_context *context,
                                             const struct ferry_allocation *found) {
  return ferry_table_get(&context->memory, &found->base, sizeof found->base);
}

bool cuda_allocation_take(void *address, struct cuda_allocation *out_contents) {
  struct ferry_allocation found;
  if (!ferry_memory_find(address, &found) || found.base != address)
    return false;
  struct cuda_context *context = cuda_context_of(found.device);
  if (!context)
    return false;
  pthread_mutex_lock(&context->lock);
  struct cuda_allocation *record = cuda_allocation_find(context, &found);
  ferry_table_remove(&context->memory, &address, sizeof address);
  pthread_mutex_unlock(&context->lock);
  if (!record)
    return false;
  free(record->pages);
  *out_contents = *record;
  out_contents->pages = NULL;
  free(record);
  return true;
}

static void forget(void *address) {
  struct cuda_allocation record;
  if (cuda_allocation_take(address, &record) && record.pool)
    cuda_pool_forget(record.pool, record.size);
}

void cuda_memory_free_all(struct cuda_context *context) {
  pthread_mutex_lock(&context->lock);
  struct ferry_table memory = context->memory;
  context->memory = (struct ferry_table){0};
  pthread_mutex_unlock(&context->lock);
  for (size_t i = 0; i < memory.capacity; i++) {
    struct cuda_allocation *record = memory.slots[i].key ? memory.slots[i].value : NULL;
    struct ferry_allocation found;
    if (!record)
      continue;
    if (record->registered)
      ferry_status_free(ferry_memory_unpin(record->address));
    else if (ferry_memory_find(record->address, &found) && found.base == record->address)
      ferry_status_free(ferry_memory_free(record->address, &cuda_thread.origin));
    if (record->pool)
      cuda_pool_forget(record->pool, record->size);
    free(record->pages);
    free(record);
  }
  ferry_table_free(&memory);
}

static cudaError_t allocate(enum ferry_memory_kind kind, size_t size, unsigned flags,
                            void **out_address) {
  CUDA_REQUIRE(out_address);
  *out_address = NULL;
  struct cuda_context *context;
  CUDA_TRY(cuda_context_current(&context));
  CUDA_TRY(cuda_captures_forbid_unsafe());
  if (!size)
    return cudaSuccess;
  CUDA_TRY(cuda_error_of(
      ferry_memory_allocate(context->device, kind, size, &cuda_thread.origin, out_address)));
  cuda_allocation_add((struct cuda_allocation){
      .context = context, .address = *out_address, .size = size, .flags = flags});
  return cudaSuccess;
}

CUDA_FORWARD(Malloc, (void **out_address, size_t size),
             allocate(FERRY_MEMORY_DEVICE, size, 0, out_address))

CUDA_CALL(Malloc3D, (struct cudaPitchedPtr * out_memory, struct cudaExtent extent),
          (out_memory, extent)) {
  CUDA_REQUIRE(out_memory);
  size_t pitch = ferry_round_up(extent.width, PITCH_ALIGNMENT), size;
  *out_memory = make_cudaPitchedPtr(NULL, pitch, extent.width, extent.height);
  if (pitch < extent.width || __builtin_mul_overflow(pitch, extent.height, &size) ||
      __builtin_mul_overflow(size, extent.depth, &size))
    return cuda_fail(cudaErrorMemoryAllocation, "the size overflows");
  return allocate(FERRY_MEMORY_DEVICE, size, 0, &out_memory->ptr);
}

CUDA_CALL(MallocPitch, (void **out_address, size_t *out_pitch, size_t width, size_t height),
          (out_address, out_pitch, width, height)) {
  CUDA_REQUIRE(out_address && out_pitch);
  struct cudaPitchedPtr memory;
  cudaError_t error = do_Malloc3D(&memory, make_cudaExtent(width, height, 1));
  *out_address = memory.ptr;
  *out_pitch = memory.pitch;
  return error;
}

CUDA_CALL(MallocManaged, (void **out_address, size_t size, unsigned flags),
          (out_address, size, flags)) {
  CUDA_REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
  return allocate(FERRY_MEMORY_MANAGED, size, 0, out_address);
}

CUDA_CALL(HostAlloc, (void **out_address, size_t size, unsigned flags),
          (out_address, size, flags)) {
  CUDA_REQUIRE(flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
  return allocate(FERRY_MEMORY_PINNED, size, flags, out_address);
}

CUDA_FORWARD(MallocHost, (void **out_address, size_t size), do_HostAlloc(out_address, size, 0))
CUDA_ENTRY(hipHostMalloc, (void **out_address, size_t size, unsigned flags),
           do_HostAlloc(out_address, size, flags))

static cudaError_t free_graphs_memory(void *address) {
  struct cuda_graph_memory *memory;
  CUDA_TRY(cuda_graph_memory_find(address, &memory));
  cudaError_t error = cuda_graph_memory_end(memory, NULL);
  cuda_graph_memory_release(memory);
  return error;
}

cudaError_t cuda_memory_free(void *address, bool pinned, const cudaStream_t *stream) {
  struct ferry_allocation allocation;
  if (!address) { /* programs free null to start the device */
    struct cuda_context *context;
    CUDA_TRY(cuda_context_current(&context));
    return cuda_context_start(context);
  }
  CUDA_TRY(cuda_captures_forbid_unsafe());
  cudaError_t error = cudaSuccess;
  if (ferry_memory_find(address, &allocation) && allocation.base == address &&
      !allocation.borrowed) {
    /* hipFree takes either kind. */
    if (pinned != (allocation.kind == FERRY_MEMORY_PINNED) && (pinned || !cuda_thread.hip))
      return cuda_fail(cudaErrorInvalidValue, "%p is %s memory", address,
                       pinned ? "not pinned" : "pinned");
    error = stream ? cuda_stream_finish(*stream)
                   : cuda_error_of(ferry_device_finish(allocation.device));
    if (cuda_graph_memory_starts_at(address))
      return free_graphs_memory(address) ?: error;
    forget(address);
  }
  cudaError_t freeing = cuda_error_of(ferry_memory_free(address, &cuda_thread.origin));
  return error ?: freeing;
}

CUDA_FORWARD(Free, (void *address), cuda_memory_free(address, false, NULL))
CUDA_FORWARD(FreeHost, (void *address), cuda_memory_free(address, true, NULL))
CUDA_ENTRY(hipHostFree, (void *address), cuda_memory_free(address, true, NULL))

CUDA_CALL(HostRegister, (void *address, size_t size, unsigned flags), (address, size, flags)) {
  CUDA_REQUIRE(address && size && flags < 2 * cudaHostRegisterReadOnly);
  struct cuda_context *context;
  struct ferry_allocation other;
  CUDA_TRY(cuda_context_current(&context));
  if (ferry_memory_find(address, &other) || ferry_memory_find((char *)address + size - 1, &other))
    return cuda_fail(other.borrowed ? cudaErrorHostMemoryAlreadyRegistered : cudaErrorInvalidValue,
                     "the range overlaps the one at %p", other.base);
  CUDA_TRY(cuda_error_of(ferry_memory_pin(context->device, address, size)));
  cuda_allocation_add((struct cuda_allocation){
      .context = context, .address = address, .size = size, .flags = flags, .registered = true});
  return cudaSuccess;
}

static bool find_pinned(const void *address, struct ferry_allocation *out_allocation) {
  return ferry_memory_find(address, out_allocation) && out_allocation->kind == FERRY_MEMORY_PINNED;
}

CUDA_CALL(HostUnregister, (void *address), (address)) {
  struct ferry_allocation allocation;
  if (!find_pinned(address, &allocation) || !allocation.borrowed || allocation.base != address)
    return cuda_fail(cudaErrorHostMemoryNotRegistered, "no registered range starts at %p", address);
  cudaError_t error = cuda_error_of(ferry_device_finish(allocation.device));
  forget(address);
  return cuda_error_of(ferry_memory_unpin(address)) ?: error;
}

static void *device_view(const struct ferry_allocation *allocation, const void *address) {
  return (char *)allocation->device_base + ((const char *)address - (char *)allocation->base);
}

CUDA_CALL(HostGetDevicePointer, (void **out_address, void *address, unsigned flags),
          (out_address, address, flags)) {
  struct ferry_allocation allocation;
  CUDA_REQUIRE(out_address && flags == 0);
  CUDA_REQUIRE(ferry_memory_identify(address, &allocation) &&
               allocation.kind != FERRY_MEMORY_DEVICE);
  *out_address = device_view(&allocation, address);
  return cudaSuccess;
}

CUDA_CALL(HostGetFlags, (unsigned *out_flags, void *address), (out_flags, address)) {
  struct ferry_allocation allocation;
  CUDA_REQUIRE(out_flags && find_pinned(address, &allocation));
  struct cuda_context *context = cuda_context_of(allocation.device);
  CUDA_REQUIRE(context);
  pthread_mutex_lock(&context->lock);
  const struct cuda_allocation *record = cuda_allocation_find(context, &allocation);
  *out_flags = (record ? record->flags : 0) | cudaHostAllocMapped;
  pthread_mutex_unlock(&context->lock);
  return cudaSuccess;
}

CUDA_CALL(MemGetInfo, (size_t *out_free, size_t *out_total), (out_free, out_total)) {
  struct cuda_context *context;
  CUDA_TRY(cuda_context_current(&context));
  if (out_total)
    *out_total = context->info->memory_bytes;
  return out_free ? cuda_error_of(ferry_device_free_bytes(context->device, out_free)) : cudaSuccess;
}

CUDA_CALL(PointerGetAttributes, (struct cudaPointerAttributes * out, const void *address),
          (out, address)) {
  CUDA_REQUIRE(out);
  struct cuda_context *current;
  CUDA_TRY(cuda_context_current(&current));
  CUDA_TRY(cuda_context_start(current));
  struct ferry_allocation allocation;
  /* NVIDIA's struct has the same start, and may end before `isManaged`. */
  memset(out, 0, cuda_thread.hip ? sizeof *out : offsetof(struct cudaPointerAttributes, isManaged));
  out->device = cudaInvalidDeviceId;
  out->hostPointer = (void *)address;
  if (!ferry_memory_identify(address, &allocation))
    return cudaSuccess;
  const struct cuda_context *context = cuda_context_of(allocation.device);
  out->device = context ? context->ordinal : cudaInvalidDeviceId;
  out->devicePointer = device_view(&allocation, address);
  if (cuda_thread.hip)
    out->isManaged = allocation.kind == FERRY_MEMORY_MANAGED;
  out->type = cudaMemoryTypeDevice;
  if (allocation.kind == FERRY_MEMORY_MANAGED)
    out->type = cudaMemoryTypeManaged;
  if (allocation.kind == FERRY_MEMORY_PINNED)
    out->type = cudaMemoryTypeHost;
  if (out->type == cudaMemoryTypeDevice)
    out->hostPointer = NULL;
  return cudaSuccess;
}
