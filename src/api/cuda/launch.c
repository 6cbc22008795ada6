/* Launches. */
#include "api/cuda/children.h"
#include "api/cuda/event.h"
#include "api/cuda/registry.h"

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

ferry_status cuda_kernel_measure_arguments(const struct ferry_kernel_info *info, size_t *out_size) {
  *out_size = 0;
  if (info->parameter_count && !info->parameters)
    return ferry_fail(FERRY_UNSUPPORTED, "the image does not describe %s's parameters", info->name);
  for (uint32_t i = 0; i < info->parameter_count; i++)
    *out_size = FERRY_MAX(*out_size, (size_t)info->parameters[i].offset + info->parameters[i].size);
  if (*out_size > MAX_ARGUMENT_BYTES)
    return ferry_fail(FERRY_UNSUPPORTED, "%s takes %zu bytes; the limit is %d", info->name,
                      *out_size, MAX_ARGUMENT_BYTES);
  return NULL;
}

static cudaError_t choose_cluster(const struct cuda_task *task,
                                  const struct cuda_instance *instance,
                                  struct ferry_launch *launch) {
  cudaLaunchAttributeValue given =
      cuda_attributes_get(&task->attributes, cudaLaunchAttributeClusterDimension);
  uint32_t cluster[3] = {given.clusterDim.x, given.clusterDim.y, given.clusterDim.z};
  bool is_given = cluster[0] || cluster[1] || cluster[2];
  const _Atomic int *fixed = instance->required_cluster;
  if (!is_given && !fixed[0] && !fixed[1] && !fixed[2])
    return cudaSuccess;
  uint64_t blocks = 1;
  for (int axis = 0; axis < 3; axis++) {
    uint32_t required = fixed[axis];
    if (!is_given)
      cluster[axis] = required ?: 1;
    if (!cluster[axis] || launch->grid[axis] % cluster[axis] ||
        (required && required != cluster[axis]))
      return cuda_fail(cudaErrorInvalidClusterSize,
                       "clusters of %u blocks in %c do not suit the grid or the kernel",
                       cluster[axis], 'x' + axis);
    blocks *= cluster[axis];
  }
  if (blocks > cuda_kernel_largest_cluster(instance))
    return cuda_fail(cudaErrorInvalidClusterSize, "a cluster may have at most %u blocks",
                     cuda_kernel_largest_cluster(instance));
  /* Where there are no clusters, those of one block need none. */
  if (blocks > 1 || ferry_arch_sm(&instance->arch) >= 90)
    memcpy(launch->cluster, cluster, sizeof cluster);
  return cudaSuccess;
}

static cudaError_t check_cooperative(const struct cuda_task *task,
                                     const struct cuda_instance *instance,
                                     const struct ferry_launch *launch) {
  const uint32_t *grid = launch->grid, *block = launch->block;
  uint64_t blocks = (uint64_t)grid[0] * grid[1] * grid[2];
  unsigned on_unit = ferry_kernel_occupancy(instance->kernel, block[0] * block[1] * block[2],
                                            launch->shared_bytes);
  unsigned resident = on_unit * task->context->info->compute_units;
  if (resident && blocks > resident)
    return cuda_fail(cudaErrorCooperativeLaunchTooLarge,
                     "the device holds only %u of these blocks at once", resident);
  return cudaSuccess;
}

/* Fills in all but the arguments themselves. */
static cudaError_t describe(const struct cuda_task *task, struct cuda_instance **out_instance,
                            struct ferry_launch *out_launch) {
  const struct cudaKernelNodeParamsV2 *given = &task->params.kernel;
  CUDA_TRY(cuda_kernel_find(task->context, given->func, out_instance));
  const struct cuda_instance *instance = *out_instance;
  const struct ferry_kernel_info *info = ferry_kernel_info(instance->kernel);
  if (given->sharedMemBytes > (unsigned)instance->dynamic_shared_limit)
    return cuda_fail(cudaErrorInvalidValue,
                     "%s may have %d bytes of dynamic shared memory, not %u; "
                     "cudaFuncAttributeMaxDynamicSharedMemorySize can raise that",
                     info->name, (int)instance->dynamic_shared_limit, given->sharedMemBytes);
  dim3 grid = given->gridDim, block = given->blockDim;
  *out_launch = (struct ferry_launch){.grid = {grid.x, grid.y, grid.z},
                                      .block = {block.x, block.y, block.z},
                                      .shared_bytes = given->sharedMemBytes,
                                      .origin = &task->origin};
  CUDA_TRY(cuda_error_of(cuda_kernel_measure_arguments(info, &out_launch->arguments_size)));
  CUDA_TRY(choose_cluster(task, instance, out_launch));
  if (!cuda_attributes_get(&task->attributes, cudaLaunchAttributeCooperative).cooperative)
    return cudaSuccess;
  out_launch->flags = FERRY_LAUNCH_COOPERATIVE;
  return check_cooperative(task, instance, out_launch);
}

/* `extra` is a list of keys and values that gives the arguments as one block. */
static cudaError_t read_extra(void *const *extra, size_t size, void *out_packed) {
  enum { BUFFER = 1, BUFFER_SIZE = 2 };
  const void *buffer = NULL;
  const size_t *buffer_size = NULL;
  for (; (uintptr_t)extra[0] == BUFFER || (uintptr_t)extra[0] == BUFFER_SIZE; extra += 2)
    if ((uintptr_t)extra[0] == BUFFER)
      buffer = extra[1];
    else
      buffer_size = extra[1];
  CUDA_REQUIRE(buffer && buffer_size && *buffer_size >= size);
  memcpy(out_packed, buffer, size);
  return cudaSuccess;
}

static cudaError_t pack(const struct cudaKernelNodeParamsV2 *given,
                        const struct ferry_kernel_info *info, size_t size, char *out_packed) {
  if (size && given->extra && !given->kernelParams)
    return read_extra(given->extra, size, out_packed);
  CUDA_REQUIRE(given->kernelParams || !info->parameter_count);
  memset(out_packed, 0, size);
  for (uint32_t i = 0; i < info->parameter_count; i++)
    memcpy(out_packed + info->parameters[i].offset, given->kernelParams[i],
           info->parameters[i].size);
  return cudaSuccess;
}

cudaError_t cuda_launch_run(const struct cuda_task *task, struct ferry_queue *queue) {
  struct cuda_instance *instance;
  struct ferry_launch launch;
  CUDA_TRY(describe(task, &instance, &launch));
  _Alignas(16) char packed[launch.arguments_size + 1];
  CUDA_TRY(pack(&task->params.kernel, ferry_kernel_info(instance->kernel), launch.arguments_size,
                packed));
  launch.arguments = packed;
  if (instance->adds_children)
    return cuda_launch_with_children(queue, instance, &launch);
  return cuda_error_of(ferry_queue_launch(queue, instance->kernel, &launch));
}

cudaError_t cuda_launch_keep(struct cuda_task *task) {
  struct cuda_instance *instance;
  struct ferry_launch launch;
  CUDA_TRY(describe(task, &instance, &launch));
  CUDA_TRY(cuda_error_of(ferry_kernel_check_launch(instance->kernel, &launch)));
  const struct ferry_kernel_info *info = ferry_kernel_info(instance->kernel);
  size_t pointers_at = ferry_round_up(launch.arguments_size, sizeof(void *));
  char *packed = task->storage =
      ferry_alloc(1, pointers_at + (info->parameter_count + 1) * sizeof(void *));
  CUDA_TRY(pack(&task->params.kernel, info, launch.arguments_size, packed));
  void **pointers = (void **)(packed + pointers_at);
  for (uint32_t i = 0; i < info->parameter_count; i++)
    pointers[i] = packed + info->parameters[i].offset;
  task->params.kernel.kernelParams = pointers;
  task->params.kernel.extra = NULL;
  return cudaSuccess;
}

CUDA_STREAM_CALL(LaunchKernelExC,
                 (const cudaLaunchConfig_t *config, const void *function, void **arguments),
                 (config, function, arguments)) {
  CUDA_REQUIRE(config && (config->attrs || !config->numAttrs));
  struct cuda_task task = {
      .params = {.type = cudaGraphNodeTypeKernel,
                 .kernel = {.func = (void *)function,
                            .gridDim = config->gridDim,
                            .blockDim = config->blockDim,
                            .sharedMemBytes = FERRY_MIN(config->dynamicSmemBytes, UINT_MAX),
                            .kernelParams = arguments}},
      .attributes = {.items = config->attrs, .count = config->numAttrs}};
  for (unsigned i = 0; i < config->numAttrs; i++) {
    cudaLaunchAttributeID id = config->attrs[i].id;
    CUDA_REQUIRE((unsigned)id <= cudaLaunchAttributePreferredSharedMemoryCarveout);
    if (id == cudaLaunchAttributeDeviceUpdatableKernelNode)
      return cuda_unsupported("changing graphs from kernels");
  }
  CUDA_TRY(cuda_context_current(&task.context));
  CUDA_TRY(cuda_stream_submit(config->stream, &task));
  /* These events may fire before the kernel ends, but CUDA does not promise that they do. */
  for (unsigned i = 0; i < config->numAttrs; i++) {
    const cudaLaunchAttribute *attribute = &config->attrs[i];
    if (attribute->id == cudaLaunchAttributeProgrammaticEvent)
      CUDA_TRY(
          cuda_event_record_in_stream(attribute->val.programmaticEvent.event, config->stream, 0));
    if (attribute->id == cudaLaunchAttributeLaunchCompletionEvent)
      CUDA_TRY(cuda_event_record_in_stream(attribute->val.launchCompletionEvent.event,
                                           config->stream, 0));
  }
  return cudaSuccess;
}

#define LAUNCH                                                                                     \
  const void *function, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,              \
      cudaStream_t stream

CUDA_STREAM_CALL(LaunchKernel, (LAUNCH), (function, grid, block, arguments, shared_bytes, stream)) {
  if (popped_caller)
    cuda_name_call("launch", popped_caller);
  popped_caller = NULL;
  cudaLaunchConfig_t config = {grid, block, shared_bytes, stream, NULL, 0};
  return do_LaunchKernelExC(&config, function, arguments);
}

/* What a stub calls under clang's -fgpu-default-stream=per-thread. */
CUDA_SYMBOL(hipLaunchKernel_spt, hipLaunchKernel, true, (LAUNCH),
            do_LaunchKernel(function, grid, block, arguments, shared_bytes, stream))

CUDA_STREAM_CALL(LaunchCooperativeKernel, (LAUNCH),
                 (function, grid, block, arguments, shared_bytes, stream)) {
  cudaLaunchAttribute cooperative = {.id = cudaLaunchAttributeCooperative, .val.cooperative = 1};
  cudaLaunchConfig_t config = {grid, block, shared_bytes, stream, &cooperative, 1};
  return do_LaunchKernelExC(&config, function, arguments);
}

static cudaError_t launch_from_module(struct cudaKernelNodeParamsV2 kernel, cudaStream_t stream) {
  struct cuda_task task = {.params = {.type = cudaGraphNodeTypeKernel, .kernel = kernel}};
  return cuda_stream_submit(stream, &task);
}

CUDA_STREAM_ENTRY(hipModuleLaunchKernel,
                  (hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   cudaStream_t stream, void **arguments, void **extra),
                  launch_from_module((struct cudaKernelNodeParamsV2){function,
                                                                     {grid_x, grid_y, grid_z},
                                                                     {block_x, block_y, block_z},
                                                                     shared_bytes,
                                                                     arguments,
                                                                     extra},
                                     stream))
