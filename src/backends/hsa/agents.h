/* The machine as HSA describes it. All but the faults is constant after discovery. */
#pragma once

#include "backends/hsa/driver.h"
#include "runtime/backend.h"
#include "support/alloc.h"

/* HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY, which ROCm 5.2 and its header do not have yet. */
#define FERRY_HSA_CLOCK_RATE ((hsa_agent_info_t)0xa016)

struct ferry_hsa_gpu {
  hsa_agent_t agent;
  hsa_profile_t profile;
  hsa_amd_memory_pool_t pool;
  uint32_t max_queue_size;
  uint64_t clock_hertz; /* of the steady counter that kernels read; 0 if unknown */
  struct ferry_device_info info;
  _Atomic(ferry_status) fault; /* the first, until the device closes */
};

extern struct ferry_hsa_machine {
  FERRY_LIST(hsa_agent_t) agents; /* of the GPUs */
  struct ferry_hsa_gpu *gpus;
  hsa_amd_memory_pool_t coherent_pool, kernarg_pool; /* host memory */
  hsa_agent_t host;                                  /* the CPU that those pools belong to */
  uint64_t ticks_per_second;
  _Atomic bool had_memory_fault;
} ferry_hsa_machine;

ferry_status ferry_hsa_discover(struct ferry_backend_devices *out_devices);
