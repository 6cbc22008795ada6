/* The nodes and edges of graphs. */
#include "api/cuda/graph.h"
#include "api/cuda/graph_memory.h"
#include "api/cuda/handles.h"
#include "support/file.h"

#include <string.h>

cudaGraph_t cuda_graph_create(void) {
  cudaGraph_t graph = ferry_alloc(1, sizeof *graph);
  graph->references = 1;
  cuda_handle_add(graph, CUDA_GRAPH);
  return graph;
}

static void free_node(cudaGraphNode_t node) {
  cuda_handle_remove(node);
  cuda_task_free(&node->task);
  free(node->dependencies.items);
  free(node->dependents.items);
  free(node);
}

void cuda_graph_retain(cudaGraph_t graph) { graph->references++; }

void cuda_graph_release(cudaGraph_t graph) {
  if (--graph->references)
    return;
  cuda_handle_remove(graph);
  for (size_t i = 0; i < graph->nodes.count; i++)
    free_node(graph->nodes.items[i]);
  for (size_t i = 0; i < graph->holdings.count; i++)
    cuda_user_object_release(graph->holdings.items[i].object, graph->holdings.items[i].count);
  for (size_t i = 0; i < graph->conditions.count; i++)
    cuda_graph_memory_release(graph->conditions.items[i]);
  ferry_table_free(&graph->by_id);
  free(graph->nodes.items);
  free(graph->holdings.items);
  free(graph->conditions.items);
  free(graph->order);
  free((void *)graph->plan.steps);
  free(graph->plan_edges);
  free(graph);
}

bool cuda_nodes_have(const cuda_node_list *nodes, cudaGraphNode_t node) {
  for (size_t i = 0; i < nodes->count; i++)
    if (nodes->items[i] == node)
      return true;
  return false;
}

/* Keeps the order of the rest. */
static void remove_from(cuda_node_list *nodes, cudaGraphNode_t node) {
  size_t kept = 0;
  for (size_t i = 0; i < nodes->count; i++)
    if (nodes->items[i] != node)
      nodes->items[kept++] = nodes->items[i];
  nodes->count = kept;
}

static bool has_edge(cudaGraphNode_t from, cudaGraphNode_t to) {
  if (from->dependents.count < to->dependencies.count)
    return cuda_nodes_have(&from->dependents, to);
  return cuda_nodes_have(&to->dependencies, from);
}

static void add_edge(cudaGraphNode_t from, cudaGraphNode_t to) {
  FERRY_PUSH(&from->dependents, to);
  FERRY_PUSH(&to->dependencies, from);
}

static cudaGraphNode_t add_node(cudaGraph_t graph, uint64_t id, const struct cuda_task *kept) {
  cudaGraphNode_t node = ferry_alloc(1, sizeof *node);
  *node =
      (struct CUgraphNode_st){.graph = graph, .id = id, .index = graph->nodes.count, .task = *kept};
  FERRY_PUSH(&graph->nodes, node);
  ferry_table_put(&graph->by_id, &id, sizeof id, node);
  cuda_handle_add(node, CUDA_NODE);
  return node;
}

cudaGraphNode_t cuda_graph_add(cudaGraph_t graph, const cudaGraphNode_t *after, size_t count,
                               const struct cuda_task *kept) {
  static _Atomic uint64_t last_id;
  cudaGraphNode_t node = add_node(graph, ++last_id, kept);
  for (size_t i = 0; i < count; i++)
    if (!has_edge(after[i], node))
      add_edge(after[i], node);
  return node;
}

cudaError_t cuda_graph_check_nodes(cudaGraph_t graph, const cudaGraphNode_t *nodes, size_t count) {
  CUDA_TRY(cuda_handle_check(graph, CUDA_GRAPH));
  CUDA_REQUIRE(nodes || !count);
  for (size_t i = 0; i < count; i++) {
    CUDA_TRY(cuda_handle_check(nodes[i], CUDA_NODE));
    if (nodes[i]->graph != graph)
      return cuda_fail(cudaErrorInvalidValue, "the node %p is of another graph", (void *)nodes[i]);
  }
  return cudaSuccess;
}

static cudaError_t copy_contents(cudaGraph_t clone, cudaGraph_t original) {
  const cuda_node_list *nodes = &original->nodes;
  for (size_t i = 0; i < nodes->count; i++) {
    struct cuda_task kept;
    CUDA_TRY(cuda_task_keep(&nodes->items[i]->task, &kept));
    add_node(clone, nodes->items[i]->id, &kept);
  }
  for (size_t i = 0; i < nodes->count; i++) {
    const cuda_node_list *after = &nodes->items[i]->dependencies;
    for (size_t j = 0; j < after->count; j++)
      add_edge(clone->nodes.items[after->items[j]->index], clone->nodes.items[i]);
  }
  for (size_t i = 0; i < original->holdings.count; i++) {
    struct cuda_holding holding = original->holdings.items[i];
    cuda_user_object_retain(holding.object, holding.count);
    FERRY_PUSH(&clone->holdings, holding);
  }
  for (size_t i = 0; i < original->conditions.count; i++) {
    cuda_graph_memory_retain(original->conditions.items[i]);
    FERRY_PUSH(&clone->conditions, original->conditions.items[i]);
  }
  return cudaSuccess;
}

cudaError_t cuda_graph_make_body(cudaGraph_t original, cudaGraph_t *out_graph) {
  cudaGraph_t graph = cuda_graph_create();
  graph->is_owned = true;
  cudaError_t error = original ? copy_contents(graph, original) : cudaSuccess;
  if (error)
    cuda_graph_release(graph);
  else
    *out_graph = graph;
  return error;
}

cudaError_t cuda_graph_find_clone(cudaGraph_t graph, cudaGraphNode_t node,
                                  cudaGraphNode_t *out_clone) {
  CUDA_TRY(cuda_handle_check(node, CUDA_NODE));
  *out_clone = ferry_table_get(&graph->by_id, &node->id, sizeof node->id);
  if (!*out_clone)
    return cuda_fail(cudaErrorInvalidValue, "the graph has no copy of the node %p", (void *)node);
  return cudaSuccess;
}

bool cuda_graph_precedes(cudaGraph_t graph, const cuda_node_list *early,
                         const cuda_node_list *late) {
  if (!early->count)
    return true;
  FERRY_AUTO_FREE bool *reached = ferry_alloc(graph->nodes.count, sizeof *reached);
  cuda_node_list pending = {0};
  for (size_t i = 0; i < late->count; i++)
    FERRY_PUSH(&pending, late->items[i]);
  while (pending.count) {
    cudaGraphNode_t node = pending.items[--pending.count];
    for (size_t i = 0; !reached[node->index] && i < node->dependencies.count; i++)
      FERRY_PUSH(&pending, node->dependencies.items[i]);
    reached[node->index] = true;
  }
  free(pending.items);
  for (size_t i = 0; i < early->count; i++)
    if (!reached[early->items[i]->index])
      return false;
  return true;
}

CUDA_CALL(GraphCreate, (cudaGraph_t * out_graph, unsigned flags), (out_graph, flags)) {
  CUDA_REQUIRE(out_graph && flags == 0);
  *out_graph = cuda_graph_create();
  return cudaSuccess;
}

CUDA_CALL(GraphClone, (cudaGraph_t * out_clone, cudaGraph_t graph), (out_clone, graph)) {
  CUDA_REQUIRE(out_clone);
  CUDA_TRY(cuda_handle_check(graph, CUDA_GRAPH));
  CUDA_TRY(cuda_graph_make_body(graph, out_clone));
  (*out_clone)->is_owned = false;
  return cudaSuccess;
}

CUDA_CALL(GraphDestroy, (cudaGraph_t graph), (graph)) {
  CUDA_TRY(cuda_handle_check(graph, CUDA_GRAPH));
  if (graph->is_owned || graph->references > 1)
    return cuda_fail(cudaErrorIllegalState, "the graph belongs to a node, or is being captured");
  cuda_graph_release(graph);
  return cudaSuccess;
}

CUDA_CALL(GraphDestroyNode, (cudaGraphNode_t node), (node)) {
  CUDA_TRY(cuda_handle_check(node, CUDA_NODE));
  cudaGraph_t graph = node->graph;
  for (size_t i = 0; i < node->dependencies.count; i++)
    remove_from(&node->dependencies.items[i]->dependents, node);
  for (size_t i = 0; i < node->dependents.count; i++)
    remove_from(&node->dependents.items[i]->dependencies, node);
  remove_from(&graph->nodes, node);
  for (size_t i = node->index; i < graph->nodes.count; i++)
    graph->nodes.items[i]->index = i;
  ferry_table_remove(&graph->by_id, &node->id, sizeof node->id);
  free_node(node);
  return cudaSuccess;
}

CUDA_CALL(GraphNodeFindInClone,
          (cudaGraphNode_t * out_node, cudaGraphNode_t node, cudaGraph_t clone),
          (out_node, node, clone)) {
  CUDA_REQUIRE(out_node);
  CUDA_TRY(cuda_handle_check(clone, CUDA_GRAPH));
  return cuda_graph_find_clone(clone, node, out_node);
}

/* --- Edges. */

#define PAIRS cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to

CUDA_CALL(GraphAddDependencies, (PAIRS, size_t count), (graph, from, to, count)) {
  CUDA_TRY(cuda_graph_check_nodes(graph, from, count));
  CUDA_TRY(cuda_graph_check_nodes(graph, to, count));
  for (size_t i = 0; i < count; i++) {
    CUDA_REQUIRE(from[i] != to[i] && !has_edge(from[i], to[i]));
    add_edge(from[i], to[i]);
  }
  return cudaSuccess;
}

CUDA_FORWARD(GraphAddDependencies_v2, (PAIRS, const cudaGraphEdgeData *edges, size_t count),
             ((void)edges, do_GraphAddDependencies(graph, from, to, count)))

CUDA_CALL(GraphRemoveDependencies, (PAIRS, size_t count), (graph, from, to, count)) {
  CUDA_TRY(cuda_graph_check_nodes(graph, from, count));
  CUDA_TRY(cuda_graph_check_nodes(graph, to, count));
  for (size_t i = 0; i < count; i++) {
    CUDA_REQUIRE(has_edge(from[i], to[i]));
    remove_from(&from[i]->dependents, to[i]);
    remove_from(&to[i]->dependencies, from[i]);
  }
  return cudaSuccess;
}

CUDA_FORWARD(GraphRemoveDependencies_v2, (PAIRS, const cudaGraphEdgeData *edges, size_t count),
             ((void)edges, do_GraphRemoveDependencies(graph, from, to, count)))

/* --- Lists. With no array a call gives the count. With one, `*count` is its room, and entries past
 * the last are null. */

static cudaError_t give_nodes(const cuda_node_list *nodes, cudaGraphNode_t *out_nodes,
                              size_t *count) {
  CUDA_REQUIRE(count);
  for (size_t i = 0; out_nodes && i < *count; i++)
    out_nodes[i] = i < nodes->count ? nodes->items[i] : NULL;
  if (!out_nodes || *count > nodes->count)
    *count = nodes->count;
  return cudaSuccess;
}

#define NODES cudaGraphNode_t *out_nodes, size_t *count

CUDA_CALL(GraphGetNodes, (cudaGraph_t graph, NODES), (graph, out_nodes, count)) {
  CUDA_TRY(cuda_handle_check(graph, CUDA_GRAPH));
  return give_nodes(&graph->nodes, out_nodes, count);
}

CUDA_CALL(GraphNodeGetDependencies, (cudaGraphNode_t node, NODES), (node, out_nodes, count)) {
  CUDA_TRY(cuda_handle_check(node, CUDA_NODE));
  return give_nodes(&node->dependencies, out_nodes, count);
}

CUDA_CALL(GraphNodeGetDependentNodes, (cudaGraphNode_t node, NODES), (node, out_nodes, count)) {
  CUDA_TRY(cuda_handle_check(node, CUDA_NODE));
  return give_nodes(&node->dependents, out_nodes, count);
}

CUDA_CALL(GraphGetRootNodes, (cudaGraph_t graph, NODES), (graph, out_nodes, count)) {
  CUDA_TRY(cuda_handle_check(graph, CUDA_GRAPH));
  cuda_node_list roots = {0};
  for (size_t i = 0; i < graph->nodes.count; i++)
    if (!graph->nodes.items[i]->dependencies.count)
      FERRY_PUSH(&roots, graph->nodes.items[i]);
  cudaError_t error = give_nodes(&roots, out_nodes, count);
  free(roots.items);
  return error;
}

CUDA_CALL(GraphGetEdges,
          (cudaGraph_t graph, cudaGraphNode_t *out_from, cudaGraphNode_t *out_to, size_t *count),
          (graph, out_from, out_to, count)) {
  CUDA_REQUIRE(count && !out_from == !out_to);
  CUDA_TRY(cuda_handle_check(graph, CUDA_GRAPH));
  cuda_node_list from = {0}, to = {0};
  for (size_t i = 0; i < graph->nodes.count; i++) {
    cudaGraphNode_t node = graph->nodes.items[i];
    for (size_t j = 0; j < node->dependencies.count; j++) {
      FERRY_PUSH(&from, node->dependencies.items[j]);
      FERRY_PUSH(&to, node);
    }
  }
  give_nodes(&from, out_from, &(size_t){*count});
  give_nodes(&to, out_to, count);
  free(from.items);
  free(to.items);
  return cudaSuccess;
}

/* All edges are plain ones, whose data is zeros. */
static cudaError_t give_edge_data(cudaError_t error, cudaGraphEdgeData *out_edges,
                                  const void *out_nodes, const size_t *count) {
  if (!error && out_edges && out_nodes)
    memset(out_edges, 0, *count * sizeof *out_edges);
  return error;
}

#define NODES_AND_EDGES cudaGraphNode_t *out_nodes, cudaGraphEdgeData *out_edges, size_t *count
#define WITH_EDGES(call) give_edge_data(call, out_edges, out_nodes, count)
CUDA_FORWARD(GraphGetEdges_v2, (cudaGraph_t graph, cudaGraphNode_t *out_from, NODES_AND_EDGES),
             WITH_EDGES(do_GraphGetEdges(graph, out_from, out_nodes, count)))
CUDA_FORWARD(GraphNodeGetDependencies_v2, (cudaGraphNode_t node, NODES_AND_EDGES),
             WITH_EDGES(do_GraphNodeGetDependencies(node, out_nodes, count)))
CUDA_FORWARD(GraphNodeGetDependentNodes_v2, (cudaGraphNode_t node, NODES_AND_EDGES),
             WITH_EDGES(do_GraphNodeGetDependentNodes(node, out_nodes, count)))

/* Writes Graphviz's format, with the call that made each node as its label. */
CUDA_CALL(GraphDebugDotPrint, (cudaGraph_t graph, const char *path, unsigned flags),
          (graph, path, flags)) {
  (void)flags;
  CUDA_REQUIRE(path);
  CUDA_TRY(cuda_handle_check(graph, CUDA_GRAPH));
  struct ferry_buffer text = {0};
  ferry_buffer_printf(&text, "digraph {\n");
  for (size_t i = 0; i < graph->nodes.count; i++) {
    cudaGraphNode_t node = graph->nodes.items[i];
    ferry_buffer_printf(&text, "  %zu [label=\"%zu: %s\"];\n", i, i, node->task.origin.action);
    for (size_t j = 0; j < node->dependencies.count; j++)
      ferry_buffer_printf(&text, "  %zu -> %zu;\n", node->dependencies.items[j]->index, i);
  }
  ferry_buffer_printf(&text, "}\n");
  ferry_status status = ferry_file_write(path, text.data, text.size, 0666);
  ferry_buffer_free(&text);
  return status ? cuda_report(cudaErrorOperatingSystem, status) : cudaSuccess;
}
