/* CUDA's __isConstant. Only NVIDIA's hardware can tell from an address alone, but the link knows
 * all
 * __constant__ variables. So it defines the test as a comparison with each. */
#include "compiler/lto/language.h"

#include <llvm-c/Target.h>

ferry_status ferry_constant_test_define(struct ferry_device_link *link) {
  LLVMValueRef test = LLVMGetNamedFunction(link->module, "__ferry_is_constant");
  if (!test || !LLVMIsDeclaration(test))
    return NULL;
  LLVMBuilderRef builder = link->builder;
  LLVMGlobalClearMetadata(test);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(link->context, test, ""));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  LLVMTypeRef word = LLVMInt64TypeInContext(link->context);
  LLVMValueRef pointer = LLVMGetParam(test, 0);
  LLVMValueRef address = LLVMBuildPtrToInt(builder, pointer, word, "");
  LLVMValueRef is_inside = LLVMConstNull(LLVMInt1TypeInContext(link->context));
  FERRY_EACH_VARIABLE (variable, link->module) {
    /* AMD keeps its string literals there too, and those are private. */
    if (ferry_value_space(variable) != FERRY_CONSTANT_SPACE || LLVMIsDeclaration(variable) ||
        LLVMGetLinkage(variable) == LLVMPrivateLinkage)
      continue;
    uint64_t size =
        LLVMABISizeOfType(LLVMGetModuleDataLayout(link->module), LLVMGlobalGetValueType(variable));
    LLVMValueRef start =
        LLVMConstPtrToInt(LLVMConstPointerCast(variable, LLVMTypeOf(pointer)), word);
    LLVMValueRef offset = LLVMBuildSub(builder, address, start, "");
    LLVMValueRef is_in_this =
        LLVMBuildICmp(builder, LLVMIntULT, offset, LLVMConstInt(word, size, false), "");
    is_inside = LLVMBuildOr(builder, is_inside, is_in_this, "");
  }
  LLVMBuildRet(builder, is_inside);
  return NULL;
}
