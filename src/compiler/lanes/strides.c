/* Guesses about addresses. A wrong one costs only time. */
#include "compiler/lanes/affine.h"

enum { GUESS_BUDGET = 200 };

struct guess {
  const struct lanes_kernel *kernel;
  int budget; /* negative after a failure */
};

static int64_t give_up(struct guess *guess) { return guess->budget = -1, 0; }

/* The stride that a value has between the places where it jumps, wraps or is clamped. */
static int64_t guess_stride(struct guess *guess, LLVMValueRef ir);

static int64_t guess_address(struct guess *guess, LLVMValueRef gep) {
  uint64_t stride = guess_stride(guess, LLVMGetOperand(gep, 0));
  for (unsigned i = 1; i < lanes_input_count(gep); i++) {
    int64_t offset = 0;
    stride += (uint64_t)ferry_index_scale(guess->kernel->layout, gep, i, &offset) *
              guess_stride(guess, LLVMGetOperand(gep, i));
  }
  return stride;
}

/* For a phi of a loop's header, its value on the way in; else null. */
static LLVMValueRef start_of_loop_variable(const struct lanes_kernel *kernel, LLVMValueRef ir) {
  int node = lanes_value_of(kernel, ir)->node, latch = kernel->nodes[node].latch;
  if (!LLVMIsAPHINode(ir) || latch == LANES_NONE)
    return NULL;
  return LLVMGetIncomingValue(ir, LLVMGetIncomingBlock(ir, 0) == kernel->nodes[latch].block);
}

static int64_t guess_stride(struct guess *guess, LLVMValueRef ir) {
  struct lanes_shape shape = lanes_shape_of(guess->kernel, ir);
  if (shape.kind != LANES_VARYING)
    return shape.stride;
  if (--guess->budget < 0 || !lanes_is_pure(ir) || lanes_is_identity(ir))
    return give_up(guess);
  if (LLVMIsAGetElementPtrInst(ir))
    return guess_address(guess, ir);
  if (start_of_loop_variable(guess->kernel, ir))
    return guess_stride(guess, start_of_loop_variable(guess->kernel, ir));
  if (LLVMIsACastInst(ir) || LLVMIsAFreezeInst(ir))
    return LLVMIsAICmpInst(LLVMGetOperand(ir, 0)) ? 0 : guess_stride(guess, LLVMGetOperand(ir, 0));
  bool chooses = LLVMIsASelectInst(ir) || LLVMIsAPHINode(ir) ||
                 LANES_CALLS(ir, "smin", "smax", "umin", "umax");
  if ((!chooses && !LLVMIsABinaryOperator(ir)) || lanes_input_count(ir) == 0)
    return give_up(guess);
  unsigned first = LLVMIsASelectInst(ir) != NULL;
  uint64_t a = guess_stride(guess, LLVMGetOperand(ir, first));
  if (chooses)
    return a || lanes_input_count(ir) < 2 ? (int64_t)a
                                          : guess_stride(guess, LLVMGetOperand(ir, first + 1));
  uint64_t b = guess_stride(guess, LLVMGetOperand(ir, 1));
  int64_t number = 0;
  bool constant = lanes_constant(LLVMGetOperand(ir, 1), &number);
  switch (LLVMGetInstructionOpcode(ir)) {
  case LLVMAdd:
  case LLVMOr:
  case LLVMXor:
    return a + b;
  case LLVMSub:
    return a - b;
  case LLVMMul:
    return constant ? (int64_t)(a * number) : a || b ? give_up(guess) : 0;
  case LLVMShl:
    return constant ? (int64_t)(a << (number & 63)) : a || b ? give_up(guess) : 0;
  case LLVMAnd: { /* with a negated number, it keeps the high bits */
    LLVMValueRef other = LLVMGetOperand(ir, a != 0);
    bool high = LLVMIsAInstruction(other) && LLVMGetInstructionOpcode(other) == LLVMSub;
    return high || (constant && !(number & a)) ? 0 : a + b;
  }
  case LLVMAShr:
    return constant && lanes_trailing_zeros(a) >= (number & 63) ? (int64_t)a >> (number & 63) : 0;
  case LLVMURem:
  case LLVMSRem:
    return a;
  default:
    return 0;
  }
}

bool lanes_is_likely_stride(const struct lanes_kernel *kernel, LLVMValueRef pointer,
                            int64_t bytes) {
  struct guess guess = {kernel, GUESS_BUDGET};
  return guess_stride(&guess, pointer) == bytes && guess.budget >= 0;
}

enum { ON_BLOCK_X = 1, ON_THREAD_Y = 2, ON_SCALED_BLOCK_X = 4 };

/* What a value depends on. A block's place is scaled if a variable multiplies it. */
static unsigned sources(const struct lanes_kernel *kernel, LLVMValueRef ir, int *budget) {
  if (!LLVMIsAInstruction(ir) || --*budget < 0 || !lanes_is_pure(ir))
    return 0;
  enum ferry_simt_op op = ferry_simt_op_of(ir);
  if (op == FERRY_SIMT_BLOCK_ID || op == FERRY_SIMT_THREAD_ID) {
    unsigned axis = LLVMConstIntGetZExtValue(LLVMGetOperand(ir, 0));
    return op == FERRY_SIMT_BLOCK_ID ? ON_BLOCK_X * (axis == 0) : ON_THREAD_Y * (axis == 1);
  }
  unsigned found = 0;
  for (unsigned i = 0; i < lanes_input_count(ir); i++) {
    LLVMValueRef input = LLVMGetOperand(ir, i);
    /* Back edges are left out. */
    if (LLVMIsAInstruction(input) && lanes_value_of(kernel, input) < lanes_value_of(kernel, ir))
      found |= sources(kernel, input, budget);
  }
  if (LLVMGetInstructionOpcode(ir) == LLVMMul && !LLVMIsConstant(LLVMGetOperand(ir, 1)) &&
      found & ON_BLOCK_X)
    found = (found & ~ON_BLOCK_X) | ON_SCALED_BLOCK_X;
  return found;
}

/* How much a value grows in each turn of a loop. */
static int64_t guess_step(struct guess *guess, int header, LLVMValueRef ir) {
  const struct lanes_kernel *kernel = guess->kernel;
  const struct lanes_value *value = lanes_value_of(kernel, ir);
  if (!value || lanes_is_identity(ir) || !lanes_loop_contains(kernel, header, value->node))
    return 0;
  if (--guess->budget < 0)
    return give_up(guess);
  int64_t number = 0, offset = 0;
  if (LLVMIsAPHINode(ir)) {
    if (value->node != header)
      return give_up(guess);
    LLVMValueRef next =
        LLVMGetIncomingValue(ir, LLVMGetIncomingValue(ir, 0) == start_of_loop_variable(kernel, ir));
    if (!LLVMIsAInstruction(next) || lanes_input_count(next) != 2 ||
        LLVMGetOperand(next, 0) != ir || !lanes_constant(LLVMGetOperand(next, 1), &number))
      return give_up(guess);
    if (LLVMIsAGetElementPtrInst(next))
      return (uint64_t)number * ferry_index_scale(kernel->layout, next, 1, &offset);
    return LLVMGetInstructionOpcode(next) == LLVMAdd ? number : give_up(guess);
  }
  if (!LLVMIsAGetElementPtrInst(ir) && !LLVMIsACastInst(ir) && !LLVMIsABinaryOperator(ir))
    return give_up(guess);
  LLVMOpcode opcode = LLVMGetInstructionOpcode(ir);
  uint64_t step = guess_step(guess, header, LLVMGetOperand(ir, 0));
  for (unsigned i = 1; i < lanes_input_count(ir); i++) {
    uint64_t more = guess_step(guess, header, LLVMGetOperand(ir, i));
    bool constant = lanes_constant(LLVMGetOperand(ir, i), &number);
    if (opcode == LLVMGetElementPtr)
      step += more * ferry_index_scale(kernel->layout, ir, i, &offset);
    else if (opcode == LLVMAdd || opcode == LLVMOr || opcode == LLVMSub)
      step += opcode == LLVMSub ? -more : more;
    else if (constant && (opcode == LLVMMul || opcode == LLVMShl))
      step *= opcode == LLVMMul ? (uint64_t)number : 1ull << (number & 63);
    else if (constant && opcode == LLVMAShr)
      step = (int64_t)step >> (number & 63);
    else if (!(constant && opcode == LLVMAnd) && (step || more))
      return give_up(guess);
  }
  return step;
}

/* The bytes by which an access moves in each turn of its loop, or 0 if that is not known. */
static int64_t step_in_loop(const struct lanes_kernel *kernel, LLVMValueRef access) {
  struct guess guess = {kernel, GUESS_BUDGET};
  int header = kernel->nodes[lanes_value_of(kernel, access)->node].loop;
  int64_t step = header == LANES_NONE ? 0 : guess_step(&guess, header, ferry_pointer_of(access));
  return guess.budget >= 0 ? step : 0;
}

bool lanes_is_walk(const struct lanes_kernel *kernel, LLVMValueRef access) {
  enum { MAX_STEP_BYTES = 64 };
  int64_t step = step_in_loop(kernel, access);
  return step > 0 && step <= MAX_STEP_BYTES;
}

int64_t lanes_prefetch_distance(const struct lanes_kernel *kernel, LLVMValueRef access) {
  enum { NEXT_LINES = 256, NEXT_PAGE = 4096, LATER_TURNS = 8192 };
  bool is_flat_block = kernel->lowering->block[0] == kernel->threads;
  if (is_flat_block && kernel->nodes[lanes_value_of(kernel, access)->node].loop != LANES_NONE) {
    if (kernel->gang_count == 1)
      return 0;
    /* In a loop that steps by the block's size, the gang itself soon gets to those lines. */
    int64_t step = step_in_loop(kernel, access);
    return step > 0 && step < LATER_TURNS && LATER_TURNS % step == 0 ? LATER_TURNS : NEXT_LINES;
  }
  int budget = GUESS_BUDGET;
  unsigned found = sources(kernel, ferry_pointer_of(access), &budget);
  if (is_flat_block)
    return found == ON_BLOCK_X ? NEXT_PAGE : 0;
  return found == (ON_BLOCK_X | ON_THREAD_Y) ? NEXT_LINES : 0;
}
