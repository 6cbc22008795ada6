/* A local array can live in registers only if all its indices are constants. nvcc unrolls whatever
 * loops that takes, and kernels are written to rely on it. LLVM stops at a much smaller size, so
 * the loops that it has left are unrolled here, where that frees an array. */
#include "compiler/ir/effort.h"
#include "compiler/ir/loop_hints.h"
#include "compiler/lto/link.h"

#include <string.h>

/* In a loop's metadata. LLVM marks a loop that it has partly unrolled just as `#pragma unroll 1`
 * does, so the user's choices get this mark beforehand. */
#define CHOSEN_KEY "ferry.unroll.chosen"

enum {
  ARRAY_BYTES_LIMIT = 1024, /* a thread has 255 registers */
  DEPTH_LIMIT = 12,
};

ferry_status ferry_unroll_note_choices(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module)
    FERRY_EACH (block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock) {
      LLVMValueRef latch = LLVMGetBasicBlockTerminator(block);
      if (ferry_loop_has_hint(latch, "llvm.loop.unroll.disable") ||
          ferry_loop_has_hint(latch, "llvm.loop.unroll.count"))
        ferry_loop_set_hint(latch, CHOSEN_KEY, NULL, true);
    }
  return NULL;
}

/* The loops whose counters some indices are made of. */
struct counters {
  struct ferry_table known; /* values that unrolling makes constant, or that are being looked at */
  ferry_value_list latches;
};

static bool unrolling_fixes(struct counters *counters, LLVMValueRef value, unsigned depth);

/* Whether the phi counts the turns of a loop whose bounds unrolling makes constant. */
static bool is_counter(struct counters *counters, LLVMValueRef phi, unsigned depth) {
  for (unsigned side = 0; side < 2 && LLVMCountIncoming(phi) == 2; side++) {
    LLVMValueRef next = LLVMGetIncomingValue(phi, side);
    LLVMValueRef latch = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(phi, side));
    if (!LLVMIsABinaryOperator(next) || LLVMGetOperand(next, 0) != phi ||
        !LLVMIsABranchInst(latch) || !LLVMIsConditional(latch) ||
        ferry_loop_has_hint(latch, CHOSEN_KEY))
      continue;
    FERRY_PUSH(&counters->latches, latch);
    return unrolling_fixes(counters, LLVMGetIncomingValue(phi, !side), depth) &&
           unrolling_fixes(counters, next, depth) &&
           unrolling_fixes(counters, LLVMGetCondition(latch), depth);
  }
  return false;
}

static bool unrolling_fixes(struct counters *counters, LLVMValueRef value, unsigned depth) {
  if (LLVMIsAConstantInt(value) || ferry_table_get(&counters->known, (void *)&value, sizeof value))
    return true;
  if (depth++ == DEPTH_LIMIT)
    return false;
  ferry_table_put(&counters->known, (void *)&value, sizeof value, value);
  if (LLVMIsAPHINode(value))
    return is_counter(counters, value, depth);
  if (!LLVMIsABinaryOperator(value) && !LLVMIsACastInst(value) && !LLVMIsAICmpInst(value) &&
      !LLVMIsASelectInst(value))
    return false;
  for (int i = 0; i < LLVMGetNumOperands(value); i++)
    if (!unrolling_fixes(counters, LLVMGetOperand(value, i), depth))
      return false;
  return true;
}

/* Whether all that is done with `pointer` is to access places that unrolling makes constant. */
static bool unrolling_frees(struct counters *counters, LLVMValueRef pointer) {
  FERRY_EACH_USE (use, pointer) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user)) {
      for (int i = 1; i < LLVMGetNumOperands(user); i++)
        if (!unrolling_fixes(counters, LLVMGetOperand(user, i), 0))
          return false;
      if (!unrolling_frees(counters, user))
        return false;
    } else if (ferry_pointer_of(user) != pointer && !LLVMIsAIntrinsicInst(user)) {
      return false;
    }
  }
  return true;
}

static bool mark_loops(LLVMTargetDataRef layout, LLVMValueRef function) {
  bool any = false;
  FERRY_EACH (array, ferry_first_instruction(function), LLVMGetNextInstruction) {
    uint64_t bytes = ferry_alloca_size(layout, array);
    struct counters counters = {0};
    if (bytes && bytes <= ARRAY_BYTES_LIMIT && unrolling_frees(&counters, array))
      for (size_t i = 0; i < counters.latches.count; i++) {
        ferry_loop_set_hint(counters.latches.items[i], "llvm.loop.unroll.full", NULL, false);
        any = true;
      }
    ferry_table_free(&counters.known);
    free((void *)counters.latches.items);
  }
  return any;
}

ferry_status ferry_unroll_for_arrays(struct ferry_device_link *link) {
  if (link->is_large_program || link->level == 's' || link->level == 'z')
    return NULL;
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(link->module);
  FERRY_EACH_FUNCTION (function, link->module) {
    if (ferry_library_owns(function) || ferry_effort_is_huge(function) ||
        !mark_loops(layout, function))
      continue;
    ferry_function_run(
        function, link->machine,
        "loop(loop-unroll-full),instcombine<no-verify-fixpoint>,simplifycfg,sroa,"
        "early-cse<memssa>,instcombine<no-verify-fixpoint>,gvn,loop-mssa(licm),adce,simplifycfg");
  }
  return NULL;
}
