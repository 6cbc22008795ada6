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

ferry_status ferry_lower_choose_kernel(struct ferry_lowering *lowering) {
  for (size_t i = 0; i < lowering->kernels.count; i++) {
    struct ferry_kernel_plan *kernel = &lowering->kernels.items[i];
    if (lowering->kernel_name && strcmp(kernel->name, lowering->kernel_name) != 0)
      continue;
    lowering->kernel = kernel;
    lowering->entry = kernel->function;
    return NULL;
  }
  return ferry_fail(FERRY_NOT_FOUND, "there is no kernel %s", lowering->kernel_name ?: "at all");
}

/* A constant keeps its value for the optimiser to see. */
static void import_variable(LLVMValueRef variable) {
  bool fixed = LLVMIsGlobalConstant(variable) && ferry_value_is_local(variable);
  if (!fixed)
    LLVMSetInitializer(variable, NULL);
  LLVMSetLinkage(variable, fixed ? LLVMAvailableExternallyLinkage : LLVMExternalLinkage);
}

static void import_function(LLVMValueRef function) {
  ferry_delete_body(function);
  /* What it does depends on the thread that it is called for. */
  ferry_attribute_remove(function, "memory");
  ferry_attribute_remove(function, "speculatable");
}

/* Calls go on to a copy that can be inlined, and pointers lead to the module unit's function. */
static void import_address(struct ferry_lowering *lowering, LLVMValueRef function) {
  ferry_value_list calls = ferry_calls_of(function);
  FERRY_AUTO_FREE char *name = ferry_strdup(ferry_name_of(function));
  ferry_rename(function, "");
  LLVMReplaceAllUsesWith(function,
                         LLVMAddFunction(lowering->module, name, LLVMGlobalGetValueType(function)));
  for (size_t i = 0; i < calls.count; i++)
    LLVMSetOperand(calls.items[i], LLVMGetNumOperands(calls.items[i]) - 1, function);
  free(calls.items);
}

static void import_symbols(struct ferry_lowering *lowering, LLVMValueRef kernel) {
  struct ferry_graph graph = ferry_graph_build(lowering->module);
  for (size_t i = 0; i < lowering->symbols.count; i++) {
    LLVMValueRef global = ferry_find_global(lowering->module, lowering->symbols.items[i]);
    const struct ferry_graph_node *node = ferry_graph_node(&graph, global);
    if (!node)
      import_variable(global);
    else if (node->library || node->recursive)
      import_function(global);
    else if (global != kernel)
      import_address(lowering, global);
  }
  ferry_graph_free(&graph);
}

static void inline_everything(LLVMModuleRef module, LLVMValueRef kernel) {
  FERRY_EACH_FUNCTION (function, module) {
    if (LLVMIsDeclaration(function))
      continue;
    ferry_attribute_remove(function, "optnone");
    ferry_attribute_remove(function, "noinline");
    if (function == kernel)
      continue;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    ferry_attribute_add(function, LLVMAttributeFunctionIndex, "alwaysinline");
    ferry_value_list calls = ferry_calls_of(function);
    for (size_t i = 0; i < calls.count; i++)
      ferry_attribute_remove(calls.items[i], "noinline");
    free(calls.items);
  }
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

ferry_status ferry_lower_import_for_lanes(struct ferry_lowering *lowering) {
  FERRY_TRY(ferry_lower_choose_kernel(lowering));
  import_symbols(lowering, lowering->entry);
  return NULL;
}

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
