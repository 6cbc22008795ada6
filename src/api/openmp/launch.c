/* A target region: map, run, and unmap. */
#include "api/openmp/construct.h"
#include "api/openmp/shape.h"
#include "api/openmp/tool.h"

#include <inttypes.h>

/* Keeps the records as aligned as the allocation. */
enum { RECORDS_OFFSET = 256 };

/* The memory belongs to the construct, so kernels that run at once never share it. */
static ferry_status prepare_reduction(struct ferry_omp_construct *construct,
                                      const struct ferry_omp_kernel *kernel, uint32_t teams) {
  /* LLVM's device runtime uses its own number of records, however many teams there are. */
  size_t records = kernel->foreign ? (size_t)kernel->environment.reduction_records : teams;
  size_t bytes = records * kernel->environment.reduction_size;
  if (bytes <= construct->record_bytes)
    return NULL;
  if (construct->launch_environment)
    FERRY_TRY(ferry_memory_free(construct->launch_environment, NULL));
  FERRY_TRY(ferry_memory_allocate(construct->device->device, FERRY_MEMORY_DEVICE,
                                  RECORDS_OFFSET + bytes, NULL, &construct->launch_environment));
  construct->record_bytes = bytes;
  struct ferry_omp_launch_environment environment = {
      .records = (char *)construct->launch_environment + RECORDS_OFFSET};
  return ferry_memory_copy(construct->launch_environment, &environment, sizeof environment, NULL);
}

static void collect_arguments(struct ferry_omp_construct *construct) {
  construct->arguments.count = 0;
  FERRY_PUSH(&construct->arguments, construct->launch_environment);
  for (size_t i = 0; i < construct->items.count; i++) {
    const struct ferry_omp_item *item = &construct->items.items[i];
    if (!(item->type & MAP_KERNEL_ARGUMENT))
      continue;
    FERRY_OMP_LOG(LOG_ARGUMENTS, construct->device->number, construct->at, "argument %zu: %s is %p",
                  construct->arguments.count,
                  item->type & MAP_LITERAL
                      ? ferry_omp_variable_text(item->name).text
                      : ferry_omp_describe(item->name, item->begin, item->size).text,
                  item->device_base);
    FERRY_PUSH(&construct->arguments, item->device_base);
  }
}

static const char *mode_name(const struct ferry_omp_kernel *kernel) {
  static const char *const names[] = {"bare", "generic", "SPMD", "generic-SPMD"};
  return names[kernel->environment.mode & (FERRY_OMP_GENERIC | FERRY_OMP_SPMD)];
}

static ferry_status run(struct ferry_omp_construct *construct,
                        const struct ferry_omp_kernel *kernel,
                        const struct ferry_omp_kernel_arguments *arguments) {
  struct ferry_omp_origin origin;
  struct ferry_launch launch = {.origin = ferry_omp_origin(construct, "target", NULL, &origin)};
  launch.uses_host_memory = ferry_omp_shares_memory() || construct->device->offered_host_memory;
  ferry_omp_choose_shape(construct->device, kernel, arguments, &launch);
  if (kernel->environment.reduction_size > 0)
    FERRY_TRY(prepare_reduction(construct, kernel, launch.grid[0]));
  collect_arguments(construct);
  if (kernel->info->parameters && kernel->info->parameter_count != construct->arguments.count)
    return ferry_fail(FERRY_INVALID,
                      "the host passes %zu variables to this region, but its device code takes "
                      "%u; it must use the same variables on both sides, whatever a metadirective "
                      "or an #if chooses",
                      construct->arguments.count - 1, kernel->info->parameter_count - 1);
  launch.arguments = (const void *)construct->arguments.items;
  launch.arguments_size = construct->arguments.count * sizeof(void *);
  FERRY_OMP_LOG(LOG_LAUNCH, construct->device->number, construct->at,
                "launching %s on %s with %" PRIu32 " teams of %" PRIu32 " threads in %s mode",
                kernel->name, construct->device->info->id,
                launch.grid[0] * launch.grid[1] * launch.grid[2],
                launch.block[0] * launch.block[1] * launch.block[2], mode_name(kernel));
  unsigned requested_teams = arguments->teams[0] < 0 ? 1 : arguments->teams[0];
  ferry_omp_tool_launch(ompt_scope_begin, requested_teams);
  FERRY_TRY(ferry_queue_launch(construct->queue, kernel->kernel, &launch));
  FERRY_TRY(ferry_queue_finish(construct->queue));
  ferry_omp_tool_launch(ompt_scope_end, requested_teams);
  return NULL;
}

ferry_status ferry_omp_launch(struct ferry_omp_construct *construct, const void *region,
                              const struct ferry_omp_kernel_arguments *arguments) {
  struct ferry_omp_device *device = construct->device;
  const struct ferry_omp_kernel *kernel;
  FERRY_TRY(ferry_omp_find_kernel(device, region, &kernel));
  ferry_omp_construct_join_gaps(construct);
  FERRY_TRY(ferry_omp_enter(construct));
  if (ferry_omp_log_topics & LOG_TABLE) {
    pthread_mutex_lock(&device->table.lock);
    ferry_omp_table_print(&device->table, device->number, construct->at);
    pthread_mutex_unlock(&device->table.lock);
  }
  FERRY_TRY(run(construct, kernel, arguments));
  return ferry_omp_exit(construct, true);
}
