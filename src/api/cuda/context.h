/* What the API keeps for each device. Contexts last as long as the process. */
#pragma once

#include "api/cuda/call.h"
#include "support/table.h"

#include <pthread.h>
#include <stdatomic.h>

struct cuda_context {
  struct ferry_device *device;
  const struct ferry_device_info *info;
  int ordinal;
  _Atomic cudaError_t fault; /* once a call has reported it */

  pthread_mutex_t lock; /* guards the rest; never held while waiting for the device */
  cudaStream_t legacy;  /* the default stream; made on first use */
  FERRY_LIST(cudaStream_t) streams;
  FERRY_LIST(cudaStream_t) ahead;    /* those with work that the default stream has yet to follow */
  FERRY_LIST(cudaStream_t) retired;  /* destroyed by the program while they had work */
  struct ferry_table thread_streams; /* from a struct cuda_thread to its cudaStreamPerThread */
  struct ferry_table memory; /* what the program allocated or registered: address to 1 + flags */
  struct ferry_table events;
  struct cuda_settings {
    unsigned flags;
    size_t limits[cudaLimitPersistingL2CacheSize + 1]; /* 0 until set */
    enum cudaFuncCache cache;
    enum cudaSharedMemConfig banks;
    uint64_t peers; /* a bit for each ordinal */
  } settings;
};

cudaError_t cuda_context_count(int *out_count);
cudaError_t cuda_context_at(int ordinal, struct cuda_context **out_context);
cudaError_t cuda_context_current(struct cuda_context **out_context);
/* Opens the device now, so that this is not part of the time of the next call. */
cudaError_t cuda_context_start(struct cuda_context *context);
/* Null for a device that another front door opened and that the program has not selected. */
struct cuda_context *cuda_context_of(const struct ferry_device *device);

/* Empties one of the context's tables, and gives what it held. */
struct ferry_table cuda_context_take(struct cuda_context *context, struct ferry_table *table);

/* The steps of a reset. */
void cuda_streams_destroy_all(struct cuda_context *context);
void cuda_events_destroy_all(struct cuda_context *context);
void cuda_memory_free_all(struct cuda_context *context);

/* Makes `error` stick to the devices that have stopped. Returns whether any had not yet said so. */
bool cuda_contexts_note_fault(cudaError_t error);
/* The current device's sticky error. It starts no driver. */
cudaError_t cuda_context_known_fault(void);
