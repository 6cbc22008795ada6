/* Streams, and the order between the default stream and the others: work in the default stream
 * waits for all earlier work in the device's blocking streams, and theirs waits for its. */
#pragma once

#include "api/cuda/task.h"

typedef FERRY_LIST(cudaGraphNode_t) cuda_node_list;

struct CUstream_st {
  struct cuda_context *context;
  struct ferry_queue *queue;
  unsigned flags;
  bool is_legacy;
  int priority;
  cuda_attributes attributes; /* under the context's lock */
  /* These two change under the lock of capture.c. The next node follows `capture_ends`. */
  _Atomic(struct cuda_capture *) capture;
  cuda_node_list capture_ends;
  unsigned long long id;
  size_t index;           /* in the context's `streams`, under its lock */
  _Atomic uint64_t added; /* how many pieces of work it has been given */
  /* These two change under the context's lock. */
  atomic_bool ahead;                /* whether it is in the context's list of that name */
  _Atomic uint64_t legacy_followed; /* how much of the default stream's work it has waited for */
};

/* The stream that a handle stands for, also a null or special one. */
cudaError_t cuda_stream_find(cudaStream_t handle, cudaStream_t *out_stream);
/* Makes the stream wait for what its next work must follow. This is for work that no graph can
 * hold, so it fails if the stream is capturing. */
cudaError_t cuda_stream_order(cudaStream_t stream);
/* The two above, in turn. */
cudaError_t cuda_stream_begin(cudaStream_t handle, cudaStream_t *out_stream);
/* Ends what cuda_stream_begin began, with the status of adding the work. */
cudaError_t cuda_stream_end(cudaStream_t stream, ferry_status status);
/* Runs the task in the stream, or captures it. It sets the task's origin, and its context unless
 * that is set already. */
cudaError_t cuda_stream_submit(cudaStream_t handle, struct cuda_task *task);
/* Waits for all that the stream's next work would follow. */
cudaError_t cuda_stream_finish(cudaStream_t handle);
/* Whether the handle stands for the legacy default stream in the call in progress. */
bool cuda_stream_is_legacy(cudaStream_t handle);
/* The stream in which a device runs its tasks of graphs that are launched on other devices. */
cudaError_t cuda_stream_for_graphs(struct cuda_context *context, cudaStream_t *out_stream);
