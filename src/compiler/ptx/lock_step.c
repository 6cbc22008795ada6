/* GCC runs each OpenMP thread as a whole warp. Outside a simd loop all 32 lanes do the same on the
 * same memory, and trust each other to keep step: `count++` adds 1 only if every lane has loaded
 * before any stores. */
#include "compiler/ptx/lock_step.h"

#include "compiler/ir/edit.h"
#include "compiler/ir/library.h"
#include "compiler/ir/simt.h"
#include "compiler/ir/values.h"

static bool writes_common_memory(LLVMValueRef instruction) {
  if (LLVMIsAMemIntrinsic(instruction))
    return true;
  LLVMValueRef base = LLVMIsALoadInst(instruction) ? NULL : ferry_pointer_of(instruction);
  while (LLVMIsAGetElementPtrInst(base))
    base = LLVMGetOperand(base, 0);
  return base && !LLVMIsAAllocaInst(base);
}

ferry_status ferry_ptx_keep_gcc_in_step(LLVMModuleRef module) {
  if (!LLVMGetNamedGlobal(module, FERRY_GCC_WARP_MODES))
    return NULL;
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMValueRef whoever_is_here = LLVMConstNull(LLVMInt64TypeInContext(context));
  FERRY_EACH_FUNCTION (function, module) {
    if (ferry_attribute_text(function, FERRY_LIBRARY_ATTRIBUTE))
      continue;
    FERRY_EACH_INSTRUCTION (instruction, function) {
      if (!writes_common_memory(instruction))
        continue;
      ferry_builder_place(builder, instruction);
      ferry_simt_call(builder, FERRY_SIMT_WARP_SYNC, &whoever_is_here);
    }
  }
  LLVMDisposeBuilder(builder);
  return NULL;
}
