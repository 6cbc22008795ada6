#include "compiler/openmp/graph.h"

#include <stdlib.h>
#include <string.h>

typedef FERRY_LIST(struct ferry_openmp_node *) node_list;

static struct ferry_openmp_node *node_of(struct ferry_openmp_graph *graph, LLVMValueRef function) {
  struct ferry_openmp_node *node =
      ferry_table_get(&graph->nodes, (void *)&function, sizeof function);
  if (!node) {
    node = ferry_alloc(1, sizeof *node);
    node->function = function;
    ferry_table_put(&graph->nodes, (void *)&function, sizeof function, node);
  }
  return node;
}

static void scan_instruction(struct ferry_openmp_graph *graph, struct ferry_openmp_node *node,
                             LLVMValueRef instruction) {
  bool starts_parallel = false;
  if (LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction)) {
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    while (LLVMIsAGlobalAlias(callee))
      callee = LLVMAliasGetAliasee(callee);
    if (!LLVMIsAFunction(callee))
      node->opaque = true;
    else if (LLVMIsDeclaration(callee))
      FERRY_PUSH(&node->outside_calls, instruction);
    starts_parallel = !strcmp(ferry_name_of(callee), FERRY_OPENMP_PARALLEL);
    if (starts_parallel && !LLVMIsAFunction(LLVMGetOperand(instruction, FERRY_PARALLEL_BODY)))
      node->opaque = true;
  }
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
    LLVMValueRef operand = LLVMGetOperand(instruction, i);
    while (LLVMIsAGlobalAlias(operand))
      operand = LLVMAliasGetAliasee(operand);
    if (LLVMIsAFunction(operand) && !LLVMIsDeclaration(operand))
      FERRY_PUSH(&node->edges,
                 (struct ferry_openmp_edge){node_of(graph, operand), starts_parallel});
  }
}

static void scan(struct ferry_openmp_graph *graph, struct ferry_openmp_node *node) {
  node->scanned = true;
  FERRY_EACH_INSTRUCTION (instruction, node->function)
    scan_instruction(graph, node, instruction);
}

static void reach(struct ferry_openmp_graph *graph, node_list *pending,
                  struct ferry_openmp_node *node, unsigned levels) {
  if (!node->levels)
    FERRY_PUSH(&graph->reached, node);
  if (levels & ~node->levels)
    FERRY_PUSH(pending, node);
  node->levels |= levels;
}

static bool is_used_elsewhere(struct ferry_openmp_graph *graph, LLVMValueRef function) {
  if (!ferry_value_is_local(function))
    return true;
  FERRY_EACH_USE (use, function) {
    LLVMValueRef user = LLVMGetUser(use);
    if (!LLVMIsAInstruction(user) || !node_of(graph, ferry_function_of(user))->levels)
      return true;
    /* Its address may be stored, and called by another kernel. */
    if (!LLVMIsACallInst(user))
      return true;
  }
  return false;
}

static void find_shared(struct ferry_openmp_graph *graph, node_list *pending) {
  for (size_t i = 1; i < graph->reached.count; i++) {
    struct ferry_openmp_node *node = graph->reached.items[i];
    if ((node->shared = is_used_elsewhere(graph, node->function)))
      FERRY_PUSH(pending, node);
  }
  while (pending->count) {
    struct ferry_openmp_node *node = pending->items[--pending->count];
    for (size_t i = 0; i < node->edges.count; i++) {
      struct ferry_openmp_node *to = node->edges.items[i].to;
      if (!to->shared)
        FERRY_PUSH(pending, to);
      to->shared = true;
    }
  }
}

void ferry_openmp_explore(struct ferry_openmp_graph *graph, LLVMValueRef kernel) {
  for (size_t i = 0; i < graph->reached.count; i++) {
    graph->reached.items[i]->levels = 0;
    graph->reached.items[i]->shared = false;
  }
  graph->reached.count = 0;

  node_list pending = {0};
  reach(graph, &pending, node_of(graph, kernel), FERRY_OUTSIDE_PARALLEL);
  while (pending.count) {
    struct ferry_openmp_node *node = pending.items[--pending.count];
    if (!node->scanned)
      scan(graph, node);
    for (size_t i = 0; i < node->edges.count; i++) {
      struct ferry_openmp_edge edge = node->edges.items[i];
      reach(graph, &pending, edge.to, edge.starts_parallel ? FERRY_INSIDE_PARALLEL : node->levels);
    }
  }
  find_shared(graph, &pending);
  free((void *)pending.items);
}

void ferry_openmp_graph_free(struct ferry_openmp_graph *graph) {
  for (size_t i = 0; i < graph->nodes.capacity; i++) {
    if (!graph->nodes.slots[i].key)
      continue;
    struct ferry_openmp_node *node = graph->nodes.slots[i].value;
    free(node->edges.items);
    free((void *)node->outside_calls.items);
    free(node);
  }
  ferry_table_free(&graph->nodes);
  free((void *)graph->reached.items);
}
