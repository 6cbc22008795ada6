/* Recognises regions whose work is all behind a guard like `if (thread < limit)`. The loop over
 * gangs can end at the first gang that fails it. */
#include "compiler/lanes/emitter.h"

static bool is_thread_number(const struct lanes_kernel *kernel, LLVMValueRef ir) {
  if (LLVMIsAZExtInst(ir))
    ir = LLVMGetOperand(ir, 0);
  return ferry_simt_op_of(ir) == FERRY_SIMT_THREAD_ID &&
         LLVMConstIntGetZExtValue(LLVMGetOperand(ir, 0)) == 0 &&
         kernel->lowering->block[0] == kernel->threads;
}

/* Whether a condition that is `outcome` in a whole gang is so in all later ones. */
static bool is_final(const struct lanes_kernel *kernel, LLVMValueRef condition, bool outcome) {
  const uint64_t *table = lanes_value_of(kernel, condition)->table;
  if (table) {
    for (unsigned thread = 1; thread < kernel->threads; thread++)
      if (table[thread - 1] == outcome && table[thread] != outcome)
        return false;
    return true;
  }
  if (!LLVMIsAICmpInst(condition))
    return false;
  int side = !is_thread_number(kernel, LLVMGetOperand(condition, 0));
  LLVMValueRef bound = LLVMGetOperand(condition, !side);
  if (!is_thread_number(kernel, LLVMGetOperand(condition, side)) ||
      lanes_shape_of(kernel, bound).kind != LANES_UNIFORM)
    return false;
  switch (LLVMGetICmpPredicate(condition)) {
  case LLVMIntEQ:
  case LLVMIntNE:
    return false;
  case LLVMIntULT:
  case LLVMIntULE:
  case LLVMIntSLT:
  case LLVMIntSLE:
    return outcome == (side == 1);
  default:
    return outcome == (side == 0);
  }
}

static bool has_uniform_parameters(const struct lanes_kernel *callee) {
  LANES_EACH_PARAMETER(value, callee) {
    if (value->shape.kind != LANES_UNIFORM)
      return false;
  }
  return true;
}

/* Whether running a node in one gang does as much as running it in all. */
static bool is_quiet(const struct lanes_kernel *kernel, int index) {
  const struct lanes_node *node = &kernel->nodes[index];
  LANES_EACH_INSTRUCTION(ir, node->block) {
    const struct lanes_value *value = lanes_value_of(kernel, ir);
    bool reads = LLVMIsALoadInst(ir) && !lanes_is_ordered(ir);
    bool waits =
        ferry_simt_op_of(ir) == FERRY_SIMT_BARRIER ||
        (lanes_vector_callee(ir) && has_uniform_parameters(lanes_kernel_of_callee(kernel, ir)));
    bool returns_result = LLVMIsAReturnInst(ir) && kernel->result_varies;
    if (returns_result || !(reads || waits || lanes_is_pure(ir) || LLVMIsAAllocaInst(ir)) ||
        (value->carried && value->shape.kind != LANES_UNIFORM))
      return false;
  }
  return true;
}

/* Whether all that a gang can run from `index` on, or up to it, is quiet and uniform. This gives up
 * after a few nodes. */
static bool walk(const struct lanes_emitter *emitter, int index, bool forwards,
                 struct lanes_set *seen) {
  enum { MAX_NODES = 64 };
  const struct lanes_kernel *kernel = emitter->kernel;
  if (index == kernel->node_count || lanes_set_has(seen, index) ||
      !lanes_schedule_runs(&emitter->schedule, index))
    return true;
  const struct lanes_node *node = &kernel->nodes[index];
  if (node->barrier)
    return !forwards || is_quiet(kernel, index);
  lanes_set_add(seen, index);
  LLVMValueRef condition = lanes_condition(node);
  if (seen->count > MAX_NODES || !is_quiet(kernel, index) ||
      (condition && lanes_shape_of(kernel, condition).kind != LANES_UNIFORM))
    return false;
  const int *next = forwards ? node->successors : node->predecessors.items;
  size_t count = forwards ? (size_t)node->successor_count : node->predecessors.count;
  for (size_t i = 0; i < count; i++)
    if (!walk(emitter, next[i], forwards, seen))
      return false;
  return true;
}

bool lanes_ends_region(const struct lanes_emitter *emitter, int edge) {
  const struct lanes_kernel *kernel = emitter->kernel;
  const struct lanes_node *node = &kernel->nodes[emitter->node];
  struct lanes_set before = {0}, after = {0};
  /* Every gang must say whether it gets to a partial barrier. */
  if (kernel->by_warps || emitter->ends_in_partial_barrier ||
      !is_final(kernel, lanes_condition(node), edge == 0) || !is_quiet(kernel, emitter->node))
    return false;
  for (size_t i = 0; i < node->predecessors.count; i++)
    if (!walk(emitter, node->predecessors.items[i], false, &before))
      return false;
  return walk(emitter, node->successors[edge], true, &after);
}

bool lanes_is_uniform_region(const struct lanes_emitter *emitter) {
  struct lanes_set seen = {0};
  return !emitter->schedule.partial && !emitter->ends_in_partial_barrier &&
         walk(emitter, emitter->schedule.start, true, &seen);
}
