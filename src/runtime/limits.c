/* What a compute unit of each architecture holds, and so how many blocks fit on one. NVIDIA's
 * figures are from "Technical Specifications per Compute Capability" in its programming guide. */
#include "runtime/objects.h"
#include "support/text.h"

#include <unistd.h>

struct limits {
  uint32_t threads, blocks, shared_kib;
};

/* From sm_80 on, the driver keeps this much shared memory for each block. */
enum { RESERVED_SHARED_BYTES = 1024 };
/* A unit's registers are split among this many schedulers, and a warp's come from one. */
enum { SCHEDULERS = 4 };

static struct limits nvidia_limits(unsigned sm) {
  switch (sm) {
  case 75:
    return (struct limits){1024, 16, 64};
  case 80:
    return (struct limits){2048, 32, 164};
  case 86:
  case 88:
    return (struct limits){1536, 16, 100};
  case 87:
    return (struct limits){1536, 16, 164};
  case 89:
  case 120:
  case 121:
    return (struct limits){1536, 24, 100};
  case 101:
  case 110:
    return (struct limits){1536, 24, 228};
  default:
    return (struct limits){2048, 32, sm && sm < 75 ? 96 : 228};
  }
}

static struct limits amd_limits(const char *processor) {
  if (ferry_after_prefix(processor, "gfx950"))
    return (struct limits){2048, 32, 160};
  return (struct limits){2048, 32, 64};
}

size_t ferry_device_reserved_shared_bytes(const struct ferry_device_info *info) {
  return ferry_arch_sm(&info->arch) >= 80 ? RESERVED_SHARED_BYTES : 0;
}

void rt_limits_model(struct ferry_device_info *info) {
  bool amd = info->arch.vendor == FERRY_AMD;
  unsigned sm = ferry_arch_sm(&info->arch);
  struct limits limits = amd ? amd_limits(info->arch.processor) : nvidia_limits(sm);
  info->max_block_threads = info->max_block[0] = info->max_block[1] = 1024;
  info->max_block[2] = amd ? 1024 : 64;
  info->max_grid[0] = INT32_MAX;
  info->max_grid[1] = info->max_grid[2] = 65535;
  info->unit_threads = limits.threads;
  info->unit_blocks = limits.blocks;
  info->unit_registers = 65536;
  info->unit_shared_bytes = limits.shared_kib << 10;
  info->max_block_shared_bytes = info->unit_shared_bytes - ferry_device_reserved_shared_bytes(info);
  info->block_shared_bytes = amd ? info->max_block_shared_bytes : 48 << 10;
  /* Programs size their work by the cache, and some divide by this. */
  if (!info->cache_bytes)
    info->cache_bytes = FERRY_MAX(sysconf(_SC_LEVEL2_CACHE_SIZE), 1 << 20);
  if (sm < 90)
    info->caps &= ~FERRY_CAP_CLUSTERS;
}

static size_t blocks_by_registers(const struct ferry_device_info *device,
                                  const struct ferry_kernel_info *kernel, size_t warps) {
  /* Each thread's registers are handed out in eights. */
  size_t for_warp = ferry_round_up(kernel->registers, 8) * kernel->warp_size;
  if (!for_warp || !device->unit_registers)
    return SIZE_MAX;
  size_t warps_of_scheduler = device->unit_registers / SCHEDULERS / for_warp;
  return warps_of_scheduler * SCHEDULERS / warps;
}

static size_t blocks_by_shared_memory(const struct ferry_device_info *device, size_t bytes) {
  if (bytes > device->max_block_shared_bytes)
    return 0;
  size_t step = 512;
  if (device->arch.vendor == FERRY_NVIDIA)
    step = ferry_arch_sm(&device->arch) >= 80 ? 128 : 256;
  size_t taken = ferry_round_up(bytes + ferry_device_reserved_shared_bytes(device), step);
  return taken ? device->unit_shared_bytes / taken : SIZE_MAX;
}

unsigned rt_limits_occupancy(const struct ferry_device_info *device,
                             const struct ferry_kernel_info *kernel, unsigned threads,
                             size_t shared_bytes) {
  if (!threads || threads > kernel->max_threads || shared_bytes > device->max_block_shared_bytes)
    return 0;
  size_t warps = (threads + kernel->warp_size - 1) / kernel->warp_size;
  size_t by_threads = device->unit_threads / kernel->warp_size / warps;
  size_t by_registers = blocks_by_registers(device, kernel, warps);
  size_t by_shared = blocks_by_shared_memory(device, kernel->shared_bytes + shared_bytes);
  return FERRY_MIN(FERRY_MIN(device->unit_blocks, by_threads), FERRY_MIN(by_registers, by_shared));
}
