#include "api/openmp/shape.h"

#include "support/alloc.h"

enum {
  DEFAULT_WARPS = 4, /* clang's own default: 128 threads for NVIDIA, 256 for AMD */
  /* More teams than fit at once even out uneven iterations. */
  GPU_WAVES = 4,
  CPU_TEAMS_PER_CORE = 8,
  /* Beside long iterations a team costs little. With one for each thread, a core goes through the
   * rows of an array in order. */
  CPU_TEAMS_FOR_LONG_ITERATIONS = 128,
  /* So that a machine with few cores still shows races between teams. */
  MIN_DEFAULT_TEAMS = 4,
  MAX_RECORD_BYTES = 64 << 20,
};

static bool runs_on_cores(const struct ferry_omp_device *device) {
  return (device->info->caps & (FERRY_CAP_CPU | FERRY_CAP_CHECKED | FERRY_CAP_PROFILED)) ==
         FERRY_CAP_CPU;
}

static uint32_t choose_block(const struct ferry_omp_device *device,
                             const struct ferry_omp_kernel *kernel,
                             const struct ferry_omp_kernel_arguments *arguments) {
  if (kernel->traits.team_threads == 1)
    return 1;
  const struct ferry_omp_kernel_environment *environment = &kernel->environment;
  uint32_t warp = kernel->info->warp_size, threads = DEFAULT_WARPS * warp;
  if (arguments->threads[0] > 0)
    threads = arguments->threads[0];
  else if (ferry_omp_settings()->team_threads)
    threads = ferry_omp_settings()->team_threads;
  else if (runs_on_cores(device) && arguments->trip_count && environment->mode == FERRY_OMP_SPMD)
    threads = warp; /* a core runs a warp as vectors, and so walks its range once, in order */
  if (!kernel->foreign)
    threads = FERRY_MIN(threads, kernel->traits.team_threads);
  else if (environment->max_threads > 0)
    threads = FERRY_MIN(threads, (uint32_t)environment->max_threads);
  if (!(environment->mode & FERRY_OMP_SPMD))
    threads += warp;
  return FERRY_MIN(threads, kernel->info->max_threads);
}

static uint64_t useful_teams(const struct ferry_omp_device *device,
                             const struct ferry_omp_kernel *kernel,
                             const struct ferry_launch *launch) {
  uint64_t units = device->info->compute_units;
  if (runs_on_cores(device) && kernel->traits.has_long_iterations &&
      !kernel->environment.reduction_size)
    return units * CPU_TEAMS_FOR_LONG_ITERATIONS;
  if (device->info->caps & FERRY_CAP_CPU)
    return units * CPU_TEAMS_PER_CORE;
  unsigned resident =
      ferry_kernel_occupancy(kernel->kernel, launch->block[0], launch->shared_bytes);
  /* Each team of a reduction costs a record and a ticket. */
  return units * FERRY_MAX(resident, 1) * (kernel->environment.reduction_size ? 1 : GPU_WAVES);
}

static uint64_t choose_teams(const struct ferry_omp_device *device,
                             const struct ferry_omp_kernel *kernel,
                             const struct ferry_omp_kernel_arguments *arguments,
                             const struct ferry_launch *launch) {
  if (arguments->teams[0])
    return arguments->teams[0] > 0 ? arguments->teams[0] : 1;
  if (ferry_omp_settings()->teams)
    return ferry_omp_settings()->teams;

  const struct ferry_omp_kernel_environment *environment = &kernel->environment;
  uint64_t teams = FERRY_MAX(device->info->compute_units, MIN_DEFAULT_TEAMS);
  if (arguments->trip_count) {
    /* Only in a combined construct does a team's every thread take one of these iterations. */
    uint64_t per_team = environment->mode == FERRY_OMP_SPMD ? launch->block[0] : 1;
    uint64_t useful = useful_teams(device, kernel, launch);
    teams = FERRY_MIN((arguments->trip_count - 1) / per_team + 1, useful);
  }
  if (environment->reduction_size > 0)
    teams = FERRY_MIN(teams, (uint64_t)MAX_RECORD_BYTES / environment->reduction_size + 1);
  return teams;
}

void ferry_omp_choose_shape(const struct ferry_omp_device *device,
                            const struct ferry_omp_kernel *kernel,
                            const struct ferry_omp_kernel_arguments *arguments,
                            struct ferry_launch *launch) {
  launch->shared_bytes =
      FERRY_MAX(arguments->dynamic_shared_bytes, ferry_omp_settings()->dynamic_shared_bytes);
  for (int i = 0; i < 3; i++) {
    launch->grid[i] = kernel->bare ? FERRY_MAX(arguments->teams[i], 1) : 1;
    launch->block[i] = kernel->bare ? FERRY_MAX(arguments->threads[i], 1) : 1;
  }
  if (kernel->bare)
    return;
  launch->iterations = arguments->trip_count;
  launch->block[0] = choose_block(device, kernel, arguments);
  uint64_t teams = choose_teams(device, kernel, arguments, launch);
  launch->grid[0] = FERRY_MIN(teams, device->info->max_grid[0]);
}
