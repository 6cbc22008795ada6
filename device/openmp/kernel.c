/* The start and end of a kernel, and the workers' loop in generic mode. */
#include "openmp/state.h"

#include <stdio.h>

GPU_SHARED struct context __ferry_omp_contexts[MAX_THREADS];
GPU_SHARED uint8_t __ferry_omp_mode;
struct ferry_omp_launch_environment *GPU_SHARED __ferry_omp_launch;
GPU_SHARED uint64_t __ferry_omp_arrivals;
void *GPU_SHARED __ferry_omp_work;
GPU_SHARED uint32_t __ferry_omp_last_thread;
GPU_SHARED uint32_t __ferry_omp_stack_used;
struct backlog *GPU_SHARED __ferry_omp_backlogs;

/* The first thread to stop prints its message, and the others wait for that before they trap. */
void __ferry_omp_stop(const char *message) {
  enum { SILENT, PRINTING, PRINTED };
  static uint32_t progress = SILENT;
  do {
    uint32_t silent = SILENT;
    if (gpu_compare_exchange(&progress, &silent, PRINTING)) {
      fputs(message, stderr);
      gpu_store(&progress, PRINTED);
    }
  } while (gpu_retry(gpu_load(&progress) == PRINTED));
  __builtin_trap();
}

enum { RUN_THE_REGION = -1 };

GPU_INLINE void start_team(uint8_t mode, struct ferry_omp_launch_environment *launch) {
  __ferry_omp_mode = mode;
  __ferry_omp_launch = launch;
  __ferry_omp_last_thread = 0;
  __ferry_omp_stack_used = 0;
  __ferry_omp_backlogs = NULL;
}

GPU_INLINE void start_thread(void) {
  *own_context() = (struct context){.team_size = 1, .schedule_chunk = 1};
}

GPU_INLINE void serve_parallel_regions(void) {
  for (;;) {
    __kmpc_barrier_simple_generic(NULL, 0);
    void *work;
    bool takes_part = __kmpc_kernel_parallel(&work);
    if (!work)
      return;
    if (takes_part) {
      ((void (*)(int16_t, int32_t))work)(0, (int32_t)__gpu_thread_id_x());
      __kmpc_kernel_end_parallel();
    }
    __kmpc_barrier_simple_generic(NULL, 0);
  }
}

INLINED int32_t __ferry_omp_spmd_target_init(const struct ferry_omp_kernel_environment *kernel,
                                             struct ferry_omp_launch_environment *launch) {
  if (__gpu_thread_id_x() == 0)
    start_team(kernel->mode, launch);
  start_thread();
  gpu_sync_block();
  return RUN_THE_REGION;
}

INLINED int32_t __kmpc_target_init(const struct ferry_omp_kernel_environment *kernel,
                                   struct ferry_omp_launch_environment *launch) {
  uint32_t thread = __gpu_thread_id_x();
  if (kernel->mode & FERRY_OMP_SPMD)
    return __ferry_omp_spmd_target_init(kernel, launch);
  if (thread == generic_main_thread()) {
    start_team(kernel->mode, launch);
    start_thread();
    return RUN_THE_REGION;
  }
  /* Without the flag, openmp-opt has put a loop of its own after this call, or none is needed. */
  if (kernel->generic_state_machine && thread < generic_worker_count())
    serve_parallel_regions();
  return (int32_t)thread;
}

void __kmpc_target_deinit(void) {
  if (is_spmd())
    return;
  __ferry_omp_work = NULL;
  __kmpc_barrier_simple_generic(NULL, 0);
}

/* The store is dead, and goes, unless the kernel reduces across teams. */
INLINED int32_t __ferry_omp_plain_target_init(const struct ferry_omp_kernel_environment *kernel,
                                              struct ferry_omp_launch_environment *launch) {
  if (kernel->reduction_size && __gpu_thread_id_x() == 0)
    __ferry_omp_launch = launch;
  return RUN_THE_REGION;
}

INLINED void __ferry_omp_plain_target_deinit(void) {}
