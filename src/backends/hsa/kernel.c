/* Dispatch packets and argument blocks, as LLVM's "User Guide for AMDGPU Backend" has them.
 *
 * From code object version 5 on, hidden arguments follow the kernel's own, and the metadata gives
 * their places. Those not named here stay 0: the offsets and remainders, because grids start at 0
 * and have only whole groups, and the buffers of ROCm's own printf, malloc and enqueue. */
#include "backends/hsa/kernel.h"

#include "backends/hsa/stream.h"

#include <string.h>

/* What the scratch size register can express, for a wave of 64. */
enum { MAX_PRIVATE_BYTES = 131056 };
/* Among the hidden arguments of code object version 5. */
enum { DYNAMIC_SIZE_OFFSET = 120 };

static const char *const hidden_names[FERRY_HSA_HIDDEN_COUNT] = {
    "hidden_block_count_x", "hidden_block_count_y",   "hidden_block_count_z",
    "hidden_group_size_x",  "hidden_group_size_y",    "hidden_group_size_z",
    "hidden_grid_dims",     "hidden_dynamic_lds_size"};

ferry_status ferry_hsa_kernel_prepare(const struct ferry_hsa_device *device,
                                      struct ferry_hsa_kernel *kernel) {
  const struct ferry_manifest_kernel *record = kernel->base.record;
  for (size_t i = 0; i < record->arguments.count; i++) {
    const struct ferry_manifest_argument *argument = &record->arguments.items[i];
    for (size_t k = 0; argument->hidden_kind && k < FERRY_HSA_HIDDEN_COUNT; k++)
      if (!strcmp(argument->hidden_kind, hidden_names[k]))
        kernel->hidden[k] = (struct ferry_parameter){argument->offset, argument->size};
  }
  /* LLVM lists this one only for a kernel that uses dynamic shared memory, but any may read it. */
  const struct ferry_parameter *first = &kernel->hidden[FERRY_HSA_BLOCK_COUNT];
  struct ferry_parameter size = {first->offset + DYNAMIC_SIZE_OFFSET, sizeof(uint32_t)};
  if (first->size && size.offset + size.size <= record->kernarg_bytes)
    kernel->hidden[FERRY_HSA_DYNAMIC_SHARED_BYTES] = size;
  kernel->private_bytes = record->stack_bytes;
  if (record->dynamic_stack) {
    size_t spare;
    FERRY_TRY(ferry_hardware_spare_stack(&device->gpu->info, &spare));
    size_t wanted = FERRY_MIN(record->stack_bytes + spare, MAX_PRIVATE_BYTES);
    kernel->private_bytes = FERRY_MAX(record->stack_bytes, wanted);
  }
  return NULL;
}

ferry_status ferry_hsa_set_stack_size(void *opaque, size_t bytes) {
  struct ferry_hsa_device *device = opaque;
  if (bytes > MAX_PRIVATE_BYTES)
    return ferry_fail(FERRY_INVALID, "a stack of %zu bytes; a thread of an AMD GPU has at most %d",
                      bytes, MAX_PRIVATE_BYTES);
  device->stack_bytes = bytes;
  return NULL;
}

static uint32_t stack_for(const struct ferry_hsa_device *device,
                          const struct ferry_hsa_kernel *kernel) {
  uint32_t wanted = kernel->base.record->dynamic_stack ? device->stack_bytes : 0;
  return FERRY_MAX(kernel->private_bytes, wanted);
}

static uint16_t count_dimensions(const struct ferry_launch *launch) {
  uint16_t count = 3;
  while (count > 1 && launch->grid[count - 1] == 1 && launch->block[count - 1] == 1)
    count--;
  return count;
}

static void write_arguments(const struct ferry_hsa_kernel *kernel,
                            const struct ferry_launch *launch, char *block) {
  const uint64_t values[FERRY_HSA_HIDDEN_COUNT] = {
      launch->grid[0],  launch->grid[1],  launch->grid[2],          launch->block[0],
      launch->block[1], launch->block[2], count_dimensions(launch), launch->shared_bytes};
  memset(block, 0, kernel->base.record->kernarg_bytes);
  if (kernel->base.record->parameter_bytes)
    memcpy(block, launch->arguments, kernel->base.record->parameter_bytes);
  for (size_t i = 0; i < FERRY_HSA_HIDDEN_COUNT; i++) /* little-endian */
    memcpy(block + kernel->hidden[i].offset, &values[i],
           FERRY_MIN(kernel->hidden[i].size, sizeof values[i]));
}

ferry_status ferry_hsa_launch(void *device, void *stream, void *opaque,
                              const struct ferry_launch *launch) {
  const struct ferry_hsa_kernel *kernel = opaque;
  uint32_t threads[3];
  for (int axis = 0; axis < 3; axis++)
    if (__builtin_mul_overflow(launch->grid[axis], launch->block[axis], &threads[axis]))
      return ferry_fail(FERRY_BAD_LAUNCH,
                        "%u blocks of %u threads along %c; an AMD GPU allows %u threads in all",
                        launch->grid[axis], launch->block[axis], "xyz"[axis], UINT32_MAX);

  struct ferry_hsa_operation *operation;
  FERRY_TRY(ferry_hsa_operation_take(device, FERRY_MAX(kernel->base.record->kernarg_bytes, 1),
                                     &operation));
  write_arguments(kernel, launch, operation->block);
  hsa_kernel_dispatch_packet_t packet = {.setup = count_dimensions(launch),
                                         .workgroup_size_x = launch->block[0],
                                         .workgroup_size_y = launch->block[1],
                                         .workgroup_size_z = launch->block[2],
                                         .grid_size_x = threads[0],
                                         .grid_size_y = threads[1],
                                         .grid_size_z = threads[2],
                                         .private_segment_size = stack_for(device, kernel),
                                         .group_segment_size = kernel->base.record->shared_bytes +
                                                               launch->shared_bytes,
                                         .kernel_object = kernel->object,
                                         .kernarg_address = operation->block};
  return ferry_hsa_stream_dispatch(device, stream, operation, &packet);
}
