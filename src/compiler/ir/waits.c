/* No analysis can tell which loops wait, so this only looks for proof that a loop does not: a
 * counter of its own ends it. All other loops may wait. What else is found out here decides how
 * soon a loop gives way, and whether a launch that is stuck in it can be reported. */
#include "compiler/ir/waits.h"

#include "abi/lowered.h"
#include "compiler/ir/simt.h"
#include "compiler/ir/values.h"

/* What a value can depend on, within the loop. */
enum {
  ON_MEMORY = 1 << 0, /* that other threads can write */
  ON_STATE = 1 << 1,  /* an earlier turn, or the time */
  ON_CHOICE = 1 << 2, /* the way that this turn took */
};

/* Past these limits, a loop is not taken to be idle. */
enum { QUIET_CALL_INSTRUCTIONS = 200, MOST_IDLE_CARRIERS = 32 };

struct slice {
  const struct ferry_loop *loop;
  struct ferry_table seen;
  ferry_value_list pending;
  ferry_value_list carriers; /* the phis, variables and clocks that ON_STATE stands for */
  unsigned sources;
};

static size_t block_of(const struct ferry_loop *loop, LLVMValueRef instruction) {
  return ferry_blocks_index(loop->blocks, LLVMGetInstructionParent(instruction));
}

static bool is_inside(const struct ferry_loop *loop, LLVMValueRef value) {
  return LLVMIsAInstruction(value) && loop->inside[block_of(loop, value)];
}

static LLVMValueRef terminator_of(const struct ferry_loop *loop, size_t block) {
  return LLVMGetBasicBlockTerminator(loop->blocks->items[block]);
}

/* Code that was not optimised keeps each of its variables in an alloca. */
static LLVMValueRef variable_at(LLVMValueRef pointer) {
  return LLVMIsAAllocaInst(LLVMIsAAddrSpaceCastInst(pointer) ? LLVMGetOperand(pointer, 0)
                                                             : pointer);
}

static bool is_variable_access(LLVMValueRef instruction) {
  return variable_at(ferry_pointer_of(instruction)) != NULL;
}

static bool is_unknown_call(LLVMValueRef instruction) {
  if (LLVMIsAIntrinsicInst(instruction) || ferry_simt_op_of(instruction))
    return false;
  return LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction);
}

static void follow(struct slice *slice, LLVMValueRef value) {
  if (ferry_table_get(&slice->seen, (void *)&value, sizeof value))
    return;
  ferry_table_put(&slice->seen, (void *)&value, sizeof value, value);
  FERRY_PUSH(&slice->pending, value);
}

static void note_carrier(struct slice *slice, LLVMValueRef carrier) {
  slice->sources |= ON_STATE;
  FERRY_PUSH(&slice->carriers, carrier);
}

static void follow_variable(struct slice *slice, LLVMValueRef pointer) {
  const struct ferry_loop *loop = slice->loop;
  FERRY_EACH_USE (use, pointer) {
    LLVMValueRef user = LLVMGetUser(use);
    bool marks_lifetime = LLVMIsAIntrinsicInst(user) && !LLVMIsAMemIntrinsic(user);
    if (LLVMIsALoadInst(user) || marks_lifetime)
      continue;
    if (variable_at(user)) {
      follow_variable(slice, user);
    } else if (!LLVMIsAStoreInst(user) || LLVMGetOperand(user, 0) == pointer) {
      /* Its address goes elsewhere, so anything may write it. */
      slice->sources |= ON_MEMORY;
    } else if (is_inside(loop, user)) {
      note_carrier(slice, variable_at(pointer));
      if (!loop->steady[block_of(loop, user)])
        slice->sources |= ON_CHOICE;
      follow(slice, LLVMGetOperand(user, 0));
    }
  }
}

static void follow_inputs(struct slice *slice, LLVMValueRef value) {
  const struct ferry_loop *loop = slice->loop;
  if (LLVMIsAAllocaInst(value))
    follow_variable(slice, value);
  else if (variable_at(value))
    follow(slice, variable_at(value));
  if (variable_at(value) || !is_inside(loop, value))
    return;
  if (LLVMIsAPHINode(value)) {
    bool in_header = LLVMGetInstructionParent(value) == ferry_loop_header(loop);
    if (in_header)
      note_carrier(slice, value);
    /* With several ways back, the way that the last turn took decides too. */
    if (!in_header || LLVMCountIncoming(value) > 2)
      slice->sources |= ON_CHOICE;
  } else if (ferry_simt_op_of(value) == FERRY_SIMT_CLOCK) {
    note_carrier(slice, value);
  } else if (is_unknown_call(value) || (ferry_pointer_of(value) && !is_variable_access(value))) {
    slice->sources |= ON_MEMORY;
  }
  for (int i = 0; i < LLVMGetNumOperands(value); i++)
    if (LLVMIsAInstruction(LLVMGetOperand(value, i)))
      follow(slice, LLVMGetOperand(value, i));
}

static void complete(struct slice *slice) {
  while (slice->pending.count)
    follow_inputs(slice, slice->pending.items[--slice->pending.count]);
}

static void free_slice(struct slice *slice) {
  ferry_table_free(&slice->seen);
  free((void *)slice->pending.items);
  free((void *)slice->carriers.items);
}

static bool is_counter(const struct ferry_loop *loop, LLVMValueRef value) {
  struct slice slice = {.loop = loop};
  follow(&slice, value);
  complete(&slice);
  free_slice(&slice);
  return slice.sources == ON_STATE;
}

/* Whether a carrier's next value comes from its last. One that only holds what was read does not.
 */
static bool evolves(const struct ferry_loop *loop, LLVMValueRef carrier) {
  struct slice slice = {.loop = loop};
  follow_inputs(&slice, carrier);
  complete(&slice);
  bool feeds_itself = ferry_table_get(&slice.seen, (void *)&carrier, sizeof carrier) != NULL;
  free_slice(&slice);
  return feeds_itself || ferry_simt_op_of(carrier) == FERRY_SIMT_CLOCK;
}

/* The two conditions of which either makes `condition` equal to `outcome`, if it has that form. */
static bool split_condition(LLVMValueRef condition, bool outcome, LLVMValueRef out_halves[2]) {
  if (!LLVMIsAInstruction(condition))
    return false;
  if (LLVMGetInstructionOpcode(condition) == (outcome ? LLVMOr : LLVMAnd)) {
    out_halves[0] = LLVMGetOperand(condition, 0);
    out_halves[1] = LLVMGetOperand(condition, 1);
    return true;
  }
  LLVMValueRef decided = LLVMConstInt(LLVMTypeOf(condition), outcome, false);
  if (!LLVMIsASelectInst(condition) || LLVMGetOperand(condition, outcome ? 1 : 2) != decided)
    return false;
  out_halves[0] = LLVMGetOperand(condition, 0);
  out_halves[1] = LLVMGetOperand(condition, outcome ? 2 : 1);
  return true;
}

/* Whether a counter makes `condition` equal to `outcome` in the end, whatever memory holds. */
static bool runs_out(const struct ferry_loop *loop, LLVMValueRef condition, bool outcome) {
  LLVMValueRef halves[2];
  if (split_condition(condition, outcome, halves))
    return runs_out(loop, halves[0], outcome) || runs_out(loop, halves[1], outcome);
  if (LLVMIsAICmpInst(condition) && LLVMGetICmpPredicate(condition) > LLVMIntNE)
    return is_counter(loop, LLVMGetOperand(condition, 0)) ||
           is_counter(loop, LLVMGetOperand(condition, 1));
  return is_counter(loop, condition);
}

static bool is_bounded(const struct ferry_loop *loop) {
  for (size_t i = 0; i < loop->count; i++) {
    LLVMValueRef branch = terminator_of(loop, loop->members[i]);
    if (!loop->steady[loop->members[i]] || !LLVMIsABranchInst(branch) || !LLVMIsConditional(branch))
      continue;
    for (unsigned edge = 0; edge < 2; edge++) {
      size_t target = ferry_blocks_index(loop->blocks, LLVMGetSuccessor(branch, edge));
      if (!loop->inside[target] && runs_out(loop, LLVMGetCondition(branch), edge == 0))
        return true;
    }
  }
  return false;
}

/* A failed assertion leaves the loop too, but nobody waits for that. */
static bool is_exit(const struct ferry_loop *loop, size_t block) {
  const ferry_index_list *successors = &loop->blocks->successors[block];
  for (size_t i = 0; i < successors->count; i++) {
    if (loop->inside[successors->items[i]])
      continue;
    LLVMValueRef end = terminator_of(loop, successors->items[i]);
    bool ends_thread = ferry_simt_op_of(LLVMGetPreviousInstruction(end)) == FERRY_SIMT_EXIT;
    if (!LLVMIsAUnreachableInst(end) || ends_thread)
      return true;
  }
  return false;
}

/* All that decides when the loop ends. */
static struct slice slice_of_end(const struct ferry_loop *loop) {
  struct slice slice = {.loop = loop};
  for (size_t i = 0; i < loop->count; i++) {
    if (!is_exit(loop, loop->members[i]))
      continue;
    follow(&slice, terminator_of(loop, loop->members[i]));
    if (!loop->steady[loop->members[i]])
      slice.sources |= ON_CHOICE;
  }
  complete(&slice);
  for (size_t i = 0; i < loop->count && slice.sources & ON_CHOICE; i++)
    follow(&slice, terminator_of(loop, loop->members[i]));
  complete(&slice);
  return slice;
}

static bool has_invariant_operands(const struct ferry_loop *loop, LLVMValueRef instruction) {
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
    if (is_inside(loop, LLVMGetOperand(instruction, i)))
      return false;
  return true;
}

/* Whether doing an atomic update again changes nothing more. */
static bool is_idempotent(const struct ferry_loop *loop, LLVMValueRef update) {
  if (LLVMIsAAtomicCmpXchgInst(update))
    return has_invariant_operands(loop, update);
  switch (LLVMGetAtomicRMWBinOp(update)) {
  case LLVMAtomicRMWBinOpAdd:
  case LLVMAtomicRMWBinOpSub:
  case LLVMAtomicRMWBinOpXor:
    return LLVMIsNull(LLVMGetOperand(update, 1));
  case LLVMAtomicRMWBinOpXchg:
  case LLVMAtomicRMWBinOpAnd:
  case LLVMAtomicRMWBinOpOr:
  case LLVMAtomicRMWBinOpMax:
  case LLVMAtomicRMWBinOpMin:
  case LLVMAtomicRMWBinOpUMax:
  case LLVMAtomicRMWBinOpUMin:
    return has_invariant_operands(loop, update);
  default:
    return false;
  }
}

/* Whether a call surely writes nothing but its own variables, as the wrappers of intrinsics do. */
static bool is_quiet_call(LLVMValueRef call, unsigned *budget) {
  LLVMValueRef callee = ferry_callee_of(call);
  if (!callee || LLVMIsDeclaration(callee))
    return false;
  FERRY_EACH_INSTRUCTION (instruction, callee) {
    if (!*budget || LLVMIsAMemIntrinsic(instruction))
      return false;
    --*budget;
    bool writes = ferry_pointer_of(instruction) && !LLVMIsALoadInst(instruction);
    if (writes && !is_variable_access(instruction))
      return false;
    if (is_unknown_call(instruction) && !is_quiet_call(instruction, budget))
      return false;
  }
  return true;
}

/* A store that only passes on what the thread has polled is no work. */
static bool does_work(const struct ferry_loop *loop, LLVMValueRef instruction) {
  unsigned budget = QUIET_CALL_INSTRUCTIONS;
  if (LLVMIsAStoreInst(instruction))
    return !is_variable_access(instruction) &&
           !ferry_simt_is_ordered_read(LLVMGetOperand(instruction, 0));
  if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction))
    return !is_idempotent(loop, instruction);
  if (is_unknown_call(instruction))
    return !is_quiet_call(instruction, &budget);
  return LLVMIsAMemIntrinsic(instruction) != NULL;
}

#define EACH_LOOP_INSTRUCTION(instruction, block, loop)                                            \
  for (const size_t *block = (loop)->members; block < (loop)->members + (loop)->count; block++)    \
    FERRY_EACH (instruction, LLVMGetFirstInstruction((loop)->blocks->items[*block]),               \
                LLVMGetNextInstruction)

bool ferry_loop_is_idle(const struct ferry_loop *loop) {
  EACH_LOOP_INSTRUCTION(instruction, block, loop) {
    if (does_work(loop, instruction))
      return false;
  }
  struct slice end = slice_of_end(loop);
  bool idle = end.sources & ON_MEMORY && end.carriers.count <= MOST_IDLE_CARRIERS;
  for (size_t i = 0; i < end.carriers.count && idle; i++)
    idle = !evolves(loop, end.carriers.items[i]);
  free_slice(&end);
  return idle;
}

static bool may_take_lock(LLVMValueRef instruction) {
  if (!LLVMIsAAtomicRMWInst(instruction))
    return LLVMIsAAtomicCmpXchgInst(instruction) != NULL;
  LLVMAtomicRMWBinOp op = LLVMGetAtomicRMWBinOp(instruction);
  bool sets = op == LLVMAtomicRMWBinOpXchg || op == LLVMAtomicRMWBinOpOr;
  return sets && LLVMGetFirstUse(instruction) && !LLVMIsNull(LLVMGetOperand(instruction, 1));
}

static unsigned waits_of(LLVMValueRef instruction, bool steady) {
  enum ferry_simt_op op = ferry_simt_op_of(instruction);
  if (op == FERRY_SIMT_SLEEP)
    return FERRY_WAIT_SLEEPS | FERRY_WAIT_ORDERED;
  if (op == FERRY_SIMT_BARRIER || op == FERRY_SIMT_BARRIER_COUNT)
    return steady ? FERRY_WAIT_AS_BLOCK : 0;
  if (may_take_lock(instruction))
    return FERRY_WAIT_LOCKS | FERRY_WAIT_ORDERED;
  bool orders = ferry_simt_is_ordered_read(instruction) || LLVMIsAFenceInst(instruction) ||
                is_unknown_call(instruction);
  return orders ? FERRY_WAIT_ORDERED : 0;
}

bool ferry_loop_may_wait(const struct ferry_loop *loop, unsigned *out_waits) {
  unsigned waits = 0;
  EACH_LOOP_INSTRUCTION(instruction, block, loop) {
    waits |= waits_of(instruction, loop->steady[*block]);
  }
  struct slice end = slice_of_end(loop);
  unsigned sources = end.sources;
  free_slice(&end);
  /* A loop that polls until a time limit would end by itself, but not as it does on a GPU. */
  bool polls = waits & FERRY_WAIT_SLEEPS || (waits & FERRY_WAIT_ORDERED && sources & ON_MEMORY);
  bool ends_alone = (sources & (ON_STATE | ON_MEMORY)) == ON_STATE || is_bounded(loop);
  if (ends_alone && !polls)
    return false;
  if (ferry_loop_is_idle(loop))
    waits |= FERRY_WAIT_IDLE;
  *out_waits = waits;
  return true;
}
