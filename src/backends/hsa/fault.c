#include "backends/hsa/fault.h"

#include "backends/hardware/kernel.h"

#include <inttypes.h>
#include <stdatomic.h>

void ferry_hsa_raise(struct ferry_hsa_gpu *gpu, ferry_status fault) {
  ferry_status none = NULL;
  if (!atomic_compare_exchange_strong(&gpu->fault, &none, fault))
    ferry_status_free(fault);
}

static ferry_status describe_memory_fault(const hsa_amd_gpu_memory_fault_info_t *fault) {
  uint32_t mask = fault->fault_reason_mask;
  if (mask & (HSA_AMD_MEMORY_FAULT_DRAMECC | HSA_AMD_MEMORY_FAULT_SRAMECC))
    return ferry_fail(FERRY_DEVICE_LOST, "the GPU's memory has an uncorrectable ECC error");
  if (mask & (uint32_t)HSA_AMD_MEMORY_FAULT_HANG)
    return ferry_fail(FERRY_DEVICE_LOST, "the GPU hung, and the kernel driver reset it");
  const char *reason = mask & HSA_AMD_MEMORY_FAULT_READ_ONLY   ? "a write to a read-only page"
                       : mask & HSA_AMD_MEMORY_FAULT_NX        ? "a jump to a page of data"
                       : mask & HSA_AMD_MEMORY_FAULT_HOST_ONLY ? "a page only for the host"
                       : mask & HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT ? "no such page"
                                                                      : "cause unknown";
  return ferry_fail(FERRY_BAD_ACCESS, "memory fault at address 0x%" PRIx64 " (%s); %s",
                    fault->virtual_address, reason, FERRY_FAULT_ADVICE);
}

static ferry_status describe_lost_process(void) {
  return ferry_fail(FERRY_DEVICE_LOST,
                    "a kernel of this process had a memory fault, after which ROCm reports no "
                    "other; start the program again to use an AMD GPU");
}

ferry_status ferry_hsa_check_process(void) {
  return ferry_hsa_machine.had_memory_fault ? describe_lost_process() : NULL;
}

/* Any status but success makes ROCm abort the process, which is right for what we cannot place.
 *
 * ROCm calls this for only the first memory fault of a process. A second, on any GPU, would leave
 * its waiter waiting for ever. So the first ends the work of every GPU, and no reset undoes it. */
hsa_status_t ferry_hsa_on_system_event(const hsa_amd_event_t *event, void *unused) {
  (void)unused;
  if (event->event_type != HSA_AMD_GPU_MEMORY_FAULT_EVENT)
    return HSA_STATUS_ERROR;
  ferry_hsa_machine.had_memory_fault = true;
  hsa_status_t status = HSA_STATUS_ERROR;
  for (size_t i = 0; i < ferry_hsa_machine.agents.count; i++) {
    struct ferry_hsa_gpu *gpu = &ferry_hsa_machine.gpus[i];
    if (gpu->agent.handle == event->memory_fault.agent.handle) {
      ferry_hsa_raise(gpu, describe_memory_fault(&event->memory_fault));
      status = HSA_STATUS_SUCCESS;
    } else {
      ferry_hsa_raise(gpu, describe_lost_process());
    }
  }
  return status;
}

void ferry_hsa_on_queue_error(hsa_status_t error, hsa_queue_t *queue, void *gpu) {
  (void)queue;
  enum ferry_code code = FERRY_DEVICE_LOST;
  const char *advice = FERRY_FAULT_ADVICE;
  switch (error) {
  case HSA_STATUS_ERROR_EXCEPTION:
  case HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION:
    code = FERRY_TRAPPED;
    break;
  case HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION:
  case HSA_STATUS_ERROR_MEMORY_FAULT:
    code = FERRY_BAD_ACCESS;
    break;
  case HSA_STATUS_ERROR_OUT_OF_RESOURCES:
    advice = "the threads' stacks may not fit; lower FERRY_STACK_SIZE";
    break;
  default:
    advice = "see dmesg for the kernel driver's report";
  }
  ferry_hsa_raise(gpu, ferry_fail(code, "a queue stopped with %#x (%s); %s", error,
                                  ferry_hsa_status_text(error), advice));
}
