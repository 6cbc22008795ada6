/* An indirect call runs for one lane after another, so its target cannot meet other threads or wait
 * for them. Each target that may do so gets a test and a direct call before the indirect one. */
#include "compiler/ir/graph.h"
#include "compiler/lanes/program.h"

#include <llvm-c/DebugInfo.h>

enum { MAX_TARGETS = 32 };

static void call_directly_first(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef target) {
  LLVMContextRef context = LLVMGetBuilderContext(builder);
  LLVMBasicBlockRef rest = LLVMGetInstructionParent(call);
  LLVMBasicBlockRef test = ferry_builder_split(builder, call);
  LLVMBasicBlockRef indirect = ferry_builder_split(builder, LLVMGetNextInstruction(call));
  LLVMBuildBr(builder, rest);
  LLVMBasicBlockRef direct = LLVMInsertBasicBlockInContext(context, indirect, "");

  LLVMPositionBuilderAtEnd(builder, test);
  LLVMValueRef is_target = LLVMBuildICmp(builder, LLVMIntEQ, LLVMGetCalledValue(call), target, "");
  LLVMBuildCondBr(builder, is_target, direct, indirect);

  LLVMPositionBuilderAtEnd(builder, direct);
  LLVMValueRef copy = LLVMInstructionClone(call);
  LLVMSetOperand(copy, LLVMGetNumOperands(copy) - 1, target);
  LLVMInsertIntoBuilder(builder, copy);
  LLVMInstructionSetDebugLoc(copy, LLVMInstructionGetDebugLoc(call));
  LLVMBuildBr(builder, rest);
  if (!LLVMGetFirstUse(call))
    return;
  LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(rest));
  LLVMValueRef result = LLVMBuildPhi(builder, LLVMTypeOf(call), "");
  LLVMReplaceAllUsesWith(call, result);
  LLVMAddIncoming(result, (LLVMValueRef[]){copy, call}, (LLVMBasicBlockRef[]){direct, indirect}, 2);
}

static const char *expose_call(struct ferry_lowering *lowering, const struct ferry_graph *graph,
                               LLVMValueRef call) {
  LLVMTypeRef type = LLVMGetCalledFunctionType(call);
  ferry_value_list targets = {0};
  bool exposable = true;
  for (size_t i = 0; i < graph->callees[0].count; i++) {
    const struct ferry_graph_node *node = &graph->nodes[graph->callees[0].items[i]];
    if (!node->user_effects || node->function == lowering->entry ||
        LLVMCountParams(node->function) != LLVMCountParamTypes(type))
      continue;
    /* Real programs call through pointers whose parameters have other types of the same size. */
    exposable &= LLVMGlobalGetValueType(node->function) == type;
    FERRY_PUSH(&targets, node->function);
  }
  exposable &= targets.count <= MAX_TARGETS;
  for (size_t i = 0; i < targets.count && exposable; i++)
    call_directly_first(lowering->builder, call, targets.items[i]);
  free((void *)targets.items);
  return exposable ? NULL : "it may synchronise inside an indirect call";
}

const char *lanes_expose_calls(struct ferry_lowering *lowering) {
  struct ferry_graph graph = ferry_graph_build(lowering->module);
  ferry_value_list calls = {0};
  ferry_index_list reached = ferry_graph_reach(&graph, lowering->entry);
  for (size_t i = 0; i < reached.count && graph.nodes[0].user_effects; i++) {
    const struct ferry_graph_node *node = &graph.nodes[reached.items[i]];
    if (node->function && node->user_effects)
      FERRY_EACH_INSTRUCTION (call, node->function)
        if (ferry_value_is_indirect_call(call))
          FERRY_PUSH(&calls, call);
  }
  const char *problem = NULL;
  for (size_t i = 0; i < calls.count && !problem; i++)
    problem = expose_call(lowering, &graph, calls.items[i]);
  free((void *)calls.items);
  free(reached.items);
  ferry_graph_free(&graph);
  return problem;
}
