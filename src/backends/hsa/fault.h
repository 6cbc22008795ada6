/* Faults. ROCm reports them on a thread of its own, and the work that they stop never signals. */
#pragma once

#include "backends/hsa/agents.h"

/* Keeps `fault` if it is the GPU's first, else frees it. It takes no lock. */
void ferry_hsa_raise(struct ferry_hsa_gpu *gpu, ferry_status fault);
/* Fails once a memory fault has made ROCm unusable for this process. */
ferry_status ferry_hsa_check_process(void);

hsa_status_t ferry_hsa_on_system_event(const hsa_amd_event_t *event, void *unused);
void ferry_hsa_on_queue_error(hsa_status_t error, hsa_queue_t *queue, void *gpu);
