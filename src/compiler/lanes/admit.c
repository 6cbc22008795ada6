/* Finds what lock step cannot run, or would run differently from independent threads. */
#include "compiler/lanes/schedule.h"

#include <stdlib.h>

static bool has_vector_form(LLVMTypeRef type) {
  if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
    return LLVMGetVectorSize(type) <= LANES_MAX_FIELDS &&
           __builtin_popcount(LLVMGetVectorSize(type)) == 1;
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
    return lanes_is_plain(type) || LLVMGetTypeKind(type) == LLVMVoidTypeKind;
  unsigned count = LLVMCountStructElementTypes(type);
  for (unsigned i = 0; i < count; i++)
    if (!lanes_is_plain(LLVMStructGetTypeAtIndex(type, i)))
      return false;
  return count > 0 && count <= LANES_MAX_FIELDS;
}

static const char *admit_value(const struct lanes_value *value) {
  LLVMValueRef ir = value->ir;
  enum ferry_simt_op op = ferry_simt_op_of(ir);
  if (op == FERRY_SIMT_BARRIER_NAMED || op == FERRY_SIMT_BARRIER_NAMED_COUNT)
    return "it has a barrier for some of its warps";
  if (op == FERRY_SIMT_SLEEP)
    return "it waits for another thread";
  if (value->shape.kind == LANES_UNIFORM)
    return NULL;
  bool fits = has_vector_form(LLVMTypeOf(ir)) &&
              !(LLVMIsAPHINode(ir) && LLVMGetTypeKind(LLVMTypeOf(ir)) == LLVMVectorTypeKind);
  for (unsigned i = 0; i < lanes_input_count(ir); i++)
    fits &= has_vector_form(LLVMTypeOf(LLVMGetOperand(ir, i)));
  return fits ? NULL : "it has a value of a type with no vector form";
}

/* The nodes that lanes at `node` can get to without a back edge or a barrier. */
static void reach(const struct lanes_kernel *kernel, int node, struct lanes_set *seen) {
  if (node == kernel->node_count || lanes_set_has(seen, node) || kernel->nodes[node].barrier)
    return;
  lanes_set_add(seen, node);
  for (int i = 0; i < kernel->nodes[node].successor_count; i++)
    if (kernel->nodes[node].successors[i] > node)
      reach(kernel, kernel->nodes[node].successors[i], seen);
}

/* The kinds of warp operation in a node that name their lanes, as bits. */
static unsigned named_operations(const struct lanes_node *node) {
  unsigned kinds = 0;
  LANES_EACH_INSTRUCTION(ir, node->block) {
    if (lanes_is_warp_operation(ir) && !LLVMIsNull(LLVMGetOperand(ir, 0)))
      kinds |= 1u << ferry_simt_op_of(ir);
  }
  return kinds;
}

/* Whether lanes on the two sides of a branch may meet in different warp operations. */
static bool meets_across_paths(const struct lanes_schedule *schedule, int node) {
  const struct lanes_kernel *kernel = schedule->kernel;
  unsigned kinds = named_operations(&kernel->nodes[node]);
  if (!kinds)
    return false;
  struct lanes_set waiting = schedule->visits[node].waiting, ours = {0}, theirs = {0};
  reach(kernel, node, &ours);
  for (int other; (other = lanes_set_take(&waiting)) != LANES_NONE;)
    reach(kernel, other, &theirs);
  for (int other; (other = lanes_set_take(&theirs)) != LANES_NONE;)
    if (!lanes_set_has(&ours, other) && (named_operations(&kernel->nodes[other]) & kinds))
      return true;
  return false;
}

static const char *admit_region(const struct lanes_kernel *kernel, int barrier) {
  struct lanes_schedule schedule = lanes_schedule_region(kernel, barrier);
  bool meets = false;
  for (int i = 0; i < kernel->node_count && !meets; i++)
    meets = schedule.visits[i].apart && meets_across_paths(&schedule, i);
  free(schedule.visits);
  return meets ? "the lanes of a warp may meet from both sides of a branch" : NULL;
}

static const char *admit_barriers(const struct lanes_kernel *kernel) {
  struct lanes_schedule schedule = lanes_schedule_block(kernel);
  const char *problem = admit_region(kernel, LANES_NONE);
  for (int i = 0; i < kernel->node_count && !problem; i++) {
    if (!kernel->nodes[i].barrier)
      continue;
    problem = admit_region(kernel, i);
    for (int other; (other = lanes_set_take(&schedule.visits[i].waiting)) != LANES_NONE;)
      if (other < kernel->node_count && kernel->nodes[other].reaches_barrier)
        problem = "its threads may wait at different barriers";
  }
  free(schedule.visits);
  return problem;
}

const char *lanes_admit(const struct lanes_kernel *kernel) {
  for (size_t i = 0; i < kernel->value_count; i++) {
    const char *problem = admit_value(&kernel->values[i]);
    if (problem)
      return problem;
    if (lanes_may_poll(kernel, &kernel->values[i]))
      return "it has a loop that may wait for another thread";
  }
  return admit_barriers(kernel);
}
