#include "compiler/ir/loop_hints.h"

#include "compiler/ir/edit.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static LLVMValueRef loop_of(LLVMValueRef latch) {
  return LLVMGetMetadata(latch, ferry_metadata_kind(latch, "llvm.loop"));
}

static bool is_hint(LLVMValueRef property, const char *prefix) {
  LLVMValueRef key =
      property && LLVMGetNumOperands(property) > 0 ? LLVMGetOperand(property, 0) : NULL;
  unsigned length;
  const char *text = key ? LLVMGetMDString(key, &length) : NULL;
  return text && length >= strlen(prefix) && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ferry_is_marked_latch(LLVMValueRef branch) { return loop_of(branch) != NULL; }

bool ferry_loop_has_hint(LLVMValueRef latch, const char *prefix) {
  LLVMValueRef loop = loop_of(latch);
  for (int i = 1; loop && i < LLVMGetNumOperands(loop); i++)
    if (is_hint(LLVMGetOperand(loop, i), prefix))
      return true;
  return false;
}

/* A loop's node starts with itself, and so cannot change its length. This makes a new one from
 * `old`. Each of the last three may be null. */
static void rebuild(LLVMValueRef latch, LLVMValueRef old, const char *dropped_prefix,
                    LLVMMetadataRef added) {
  LLVMContextRef context = LLVMGetValueContext(latch);
  LLVMMetadataRef self = LLVMTemporaryMDNode(context, NULL, 0);
  FERRY_LIST(LLVMMetadataRef) operands = {0};
  FERRY_PUSH(&operands, self);
  for (int i = 1; old && i < LLVMGetNumOperands(old); i++)
    if (!dropped_prefix || !is_hint(LLVMGetOperand(old, i), dropped_prefix))
      FERRY_PUSH(&operands, LLVMValueAsMetadata(LLVMGetOperand(old, i)));
  if (added)
    FERRY_PUSH(&operands, added);
  LLVMMetadataRef loop = LLVMMDNodeInContext2(context, operands.items, operands.count);
  LLVMMetadataReplaceAllUsesWith(self, loop);
  LLVMSetMetadata(latch, ferry_metadata_kind(latch, "llvm.loop"),
                  LLVMMetadataAsValue(context, loop));
  free((void *)operands.items);
}

void ferry_loop_set_hint(LLVMValueRef latch, const char *key, LLVMValueRef value,
                         bool keep_others) {
  LLVMContextRef context = LLVMGetValueContext(latch);
  LLVMMetadataRef hint[] = {LLVMMDStringInContext2(context, key, strlen(key)),
                            value ? LLVMValueAsMetadata(value) : NULL};
  rebuild(latch, keep_others ? loop_of(latch) : NULL, NULL,
          LLVMMDNodeInContext2(context, hint, value ? 2 : 1));
}

void ferry_loop_drop_hints(LLVMValueRef latch, const char *prefix) {
  rebuild(latch, loop_of(latch), prefix, NULL);
}
