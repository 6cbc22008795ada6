/* Outside a kernel, the AMDGPU code generator can put a frame address into a scalar select and then
 * compute it in a vector register, which is illegal. An empty asm makes the select a vector one. */
#include "compiler/native/native.h"

#include <stdlib.h>
#include <string.h>

static bool is_in_frame(LLVMValueRef value) {
  while (LLVMIsAAddrSpaceCastInst(value) || LLVMIsAGetElementPtrInst(value))
    value = LLVMGetOperand(value, 0);
  return LLVMIsAAllocaInst(value) != NULL;
}

static bool selects_frame_address(LLVMValueRef instruction) {
  return LLVMIsASelectInst(instruction) && !ferry_value_is_kernel(ferry_function_of(instruction)) &&
         LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMPointerTypeKind &&
         (is_in_frame(LLVMGetOperand(instruction, 1)) ||
          is_in_frame(LLVMGetOperand(instruction, 2)));
}

ferry_status ferry_native_hide_frame_selects(LLVMModuleRef module) {
  static const char constraints[] = "=v,0";
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  ferry_value_list selects = {0};
  ferry_values_collect(module, selects_frame_address, &selects);
  for (size_t i = 0; i < selects.count; i++) {
    LLVMValueRef select = selects.items[i], address = LLVMGetOperand(select, 1);
    LLVMTypeRef pointer = LLVMTypeOf(address), type = LLVMFunctionType(pointer, &pointer, 1, false);
    LLVMValueRef code = LLVMGetInlineAsm(type, "", 0, constraints, strlen(constraints), false,
                                         false, LLVMInlineAsmDialectATT, false);
    ferry_builder_place(builder, select);
    LLVMSetOperand(select, 1, LLVMBuildCall2(builder, type, code, &address, 1, ""));
  }
  free((void *)selects.items);
  LLVMDisposeBuilder(builder);
  return NULL;
}
