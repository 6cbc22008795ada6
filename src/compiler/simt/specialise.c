/* Leaves the code of one thread of one kernel, for one block shape, with all calls inlined. */
#include "compiler/ir/graph.h"
#include "compiler/simt/lowering.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* Folds what a known block shape makes constant, and sees through what has been inlined. */
#define SIMPLIFY                                                                                   \
  "always-inline,globaldce,function(sroa,early-cse<memssa>,simplifycfg,"                           \
  "instcombine<no-verify-fixpoint>,correlated-propagation,loop-mssa(licm),gvn,"                    \
  "instcombine<no-verify-fixpoint>,adce,simplifycfg)"

static void inline_everything(LLVMModuleRef module, LLVMValueRef kernel) {
  struct ferry_graph graph = ferry_graph_build(module);
  FERRY_EACH_FUNCTION (function, module) {
    if (LLVMIsDeclaration(function))
      continue;
    const struct ferry_graph_node *node = ferry_graph_node(&graph, function);
    if (node->library || node->recursive) {
      ferry_attribute_remove(function, "alwaysinline");
      ferry_attribute_remove(function, "memory");
      ferry_attribute_remove(function, "speculatable");
      ferry_attribute_add(function, LLVMAttributeFunctionIndex, "noinline");
      continue;
    }
    ferry_attribute_remove(function, "optnone");
    ferry_attribute_remove(function, "noinline");
    if (function == kernel)
      continue;
    ferry_attribute_add(function, LLVMAttributeFunctionIndex, "alwaysinline");
    ferry_value_list calls = ferry_calls_of(function);
    for (size_t i = 0; i < calls.count; i++)
      ferry_attribute_remove(calls.items[i], "noinline");
    free(calls.items);
  }
  ferry_graph_free(&graph);
}

static void fold_shape(struct ferry_lowering *lowering, enum ferry_simt_op op,
                       const uint32_t block[3]) {
  ferry_value_list calls = ferry_calls_of(ferry_simt_find(lowering->module, op));
  for (size_t i = 0; i < calls.count; i++) {
    LLVMValueRef call = calls.items[i];
    uint32_t size = block[LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0))];
    if (op == FERRY_SIMT_BLOCK_SIZE || size == 1) {
      ferry_replace(call,
                    LLVMConstInt(lowering->i32, op == FERRY_SIMT_BLOCK_SIZE ? size : 0, false));
      continue;
    }
    LLVMMetadataRef range[] = {LLVMValueAsMetadata(LLVMConstNull(lowering->i32)),
                               LLVMValueAsMetadata(LLVMConstInt(lowering->i32, size, false))};
    LLVMSetMetadata(
        call, ferry_metadata_kind(call, "range"),
        LLVMMetadataAsValue(lowering->context, LLVMMDNodeInContext2(lowering->context, range, 2)));
  }
  free(calls.items);
}

/* In a block of one thread there is nobody to meet. */
static void fold_meetings(struct ferry_lowering *lowering, LLVMValueRef function) {
  LLVMBuilderRef builder = lowering->builder;
  FERRY_EACH_INSTRUCTION (call, function) {
    enum ferry_simt_op op = ferry_simt_op_of(call);
    if (op != FERRY_SIMT_NONE)
      LLVMPositionBuilderBefore(builder, call);
    if (op == FERRY_SIMT_BARRIER || op == FERRY_SIMT_WARP_SYNC)
      ferry_replace(call, NULL);
    else if (op == FERRY_SIMT_BARRIER_COUNT || op == FERRY_SIMT_BALLOT)
      ferry_replace(call, LLVMBuildZExt(builder, LLVMGetOperand(call, op == FERRY_SIMT_BALLOT),
                                        LLVMTypeOf(call), ""));
    else if (op == FERRY_SIMT_MATCH)
      ferry_replace(call, LLVMConstInt(lowering->i64, 1, false));
    else if (op == FERRY_SIMT_REDUCE)
      ferry_replace(call, LLVMGetOperand(call, 1));
    else if (op == FERRY_SIMT_SHUFFLE)
      ferry_replace(call,
                    LLVMBuildSelect(builder, LLVMBuildIsNull(builder, LLVMGetOperand(call, 2), ""),
                                    LLVMGetOperand(call, 1), LLVMConstNull(lowering->i32), ""));
  }
}

/* The kernel that calls main has no debug information, so it would lose main's by inlining it. */
static LLVMMetadataRef scope_to_inherit(LLVMValueRef kernel) {
  if (LLVMGetSubprogram(kernel))
    return NULL;
  FERRY_EACH_INSTRUCTION (call, kernel)
    if (ferry_callee_of(call) && LLVMGetSubprogram(ferry_callee_of(call)))
      return LLVMGetSubprogram(ferry_callee_of(call));
  return NULL;
}

/* That is sound only if no other function has brought source lines along. */
static void inherit_scope(LLVMModuleRef module, LLVMValueRef kernel, LLVMMetadataRef scope) {
  LLVMSetSubprogram(kernel, scope);
  ferry_status unsound = ferry_module_verify(module);
  if (unsound)
    LLVMGlobalClearMetadata(kernel);
  ferry_status_free(unsound);
}

static bool is_one_thread(const uint32_t block[3]) { return block[0] * block[1] * block[2] == 1; }

ferry_status ferry_lower_specialise(struct ferry_lowering *lowering) {
  const struct ferry_kernel_plan *kernel = lowering->kernel;
  const uint32_t *block = lowering->block;
  inline_everything(lowering->module, kernel->function);
  fold_shape(lowering, FERRY_SIMT_BLOCK_SIZE, block);
  fold_shape(lowering, FERRY_SIMT_THREAD_ID, block);
  if (is_one_thread(block))
    FERRY_EACH_FUNCTION (function, lowering->module)
      fold_meetings(lowering, function);
  LLVMMetadataRef scope = scope_to_inherit(kernel->function);
  FERRY_TRY(ferry_module_run(lowering->module, lowering->machine, "globaldce," SIMPLIFY));
  if (scope)
    inherit_scope(lowering->module, kernel->function, scope);
  return NULL;
}
