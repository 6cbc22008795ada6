/* Launching kernels, and the work of vendor libraries. */
#include "backends/cuda/hooks.h"

enum { PORTABLE_CLUSTER_BLOCKS = 8 };

/* A kernel must opt in to more than 48 KiB of shared memory. */
static ferry_status allow_shared_memory(const struct ferry_cu_device *device,
                                        struct ferry_cu_kernel *kernel, size_t dynamic_bytes) {
  if (kernel->base.info.shared_bytes + dynamic_bytes <= device->info.block_shared_bytes ||
      kernel->may_use_all_shared)
    return NULL;
  CUDA_TRY(cuFuncSetAttribute, kernel->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
           (int)(device->info.max_block_shared_bytes - kernel->base.info.shared_bytes));
  kernel->may_use_all_shared = true;
  return NULL;
}

static ferry_status allow_cluster(struct ferry_cu_kernel *kernel, const uint32_t cluster[3]) {
  if (cluster[0] * cluster[1] * cluster[2] <= PORTABLE_CLUSTER_BLOCKS ||
      kernel->may_use_large_clusters)
    return NULL;
  CUDA_TRY(cuFuncSetAttribute, kernel->function,
           CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
  kernel->may_use_large_clusters = true;
  return NULL;
}

static ferry_status launch_with_attributes(struct ferry_cu_kernel *kernel, CUstream stream,
                                           const struct ferry_launch *launch, void **parameters) {
  const uint32_t *grid = launch->grid, *block = launch->block, *cluster = launch->cluster;
  CUlaunchAttribute attributes[2];
  unsigned count = 0;
  if (launch->flags & FERRY_LAUNCH_COOPERATIVE)
    attributes[count++] = (CUlaunchAttribute){CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.cooperative = 1}};
  if (cluster[0]) {
    FERRY_TRY(allow_cluster(kernel, cluster));
    attributes[count++] = (CUlaunchAttribute){CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                              {.clusterDim = {cluster[0], cluster[1], cluster[2]}}};
  }
  CUlaunchConfig config = {
      grid[0], grid[1],    grid[2], block[0], block[1], block[2], launch->shared_bytes,
      stream,  attributes, count};
  return CUDA_CALL(cuLaunchKernelEx, &config, kernel->function, parameters, NULL);
}

ferry_status ferry_cu_launch(void *device, void *stream, void *opaque,
                             const struct ferry_launch *launch) {
  struct ferry_cu_kernel *kernel = opaque;
  FERRY_TRY(ferry_cu_enter(device));
  FERRY_TRY(allow_shared_memory(device, kernel, launch->shared_bytes));
  /* The driver's own layout of the parameters may differ from a C struct's, so it is given each
   * one by itself. */
  const struct ferry_kernel_info *info = &kernel->base.info;
  void *parameters[info->parameter_count + 1];
  for (uint32_t i = 0; i < info->parameter_count; i++)
    parameters[i] = (char *)launch->arguments + info->parameters[i].offset;
  if (launch->flags & FERRY_LAUNCH_COOPERATIVE || launch->cluster[0])
    return launch_with_attributes(kernel, stream, launch, parameters);
  return CUDA_CALL(cuLaunchKernel, kernel->function, launch->grid[0], launch->grid[1],
                   launch->grid[2], launch->block[0], launch->block[1], launch->block[2],
                   launch->shared_bytes, stream, parameters, NULL);
}

ferry_status ferry_cu_work(void *device, void *stream, const struct ferry_work *work) {
  FERRY_TRY(ferry_cu_enter(device));
  return ferry_work_run(work, stream);
}
