/* Parallel regions. */
#include "openmp/state.h"

#include <stdlib.h>

/* The device link has wrapped each outlined body so that it takes its captures as an array. */
typedef void region_body(int32_t *thread, int32_t *bound_thread, void **captures);

enum { INLINE_CAPTURES = 32 };

/* What the initial thread hands to the threads of a region. */
static GPU_SHARED struct context region_context;
static void **GPU_SHARED region_captures;
static void *GPU_SHARED inline_captures[INLINE_CAPTURES];

GPU_INLINE void run_body(region_body *body, void **captures) {
  int32_t thread = (int32_t)__gpu_thread_id_x(), bound_thread = 0;
  body(&thread, &bound_thread, captures);
}

GPU_INLINE struct context inner_context(struct context outer, uint32_t size) {
  outer.team_size = outer.level ? outer.team_size : size;
  outer.level++;
  outer.in_task = outer.in_final = outer.in_doacross = false;
  return outer;
}

GPU_INLINE uint32_t region_size(struct context outer, int32_t condition, int32_t requested) {
  if (!condition || outer.no_active_levels)
    return 1;
  uint32_t wanted = requested > 0 ? (uint32_t)requested : outer.wanted_threads;
  return wanted && wanted < thread_limit() ? wanted : thread_limit();
}

GPU_INLINE void publish_region(struct context outer, uint32_t size) {
  region_context = inner_context(outer, size);
  __ferry_omp_arrivals = 0;
}

GPU_INLINE void run_on_workers(void *wrapper, void **captures, size_t count) {
  /* The captures are on this thread's stack, which no other thread can read. */
  void **copy = count <= INLINE_CAPTURES ? (void **)inline_captures
                                         : (void **)__ferry_omp_allocate(count * sizeof *copy);
  for (size_t i = 0; i < count; i++)
    copy[i] = captures[i];
  region_captures = copy;
  __ferry_omp_work = wrapper;
  __kmpc_barrier_simple_generic(NULL, 0);
  __kmpc_barrier_simple_generic(NULL, 0);
  if (count > INLINE_CAPTURES)
    free((void *)copy);
}

INLINED void __kmpc_parallel_60(location at, int32_t thread, int32_t condition, int32_t requested,
                                int32_t binding, region_body *body, void *wrapper, void **captures,
                                size_t capture_count, int32_t strict) {
  struct context outer = *own_context();
  /* Flang gives workers no way in, and keeps the captures on this thread's stack. */
  bool is_alone = outer.level || (!wrapper && !is_spmd());
  uint32_t size = is_alone ? 1 : region_size(outer, condition, requested);
  if (strict && condition && requested > 0 && size != (uint32_t)requested)
    __ferry_omp_stop(
        "ferry: error: a region cannot have the threads that num_threads(strict:) asks "
        "for; raise thread_limit\n");
  bool whole_block_is_here = !outer.level && is_spmd();
  /* An SPMD kernel passes no wrapper, so the test of it removes this code from such kernels. */
  if (wrapper && !whole_block_is_here && size > 1) {
    publish_region(outer, size);
    run_on_workers(wrapper, captures, capture_count);
    return;
  }

  /* The other two cases share one call, so that the body is inlined only once. */
  struct context inner = inner_context(outer, 1);
  if (whole_block_is_here) {
    if (__gpu_thread_id_x() == 0)
      publish_region(outer, size);
    gpu_sync_block();
    inner = region_context;
  }
  if (!whole_block_is_here || __gpu_thread_id_x() < inner.team_size) {
    *own_context() = inner;
    run_body(body, captures);
    *own_context() = outer;
  }
  if (whole_block_is_here)
    gpu_sync_block_unaligned();
}

INLINED void __ferry_omp_plain_parallel_60(location at, int32_t thread, int32_t condition,
                                           int32_t requested, int32_t binding, region_body *body,
                                           void *wrapper, void **captures, size_t capture_count,
                                           int32_t strict) {
  gpu_sync_block();
  run_body(body, captures);
  gpu_sync_block();
}

bool __kmpc_kernel_parallel(void **out_work) {
  *out_work = __ferry_omp_work;
  if (!*out_work || __gpu_thread_id_x() >= region_context.team_size)
    return false;
  *own_context() = region_context;
  return true;
}

/* A worker's context is not read again before its next region sets it. */
void __kmpc_kernel_end_parallel(void) {}

void __kmpc_get_shared_variables(void ***out_captures) { *out_captures = region_captures; }

/* Threads have no places to be bound to, and the host has already shaped the teams. */
void __kmpc_push_proc_bind(location at, int32_t thread, int32_t binding) {}
void __kmpc_push_num_teams(location at, int32_t thread, int32_t teams, int32_t limit) {}
void __kmpc_set_thread_limit(location at, int32_t thread, int32_t limit) {}
