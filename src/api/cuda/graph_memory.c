#include "api/cuda/graph_memory.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ferry_table by_address;

/* The caller holds the lock. */
static void count_bytes(struct cuda_context *context, ptrdiff_t reserved, ptrdiff_t used) {
  cuda_usage_add(&context->graph_reserved, reserved);
  cuda_usage_add(&context->graph_used, used);
}

static void free_memory(void *object) {
  struct cuda_graph_memory *memory = object;
  pthread_mutex_lock(&lock);
  void *address = memory->address;
  memory->address = NULL;
  if (address) {
    ferry_table_remove(&by_address, &address, sizeof address);
    count_bytes(memory->context, -memory->size, memory->in_use ? -memory->size : 0);
  }
  pthread_mutex_unlock(&lock);
  if (address)
    ferry_status_free(ferry_memory_free(address, &(struct ferry_origin){.action = "a graph"}));
}

cudaError_t cuda_graph_memory_create(struct cuda_context *context, size_t size,
                                     struct cuda_graph_memory **out_memory) {
  void *address;
  CUDA_TRY(cuda_error_of(ferry_memory_allocate(context->device, FERRY_MEMORY_DEVICE, size,
                                               &cuda_thread.origin, &address)));
  struct cuda_graph_memory *memory = ferry_alloc(1, sizeof *memory);
  *memory = (struct cuda_graph_memory){
      .context = context, .address = address, .size = size, .references = 1};
  pthread_mutex_lock(&lock);
  ferry_table_put(&by_address, &address, sizeof address, memory);
  count_bytes(context, size, 0);
  pthread_mutex_unlock(&lock);
  cuda_context_own(context, memory, free_memory);
  *out_memory = memory;
  return cudaSuccess;
}

cudaError_t cuda_graph_memory_find(void *address, struct cuda_graph_memory **out_memory) {
  pthread_mutex_lock(&lock);
  struct cuda_graph_memory *memory = ferry_table_get(&by_address, &address, sizeof address);
  bool found = memory && memory->references;
  if (found)
    memory->references++;
  pthread_mutex_unlock(&lock);
  if (!found)
    return cuda_fail(cudaErrorInvalidValue, "%p does not come from a graph", address);
  *out_memory = memory;
  return cudaSuccess;
}

bool cuda_graph_memory_starts_at(void *address) {
  pthread_mutex_lock(&lock);
  bool found = ferry_table_get(&by_address, &address, sizeof address);
  pthread_mutex_unlock(&lock);
  return found;
}

void cuda_graph_memory_retain(struct cuda_graph_memory *memory) {
  pthread_mutex_lock(&lock);
  memory->references++;
  pthread_mutex_unlock(&lock);
}

void cuda_graph_memory_release(struct cuda_graph_memory *memory) {
  pthread_mutex_lock(&lock);
  bool last = !--memory->references;
  pthread_mutex_unlock(&lock);
  if (!last)
    return;
  cuda_context_disown(memory->context, memory);
  free_memory(memory);
  free(memory);
}

static cudaError_t set_in_use(struct cuda_graph_memory *memory, bool in_use) {
  pthread_mutex_lock(&lock);
  bool changes = memory->address && memory->in_use != in_use;
  if (changes) {
    memory->in_use = in_use;
    count_bytes(memory->context, 0, in_use ? memory->size : -memory->size);
  }
  pthread_mutex_unlock(&lock);
  if (!changes)
    return cuda_fail(cudaErrorInvalidValue, "a graph's memory is %s, or its device was reset",
                     in_use ? "still allocated" : "not allocated");
  return cudaSuccess;
}

cudaError_t cuda_graph_memory_begin(struct cuda_graph_memory *memory) {
  CUDA_TRY(set_in_use(memory, true));
  cuda_graph_memory_retain(memory);
  return cudaSuccess;
}

static void release(void *memory) { cuda_graph_memory_release(memory); }

cudaError_t cuda_graph_memory_end(struct cuda_graph_memory *memory, struct ferry_queue *queue) {
  CUDA_TRY(set_in_use(memory, false));
  if (queue)
    return cuda_error_of(ferry_queue_tidy(queue, release, memory));
  release(memory);
  return cudaSuccess;
}

/* Memory that no graph names is freed at once, so there is never any to trim. */
CUDA_FORWARD(DeviceGraphMemTrim, (int device), cuda_context_at(device, &(struct cuda_context *){0}))

static cudaError_t find_usage(int device, enum cudaGraphMemAttributeType attribute,
                              struct cuda_usage **out_usage) {
  CUDA_REQUIRE((unsigned)attribute <= cudaGraphMemAttrReservedMemHigh);
  struct cuda_context *context;
  CUDA_TRY(cuda_context_at(device, &context));
  *out_usage =
      attribute <= cudaGraphMemAttrUsedMemHigh ? &context->graph_used : &context->graph_reserved;
  return cudaSuccess;
}

static bool is_high(enum cudaGraphMemAttributeType attribute) {
  return attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
}

CUDA_CALL(DeviceGetGraphMemAttribute,
          (int device, enum cudaGraphMemAttributeType attribute, void *out_value),
          (device, attribute, out_value)) {
  struct cuda_usage *usage;
  CUDA_REQUIRE(out_value);
  CUDA_TRY(find_usage(device, attribute, &usage));
  pthread_mutex_lock(&lock);
  *(uint64_t *)out_value = is_high(attribute) ? usage->high : usage->current;
  pthread_mutex_unlock(&lock);
  return cudaSuccess;
}

CUDA_CALL(DeviceSetGraphMemAttribute,
          (int device, enum cudaGraphMemAttributeType attribute, void *value),
          (device, attribute, value)) {
  struct cuda_usage *usage;
  CUDA_REQUIRE(is_high(attribute) && value && *(uint64_t *)value == 0);
  CUDA_TRY(find_usage(device, attribute, &usage));
  pthread_mutex_lock(&lock);
  usage->high = usage->current;
  pthread_mutex_unlock(&lock);
  return cudaSuccess;
}
