/* Turns a launch into a job, and its end into a status. */
#include "backends/virtual/device.h"
#include "backends/virtual/faults.h"
#include "backends/virtual/host_pointers.h"
#include "backends/virtual/module.h"
#include "backends/virtual/observe.h"
#include "backends/virtual/pool.h"
#include "backends/virtual/replay.h"
#include "backends/virtual/settings.h"
#include "backends/virtual/worker.h"
#include "support/alloc.h"

#include <stdlib.h>
#include <string.h>

enum {
  ARGUMENT_ALIGNMENT = 256,
  SMALL_ARGUMENTS = 1024,
  SHORT_LAUNCH_NS = 10 * 1000, /* less than this is not worth sharing out */
  UNIT_THREADS = 2048,         /* the most that any architecture keeps resident on a compute unit */
  LEAST_RESIDENT_THREADS = 8192,
  MOST_RESIDENT_STACKS = 24576,
};

static size_t arguments_size(const struct ferry_kernel_info *kernel) {
  if (!kernel->parameter_count)
    return 0;
  const struct ferry_parameter *last = &kernel->parameters[kernel->parameter_count - 1];
  return (size_t)last->offset + last->size;
}

/* One worker can hold all that the device promises to keep resident, in case the others are busy.
 */
static void limit_residents(struct ferry_job *job, bool cooperative) {
  uint32_t threads = FERRY_MAX(LEAST_RESIDENT_THREADS, job->shape.unit_count * UNIT_THREADS);
  uint32_t blocks = threads / FERRY_MAX(job->threads, 8);
  if (cooperative) {
    blocks = job->shape.grid[0] * job->shape.grid[1] * job->shape.grid[2];
    job->eager_blocks = blocks / job->shape.unit_count;
  }
  /* Vector code needs at most a stack for each warp. */
  uint32_t stacks = job->whole_blocks ? 1 + job->threads / job->warp_size : job->threads;
  /* A cluster counts as one resident. */
  uint32_t together = ferry_cluster_blocks(&job->shape);
  job->eager_blocks /= together;
  job->extra_limit = blocks / together;
  job->extra_ceiling = FERRY_MAX(blocks, MOST_RESIDENT_STACKS / stacks) / together;
}

/* Leaves the slices alone, which are large. */
static void describe_job(struct ferry_job *job, const struct ferry_virtual_device *device,
                         const struct ferry_virtual_kernel *kernel,
                         const struct ferry_kernel_code *code, const struct ferry_launch *launch,
                         const void *arguments) {
  memset(job, 0, offsetof(struct ferry_job, slices));
  job->entry = code->entry;
  job->arguments = arguments;
  job->shape.dynamic_offset = code->dynamic_offset;
  job->shape.dynamic_size = launch->shared_bytes;
  job->shape.unit_count = ferry_virtual_settings.cores;
  job->shape.symbols = code->symbols;
  memcpy(job->shape.size, launch->block, sizeof launch->block);
  memcpy(job->shape.grid, launch->grid, sizeof launch->grid);
  memcpy(job->shape.cluster, ferry_launch_cluster(&kernel->info, launch), sizeof launch->cluster);
  job->threads = launch->block[0] * launch->block[1] * launch->block[2];
  job->warp_size = kernel->info.warp_size;
  job->lock_step = kernel->vendor == FERRY_AMD;
  job->whole_blocks = code->for_lanes && job->threads > 1;
  job->in_order = code->flags & FERRY_KERNEL_POLLS;
  job->stack_bytes = device->stack_bytes;
  job->shape.grid_barrier = (uintptr_t)launch->grid_barrier;
  limit_residents(job, launch->flags & FERRY_LAUNCH_COOPERATIVE);
  job->host = &device->host;
}

static enum ferry_haste haste_for(const struct ferry_variant *variant, uint64_t blocks) {
  if (blocks == 1 || ferry_virtual_settings.cores == 1 || ferry_virtual_runs_alone())
    return FERRY_ALONE;
  uint64_t block_ns = atomic_load_explicit(&variant->block_ns, memory_order_relaxed);
  return block_ns && blocks < SHORT_LAUNCH_NS / block_ns ? FERRY_IF_SLOW : FERRY_AT_ONCE;
}

static void run_job(struct ferry_job *job, struct ferry_variant *variant) {
  const uint32_t *grid = job->shape.grid;
  uint32_t together = ferry_cluster_blocks(&job->shape);
  uint64_t blocks = (uint64_t)grid[0] * grid[1] * grid[2] / together, elapsed;
  enum ferry_haste haste = haste_for(variant, blocks);
  unsigned slices = FERRY_MIN(ferry_virtual_settings.cores, FERRY_SLICE_LIMIT);
  job->unit_limit = ferry_stack_holders(job->whole_blocks ? 1 : together * job->threads);
  ferry_job_divide(job, 0, blocks, haste == FERRY_AT_ONCE && !job->in_order ? slices : 1);
  uint64_t own_blocks = ferry_pool_run(job, haste, &elapsed);
  if (own_blocks)
    atomic_store_explicit(&variant->block_ns, elapsed / own_blocks + 1, memory_order_relaxed);
  if (!variant->settled)
    variant->unsettled_ns += elapsed;
}

static ferry_status run(const struct ferry_virtual_device *device,
                        struct ferry_virtual_kernel *kernel, const struct ferry_launch *launch,
                        void *arguments) {
  struct ferry_variant *variant;
  struct ferry_kernel_code code;
  FERRY_TRY(ferry_kernel_choose_code(kernel, launch, &variant, &code));
  if (code.dynamic_offset + launch->shared_bytes > FERRY_SHARED_LIMIT)
    return ferry_fail(FERRY_RESOURCES, "kernel %s needs more than %d KiB of shared memory",
                      kernel->name, FERRY_SHARED_LIMIT >> 10);
  ferry_host_pointers_spoil(device, launch, code.pure_addresses, arguments);
  struct ferry_job job;
  describe_job(&job, device, kernel, &code, launch, arguments);
  run_job(&job, variant);
  if (!job.failed)
    return NULL;
  struct ferry_fault fault = job.fault;
  if (job.whole_blocks && fault.place && !fault.thread_known) {
    ferry_status status = ferry_kernel_fiber_code(kernel, &code);
    if (!status) {
      describe_job(&job, device, kernel, &code, launch, arguments);
      ferry_replay_fault(&job, &fault);
    }
    ferry_status_free(status); /* the fault matters more */
  }
  fault.place = ferry_kernel_place_in_source(kernel, variant, fault.place);
  return ferry_fault_status(&fault, kernel->name);
}

ferry_status ferry_virtual_launch(void *device, void *stream, void *found,
                                  const struct ferry_launch *launch) {
  (void)stream;
  struct ferry_virtual_kernel *kernel = found;
  size_t size = arguments_size(&kernel->info);
  if (launch->arguments_size < size)
    return ferry_fail(FERRY_INVALID, "kernel %s takes %zu bytes of arguments, and got %zu",
                      kernel->name, size, launch->arguments_size);

  _Alignas(ARGUMENT_ALIGNMENT) char small[SMALL_ARGUMENTS];
  FERRY_AUTO_FREE char *large =
      size > sizeof small ? ferry_alloc(size + ARGUMENT_ALIGNMENT, 1) : NULL;
  char *arguments = large ? large + -(uintptr_t)large % ARGUMENT_ALIGNMENT : small;
  if (size)
    memcpy(arguments, launch->arguments, size);
  return run(device, kernel, launch, arguments);
}

ferry_status ferry_virtual_set_stack_size(void *device, size_t bytes) {
  ((struct ferry_virtual_device *)device)->stack_bytes = bytes;
  return NULL;
}
