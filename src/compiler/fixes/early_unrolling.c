/* LLVM unrolls a loop of unknown length for a GPU, and adds a second loop for the turns that are
 * left over. That suits hardware. On the virtual GPU it hides which elements are neighbours, and
 * keeps a thread's own loop from becoming vector code. So the stored bitcode has such loops as they
 * were written, and they are unrolled only on the way to machine code. */
#include "compiler/fixes/fixes.h"
#include "compiler/ir/edit.h"
#include "compiler/ir/loop_hints.h"

ferry_status ferry_fix_early_unrolling(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module)
    FERRY_EACH (block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock) {
      LLVMValueRef latch = LLVMGetBasicBlockTerminator(block);
      if (!ferry_is_marked_latch(latch) || ferry_loop_has_hint(latch, "llvm.loop.unroll."))
        continue;
      ferry_loop_set_hint(latch, FERRY_NO_RUNTIME_UNROLL_HINT, NULL, true);
      ferry_loop_set_hint(latch, FERRY_PUT_OFF_HINT, NULL, true);
    }
  return NULL;
}
