/* ptxas unrolls a short loop so that several of its loads are in flight at once, unless the loop
 * has an atomic operation. nvcc unrolls those beforehand, and so does this pass. */
#include "compiler/ir/loop_hints.h"
#include "compiler/ir/module.h"
#include "compiler/native/native.h"

enum { COPIES = 4, MAX_INSTRUCTIONS = 40 };

static bool is_own_successor(LLVMBasicBlockRef block) {
  LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
  for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
    if (LLVMGetSuccessor(branch, i) == block)
      return true;
  return false;
}

static bool is_short_and_loads_and_updates(LLVMBasicBlockRef block) {
  bool loads = false, updates = false;
  unsigned count = 0;
  FERRY_EACH (instruction, LLVMGetFirstInstruction(block), LLVMGetNextInstruction) {
    if (LLVMIsACallInst(instruction) && !LLVMIsAIntrinsicInst(instruction))
      return false;
    loads |=
        LLVMIsALoadInst(instruction) && !LLVMIsAtomic(instruction) && !LLVMGetVolatile(instruction);
    updates |= LLVMIsAAtomicRMWInst(instruction) && !LLVMGetFirstUse(instruction);
    count++;
  }
  return loads && updates && count <= MAX_INSTRUCTIONS;
}

ferry_status ferry_native_unroll_update_loops(LLVMModuleRef module) {
  LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetModuleContext(module));
  FERRY_EACH_FUNCTION (function, module) {
    bool marked = false;
    FERRY_EACH (block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock) {
      LLVMValueRef latch = LLVMGetBasicBlockTerminator(block);
      if (!is_own_successor(block) || !is_short_and_loads_and_updates(block) ||
          ferry_loop_has_hint(latch, "llvm.loop.unroll."))
        continue;
      ferry_loop_set_hint(latch, "llvm.loop.unroll.count", LLVMConstInt(i32, COPIES, false), true);
      marked = true;
    }
    if (marked)
      ferry_function_run(function, NULL, "loop-unroll<no-peeling;no-upperbound>");
  }
  return NULL;
}
