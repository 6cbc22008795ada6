/* Executable graphs. One holds a clone of its graph, and a launch adds the clone's tasks to the
 * stream's queue, so a later change or update cannot reach work that is under way. */
#include "api/cuda/graph.h"
#include "api/cuda/graph_memory.h"
#include "api/cuda/handles.h"

struct CUgraphExec_st {
  cudaGraph_t graph;
  unsigned long long flags;
  struct ferry_event *last_launch;   /* launches of one graph do not overlap */
  struct cuda_context *last_context; /* a reset of it drops that event */
};

static void forget_last_launch(void *object) {
  cudaGraphExec_t executable = object;
  ferry_event_release(executable->last_launch);
  executable->last_launch = NULL;
}

static void drop_last_launch(cudaGraphExec_t executable) {
  if (!executable->last_launch)
    return;
  cuda_context_disown(executable->last_context, executable);
  forget_last_launch(executable);
}

/* --- Planning. */

/* Gives how many nodes it could order, which is all of them unless there is a cycle. */
static size_t order_nodes(cudaGraph_t graph, size_t *out_places) {
  size_t count = 0;
  FERRY_AUTO_FREE size_t *missing = ferry_alloc(graph->nodes.count, sizeof *missing);
  cuda_node_list ready = {0};
  for (size_t i = graph->nodes.count; i--;) {
    missing[i] = graph->nodes.items[i]->dependencies.count;
    if (!missing[i])
      FERRY_PUSH(&ready, graph->nodes.items[i]);
  }
  while (ready.count) {
    cudaGraphNode_t node = ready.items[--ready.count];
    out_places[node->index] = count;
    graph->order[count++] = node;
    for (size_t i = node->dependents.count; i--;)
      if (!--missing[node->dependents.items[i]->index])
        FERRY_PUSH(&ready, node->dependents.items[i]);
  }
  free(ready.items);
  return count;
}

cudaError_t cuda_graph_plan(cudaGraph_t graph) {
  size_t count = graph->nodes.count, edge_count = 0;
  FERRY_AUTO_FREE size_t *places = ferry_alloc(count, sizeof *places);
  graph->order = ferry_alloc(count, sizeof(cudaGraphNode_t));
  if (order_nodes(graph, places) != count)
    return cuda_fail(cudaErrorInvalidValue, "the graph has a cycle");
  for (size_t i = 0; i < count; i++)
    edge_count += graph->order[i]->dependencies.count;
  struct ferry_graph_step *steps = ferry_alloc(count, sizeof *steps);
  size_t *edge = graph->plan_edges = ferry_alloc(edge_count, sizeof *edge);
  graph->plan = (struct ferry_graph){count, steps};
  for (size_t i = 0; i < count; i++) {
    const cuda_node_list *after = &graph->order[i]->dependencies;
    steps[i] = (struct ferry_graph_step){edge, after->count};
    for (size_t j = 0; j < after->count; j++)
      *edge++ = places[after->items[j]->index];
    struct cuda_bodies bodies = cuda_task_bodies(&graph->order[i]->task);
    for (size_t j = 0; j < bodies.count; j++)
      CUDA_TRY(cuda_graph_plan(bodies.graphs[j]));
  }
  return cudaSuccess;
}

static cudaError_t make_runnable(cudaGraph_t graph, cudaGraph_t *out_clone) {
  CUDA_TRY(cuda_graph_make_body(graph, out_clone));
  cudaError_t error = cuda_graph_plan(*out_clone);
  if (error)
    cuda_graph_release(*out_clone);
  return error;
}

CUDA_CALL(GraphInstantiateWithFlags,
          (cudaGraphExec_t * out_executable, cudaGraph_t graph, unsigned long long flags),
          (out_executable, graph, flags)) {
  CUDA_REQUIRE(out_executable && flags < 2 * cudaGraphInstantiateFlagUseNodePriority);
  if (flags & cudaGraphInstantiateFlagDeviceLaunch)
    return cuda_unsupported("launching graphs from kernels");
  CUDA_TRY(cuda_handle_check(graph, CUDA_GRAPH));
  cudaGraph_t clone;
  CUDA_TRY(make_runnable(graph, &clone));
  cudaGraphExec_t executable = ferry_alloc(1, sizeof *executable);
  *executable =
      (struct CUgraphExec_st){.graph = clone, .flags = flags & ~cudaGraphInstantiateFlagUpload};
  cuda_handle_add(executable, CUDA_EXECUTABLE);
  *out_executable = executable;
  return cudaSuccess;
}

CUDA_CALL(GraphInstantiateWithParams,
          (cudaGraphExec_t * out_executable, cudaGraph_t graph, cudaGraphInstantiateParams *params),
          (out_executable, graph, params)) {
  CUDA_REQUIRE(params);
  cudaError_t error = do_GraphInstantiateWithFlags(out_executable, graph, params->flags);
  params->errNode_out = NULL;
  params->result_out = error ? cudaGraphInstantiateError : cudaGraphInstantiateSuccess;
  return error;
}

static cudaError_t instantiate_with_log(cudaGraphExec_t *out_executable, cudaGraph_t graph,
                                        cudaGraphNode_t *out_failed, char *log, size_t log_size) {
  if (out_failed)
    *out_failed = NULL;
  if (log && log_size)
    *log = '\0';
  return do_GraphInstantiateWithFlags(out_executable, graph, 0);
}

CUDA_ENTRY(cudaGraphInstantiate,
           (cudaGraphExec_t * out_executable, cudaGraph_t graph, unsigned long long flags),
           do_GraphInstantiateWithFlags(out_executable, graph, flags))
CUDA_ENTRY(hipGraphInstantiate,
           (cudaGraphExec_t * out_executable, cudaGraph_t graph, cudaGraphNode_t *out_failed,
            char *log, size_t log_size),
           instantiate_with_log(out_executable, graph, out_failed, log, log_size))

CUDA_CALL(GraphExecDestroy, (cudaGraphExec_t executable), (executable)) {
  CUDA_TRY(cuda_handle_check(executable, CUDA_EXECUTABLE));
  cuda_handle_remove(executable);
  drop_last_launch(executable);
  cuda_graph_release(executable->graph);
  free(executable);
  return cudaSuccess;
}

CUDA_CALL(GraphExecGetFlags, (cudaGraphExec_t executable, unsigned long long *out_flags),
          (executable, out_flags)) {
  CUDA_REQUIRE(out_flags);
  CUDA_TRY(cuda_handle_check(executable, CUDA_EXECUTABLE));
  *out_flags = executable->flags;
  return cudaSuccess;
}

/* --- Launching. */

struct run {
  cudaGraph_t graph;
  cudaError_t error;
};

/* A task of another device runs in a stream of that device, between two events. */
static cudaError_t run_elsewhere(const struct cuda_task *task, struct ferry_queue *queue) {
  cudaStream_t visitor;
  CUDA_TRY(cuda_stream_for_graphs(task->context, &visitor));
  CUDA_TRY(cuda_error_of(ferry_queue_follow(visitor->queue, queue)));
  CUDA_TRY(cuda_task_run(task, visitor->queue));
  return cuda_error_of(ferry_queue_follow(queue, visitor->queue));
}

static bool needs_its_device(const struct cuda_task *task) {
  enum cudaGraphNodeType type = task->params.type;
  return type == cudaGraphNodeTypeKernel || type == cudaGraphNodeTypeMemset ||
         type == cudaGraphNodeTypeEventRecord;
}

static ferry_status add_step(struct ferry_queue *queue, size_t step, void *data) {
  struct run *run = data;
  cudaGraphNode_t node = run->graph->order[step];
  if (node->disabled || run->error)
    return NULL;
  if (needs_its_device(&node->task) && node->task.context->device != ferry_queue_device(queue))
    run->error = run_elsewhere(&node->task, queue);
  else
    run->error = cuda_task_run(&node->task, queue);
  return NULL;
}

cudaError_t cuda_graph_run(cudaGraph_t graph, struct ferry_queue *queue) {
  CUDA_TRY(cuda_conditions_reset(graph, queue));
  struct run run = {.graph = graph};
  cudaError_t error = cuda_error_of(ferry_queue_graph(queue, &graph->plan, add_step, &run));
  return run.error ?: error;
}

/* Memory that the last launch allocated and nothing freed. */
static cudaError_t settle_allocations(cudaGraphExec_t executable, struct ferry_queue *queue) {
  const cuda_node_list *nodes = &executable->graph->nodes;
  for (size_t i = 0; i < nodes->count; i++) {
    const struct cuda_task *task = &nodes->items[i]->task;
    if (task->params.type != cudaGraphNodeTypeMemAlloc || !task->memory->in_use)
      continue;
    if (!(executable->flags & cudaGraphInstantiateFlagAutoFreeOnLaunch))
      return cuda_fail(cudaErrorInvalidValue,
                       "the memory at %p from the graph's last launch has not been freed",
                       task->memory->address);
    CUDA_TRY(cuda_graph_memory_end(task->memory, queue));
  }
  return cudaSuccess;
}

/* Whether the graph owns something that its running work needs. */
static bool has_resources(cudaGraph_t graph) {
  bool found = graph->holdings.count || graph->conditions.count;
  for (size_t i = 0; i < graph->nodes.count && !found; i++) {
    const struct cuda_task *task = &graph->nodes.items[i]->task;
    found = task->memory || cuda_task_bodies(task).count;
  }
  return found;
}

static void release_graph(void *graph) { cuda_graph_release(graph); }

static cudaError_t launch(cudaGraphExec_t executable, struct ferry_queue *queue) {
  if (executable->last_launch)
    CUDA_TRY(cuda_error_of(ferry_queue_await(queue, executable->last_launch)));
  CUDA_TRY(settle_allocations(executable, queue));
  cudaError_t error = cuda_graph_run(executable->graph, queue);
  if (has_resources(executable->graph)) {
    cuda_graph_retain(executable->graph);
    ferry_status_free(ferry_queue_tidy(queue, release_graph, executable->graph));
  }
  return error;
}

CUDA_STREAM_CALL(GraphLaunch, (cudaGraphExec_t executable, cudaStream_t handle),
                 (executable, handle)) {
  CUDA_TRY(cuda_handle_check(executable, CUDA_EXECUTABLE));
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_begin(handle, &stream));
  cudaError_t error = launch(executable, stream->queue);
  drop_last_launch(executable);
  ferry_status status = ferry_queue_record(stream->queue, &executable->last_launch);
  executable->last_context = stream->context;
  if (!status)
    cuda_context_own(stream->context, executable, forget_last_launch);
  cudaError_t ending = cuda_stream_end(stream, status);
  return error ?: ending;
}

/* There is nothing to upload: a launch copies what it needs. */
CUDA_STREAM_FORWARD(GraphUpload, (cudaGraphExec_t executable, cudaStream_t handle),
                    cuda_handle_check(executable, CUDA_EXECUTABLE)
                        ?: cuda_stream_find(handle, &handle))

/* --- Changing. */

cudaError_t cuda_executable_node(cudaGraphExec_t executable, cudaGraphNode_t node,
                                 cudaGraphNode_t *out_node) {
  CUDA_TRY(cuda_handle_check(executable, CUDA_EXECUTABLE));
  return cuda_graph_find_clone(executable->graph, node, out_node);
}

static cudaError_t find_switchable(cudaGraphExec_t executable, cudaGraphNode_t node,
                                   cudaGraphNode_t *out_node) {
  CUDA_TRY(cuda_executable_node(executable, node, out_node));
  if ((*out_node)->task.params.type > cudaGraphNodeTypeMemset)
    return cuda_fail(cudaErrorInvalidValue, "only a kernel, a copy or a set can be disabled");
  return cudaSuccess;
}

CUDA_CALL(GraphNodeSetEnabled, (cudaGraphExec_t executable, cudaGraphNode_t node, unsigned enabled),
          (executable, node, enabled)) {
  CUDA_TRY(find_switchable(executable, node, &node));
  node->disabled = !enabled;
  return cudaSuccess;
}

CUDA_CALL(GraphNodeGetEnabled,
          (cudaGraphExec_t executable, cudaGraphNode_t node, unsigned *out_enabled),
          (executable, node, out_enabled)) {
  CUDA_REQUIRE(out_enabled);
  CUDA_TRY(find_switchable(executable, node, &node));
  *out_enabled = !node->disabled;
  return cudaSuccess;
}

static cudaError_t refuse_update(cudaGraphExecUpdateResultInfo *out_result,
                                 enum cudaGraphExecUpdateResult result, cudaGraphNode_t node) {
  *out_result = (cudaGraphExecUpdateResultInfo){.result = result, .errorNode = node};
  return cuda_fail(cudaErrorGraphExecUpdateFailure, "the graph's nodes or edges have changed");
}

/* Nodes are paired in the order in which they were added. */
cudaError_t cuda_graph_check_update(cudaGraph_t old, cudaGraph_t graph,
                                    cudaGraphExecUpdateResultInfo *out_result) {
  if (old->nodes.count != graph->nodes.count)
    return refuse_update(out_result, cudaGraphExecUpdateErrorTopologyChanged, NULL);
  for (size_t i = 0; i < graph->nodes.count; i++) {
    cudaGraphNode_t before = old->nodes.items[i], node = graph->nodes.items[i];
    bool same_edges = before->dependencies.count == node->dependencies.count;
    for (size_t j = 0; same_edges && j < node->dependencies.count; j++)
      same_edges = before->dependencies.items[j]->index == node->dependencies.items[j]->index;
    struct cuda_bodies old_bodies = cuda_task_bodies(&before->task);
    struct cuda_bodies bodies = cuda_task_bodies(&node->task);
    if (before->task.params.type != node->task.params.type)
      return refuse_update(out_result, cudaGraphExecUpdateErrorNodeTypeChanged, node);
    if (!same_edges || old_bodies.count != bodies.count)
      return refuse_update(out_result, cudaGraphExecUpdateErrorTopologyChanged, node);
    for (size_t j = 0; j < bodies.count; j++)
      CUDA_TRY(cuda_graph_check_update(old_bodies.graphs[j], bodies.graphs[j], out_result));
  }
  return cudaSuccess;
}

static cudaError_t update(cudaGraphExec_t executable, cudaGraph_t graph,
                          cudaGraphExecUpdateResultInfo *out_result) {
  CUDA_REQUIRE(out_result);
  *out_result = (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateError};
  CUDA_TRY(cuda_handle_check(executable, CUDA_EXECUTABLE));
  CUDA_TRY(cuda_handle_check(graph, CUDA_GRAPH));
  cudaGraph_t old = executable->graph, clone;
  CUDA_TRY(cuda_graph_check_update(old, graph, out_result));
  CUDA_TRY(make_runnable(graph, &clone));
  /* The program goes on naming nodes by those of the graph that it instantiated. */
  ferry_table_free(&clone->by_id);
  for (size_t i = 0; i < clone->nodes.count; i++) {
    cudaGraphNode_t node = clone->nodes.items[i];
    node->id = old->nodes.items[i]->id;
    node->disabled = old->nodes.items[i]->disabled;
    ferry_table_put(&clone->by_id, &node->id, sizeof node->id, node);
  }
  executable->graph = clone;
  cuda_graph_release(old);
  out_result->result = cudaGraphExecUpdateSuccess;
  return cudaSuccess;
}

static cudaError_t update_in_parts(cudaGraphExec_t executable, cudaGraph_t graph,
                                   cudaGraphNode_t *out_failed,
                                   enum cudaGraphExecUpdateResult *out_result) {
  cudaGraphExecUpdateResultInfo info;
  cudaError_t error = update(executable, graph, &info);
  if (out_failed)
    *out_failed = info.errorNode;
  if (out_result)
    *out_result = info.result;
  return error;
}

CUDA_ENTRY(cudaGraphExecUpdate,
           (cudaGraphExec_t executable, cudaGraph_t graph,
            cudaGraphExecUpdateResultInfo *out_result),
           update(executable, graph, out_result))
CUDA_ENTRY(hipGraphExecUpdate,
           (cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphNode_t *out_failed,
            enum cudaGraphExecUpdateResult *out_result),
           update_in_parts(executable, graph, out_failed, out_result))
