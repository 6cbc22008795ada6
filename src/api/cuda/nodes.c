/* Adding nodes to graphs, and reading and changing what they do. */
#include "api/cuda/copy.h"
#include "api/cuda/graph.h"
#include "api/cuda/handles.h"

#include <string.h>

static cudaError_t keep_new(const struct cudaGraphNodeParams *params,
                            const cuda_attributes *attributes, struct cuda_task *out_kept) {
  struct cuda_task task = {
      .params = *params, .origin = cuda_thread.origin, .attributes = *attributes};
  CUDA_TRY(cuda_context_current(&task.context));
  return cuda_task_keep(&task, out_kept);
}

#define NEW_NODE cudaGraphNode_t *out_node, cudaGraph_t graph, const cudaGraphNode_t *after

static cudaError_t add(NEW_NODE, size_t count, struct cudaGraphNodeParams *params) {
  CUDA_REQUIRE(out_node && params);
  CUDA_TRY(cuda_graph_check_nodes(graph, after, count));
  struct cuda_task kept;
  CUDA_TRY(keep_new(params, &(cuda_attributes){0}, &kept));
  *out_node = cuda_graph_add(graph, after, count, &kept);
  if (params->type == cudaGraphNodeTypeMemAlloc)
    params->alloc.dptr = kept.params.alloc.dptr;
  if (params->type == cudaGraphNodeTypeConditional)
    params->conditional.phGraph_out = kept.params.conditional.phGraph_out;
  return cudaSuccess;
}

static cudaError_t check_type(cudaGraphNode_t node, enum cudaGraphNodeType type) {
  CUDA_TRY(cuda_handle_check(node, CUDA_NODE));
  if (node->task.params.type != type)
    return cuda_fail(cudaErrorInvalidValue, "the node has the type %d, not %d",
                     node->task.params.type, type);
  return cudaSuccess;
}

static cudaError_t replace_task(cudaGraphNode_t node, const struct cudaGraphNodeParams *params,
                                bool executable) {
  CUDA_REQUIRE(params);
  CUDA_TRY(check_type(node, params->type));
  if (node->task.memory)
    return cuda_fail(cudaErrorInvalidValue, "a node for memory or a condition cannot change");
  if (executable && params->type == cudaGraphNodeTypeGraph) {
    CUDA_TRY(cuda_handle_check(params->graph.graph, CUDA_GRAPH));
    if (cuda_graph_check_update(node->task.params.graph.graph, params->graph.graph,
                                &(cudaGraphExecUpdateResultInfo){0}))
      return cudaErrorInvalidValue;
  }
  struct cuda_task kept;
  CUDA_TRY(keep_new(params, &node->task.attributes, &kept));
  cuda_task_free(&node->task);
  node->task = kept;
  if (executable && params->type == cudaGraphNodeTypeGraph)
    return cuda_graph_plan(kept.params.graph.graph);
  return cudaSuccess;
}

static cudaError_t set(cudaGraphNode_t node, const struct cudaGraphNodeParams *params) {
  return replace_task(node, params, false);
}

static cudaError_t set_in(cudaGraphExec_t executable, cudaGraphNode_t node,
                          const struct cudaGraphNodeParams *params) {
  CUDA_TRY(cuda_executable_node(executable, node, &node));
  return replace_task(node, params, true);
}

CUDA_FORWARD(GraphAddNode, (NEW_NODE, size_t count, struct cudaGraphNodeParams *params),
             add(out_node, graph, after, count, params))
CUDA_FORWARD(GraphAddNode_v2,
             (NEW_NODE, const cudaGraphEdgeData *edges, size_t count,
              struct cudaGraphNodeParams *params),
             ((void)edges, add(out_node, graph, after, count, params)))
CUDA_FORWARD(GraphNodeSetParams, (cudaGraphNode_t node, struct cudaGraphNodeParams *params),
             set(node, params))
CUDA_FORWARD(GraphExecNodeSetParams,
             (cudaGraphExec_t executable, cudaGraphNode_t node, struct cudaGraphNodeParams *params),
             set_in(executable, node, params))

/* --- Each type's own calls, which put their arguments in the general form. */

typedef struct cudaGraphNodeParams general;

static cudaError_t of_kernel(general *out, const struct cudaKernelNodeParams *given) {
  CUDA_REQUIRE(given);
  *out = (general){.type = cudaGraphNodeTypeKernel,
                   .kernel = {given->func, given->gridDim, given->blockDim, given->sharedMemBytes,
                              given->kernelParams, given->extra}};
  return cudaSuccess;
}

static cudaError_t of_set(general *out, const struct cudaMemsetParams *given) {
  CUDA_REQUIRE(given);
  *out = (general){.type = cudaGraphNodeTypeMemset,
                   .memset = {given->dst, given->pitch, given->value, given->elementSize,
                              given->width, given->height}};
  return cudaSuccess;
}

static cudaError_t of_call(general *out, const struct cudaHostNodeParams *given) {
  CUDA_REQUIRE(given);
  *out = (general){.type = cudaGraphNodeTypeHost, .host = {given->fn, given->userData}};
  return cudaSuccess;
}

static cudaError_t of_record(general *out, cudaEvent_t event) {
  *out = (general){.type = cudaGraphNodeTypeEventRecord, .eventRecord = {event}};
  return cudaSuccess;
}

static cudaError_t of_wait(general *out, cudaEvent_t event) {
  *out = (general){.type = cudaGraphNodeTypeWaitEvent, .eventWait = {event}};
  return cudaSuccess;
}

static cudaError_t of_copy(general *out, const struct cudaMemcpy3DParms *given) {
  CUDA_REQUIRE(given);
  *out = (general){.type = cudaGraphNodeTypeMemcpy, .memcpy.copyParams = *given};
  return cudaSuccess;
}

static cudaError_t of_row(general *out, void *to, const void *from, size_t size,
                          enum cudaMemcpyKind kind) {
  struct cudaMemcpy3DParms copy = cuda_copy_2d(to, size, from, size, size, 1, kind);
  return of_copy(out, &copy);
}

static cudaError_t to_symbol(general *out, const void *symbol, const void *from, size_t size,
                             size_t offset, enum cudaMemcpyKind kind) {
  void *to;
  CUDA_TRY(cuda_symbol_part(symbol, offset, size, kind, cudaMemcpyHostToDevice, &to));
  return of_row(out, to, from, size, kind);
}

static cudaError_t from_symbol(general *out, void *to, const void *symbol, size_t size,
                               size_t offset, enum cudaMemcpyKind kind) {
  void *from;
  CUDA_TRY(cuda_symbol_part(symbol, offset, size, kind, cudaMemcpyDeviceToHost, &from));
  return of_row(out, to, from, size, kind);
}

/* `convert` fills `params` from the parameters that follow it. */
#define WITH_PARAMS(convert, call)                                                                 \
  ({                                                                                               \
    general params;                                                                                \
    (convert) ?: (call);                                                                           \
  })
#define NODE_CALLS(add_name, set_name, convert, ...)                                               \
  CUDA_FORWARD(GraphAdd##add_name, (NEW_NODE, size_t count, __VA_ARGS__),                          \
               WITH_PARAMS(convert, add(out_node, graph, after, count, &params)))                  \
  CUDA_FORWARD(Graph##set_name, (cudaGraphNode_t node, __VA_ARGS__),                               \
               WITH_PARAMS(convert, set(node, &params)))                                           \
  CUDA_FORWARD(GraphExec##set_name,                                                                \
               (cudaGraphExec_t executable, cudaGraphNode_t node, __VA_ARGS__),                    \
               WITH_PARAMS(convert, set_in(executable, node, &params)))

NODE_CALLS(KernelNode, KernelNodeSetParams, of_kernel(&params, given),
           const struct cudaKernelNodeParams *given)
NODE_CALLS(MemsetNode, MemsetNodeSetParams, of_set(&params, given),
           const struct cudaMemsetParams *given)
NODE_CALLS(HostNode, HostNodeSetParams, of_call(&params, given),
           const struct cudaHostNodeParams *given)
NODE_CALLS(EventRecordNode, EventRecordNodeSetEvent, of_record(&params, event), cudaEvent_t event)
NODE_CALLS(EventWaitNode, EventWaitNodeSetEvent, of_wait(&params, event), cudaEvent_t event)
NODE_CALLS(MemcpyNode, MemcpyNodeSetParams, of_copy(&params, given),
           const struct cudaMemcpy3DParms *given)
NODE_CALLS(MemcpyNode1D, MemcpyNodeSetParams1D, of_row(&params, to, from, size, kind), void *to,
           const void *from, size_t size, enum cudaMemcpyKind kind)
NODE_CALLS(MemcpyNodeToSymbol, MemcpyNodeSetParamsToSymbol,
           to_symbol(&params, symbol, from, size, offset, kind), const void *symbol,
           const void *from, size_t size, size_t offset, enum cudaMemcpyKind kind)
NODE_CALLS(MemcpyNodeFromSymbol, MemcpyNodeSetParamsFromSymbol,
           from_symbol(&params, to, symbol, size, offset, kind), void *to, const void *symbol,
           size_t size, size_t offset, enum cudaMemcpyKind kind)

CUDA_FORWARD(GraphAddEmptyNode, (NEW_NODE, size_t count),
             add(out_node, graph, after, count, &(general){.type = cudaGraphNodeTypeEmpty}))
CUDA_FORWARD(GraphAddChildGraphNode, (NEW_NODE, size_t count, cudaGraph_t child),
             add(out_node, graph, after, count,
                 &(general){.type = cudaGraphNodeTypeGraph, .graph = {child}}))
CUDA_FORWARD(GraphExecChildGraphNodeSetParams,
             (cudaGraphExec_t executable, cudaGraphNode_t node, cudaGraph_t child),
             set_in(executable, node, &(general){.type = cudaGraphNodeTypeGraph, .graph = {child}}))
CUDA_FORWARD(GraphAddMemFreeNode, (NEW_NODE, size_t count, void *address),
             add(out_node, graph, after, count,
                 &(general){.type = cudaGraphNodeTypeMemFree, .free = {address}}))

CUDA_CALL(GraphAddMemAllocNode, (NEW_NODE, size_t count, struct cudaMemAllocNodeParams *given),
          (out_node, graph, after, count, given)) {
  CUDA_REQUIRE(given);
  general params = {.type = cudaGraphNodeTypeMemAlloc,
                    .alloc = {given->poolProps, given->accessDescs, given->accessDescCount,
                              given->bytesize, NULL}};
  CUDA_TRY(add(out_node, graph, after, count, &params));
  given->dptr = params.alloc.dptr;
  return cudaSuccess;
}

/* --- Reading. */

CUDA_CALL(GraphNodeGetType, (cudaGraphNode_t node, enum cudaGraphNodeType *out_type),
          (node, out_type)) {
  CUDA_REQUIRE(out_type);
  CUDA_TRY(cuda_handle_check(node, CUDA_NODE));
  *out_type = node->task.params.type;
  return cudaSuccess;
}

static cudaError_t get(cudaGraphNode_t node, enum cudaGraphNodeType type, size_t offset,
                       size_t size, void *out) {
  CUDA_REQUIRE(out);
  CUDA_TRY(check_type(node, type));
  if (node->task.work.function)
    return cuda_fail(cudaErrorInvalidDeviceFunction, "the node is a call of a library");
  memcpy(out, (char *)&node->task.params + offset, size);
  return cudaSuccess;
}

#define GETTER(name, type, member, parameter)                                                      \
  CUDA_FORWARD(name, (cudaGraphNode_t node, parameter),                                            \
               get(node, cudaGraphNodeType##type, offsetof(general, member),                       \
                   sizeof((general){0}.member), out))
GETTER(GraphKernelNodeGetParams, Kernel, kernel, struct cudaKernelNodeParams *out)
GETTER(GraphMemcpyNodeGetParams, Memcpy, memcpy.copyParams, struct cudaMemcpy3DParms *out)
GETTER(GraphMemsetNodeGetParams, Memset, memset, struct cudaMemsetParams *out)
GETTER(GraphHostNodeGetParams, Host, host, struct cudaHostNodeParams *out)
GETTER(GraphEventRecordNodeGetEvent, EventRecord, eventRecord, cudaEvent_t *out)
GETTER(GraphEventWaitNodeGetEvent, WaitEvent, eventWait, cudaEvent_t *out)
GETTER(GraphChildGraphNodeGetGraph, Graph, graph, cudaGraph_t *out)
GETTER(GraphMemAllocNodeGetParams, MemAlloc, alloc, struct cudaMemAllocNodeParams *out)
GETTER(GraphMemFreeNodeGetParams, MemFree, free, void *out)

/* --- A kernel's attributes. */

CUDA_CALL(GraphKernelNodeGetAttribute,
          (cudaGraphNode_t node, cudaKernelNodeAttrID id, cudaKernelNodeAttrValue *out_value),
          (node, id, out_value)) {
  CUDA_REQUIRE(out_value && (unsigned)id <= cudaLaunchAttributePreferredSharedMemoryCarveout);
  CUDA_TRY(check_type(node, cudaGraphNodeTypeKernel));
  *out_value = cuda_attributes_get(&node->task.attributes, id);
  return cudaSuccess;
}

CUDA_CALL(GraphKernelNodeSetAttribute,
          (cudaGraphNode_t node, cudaKernelNodeAttrID id, const cudaKernelNodeAttrValue *value),
          (node, id, value)) {
  CUDA_REQUIRE(value && (unsigned)id <= cudaLaunchAttributePreferredSharedMemoryCarveout);
  CUDA_TRY(check_type(node, cudaGraphNodeTypeKernel));
  cuda_attributes_set(&node->task.attributes, id, value);
  return cudaSuccess;
}

CUDA_CALL(GraphKernelNodeCopyAttributes, (cudaGraphNode_t to, cudaGraphNode_t from), (to, from)) {
  CUDA_TRY(check_type(to, cudaGraphNodeTypeKernel));
  CUDA_TRY(check_type(from, cudaGraphNodeTypeKernel));
  cuda_attributes copy = cuda_attributes_copy(&from->task.attributes);
  free(to->task.attributes.items);
  to->task.attributes = copy;
  return cudaSuccess;
}
