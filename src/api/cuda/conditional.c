/* Conditional nodes. A condition is a word of device memory, whose address is its handle. When the
 * stream reaches the node, the host reads the word and runs the body that it chooses. */
#include "api/cuda/graph.h"
#include "api/cuda/graph_memory.h"
#include "api/cuda/handles.h"
#include "api/cuda/host_call.h"

CUDA_CALL(GraphConditionalHandleCreate,
          (cudaGraphConditionalHandle * out_handle, cudaGraph_t graph, unsigned first_value,
           unsigned flags),
          (out_handle, graph, first_value, flags)) {
  CUDA_REQUIRE(out_handle && flags <= cudaGraphCondAssignDefault);
  CUDA_TRY(cuda_handle_check(graph, CUDA_GRAPH));
  struct cuda_context *context;
  struct cuda_graph_memory *word;
  CUDA_TRY(cuda_context_current(&context));
  CUDA_TRY(cuda_graph_memory_create(context, sizeof first_value, &word));
  word->has_first_value = flags == cudaGraphCondAssignDefault;
  word->first_value = first_value;
  FERRY_PUSH(&graph->conditions, word);
  *out_handle = (uintptr_t)word->address;
  return cuda_error_of(ferry_memory_copy(word->address, &first_value, sizeof first_value, NULL));
}

cudaError_t cuda_conditions_reset(cudaGraph_t graph, struct ferry_queue *queue) {
  for (size_t i = 0; i < graph->conditions.count; i++) {
    const struct cuda_graph_memory *word = graph->conditions.items[i];
    struct ferry_fill fill = {.to = word->address,
                              .size = word->size,
                              .pattern = &word->first_value,
                              .pattern_size = word->size};
    if (word->has_first_value)
      CUDA_TRY(cuda_error_of(ferry_queue_fill(queue, &fill)));
  }
  return cudaSuccess;
}

/* Null if the value chooses none. */
static cudaGraph_t choose_body(const struct cudaConditionalNodeParams *node, unsigned value) {
  unsigned index = node->type == cudaGraphCondTypeSwitch ? value : !value;
  return index < node->size ? node->phGraph_out[index] : NULL;
}

/* The bodies' references keep them alive, whatever becomes of the executable graph. */
struct evaluation {
  struct cudaConditionalNodeParams node;
  cudaGraph_t bodies[];
};

static cudaError_t evaluate(void *evaluation, struct ferry_queue *queue) {
  const struct cudaConditionalNodeParams *node = &((struct evaluation *)evaluation)->node;
  do {
    unsigned value;
    CUDA_TRY(
        cuda_error_of(ferry_queue_copy(queue, &value, (void *)node->handle, sizeof value, NULL)));
    CUDA_TRY(cuda_error_of(ferry_queue_finish(queue)));
    cudaGraph_t body = choose_body(node, value);
    if (!body)
      break;
    CUDA_TRY(cuda_graph_run(body, queue));
  } while (node->type == cudaGraphCondTypeWhile);
  return cudaSuccess;
}

static void release(void *argument) {
  struct evaluation *evaluation = argument;
  for (unsigned i = 0; i < evaluation->node.size; i++)
    cuda_graph_release(evaluation->bodies[i]);
  free(evaluation);
}

cudaError_t cuda_conditional_run(const struct cuda_task *task, struct ferry_queue *queue) {
  const struct cudaConditionalNodeParams *node = &task->params.conditional;
  CUDA_REQUIRE(task->memory->address);
  struct evaluation *evaluation =
      ferry_alloc(1, sizeof *evaluation + node->size * sizeof(cudaGraph_t));
  evaluation->node = *node;
  evaluation->node.phGraph_out = evaluation->bodies;
  for (unsigned i = 0; i < node->size; i++) {
    evaluation->bodies[i] = node->phGraph_out[i];
    cuda_graph_retain(evaluation->bodies[i]);
  }
  return cuda_host_drive(queue, (struct cuda_driven_work){evaluate, release, evaluation,
                                                          "the body of a conditional node"});
}
