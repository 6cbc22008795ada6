#include "backends/hsa/agents.h"

#include "backends/hsa/fault.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* HSA does not tell these. They hold for the processors that ROCm supports. */
enum { UNIT_BLOCKS = 16, UNIT_REGISTERS = 65536 };

struct ferry_hsa_machine ferry_hsa_machine;

/* Callbacks only collect, so that errors need not travel through the library. */
struct handles {
  uint64_t *items;
  size_t count, capacity;
};

static hsa_status_t collect(void *handles, uint64_t handle) {
  FERRY_PUSH((struct handles *)handles, handle);
  return HSA_STATUS_SUCCESS;
}

static hsa_status_t collect_agent(hsa_agent_t agent, void *handles) {
  return collect(handles, agent.handle);
}

static hsa_status_t collect_pool(hsa_amd_memory_pool_t pool, void *handles) {
  return collect(handles, pool.handle);
}

/* The first is the processor's own; generic ones may follow. */
static hsa_status_t take_first_isa(hsa_isa_t isa, void *out_isa) {
  *(hsa_isa_t *)out_isa = isa;
  return HSA_STATUS_INFO_BREAK;
}

struct pools {
  hsa_amd_memory_pool_t coarse, fine, kernarg;
  size_t coarse_bytes, group_bytes;
};

static ferry_status classify_pool(hsa_amd_memory_pool_t pool, struct pools *pools) {
  uint32_t segment, flags;
  size_t size;
  bool allocatable;
  HSA_TRY(hsa_amd_memory_pool_get_info, pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment);
  HSA_TRY(hsa_amd_memory_pool_get_info, pool, HSA_AMD_MEMORY_POOL_INFO_SIZE, &size);
  if (segment == HSA_AMD_SEGMENT_GROUP)
    pools->group_bytes = size;
  if (segment != HSA_AMD_SEGMENT_GLOBAL)
    return NULL;
  HSA_TRY(hsa_amd_memory_pool_get_info, pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
  HSA_TRY(hsa_amd_memory_pool_get_info, pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED,
          &allocatable);
  hsa_amd_memory_pool_t *slot =
      flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT     ? &pools->kernarg
      : flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED   ? &pools->fine
      : flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED ? &pools->coarse
                                                               : NULL;
  if (allocatable && slot && !slot->handle) {
    *slot = pool;
    if (slot == &pools->coarse)
      pools->coarse_bytes = size;
  }
  return NULL;
}

/* Fills the kinds of pool that `pools` still lacks. */
static ferry_status find_pools(hsa_agent_t agent, struct pools *pools) {
  struct handles all = {0};
  ferry_status status = HSA_CALL(hsa_amd_agent_iterate_memory_pools, agent, collect_pool, &all);
  for (size_t i = 0; !status && i < all.count; i++)
    status = classify_pool((hsa_amd_memory_pool_t){all.items[i]}, pools);
  free(all.items);
  return status;
}

/* The name is like "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-". */
static ferry_status read_target_id(hsa_agent_t agent, struct ferry_arch *out_arch) {
  hsa_isa_t isa = {0};
  uint32_t length;
  HSA_TRY(hsa_agent_iterate_isas, agent, take_first_isa, &isa);
  HSA_TRY(hsa_isa_get_info_alt, isa, HSA_ISA_INFO_NAME_LENGTH, &length);
  FERRY_AUTO_FREE char *name = ferry_alloc((size_t)length + 1, 1);
  HSA_TRY(hsa_isa_get_info_alt, isa, HSA_ISA_INFO_NAME, name);
  const char *target_id = strstr(name, "gfx");
  return ferry_arch_parse(NULL, target_id ? target_id : name, out_arch);
}

/* "GPU-" and 16 hexadecimal digits, or "GPU-XX" for a GPU that has no id. */
static void parse_uuid(const char *text, uint8_t out_uuid[16]) {
  uint64_t bits = strtoull(text + strlen("GPU-"), NULL, 16);
  for (int i = 0; i < 8; i++)
    out_uuid[i] = bits >> (56 - 8 * i);
}

static ferry_status read_attributes(struct ferry_hsa_gpu *gpu) {
  struct ferry_device_info *info = &gpu->info;
  char vendor[64] = "", uuid[24] = "";
  uint16_t max_block[3];
  uint32_t caches[4], location, waves;
  const struct {
    hsa_agent_info_t name;
    void *value;
  } attributes[] = {
      {HSA_AMD_AGENT_INFO_PRODUCT_NAME, info->name},
      {HSA_AGENT_INFO_VENDOR_NAME, vendor},
      {HSA_AMD_AGENT_INFO_UUID, uuid},
      {HSA_AGENT_INFO_PROFILE, &gpu->profile},
      {HSA_AGENT_INFO_QUEUE_MAX_SIZE, &gpu->max_queue_size},
      {HSA_AGENT_INFO_WAVEFRONT_SIZE, &info->warp_size},
      {HSA_AGENT_INFO_WORKGROUP_MAX_DIM, max_block},
      {HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, &info->max_block_threads},
      {HSA_AGENT_INFO_CACHE_SIZE, caches},
      {HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, &info->compute_units},
      {HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU, &waves},
      {HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY, &info->clock_khz},
      {HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY, &info->memory_clock_khz},
      {HSA_AMD_AGENT_INFO_MEMORY_WIDTH, &info->memory_bus_bits},
      {HSA_AMD_AGENT_INFO_DOMAIN, &info->pci_domain},
      {HSA_AMD_AGENT_INFO_BDFID, &location},
  };
  for (size_t i = 0; i < FERRY_COUNT(attributes); i++)
    HSA_TRY(hsa_agent_get_info, gpu->agent, attributes[i].name, attributes[i].value);

  snprintf(info->vendor, sizeof info->vendor, "%.31s", vendor);
  parse_uuid(uuid, info->uuid);
  info->clock_khz *= 1000;
  info->memory_clock_khz *= 1000;
  info->cache_bytes = caches[1];
  info->pci_bus = location >> 8 & 0xff;
  info->pci_device = location >> 3 & 0x1f;
  info->unit_threads = waves * info->warp_size;
  info->unit_blocks = UNIT_BLOCKS;
  info->unit_registers = UNIT_REGISTERS;
  for (int axis = 0; axis < 3; axis++) {
    info->max_block[axis] = max_block[axis];
    info->max_grid[axis] = axis ? UINT16_MAX : INT32_MAX;
  }
  return NULL;
}

static ferry_status describe_gpu(struct ferry_hsa_gpu *gpu) {
  struct ferry_device_info *info = &gpu->info;
  struct pools pools = {0};
  uint16_t major, minor;
  FERRY_TRY(read_attributes(gpu));
  hsa_status_t result =
      ferry_hsa.hsa_agent_get_info(gpu->agent, FERRY_HSA_CLOCK_RATE, &gpu->clock_hertz);
  if (result != HSA_STATUS_ERROR_INVALID_ARGUMENT)
    FERRY_TRY(ferry_hsa_check("hsa_agent_get_info", result));
  FERRY_TRY(read_target_id(gpu->agent, &info->arch));
  FERRY_TRY(find_pools(gpu->agent, &pools));
  HSA_TRY(hsa_system_get_info, HSA_SYSTEM_INFO_VERSION_MAJOR, &major);
  HSA_TRY(hsa_system_get_info, HSA_SYSTEM_INFO_VERSION_MINOR, &minor);
  if (!pools.coarse.handle)
    return ferry_fail(FERRY_DRIVER, "ROCm gives %s no pool of device memory", info->arch.processor);
  if (!info->name[0])
    snprintf(info->name, sizeof info->name, "%s", info->arch.processor);
  snprintf(info->driver, sizeof info->driver, "HSA %u.%u", major, minor);
  gpu->pool = pools.coarse;
  info->memory_bytes = pools.coarse_bytes;
  info->block_shared_bytes = info->max_block_shared_bytes = info->unit_shared_bytes =
      pools.group_bytes;
  /* With xnack on, the GPU retries after a page fault, and so can reach any host memory. */
  info->caps = FERRY_CAP_ASYNC | FERRY_CAP_POOL | FERRY_CAP_MANAGED |
               (info->arch.xnack == FERRY_ON ? FERRY_CAP_HOST_MEMORY : 0);
  return NULL;
}

static ferry_status sort_agent(hsa_agent_t agent, struct pools *host_pools) {
  uint32_t type;
  HSA_TRY(hsa_agent_get_info, agent, HSA_AGENT_INFO_DEVICE, &type);
  if (type == HSA_DEVICE_TYPE_GPU)
    FERRY_PUSH(&ferry_hsa_machine.agents, agent);
  if (type != HSA_DEVICE_TYPE_CPU)
    return NULL;
  if (!host_pools->kernarg.handle)
    ferry_hsa_machine.host = agent;
  return find_pools(agent, host_pools);
}

static ferry_status sort_agents(void) {
  struct handles all = {0};
  struct pools host = {0};
  ferry_status status = HSA_CALL(hsa_iterate_agents, collect_agent, &all);
  for (size_t i = 0; !status && i < all.count; i++)
    status = sort_agent((hsa_agent_t){all.items[i]}, &host);
  free(all.items);
  FERRY_TRY(status);
  if (!ferry_hsa_machine.agents.count)
    return ferry_fail(FERRY_UNAVAILABLE, "ROCm lists no GPU; check ROCR_VISIBLE_DEVICES");
  if (!host.kernarg.handle)
    return ferry_fail(FERRY_DRIVER, "ROCm gives the host no pool for kernel arguments");
  ferry_hsa_machine.kernarg_pool = host.kernarg;
  ferry_hsa_machine.coherent_pool = host.fine.handle ? host.fine : host.kernarg;
  return NULL;
}

ferry_status ferry_hsa_discover(struct ferry_backend_devices *out_devices) {
  struct ferry_hsa_machine *machine = &ferry_hsa_machine;
  FERRY_TRY(ferry_hsa_start());
  FERRY_TRY(sort_agents());
  HSA_TRY(hsa_system_get_info, HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &machine->ticks_per_second);
  machine->gpus = ferry_alloc(machine->agents.count, sizeof *machine->gpus);
  for (size_t i = 0; i < machine->agents.count; i++) {
    machine->gpus[i].agent = machine->agents.items[i];
    FERRY_TRY(describe_gpu(&machine->gpus[i]));
  }
  HSA_TRY(hsa_amd_register_system_event_handler, ferry_hsa_on_system_event, NULL);
  for (size_t i = 0; i < machine->agents.count; i++)
    FERRY_PUSH(out_devices, machine->gpus[i].info);
  return NULL;
}
