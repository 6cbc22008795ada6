/* Unrolling gives a loop one exit for each copy of its body, and each exit works out its own count
 * of turns. Lanes that leave by different exits would wait apart, each group with a mask and values
 * of its own. With those few sums moved into the loop, all leave by one exit. */
#include "compiler/lanes/program.h"

enum { MAX_MOVED = 2 }; /* instructions of one exit */

static bool is_cheap(LLVMValueRef ir) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(ir);
  return opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMOr || opcode == LLVMTrunc ||
         opcode == LLVMZExt || opcode == LLVMSExt || opcode == LLVMGetElementPtr;
}

/* The header of the loop that a node is a short exit of, or LANES_NONE. */
static int loop_left_by(const struct lanes_kernel *kernel, int index) {
  const struct lanes_node *node = &kernel->nodes[index];
  if (!node->predecessors.count || node->successor_count != 1 ||
      node->successors[0] == kernel->node_count || node->successors[0] < index)
    return LANES_NONE;
  int loop = kernel->nodes[node->predecessors.items[0]].loop;
  if (loop == LANES_NONE || node->loop != kernel->nodes[loop].outer ||
      kernel->nodes[node->successors[0]].loop != node->loop)
    return LANES_NONE;
  int room = node->predecessors.count == 1 ? MAX_MOVED : 0;
  for (LLVMValueRef ir = ferry_first_after_phis(node->block); !LLVMIsATerminatorInst(ir);
       ir = LLVMGetNextInstruction(ir))
    if (!is_cheap(ir) || room-- == 0)
      return LANES_NONE;
  return loop;
}

static void move_into_loop(LLVMBuilderRef builder, LLVMBasicBlockRef exit,
                           LLVMBasicBlockRef inside) {
  ferry_builder_place(builder, LLVMGetBasicBlockTerminator(inside));
  FERRY_EACH (ir, LLVMGetFirstInstruction(exit), LLVMGetNextInstruction) {
    if (LLVMIsAPHINode(ir)) {
      ferry_replace(ir, LLVMGetIncomingValue(ir, 0));
    } else if (!LLVMIsATerminatorInst(ir)) {
      LLVMInstructionRemoveFromParent(ir);
      LLVMInsertIntoBuilder(builder, ir);
    }
  }
}

/* Leads the exit's predecessors straight to its successor. */
static void dissolve(const struct lanes_kernel *kernel, const struct lanes_node *exit) {
  LLVMBasicBlockRef first = kernel->nodes[exit->predecessors.items[0]].block;
  LLVMBasicBlockRef target = kernel->nodes[exit->successors[0]].block;
  if (exit->predecessors.count == 1)
    move_into_loop(kernel->lowering->builder, exit->block, first);
  for (size_t i = exit->predecessors.count; i--;) {
    LLVMBasicBlockRef inside = kernel->nodes[exit->predecessors.items[i]].block;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(inside);
    LLVMSetSuccessor(branch, LLVMGetSuccessor(branch, 0) != exit->block, target);
    LANES_EACH_PHI(phi, target) {
      unsigned place = ferry_incoming_index(phi, exit->block);
      LLVMValueRef value = LLVMGetIncomingValue(phi, place);
      if (LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == exit->block)
        value = ferry_incoming_from(value, inside);
      if (inside == first)
        LLVMSetOperand(phi, place, value);
      else
        LLVMAddIncoming(phi, &value, &inside, 1);
    }
  }
  /* The exit has no user left, but this also renames it in its successor's phis. */
  LLVMReplaceAllUsesWith(LLVMBasicBlockAsValue(exit->block), LLVMBasicBlockAsValue(first));
  LLVMDeleteBasicBlock(exit->block);
}

static const char *join_in_function(struct lanes_kernel *kernel) {
  const char *problem = lanes_kernel_index(kernel);
  if (problem)
    return problem;
  FERRY_AUTO_FREE int *loops = ferry_alloc(kernel->node_count, sizeof *loops);
  for (int i = 0; i < kernel->node_count; i++)
    loops[i] = loop_left_by(kernel, i);
  bool changed = false;
  for (int i = 0; i < kernel->node_count; i++) {
    if (loops[i] == LANES_NONE)
      continue;
    const struct lanes_node *target = &kernel->nodes[kernel->nodes[i].successors[0]];
    size_t alike = 0;
    for (size_t j = 0; j < target->predecessors.count; j++)
      alike += loops[target->predecessors.items[j]] == loops[i];
    if (alike > 1)
      dissolve(kernel, &kernel->nodes[i]);
    changed |= alike > 1;
  }
  if (changed)
    ferry_function_run(kernel->function, kernel->lowering->machine, "loop-simplify,lcssa");
  return NULL;
}

const char *lanes_join_exits(struct lanes_program *program) {
  const char *problem = NULL;
  for (size_t i = 0; i < program->count && !problem; i++)
    problem = join_in_function(&program->kernels[i]);
  return problem;
}
