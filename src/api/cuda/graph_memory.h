/* Device memory that graphs own. Its address is fixed when its node is made, so the memory is
 * allocated then, and stays while any graph names it or the program has yet to free it. */
#pragma once

#include "api/cuda/context.h"

struct cuda_graph_memory {
  struct cuda_context *context;
  void *address; /* null after a reset of the device */
  size_t size;
  size_t references;  /* under the lock of graph_memory.c */
  atomic_bool in_use; /* between the launch of its node and its free; this holds a reference */
  /* For the word that holds a condition. */
  bool has_first_value;
  unsigned first_value;
};

/* Both give a reference. */
cudaError_t cuda_graph_memory_create(struct cuda_context *context, size_t size,
                                     struct cuda_graph_memory **out_memory);
cudaError_t cuda_graph_memory_find(void *address, struct cuda_graph_memory **out_memory);
void cuda_graph_memory_retain(struct cuda_graph_memory *memory);
void cuda_graph_memory_release(struct cuda_graph_memory *memory);
bool cuda_graph_memory_starts_at(void *address);

cudaError_t cuda_graph_memory_begin(struct cuda_graph_memory *memory);
/* The work in `queue` may still use the memory. With null, none does. */
cudaError_t cuda_graph_memory_end(struct cuda_graph_memory *memory, struct ferry_queue *queue);
