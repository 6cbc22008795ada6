/* Device, pinned and managed memory. */
#include "api/cuda/stream.h"

#include <string.h>

enum { PITCH_ALIGNMENT = 256 };

static void remember(struct cuda_context *context, void *address, unsigned flags) {
  pthread_mutex_lock(&context->lock);
  ferry_table_put(&context->memory, &address, sizeof address, (void *)((uintptr_t)flags + 1));
  pthread_mutex_unlock(&context->lock);
}

static void forget(const struct ferry_allocation *allocation) {
  struct cuda_context *context = cuda_context_of(allocation->device);
  if (!context)
    return;
  pthread_mutex_lock(&context->lock);
  ferry_table_remove(&context->memory, &allocation->base, sizeof allocation->base);
  pthread_mutex_unlock(&context->lock);
}

void cuda_memory_free_all(struct cuda_context *context) {
  struct ferry_table memory = cuda_context_take(context, &context->memory);
  for (size_t i = 0; i < memory.capacity; i++) {
    struct ferry_allocation allocation;
    void *address;
    if (!memory.slots[i].key)
      continue;
    memcpy(&address, memory.slots[i].key, sizeof address);
    if (ferry_memory_find(address, &allocation) && allocation.base == address)
      ferry_status_free(allocation.borrowed ? ferry_memory_unpin(address)
                                            : ferry_memory_free(address, &cuda_thread.origin));
  }
  ferry_table_free(&memory);
}

static cudaError_t allocate_on(struct cuda_context *context, enum ferry_memory_kind kind,
                               size_t size, unsigned flags, void **out_address) {
  CUDA_REQUIRE(out_address);
  *out_address = NULL;
  if (!size)
    return cudaSuccess;
  CUDA_TRY(cuda_error_of(
      ferry_memory_allocate(context->device, kind, size, &cuda_thread.origin, out_address)));
  remember(context, *out_address, flags);
  return cudaSuccess;
}

static cudaError_t allocate(enum ferry_memory_kind kind, size_t size, unsigned flags,
                            void **out_address) {
  struct cuda_context *context;
  CUDA_TRY(cuda_context_current(&context));
  return allocate_on(context, kind, size, flags, out_address);
}

CUDA_FORWARD(Malloc, (void **out_address, size_t size),
             allocate(FERRY_MEMORY_DEVICE, size, 0, out_address))

CUDA_STREAM_CALL(MallocAsync, (void **out_address, size_t size, cudaStream_t handle),
                 (out_address, size, handle)) {
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_find(handle, &stream));
  return allocate_on(stream->context, FERRY_MEMORY_DEVICE, size, 0, out_address);
}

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

/* Frees memory once `stream` is done with it or, with null, the whole device. */
static cudaError_t release(void *address, bool pinned, const cudaStream_t *stream) {
  struct ferry_allocation allocation;
  if (!address) { /* programs free null to start the device */
    struct cuda_context *context;
    CUDA_TRY(cuda_context_current(&context));
    return cuda_context_start(context);
  }
  cudaError_t error = cudaSuccess;
  if (ferry_memory_find(address, &allocation) && allocation.base == address &&
      !allocation.borrowed) {
    /* hipFree takes either kind. */
    if (pinned != (allocation.kind == FERRY_MEMORY_PINNED) && (pinned || !cuda_thread.hip))
      return cuda_fail(cudaErrorInvalidValue, "%p is %s memory", address,
                       pinned ? "not pinned" : "pinned");
    error = stream ? cuda_stream_finish(*stream)
                   : cuda_error_of(ferry_device_finish(allocation.device));
    if (error == cudaErrorInvalidResourceHandle)
      return error;
    forget(&allocation);
  }
  cudaError_t freeing = cuda_error_of(ferry_memory_free(address, &cuda_thread.origin));
  return error ?: freeing;
}

CUDA_FORWARD(Free, (void *address), release(address, false, NULL))
CUDA_STREAM_FORWARD(FreeAsync, (void *address, cudaStream_t stream),
                    release(address, false, &stream))
CUDA_FORWARD(FreeHost, (void *address), release(address, true, NULL))
CUDA_ENTRY(hipHostFree, (void *address), release(address, true, NULL))

CUDA_CALL(HostRegister, (void *address, size_t size, unsigned flags), (address, size, flags)) {
  CUDA_REQUIRE(address && size && flags < 2 * cudaHostRegisterReadOnly);
  struct cuda_context *context;
  struct ferry_allocation other;
  CUDA_TRY(cuda_context_current(&context));
  if (ferry_memory_find(address, &other) || ferry_memory_find((char *)address + size - 1, &other))
    return cuda_fail(other.borrowed ? cudaErrorHostMemoryAlreadyRegistered : cudaErrorInvalidValue,
                     "the range overlaps the one at %p", other.base);
  CUDA_TRY(cuda_error_of(ferry_memory_pin(context->device, address, size)));
  remember(context, address, flags);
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
  forget(&allocation);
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
  uintptr_t known = (uintptr_t)ferry_table_get(&context->memory, &allocation.base, sizeof(void *));
  pthread_mutex_unlock(&context->lock);
  *out_flags = (known ? known - 1 : 0) | cudaHostAllocMapped;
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
  out->type = allocation.kind == FERRY_MEMORY_MANAGED  ? cudaMemoryTypeManaged
              : allocation.kind == FERRY_MEMORY_PINNED ? cudaMemoryTypeHost
                                                       : cudaMemoryTypeDevice;
  if (out->type == cudaMemoryTypeDevice)
    out->hostPointer = NULL;
  return cudaSuccess;
}

/* Advice on managed memory changes no result. It is checked, and then left to demand paging. */
static cudaError_t check_advice(const void *address, size_t size, int device, cudaStream_t handle) {
  struct cuda_context *context;
  struct ferry_allocation allocation;
  CUDA_TRY(device == cudaCpuDeviceId ? cuda_context_current(&context)
                                     : cuda_context_at(device, &context));
  if (ferry_memory_identify(address, &allocation))
    CUDA_REQUIRE(allocation.kind != FERRY_MEMORY_DEVICE &&
                 size <= allocation.size - ((const char *)address - (char *)allocation.base));
  else
    CUDA_REQUIRE(address && context->info->caps & FERRY_CAP_HOST_MEMORY);
  return cuda_stream_find(handle, &handle);
}

CUDA_STREAM_FORWARD(MemPrefetchAsync,
                    (const void *address, size_t size, int device, cudaStream_t stream),
                    check_advice(address, size, device, stream))

CUDA_CALL(MemAdvise, (const void *address, size_t size, enum cudaMemoryAdvise advice, int device),
          (address, size, advice, device)) {
  CUDA_REQUIRE(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy);
  return check_advice(address, size, advice <= cudaMemAdviseUnsetReadMostly ? 0 : device, NULL);
}

CUDA_STREAM_CALL(StreamAttachMemAsync,
                 (cudaStream_t stream, void *address, size_t size, unsigned flags),
                 (stream, address, size, flags)) {
  CUDA_REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
               flags == cudaMemAttachSingle);
  return check_advice(address, size, cudaCpuDeviceId, stream);
}
