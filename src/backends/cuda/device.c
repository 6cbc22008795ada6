#include "backends/cuda/hooks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct ferry_backend_devices devices; /* constant after discovery */

static ferry_status read_attributes(CUdevice handle, struct ferry_device_info *info) {
  uint32_t major, minor, managed, pageable, cooperative, clusters, shared, max_shared, unit_shared;
  const struct {
    CUdevice_attribute name;
    uint32_t *value;
  } attributes[] = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
      {CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, &managed},
      {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, &pageable},
      {CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, &cooperative},
      {CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, &clusters},
      {CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, &info->pci_domain},
      {CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, &info->pci_bus},
      {CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, &info->pci_device},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, &info->warp_size},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &info->compute_units},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, &info->clock_khz},
      {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, &info->memory_clock_khz},
      {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, &info->memory_bus_bits},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &info->cache_bytes},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &info->max_block_threads},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, &info->max_block[0]},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, &info->max_block[1]},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, &info->max_block[2]},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &info->max_grid[0]},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, &info->max_grid[1]},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, &info->max_grid[2]},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &info->unit_threads},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, &info->unit_blocks},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, &info->unit_registers},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, &shared},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &max_shared},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, &unit_shared},
  };
  for (size_t i = 0; i < FERRY_COUNT(attributes); i++)
    CUDA_TRY(cuDeviceGetAttribute, (int *)attributes[i].value, attributes[i].name, handle);

  info->caps = FERRY_CAP_ASYNC | FERRY_CAP_POOL | (managed ? FERRY_CAP_MANAGED : 0) |
               (pageable ? FERRY_CAP_HOST_MEMORY : 0) | (cooperative ? FERRY_CAP_COOPERATIVE : 0) |
               (clusters ? FERRY_CAP_CLUSTERS : 0);
  info->block_shared_bytes = shared;
  info->max_block_shared_bytes = FERRY_MAX(shared, max_shared);
  info->unit_shared_bytes = unit_shared;
  char processor[32];
  snprintf(processor, sizeof processor, "sm_%u%u", major, minor);
  return ferry_arch_parse(NULL, processor, &info->arch);
}

static ferry_status describe_device(int index, int version, struct ferry_device_info *info) {
  CUdevice handle;
  CUuuid uuid;
  CUDA_TRY(cuDeviceGet, &handle, index);
  CUDA_TRY(cuDeviceGetName, info->name, sizeof info->name - 1, handle);
  CUDA_TRY(cuDeviceTotalMem_v2, &info->memory_bytes, handle);
  CUDA_TRY(cuDeviceGetUuid_v2, &uuid, handle);
  memcpy(info->uuid, uuid.bytes, sizeof info->uuid);
  snprintf(info->vendor, sizeof info->vendor, "NVIDIA");
  snprintf(info->driver, sizeof info->driver, "CUDA %d.%d", version / 1000, version % 1000 / 10);
  return read_attributes(handle, info);
}

static ferry_status discover(struct ferry_backend_devices *out_devices) {
  int version = 0, count = 0;
  FERRY_TRY(ferry_cu_start(&version));
  CUDA_TRY(cuDeviceGetCount, &count);
  if (!count)
    return ferry_fail(FERRY_UNAVAILABLE, "the NVIDIA driver lists no GPU");
  for (int i = 0; i < count; i++) {
    struct ferry_device_info info = {0};
    FERRY_TRY(describe_device(i, version, &info));
    FERRY_PUSH(&devices, info);
  }
  for (size_t i = 0; i < devices.count; i++)
    FERRY_PUSH(out_devices, devices.items[i]);
  return NULL;
}

static void close_device(void *opaque) {
  struct ferry_cu_device *device = opaque;
  ferry_cu_copies_stop(device);
  if (device->anchor)
    ferry_cu_event_destroy(device, device->anchor);
  if (device->context)
    CUDA_CLEAN_UP(cuDevicePrimaryCtxRelease_v2, device->handle);
  free(device);
}

static ferry_status start_device(struct ferry_cu_device *device, unsigned index) {
  CUcontext context;
  CUDA_TRY(cuDeviceGet, &device->handle, (int)index);
  CUDA_TRY(cuDevicePrimaryCtxRetain, &context, device->handle);
  device->context = context;
  FERRY_TRY(ferry_cu_copies_start(device));
  return ferry_cu_clock_start(device);
}

static ferry_status open_device(unsigned index, const struct ferry_backend_host *host,
                                void **out_device) {
  (void)host;
  struct ferry_cu_device *device = ferry_alloc(1, sizeof *device);
  *device = (struct ferry_cu_device){.ordinal = (int)index,
                                     .info = devices.items[index],
                                     .stack_lock = PTHREAD_MUTEX_INITIALIZER,
                                     .clock_lock = PTHREAD_MUTEX_INITIALIZER};
  ferry_status status = start_device(device, index);
  if (status)
    close_device(device);
  else
    *out_device = device;
  return status;
}

static void vendor_handles(void *opaque, void *stream, struct ferry_vendor_handles *out_handles) {
  const struct ferry_cu_device *device = opaque;
  *out_handles = (struct ferry_vendor_handles){device->handle, device->context, stream};
}

const struct ferry_backend ferry_cuda_backend = {
    .name = "cuda",
    .discover = discover,
    .open = open_device,
    .close = close_device,
    .allocate = ferry_cu_allocate,
    .release = ferry_cu_release,
    .pin = ferry_cu_pin,
    .unpin = ferry_cu_unpin,
    .free_bytes = ferry_cu_free_bytes,
    .identify = ferry_cu_identify,
    .vendor_handles = vendor_handles,
    .set_stack_size = ferry_cu_set_stack_size,
    .load = ferry_cu_load,
    .unload = ferry_cu_unload,
    .find_kernel = ferry_hardware_find_kernel,
    .find_global = ferry_cu_find_global,
    .copy = ferry_cu_copy,
    .fill = ferry_cu_fill,
    .launch = ferry_cu_launch,
    .copy_box = ferry_cu_copy_box,
    .fill_box = ferry_cu_fill_box,
    .work = ferry_cu_work,
    .stream_create = ferry_cu_stream_create,
    .stream_destroy = ferry_cu_stream_destroy,
    .stream_finish = ferry_cu_stream_finish,
    .event_record = ferry_cu_event_record,
    .event_wait = ferry_cu_event_wait,
    .event_await = ferry_cu_event_await,
    .event_destroy = ferry_cu_event_destroy,
};
