/* Leaves the code of one thread of one kernel, for one block shape, with most calls inlined. */
#include "compiler/ir/graph.h"
#include "compiler/lanes/program.h"

#include <llvm-c/DebugInfo.h>

/* In instructions. Past the first, functions above the second are called and not copied. */
enum { LARGEST_KERNEL = 60000, SMALL_FUNCTION = 400 };
/* Past this, calling the routines of matrix products saves much more time than it costs. */
enum { LARGEST_WITH_ROUTINES = 20000 };

/* Folds what a known block shape makes constant, and sees through what has been inlined. Removing
 * partial redundancy would turn uniform values into phis, which vary after a divergent branch.
 * The shape also bounds a loop such as `for (x = threadIdx.x; x < 20; x += 16)`. Once that is
 * unrolled, the lanes that take each turn are known. */
static const char simplify[] =
    "sroa,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,correlated-propagation,"
    "loop-mssa(licm),loop-unroll<O2;no-partial;no-runtime;no-peeling;upperbound>,gvn<no-pre>,"
    "instcombine<no-verify-fixpoint>,adce,simplifycfg";

enum treatment { UNSEEN, INLINED, VECTOR_FORM, ROUTINE, EACH_LANE };

struct inlining {
  struct ferry_graph graph;
  enum treatment *treatments; /* by node */
  size_t *call_counts;        /* by node */
  bool one_thread, too_large, calls_routines;
};

static enum treatment treatment_of(const struct inlining *inlining, size_t index) {
  const struct ferry_graph_node *node = &inlining->graph.nodes[index];
  if (!node->function || node->library || LLVMIsDeclaration(node->function))
    return EACH_LANE;
  if (inlining->calls_routines && ferry_attribute_text(node->function, FERRY_ROUTINE_KEY))
    return ROUTINE;
  /* Scalar code must not call a function that is being made into a vector form. */
  bool may_call_vector_form = node->user_effects || inlining->too_large;
  if (node->recursive)
    return may_call_vector_form && !inlining->one_thread ? VECTOR_FORM : EACH_LANE;
  bool is_worth_sharing = node->size > SMALL_FUNCTION && inlining->call_counts[index] > 1;
  return inlining->too_large && is_worth_sharing ? VECTOR_FORM : INLINED;
}

/* Gives each function that runs as vector code a treatment, and returns about how many instructions
 * that code will have. */
static size_t treat_callees(struct inlining *inlining, size_t entry) {
  const struct ferry_graph *graph = &inlining->graph;
  ferry_index_list open = {0};
  size_t size = ferry_function_size(graph->nodes[entry].function);
  FERRY_PUSH(&open, entry);
  while (open.count) {
    size_t caller = open.items[--open.count];
    bool is_counted =
        inlining->treatments[caller] == INLINED && graph->nodes[caller].size <= SMALL_FUNCTION;
    for (size_t i = 0; i < graph->callees[caller].count; i++) {
      size_t index = graph->callees[caller].items[i];
      const struct ferry_graph_node *callee = &graph->nodes[index];
      enum treatment treatment = treatment_of(inlining, index);
      bool is_small = treatment == INLINED && callee->size <= SMALL_FUNCTION;
      if (is_small && !is_counted)
        size += callee->size;
      if (inlining->treatments[index] != UNSEEN)
        continue;
      inlining->treatments[index] = treatment;
      if (treatment == EACH_LANE)
        continue;
      size += is_small ? 0 : ferry_function_size(callee->function);
      FERRY_PUSH(&open, index);
    }
  }
  free(open.items);
  return size;
}

static void apply_treatment(LLVMValueRef function, enum treatment treatment) {
  if (treatment == UNSEEN || treatment == EACH_LANE)
    return;
  ferry_attribute_remove(function, "optnone");
  ferry_attribute_remove(function, "noinline");
  ferry_attribute_remove(function, "alwaysinline");
  if (treatment == INLINED)
    ferry_attribute_add(function, LLVMAttributeFunctionIndex, "alwaysinline");
  else
    ferry_attribute_set_text(function, LANES_VECTOR_FORM_KEY, "");
  if (treatment == ROUTINE)
    ferry_attribute_set_text(function, LANES_ROUTINE_KEY, "");
  ferry_value_list calls = ferry_calls_of(function);
  for (size_t i = 0; i < calls.count; i++)
    ferry_attribute_remove(calls.items[i], treatment == INLINED ? "noinline" : "alwaysinline");
  free((void *)calls.items);
}

const char *lanes_choose_inlining(struct ferry_lowering *lowering) {
  struct ferry_graph graph = ferry_graph_build(lowering->module);
  size_t entry = ferry_graph_node(&graph, lowering->entry) - graph.nodes;
  FERRY_AUTO_FREE enum treatment *treatments = ferry_alloc(graph.count, sizeof *treatments);
  FERRY_AUTO_FREE size_t *call_counts = ferry_alloc(graph.count, sizeof *call_counts);
  for (size_t i = 1; i < graph.count; i++)
    for (size_t j = 0; j < graph.callees[i].count; j++)
      call_counts[graph.callees[i].items[j]]++;
  struct inlining inlining = {graph, treatments, call_counts,
                              .one_thread = lanes_block_threads(lowering) == 1,
                              .too_large = graph.nodes[entry].size > LARGEST_KERNEL};
  inlining.calls_routines = !inlining.one_thread && graph.nodes[entry].size > LARGEST_WITH_ROUTINES;
  const char *problem = NULL;
  if (treat_callees(&inlining, entry) > LARGEST_KERNEL ||
      (inlining.too_large && inlining.one_thread))
    problem = "it is too large";
  for (size_t i = 1; i < graph.count && !problem; i++) {
    if (treatments[i] == EACH_LANE && graph.nodes[i].user_effects && !inlining.one_thread)
      problem = "it may synchronise inside a call whose code is unknown";
    apply_treatment(graph.nodes[i].function, treatments[i]);
  }
  ferry_graph_free(&graph);
  return problem;
}

static void fold_shape(struct ferry_lowering *lowering, enum ferry_simt_op op) {
  ferry_value_list calls = ferry_calls_of(ferry_simt_find(lowering->module, op));
  for (size_t i = 0; i < calls.count; i++) {
    LLVMValueRef call = calls.items[i];
    uint32_t size = lowering->block[LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0))];
    LLVMValueRef zero = LLVMConstNull(lowering->i32);
    LLVMValueRef limit = LLVMConstInt(lowering->i32, size, false);
    if (op == FERRY_SIMT_BLOCK_SIZE) {
      ferry_replace(call, limit);
    } else if (size == 1) {
      ferry_replace(call, zero);
    } else {
      LLVMMetadataRef ends[] = {LLVMValueAsMetadata(zero), LLVMValueAsMetadata(limit)};
      LLVMMetadataRef range = LLVMMDNodeInContext2(lowering->context, ends, 2);
      LLVMSetMetadata(call, ferry_metadata_kind(call, "range"),
                      LLVMMetadataAsValue(lowering->context, range));
    }
  }
  free((void *)calls.items);
}

/* In a block of one thread there is nobody to meet. */
static void fold_meeting(struct ferry_lowering *lowering, LLVMValueRef call) {
  LLVMBuilderRef builder = lowering->builder;
  LLVMPositionBuilderBefore(builder, call);
  switch (ferry_simt_op_of(call)) {
  case FERRY_SIMT_BARRIER:
  case FERRY_SIMT_WARP_SYNC:
    ferry_replace(call, NULL);
    break;
  case FERRY_SIMT_BARRIER_COUNT:
    ferry_replace(call, LLVMBuildZExt(builder, LLVMGetOperand(call, 0), LLVMTypeOf(call), ""));
    break;
  case FERRY_SIMT_BALLOT:
    ferry_replace(call, LLVMBuildZExt(builder, LLVMGetOperand(call, 1), LLVMTypeOf(call), ""));
    break;
  case FERRY_SIMT_MATCH:
    ferry_replace(call, LLVMConstInt(lowering->i64, 1, false));
    break;
  case FERRY_SIMT_REDUCE:
    ferry_replace(call, LLVMGetOperand(call, 1));
    break;
  case FERRY_SIMT_SHUFFLE: {
    LLVMValueRef from_itself = LLVMBuildIsNull(builder, LLVMGetOperand(call, 2), "");
    ferry_replace(call, LLVMBuildSelect(builder, from_itself, LLVMGetOperand(call, 1),
                                        LLVMConstNull(lowering->i32), ""));
    break;
  }
  default:
    break;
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

ferry_status lanes_specialise(struct ferry_lowering *lowering) {
  ferry_attribute_remove(lowering->entry, "optnone");
  ferry_attribute_remove(lowering->entry, "noinline");
  fold_shape(lowering, FERRY_SIMT_BLOCK_SIZE);
  fold_shape(lowering, FERRY_SIMT_THREAD_ID);
  if (lanes_block_threads(lowering) == 1)
    FERRY_EACH_FUNCTION (function, lowering->module)
      FERRY_EACH_INSTRUCTION (instruction, function)
        fold_meeting(lowering, instruction);
  LLVMMetadataRef scope = scope_to_inherit(lowering->entry);
  FERRY_TRY(ferry_module_run(lowering->module, NULL, "globaldce,always-inline,globaldce"));
  struct lanes_program program = lanes_program_open(lowering);
  for (size_t i = 0; i < program.count; i++)
    ferry_function_run(program.kernels[i].function, lowering->machine, simplify);
  lanes_program_close(&program);
  if (scope)
    inherit_scope(lowering->module, lowering->entry, scope);
  return NULL;
}
