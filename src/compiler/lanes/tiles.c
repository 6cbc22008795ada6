/* A thread of a tiled matrix product keeps more sums than the CPU has registers, and adds to each
 * in turn. Every multiply-add would then load and store its sum. These passes unroll such a loop,
 * and reorder it so that a few sums at a time get all their terms, in the same order as before. */
#include "compiler/ir/loop_hints.h"
#include "compiler/lanes/program.h"

enum { MAX_UNROLLED = 3000, LEAST_TERMS = 4, ADDEND = 2 };

/* The sums that are worked on together. Half of the registers are left for the factors. */
static size_t group_size(const struct ferry_lowering *lowering) {
  return ferry_lower_has_feature(lowering, "+avx512f") ? 16 : 8;
}

static bool are_too_many(const struct ferry_lowering *lowering, size_t sums) {
  return sums >= 2 * group_size(lowering);
}

static bool only_reads(LLVMValueRef ir) {
  return LLVMIsALoadInst(ir) ? !lanes_is_ordered(ir) : lanes_is_pure(ir);
}

/* The turns of a loop that counts between two constants, to within one; else 0. */
static int64_t count_turns(LLVMValueRef branch) {
  LLVMValueRef test = LLVMGetCondition(branch);
  int64_t start, step, end;
  if (!LLVMIsAICmpInst(test) || !lanes_constant(LLVMGetOperand(test, 1), &end))
    return 0;
  LLVMValueRef counter = LLVMGetOperand(test, 0);
  if (LLVMIsABinaryOperator(counter))
    counter = LLVMGetOperand(counter, 0);
  if (!LLVMIsAPHINode(counter) || LLVMCountIncoming(counter) != 2)
    return 0;
  unsigned back = LLVMGetIncomingBlock(counter, 1) == LLVMGetInstructionParent(branch);
  LLVMValueRef next = LLVMGetIncomingValue(counter, back);
  if (!LLVMIsABinaryOperator(next) || LLVMGetInstructionOpcode(next) != LLVMAdd ||
      !lanes_constant(LLVMGetOperand(next, 1), &step) ||
      !lanes_constant(LLVMGetIncomingValue(counter, !back), &start) || step <= 0 || start < 0 ||
      end < start)
    return 0;
  return (end - start) / step;
}

static bool is_tile_loop(const struct ferry_lowering *lowering, LLVMBasicBlockRef block) {
  LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
  if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch) ||
      (LLVMGetSuccessor(branch, 0) != block && LLVMGetSuccessor(branch, 1) != block))
    return false;
  int64_t size = 0, sums = 0;
  LANES_EACH_INSTRUCTION(ir, block) {
    if (!only_reads(ir))
      return false;
    size += !LLVMIsAPHINode(ir);
    sums += LANES_CALLS(ir, "fma") && LLVMIsAPHINode(LLVMGetOperand(ir, ADDEND));
  }
  int64_t turns = are_too_many(lowering, sums) ? count_turns(branch) : 0;
  return turns && turns < MAX_UNROLLED && turns * size <= MAX_UNROLLED;
}

const char *lanes_unroll_tiles(struct lanes_program *program) {
  for (size_t i = 0; i < program->count; i++) {
    LLVMValueRef function = program->kernels[i].function;
    bool found = false;
    FERRY_EACH (block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock) {
      if (!is_tile_loop(program->lowering, block))
        continue;
      ferry_loop_set_hint(LLVMGetBasicBlockTerminator(block), "llvm.loop.unroll.full", NULL, false);
      found = true;
    }
    if (found)
      ferry_function_run(function, program->lowering->machine,
                         "loop(loop-unroll-full),instcombine<no-verify-fixpoint>,simplifycfg");
  }
  return NULL;
}

/* A stretch of a basic block that writes nothing, so that its instructions can be put off. */
struct stretch {
  const struct lanes_kernel *kernel;
  const struct lanes_value *first, *end;
};

static bool is_inside(const struct stretch *stretch, LLVMValueRef ir) {
  const struct lanes_value *value = lanes_value_of(stretch->kernel, ir);
  return value && value >= stretch->first && value < stretch->end && !LLVMIsAPHINode(ir);
}

/* The multiply-add before `term` in its sum, if nothing else uses that; else null. */
static LLVMValueRef earlier_term(const struct stretch *stretch, LLVMValueRef term) {
  LLVMValueRef addend = LLVMGetOperand(term, ADDEND);
  bool continues = is_inside(stretch, addend) && LANES_CALLS(addend, "fma") &&
                   !LLVMGetNextUse(LLVMGetFirstUse(addend));
  return continues ? addend : NULL;
}

/* Whether `ir` is the last term of a long sum that the stretch has no other use for. */
static bool ends_sum(const struct stretch *stretch, LLVMValueRef ir) {
  if (!LANES_CALLS(ir, "fma"))
    return false;
  FERRY_EACH_USE (use, ir)
    if (is_inside(stretch, LLVMGetUser(use)))
      return false;
  for (unsigned i = 1; i < LEAST_TERMS && ir; i++)
    ir = earlier_term(stretch, ir);
  return ir != NULL;
}

static void move_before(LLVMBuilderRef builder, LLVMValueRef ir, LLVMValueRef place) {
  LLVMPositionBuilderBefore(builder, place);
  LLVMSetCurrentDebugLocation2(builder, NULL);
  LLVMInstructionRemoveFromParent(ir);
  LLVMInsertIntoBuilder(builder, ir);
}

/* Puts the terms of some sums at the stretch's end, taking from each sum in turn. */
static void put_off_group(const struct stretch *stretch, LLVMValueRef *terms, size_t count) {
  LLVMValueRef place = stretch->end->ir;
  for (bool any = true; any;) {
    any = false;
    for (size_t i = count; i--;) {
      if (!terms[i])
        continue;
      move_before(stretch->kernel->lowering->builder, terms[i], place);
      place = terms[i];
      terms[i] = earlier_term(stretch, terms[i]);
      any = true;
    }
  }
  /* This keeps LLVM's scheduler from mixing the groups again. */
  ferry_builder_place(stretch->kernel->lowering->builder, place);
  LLVMBuildFence(stretch->kernel->lowering->builder, LLVMAtomicOrderingSequentiallyConsistent, true,
                 "");
}

/* A factor that all lanes share is cheaper to load late than to keep. */
static void put_off_shared_factors(const struct stretch *stretch) {
  const struct lanes_kernel *kernel = stretch->kernel;
  FERRY_AUTO_FREE bool *is_placed = ferry_alloc(stretch->end - stretch->first, sizeof *is_placed);
  LANES_EACH_INSTRUCTION(user, kernel->nodes[stretch->first->node].block) {
    for (unsigned i = 0; is_inside(stretch, user) && i < lanes_input_count(user); i++) {
      LLVMValueRef load = LLVMGetOperand(user, i);
      if (!LLVMIsALoadInst(load) || !is_inside(stretch, load))
        continue;
      const struct lanes_value *value = lanes_value_of(kernel, load);
      if (lanes_is_flat(value->shape) && !is_placed[value - stretch->first])
        move_before(kernel->lowering->builder, load, user);
      is_placed[value - stretch->first] = true;
    }
  }
}

static void order_stretch(const struct stretch *stretch) {
  const struct ferry_lowering *lowering = stretch->kernel->lowering;
  ferry_value_list sums = {0};
  for (const struct lanes_value *value = stretch->first; value < stretch->end; value++)
    if (ends_sum(stretch, value->ir))
      FERRY_PUSH(&sums, value->ir);
  if (are_too_many(lowering, sums.count)) {
    for (size_t i = 0; i < sums.count; i += group_size(lowering))
      put_off_group(stretch, &sums.items[i], FERRY_MIN(group_size(lowering), sums.count - i));
    put_off_shared_factors(stretch);
  }
  free((void *)sums.items);
}

static bool has_many_terms(const struct lanes_kernel *kernel) {
  size_t terms = 0;
  FERRY_EACH_INSTRUCTION (ir, kernel->function)
    terms += LANES_CALLS(ir, "fma");
  return are_too_many(kernel->lowering, terms / LEAST_TERMS);
}

const char *lanes_order_tiles(struct lanes_program *program) {
  bool is_needed = false;
  for (size_t i = 0; i < program->count; i++)
    is_needed |= has_many_terms(&program->kernels[i]);
  const char *problem = is_needed ? lanes_program_analyse(program) : NULL;
  for (size_t i = 0; i < program->count && is_needed && !problem; i++) {
    const struct lanes_kernel *kernel = &program->kernels[i];
    struct stretch stretch = {kernel, kernel->values, kernel->values};
    for (; stretch.end < kernel->values + kernel->value_count; stretch.end++) {
      if (only_reads(stretch.end->ir) && !LLVMIsATerminatorInst(stretch.end->ir))
        continue;
      order_stretch(&stretch);
      stretch.first = stretch.end + 1;
    }
  }
  return problem;
}
