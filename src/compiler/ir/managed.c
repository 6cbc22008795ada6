#include "compiler/ir/managed.h"

#include "support/alloc.h"

#include <string.h>

#define ANNOTATIONS "nvvm.annotations"

/* LLVM keeps one copy of equal metadata, so this can be compared by its address. */
static LLVMValueRef annotation_of(LLVMValueRef variable) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(variable));
  LLVMMetadataRef fields[] = {
      LLVMValueAsMetadata(variable), LLVMMDStringInContext2(context, "managed", strlen("managed")),
      LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(context), 1, false))};
  return LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, fields, FERRY_COUNT(fields)));
}

void ferry_mark_managed(LLVMValueRef variable) {
  LLVMAddNamedMetadataOperand(LLVMGetGlobalParent(variable), ANNOTATIONS, annotation_of(variable));
}

bool ferry_is_managed(LLVMValueRef variable) {
  LLVMModuleRef module = LLVMGetGlobalParent(variable);
  unsigned count = LLVMGetNamedMetadataNumOperands(module, ANNOTATIONS);
  if (!count)
    return false;
  FERRY_AUTO_FREE LLVMValueRef *annotations =
      (LLVMValueRef *)ferry_alloc(count, sizeof *annotations);
  LLVMGetNamedMetadataOperands(module, ANNOTATIONS, annotations);
  LLVMValueRef wanted = annotation_of(variable);
  for (unsigned i = 0; i < count; i++)
    if (annotations[i] == wanted)
      return true;
  return false;
}
