/* What shapes of launch a kernel allows, and which suit it best. */
#include "runtime/objects.h"

#include <inttypes.h>
#include <string.h>

const struct ferry_kernel_info *ferry_kernel_info(const struct ferry_kernel *kernel) {
  return &kernel->info;
}

/* Whether it is one such as sm_90a, whose code need not run on later GPUs. */
static bool has_own_features(const struct ferry_arch *arch) {
  return arch->vendor == FERRY_NVIDIA && strpbrk(arch->processor, "af");
}

static ferry_status check_shape(const struct ferry_kernel_info *kernel,
                                const struct ferry_device_info *device,
                                const struct ferry_launch *launch) {
  for (int axis = 0; axis < 3; axis++) {
    if (!launch->block[axis] || launch->block[axis] > device->max_block[axis])
      return ferry_fail(FERRY_BAD_LAUNCH, "the block has %u threads in %c; %s takes 1 to %u",
                        launch->block[axis], 'x' + axis, device->id, device->max_block[axis]);
    if (!launch->grid[axis] || launch->grid[axis] > device->max_grid[axis])
      return ferry_fail(FERRY_BAD_LAUNCH, "the grid has %u blocks in %c; %s takes 1 to %u",
                        launch->grid[axis], 'x' + axis, device->id, device->max_grid[axis]);
    uint64_t span = (uint64_t)launch->grid[axis] * launch->block[axis];
    if (device->arch.vendor == FERRY_AMD && span > UINT32_MAX)
      return ferry_fail(FERRY_BAD_LAUNCH, "the grid has %" PRIu64 " threads in %c; %s takes %u",
                        span, 'x' + axis, device->arch.processor, UINT32_MAX);
  }
  uint64_t threads = (uint64_t)launch->block[0] * launch->block[1] * launch->block[2];
  if (threads > device->max_block_threads)
    return ferry_fail(FERRY_BAD_LAUNCH, "the block has %" PRIu64 " threads; %s takes at most %u",
                      threads, device->id, device->max_block_threads);
  if (threads > kernel->max_threads)
    return ferry_fail(FERRY_RESOURCES,
                      "the block has %" PRIu64 " threads; the kernel's registers or launch bounds "
                      "allow at most %u",
                      threads, kernel->max_threads);
  size_t shared = (size_t)kernel->shared_bytes + launch->shared_bytes;
  if (shared > FERRY_MAX(device->max_block_shared_bytes, device->block_shared_bytes))
    return ferry_fail(FERRY_BAD_LAUNCH, "a block needs %zu bytes of shared memory; %s has %zu",
                      shared, device->id, device->max_block_shared_bytes);
  /* NVIDIA's assembler refuses this, so only a device that runs bitcode ever sees it. */
  if (kernel->shared_bytes > device->block_shared_bytes && device->caps & FERRY_CAP_BITCODE &&
      !has_own_features(&device->arch))
    return ferry_fail(FERRY_UNSUPPORTED,
                      "the kernel declares %u bytes of shared memory; %s allows %zu, and more only "
                      "as dynamic shared memory",
                      kernel->shared_bytes, device->arch.processor, device->block_shared_bytes);
  if (kernel->parameters && kernel->parameter_count) {
    const struct ferry_parameter *last = &kernel->parameters[kernel->parameter_count - 1];
    if (launch->arguments_size < (size_t)last->offset + last->size)
      return ferry_fail(FERRY_INVALID, "the arguments have %zu bytes; the kernel takes %u",
                        launch->arguments_size, last->offset + last->size);
  }
  return NULL;
}

static ferry_status check_clusters(const struct ferry_kernel_info *kernel,
                                   const struct ferry_device_info *device,
                                   const struct ferry_launch *launch) {
  const uint32_t *required = kernel->cluster;
  bool is_given = launch->cluster[0] || launch->cluster[1] || launch->cluster[2];
  if (!is_given && !required[0])
    return NULL;
  const uint32_t *cluster = is_given ? launch->cluster : required;
  if (required[0] && memcmp(cluster, required, sizeof kernel->cluster) != 0)
    return ferry_fail(FERRY_BAD_LAUNCH, "it requires clusters of %ux%ux%u blocks", required[0],
                      required[1], required[2]);
  if (!required[0] && !(device->caps & FERRY_CAP_CLUSTERS))
    return ferry_fail(FERRY_UNSUPPORTED, "%s (%s) has no clusters of blocks", device->id,
                      device->arch.processor);
  uint64_t blocks = 1;
  for (int axis = 0; axis < 3; axis++) {
    if (!cluster[axis] || launch->grid[axis] % cluster[axis])
      return ferry_fail(FERRY_BAD_LAUNCH, "clusters of %u blocks in %c do not divide a grid of %u",
                        cluster[axis], 'x' + axis, launch->grid[axis]);
    blocks *= cluster[axis];
  }
  if (blocks > FERRY_MAX_CLUSTER_BLOCKS)
    return ferry_fail(FERRY_BAD_LAUNCH, "a cluster has %" PRIu64 " blocks; the most is %d", blocks,
                      FERRY_MAX_CLUSTER_BLOCKS);
  return NULL;
}

static ferry_status check_cooperation(const struct ferry_kernel *kernel,
                                      const struct ferry_launch *launch) {
  const struct ferry_device_info *device = &kernel->program->device->info;
  if (!(launch->flags & FERRY_LAUNCH_COOPERATIVE))
    return NULL;
  if (!(device->caps & FERRY_CAP_COOPERATIVE))
    return ferry_fail(FERRY_UNSUPPORTED, "%s has no cooperative launches", device->id);
  unsigned threads = launch->block[0] * launch->block[1] * launch->block[2];
  unsigned resident =
      ferry_kernel_occupancy(kernel, threads, launch->shared_bytes) * device->compute_units;
  uint64_t blocks = (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
  if (blocks > resident)
    return ferry_fail(FERRY_RESOURCES,
                      "a cooperative launch has %" PRIu64 " blocks; %s holds %u of them at once",
                      blocks, device->id, resident);
  return NULL;
}

static ferry_status check_launch(const struct ferry_kernel *kernel,
                                 const struct ferry_launch *launch) {
  const struct ferry_device_info *device = &kernel->program->device->info;
  FERRY_TRY(check_shape(&kernel->info, device, launch));
  FERRY_TRY(check_clusters(&kernel->info, device, launch));
  return check_cooperation(kernel, launch);
}

ferry_status ferry_kernel_check_launch(const struct ferry_kernel *kernel,
                                       const struct ferry_launch *launch) {
  ferry_status status = check_launch(kernel, launch);
  return status ? ferry_status_note(status, "cannot launch %s", kernel->name) : NULL;
}

unsigned ferry_kernel_occupancy(const struct ferry_kernel *kernel, unsigned threads,
                                size_t shared_bytes) {
  return rt_limits_occupancy(&kernel->program->device->info, &kernel->info, threads, shared_bytes);
}

unsigned ferry_kernel_best_block(const struct ferry_kernel *kernel) {
  unsigned warp = kernel->info.warp_size, best = 0, most_resident = 0;
  for (unsigned threads = kernel->info.max_threads; threads;
       threads = (threads - 1) / warp * warp) {
    unsigned resident = threads * ferry_kernel_occupancy(kernel, threads, 0);
    if (resident > most_resident) {
      most_resident = resident;
      best = threads;
    }
  }
  return best;
}
