/* In a kernel that it converts to SPMD, openmp-opt lets thread 0 make each store, and puts a
 * barrier after it that takes the thread id. It puts none before, so the store can overtake other
 * warps' reads of the old value. */
#include "compiler/openmp/openmp.h"

ferry_status ferry_openmp_fence_guarded_stores(struct ferry_device_link *link) {
  LLVMValueRef barrier = LLVMGetNamedFunction(link->module, "__kmpc_barrier_simple_spmd");
  for (LLVMUseRef use = barrier ? LLVMGetFirstUse(barrier) : NULL; use; use = LLVMGetNextUse(use)) {
    LLVMValueRef after = LLVMGetUser(use);
    LLVMValueRef thread = ferry_use_is_callee(use) ? LLVMGetOperand(after, 1) : NULL;
    if (!LLVMIsACallInst(thread) ||
        LLVMGetInstructionParent(thread) == LLVMGetInstructionParent(after))
      continue;
    LLVMValueRef guard = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(thread));
    LLVMValueRef previous = LLVMGetPreviousInstruction(guard);
    if (LLVMIsACallInst(previous) && LLVMGetCalledValue(previous) == barrier)
      continue;
    LLVMValueRef before = LLVMInstructionClone(after);
    LLVMSetOperand(before, 1, LLVMConstNull(LLVMTypeOf(thread)));
    ferry_builder_place(link->builder, guard);
    LLVMInsertIntoBuilder(link->builder, before);
  }
  return NULL;
}
