/* The live objects of the API, so that a stale handle is an error and not a crash. */
#pragma once

#include "api/cuda/call.h"

enum cuda_handle_kind {
  CUDA_STREAM = 1,
  CUDA_EVENT,
  CUDA_ARRAY,
  CUDA_MIPMAP,
  CUDA_LIBRARY,
  CUDA_KERNEL,
  CUDA_POOL,
  CUDA_GRAPH,
  CUDA_NODE,
  CUDA_EXECUTABLE,
  CUDA_USER_OBJECT
};

void cuda_handle_add(const void *handle, enum cuda_handle_kind kind);
void cuda_handle_remove(const void *handle);
bool cuda_handle_is(const void *handle, enum cuda_handle_kind kind);
/* The error that CUDA gives for a bad handle of this kind, unless it is. */
cudaError_t cuda_handle_check(const void *handle, enum cuda_handle_kind kind);
