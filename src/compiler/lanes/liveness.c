/* Finds the values that outlive their node or a barrier, and the forms that they are needed in. */
#include "compiler/lanes/kernel.h"

#include <stdlib.h>

struct walk {
  struct lanes_kernel *kernel;
  struct lanes_value *value;
  const struct lanes_value **visitors; /* by node: the last value found to be live at its end */
  FERRY_LIST(int) open;                /* nodes at whose end the value is live */
};

static void mark_live_in(struct walk *walk, int index) {
  const struct lanes_node *node = &walk->kernel->nodes[index];
  for (size_t i = 0; i < node->predecessors.count && index != walk->value->node; i++)
    FERRY_PUSH(&walk->open, node->predecessors.items[i]);
}

static void find_barriers_crossed(struct walk *walk) {
  struct lanes_value *value = walk->value;
  while (walk->open.count) {
    int index = walk->open.items[--walk->open.count];
    struct lanes_node *node = &walk->kernel->nodes[index];
    if (!walk->kernel->has_barriers || walk->visitors[index] == value)
      continue;
    walk->visitors[index] = value;
    value->carried |= node->barrier;
    if (node->barrier && index != value->node)
      FERRY_PUSH(&node->live, value);
    mark_live_in(walk, index);
  }
}

static void follow_uses(struct walk *walk) {
  struct lanes_value *value = walk->value;
  FERRY_EACH_USE (use, value->ir) {
    const struct lanes_value *user = lanes_value_of(walk->kernel, LLVMGetUser(use));
    if (!LLVMIsAPHINode(user->ir)) {
      value->escapes |= user->node != value->node;
      mark_live_in(walk, user->node);
      continue;
    }
    value->escapes = true;
    for (unsigned i = 0; i < LLVMCountIncoming(user->ir); i++)
      if (LLVMGetIncomingValue(user->ir, i) == value->ir)
        FERRY_PUSH(&walk->open, lanes_node_of(walk->kernel, LLVMGetIncomingBlock(user->ir, i)));
  }
  find_barriers_crossed(walk);
}

static bool is_inexact(const struct lanes_value *value) {
  return value->shape.kind == LANES_AFFINE && !value->shape.exact;
}

static bool has_vector_user(const struct lanes_kernel *kernel, const struct lanes_value *value) {
  FERRY_EACH_USE (use, value->ir) {
    const struct lanes_value *user = lanes_value_of(kernel, LLVMGetUser(use));
    bool as_address = LLVMIsALoadInst(user->ir) ||
                      (LLVMIsAStoreInst(user->ir) && LLVMGetOperand(user->ir, 0) != value->ir);
    if (!as_address && (!is_inexact(user) || user->needs_vector))
      return true;
  }
  return false;
}

static bool is_live_at(const struct lanes_node *barrier, const struct lanes_value *value) {
  for (size_t i = 0; i < barrier->live.count; i++)
    if (barrier->live.items[i] == value)
      return true;
  return false;
}

static bool can_share_storage(const struct lanes_kernel *kernel, const struct lanes_value *phi,
                              const struct lanes_value *next) {
  if (!next || !next->carried || next->shape.kind != LANES_VARYING || next->stored_with ||
      LLVMIsAPHINode(next->ir))
    return false;
  for (int i = 0; i < kernel->node_count; i++)
    if (is_live_at(&kernel->nodes[i], phi) && is_live_at(&kernel->nodes[i], next))
      return false;
  return true;
}

/* Spares the copy from a loop's next value to its phi. This needs each gang to end a region in one
 * piece, since lanes that ran later would find the phi overwritten. */
static void share_storage(struct lanes_kernel *kernel) {
  for (int i = 0; i < kernel->node_count; i++)
    if (kernel->nodes[i].barrier && kernel->nodes[i].partial)
      return;
  for (const struct lanes_value *phi = kernel->values; phi < kernel->values + kernel->value_count;
       phi++) {
    int latch = kernel->nodes[phi->node].latch;
    if (!LLVMIsAPHINode(phi->ir) || latch == LANES_NONE || !phi->carried ||
        phi->shape.kind != LANES_VARYING)
      continue;
    struct lanes_value *next =
        lanes_value_of(kernel, ferry_incoming_from(phi->ir, kernel->nodes[latch].block));
    if (can_share_storage(kernel, phi, next))
      next->stored_with = phi;
  }
}

void lanes_find_liveness(struct lanes_kernel *kernel) {
  FERRY_AUTO_FREE const struct lanes_value **visitors =
      (const struct lanes_value **)ferry_alloc(kernel->node_count, sizeof *visitors);
  struct walk walk = {.kernel = kernel, .visitors = visitors};
  for (size_t i = 0; i < kernel->value_count; i++) {
    walk.value = &kernel->values[i];
    if (!lanes_is_identity(walk.value->ir) && !lanes_is_constant_vector(walk.value))
      follow_uses(&walk);
  }
  free(walk.open.items);
  if (!kernel->has_pauses && !kernel->has_vector_calls)
    share_storage(kernel);
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = kernel->value_count; i--;) {
      struct lanes_value *value = &kernel->values[i];
      if (is_inexact(value) && !value->needs_vector && has_vector_user(kernel, value))
        changed = value->needs_vector = true;
    }
  }
}
