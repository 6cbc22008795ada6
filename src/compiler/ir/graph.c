#include "compiler/ir/graph.h"

#include "compiler/ir/simt.h"
#include "compiler/ir/values.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

static bool is_library(const char *name) {
  static const char *const names[] = {
      "printf", "vprintf", "fprintf", "vfprintf",      "puts",        "putchar",       "fputs",
      "fputc",  "fwrite",  "malloc",  "calloc",        "realloc",     "aligned_alloc", "free",
      "abort",  "exit",    "fflush",  "__assert_fail", "__assertfail"};
  for (size_t i = 0; i < FERRY_COUNT(names); i++) {
    const char *rest = ferry_after_prefix(name, names[i]);
    if (rest && (!*rest || strcmp(rest, FERRY_DEVICE_SUFFIX) == 0))
      return true;
  }
  return ferry_after_prefix(name, FERRY_ROUNDED_PREFIX);
}

static bool is_operation(LLVMValueRef function) {
  return LLVMIsDeclaration(function) &&
         (LLVMGetIntrinsicID(function) || ferry_after_prefix(ferry_name_of(function), "ferry."));
}

static bool is_address_taken(LLVMValueRef function) {
  FERRY_EACH_USE (use, function)
    if (!ferry_use_is_callee(use))
      return true;
  return false;
}

static unsigned own_effects(LLVMValueRef instruction) {
  switch (ferry_simt_op_of(instruction)) {
  case FERRY_SIMT_BARRIER:
  case FERRY_SIMT_BARRIER_COUNT:
  case FERRY_SIMT_BARRIER_NAMED:
  case FERRY_SIMT_BARRIER_NAMED_COUNT:
  case FERRY_SIMT_CLUSTER_ARRIVE:
  case FERRY_SIMT_CLUSTER_WAIT:
    return FERRY_MEETS;
  case FERRY_SIMT_WARP_SYNC:
  case FERRY_SIMT_BALLOT:
  case FERRY_SIMT_SHUFFLE:
  case FERRY_SIMT_MATCH:
  case FERRY_SIMT_REDUCE: {
    LLVMValueRef mask = LLVMGetOperand(instruction, 0);
    return FERRY_MEETS | (LLVMIsConstant(mask) && LLVMIsNull(mask) ? FERRY_CONVERGES : 0);
  }
  case FERRY_SIMT_SLEEP:
    return FERRY_SLEEPS | FERRY_POLLS;
  case FERRY_SIMT_WAIT:
    return FERRY_POLLS;
  case FERRY_SIMT_EXIT:
    return FERRY_MEETS;
  default:
    return 0;
  }
}

/* Null if the instruction calls no function. */
static struct ferry_graph_node *callee_node(const struct ferry_graph *graph,
                                            LLVMValueRef instruction) {
  if (!LLVMIsACallInst(instruction) || LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
    return NULL;
  LLVMValueRef callee = ferry_callee_of(instruction);
  return callee ? ferry_graph_node(graph, callee) : graph->nodes;
}

static void note_shared(struct ferry_graph_node *node, LLVMValueRef value) {
  if (ferry_simt_is_shared(value)) {
    if (!node->shared.count || node->shared.items[node->shared.count - 1] != value)
      FERRY_PUSH(&node->shared, value);
  } else if (LLVMIsAInstruction(value) || (LLVMIsAConstant(value) && !LLVMIsAGlobalValue(value))) {
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
      if (LLVMIsAConstant(LLVMGetOperand(value, i)))
        note_shared(node, LLVMGetOperand(value, i));
  }
}

static void describe(struct ferry_graph *graph, size_t index) {
  struct ferry_graph_node *node = &graph->nodes[index];
  node->library = is_library(ferry_name_of(node->function));
  node->address_taken = is_address_taken(node->function);
  if (node->address_taken)
    FERRY_PUSH(&graph->callees[0], index);
  if (LLVMIsDeclaration(node->function))
    node->effects = FERRY_MEETS | FERRY_CONVERGES | FERRY_POLLS | FERRY_SLEEPS;
  FERRY_EACH_INSTRUCTION (instruction, node->function) {
    node->size++;
    node->effects |= own_effects(instruction);
    note_shared(node, instruction);
    struct ferry_graph_node *callee = callee_node(graph, instruction);
    if (callee)
      FERRY_PUSH(&graph->callees[index], callee - graph->nodes);
  }
  node->user_effects = node->effects;
}

static void summarise(struct ferry_graph *graph, const size_t *members, size_t count) {
  unsigned effects = 0, user_effects = 0;
  bool cyclic = count > 1 || ferry_index_list_has(&graph->callees[*members], *members);
  for (size_t i = 0; i < count; i++) {
    const struct ferry_graph_node *node = &graph->nodes[members[i]];
    const ferry_index_list *callees = &graph->callees[members[i]];
    effects |= node->effects;
    user_effects |= node->library ? 0 : node->user_effects;
    for (size_t j = 0; j < callees->count; j++) {
      const struct ferry_graph_node *callee = &graph->nodes[callees->items[j]];
      effects |= callee->effects;
      user_effects |= node->library || callee->library ? 0 : callee->user_effects;
    }
  }
  for (size_t i = 0; i < count; i++) {
    struct ferry_graph_node *node = &graph->nodes[members[i]];
    const ferry_index_list *callees = &graph->callees[members[i]];
    for (size_t j = 0; j < callees->count; j++)
      node->size = FERRY_MIN(node->size + graph->nodes[callees->items[j]].size, UINT32_MAX);
    if (cyclic || node->library || !node->function)
      node->size = 0;
    node->recursive = cyclic;
    node->effects = effects;
    node->user_effects = node->library ? 0 : user_effects;
  }
}

struct ferry_graph ferry_graph_build(LLVMModuleRef module) {
  struct ferry_graph graph = {.count = 1};
  FERRY_EACH_FUNCTION (function, module)
    graph.count += !is_operation(function);
  graph.nodes = ferry_alloc(graph.count, sizeof *graph.nodes);
  graph.callees = ferry_alloc(graph.count, sizeof *graph.callees);
  FERRY_AUTO_FREE size_t *all = ferry_alloc(graph.count, sizeof *all);
  FERRY_AUTO_FREE size_t *scratch = ferry_alloc(graph.count, sizeof *scratch);
  size_t index = 0;
  FERRY_EACH_FUNCTION (function, module)
    if (!is_operation(function)) {
      index++;
      all[index] = index;
      graph.nodes[index].function = function;
      ferry_table_put(&graph.indices, &function, sizeof function, &graph.nodes[index]);
    }
  for (size_t i = 1; i < graph.count; i++)
    describe(&graph, i);

  struct ferry_components found = ferry_components_find(graph.callees, all, graph.count, scratch);
  for (size_t i = 0, start = 0; i < found.ends.count; start = found.ends.items[i++])
    summarise(&graph, found.nodes.items + start, found.ends.items[i] - start);
  ferry_components_free(&found);
  return graph;
}

void ferry_graph_free(struct ferry_graph *graph) {
  for (size_t i = 0; i < graph->count; i++) {
    free(graph->nodes[i].shared.items);
    free(graph->callees[i].items);
  }
  free(graph->nodes);
  free(graph->callees);
  ferry_table_free(&graph->indices);
}

struct ferry_graph_node *ferry_graph_node(const struct ferry_graph *graph, LLVMValueRef function) {
  return ferry_table_get(&graph->indices, &function, sizeof function);
}

unsigned ferry_graph_effects(const struct ferry_graph *graph, LLVMValueRef instruction) {
  const struct ferry_graph_node *callee = callee_node(graph, instruction);
  return callee ? callee->effects : own_effects(instruction);
}

ferry_index_list ferry_graph_reach(const struct ferry_graph *graph, LLVMValueRef function) {
  ferry_index_list reached = {0};
  FERRY_AUTO_FREE bool *seen = ferry_alloc(graph->count, sizeof *seen);
  FERRY_PUSH(&reached, ferry_graph_node(graph, function) - graph->nodes);
  seen[reached.items[0]] = true;
  for (size_t i = 0; i < reached.count; i++) {
    const ferry_index_list *callees = &graph->callees[reached.items[i]];
    for (size_t j = 0; j < callees->count; j++)
      if (!seen[callees->items[j]]) {
        seen[callees->items[j]] = true;
        FERRY_PUSH(&reached, callees->items[j]);
      }
  }
  return reached;
}
