/* Variables that threads share, and OpenMP's allocators. */
#include "openmp/state.h"

#include <malloc.h>
#include <stdlib.h>

enum { ALIGNMENT = 16, STACK_BYTES = 1024 };

static GPU_SHARED _Alignas(ALIGNMENT) char stack[STACK_BYTES];
extern __gpu_local _Alignas(ALIGNMENT) char __ferry_omp_dynamic_shared[];

void *__ferry_omp_allocate(size_t size) {
  void *address = malloc(size ? size : 1);
  if (!address)
    __ferry_omp_stop("ferry: error: the device heap, which also holds OpenMP's tasks and shared "
                     "variables, is full; raise FERRY_HEAP_SIZE\n");
  return address;
}

void __ferry_omp_free(void *address) { free(address); }

/* A GPU thread's stack is private, so clang puts locals that others may see here. Most belong to
 * the initial thread, which has a small stack in shared memory. */
void *__kmpc_alloc_shared(size_t size) {
  size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
  if (!is_initial_thread() || size >= STACK_BYTES - __ferry_omp_stack_used)
    return __ferry_omp_allocate(size);
  char *address = (char *)stack + __ferry_omp_stack_used;
  __ferry_omp_stack_used += size;
  return address;
}

void __kmpc_free_shared(void *address, size_t size) {
  if ((uintptr_t)address - (uintptr_t)(char *)stack < STACK_BYTES)
    __ferry_omp_stack_used -= (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
  else
    free(address);
}

void *llvm_omp_target_dynamic_shared_alloc(void) { return (char *)__ferry_omp_dynamic_shared; }

/* Every allocator draws on the heap, which all threads can reach. Handles below FIRST_CUSTOM are
 * the predefined ones. The others differ only in alignment, whose logarithm they hold. */
typedef uintptr_t allocator;
enum { NULL_ALLOCATOR, DEFAULT_ALLOCATOR, FIRST_CUSTOM = 16, LAST_CUSTOM = 63 };
enum { TRAIT_ALIGNMENT = 2, TRAIT_POOL_SIZE = 4, TRAIT_FALLBACK = 5 };
enum { FALLBACK_NULL = 12, FALLBACK_ABORT = 13 };

struct trait {
  int32_t key;
  uintptr_t value;
};

allocator omp_init_allocator(uintptr_t space, int count, const struct trait *traits) {
  allocator handle = FIRST_CUSTOM;
  bool has_pool = false;
  uintptr_t fallback = 0;
  for (int i = 0; i < count; i++) {
    if (traits[i].key == TRAIT_ALIGNMENT && __builtin_popcountll(traits[i].value) == 1)
      handle = FIRST_CUSTOM + __builtin_ctzll(traits[i].value);
    has_pool |= traits[i].key == TRAIT_POOL_SIZE;
    if (traits[i].key == TRAIT_FALLBACK)
      fallback = traits[i].value;
  }
  /* Any other fallback leads to the same heap, so the size of the pool does not show. */
  if (fallback == FALLBACK_ABORT || (fallback == FALLBACK_NULL && has_pool))
    __ferry_omp_stop(
        "ferry: error: on a device, an allocator cannot have the fallback abort_fb, nor "
        "null_fb with a pool_size; leave the fallback out, and test for NULL\n");
  return handle <= LAST_CUSTOM ? handle : NULL_ALLOCATOR;
}

void omp_destroy_allocator(allocator handle) {}

void omp_set_default_allocator(allocator handle) {
  own_context()->allocator = handle <= LAST_CUSTOM ? handle : DEFAULT_ALLOCATOR;
}

allocator omp_get_default_allocator(void) {
  return own_context()->allocator ? own_context()->allocator : DEFAULT_ALLOCATOR;
}

static size_t alignment_of(allocator handle, size_t at_least) {
  handle = handle ? handle : omp_get_default_allocator();
  bool custom = handle >= FIRST_CUSTOM && handle <= LAST_CUSTOM;
  size_t alignment = custom ? (size_t)1 << (handle - FIRST_CUSTOM) : 1;
  alignment = alignment > at_least ? alignment : at_least;
  return alignment > ALIGNMENT ? alignment : ALIGNMENT;
}

void *omp_aligned_alloc(size_t alignment, size_t size, allocator handle) {
  return size ? aligned_alloc(alignment_of(handle, alignment), size) : NULL;
}

void *omp_aligned_calloc(size_t alignment, size_t count, size_t size, allocator handle) {
  if (__builtin_mul_overflow(count, size, &size))
    return NULL;
  void *address = omp_aligned_alloc(alignment, size, handle);
  return address ? __builtin_memset(address, 0, size) : NULL;
}

void *omp_alloc(size_t size, allocator handle) { return omp_aligned_alloc(1, size, handle); }
void omp_free(void *address, allocator handle) { free(address); }

void *omp_calloc(size_t count, size_t size, allocator handle) {
  return omp_aligned_calloc(1, count, size, handle);
}

void *omp_realloc(void *address, size_t size, allocator handle, allocator old_handle) {
  void *moved = omp_alloc(size, handle ? handle : old_handle);
  if (size && !moved)
    return NULL;
  if (address && moved) {
    size_t old_size = malloc_usable_size(address);
    __builtin_memcpy(moved, address, old_size < size ? old_size : size);
  }
  free(address);
  return moved;
}

void *__kmpc_alloc(int32_t thread, size_t size, allocator handle) {
  return omp_alloc(size, handle);
}

void *__kmpc_aligned_alloc(int32_t thread, size_t alignment, size_t size, allocator handle) {
  return omp_aligned_alloc(alignment, size, handle);
}

void __kmpc_free(int32_t thread, void *address, allocator handle) { free(address); }
void __kmpc_destroy_allocator(int32_t thread, allocator handle) {}

allocator __kmpc_init_allocator(int32_t thread, uintptr_t space, int count,
                                const struct trait *traits) {
  return omp_init_allocator(space, count, traits);
}
