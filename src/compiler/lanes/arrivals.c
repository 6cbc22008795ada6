/* Where all threads of a block first write and then wait, they most likely wait for each other's
 * writes. Each gang but the last would have to pause, which costs a copy of the stack. A barrier
 * before the wait lets all gangs write first, and the wait then ends at once.
 *
 * The barrier can do no harm if every thread gets to it without help from another. */
#include "compiler/lanes/program.h"

/* Whether the node, or one before it in its region, writes memory that other threads can read. */
static bool follows_write(const struct lanes_kernel *kernel, int index, bool *seen) {
  const struct lanes_node *node = &kernel->nodes[index];
  if (node->barrier || seen[index])
    return false;
  seen[index] = true;
  LANES_EACH_INSTRUCTION(ir, node->block) {
    if (ferry_pointer_of(ir) && !LLVMIsALoadInst(ir) && !lanes_is_private(ferry_pointer_of(ir)))
      return true;
  }
  for (size_t i = 0; i < node->predecessors.count; i++)
    if (follows_write(kernel, node->predecessors.items[i], seen))
      return true;
  return false;
}

/* The last node before a waiting loop that the whole block runs together, or LANES_NONE. */
static int meeting_place(const struct lanes_kernel *kernel, const struct lanes_value *wait) {
  int header = kernel->nodes[wait->node].loop;
  if (header == LANES_NONE || !lanes_pauses(kernel, wait->ir) ||
      !(lanes_waits_of(wait->ir) & (FERRY_WAIT_IDLE | FERRY_WAIT_SLEEPS)))
    return LANES_NONE;
  /* Predecessors are in order, so the first is the way in. */
  int index = kernel->nodes[header].predecessors.items[0];
  while (kernel->nodes[index].partial && kernel->nodes[index].predecessors.count == 1)
    index = kernel->nodes[index].predecessors.items[0];
  FERRY_AUTO_FREE bool *seen = ferry_alloc(kernel->node_count, sizeof *seen);
  bool is_safe = !kernel->nodes[index].partial && !kernel->nodes[index].after_pause;
  return is_safe && follows_write(kernel, index, seen) ? index : LANES_NONE;
}

/* A call may hide a wait of its own. */
static bool only_waits_in_sight(const struct lanes_kernel *kernel) {
  bool waits = false;
  FERRY_EACH_INSTRUCTION (ir, kernel->function) {
    if (LLVMIsACallInst(ir) && !LLVMIsAIntrinsicInst(ir) && !ferry_simt_op_of(ir))
      return false;
    waits |= ferry_simt_op_of(ir) == FERRY_SIMT_WAIT;
  }
  return waits;
}

static void add_barrier(LLVMBuilderRef builder, LLVMValueRef branch) {
  ferry_builder_place(builder, branch);
  lanes_isolate(builder, ferry_simt_call(builder, FERRY_SIMT_BARRIER, NULL));
}

const char *lanes_arrive_before_waits(struct lanes_program *program) {
  const struct lanes_kernel *kernel = program->kernels;
  if (!only_waits_in_sight(kernel))
    return NULL;
  const char *problem = lanes_program_analyse(program);
  if (problem || kernel->gang_count == 1 || !lanes_has_regions(kernel))
    return problem;
  FERRY_AUTO_FREE bool *chosen = ferry_alloc(kernel->node_count, sizeof *chosen);
  for (size_t i = 0; i < kernel->value_count; i++) {
    int index = meeting_place(kernel, &kernel->values[i]);
    if (index != LANES_NONE)
      chosen[index] = true;
  }
  for (int i = 0; i < kernel->node_count; i++)
    if (chosen[i])
      add_barrier(kernel->lowering->builder, LLVMGetBasicBlockTerminator(kernel->nodes[i].block));
  return NULL;
}
