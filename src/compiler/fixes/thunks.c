/* Clang marks the call in a virtual function's thunk `tail`, which promises that the callee does
 * not read the thunk's frame. For AMD a large argument is passed as the address of a copy in that
 * very frame. The optimiser puts the mark back where it is true. */
#include "compiler/fixes/fixes.h"
#include "compiler/ir/edit.h"
#include "support/text.h"

ferry_status ferry_fix_thunks(LLVMModuleRef module) {
  static const char *const thunk_prefixes[] = {"_ZTh", "_ZTv", "_ZTc", NULL};
  FERRY_EACH_FUNCTION (function, module) {
    if (!ferry_has_any_prefix(ferry_name_of(function), thunk_prefixes))
      continue;
    FERRY_EACH_INSTRUCTION (call, function)
      if (LLVMIsACallInst(call) && LLVMGetTailCallKind(call) == LLVMTailCallKindTail)
        LLVMSetTailCallKind(call, LLVMTailCallKindNone);
  }
  return NULL;
}
