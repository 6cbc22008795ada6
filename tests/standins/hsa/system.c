/* Agents, their pools, and system events. */
#include "standins/hsa/standin.h"
#include "support/clock.h"

#include <stdio.h>
#include <string.h>

bool standin_hsa_lost;
static bool initialized;
static hsa_status_t (*event_handler)(const hsa_amd_event_t *, void *);
static void *event_context;

#define GIVE(type, ...)                                                                            \
  (memcpy(out_value, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})), HSA_STATUS_SUCCESS)

void standin_hsa_report_fault(unsigned gpu, uint32_t reasons) {
  hsa_amd_event_t event = {HSA_AMD_GPU_MEMORY_FAULT_EVENT,
                           {{FIRST_GPU_AGENT + gpu}, 0xbad000, reasons}};
  hsa_status_t (*handler)(const hsa_amd_event_t *, void *) = event_handler;
  /* ROCm reports only the first fault of a process, so a later one would be a hang. */
  static bool reported;
  REQUIRE(!reported || standin_hsa_lost, "nothing would report this second memory fault");
  if (reported)
    return;
  reported = true;
  standin_unlock();
  bool handled = handler && handler(&event, event_context) == HSA_STATUS_SUCCESS;
  standin_lock();
  REQUIRE(handled, "ROCm would abort the process, because nobody handled a memory fault");
}

hsa_status_t standin_hsa_enter(const char *function, bool allocates) {
  if (!initialized && strcmp(function, "hsa_init") != 0)
    standin_breach(function, "hsa_init has not been called");
  enum standin_fault fault = standin_count_call(function, allocates);
  if (fault == STANDIN_LOST) {
    standin_hsa_lost = true;
    if (event_handler)
      standin_hsa_report_fault(0, (uint32_t)HSA_AMD_MEMORY_FAULT_HANG);
    standin_changed();
  }
  if (standin_hsa_lost)
    return HSA_STATUS_ERROR_FATAL;
  return fault == STANDIN_ERROR       ? HSA_STATUS_ERROR
         : fault == STANDIN_NO_MEMORY ? HSA_STATUS_ERROR_OUT_OF_RESOURCES
                                      : HSA_STATUS_SUCCESS;
}

unsigned standin_hsa_gpu(const char *function, hsa_agent_t agent) {
  if (agent.handle - FIRST_GPU_AGENT >= standin_device_count())
    standin_breach(function, "agent %#lx is no GPU", agent.handle);
  return agent.handle - FIRST_GPU_AGENT;
}

hsa_status_t hsa_status_string(hsa_status_t status, const char **out_text) {
  *out_text = status == HSA_STATUS_ERROR_OUT_OF_RESOURCES ? "HSA_STATUS_ERROR_OUT_OF_RESOURCES"
              : status == HSA_STATUS_ERROR_EXCEPTION      ? "HSA_STATUS_ERROR_EXCEPTION"
                                                          : "an error from the stand-in";
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_init(void) {
  ENTER(false);
  initialized = true;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_register_system_event_handler(hsa_status_t (*handler)(const hsa_amd_event_t *,
                                                                           void *),
                                                   void *context) {
  ENTER(false);
  REQUIRE(handler && !event_handler, "older ROCm takes one handler");
  event_handler = handler;
  event_context = context;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *out_value) {
  ENTER(false);
  switch (attribute) {
  case HSA_SYSTEM_INFO_VERSION_MAJOR:
  case HSA_SYSTEM_INFO_VERSION_MINOR:
    return GIVE(uint16_t, 1);
  case HSA_SYSTEM_INFO_TIMESTAMP:
    return GIVE(uint64_t, ferry_clock_ns() / NS_PER_TICK);
  case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY:
    return GIVE(uint64_t, 1000000000 / NS_PER_TICK);
  }
  standin_breach(__func__, "attribute %d is not modelled", attribute);
}

/* Callbacks may call the library, so they run without the lock. */
static hsa_status_t enter_unlocked(const char *function) {
  LOCK_SCOPE();
  return standin_hsa_enter(function, false);
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void *), void *context) {
  hsa_status_t result = enter_unlocked(__func__) ?: visit((hsa_agent_t){CPU_AGENT}, context);
  for (unsigned i = 0; !result && i < standin_device_count(); i++)
    result = visit((hsa_agent_t){FIRST_GPU_AGENT + i}, context);
  return result;
}

static hsa_status_t give_text(void *out_value, size_t size, const char *text) {
  strncpy(out_value, text, size); /* the runtime writes the whole array */
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *out_value) {
  ENTER(false);
  if (attribute == HSA_AGENT_INFO_DEVICE)
    return GIVE(uint32_t, agent.handle == CPU_AGENT ? HSA_DEVICE_TYPE_CPU : HSA_DEVICE_TYPE_GPU);
  unsigned gpu = standin_hsa_gpu(__func__, agent);
  struct ferry_arch arch = standin_arch(DEFAULT_ARCH);
  char uuid[21];
  snprintf(uuid, sizeof uuid, "GPU-5ea5ea5ea5ea5e%02x", gpu);
  if ((unsigned)attribute == CLOCK_RATE_ATTRIBUTE)
    return GIVE(uint64_t, 1000000000 / NS_PER_TICK);
  switch (attribute) {
  case HSA_AGENT_INFO_VENDOR_NAME:
    return give_text(out_value, 64, "AMD");
  case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
    return give_text(out_value, 64, "AMD stand-in");
  case HSA_AMD_AGENT_INFO_UUID:
    return give_text(out_value, sizeof uuid, uuid);
  case HSA_AGENT_INFO_PROFILE:
    return GIVE(uint32_t, HSA_PROFILE_BASE);
  case HSA_AGENT_INFO_WAVEFRONT_SIZE:
    return GIVE(uint32_t, ferry_arch_warp_size(&arch));
  case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
    return GIVE(uint16_t, MAX_THREADS, MAX_THREADS, MAX_THREADS);
  case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
    return GIVE(uint32_t, MAX_THREADS);
  case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
    return GIVE(uint32_t, MAX_QUEUE_SIZE);
  case HSA_AGENT_INFO_CACHE_SIZE:
    return GIVE(uint32_t, 16 << 10, 8 << 20, 0, 0);
  case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
    return GIVE(uint32_t, STANDIN_UNITS);
  case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
  case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY:
    return GIVE(uint32_t, 1600);
  case HSA_AMD_AGENT_INFO_BDFID:
    return GIVE(uint32_t, (0xc1 + gpu) << 8);
  case HSA_AMD_AGENT_INFO_MEMORY_WIDTH:
    return GIVE(uint32_t, 4096);
  case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU:
    return GIVE(uint32_t, 32);
  case HSA_AMD_AGENT_INFO_DOMAIN:
    return GIVE(uint32_t, 0);
  default:
    standin_breach(__func__, "attribute %#x is not modelled", attribute);
  }
}

/* Newer ROCm lists a generic ISA after the processor's own. */
enum { OWN_ISA = 1, GENERIC_ISA };

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*visit)(hsa_isa_t, void *),
                                    void *context) {
  standin_hsa_gpu(__func__, agent);
  return enter_unlocked(__func__)
             ?: visit((hsa_isa_t){OWN_ISA}, context) ?: visit((hsa_isa_t){GENERIC_ISA}, context);
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *out_value) {
  ENTER(false);
  struct ferry_arch arch = standin_arch(DEFAULT_ARCH);
  char name[96];
  uint32_t length = snprintf(name, sizeof name, "amdgcn-amd-amdhsa--%s",
                             isa.handle == OWN_ISA ? ferry_arch_name(&arch).text : "gfx9-generic");
  if (attribute == HSA_ISA_INFO_NAME_LENGTH)
    return GIVE(uint32_t, length); /* the specification counts no NUL */
  return give_text(out_value, length, name);
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*visit)(hsa_amd_memory_pool_t, void *), void *context) {
  hsa_status_t result = enter_unlocked(__func__);
  bool cpu = agent.handle == CPU_AGENT;
  for (unsigned pool = 0; !result && pool < POOL_KINDS; pool++)
    if (pool != (cpu ? GROUP_POOL : KERNARG_POOL))
      result = visit((hsa_amd_memory_pool_t){agent.handle * POOL_KINDS + pool}, context);
  return result;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool,
                                          hsa_amd_memory_pool_info_t attribute, void *out_value) {
  ENTER(false);
  static const uint32_t flags[] = {[FINE_POOL] = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
                                   [KERNARG_POOL] = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED |
                                                    HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT,
                                   [COARSE_POOL] = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED};
  enum pool kind = pool.handle % POOL_KINDS;
  switch (attribute) {
  case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
    return GIVE(uint32_t, kind == GROUP_POOL ? HSA_AMD_SEGMENT_GROUP : HSA_AMD_SEGMENT_GLOBAL);
  case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
    REQUIRE(kind != GROUP_POOL, "only global pools have flags");
    return GIVE(uint32_t, flags[kind]);
  case HSA_AMD_MEMORY_POOL_INFO_SIZE:
    return GIVE(size_t, kind == GROUP_POOL ? GROUP_BYTES : STANDIN_MEMORY_BYTES);
  case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
    return GIVE(bool, kind != GROUP_POOL);
  }
  standin_breach(__func__, "attribute %d is not modelled", attribute);
}
