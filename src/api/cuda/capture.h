/* Capturing the work of streams in a graph. As in CUDA, a call that a capture forbids also spoils
 * that capture. */
#pragma once

#include "api/cuda/event.h"

/* These three take a stream that is capturing or, for the last, an event that was captured. */
cudaError_t cuda_capture_add(cudaStream_t stream, struct cuda_task *task);
cudaError_t cuda_capture_record(cudaStream_t stream, cudaEvent_t event);
cudaError_t cuda_capture_await(cudaStream_t stream, cudaEvent_t event);
/* For a stream that is being destroyed, capturing or not. */
void cuda_capture_leave(cudaStream_t stream);

/* Each fails if a capture forbids the call in progress, which:
 * uses the stream directly; */
cudaError_t cuda_capture_forbid_in(cudaStream_t stream);
/* asks about the event; */
cudaError_t cuda_capture_forbid_event(cudaEvent_t event);
/* waits for the device; */
cudaError_t cuda_captures_forbid_wait(const struct cuda_context *context);
/* or allocates or frees, which only a relaxed capture allows. */
cudaError_t cuda_captures_forbid_unsafe(void);
