/* Graphs of tasks. As in CUDA, only one thread at a time may use a graph. */
#pragma once

#include "api/cuda/stream.h"

struct CUgraphNode_st {
  cudaGraph_t graph;
  uint64_t id;  /* the same in the graph's clones */
  size_t index; /* in the graph's `nodes` */
  cuda_node_list dependencies, dependents;
  struct cuda_task task;
  bool disabled;
};

/* A graph's references to one user object. */
struct cuda_holding {
  cudaUserObject_t object;
  unsigned count;
};

struct CUgraph_st {
  _Atomic size_t references;
  bool is_owned;        /* by a node or an executable graph, so the program cannot destroy it */
  cuda_node_list nodes; /* in the order in which they were added */
  struct ferry_table by_id;
  FERRY_LIST(struct cuda_holding) holdings;
  FERRY_LIST(struct cuda_graph_memory *) conditions;
  /* Only in an executable graph: its nodes in an order in which they can run. */
  cudaGraphNode_t *order;
  struct ferry_graph plan;
  size_t *plan_edges;
};

/* graph.c */
cudaGraph_t cuda_graph_create(void);
/* A clone of `original`, or with null an empty graph, that is owned. */
cudaError_t cuda_graph_make_body(cudaGraph_t original, cudaGraph_t *out_graph);
void cuda_graph_retain(cudaGraph_t graph);
void cuda_graph_release(cudaGraph_t graph);
/* Fails unless `graph` is a graph and all the nodes are its own. */
cudaError_t cuda_graph_check_nodes(cudaGraph_t graph, const cudaGraphNode_t *nodes, size_t count);
/* Takes over a kept task. Edges have no data: one that would let a kernel start early is made a
 * plain one, which is always right. */
cudaGraphNode_t cuda_graph_add(cudaGraph_t graph, const cudaGraphNode_t *after, size_t count,
                               const struct cuda_task *kept);
/* The node of `graph` that was cloned from `node`. */
cudaError_t cuda_graph_find_clone(cudaGraph_t graph, cudaGraphNode_t node,
                                  cudaGraphNode_t *out_clone);
/* Whether each node of `early` is in `late`, or comes before one that is. */
bool cuda_graph_precedes(cudaGraph_t graph, const cuda_node_list *early,
                         const cuda_node_list *late);
bool cuda_nodes_have(const cuda_node_list *nodes, cudaGraphNode_t node);

/* executable.c */
/* The executable graph's own copy of `node`. */
cudaError_t cuda_executable_node(cudaGraphExec_t executable, cudaGraphNode_t node,
                                 cudaGraphNode_t *out_node);
/* Gives a graph, and those inside it, the order in which cuda_graph_run adds its nodes. */
cudaError_t cuda_graph_plan(cudaGraph_t graph);
/* Fails, and says where, unless `graph` differs from `old` only as an update allows. */
cudaError_t cuda_graph_check_update(cudaGraph_t old, cudaGraph_t graph,
                                    cudaGraphExecUpdateResultInfo *out_result);
cudaError_t cuda_graph_run(cudaGraph_t graph, struct ferry_queue *queue);

/* conditional.c */
cudaError_t cuda_conditional_run(const struct cuda_task *task, struct ferry_queue *queue);
/* Gives the graph's conditions the values that they have at its start. */
cudaError_t cuda_conditions_reset(cudaGraph_t graph, struct ferry_queue *queue);

/* user_object.c */
void cuda_user_object_retain(cudaUserObject_t object, unsigned count);
void cuda_user_object_release(cudaUserObject_t object, unsigned count);
