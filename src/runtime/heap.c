/* The memory behind malloc in device code (see struct ferry_heap). It is reserved when a program
 * that calls malloc is loaded, since a driver cannot allocate while a kernel runs. */
#include "runtime/objects.h"
#include "support/text.h"

#include <string.h>
#include <sys/resource.h>

#define LARGEST_ON_CPU ((size_t)16 << 30)
#define LARGEST_ON_GPU ((size_t)2 << 30)
#define SMALLEST_DEFAULT ((size_t)8 << 20)

static const char fresh_state[FERRY_HEAP_STATE_BYTES];

static ferry_status default_size(struct ferry_device *device, size_t *out_bytes) {
  if (rt_has(device, FERRY_CAP_CPU)) {
    /* Pages that are never touched cost nothing, but they count against ulimit -v and -d. */
    struct rlimit addresses, data;
    getrlimit(RLIMIT_AS, &addresses);
    getrlimit(RLIMIT_DATA, &data);
    size_t share = FERRY_MIN(addresses.rlim_cur, data.rlim_cur) / 8;
    *out_bytes = FERRY_MIN(FERRY_MIN(device->info.memory_bytes, LARGEST_ON_CPU), share);
    return NULL;
  }
  size_t free_bytes = 0;
  FERRY_TRY(ferry_device_free_bytes(device, &free_bytes));
  *out_bytes = FERRY_MIN(free_bytes / 2, LARGEST_ON_GPU);
  return NULL;
}

static ferry_status wanted_size(struct ferry_device *device, size_t *out_bytes,
                                bool *out_is_default) {
  const char *text = ferry_env("FERRY_HEAP_SIZE");
  *out_bytes = device->heap.chosen_size;
  *out_is_default = !text && !*out_bytes;
  if (text)
    return ferry_parse_size("FERRY_HEAP_SIZE", text, out_bytes);
  return *out_is_default ? default_size(device, out_bytes) : NULL;
}

static ferry_status allocate(struct ferry_device *device, size_t size, void **out_memory,
                             struct ferry_heap *out_layout) {
  size = ferry_round_up(FERRY_MIN(size, PTRDIFF_MAX), FERRY_HEAP_ALIGNMENT);
  size_t reserved = FERRY_HEAP_STATE_BYTES + FERRY_HEAP_ALIGNMENT + size;
  FERRY_TRY(ferry_memory_allocate(device, FERRY_MEMORY_HEAP, reserved, NULL, out_memory));
  uintptr_t after_state = (uintptr_t)*out_memory + FERRY_HEAP_STATE_BYTES;
  *out_layout =
      (struct ferry_heap){.base = (void *)ferry_round_up(after_state, FERRY_HEAP_ALIGNMENT),
                          .size = size,
                          .state = *out_memory};
  return ferry_memory_copy(out_layout->state, fresh_state, sizeof fresh_state, NULL);
}

/* A default size shrinks until it fits. The caller frees `*out_memory` if it was set. */
static ferry_status reserve(struct ferry_device *device, void **out_memory,
                            struct ferry_heap *out_layout) {
  size_t size;
  bool is_default;
  FERRY_TRY(wanted_size(device, &size, &is_default));
  ferry_status status = allocate(device, size, out_memory, out_layout);
  while (is_default && ferry_status_code(status) == FERRY_NO_MEMORY && size > SMALLEST_DEFAULT) {
    ferry_status_free(status);
    size /= 2;
    status = allocate(device, size, out_memory, out_layout);
  }
  return ferry_status_note(status, "reserving the heap (FERRY_HEAP_SIZE sets its size)");
}

ferry_status rt_program_add_heap(struct ferry_program *program) {
  void *symbol;
  size_t symbol_size;
  FERRY_TRY(ferry_status_optional(
      ferry_program_global(program, FERRY_HEAP_SYMBOL, &symbol, &symbol_size)));
  if (!symbol)
    return NULL;
  if (symbol_size < sizeof(struct ferry_heap)) {
    struct ferry_heap layout;
    FERRY_TRY(reserve(program->device, &program->own_heap, &layout));
    return ferry_memory_copy(symbol, &layout, symbol_size, NULL);
  }
  struct rt_heap *heap = &program->device->heap;
  pthread_mutex_lock(&heap->lock);
  program->heap_symbol = symbol;
  FERRY_PUSH(&heap->symbols, symbol);
  ferry_status status =
      heap->memory ? NULL : reserve(program->device, &heap->memory, &heap->layout);
  if (!status)
    status = ferry_memory_copy(symbol, &heap->layout, sizeof heap->layout, NULL);
  pthread_mutex_unlock(&heap->lock);
  return status;
}

ferry_status rt_program_remove_heap(struct ferry_program *program) {
  struct rt_heap *heap = &program->device->heap;
  void *unused = program->own_heap;
  if (program->heap_symbol) {
    pthread_mutex_lock(&heap->lock);
    RT_REMOVE(&heap->symbols, program->heap_symbol);
    if (!heap->symbols.count) {
      unused = heap->memory;
      heap->memory = NULL;
    }
    pthread_mutex_unlock(&heap->lock);
  }
  return unused ? ferry_memory_free(unused, NULL) : NULL;
}

ferry_status ferry_device_heap_size(struct ferry_device *device, size_t *out_bytes) {
  struct rt_heap *heap = &device->heap;
  bool is_default;
  FERRY_TRY(wanted_size(device, out_bytes, &is_default));
  pthread_mutex_lock(&heap->lock);
  if (is_default && heap->memory)
    *out_bytes = heap->layout.size;
  pthread_mutex_unlock(&heap->lock);
  return NULL;
}

static ferry_status check_unused(const struct rt_heap *heap) {
  char state[FERRY_HEAP_STATE_BYTES];
  FERRY_TRY(ferry_memory_copy(state, heap->layout.state, sizeof state, NULL));
  if (memcmp(state, fresh_state, sizeof state) != 0)
    return ferry_fail(FERRY_INVALID, "the heap's size cannot change after a kernel has called "
                                     "malloc; set it earlier");
  return NULL;
}

/* The old heap stays if there is no room for the new one. */
static ferry_status replace(struct ferry_device *device, struct rt_heap *heap) {
  FERRY_TRY(check_unused(heap));
  void *memory = NULL;
  struct ferry_heap layout;
  ferry_status status = reserve(device, &memory, &layout);
  if (status)
    return ferry_status_first(status, memory ? ferry_memory_free(memory, NULL) : NULL);
  status = ferry_memory_free(heap->memory, NULL);
  heap->memory = memory;
  heap->layout = layout;
  for (size_t i = 0; i < heap->symbols.count && !status; i++)
    status = ferry_memory_copy(heap->symbols.items[i], &layout, sizeof layout, NULL);
  return status;
}

ferry_status ferry_device_set_heap_size(struct ferry_device *device, size_t bytes) {
  struct rt_heap *heap = &device->heap;
  if (bytes == heap->chosen_size)
    return NULL;
  if (bytes > device->info.memory_bytes)
    return ferry_fail(FERRY_NO_MEMORY, "%s has no room for a heap of %s", device->info.id,
                      ferry_size_text(bytes).text);
  FERRY_TRY(ferry_device_finish(device));
  pthread_mutex_lock(&heap->lock);
  size_t before = atomic_exchange(&heap->chosen_size, bytes);
  ferry_status status = heap->memory ? replace(device, heap) : NULL;
  if (status)
    heap->chosen_size = before;
  pthread_mutex_unlock(&heap->lock);
  return status;
}
