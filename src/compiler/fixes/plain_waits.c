/* `while (!*flag);` is a data race, so LLVM reads the flag once, or deletes the loop. The program
 * then hangs, or goes on too early. Such a loop can only be meant to wait, so it gets a fence for
 * the compiler alone. That adds no instruction, and the checker still reports the race. */
#include "compiler/fixes/plain_waits.h"

#include "compiler/ir/edit.h"
#include "compiler/ir/waits.h"

static void keep_reading(const struct ferry_loop *loop, void *builder) {
  LLVMBasicBlockRef header = ferry_loop_header(loop);
  if (!ferry_loop_is_idle(loop) || LLVMIsALandingPadInst(ferry_first_after_phis(header)))
    return;
  ferry_builder_place(builder, ferry_first_after_phis(header));
  /* NVIDIA's code generator has no fence for a single thread. */
  static const char clobbers[] = "~{memory}";
  LLVMTypeRef type =
      ferry_call_type(LLVMVoidTypeInContext(LLVMGetBuilderContext(builder)), NULL, 0);
  LLVMValueRef nothing = LLVMGetInlineAsm(type, "", 0, clobbers, sizeof clobbers - 1, true, false,
                                          LLVMInlineAsmDialectATT, false);
  ferry_attribute_add(LLVMBuildCall2(builder, type, nothing, NULL, 0, ""),
                      LLVMAttributeFunctionIndex, "nounwind");
}

ferry_status ferry_fix_plain_waits(LLVMModuleRef module) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  FERRY_EACH_FUNCTION (function, module)
    if (!ferry_attribute_get(function, LLVMAttributeFunctionIndex, "optnone"))
      ferry_loops_visit(function, keep_reading, builder);
  LLVMDisposeBuilder(builder);
  return NULL;
}
