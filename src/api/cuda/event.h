/* Events. One stands for the point at which it was last recorded. */
#pragma once

#include "api/cuda/stream.h"

struct CUevent_st {
  struct cuda_context *context;
  unsigned flags;
  struct ferry_event *point; /* null until recorded; under the context's lock */
  /* If it was last recorded in a capture: that capture's id, and the nodes that it stands for. They
   * change under the lock of capture.c. */
  _Atomic unsigned long long capture_id;
  cuda_node_list capture_ends;
};

cudaError_t cuda_event_context(cudaEvent_t event, struct cuda_context **out_context);
cudaError_t cuda_event_record(cudaEvent_t event, struct ferry_queue *queue);
cudaError_t cuda_event_await(cudaEvent_t event, struct ferry_queue *queue);
/* As cudaEventRecordWithFlags. */
cudaError_t cuda_event_record_in_stream(cudaEvent_t event, cudaStream_t handle, unsigned flags);
