/* What a program may ask about a kernel, and set. */
#include "api/cuda/attributes.h"
#include "api/cuda/internal.h"
#include "api/cuda/registry.h"

#include <string.h>

/* Where a device counts no registers. Programs divide by the count, and this one never limits a
 * launch. */
enum { ASSUMED_REGISTERS = 32 };

static cudaError_t find_on_current(const void *function, struct cuda_context **out_context,
                                   struct cuda_instance **out_kernel) {
  CUDA_TRY(cuda_context_current(out_context));
  return cuda_kernel_find(*out_context, function, out_kernel);
}

static cudaError_t find_info(const void *function, const struct ferry_kernel_info **out_info) {
  struct cuda_instance *instance;
  CUDA_TRY(find_on_current(function, &(struct cuda_context *){0}, &instance));
  *out_info = ferry_kernel_info(instance->kernel);
  return cudaSuccess;
}

cudaError_t __ferry_cuda_kernel_info(const void *kernel,
                                     const struct ferry_kernel_info **out_info) {
  CUDA_INTERNAL("finding a kernel", NULL, find_info(kernel, out_info));
}

/* A kernel's address serves as its handle. */
static cudaError_t get_handle(void *out_handle, const void *function) {
  CUDA_REQUIRE(out_handle);
  CUDA_TRY(find_info(function, &(const struct ferry_kernel_info *){0}));
  memcpy(out_handle, &function, sizeof function);
  return cudaSuccess;
}

CUDA_FORWARD(GetKernel, (cudaKernel_t * out_handle, const void *function),
             get_handle(out_handle, function))
CUDA_FORWARD(GetFuncBySymbol, (cudaFunction_t * out_handle, const void *function),
             get_handle(out_handle, function))

CUDA_CALL(FuncGetName, (const char **out_name, const void *function), (out_name, function)) {
  CUDA_REQUIRE(out_name);
  const struct ferry_kernel_info *info;
  CUDA_TRY(find_info(function, &info));
  *out_name = info->name;
  return cudaSuccess;
}

CUDA_CALL(FuncGetParamInfo,
          (const void *function, size_t index, size_t *out_offset, size_t *out_size),
          (function, index, out_offset, out_size)) {
  const struct ferry_kernel_info *info;
  CUDA_TRY(find_info(function, &info));
  CUDA_REQUIRE(out_offset && info->parameters && index < info->parameter_count);
  *out_offset = info->parameters[index].offset;
  if (out_size)
    *out_size = info->parameters[index].size;
  return cudaSuccess;
}

/* Writes the first `size` bytes, since the struct once ended before its members for clusters. */
static cudaError_t get_attributes(struct cudaFuncAttributes *out_attributes, size_t size,
                                  const void *function) {
  CUDA_REQUIRE(out_attributes);
  struct cuda_context *context;
  struct cuda_instance *instance;
  CUDA_TRY(find_on_current(function, &context, &instance));
  const struct ferry_kernel_info *info = ferry_kernel_info(instance->kernel);
  /* __CUDA_ARCH__ is 700 in code for AMD, and libraries choose their kernels by this number. */
  int version = (int)ferry_arch_sm(&instance->arch) ?: 70;
  struct cudaFuncAttributes attributes = {
      .sharedSizeBytes = info->shared_bytes,
      .localSizeBytes = info->stack_bytes,
      .maxThreadsPerBlock = (int)info->max_threads,
      .numRegs = (int)info->registers ?: ASSUMED_REGISTERS,
      .ptxVersion = version,
      .binaryVersion = version,
      .maxDynamicSharedSizeBytes = instance->dynamic_shared_limit,
      .preferredShmemCarveout = instance->carveout,
      .requiredClusterWidth = instance->required_cluster[0],
      .requiredClusterHeight = instance->required_cluster[1],
      .requiredClusterDepth = instance->required_cluster[2],
      .nonPortableClusterSizeAllowed = instance->allows_large_clusters};
  memcpy(out_attributes, &attributes, size);
  return cudaSuccess;
}

#define ATTRIBUTES struct cudaFuncAttributes *out, const void *function
#define FIRST_SIZE offsetof(struct cudaFuncAttributes, clusterDimMustBeSet)
/* The header gives these symbols' names to the second version. */
cudaError_t first_cuda_attributes(ATTRIBUTES) __asm__("cudaFuncGetAttributes");
cudaError_t first_hip_attributes(ATTRIBUTES) __asm__("hipFuncGetAttributes");
CUDA_SYMBOL(first_cuda_attributes, cudaFuncGetAttributes, false, (ATTRIBUTES),
            get_attributes(out, FIRST_SIZE, function))
CUDA_SYMBOL(first_hip_attributes, hipFuncGetAttributes, false, (ATTRIBUTES),
            get_attributes(out, FIRST_SIZE, function))
CUDA_VERSION_OF(FuncGetAttributes, _v2, (ATTRIBUTES), get_attributes(out, sizeof *out, function))

static cudaError_t set_attribute(struct cuda_context *context, const void *function,
                                 enum cudaFuncAttribute attribute, int value) {
  struct cuda_instance *instance;
  CUDA_TRY(cuda_kernel_find(context, function, &instance));
  size_t fixed = ferry_kernel_info(instance->kernel)->shared_bytes;
  switch (attribute) {
  case cudaFuncAttributeMaxDynamicSharedMemorySize:
    CUDA_REQUIRE(value >= 0 && fixed + value <= context->info->max_block_shared_bytes);
    instance->dynamic_shared_limit = value;
    return cudaSuccess;
  case cudaFuncAttributePreferredSharedMemoryCarveout:
    CUDA_REQUIRE(value >= -1 && value <= 100);
    instance->carveout = value;
    return cudaSuccess;
  case cudaFuncAttributeRequiredClusterWidth:
  case cudaFuncAttributeRequiredClusterHeight:
  case cudaFuncAttributeRequiredClusterDepth:
    CUDA_REQUIRE(value >= 0);
    if (ferry_kernel_info(instance->kernel)->cluster[0])
      return cuda_fail(cudaErrorNotPermitted, "__cluster_dims__ has fixed the size of cluster");
    instance->required_cluster[attribute - cudaFuncAttributeRequiredClusterWidth] = value;
    return cudaSuccess;
  case cudaFuncAttributeNonPortableClusterSizeAllowed:
    instance->allows_large_clusters = value;
    return cudaSuccess;
  case cudaFuncAttributeClusterSchedulingPolicyPreference:
    CUDA_REQUIRE((unsigned)value <= cudaClusterSchedulingPolicyLoadBalancing);
    return cudaSuccess;
  default:
    return cuda_fail(cudaErrorInvalidValue, "a kernel's attribute %d cannot be set", attribute);
  }
}

CUDA_CALL(FuncSetAttribute, (const void *function, enum cudaFuncAttribute attribute, int value),
          (function, attribute, value)) {
  struct cuda_context *context;
  CUDA_TRY(cuda_context_current(&context));
  return set_attribute(context, function, attribute, value);
}

CUDA_CALL(KernelSetAttributeForDevice,
          (cudaKernel_t kernel, enum cudaFuncAttribute attribute, int value, int device),
          (kernel, attribute, value, device)) {
  struct cuda_context *context;
  CUDA_TRY(cuda_context_at(device, &context));
  return set_attribute(context, kernel, attribute, value);
}

/* A preference, which a device is free to ignore. */
static cudaError_t prefer(const void *function, unsigned value, unsigned largest) {
  CUDA_REQUIRE(value <= largest);
  return find_info(function, &(const struct ferry_kernel_info *){0});
}

CUDA_FORWARD(FuncSetCacheConfig, (const void *function, enum cudaFuncCache preference),
             prefer(function, preference, cudaFuncCachePreferEqual))
CUDA_FORWARD(FuncSetSharedMemConfig, (const void *function, enum cudaSharedMemConfig banks),
             prefer(function, banks, cudaSharedMemBankSizeEightByte))

/* --- Occupancy. */

CUDA_CALL(OccupancyMaxActiveBlocksPerMultiprocessor,
          (int *out_blocks, const void *function, int threads, size_t shared_bytes),
          (out_blocks, function, threads, shared_bytes)) {
  CUDA_REQUIRE(out_blocks && threads > 0);
  struct cuda_context *context;
  struct cuda_instance *instance;
  CUDA_TRY(find_on_current(function, &context, &instance));
  *out_blocks = shared_bytes > (size_t)instance->dynamic_shared_limit
                    ? 0
                    : (int)ferry_kernel_occupancy(instance->kernel, threads, shared_bytes);
  return cudaSuccess;
}

CUDA_CALL(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
          (int *out_blocks, const void *function, int threads, size_t shared_bytes, unsigned flags),
          (out_blocks, function, threads, shared_bytes, flags)) {
  CUDA_REQUIRE(flags <= cudaOccupancyDisableCachingOverride);
  return do_OccupancyMaxActiveBlocksPerMultiprocessor(out_blocks, function, threads, shared_bytes);
}

/* How many of the launch's blocks the device holds at once, and how many a cluster may have. */
static cudaError_t cluster_room(const void *function, const cudaLaunchConfig_t *config,
                                int *out_resident, int *out_largest) {
  CUDA_REQUIRE(config);
  struct cuda_context *context;
  struct cuda_instance *instance;
  CUDA_TRY(find_on_current(function, &context, &instance));
  if (!(context->info->caps & FERRY_CAP_CLUSTERS))
    return cuda_unsupported("clusters on this device");
  int threads = (int)(config->blockDim.x * config->blockDim.y * config->blockDim.z);
  CUDA_TRY(do_OccupancyMaxActiveBlocksPerMultiprocessor(out_resident, function, threads,
                                                        config->dynamicSmemBytes));
  *out_resident *= (int)context->info->compute_units;
  *out_largest = (int)cuda_kernel_largest_cluster(instance);
  return cudaSuccess;
}

CUDA_CALL(OccupancyMaxPotentialClusterSize,
          (int *out_blocks, const void *function, const cudaLaunchConfig_t *config),
          (out_blocks, function, config)) {
  CUDA_REQUIRE(out_blocks);
  int resident;
  CUDA_TRY(cluster_room(function, config, &resident, out_blocks));
  if (!resident)
    *out_blocks = 0;
  return cudaSuccess;
}

CUDA_CALL(OccupancyMaxActiveClusters,
          (int *out_clusters, const void *function, const cudaLaunchConfig_t *config),
          (out_clusters, function, config)) {
  CUDA_REQUIRE(out_clusters);
  int resident, largest;
  CUDA_TRY(cluster_room(function, config, &resident, &largest));
  cuda_attributes attributes = {.items = config->attrs, .count = config->numAttrs};
  cudaLaunchAttributeValue given =
      cuda_attributes_get(&attributes, cudaLaunchAttributeClusterDimension);
  uint64_t blocks = (uint64_t)given.clusterDim.x * given.clusterDim.y * given.clusterDim.z;
  if (!blocks || blocks > (uint64_t)largest)
    return cuda_fail(cudaErrorInvalidClusterSize, "the launch needs clusters of 1 to %d blocks",
                     largest);
  *out_clusters = resident / (int)blocks;
  return cudaSuccess;
}

CUDA_CALL(OccupancyAvailableDynamicSMemPerBlock,
          (size_t *out_bytes, const void *function, int blocks, int threads),
          (out_bytes, function, blocks, threads)) {
  CUDA_REQUIRE(out_bytes && blocks > 0 && threads > 0);
  struct cuda_context *context;
  struct cuda_instance *instance;
  CUDA_TRY(find_on_current(function, &context, &instance));
  CUDA_REQUIRE((int)ferry_kernel_occupancy(instance->kernel, threads, 0) >= blocks);
  size_t fits = 0, too_many = (size_t)instance->dynamic_shared_limit + 1;
  while (fits + 1 < too_many) {
    size_t middle = (fits + too_many) / 2;
    if ((int)ferry_kernel_occupancy(instance->kernel, threads, middle) >= blocks)
      fits = middle;
    else
      too_many = middle;
  }
  *out_bytes = fits;
  return cudaSuccess;
}

/* Shared memory may depend on the block's size, so each size is tried, from the largest down. */
CUDA_CALL(OccupancyBestBlock,
          (int *out_grid, int *out_block, const void *function, size_t (*shared_bytes)(void *, int),
           void *data, int limit),
          (out_grid, out_block, function, shared_bytes, data, limit)) {
  CUDA_REQUIRE(out_grid && out_block && shared_bytes && limit >= 0);
  struct cuda_context *context;
  struct cuda_instance *instance;
  CUDA_TRY(find_on_current(function, &context, &instance));
  const struct ferry_kernel_info *info = ferry_kernel_info(instance->kernel);
  int warp = (int)info->warp_size, most_resident = 0;
  *out_grid = *out_block = 0;
  for (int threads = FERRY_MIN(limit ?: INT_MAX, (int)info->max_threads); threads > 0;
       threads = (threads - 1) / warp * warp) {
    int blocks;
    CUDA_TRY(do_OccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, threads,
                                                          shared_bytes(data, threads)));
    if (blocks * threads > most_resident) {
      most_resident = blocks * threads;
      *out_block = threads;
      *out_grid = blocks * (int)context->info->compute_units;
    }
  }
  return cudaSuccess;
}
