/* Tells the link that this file leaves the layout of variadic arguments to it (lto/variadic.c). */
#include "compiler/fixes/fixes.h"
#include "compiler/ir/values.h"

#include <stdlib.h>
#include <string.h>

/* Clang's __builtin_printf for NVPTX, and some CUDA programs, pass vprintf a struct as its list. */
static bool packs_arguments_itself(LLVMModuleRef module) {
  ferry_value_list calls = ferry_calls_of(LLVMGetNamedFunction(module, "vprintf"));
  bool packs = false;
  for (size_t i = 0; i < calls.count; i++) {
    LLVMValueRef list = LLVMGetOperand(calls.items[i], LLVMGetNumArgOperands(calls.items[i]) - 1);
    packs |= !LLVMIsALoadInst(list) && !LLVMIsAConstantPointerNull(list);
  }
  free((void *)calls.items);
  return packs;
}

ferry_status ferry_fix_variadic_layout(LLVMModuleRef module) {
  /* Linking keeps the least value of such a flag, and takes a missing one for 0. */
  enum { KEEP_LEAST = 8 };
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMTypeRef integer = LLVMInt32TypeInContext(context);
  LLVMMetadataRef flag[] = {
      LLVMValueAsMetadata(LLVMConstInt(integer, KEEP_LEAST, false)),
      LLVMMDStringInContext2(context, FERRY_VARIADIC_FLAG, strlen(FERRY_VARIADIC_FLAG)),
      LLVMValueAsMetadata(LLVMConstInt(integer, !packs_arguments_itself(module), false)),
  };
  LLVMMetadataRef node = LLVMMDNodeInContext2(context, flag, FERRY_COUNT(flag));
  LLVMAddNamedMetadataOperand(module, "llvm.module.flags", LLVMMetadataAsValue(context, node));
  return NULL;
}
