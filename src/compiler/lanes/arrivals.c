/* Where all threads of a block first write and then wait, as at a cuda::barrier, they most likely
 * wait for each other's writes. Each gang but the last would have to pause, which costs a copy of
 * the stack. This pass lets all gangs arrive first, so that such a wait ends at once:
 *
 *     if (in_step) {
 *       barrier();
 *       passed = one turn of the loop ends it;
 *       in_step = barrier_and(passed);
 *     }
 *     if (!in_step && !passed)
 *       the loop;
 *
 * A new barrier does no harm if every thread gets to it without help from another. That holds
 * until some thread has had to enter a loop, and again after one of the kernel's own barriers. */
#include "compiler/lanes/program.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

struct arrivals {
  const struct lanes_kernel *kernel;
  LLVMBuilderRef builder;
  bool *chosen; /* by node: whether it is the header of a loop that gets a first try */
  bool *
      held_back; /* by node: whether a thread may get here late, after a wait that was not chosen */
  /* Variables. `has_met` is set by each new barrier, and `meetings` counts how often it was found
   * set. */
  LLVMValueRef in_step, has_met, meetings;
};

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

/* Predecessors are in order, so the first is the way in. */
static int preheader_of(const struct lanes_kernel *kernel, int header) {
  return kernel->nodes[header].predecessors.items[0];
}

static bool polls_after_write(const struct lanes_kernel *kernel, const struct lanes_value *wait) {
  int header = kernel->nodes[wait->node].loop;
  if (header == LANES_NONE || !lanes_pauses(kernel, wait->ir) ||
      (lanes_waits_of(wait->ir) & (FERRY_WAIT_IDLE | FERRY_WAIT_LOCKS)) != FERRY_WAIT_IDLE)
    return false;
  FERRY_AUTO_FREE bool *seen = ferry_alloc(kernel->node_count, sizeof *seen);
  return follows_write(kernel, preheader_of(kernel, header), seen);
}

/* The one node that a loop leads to, if a turn that does not end the loop leaves no trace. */
static int exit_of_plain_loop(const struct lanes_kernel *kernel, int header) {
  int exit = LANES_NONE;
  for (int i = header; i <= kernel->nodes[header].latch; i++) {
    const struct lanes_node *node = &kernel->nodes[i];
    if (node->loop != header || node->meets || node->barrier)
      return LANES_NONE;
    LANES_EACH_INSTRUCTION(ir, node->block) {
      if (LLVMIsAStoreInst(ir) || LLVMIsAMemIntrinsic(ir))
        return LANES_NONE;
    }
    for (int j = 0; j < node->successor_count; j++) {
      int next = node->successors[j];
      if (lanes_loop_contains(kernel, header, next))
        continue;
      if (exit != LANES_NONE && exit != next)
        return LANES_NONE;
      exit = next;
    }
  }
  return exit;
}

/* A pause in a loop that the whole block runs in step holds nobody back. */
static bool holds_back(const struct arrivals *arrivals, const struct lanes_node *node) {
  return node->pauses && node->partial &&
         (node->loop == LANES_NONE || !arrivals->chosen[node->loop]);
}

static void drop_unsafe_choices(struct arrivals *arrivals) {
  const struct lanes_kernel *kernel = arrivals->kernel;
  for (bool changed = true; changed;) {
    changed = false;
    for (int i = 0; i < kernel->node_count; i++) {
      const struct lanes_node *node = &kernel->nodes[i];
      bool is_late = holds_back(arrivals, node);
      for (size_t j = 0; j < node->predecessors.count && !node->barrier; j++)
        is_late |= arrivals->held_back[node->predecessors.items[j]];
      bool is_unsafe = arrivals->chosen[i] && arrivals->held_back[preheader_of(kernel, i)];
      changed |= is_late != arrivals->held_back[i] || is_unsafe;
      arrivals->held_back[i] = is_late;
      arrivals->chosen[i] &= !is_unsafe;
    }
  }
}

static LLVMBasicBlockRef add_block(const struct arrivals *arrivals) {
  const struct lanes_kernel *kernel = arrivals->kernel;
  return LLVMAppendBasicBlockInContext(kernel->lowering->context, kernel->function, "");
}

static LLVMValueRef add_variable(const struct arrivals *arrivals, LLVMValueRef initial) {
  ferry_position_at_entry(arrivals->builder, arrivals->kernel->function);
  LLVMValueRef variable = LLVMBuildAlloca(arrivals->builder, LLVMTypeOf(initial), "");
  LLVMBuildStore(arrivals->builder, initial, variable);
  return variable;
}

static LLVMValueRef read_variable(const struct arrivals *arrivals, LLVMValueRef variable) {
  return LLVMBuildLoad2(arrivals->builder, LLVMGetAllocatedType(variable), variable, "");
}

static void set_flag(const struct arrivals *arrivals, LLVMValueRef variable, bool value) {
  LLVMBuildStore(arrivals->builder, lanes_number(arrivals->kernel->lowering->i1, value), variable);
}

/* Ends the builder's block with a barrier in a block of its own, and goes on after it. */
static LLVMValueRef build_barrier(const struct arrivals *arrivals, LLVMValueRef vote) {
  LLVMBasicBlockRef own = add_block(arrivals), after = add_block(arrivals);
  LLVMBuildBr(arrivals->builder, own);
  LLVMPositionBuilderAtEnd(arrivals->builder, own);
  LLVMValueRef count = ferry_simt_call(arrivals->builder,
                                       vote ? FERRY_SIMT_BARRIER_COUNT : FERRY_SIMT_BARRIER, &vote);
  LLVMBuildBr(arrivals->builder, after);
  LLVMPositionBuilderAtEnd(arrivals->builder, after);
  return count;
}

/* --- The first try: a copy of the loop's nodes that lead to its exit. */

struct first_try {
  int header, exit;
  struct ferry_table copies; /* of values and blocks */
  LLVMBasicBlockRef passed, failed;
};

static LLVMValueRef copy_of(const struct first_try *attempt, LLVMValueRef value) {
  return ferry_table_get(&attempt->copies, (void *)&value, sizeof value) ?: value;
}

static void note_copy(struct first_try *attempt, LLVMValueRef value, LLVMValueRef copy) {
  ferry_table_put(&attempt->copies, (void *)&value, sizeof value, copy);
}

/* Null for a block that has none. */
static LLVMBasicBlockRef copy_of_block(const struct first_try *attempt, LLVMBasicBlockRef block) {
  LLVMValueRef original = LLVMBasicBlockAsValue(block), copy = copy_of(attempt, original);
  return copy == original ? NULL : LLVMValueAsBasicBlock(copy);
}

static LLVMValueRef copy_phi(LLVMBuilderRef builder, const struct first_try *attempt,
                             LLVMValueRef phi) {
  LLVMValueRef copy = LLVMBuildPhi(builder, LLVMTypeOf(phi), "");
  for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
    LLVMValueRef value = copy_of(attempt, LLVMGetIncomingValue(phi, i));
    LLVMBasicBlockRef from = copy_of_block(attempt, LLVMGetIncomingBlock(phi, i));
    LLVMAddIncoming(copy, &value, &from, 1);
  }
  return copy;
}

static void copy_node(const struct arrivals *arrivals, struct first_try *attempt, int index) {
  const struct lanes_kernel *kernel = arrivals->kernel;
  const struct lanes_node *node = &kernel->nodes[index];
  LLVMPositionBuilderAtEnd(arrivals->builder, copy_of_block(attempt, node->block));
  LANES_EACH_INSTRUCTION(ir, node->block) {
    LLVMSetCurrentDebugLocation2(arrivals->builder, LLVMInstructionGetDebugLoc(ir));
    if (LLVMIsAPHINode(ir) && index == attempt->header) {
      note_copy(attempt, ir,
                LLVMGetIncomingValue(ir, LLVMGetIncomingBlock(ir, 0) ==
                                             kernel->nodes[node->latch].block));
    } else if (LLVMIsAPHINode(ir)) {
      note_copy(attempt, ir, copy_phi(arrivals->builder, attempt, ir));
    } else if (ferry_simt_op_of(ir) != FERRY_SIMT_WAIT) {
      LLVMValueRef copy = LLVMInstructionClone(ir);
      for (unsigned i = 0; i < lanes_input_count(ir); i++)
        LLVMSetOperand(copy, i, copy_of(attempt, LLVMGetOperand(ir, i)));
      LLVMInsertIntoBuilder(arrivals->builder, copy);
      note_copy(attempt, ir, copy);
    }
  }
  LLVMValueRef branch = LLVMGetBasicBlockTerminator(node->block);
  for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
    LLVMBasicBlockRef next = LLVMGetSuccessor(branch, i);
    if (next == kernel->nodes[attempt->header].block || !copy_of_block(attempt, next))
      LLVMSetSuccessor(copy_of(attempt, branch), i, attempt->failed);
  }
}

static void copy_turn(const struct arrivals *arrivals, struct first_try *attempt) {
  const struct lanes_node *nodes = arrivals->kernel->nodes;
  note_copy(attempt, LLVMBasicBlockAsValue(nodes[attempt->exit].block),
            LLVMBasicBlockAsValue(attempt->passed));
  for (int i = nodes[attempt->header].latch; i >= attempt->header; i--) {
    bool leads_out = false;
    for (int j = 0; j < nodes[i].successor_count; j++)
      leads_out |= copy_of_block(attempt, nodes[nodes[i].successors[j]].block) != NULL;
    if (leads_out)
      note_copy(attempt, LLVMBasicBlockAsValue(nodes[i].block),
                LLVMBasicBlockAsValue(add_block(arrivals)));
  }
  LLVMBuildBr(arrivals->builder, copy_of_block(attempt, nodes[attempt->header].block));
  for (int i = attempt->header; i <= nodes[attempt->header].latch; i++)
    if (copy_of_block(attempt, nodes[i].block))
      copy_node(arrivals, attempt, i);
}

/* What the loop hands on goes through variables, since it now comes from either of two copies.
 * Leaves the builder at the end of the loop's own exit, which no longer leads anywhere. */
static void hand_on_results(const struct arrivals *arrivals, struct first_try *attempt) {
  LLVMBuilderRef builder = arrivals->builder;
  LLVMBasicBlockRef rest = arrivals->kernel->nodes[attempt->exit].block;
  ferry_value_list phis = {0}, variables = {0};
  LANES_EACH_PHI(phi, rest) {
    FERRY_PUSH(&phis, phi);
    FERRY_PUSH(&variables, add_variable(arrivals, LLVMGetUndef(LLVMTypeOf(phi))));
    LLVMPositionBuilderAtEnd(builder, attempt->passed);
    note_copy(attempt, phi, copy_phi(builder, attempt, phi));
  }
  LLVMBasicBlockRef own_exit = ferry_builder_split(builder, ferry_first_after_phis(rest));
  for (size_t i = 0; i < phis.count; i++) {
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(rest));
    LLVMReplaceAllUsesWith(phis.items[i], read_variable(arrivals, variables.items[i]));
    LLVMPositionBuilderAtEnd(builder, attempt->passed);
    LLVMBuildStore(builder, copy_of(attempt, phis.items[i]), variables.items[i]);
    LLVMPositionBuilderAtEnd(builder, own_exit);
    LLVMBuildStore(builder, phis.items[i], variables.items[i]);
  }
  free((void *)phis.items);
  free((void *)variables.items);
}

/* A loop may note when it began, so as to back off later. The first try has no need of that. */
static void put_off_clock(const struct arrivals *arrivals, const struct first_try *attempt,
                          LLVMValueRef way_in) {
  const struct lanes_kernel *kernel = arrivals->kernel;
  const struct lanes_node *before = &kernel->nodes[preheader_of(kernel, attempt->header)];
  for (size_t i = before->first_value; i < before->value_end; i++) {
    LLVMValueRef clock = kernel->values[i].ir;
    bool only_in_loop = ferry_simt_op_of(clock) == FERRY_SIMT_CLOCK;
    for (LLVMUseRef use = LLVMGetFirstUse(clock); use && only_in_loop; use = LLVMGetNextUse(use)) {
      const struct lanes_value *user = lanes_value_of(kernel, LLVMGetUser(use));
      only_in_loop = user && lanes_loop_contains(kernel, attempt->header, user->node) &&
                     !LLVMIsAPHINode(user->ir);
    }
    if (!only_in_loop)
      continue;
    LLVMPositionBuilderBefore(arrivals->builder, way_in);
    LLVMInstructionRemoveFromParent(clock);
    LLVMInsertIntoBuilder(arrivals->builder, clock);
  }
}

static void add_first_try(const struct arrivals *arrivals, int header) {
  const struct lanes_kernel *kernel = arrivals->kernel;
  LLVMBuilderRef builder = arrivals->builder;
  struct first_try attempt = {header, exit_of_plain_loop(kernel, header),
                              .passed = add_block(arrivals), .failed = add_block(arrivals)};
  LLVMBasicBlockRef loop = kernel->nodes[preheader_of(kernel, header)].block,
                    rest = kernel->nodes[attempt.exit].block;
  LLVMBasicBlockRef meet = add_block(arrivals), alone = add_block(arrivals),
                    together = add_block(arrivals);
  LLVMValueRef way_in = LLVMGetBasicBlockTerminator(loop);
  LLVMValueRef must_loop = add_variable(arrivals, LLVMGetUndef(kernel->lowering->i1));
  ferry_builder_split(builder, way_in);
  set_flag(arrivals, must_loop, true);
  LLVMBuildCondBr(builder, read_variable(arrivals, arrivals->in_step), meet, alone);

  LLVMPositionBuilderAtEnd(builder, meet);
  build_barrier(arrivals, NULL);
  copy_turn(arrivals, &attempt);
  put_off_clock(arrivals, &attempt, way_in);
  hand_on_results(arrivals, &attempt);
  LLVMBuildBr(builder, together);
  LLVMPositionBuilderAtEnd(builder, attempt.passed);
  set_flag(arrivals, must_loop, false);
  LLVMBuildBr(builder, attempt.failed);

  LLVMPositionBuilderAtEnd(builder, attempt.failed);
  LLVMValueRef all_passed =
      LLVMBuildIsNull(builder, build_barrier(arrivals, read_variable(arrivals, must_loop)), "");
  LLVMBuildStore(builder, all_passed, arrivals->in_step);
  set_flag(arrivals, arrivals->has_met, true);
  LLVMBuildCondBr(builder, all_passed, rest, alone);

  LLVMPositionBuilderAtEnd(builder, alone);
  LLVMBuildCondBr(builder, read_variable(arrivals, must_loop), loop, together);
  /* The threads that have parted meet here, so that the phis of `rest` stay uniform. */
  LLVMPositionBuilderAtEnd(builder, together);
  LLVMBuildBr(builder, rest);
  ferry_table_free(&attempt.copies);
}

/* A loop round a wait gives way too. If the block has met since the last time, no gang needs to
 * pause. Then it is enough to let other blocks run, and seldom. */
static void relax_pause(const struct arrivals *arrivals, LLVMValueRef wait) {
  enum { MEETINGS_PER_POLL = 32 };
  LLVMBuilderRef builder = arrivals->builder;
  LLVMTypeRef i32 = arrivals->kernel->lowering->i32;
  LLVMBasicBlockRef rest = LLVMGetInstructionParent(wait), met = add_block(arrivals),
                    poll = add_block(arrivals);
  LLVMBasicBlockRef before = ferry_builder_split(builder, wait);
  LLVMBasicBlockRef pause = ferry_builder_split(builder, LLVMGetNextInstruction(wait));
  LLVMBuildBr(builder, rest);
  LLVMPositionBuilderAtEnd(builder, before);
  LLVMBuildCondBr(builder, read_variable(arrivals, arrivals->has_met), met, pause);

  LLVMPositionBuilderAtEnd(builder, met);
  set_flag(arrivals, arrivals->has_met, false);
  LLVMValueRef count =
      LLVMBuildAdd(builder, read_variable(arrivals, arrivals->meetings), lanes_number(i32, 1), "");
  LLVMBuildStore(builder, count, arrivals->meetings);
  count = LLVMBuildURem(builder, count, lanes_number(i32, MEETINGS_PER_POLL), "");
  LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, count, ""), poll, rest);

  LLVMPositionBuilderAtEnd(builder, poll);
  LLVMValueRef arguments[] = {lanes_number(i32, lanes_waits_of(wait) | FERRY_WAIT_AS_BLOCK),
                              LLVMGetOperand(wait, 1)};
  ferry_simt_call(builder, FERRY_SIMT_WAIT, arguments);
  LLVMBuildBr(builder, rest);
}

static void rewrite(struct arrivals *arrivals) {
  const struct lanes_kernel *kernel = arrivals->kernel;
  const struct ferry_lowering *lowering = kernel->lowering;
  arrivals->in_step = add_variable(arrivals, LLVMConstAllOnes(lowering->i1));
  arrivals->has_met = add_variable(arrivals, LLVMConstNull(lowering->i1));
  arrivals->meetings = add_variable(arrivals, LLVMConstNull(lowering->i32));
  for (int i = 0; i < kernel->node_count; i++) {
    const struct lanes_node *node = &kernel->nodes[i];
    if (!node->barrier || node->partial)
      continue;
    LLVMPositionBuilderBefore(arrivals->builder,
                              ferry_first_after_phis(kernel->nodes[node->successors[0]].block));
    set_flag(arrivals, arrivals->in_step, true);
  }
  for (int i = 0; i < kernel->node_count; i++)
    if (arrivals->chosen[i])
      add_first_try(arrivals, i);
  for (size_t i = 0; i < kernel->value_count; i++) {
    const struct lanes_value *value = &kernel->values[i];
    const struct lanes_node *node = &kernel->nodes[value->node];
    if (lanes_pauses(kernel, value->ir) && !node->partial && node->loop != LANES_NONE &&
        !arrivals->chosen[node->loop])
      relax_pause(arrivals, value->ir);
  }
  ferry_function_run(kernel->function, lowering->machine, "mem2reg,loop-simplify,lcssa");
}

const char *lanes_arrive_before_waits(struct lanes_program *program) {
  const struct lanes_kernel *kernel = program->kernels;
  if (!only_waits_in_sight(kernel))
    return NULL;
  const char *problem = lanes_program_analyse(program);
  if (problem || kernel->gang_count == 1 || !lanes_has_regions(kernel))
    return problem;
  FERRY_AUTO_FREE bool *chosen = ferry_alloc(kernel->node_count, sizeof *chosen);
  FERRY_AUTO_FREE bool *held_back = ferry_alloc(kernel->node_count, sizeof *held_back);
  for (size_t i = 0; i < kernel->value_count; i++) {
    int header = kernel->nodes[kernel->values[i].node].loop;
    if (polls_after_write(kernel, &kernel->values[i]))
      chosen[header] = !kernel->nodes[preheader_of(kernel, header)].partial &&
                       exit_of_plain_loop(kernel, header) != LANES_NONE;
  }
  struct arrivals arrivals = {kernel, kernel->lowering->builder, .chosen = chosen,
                              .held_back = held_back};
  drop_unsafe_choices(&arrivals);
  if (memchr(chosen, true, kernel->node_count))
    rewrite(&arrivals);
  return NULL;
}
