/* Launches, and what a program may ask about a kernel. */
#include "api/driver/launch.h"

_Static_assert(sizeof(CUlaunchAttribute) == sizeof(cudaLaunchAttribute),
               "one is cast to the other");

/* The virtual GPU has no registers, but programs divide by their number. This many limit nothing.
 */
enum { NOMINAL_REGISTERS = 32 };

static cudaError_t find_block(void **extra, char **out_block, size_t *out_size) {
  for (; *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    DRIVER_REQUIRE(*extra == CU_LAUNCH_PARAM_BUFFER_POINTER ||
                   *extra == CU_LAUNCH_PARAM_BUFFER_SIZE);
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER)
      *out_block = extra[1];
    else if (extra[1])
      *out_size = *(size_t *)extra[1];
  }
  return cudaSuccess;
}

cudaError_t driver_arguments(const void *function, void **arguments, void **extra,
                             void ***out_each) {
  const struct ferry_kernel_info *info;
  DRIVER_TRY(__ferry_cuda_kernel_info(function, &info));
  char *block = NULL;
  size_t size = 0;
  DRIVER_REQUIRE(!arguments || !extra);
  if (extra)
    DRIVER_TRY(find_block(extra, &block, &size));
  void **each = *out_each = ferry_alloc(info->parameter_count + 1, sizeof *each);
  for (uint32_t i = 0; i < info->parameter_count; i++) {
    struct ferry_parameter parameter = info->parameters[i];
    DRIVER_REQUIRE(arguments || (block && parameter.offset + parameter.size <= size));
    each[i] = arguments ? arguments[i] : block + parameter.offset;
  }
  return cudaSuccess;
}

static cudaLaunchConfig_t runtime_config(const CUlaunchConfig *shape) {
  return (cudaLaunchConfig_t){.gridDim = {shape->gridDimX, shape->gridDimY, shape->gridDimZ},
                              .blockDim = {shape->blockDimX, shape->blockDimY, shape->blockDimZ},
                              .dynamicSmemBytes = shape->sharedMemBytes,
                              .stream = shape->hStream,
                              .attrs = (cudaLaunchAttribute *)shape->attrs,
                              .numAttrs = shape->numAttrs};
}

static cudaError_t launch(const CUlaunchConfig *shape, CUfunction function, void **arguments,
                          void **extra) {
  DRIVER_REQUIRE(shape);
  FERRY_AUTO_FREE void **each = NULL;
  DRIVER_TRY(driver_arguments(function, arguments, extra, &each));
  cudaLaunchConfig_t config = runtime_config(shape);
  return cudaLaunchKernelExC(&config, function, each);
}

static cudaError_t get_attribute(int *out_value, CUfunction_attribute attribute,
                                 const void *function) {
  struct cudaFuncAttributes all;
  DRIVER_REQUIRE(out_value && (unsigned)attribute < CU_FUNC_ATTRIBUTE_MAX);
  DRIVER_TRY(cudaFuncGetAttributes(&all, function));
  const int values[CU_FUNC_ATTRIBUTE_MAX] = {all.maxThreadsPerBlock,
                                             (int)all.sharedSizeBytes,
                                             (int)all.constSizeBytes,
                                             (int)all.localSizeBytes,
                                             all.numRegs ?: NOMINAL_REGISTERS,
                                             all.ptxVersion,
                                             all.binaryVersion,
                                             all.cacheModeCA,
                                             all.maxDynamicSharedSizeBytes,
                                             all.preferredShmemCarveout,
                                             all.clusterDimMustBeSet,
                                             all.requiredClusterWidth,
                                             all.requiredClusterHeight,
                                             all.requiredClusterDepth,
                                             all.nonPortableClusterSizeAllowed,
                                             all.clusterSchedulingPolicyPreference};
  *out_value = values[attribute];
  return cudaSuccess;
}

/* The shape is for cuLaunchGrid, which is left out. PyCUDA sets it all the same. */
static cudaError_t check_block_shape(CUfunction function, int x, int y, int z) {
  const struct ferry_kernel_info *info;
  DRIVER_TRY(__ferry_cuda_kernel_info(function, &info));
  DRIVER_REQUIRE(x > 0 && y > 0 && z > 0 && (double)x * y * z <= info->max_threads);
  return cudaSuccess;
}

struct shared_memory {
  CUoccupancyB2DSize of_block;
  size_t fixed;
};

static size_t shared_bytes_of(void *context, int threads) {
  const struct shared_memory *shared = context;
  return shared->of_block ? shared->of_block(threads) : shared->fixed;
}

static cudaError_t find_best_block(int *out_grid, int *out_block, CUfunction function,
                                   struct shared_memory shared, int limit, unsigned flags) {
  DRIVER_REQUIRE(flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
  return cudaOccupancyBestBlock(out_grid, out_block, function, shared_bytes_of, &shared, limit);
}

static cudaError_t ask_about_clusters(typeof(cudaOccupancyMaxActiveClusters) *question,
                                      int *out_answer, CUfunction function,
                                      const CUlaunchConfig *shape) {
  DRIVER_REQUIRE(shape);
  cudaLaunchConfig_t config = runtime_config(shape);
  return question(out_answer, function, &config);
}

#define SHAPE_PARAMETERS                                                                           \
  unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,           \
      unsigned block_z, unsigned shared_bytes, CUstream stream
#define SHAPE(attributes, count)                                                                   \
  (&(CUlaunchConfig){grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream,      \
                     attributes, count})
static CUlaunchAttribute cooperative = {.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
                                        .value.cooperative = 1};

DRIVER_CALL_ON_STREAM(cuLaunchKernel, _ptsz,
                      (CUfunction function, SHAPE_PARAMETERS, void **arguments, void **extra),
                      launch(SHAPE(NULL, 0), function, arguments, extra))
DRIVER_CALL_ON_STREAM(cuLaunchCooperativeKernel, _ptsz,
                      (CUfunction function, SHAPE_PARAMETERS, void **arguments),
                      launch(SHAPE(&cooperative, 1), function, arguments, NULL))
DRIVER_STREAM_CALL(cuLaunchKernelEx, _ptsz,
                   (const CUlaunchConfig *shape, CUfunction function, void **arguments,
                    void **extra),
                   launch(shape, function, arguments, extra))

DRIVER_CALL(cuKernelGetFunction, NEEDS_CONTEXT, (CUfunction * out_function, CUkernel kernel),
            __ferry_cuda_kernel_info(kernel, &(const struct ferry_kernel_info *){0})
                ?: DRIVER_GIVE(out_function, (CUfunction)kernel))
DRIVER_CALL(cuKernelGetName, NEEDS_INIT, (const char **out_name, CUkernel kernel),
            cudaFuncGetName(out_name, kernel))
DRIVER_CALL(cuKernelGetParamInfo, NEEDS_INIT,
            (CUkernel kernel, size_t index, size_t *out_offset, size_t *out_size),
            cudaFuncGetParamInfo(kernel, index, out_offset, out_size))
DRIVER_CALL(cuKernelGetAttribute, NEEDS_INIT,
            (int *out_value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device),
            cudaSetDevice(device) ?: get_attribute(out_value, attribute, kernel))
DRIVER_CALL(cuKernelSetAttribute, NEEDS_INIT,
            (CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device),
            cudaKernelSetAttributeForDevice(kernel, (enum cudaFuncAttribute)attribute, value,
                                            device))
DRIVER_CALL(cuFuncGetName, NEEDS_INIT, (const char **out_name, CUfunction function),
            cudaFuncGetName(out_name, function))
DRIVER_CALL(cuFuncGetParamInfo, NEEDS_INIT,
            (CUfunction function, size_t index, size_t *out_offset, size_t *out_size),
            cudaFuncGetParamInfo(function, index, out_offset, out_size))
DRIVER_CALL(cuFuncGetAttribute, NEEDS_INIT,
            (int *out_value, CUfunction_attribute attribute, CUfunction function),
            get_attribute(out_value, attribute, function))
DRIVER_CALL(cuFuncSetAttribute, NEEDS_INIT,
            (CUfunction function, CUfunction_attribute attribute, int value),
            cudaFuncSetAttribute(function, (enum cudaFuncAttribute)attribute, value))
DRIVER_CALL(cuFuncSetBlockShape, NEEDS_CONTEXT, (CUfunction function, int x, int y, int z),
            check_block_shape(function, x, y, z))
DRIVER_CALL(cuFuncSetCacheConfig, NEEDS_INIT, (CUfunction function, CUfunc_cache preference),
            cudaFuncSetCacheConfig(function, (enum cudaFuncCache)preference))
DRIVER_CALL(cuFuncSetSharedMemConfig, NEEDS_INIT, (CUfunction function, CUsharedconfig config),
            cudaFuncSetSharedMemConfig(function, (enum cudaSharedMemConfig)config))

#define BEST_BLOCK_PARAMETERS                                                                      \
  int *out_grid, int *out_block, CUfunction function, CUoccupancyB2DSize of_block, size_t fixed,   \
      int limit

DRIVER_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, NEEDS_CONTEXT,
            (int *out_blocks, CUfunction function, int threads, size_t shared_bytes),
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(out_blocks, function, threads,
                                                          shared_bytes))
DRIVER_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, NEEDS_CONTEXT,
            (int *out_blocks, CUfunction function, int threads, size_t shared_bytes,
             unsigned flags),
            cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(out_blocks, function, threads,
                                                                   shared_bytes, flags))
DRIVER_CALL(cuOccupancyMaxPotentialBlockSize, NEEDS_CONTEXT, (BEST_BLOCK_PARAMETERS),
            find_best_block(out_grid, out_block, function, (struct shared_memory){of_block, fixed},
                            limit, 0))
DRIVER_CALL(cuOccupancyMaxPotentialBlockSizeWithFlags, NEEDS_CONTEXT,
            (BEST_BLOCK_PARAMETERS, unsigned flags),
            find_best_block(out_grid, out_block, function, (struct shared_memory){of_block, fixed},
                            limit, flags))
DRIVER_CALL(cuOccupancyAvailableDynamicSMemPerBlock, NEEDS_CONTEXT,
            (size_t *out_bytes, CUfunction function, int blocks, int threads),
            cudaOccupancyAvailableDynamicSMemPerBlock(out_bytes, function, blocks, threads))
DRIVER_CALL(cuOccupancyMaxActiveClusters, NEEDS_CONTEXT,
            (int *out_clusters, CUfunction function, const CUlaunchConfig *shape),
            ask_about_clusters(cudaOccupancyMaxActiveClusters, out_clusters, function, shape))
DRIVER_CALL(cuOccupancyMaxPotentialClusterSize, NEEDS_CONTEXT,
            (int *out_blocks, CUfunction function, const CUlaunchConfig *shape),
            ask_about_clusters(cudaOccupancyMaxPotentialClusterSize, out_blocks, function, shape))
