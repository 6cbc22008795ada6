/* Works out where the shared variables lie, and what a launch must know of each kernel. */
#include "abi/checked.h"
#include "compiler/ir/graph.h"
#include "compiler/simt/lowering.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

struct shared_variable {
  LLVMValueRef value;
  ferry_index_list kernels;                   /* that reach it */
  const struct ferry_outline_symbol *in_core; /* which has its offset */
};

static void note_kernel(struct ferry_table *by_value, LLVMValueRef value, size_t kernel) {
  struct shared_variable *variable = ferry_table_get(by_value, &value, sizeof value);
  ferry_index_list *kernels = &variable->kernels;
  if (!kernels->count || kernels->items[kernels->count - 1] != kernel)
    FERRY_PUSH(kernels, kernel);
}

static int core_and_most_used_first(const void *left, const void *right) {
  const struct shared_variable *a = left, *b = right;
  if (!a->in_core != !b->in_core)
    return a->in_core ? -1 : 1;
  if (a->kernels.count != b->kernels.count)
    return a->kernels.count > b->kernels.count ? -1 : 1;
  return strcmp(ferry_name_of(a->value), ferry_name_of(b->value));
}

/* A variable has one offset in all kernels, past whatever any of them has placed so far. */
static void place(struct ferry_lowering *lowering, const struct shared_variable *variable) {
  size_t size = LLVMABISizeOfType(lowering->gpu_layout, LLVMGlobalGetValueType(variable->value));
  size_t alignment = LLVMGetAlignment(variable->value), offset = 0;
  for (size_t i = 0; i < variable->kernels.count; i++)
    offset = FERRY_MAX(offset, lowering->kernels.items[variable->kernels.items[i]].dynamic_offset);
  size_t gap = lowering->observer & FERRY_CHECKER ? FERRY_RED_ZONE : 0;
  /* Arrays start on a cache line, so that vector accesses do not straddle two. */
  offset = ferry_round_up(offset, size >= 256 ? FERRY_MAX(alignment, 64) : alignment);
  if (variable->in_core)
    offset = variable->in_core->offset;
  size_t end = FERRY_MIN(offset + size + gap, UINT32_MAX / 2);
  for (size_t i = 0; i < variable->kernels.count; i++) {
    struct ferry_kernel_plan *kernel = &lowering->kernels.items[variable->kernels.items[i]];
    kernel->dynamic_offset = FERRY_MAX(kernel->dynamic_offset, end);
  }
  const char *name = ferry_name_of(variable->value);
  ferry_table_put(&lowering->shared_offsets, name, strlen(name), (void *)(offset + 1));
}

static void lay_out_shared(struct ferry_lowering *lowering, const struct ferry_graph *graph) {
  FERRY_LIST(struct shared_variable) variables = {0};
  struct ferry_table by_value = {0};
  FERRY_EACH_VARIABLE (value, lowering->module)
    if (ferry_simt_is_shared(value))
      FERRY_PUSH(&variables,
                 (struct shared_variable){.value = value,
                                          .in_core = ferry_lower_core_symbol(lowering, value)});
  if (!variables.count)
    return;
  for (size_t i = 0; i < variables.count; i++)
    ferry_table_put(&by_value, &variables.items[i].value, sizeof(LLVMValueRef),
                    &variables.items[i]);
  for (size_t kernel = 0; kernel < lowering->kernels.count; kernel++) {
    ferry_index_list reached = ferry_graph_reach(graph, lowering->kernels.items[kernel].function);
    for (size_t i = 0; i < reached.count; i++) {
      const ferry_value_list *named = &graph->nodes[reached.items[i]].shared;
      for (size_t j = 0; j < named->count; j++)
        note_kernel(&by_value, named->items[j], kernel);
    }
    free(reached.items);
  }
  qsort(variables.items, variables.count, sizeof *variables.items, core_and_most_used_first);
  for (size_t i = 0; i < variables.count; i++) {
    if (strcmp(ferry_name_of(variables.items[i].value), FERRY_DYNAMIC_SHARED) != 0)
      place(lowering, &variables.items[i]);
    free(variables.items[i].kernels.items);
  }
  free(variables.items);
  ferry_table_free(&by_value);
}

static void finish_plan(struct ferry_kernel_plan *kernel, const struct ferry_graph *graph) {
  const struct ferry_graph_node *node = ferry_graph_node(graph, kernel->function);
  kernel->dynamic_offset = ferry_round_up(kernel->dynamic_offset, 1024);
  kernel->flags = node->user_effects & FERRY_POLLS ? FERRY_KERNEL_POLLS : 0;
}

static bool names_shared(LLVMValueRef constant) {
  if (LLVMIsAGlobalValue(constant))
    return ferry_simt_is_shared(constant);
  for (int i = 0; LLVMIsAConstant(constant) && i < LLVMGetNumOperands(constant); i++)
    if (names_shared(LLVMGetOperand(constant, i)))
      return true;
  return false;
}

static ferry_status check_initial_values(LLVMModuleRef module) {
  FERRY_EACH_VARIABLE (variable, module)
    if (!LLVMIsDeclaration(variable) && names_shared(LLVMGetInitializer(variable)))
      return ferry_fail(FERRY_COMPILE,
                        "the initial value of %s is the address of a shared variable, which "
                        "differs from block to block",
                        ferry_name_of(variable));
  return NULL;
}

ferry_status ferry_lower_plan(struct ferry_lowering *lowering) {
  struct ferry_graph graph = ferry_graph_build(lowering->module);
  lay_out_shared(lowering, &graph);
  for (size_t i = 0; i < lowering->kernels.count; i++)
    finish_plan(&lowering->kernels.items[i], &graph);
  ferry_graph_free(&graph);
  return check_initial_values(lowering->module);
}
