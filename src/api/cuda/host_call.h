/* Functions of the program that a stream calls. */
#pragma once

#include "api/cuda/call.h"

/* The function is not called if the device has faulted by then. */
cudaError_t cuda_host_call_add(struct ferry_queue *queue, cudaHostFn_t function, void *data);
/* Calls `function` from a queue's command. The thread may be inside another call of the API, which
 * waits for that queue, so its state is put back afterwards. */
void cuda_host_call_nested(cudaHostFn_t function, void *data);

/* Work that the host steers: `drive` adds some to the queue that it is given, waits for it, and
 * decides what comes next. All of that takes one place in `queue`. `release` then frees `data`. */
struct cuda_driven_work {
  cudaError_t (*drive)(void *data, struct ferry_queue *queue);
  void (*release)(void *data);
  void *data;
  const char *what; /* for a message; a string literal */
};
cudaError_t cuda_host_drive(struct ferry_queue *queue, struct cuda_driven_work work);
