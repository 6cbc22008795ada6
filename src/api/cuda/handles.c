#include "api/cuda/handles.h"
#include "support/table.h"

#include <pthread.h>

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static struct ferry_table handles;

void cuda_handle_add(const void *handle, enum cuda_handle_kind kind) {
  pthread_rwlock_wrlock(&lock);
  ferry_table_put(&handles, &handle, sizeof handle, (void *)(uintptr_t)kind);
  pthread_rwlock_unlock(&lock);
}

void cuda_handle_remove(const void *handle) {
  pthread_rwlock_wrlock(&lock);
  ferry_table_remove(&handles, &handle, sizeof handle);
  pthread_rwlock_unlock(&lock);
}

bool cuda_handle_is(const void *handle, enum cuda_handle_kind kind) {
  pthread_rwlock_rdlock(&lock);
  bool found = (uintptr_t)ferry_table_get(&handles, &handle, sizeof handle) == kind;
  pthread_rwlock_unlock(&lock);
  return found;
}

cudaError_t cuda_handle_check(const void *handle, enum cuda_handle_kind kind) {
  if (cuda_handle_is(handle, kind))
    return cudaSuccess;
  static const char *const names[] = {
      [CUDA_STREAM] = "a stream",          [CUDA_EVENT] = "an event",
      [CUDA_ARRAY] = "an array",           [CUDA_MIPMAP] = "a mipmapped array",
      [CUDA_LIBRARY] = "a library",        [CUDA_KERNEL] = "a kernel",
      [CUDA_POOL] = "a memory pool",       [CUDA_GRAPH] = "a graph",
      [CUDA_NODE] = "a graph's node",      [CUDA_EXECUTABLE] = "an executable graph",
      [CUDA_USER_OBJECT] = "a user object"};
  cudaError_t error = kind < CUDA_POOL ? cudaErrorInvalidResourceHandle : cudaErrorInvalidValue;
  return cuda_fail(error, "%p is not %s, or was destroyed", handle, names[kind]);
}
