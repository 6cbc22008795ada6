/* Launches, and what a program may ask about a kernel. */
#include "api/cuda/registry.h"
#include "api/cuda/stream.h"

#include <string.h>

enum {
  MAX_ARGUMENT_BYTES = 32764, /* CUDA's limit */
  MAX_NESTED_LAUNCHES = 16,
};

/* `kernel<<<...>>>(arguments)` pushes its configuration, evaluates the arguments, which may launch
 * too, and calls a stub that pops it and calls hipLaunchKernel. */
struct configuration {
  dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;
  const void *caller;
};
static _Thread_local struct configuration pending[MAX_NESTED_LAUNCHES];
static _Thread_local unsigned pending_count;
static _Thread_local const void *popped_caller;

static cudaError_t push(struct configuration configuration) {
  if (pending_count < MAX_NESTED_LAUNCHES) {
    pending[pending_count++] = configuration;
    return cudaSuccess;
  }
  cuda_name_call("a launch", configuration.caller);
  cuda_thread.last_error = cuda_error_of(ferry_fail(
      FERRY_UNSUPPORTED, "launches nest more than %d deep in arguments", MAX_NESTED_LAUNCHES));
  return cuda_thread.last_error;
}

#define PUSH(symbol, default_stream)                                                               \
  cudaError_t symbol(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream);             \
  cudaError_t symbol(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {            \
    return push((struct configuration){grid, block, shared_bytes, stream ?: (default_stream),      \
                                       __builtin_return_address(0)});                              \
  }
PUSH(__hipPushCallConfiguration, cudaStreamLegacy)
PUSH(__hipPushCallConfiguration_ptsz, cudaStreamPerThread)

cudaError_t __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                      cudaStream_t *stream);
cudaError_t __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                      cudaStream_t *stream) {
  struct configuration top = pending_count ? pending[--pending_count] : (struct configuration){0};
  *grid = top.grid;
  *block = top.block;
  *shared_bytes = top.shared_bytes;
  *stream = top.stream;
  popped_caller = top.caller;
  return top.caller ? cudaSuccess : cudaErrorMissingConfiguration;
}

static cudaError_t find_on_current(const void *function, struct cuda_context **out_context,
                                   struct cuda_instance **out_kernel) {
  CUDA_TRY(cuda_context_current(out_context));
  return cuda_kernel_find(*out_context, function, out_kernel);
}

static cudaError_t measure_arguments(const struct ferry_kernel_info *info, size_t *out_size) {
  *out_size = 0;
  if (info->parameter_count && !info->parameters)
    return cuda_error_of(
        ferry_fail(FERRY_UNSUPPORTED, "the image does not describe %s's parameters", info->name));
  for (uint32_t i = 0; i < info->parameter_count; i++)
    *out_size = FERRY_MAX(*out_size, (size_t)info->parameters[i].offset + info->parameters[i].size);
  if (*out_size > MAX_ARGUMENT_BYTES)
    return cuda_error_of(ferry_fail(FERRY_UNSUPPORTED, "%s takes %zu bytes; the limit is %d",
                                    info->name, *out_size, MAX_ARGUMENT_BYTES));
  return cudaSuccess;
}

CUDA_STREAM_CALL(LaunchKernel,
                 (const void *function, dim3 grid, dim3 block, void **arguments,
                  size_t shared_bytes, cudaStream_t handle),
                 (function, grid, block, arguments, shared_bytes, handle)) {
  if (popped_caller)
    cuda_name_call("launch", popped_caller);
  popped_caller = NULL;
  struct cuda_context *context;
  struct cuda_instance *instance;
  CUDA_TRY(find_on_current(function, &context, &instance));
  const struct ferry_kernel_info *info = ferry_kernel_info(instance->kernel);
  CUDA_REQUIRE(arguments || !info->parameter_count);
  if (shared_bytes > (size_t)instance->dynamic_shared_limit)
    return cuda_fail(cudaErrorInvalidValue,
                     "%s may have %d bytes of dynamic shared memory, not %zu; "
                     "cudaFuncAttributeMaxDynamicSharedMemorySize can raise that",
                     info->name, (int)instance->dynamic_shared_limit, shared_bytes);
  size_t size;
  CUDA_TRY(measure_arguments(info, &size));
  _Alignas(16) char packed[size + 1];
  memset(packed, 0, size);
  for (uint32_t i = 0; i < info->parameter_count; i++)
    memcpy(packed + info->parameters[i].offset, arguments[i], info->parameters[i].size);

  cudaStream_t stream;
  CUDA_TRY(cuda_stream_begin(handle, &stream));
  if (stream->context != context)
    return cuda_fail(cudaErrorInvalidResourceHandle, "the stream is of device %d, not of %d",
                     stream->context->ordinal, context->ordinal);
  struct ferry_launch launch = {.grid = {grid.x, grid.y, grid.z},
                                .block = {block.x, block.y, block.z},
                                .shared_bytes = (uint32_t)shared_bytes,
                                .arguments = packed,
                                .arguments_size = size,
                                .origin = &cuda_thread.origin};
  return cuda_stream_end(stream, ferry_queue_launch(stream->queue, instance->kernel, &launch));
}

/* What a stub calls under clang's -fgpu-default-stream=per-thread. */
CUDA_SYMBOL(hipLaunchKernel_spt, hipLaunchKernel, true,
            (const void *function, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
             cudaStream_t stream),
            do_LaunchKernel(function, grid, block, arguments, shared_bytes, stream))

CUDA_CALL(FuncGetAttributes, (struct cudaFuncAttributes * out_attributes, const void *function),
          (out_attributes, function)) {
  CUDA_REQUIRE(out_attributes);
  struct cuda_context *context;
  struct cuda_instance *instance;
  CUDA_TRY(find_on_current(function, &context, &instance));
  const struct ferry_kernel_info *info = ferry_kernel_info(instance->kernel);
  *out_attributes =
      (struct cudaFuncAttributes){.sharedSizeBytes = info->shared_bytes,
                                  .localSizeBytes = info->stack_bytes,
                                  .maxThreadsPerBlock = (int)info->max_threads,
                                  .numRegs = (int)info->registers,
                                  .ptxVersion = (int)ferry_arch_sm(&instance->arch),
                                  .binaryVersion = (int)ferry_arch_sm(&instance->arch),
                                  .maxDynamicSharedSizeBytes = instance->dynamic_shared_limit,
                                  .preferredShmemCarveout = instance->carveout};
  return cudaSuccess;
}

CUDA_CALL(FuncSetAttribute, (const void *function, enum cudaFuncAttribute attribute, int value),
          (function, attribute, value)) {
  struct cuda_context *context;
  struct cuda_instance *instance;
  CUDA_TRY(find_on_current(function, &context, &instance));
  if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
    CUDA_REQUIRE(value >= -1 && value <= 100);
    instance->carveout = value;
    return cudaSuccess;
  }
  size_t fixed = ferry_kernel_info(instance->kernel)->shared_bytes;
  CUDA_REQUIRE(attribute == cudaFuncAttributeMaxDynamicSharedMemorySize);
  CUDA_REQUIRE(value >= 0 && fixed + value <= context->info->max_block_shared_bytes);
  instance->dynamic_shared_limit = value;
  return cudaSuccess;
}

/* A preference, which a device is free to ignore. */
CUDA_CALL(FuncSetCacheConfig, (const void *function, enum cudaFuncCache preference),
          (function, preference)) {
  CUDA_REQUIRE((unsigned)preference <= cudaFuncCachePreferEqual);
  return find_on_current(function, &(struct cuda_context *){0}, &(struct cuda_instance *){0});
}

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
    *((int)ferry_kernel_occupancy(instance->kernel, threads, middle) >= blocks ? &fits
                                                                               : &too_many) =
        middle;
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
