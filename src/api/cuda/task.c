#include "api/cuda/task.h"
#include "api/cuda/event.h"
#include "api/cuda/graph.h"
#include "api/cuda/graph_memory.h"
#include "api/cuda/handles.h"
#include "api/cuda/host_call.h"

#include <stdalign.h>
#include <string.h>

static void keep_work(struct cuda_task *task) {
  struct ferry_work *work = &task->work;
  size_t accesses_at = ferry_round_up(work->arguments_size, alignof(struct ferry_access));
  size_t accesses_size = work->access_count * sizeof *work->accesses;
  char *storage = ferry_alloc(1, accesses_at + accesses_size + 1);
  task->storage = storage;
  if (work->arguments_size)
    work->arguments = memcpy(storage, work->arguments, work->arguments_size);
  if (accesses_size)
    work->accesses = memcpy(storage + accesses_at, work->accesses, accesses_size);
}

static cudaError_t keep_allocation(struct cuda_task *task) {
  struct cudaMemAllocNodeParamsV2 *alloc = &task->params.alloc;
  if (!task->memory) {
    CUDA_REQUIRE(alloc->bytesize && alloc->poolProps.location.type == cudaMemLocationTypeDevice);
    CUDA_TRY(cuda_context_at(alloc->poolProps.location.id, &task->context));
    CUDA_TRY(cuda_graph_memory_create(task->context, alloc->bytesize, &task->memory));
    alloc->dptr = task->memory->address;
  }
  size_t size = alloc->accessDescCount * sizeof *alloc->accessDescs;
  if (size) {
    task->storage = ferry_alloc(1, size);
    alloc->accessDescs = memcpy(task->storage, alloc->accessDescs, size);
  }
  return cudaSuccess;
}

static cudaError_t keep_conditional(struct cuda_task *task) {
  struct cudaConditionalNodeParams *conditional = &task->params.conditional;
  const unsigned most_bodies[] = {
      [cudaGraphCondTypeIf] = 2, [cudaGraphCondTypeWhile] = 1, [cudaGraphCondTypeSwitch] = 1 << 16};
  CUDA_REQUIRE((unsigned)conditional->type < FERRY_COUNT(most_bodies));
  CUDA_REQUIRE(conditional->size && conditional->size <= most_bodies[conditional->type]);
  const cudaGraph_t *originals = task->memory ? conditional->phGraph_out : NULL;
  if (!task->memory)
    CUDA_TRY(cuda_graph_memory_find((void *)conditional->handle, &task->memory));
  task->context = task->memory->context;
  task->storage = conditional->phGraph_out = ferry_alloc(conditional->size, sizeof(cudaGraph_t));
  for (unsigned i = 0; i < conditional->size; i++)
    CUDA_TRY(cuda_graph_make_body(originals ? originals[i] : NULL, &conditional->phGraph_out[i]));
  return cudaSuccess;
}

/* On failure, the task owns what cuda_task_free releases. */
static cudaError_t keep_parts(struct cuda_task *task) {
  struct cudaGraphNodeParams *params = &task->params;
  switch (params->type) {
  case cudaGraphNodeTypeKernel:
    if (!task->work.function)
      return cuda_launch_keep(task);
    keep_work(task);
    return cudaSuccess;
  case cudaGraphNodeTypeMemcpy:
    return cuda_copy_run(task, NULL);
  case cudaGraphNodeTypeMemset:
    return cuda_set_run(task, NULL);
  case cudaGraphNodeTypeHost:
    CUDA_REQUIRE(params->host.fn);
    return cudaSuccess;
  case cudaGraphNodeTypeEmpty:
    return cudaSuccess;
  case cudaGraphNodeTypeWaitEvent:
    return cuda_handle_check(params->eventWait.event, CUDA_EVENT);
  case cudaGraphNodeTypeEventRecord:
    return cuda_event_context(params->eventRecord.event, &task->context);
  case cudaGraphNodeTypeMemAlloc:
    return keep_allocation(task);
  case cudaGraphNodeTypeMemFree:
    return task->memory ? cudaSuccess : cuda_graph_memory_find(params->free.dptr, &task->memory);
  case cudaGraphNodeTypeGraph: {
    cudaGraph_t child = params->graph.graph;
    params->graph.graph = NULL;
    CUDA_TRY(cuda_handle_check(child, CUDA_GRAPH));
    return cuda_graph_make_body(child, &params->graph.graph);
  }
  case cudaGraphNodeTypeConditional:
    return keep_conditional(task);
  default:
    return cuda_fail(cudaErrorInvalidValue, "%d is no type of node that ferry has", params->type);
  }
}

cudaError_t cuda_task_keep(const struct cuda_task *task, struct cuda_task *out_kept) {
  struct cuda_task kept = *task;
  kept.attributes = cuda_attributes_copy(&task->attributes);
  kept.storage = NULL;
  if (kept.memory)
    cuda_graph_memory_retain(kept.memory);
  cudaError_t error = keep_parts(&kept);
  if (error)
    cuda_task_free(&kept);
  else
    *out_kept = kept;
  return error;
}

struct cuda_bodies cuda_task_bodies(const struct cuda_task *task) {
  if (task->params.type == cudaGraphNodeTypeGraph)
    return (struct cuda_bodies){&task->params.graph.graph, 1};
  if (task->params.type == cudaGraphNodeTypeConditional && task->storage)
    return (struct cuda_bodies){task->storage, task->params.conditional.size};
  return (struct cuda_bodies){0};
}

void cuda_task_free(struct cuda_task *kept) {
  struct cuda_bodies bodies = cuda_task_bodies(kept);
  for (size_t i = 0; i < bodies.count; i++)
    if (bodies.graphs[i])
      cuda_graph_release(bodies.graphs[i]);
  if (kept->memory)
    cuda_graph_memory_release(kept->memory);
  free(kept->attributes.items);
  free(kept->storage);
}

cudaError_t cuda_task_run(const struct cuda_task *task, struct ferry_queue *queue) {
  const struct cudaGraphNodeParams *params = &task->params;
  switch (params->type) {
  case cudaGraphNodeTypeKernel: {
    if (!task->work.function)
      return cuda_launch_run(task, queue);
    struct ferry_work work = task->work;
    work.origin = &task->origin;
    return cuda_error_of(ferry_queue_work(queue, &work));
  }
  case cudaGraphNodeTypeMemcpy:
    return cuda_copy_run(task, queue);
  case cudaGraphNodeTypeMemset:
    return cuda_set_run(task, queue);
  case cudaGraphNodeTypeHost:
    return cuda_host_call_add(queue, params->host.fn, params->host.userData);
  case cudaGraphNodeTypeWaitEvent:
    return cuda_event_await(params->eventWait.event, queue);
  case cudaGraphNodeTypeEventRecord:
    return cuda_event_record(params->eventRecord.event, queue);
  case cudaGraphNodeTypeMemAlloc:
    return cuda_graph_memory_begin(task->memory);
  case cudaGraphNodeTypeMemFree:
    return cuda_graph_memory_end(task->memory, queue);
  case cudaGraphNodeTypeGraph:
    return cuda_graph_run(params->graph.graph, queue);
  case cudaGraphNodeTypeConditional:
    return cuda_conditional_run(task, queue);
  default:
    return cudaSuccess;
  }
}
