/* What the API keeps about memory that the program has allocated or registered. */
#pragma once

#include "api/cuda/context.h"

struct cuda_allocation {
  struct cuda_context *context;
  void *address;
  size_t size;
  unsigned flags; /* of pinned memory */
  bool registered;
  cudaMemPool_t pool;             /* null unless it is from one */
  struct cuda_page_advice *pages; /* null until managed memory is given advice */
};

/* Hands the record to its context, whose reset frees the memory. */
void cuda_allocation_add(struct cuda_allocation contents);
/* The record of what the runtime found; null if another front door allocated it. The caller holds
 * the lock of `context`. */
struct cuda_allocation *cuda_allocation_find(struct cuda_context *context,
                                             const struct ferry_allocation *found);
/* Removes the record of the allocation that starts at `address`. False if there is none. */
bool cuda_allocation_take(void *address, struct cuda_allocation *out_contents);
/* Frees memory once `stream` is done with it or, with null, the whole device. */
cudaError_t cuda_memory_free(void *address, bool pinned, const cudaStream_t *stream);

/* pool.c: memory of the pool has been freed at once. */
void cuda_pool_forget(cudaMemPool_t pool, size_t size);
