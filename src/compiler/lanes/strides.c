/* Guesses about addresses. A wrong one costs only time. */
#include "compiler/lanes/kernel.h"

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

static int64_t guess_stride(struct guess *guess, LLVMValueRef ir) {
  struct lanes_shape shape = lanes_shape_of(guess->kernel, ir);
  if (shape.kind != LANES_VARYING)
    return shape.stride;
  if (--guess->budget < 0 || !lanes_is_pure(ir) || lanes_is_identity(ir))
    return give_up(guess);
  if (LLVMIsAGetElementPtrInst(ir))
    return guess_address(guess, ir);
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
    return high || (constant && !(number & 1)) ? 0 : a + b;
  }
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

enum { ON_BLOCK_X = 1, ON_THREAD_Y = 2 };

/* What a value depends on. A block's place counts only if no variable multiplies it. */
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
  if (LLVMGetInstructionOpcode(ir) == LLVMMul && !LLVMIsConstant(LLVMGetOperand(ir, 1)))
    found &= ~ON_BLOCK_X;
  return found;
}

bool lanes_is_interrupted_stream(const struct lanes_kernel *kernel, LLVMValueRef access) {
  if (kernel->lowering->block[0] == kernel->threads)
    return kernel->gang_count > 1 &&
           kernel->nodes[lanes_value_of(kernel, access)->node].loop != LANES_NONE;
  int budget = GUESS_BUDGET;
  return sources(kernel, ferry_pointer_of(access), &budget) == (ON_BLOCK_X | ON_THREAD_Y);
}

bool lanes_is_walk(LLVMValueRef pointer) {
  enum { MAX_STEP = 8 };
  if (!LLVMIsAGetElementPtrInst(pointer))
    return false;
  LLVMValueRef index = LLVMGetOperand(pointer, LLVMGetNumOperands(pointer) - 1);
  if (LLVMIsASExtInst(index) || LLVMIsAZExtInst(index))
    index = LLVMGetOperand(index, 0);
  for (unsigned i = 0; LLVMIsAPHINode(index) && i < LLVMCountIncoming(index); i++) {
    LLVMValueRef next = LLVMGetIncomingValue(index, i);
    int64_t step;
    if (LLVMIsAInstruction(next) && LLVMGetInstructionOpcode(next) == LLVMAdd &&
        LLVMGetOperand(next, 0) == index && lanes_constant(LLVMGetOperand(next, 1), &step))
      return step > 0 && step <= MAX_STEP;
  }
  return false;
}
