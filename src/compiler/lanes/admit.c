/* Finds what regions cannot run, and what vector code cannot run at all. */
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

static bool has_vector_forms(const struct lanes_value *value) {
  LLVMValueRef ir = value->ir;
  if (value->shape.kind == LANES_UNIFORM)
    return true;
  for (unsigned i = 0; i < lanes_input_count(ir); i++)
    if (!has_vector_form(LLVMTypeOf(LLVMGetOperand(ir, i))))
      return false;
  return has_vector_form(LLVMTypeOf(ir));
}

/* In lock step, a wave operation waits for the lanes that are behind, unless those want a lock that
 * its own lanes hold. Only fibers know who holds a lock. */
static bool needs_lock_holders(const struct lanes_kernel *kernel) {
  if (kernel->lowering->arch.vendor != FERRY_AMD || !kernel->has_pauses)
    return false;
  struct lanes_schedule schedule = lanes_schedule_block(kernel);
  bool splits_at_lock = false, converges = kernel->has_vector_calls;
  for (size_t i = 0; i < kernel->value_count; i++) {
    const struct lanes_value *value = &kernel->values[i];
    if (lanes_waits_of(value->ir) & FERRY_WAIT_LOCKS && lanes_pauses(kernel, value->ir))
      splits_at_lock |= lanes_schedule_has_others(&schedule, value->node);
    converges |= lanes_converges(value->ir) && kernel->nodes[value->node].after_pause;
  }
  lanes_schedule_free(&schedule);
  return splits_at_lock && converges;
}

static bool may_be_split(const struct lanes_kernel *kernel) {
  bool splits = false;
  for (int start = LANES_NONE; start < kernel->node_count && !splits; start++) {
    if (start != LANES_NONE && !kernel->nodes[start].barrier)
      continue;
    struct lanes_schedule schedule = lanes_schedule_region(kernel, start);
    splits = schedule.splits;
    lanes_schedule_free(&schedule);
  }
  return splits;
}

const char *lanes_admit(const struct lanes_kernel *kernel) {
  bool fits = has_vector_form(LLVMGetReturnType(LLVMGlobalGetValueType(kernel->function)));
  for (size_t i = 0; i < kernel->value_count; i++)
    fits &= has_vector_forms(&kernel->values[i]);
  if (!fits)
    return "it has a value of a type with no vector form";
  return needs_lock_holders(kernel) ? "a lane may hold a lock in an operation of its wave" : NULL;
}

static bool has_uneven_barriers(const struct lanes_kernel *kernel) {
  struct lanes_schedule schedule = lanes_schedule_block(kernel);
  bool uneven = false;
  LANES_EACH_RUNNING_NODE(node, &schedule) {
    const struct lanes_set *waiting = schedule.visits[node].waiting;
    for (unsigned i = 0; kernel->nodes[node].barrier && waiting && i < waiting->count; i++) {
      int other = waiting->nodes[i];
      uneven |= other < kernel->node_count && kernel->nodes[other].reaches_barrier;
    }
  }
  lanes_schedule_free(&schedule);
  return uneven;
}

/* The sides of a split gang run at different times, so a scalar that they read can differ between
 * them. At a barrier they become one gang again, which has room for only one such scalar. */
static bool carries_timed_scalar(const struct lanes_kernel *kernel) {
  FERRY_AUTO_FREE bool *timed = ferry_alloc(kernel->value_count, sizeof *timed);
  FERRY_LIST(const struct lanes_value *) open = {0};
  for (const struct lanes_value *value = kernel->values;
       value < kernel->values + kernel->value_count; value++)
    if (kernel->nodes[value->node].after_pause && !lanes_is_pure(value->ir) &&
        !LLVMIsAAllocaInst(value->ir))
      FERRY_PUSH(&open, value);
  bool carries = false;
  while (open.count && !carries) {
    const struct lanes_value *value = open.items[--open.count];
    if (value->shape.kind != LANES_AFFINE || timed[value - kernel->values])
      continue;
    timed[value - kernel->values] = true;
    carries = value->carried;
    FERRY_EACH_USE (use, value->ir)
      FERRY_PUSH(&open, lanes_value_of(kernel, LLVMGetUser(use)));
  }
  free((void *)open.items);
  return carries;
}

/* A call ends a region for the whole block, so all threads must make it and return from it. It also
 * holds back threads that need not wait there, which is harmless unless another waits for them. */
static bool allows_block_calls(const struct lanes_kernel *kernel) {
  for (const struct lanes_node *node = kernel->nodes; node < kernel->nodes + kernel->node_count;
       node++) {
    LLVMValueRef end = LLVMGetBasicBlockTerminator(node->block);
    bool exits = LLVMGetMetadata(end, ferry_metadata_kind(end, LANES_EXIT_KIND)) != NULL;
    bool calls = lanes_vector_callee(LLVMGetFirstInstruction(node->block)) != NULL;
    if ((calls && node->partial) ||
        (kernel->is_called && (exits || (node->barrier && node->partial))))
      return false;
  }
  return !kernel->has_pauses;
}

bool lanes_has_regions(const struct lanes_kernel *kernel) {
  for (size_t i = 0; i < kernel->value_count; i++)
    if (lanes_is_named_barrier(kernel->values[i].ir))
      return false;
  if (kernel->has_vector_calls && !allows_block_calls(kernel))
    return false;
  if (!kernel->has_barriers)
    return true;
  if (has_uneven_barriers(kernel))
    return false;
  return !(kernel->has_pauses && carries_timed_scalar(kernel) && may_be_split(kernel));
}
