#include "compiler/ir/edit.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

LLVMValueRef ferry_first_instruction(LLVMValueRef function) {
  LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function);
  return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef ferry_next_instruction(LLVMValueRef instruction) {
  LLVMValueRef next = LLVMGetNextInstruction(instruction);
  if (next)
    return next;
  LLVMBasicBlockRef block = LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction));
  return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef ferry_first_after_phis(LLVMBasicBlockRef block) {
  LLVMValueRef first = LLVMGetFirstInstruction(block);
  while (LLVMIsAPHINode(first))
    first = LLVMGetNextInstruction(first);
  return first;
}

LLVMValueRef ferry_function_of(LLVMValueRef instruction) {
  return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

unsigned ferry_incoming_index(LLVMValueRef phi, LLVMBasicBlockRef block) {
  unsigned index = 0;
  while (LLVMGetIncomingBlock(phi, index) != block)
    index++;
  return index;
}

LLVMValueRef ferry_incoming_from(LLVMValueRef phi, LLVMBasicBlockRef block) {
  return LLVMGetIncomingValue(phi, ferry_incoming_index(phi, block));
}

size_t ferry_function_size(LLVMValueRef function) {
  size_t size = 0;
  FERRY_EACH_INSTRUCTION (instruction, function)
    size++;
  return size;
}

const char *ferry_name_of(LLVMValueRef value) {
  size_t length;
  return LLVMGetValueName2(value, &length);
}

void ferry_rename(LLVMValueRef value, const char *name) {
  LLVMSetValueName2(value, name, strlen(name));
}

LLVMValueRef ferry_find_global(LLVMModuleRef module, const char *name) {
  LLVMValueRef variable = LLVMGetNamedGlobal(module, name);
  return variable ? variable : LLVMGetNamedFunction(module, name);
}

LLVMValueRef ferry_callee_of(LLVMValueRef instruction) {
  return LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
}

ferry_value_list ferry_calls_of(LLVMValueRef function) {
  ferry_value_list calls = {0};
  if (function)
    FERRY_EACH_USE (use, function)
      if (ferry_callee_of(LLVMGetUser(use)) == function)
        FERRY_PUSH(&calls, LLVMGetUser(use));
  return calls;
}

void ferry_replace(LLVMValueRef instruction, LLVMValueRef value) {
  if (LLVMGetTypeKind(LLVMTypeOf(instruction)) != LLVMVoidTypeKind && value)
    LLVMReplaceAllUsesWith(instruction, value);
  LLVMInstructionEraseFromParent(instruction);
}

void ferry_resolve_aliases(LLVMModuleRef module) {
  FERRY_EACH (alias, LLVMGetFirstGlobalAlias(module), LLVMGetNextGlobalAlias) {
    LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
    LLVMSetLinkage(alias, LLVMInternalLinkage);
  }
}

/* The instructions must go with their blocks. Erasing them first would leave their debug records in
 * the context, where a later block at the same address picks them up. */
void ferry_delete_body(LLVMValueRef function) {
  FERRY_EACH_INSTRUCTION (instruction, function) {
    if (LLVMGetFirstUse(instruction))
      LLVMReplaceAllUsesWith(instruction, LLVMGetPoison(LLVMTypeOf(instruction)));
    for (unsigned i = 0;
         LLVMIsATerminatorInst(instruction) && i < LLVMGetNumSuccessors(instruction); i++)
      LLVMSetSuccessor(instruction, i, LLVMGetInstructionParent(instruction));
  }
  FERRY_EACH (block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
    LLVMDeleteBasicBlock(block);
  LLVMGlobalClearMetadata(function);
  LLVMSetLinkage(function, LLVMExternalLinkage);
}

void ferry_position_at_entry(LLVMBuilderRef builder, LLVMValueRef function) {
  LLVMValueRef first = ferry_first_instruction(function);
  while (LLVMIsAAllocaInst(first))
    first = LLVMGetNextInstruction(first);
  LLVMPositionBuilderBefore(builder, first);
  LLVMSetCurrentDebugLocation2(builder, NULL);
}

static unsigned attribute_kind(const char *name) {
  return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef ferry_attribute_get(LLVMValueRef owner, LLVMAttributeIndex index,
                                     const char *name) {
  return LLVMIsAFunction(owner) ? LLVMGetEnumAttributeAtIndex(owner, index, attribute_kind(name))
                                : LLVMGetCallSiteEnumAttribute(owner, index, attribute_kind(name));
}

void ferry_attribute_add(LLVMValueRef owner, LLVMAttributeIndex index, const char *name) {
  LLVMAttributeRef attribute =
      LLVMCreateEnumAttribute(LLVMGetValueContext(owner), attribute_kind(name), 0);
  if (LLVMIsAFunction(owner))
    LLVMAddAttributeAtIndex(owner, index, attribute);
  else
    LLVMAddCallSiteAttribute(owner, index, attribute);
}

void ferry_attribute_remove_at(LLVMValueRef owner, LLVMAttributeIndex index, const char *name) {
  if (LLVMIsAFunction(owner))
    LLVMRemoveEnumAttributeAtIndex(owner, index, attribute_kind(name));
  else
    LLVMRemoveCallSiteEnumAttribute(owner, index, attribute_kind(name));
}

void ferry_attribute_remove(LLVMValueRef owner, const char *name) {
  ferry_attribute_remove_at(owner, LLVMAttributeFunctionIndex, name);
}

void ferry_attributes_copy(LLVMValueRef to, LLVMValueRef from, LLVMAttributeIndex index) {
  unsigned count = LLVMGetAttributeCountAtIndex(from, index);
  FERRY_AUTO_FREE LLVMAttributeRef *attributes = ferry_alloc(count + 1, sizeof *attributes);
  LLVMGetAttributesAtIndex(from, index, attributes);
  for (unsigned i = 0; i < count; i++)
    LLVMAddAttributeAtIndex(to, index, attributes[i]);
}

const char *ferry_attribute_text(LLVMValueRef function, const char *key) {
  LLVMAttributeRef attribute =
      LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key, strlen(key));
  unsigned length = 0;
  const char *text = attribute ? LLVMGetStringAttributeValue(attribute, &length) : NULL;
  return attribute && !length ? "" : text;
}

void ferry_attribute_set_text(LLVMValueRef function, const char *key, const char *value) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
  LLVMAddAttributeAtIndex(
      function, LLVMAttributeFunctionIndex,
      LLVMCreateStringAttribute(context, key, strlen(key), value, strlen(value)));
}

unsigned ferry_metadata_kind(LLVMValueRef value, const char *name) {
  return LLVMGetMDKindIDInContext(LLVMGetValueContext(value), name, strlen(name));
}

static LLVMModuleRef module_of(LLVMBuilderRef builder) {
  return LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
}

LLVMTypeRef ferry_call_type(LLVMTypeRef result, LLVMValueRef *arguments, unsigned count) {
  FERRY_AUTO_FREE LLVMTypeRef *types = ferry_alloc(count + 1, sizeof *types);
  for (unsigned i = 0; i < count; i++)
    types[i] = LLVMTypeOf(arguments[i]);
  return LLVMFunctionType(result, types, count, false);
}

LLVMValueRef ferry_build_call(LLVMBuilderRef builder, const char *name, LLVMTypeRef result,
                              LLVMValueRef *arguments, unsigned count) {
  LLVMValueRef function = LLVMGetNamedFunction(module_of(builder), name);
  if (!function)
    function = LLVMAddFunction(module_of(builder), name, ferry_call_type(result, arguments, count));
  return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
}

LLVMValueRef ferry_build_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef type,
                                   LLVMTypeRef second, LLVMValueRef *arguments, unsigned count) {
  LLVMTypeRef types[] = {type, second};
  LLVMValueRef function = LLVMGetIntrinsicDeclaration(
      module_of(builder), LLVMLookupIntrinsicID(name, strlen(name)), types, !!type + !!second);
  return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
}

LLVMValueRef ferry_build_offset(LLVMBuilderRef builder, LLVMValueRef pointer, int64_t bytes) {
  LLVMContextRef context = LLVMGetBuilderContext(builder);
  LLVMValueRef offset = LLVMConstInt(LLVMInt64TypeInContext(context), bytes, true);
  return LLVMBuildInBoundsGEP2(builder, LLVMInt8TypeInContext(context), pointer, &offset, 1, "");
}

void ferry_builder_place(LLVMBuilderRef builder, LLVMValueRef instruction) {
  LLVMPositionBuilderBefore(builder, instruction);
  LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
}

void ferry_builder_trap(LLVMBuilderRef builder) {
  ferry_build_intrinsic(builder, "llvm.trap", NULL, NULL, NULL, 0);
  LLVMBuildUnreachable(builder);
}

LLVMBasicBlockRef ferry_builder_split(LLVMBuilderRef builder, LLVMValueRef instruction) {
  LLVMBasicBlockRef tail = LLVMGetInstructionParent(instruction);
  LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(LLVMGetBuilderContext(builder), tail, "");
  /* Any block address among the users is dead, since computed gotos have been lowered. */
  ferry_value_list jumps = {0};
  FERRY_EACH_USE (use, LLVMBasicBlockAsValue(tail))
    if (LLVMIsAInstruction(LLVMGetUser(use)))
      FERRY_PUSH(&jumps, LLVMGetUser(use));
  for (size_t j = 0; j < jumps.count; j++)
    for (unsigned i = 0; i < LLVMGetNumSuccessors(jumps.items[j]); i++)
      if (LLVMGetSuccessor(jumps.items[j], i) == tail)
        LLVMSetSuccessor(jumps.items[j], i, head);
  free((void *)jumps.items);
  LLVMPositionBuilderAtEnd(builder, head);
  LLVMSetCurrentDebugLocation2(builder, NULL);
  for (LLVMValueRef moved; (moved = LLVMGetFirstInstruction(tail)) != instruction;) {
    LLVMInstructionRemoveFromParent(moved);
    LLVMInsertIntoBuilder(builder, moved);
  }
  return head;
}

LLVMValueRef ferry_build_ptx_integer(LLVMBuilderRef builder, LLVMValueRef whole, LLVMTypeRef type,
                                     bool is_signed) {
  LLVMValueRef clamped =
      ferry_build_intrinsic(builder, is_signed ? "llvm.fptosi.sat" : "llvm.fptoui.sat", type,
                            LLVMTypeOf(whole), &whole, 1);
  unsigned bits = LLVMGetIntTypeWidth(type);
  if (bits < 64 && LLVMGetTypeKind(LLVMTypeOf(whole)) != LLVMDoubleTypeKind)
    return clamped;
  return LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealUNO, whole, whole, ""),
                         LLVMConstInt(type, UINT64_C(1) << (bits - 1), false), clamped, "");
}
