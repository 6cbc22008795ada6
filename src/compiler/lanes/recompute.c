/* Copies instructions to the nodes that use them. What comes cheaply from thread ids is then not
 * stored across barriers, and an access or a branch can see how its operand was made. */
#include "compiler/lanes/program.h"

#include <stdlib.h>

enum { MAX_COST = 24, VECTOR_COST = 6 };

struct copier {
  const struct lanes_kernel *kernel;
  LLVMBuilderRef builder;
  int node;
  struct ferry_table copies; /* made in this node, by the original */
};

static bool is_cheap(LLVMValueRef ir) {
  switch (LLVMGetInstructionOpcode(ir)) {
  case LLVMPHI:
  case LLVMUDiv:
  case LLVMSDiv:
  case LLVMURem:
  case LLVMSRem:
  case LLVMCall:
  case LLVMFreeze:
    return false;
  default:
    return lanes_is_pure(ir) && lanes_bits(LLVMTypeOf(ir));
  }
}

static bool is_free(const struct lanes_value *value) {
  return !value || value->shape.kind == LANES_UNIFORM || lanes_is_identity(value->ir) ||
         lanes_is_constant_vector(value);
}

/* Takes the cost of computing `ir` from uniform values and thread ids out of `budget`. */
static bool affordable(const struct lanes_kernel *kernel, LLVMValueRef ir, int *budget) {
  const struct lanes_value *value = lanes_value_of(kernel, ir);
  if (is_free(value))
    return true;
  *budget -= value->shape.kind == LANES_VARYING ? VECTOR_COST : 1;
  if (*budget < 0 || !is_cheap(ir))
    return false;
  for (unsigned i = 0; i < lanes_input_count(ir); i++)
    if (!affordable(kernel, LLVMGetOperand(ir, i), budget))
      return false;
  return true;
}

static bool is_wanted(const struct lanes_kernel *kernel, const struct lanes_value *value,
                      LLVMValueRef user) {
  int budget = MAX_COST;
  if (value->carried && affordable(kernel, value->ir, &budget))
    return true;
  /* A gather in shared memory has 32-bit indexes only if it sees the variable that it reads. */
  bool leads_to_gather =
      value->shape.local && LLVMIsAGetElementPtrInst(value->ir) && LLVMIsAGetElementPtrInst(user) &&
      (value->shape.stride || lanes_shape_of(kernel, user).kind == LANES_VARYING);
  if (value->shape.kind != LANES_VARYING)
    return leads_to_gather;
  if (LLVMIsAGetElementPtrInst(value->ir))
    return LLVMIsAGetElementPtrInst(user) || ferry_pointer_of(user) == value->ir;
  if (LLVMGetInstructionOpcode(value->ir) == LLVMXor)
    return LLVMIsAGetElementPtrInst(user) || LLVMIsASExtInst(user) || LLVMIsAZExtInst(user);
  return LLVMIsAGetElementPtrInst(user) &&
         (LLVMIsASExtInst(value->ir) || LLVMIsAZExtInst(value->ir));
}

/* `forced` is for the operands of a value that is recomputed as a whole. */
static LLVMValueRef bring(struct copier *copier, LLVMValueRef ir, LLVMValueRef user, bool forced) {
  const struct lanes_value *value = lanes_value_of(copier->kernel, ir);
  if (is_free(value) || value->node == copier->node ||
      !(forced || is_wanted(copier->kernel, value, user)))
    return ir;
  LLVMValueRef copy = ferry_table_get(&copier->copies, &ir, sizeof ir);
  if (copy)
    return copy;
  int budget = MAX_COST;
  forced = affordable(copier->kernel, ir, &budget);
  copy = LLVMInstructionClone(ir);
  for (unsigned i = 0; i < lanes_input_count(ir); i++)
    LLVMSetOperand(copy, i, bring(copier, LLVMGetOperand(ir, i), ir, forced));
  LLVMInsertIntoBuilder(copier->builder, copy);
  ferry_table_put(&copier->copies, &ir, sizeof ir, copy);
  return copy;
}

static void serve_phis(struct copier *copier, LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
  LANES_EACH_PHI(phi, to) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
      if (LLVMGetIncomingBlock(phi, i) == from)
        LLVMSetOperand(phi, i, bring(copier, LLVMGetIncomingValue(phi, i), phi, false));
  }
}

static void serve_node(struct copier *copier) {
  LLVMBasicBlockRef block = copier->kernel->nodes[copier->node].block;
  LANES_EACH_INSTRUCTION(user, block) {
    if (LLVMIsAPHINode(user))
      continue;
    LLVMPositionBuilderBefore(copier->builder, user);
    for (unsigned i = 0; i < lanes_input_count(user); i++)
      LLVMSetOperand(user, i, bring(copier, LLVMGetOperand(user, i), user, false));
  }
  LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
  for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
    serve_phis(copier, block, LLVMGetSuccessor(end, i));
}

static void recompute_in(const struct lanes_kernel *kernel) {
  LLVMBuilderRef builder =
      LLVMCreateBuilderInContext(LLVMGetModuleContext(kernel->lowering->module));
  /* Backwards, so that what is copied still has its original operands. */
  for (int node = kernel->node_count; node--;) {
    struct copier copier = {.kernel = kernel, .builder = builder, .node = node};
    LLVMValueRef first = LLVMGetFirstInstruction(kernel->nodes[node].block);
    if (!lanes_is_barrier(first) && !lanes_vector_callee(first))
      serve_node(&copier);
    ferry_table_free(&copier.copies);
  }
  LLVMDisposeBuilder(builder);
  ferry_function_run(kernel->function, kernel->lowering->machine, "dce");
}

const char *lanes_recompute(struct lanes_program *program) {
  const char *problem = lanes_program_analyse(program);
  for (size_t i = 0; i < program->count && !problem; i++)
    recompute_in(&program->kernels[i]);
  return problem;
}
