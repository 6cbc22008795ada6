#include "compiler/ir/loop_hints.h"

#include "compiler/ir/edit.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

bool ferry_loop_has_hint(LLVMValueRef latch, const char *prefix) {
  LLVMValueRef loop = LLVMGetMetadata(latch, ferry_metadata_kind(latch, "llvm.loop"));
  for (int i = 1; loop && i < LLVMGetNumOperands(loop); i++) {
    LLVMValueRef property = LLVMGetOperand(loop, i);
    LLVMValueRef key =
        property && LLVMGetNumOperands(property) > 0 ? LLVMGetOperand(property, 0) : NULL;
    unsigned length;
    const char *text = key ? LLVMGetMDString(key, &length) : NULL;
    if (text && length >= strlen(prefix) && strncmp(text, prefix, strlen(prefix)) == 0)
      return true;
  }
  return false;
}

/* A loop's node starts with itself, and so cannot grow. This makes a new one. */
void ferry_loop_set_hint(LLVMValueRef latch, const char *key, LLVMValueRef value,
                         bool keep_others) {
  LLVMContextRef context = LLVMGetValueContext(latch);
  unsigned kind = ferry_metadata_kind(latch, "llvm.loop");
  LLVMValueRef old = keep_others ? LLVMGetMetadata(latch, kind) : NULL;
  LLVMMetadataRef self = LLVMTemporaryMDNode(context, NULL, 0);
  LLVMMetadataRef hint[] = {LLVMMDStringInContext2(context, key, strlen(key)),
                            value ? LLVMValueAsMetadata(value) : NULL};
  FERRY_LIST(LLVMMetadataRef) operands = {0};
  FERRY_PUSH(&operands, self);
  for (int i = 1; old && i < LLVMGetNumOperands(old); i++)
    FERRY_PUSH(&operands, LLVMValueAsMetadata(LLVMGetOperand(old, i)));
  FERRY_PUSH(&operands, LLVMMDNodeInContext2(context, hint, value ? 2 : 1));
  LLVMMetadataRef loop = LLVMMDNodeInContext2(context, operands.items, operands.count);
  LLVMMetadataReplaceAllUsesWith(self, loop);
  LLVMSetMetadata(latch, kind, LLVMMetadataAsValue(context, loop));
  free((void *)operands.items);
}
