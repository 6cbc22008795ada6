/* Much GPU code waits for a flag and then reads the data, with a fence only on the writer's side.
 * That works on GPUs and on x86-64. An Arm core may read the data before the flag, so there each
 * read that may be of a flag gets a fence after it. */
#include "compiler/fibers/ordered_reads.h"

#include "support/text.h"

static bool may_read_flag(LLVMValueRef instruction) {
  /* The lane tier puts such a fence round the plain accesses that stand for volatile ones. */
  if (LLVMIsAFenceInst(instruction))
    return LLVMIsAtomicSingleThread(instruction);
  if (LLVMIsALoadInst(instruction))
    return !LLVMIsAAllocaInst(ferry_pointer_of(instruction)) &&
           (LLVMGetVolatile(instruction) || LLVMIsAtomic(instruction));
  return (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction)) &&
         LLVMGetFirstUse(instruction);
}

ferry_status ferry_lower_order_reads(struct ferry_lowering *lowering) {
  if (!ferry_after_prefix(LLVMGetTarget(lowering->module), "aarch64"))
    return NULL;
  FERRY_EACH_FUNCTION (function, lowering->module)
    FERRY_EACH_INSTRUCTION (instruction, function)
      if (may_read_flag(instruction)) {
        LLVMPositionBuilderBefore(lowering->builder, LLVMGetNextInstruction(instruction));
        LLVMBuildFence(lowering->builder, LLVMAtomicOrderingAcquire, false, "");
      }
  return NULL;
}
