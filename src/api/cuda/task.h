/* One piece of work, in the form that a graph's node has. A call on a stream makes a task too,
 * which then either runs or, if the stream is capturing, becomes a node. */
#pragma once

#include "api/cuda/attributes.h"
#include "api/cuda/context.h"

struct cuda_task {
  struct cudaGraphNodeParams params;
  struct cuda_context *context;
  struct ferry_origin origin; /* has no variable or location */
  cuda_attributes attributes; /* of a kernel */
  /* A library's work, if it has a function. To the program that is a kernel of which it cannot ask.
   */
  struct ferry_work work;
  /* Only in a kept task. */
  struct cuda_graph_memory *memory; /* what it allocates or frees, or its condition */
  void *storage;                    /* for what `params` and `work` point to */
};

/* Checks the task, and makes a copy that owns all that it points to. A graph in it is cloned. A new
 * allocation gets its address, and a new conditional its empty bodies. */
cudaError_t cuda_task_keep(const struct cuda_task *task, struct cuda_task *out_kept);
void cuda_task_free(struct cuda_task *kept);
/* Puts the work in a queue of the task's device. */
cudaError_t cuda_task_run(const struct cuda_task *task, struct ferry_queue *queue);

/* The graphs inside a task: a child, or the bodies of a conditional. */
struct cuda_bodies {
  const cudaGraph_t *graphs;
  size_t count;
};
struct cuda_bodies cuda_task_bodies(const struct cuda_task *task);

/* Each kind's own part. With a null queue, a copy or a set is only checked. */
cudaError_t cuda_launch_run(const struct cuda_task *task, struct ferry_queue *queue);
cudaError_t cuda_copy_run(const struct cuda_task *task, struct ferry_queue *queue);
cudaError_t cuda_set_run(const struct cuda_task *task, struct ferry_queue *queue);
/* Points a kernel's parameters at copies in `storage`. */
cudaError_t cuda_launch_keep(struct cuda_task *task);
