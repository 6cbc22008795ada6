/* For gfx1100 to gfx1103, LLVM 22 expands a trap into a loop at the end of the function. If the
 * trap is the last thing in its basic block, LLVM then goes on from that loop, skips the blocks
 * between, and stops at what it left unexpanded there. A return after the trap prevents this. */
#include "compiler/ir/edit.h"
#include "compiler/native/native.h"
#include "support/text.h"

static bool follows_trap(LLVMValueRef instruction) {
  LLVMValueRef before = LLVMGetPreviousInstruction(instruction);
  LLVMValueRef callee = before ? ferry_callee_of(before) : NULL;
  return callee && (ferry_after_prefix(ferry_name_of(callee), "llvm.trap") ||
                    ferry_after_prefix(ferry_name_of(callee), "llvm.ubsantrap"));
}

ferry_status ferry_native_return_after_traps(LLVMModuleRef module) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  FERRY_EACH_FUNCTION (function, module) {
    if (!ferry_after_prefix(ferry_attribute_text(function, "target-cpu") ?: "", "gfx110"))
      continue;
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    FERRY_EACH_INSTRUCTION (end, function) {
      if (!LLVMIsAUnreachableInst(end) || !follows_trap(end))
        continue;
      ferry_builder_place(builder, end);
      LLVMBuildRet(builder,
                   LLVMGetTypeKind(result) == LLVMVoidTypeKind ? NULL : LLVMGetPoison(result));
      LLVMInstructionEraseFromParent(end);
    }
  }
  LLVMDisposeBuilder(builder);
  return NULL;
}
