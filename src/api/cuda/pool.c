/* Allocation in stream order. cudaMallocAsync allocates at once, and cudaFreeAsync frees when the
 * stream gets there. Until then the same stream may take the block again, so a loop that runs ahead
 * of the device needs no more memory than one that waits. */
#include "api/cuda/graph_memory.h"
#include "api/cuda/handles.h"
#include "api/cuda/memory.h"
#include "api/cuda/stream.h"

#include <sys/queue.h>

/* How many of the latest frees an allocation looks through. */
enum { MAX_CANDIDATES = 64 };

/* A free that its stream has not reached. */
struct pending_free {
  LIST_ENTRY(pending_free) link; /* in its pool, unless it has none or was taken again */
  cudaMemPool_t pool;
  void *address; /* null if it was taken again */
  size_t size;
  unsigned long long stream_id;
  struct ferry_origin origin;
};

struct CUmemPoolHandle_st {
  struct cuda_context *context;
  size_t references; /* its handle and each of its blocks */
  size_t most_bytes;
  uint64_t release_threshold;
  int reuse[cudaMemPoolReuseAllowInternalDependencies + 1];
  uint64_t peers; /* a bit for each ordinal */
  struct cuda_usage reserved, used;
  LIST_HEAD(, pending_free) pending; /* the latest first */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The caller holds the lock. */
static void release(cudaMemPool_t pool, size_t reserved, size_t used) {
  cuda_usage_add(&pool->reserved, -reserved);
  cuda_usage_add(&pool->used, -used);
  if (!--pool->references)
    free(pool);
}

void cuda_pool_forget(cudaMemPool_t pool, size_t size) {
  pthread_mutex_lock(&lock);
  release(pool, size, size);
  pthread_mutex_unlock(&lock);
}

static void destroy(void *object) {
  cudaMemPool_t pool = object;
  cuda_handle_remove(pool);
  pthread_mutex_lock(&lock);
  if (pool->context->settings.current_pool == pool)
    pool->context->settings.current_pool = NULL;
  release(pool, 0, 0);
  pthread_mutex_unlock(&lock);
}

static cudaMemPool_t create(struct cuda_context *context, size_t most_bytes) {
  cudaMemPool_t pool = ferry_alloc(1, sizeof *pool);
  *pool = (struct CUmemPoolHandle_st){.context = context,
                                      .references = 1,
                                      .most_bytes = most_bytes ?: SIZE_MAX,
                                      .reuse = {0, true, true, true}};
  cuda_handle_add(pool, CUDA_POOL);
  cuda_context_own(context, pool, destroy);
  return pool;
}

static cudaMemPool_t pool_of(struct cuda_context *context, bool current) {
  struct cuda_settings *settings = &context->settings;
  pthread_mutex_lock(&lock);
  if (!settings->default_pool)
    settings->default_pool = create(context, 0);
  cudaMemPool_t pool =
      current && settings->current_pool ? settings->current_pool : settings->default_pool;
  pthread_mutex_unlock(&lock);
  return pool;
}

/* --- Allocating and freeing. */

/* The caller holds the lock. The checker must see each allocation as a new one. */
static bool take_pending(cudaMemPool_t pool, cudaStream_t stream, struct cuda_allocation *block) {
  if (pool->context->info->caps & FERRY_CAP_CHECKED)
    return false;
  struct pending_free *pending = LIST_FIRST(&pool->pending);
  for (int tried = 0; pending && tried < MAX_CANDIDATES; tried++) {
    if (pending->stream_id == stream->id && block->size <= pending->size &&
        block->size > pending->size / 2) {
      LIST_REMOVE(pending, link);
      block->address = pending->address;
      block->size = pending->size;
      pending->address = NULL;
      cuda_usage_add(&pool->used, block->size);
      return true;
    }
    pending = LIST_NEXT(pending, link);
  }
  return false;
}

static ferry_status allocate_new(cudaMemPool_t pool, struct cuda_allocation *block) {
  pthread_mutex_lock(&lock);
  bool fits = block->size <= pool->most_bytes - FERRY_MIN(pool->used.current, pool->most_bytes);
  pthread_mutex_unlock(&lock);
  if (!fits)
    return ferry_fail(FERRY_NO_MEMORY, "the pool may hold only %zu bytes", pool->most_bytes);
  FERRY_TRY(ferry_memory_allocate(pool->context->device, FERRY_MEMORY_DEVICE, block->size,
                                  &cuda_thread.origin, &block->address));
  pthread_mutex_lock(&lock);
  pool->references++;
  cuda_usage_add(&pool->reserved, block->size);
  cuda_usage_add(&pool->used, block->size);
  pthread_mutex_unlock(&lock);
  return NULL;
}

static cudaError_t capture_allocation(cudaMemPool_t pool, size_t size, cudaStream_t stream,
                                      void **out_address) {
  struct cudaMemPoolProps properties = {
      .allocType = cudaMemAllocationTypePinned,
      .location = {cudaMemLocationTypeDevice, pool->context->ordinal}};
  struct cuda_task task = {.params = {.type = cudaGraphNodeTypeMemAlloc,
                                      .alloc = {.poolProps = properties, .bytesize = size}}};
  CUDA_TRY(cuda_stream_submit(stream, &task));
  *out_address = task.params.alloc.dptr;
  return cudaSuccess;
}

static cudaError_t allocate(void **out_address, size_t size, cudaMemPool_t pool,
                            cudaStream_t handle) {
  CUDA_REQUIRE(out_address);
  *out_address = NULL;
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_find(handle, &stream));
  pool = pool ?: pool_of(stream->context, true);
  if (!size)
    return cudaSuccess;
  if (stream->capture)
    return capture_allocation(pool, size, stream, out_address);
  struct cuda_allocation block = {.context = pool->context, .size = size, .pool = pool};
  pthread_mutex_lock(&lock);
  bool taken = take_pending(pool, stream, &block);
  bool has_pending = !LIST_EMPTY(&pool->pending);
  pthread_mutex_unlock(&lock);
  ferry_status status = taken ? NULL : allocate_new(pool, &block);
  if (has_pending && ferry_status_code(status) == FERRY_NO_MEMORY) {
    ferry_status_free(status);
    status = ferry_device_finish(pool->context->device) ?: allocate_new(pool, &block);
  }
  CUDA_TRY(cuda_error_of(status));
  cuda_allocation_add(block);
  *out_address = block.address;
  return cudaSuccess;
}

CUDA_STREAM_FORWARD(MallocAsync, (void **out_address, size_t size, cudaStream_t stream),
                    allocate(out_address, size, NULL, stream))
CUDA_STREAM_FORWARD(MallocFromPoolAsync,
                    (void **out_address, size_t size, cudaMemPool_t pool, cudaStream_t stream),
                    cuda_handle_check(pool, CUDA_POOL) ?: allocate(out_address, size, pool, stream))

static void finish_free(void *argument) {
  struct pending_free *pending = argument;
  pthread_mutex_lock(&lock);
  void *address = pending->address;
  if (address && pending->pool) {
    LIST_REMOVE(pending, link);
    release(pending->pool, pending->size, 0);
  }
  pthread_mutex_unlock(&lock);
  /* Only a fault can make this fail, and that sticks to the device. */
  if (address)
    ferry_status_free(ferry_memory_free(address, &pending->origin));
  free(pending);
}

static ferry_status do_nothing(void *stream, const void *arguments, void *const *addresses) {
  (void)stream, (void)arguments, (void)addresses;
  return NULL;
}

/* To the checker a free is a write, which races with any use that is not ordered before it. */
static ferry_status show_free(cudaStream_t stream, const struct cuda_allocation *block) {
  if (!(stream->context->info->caps & FERRY_CAP_CHECKED) || stream->context != block->context)
    return NULL;
  struct ferry_access access = {
      .name = "the allocation", .address = block->address, .size = block->size, .writes = true};
  struct ferry_work work = {.function = do_nothing,
                            .accesses = &access,
                            .access_count = 1,
                            .origin = &cuda_thread.origin};
  return ferry_queue_work(stream->queue, &work);
}

CUDA_STREAM_CALL(FreeAsync, (void *address, cudaStream_t handle), (address, handle)) {
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_find(handle, &stream));
  if (!address)
    return cudaSuccess;
  if (stream->capture || cuda_graph_memory_starts_at(address)) {
    struct cuda_task task = {.params = {.type = cudaGraphNodeTypeMemFree, .free = {address}}};
    if (!stream->capture)
      CUDA_TRY(cuda_graph_memory_find(address, &task.memory));
    cudaError_t error = cuda_stream_submit(handle, &task);
    if (task.memory)
      cuda_graph_memory_release(task.memory);
    return error;
  }
  CUDA_TRY(cuda_stream_order(stream));
  struct ferry_allocation found;
  struct cuda_allocation block;
  bool on_device = ferry_memory_find(address, &found) && found.kind != FERRY_MEMORY_PINNED;
  /* This is another front door's memory, or a mistake that cuda_memory_free explains. */
  if (!on_device || !cuda_allocation_take(address, &block))
    return cuda_memory_free(address, false, &handle);
  struct pending_free *pending = ferry_alloc(1, sizeof *pending);
  *pending = (struct pending_free){.pool = block.pool,
                                   .address = address,
                                   .size = block.size,
                                   .stream_id = stream->id,
                                   .origin = cuda_thread.origin};
  ferry_status status = show_free(stream, &block);
  if (block.pool) {
    pthread_mutex_lock(&lock);
    cuda_usage_add(&block.pool->used, -block.size);
    LIST_INSERT_HEAD(&block.pool->pending, pending, link);
    pthread_mutex_unlock(&lock);
  }
  status = ferry_status_first(status, ferry_queue_tidy(stream->queue, finish_free, pending));
  return cuda_stream_end(stream, status);
}

/* --- Pools. */

CUDA_CALL(MemPoolCreate, (cudaMemPool_t * out_pool, const struct cudaMemPoolProps *properties),
          (out_pool, properties)) {
  CUDA_REQUIRE(out_pool && properties && properties->allocType == cudaMemAllocationTypePinned);
  if (properties->handleTypes != cudaMemHandleTypeNone)
    return cuda_unsupported("sharing between processes");
  if (properties->location.type != cudaMemLocationTypeDevice)
    return cuda_unsupported("pools of host memory");
  struct cuda_context *context;
  CUDA_TRY(cuda_context_at(properties->location.id, &context));
  *out_pool = create(context, properties->maxSize);
  return cudaSuccess;
}

CUDA_CALL(MemPoolDestroy, (cudaMemPool_t pool), (pool)) {
  CUDA_TRY(cuda_handle_check(pool, CUDA_POOL));
  CUDA_REQUIRE(pool != pool_of(pool->context, false));
  cuda_context_disown(pool->context, pool);
  destroy(pool);
  return cudaSuccess;
}

static cudaError_t get_pool(cudaMemPool_t *out_pool, int device, bool current) {
  CUDA_REQUIRE(out_pool);
  struct cuda_context *context;
  CUDA_TRY(cuda_context_at(device, &context));
  *out_pool = pool_of(context, current);
  return cudaSuccess;
}

CUDA_FORWARD(DeviceGetDefaultMemPool, (cudaMemPool_t * out_pool, int device),
             get_pool(out_pool, device, false))
CUDA_FORWARD(DeviceGetMemPool, (cudaMemPool_t * out_pool, int device),
             get_pool(out_pool, device, true))

CUDA_CALL(DeviceSetMemPool, (int device, cudaMemPool_t pool), (device, pool)) {
  CUDA_TRY(cuda_handle_check(pool, CUDA_POOL));
  CUDA_REQUIRE(pool->context->ordinal == device);
  pthread_mutex_lock(&lock);
  pool->context->settings.current_pool = pool;
  pthread_mutex_unlock(&lock);
  return cudaSuccess;
}

/* A pool keeps nothing once its frees are done; the runtime has a cache of its own. */
CUDA_FORWARD(MemPoolTrimTo, (cudaMemPool_t pool, size_t bytes),
             ((void)bytes, cuda_handle_check(pool, CUDA_POOL)))

static uint64_t *counter_of(cudaMemPool_t pool, enum cudaMemPoolAttr attribute) {
  uint64_t *counters[] = {&pool->release_threshold, &pool->reserved.current, &pool->reserved.high,
                          &pool->used.current, &pool->used.high};
  return counters[attribute - cudaMemPoolAttrReleaseThreshold];
}

static cudaError_t check_attribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                   const void *value) {
  CUDA_REQUIRE(value && attribute >= cudaMemPoolReuseFollowEventDependencies &&
               attribute <= cudaMemPoolAttrUsedMemHigh);
  return cuda_handle_check(pool, CUDA_POOL);
}

CUDA_CALL(MemPoolGetAttribute,
          (cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *out_value),
          (pool, attribute, out_value)) {
  CUDA_TRY(check_attribute(pool, attribute, out_value));
  pthread_mutex_lock(&lock);
  if (attribute < cudaMemPoolAttrReleaseThreshold)
    *(int *)out_value = pool->reuse[attribute];
  else
    *(uint64_t *)out_value = *counter_of(pool, attribute);
  pthread_mutex_unlock(&lock);
  return cudaSuccess;
}

CUDA_CALL(MemPoolSetAttribute, (cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value),
          (pool, attribute, value)) {
  CUDA_TRY(check_attribute(pool, attribute, value));
  bool is_high =
      attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh;
  CUDA_REQUIRE(attribute <= cudaMemPoolAttrReleaseThreshold ||
               (is_high && *(uint64_t *)value == 0));
  pthread_mutex_lock(&lock);
  if (attribute < cudaMemPoolAttrReleaseThreshold)
    pool->reuse[attribute] = *(int *)value;
  else if (is_high)
    *counter_of(pool, attribute) = *counter_of(pool, attribute - 1);
  else
    pool->release_threshold = *(uint64_t *)value;
  pthread_mutex_unlock(&lock);
  return cudaSuccess;
}

static cudaError_t find_accessor(cudaMemPool_t pool, const struct cudaMemLocation *location,
                                 struct cuda_context **out_context) {
  CUDA_TRY(cuda_handle_check(pool, CUDA_POOL));
  CUDA_REQUIRE(location && location->type == cudaMemLocationTypeDevice);
  return cuda_context_at(location->id, out_context);
}

CUDA_CALL(MemPoolSetAccess,
          (cudaMemPool_t pool, const struct cudaMemAccessDesc *accesses, size_t count),
          (pool, accesses, count)) {
  CUDA_REQUIRE(accesses || !count);
  for (size_t i = 0; i < count; i++) {
    struct cuda_context *accessor;
    CUDA_TRY(find_accessor(pool, &accesses[i].location, &accessor));
    bool grants = accesses[i].flags != cudaMemAccessFlagsProtNone;
    if (accessor == pool->context && grants)
      continue;
    if (!cuda_context_reaches(pool->context, accessor))
      return cuda_fail(cudaErrorInvalidDevice, "device %d is no peer of the pool's",
                       accessor->ordinal);
    uint64_t bit = (uint64_t)1 << accessor->ordinal;
    pthread_mutex_lock(&lock);
    pool->peers = grants ? pool->peers | bit : pool->peers & ~bit;
    pthread_mutex_unlock(&lock);
  }
  return cudaSuccess;
}

CUDA_CALL(MemPoolGetAccess,
          (enum cudaMemAccessFlags * out_flags, cudaMemPool_t pool,
           struct cudaMemLocation *location),
          (out_flags, pool, location)) {
  CUDA_REQUIRE(out_flags);
  struct cuda_context *accessor;
  CUDA_TRY(find_accessor(pool, location, &accessor));
  pthread_mutex_lock(&lock);
  bool granted =
      accessor == pool->context || (accessor->ordinal < 64 && pool->peers >> accessor->ordinal & 1);
  pthread_mutex_unlock(&lock);
  *out_flags = granted ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtNone;
  return cudaSuccess;
}
