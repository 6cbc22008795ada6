/* What the API keeps for each device. Contexts last as long as the process. */
#pragma once

#include "api/cuda/call.h"
#include "support/table.h"

#include <pthread.h>
#include <stdatomic.h>

/* A number of bytes, and the most that it has been. */
struct cuda_usage {
  uint64_t current, high;
};

static inline void cuda_usage_add(struct cuda_usage *usage, ptrdiff_t bytes) {
  usage->current += bytes;
  usage->high = FERRY_MAX(usage->high, usage->current);
}

struct cuda_context {
  struct ferry_device *device;
  const struct ferry_device_info *info;
  int ordinal;
  _Atomic cudaError_t fault;                    /* once a call has reported it */
  struct ferry_table owned;                     /* see cuda_context_own */
  struct cuda_usage graph_reserved, graph_used; /* under the lock of graph_memory.c */

  pthread_mutex_t lock;    /* guards the rest; never held while waiting for the device */
  cudaStream_t legacy;     /* the default stream; made on first use */
  cudaStream_t for_graphs; /* see cuda_stream_for_graphs */
  FERRY_LIST(cudaStream_t) streams;
  FERRY_LIST(cudaStream_t) ahead;    /* those with work that the default stream has yet to follow */
  FERRY_LIST(cudaStream_t) retired;  /* destroyed by the program while they had work */
  struct ferry_table thread_streams; /* from a struct cuda_thread to its cudaStreamPerThread */
  struct ferry_table memory;         /* from an address to its struct cuda_allocation */
  struct cuda_settings {
    unsigned flags;
    size_t limits[cudaLimitPersistingL2CacheSize + 1]; /* 0 until set */
    enum cudaFuncCache cache;
    enum cudaSharedMemConfig banks;
    uint64_t peers;                           /* a bit for each ordinal */
    cudaMemPool_t default_pool, current_pool; /* null until needed; under the lock of pool.c */
  } settings;
};

cudaError_t cuda_context_count(int *out_count);
cudaError_t cuda_context_at(int ordinal, struct cuda_context **out_context);
cudaError_t cuda_context_current(struct cuda_context **out_context);
/* Opens the device now, so that this is not part of the time of the next call. */
cudaError_t cuda_context_start(struct cuda_context *context);
/* Null for a device that another front door opened and that the program has not selected. */
struct cuda_context *cuda_context_of(const struct ferry_device *device);

/* Has a reset of the device call `destroy` on `object`, unless it is disowned first. */
void cuda_context_own(struct cuda_context *context, void *object, void (*destroy)(void *));
void cuda_context_disown(struct cuda_context *context, void *object);

/* The steps of a reset. */
void cuda_streams_destroy_all(struct cuda_context *context);
void cuda_context_destroy_owned(struct cuda_context *context);
void cuda_memory_free_all(struct cuda_context *context);

/* Whether kernels on one device can use the memory of another. */
bool cuda_context_reaches(const struct cuda_context *context, const struct cuda_context *peer);

/* Makes `error` stick to the devices that have stopped. Returns whether any had not yet said so. */
bool cuda_contexts_note_fault(cudaError_t error);
/* The current device's sticky error. It starts no driver. */
cudaError_t cuda_context_known_fault(void);
