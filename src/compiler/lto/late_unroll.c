/* Unrolls, for hardware, the loops that fixes/early_unrolling.c has kept whole. */
#include "compiler/ir/effort.h"
#include "compiler/ir/loop_hints.h"
#include "compiler/lto/link.h"

static bool release_loops(LLVMValueRef function) {
  bool any = false;
  FERRY_EACH (block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock) {
    LLVMValueRef latch = LLVMGetBasicBlockTerminator(block);
    if (ferry_loop_has_hint(latch, FERRY_PUT_OFF_HINT)) {
      ferry_loop_drop_hints(latch, FERRY_NO_RUNTIME_UNROLL_HINT);
      any = true;
    }
  }
  return any;
}

/* These are the last passes of LLVM's own pipeline. */
ferry_status ferry_unroll_catch_up(struct ferry_device_link *link) {
  FERRY_AUTO_FREE char *passes = ferry_format(
      "loop-unroll<O%c>,instcombine<no-verify-fixpoint>,loop-mssa(licm),instsimplify,simplifycfg",
      link->level == '3' ? '3' : '2');
  FERRY_EACH_FUNCTION (function, link->module)
    if (release_loops(function) && !ferry_effort_is_huge(function) && link->level != 's' &&
        link->level != 'z')
      ferry_function_run(function, link->machine, passes);
  return NULL;
}
