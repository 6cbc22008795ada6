/* The device runtime's state, all of it in shared memory.
 *
 * A block is an OpenMP team. Only a parallel region at the outermost level gets more than one
 * thread, and its threads are the first of the block, so a thread's number is its hardware id.
 * Nested regions and tasks run at once on the thread that meets them. A thread's internal control
 * variables are therefore one word, which each construct saves on its stack and puts back.
 *
 * A plain kernel (see compiler/lto/openmp_kernel.c) needs none of this, and calls the
 * __ferry_omp_plain_ twins of the entry points instead. */
#pragma once

#include "abi/openmp.h"
#include "arch/barrier.h"

#include <stddef.h>

/* For entry points that take callbacks or return through pointers: inlined, their calls become
 * direct and their results stay in registers. */
#define INLINED __attribute__((always_inline))

/* For what is slow anyway, and would swell each loop or barrier that it was copied into. */
#define OUTLINED __attribute__((noinline))

enum { MAX_THREADS = 1024, MAX_SCHEDULE_CHUNK = (1 << 17) - 1 };

typedef const struct ferry_omp_ident *location;

struct context {
  uint64_t level : 10;
  uint64_t team_size : 11;      /* of the region at level 1 */
  uint64_t wanted_threads : 11; /* 0: as many as there are */
  uint64_t schedule : 2;        /* an omp_sched_t, less 1 */
  uint64_t monotonic : 1;
  uint64_t schedule_chunk : 17;
  uint64_t allocator : 6;
  uint64_t dynamic : 1, no_active_levels : 1;
  uint64_t in_task : 1, in_final : 1;
  uint64_t loop_started : 1, in_doacross : 1;
};

/* A thread's place in the innermost parallel region. */
struct place {
  uint32_t id, count;
};

extern __gpu_local struct context __ferry_omp_contexts[MAX_THREADS];
extern __gpu_local uint8_t __ferry_omp_mode;
extern struct ferry_omp_launch_environment *__gpu_local __ferry_omp_launch;
/* How many times a thread has reached a barrier of the current region, if that is in software. */
extern __gpu_local uint64_t __ferry_omp_arrivals;
/* In generic mode, what the workers run next, or null to dismiss them. */
extern void *__gpu_local __ferry_omp_work;
/* The thread that was given the last iteration of the team's latest loop. */
extern __gpu_local uint32_t __ferry_omp_last_thread;
/* Bytes in use of the initial thread's stack of shared variables. */
extern __gpu_local uint32_t __ferry_omp_stack_used;
/* In a program with `detach`, each thread's unfinished tasks; null until the team has a task. */
extern struct backlog *__gpu_local __ferry_omp_backlogs;
extern GPU_EXPORT struct ferry_omp_device_environment __omp_rtl_device_environment;

void __kmpc_barrier(location at, int32_t thread);
void __kmpc_barrier_simple_generic(location at, int32_t thread);
bool __kmpc_kernel_parallel(void **out_work);
void __kmpc_kernel_end_parallel(void);
/* malloc that stops the kernel with a message when the heap is full. */
void *__ferry_omp_allocate(size_t size);
/* The message has no format: printf would add much to the code of nearly every kernel. */
__attribute__((noreturn)) void __ferry_omp_stop(const char *message);

GPU_INLINE __gpu_local struct context *own_context(void) {
  return &__ferry_omp_contexts[__gpu_thread_id_x()];
}

GPU_INLINE bool is_spmd(void) { return __ferry_omp_mode & FERRY_OMP_SPMD; }

GPU_INLINE struct place block_place(void) {
  return (struct place){__gpu_thread_id_x(), __gpu_num_threads_x()};
}

GPU_INLINE struct place own_place(void) {
  struct context context = *own_context();
  if (context.level != 1)
    return (struct place){0, 1};
  return (struct place){context.team_size > 1 ? __gpu_thread_id_x() : 0, context.team_size};
}

/* In generic mode the first thread of the last warp runs the region. */
GPU_INLINE uint32_t generic_main_thread(void) {
  return (__gpu_num_threads_x() - 1) & ~(__gpu_num_lanes() - 1);
}

/* The workers are the block less one warp, as openmp-opt's state machines have it. */
GPU_INLINE uint32_t generic_worker_count(void) {
  uint32_t size = __gpu_num_threads_x();
  return size > __gpu_num_lanes() ? size - __gpu_num_lanes() : 0;
}

GPU_INLINE bool is_initial_thread(void) {
  return __gpu_thread_id_x() == (is_spmd() ? 0 : generic_main_thread());
}

GPU_INLINE uint32_t thread_limit(void) {
  if (is_spmd())
    return __gpu_num_threads_x();
  return generic_worker_count() ? generic_worker_count() : 1;
}
