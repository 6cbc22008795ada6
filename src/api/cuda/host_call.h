/* Functions of the program that a stream calls. */
#pragma once

#include "api/cuda/call.h"

/* The function is not called if the device has faulted by then. */
cudaError_t cuda_host_call_add(struct ferry_queue *queue, cudaHostFn_t function, void *data);
/* Calls `function` from a queue's command. The thread may be inside another call of the API, which
 * waits for that queue, so its state is put back afterwards. */
void cuda_host_call_nested(cudaHostFn_t function, void *data);
