#include "compiler/lto/early_returns.h"

#include <stdlib.h>
#include <string.h>

static bool has(const struct ferry_early_returns *returns, LLVMValueRef function) {
  return ferry_table_get(&returns->functions, (const void *)&function, sizeof function);
}

bool ferry_early_returns_reach(const struct ferry_early_returns *returns,
                               LLVMValueRef instruction) {
  if (!LLVMIsACallInst(instruction) && !LLVMIsAInvokeInst(instruction))
    return false;
  LLVMValueRef callee = LLVMGetCalledValue(instruction);
  if (LLVMIsAFunction(callee))
    return has(returns, callee);
  return !LLVMIsAInlineAsm(callee) && returns->through_pointers;
}

static bool is_invoked(LLVMUseRef use) {
  LLVMValueRef user = LLVMGetUser(use);
  return LLVMIsAInvokeInst(user) && LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1) == use;
}

struct ferry_early_returns ferry_early_returns_find(const struct ferry_device_link *link,
                                                    ferry_value_list sources) {
  struct ferry_early_returns returns = {0};
  ferry_value_list pending = sources;
  while (pending.count) {
    LLVMValueRef value = pending.items[--pending.count];
    LLVMValueRef function = LLVMIsAFunction(value) ? value : ferry_function_of(value);
    if (has(&returns, function))
      continue;
    ferry_table_put(&returns.functions, (const void *)&function, sizeof function, function);
    FERRY_EACH_USE (use, function) {
      if (ferry_use_is_callee(use)) {
        FERRY_PUSH(&pending, LLVMGetUser(use));
      } else if (!returns.through_pointers && !is_invoked(use) &&
                 !ferry_value_is_kernel(function)) {
        returns.through_pointers = true;
        ferry_values_collect(link->module, ferry_value_is_indirect_call, &pending);
      }
    }
  }
  free((void *)pending.items);
  return returns;
}

/* An early return has written the note, gives no real value, and may have left an output unset. */
void ferry_early_returns_allow(LLVMValueRef function_or_call) {
  ferry_attribute_remove(function_or_call, "noreturn");
  ferry_attribute_remove(function_or_call, "memory");
  ferry_attribute_remove_at(function_or_call, LLVMAttributeReturnIndex, "noundef");
  ferry_attribute_remove_at(function_or_call, LLVMAttributeReturnIndex, "dereferenceable");
  unsigned count = LLVMIsAFunction(function_or_call) ? LLVMCountParams(function_or_call)
                                                     : LLVMGetNumArgOperands(function_or_call);
  for (unsigned i = 0; i < count; i++)
    ferry_attribute_remove_at(function_or_call, i + 1, "initializes");
}

LLVMValueRef ferry_early_returns_call(struct ferry_device_link *link, const char *helper,
                                      LLVMValueRef *arguments, unsigned count) {
  LLVMValueRef function = LLVMGetNamedFunction(link->module, helper);
  return LLVMBuildCall2(link->builder, LLVMGlobalGetValueType(function), function, arguments, count,
                        "");
}

LLVMBasicBlockRef ferry_early_returns_cut(struct ferry_device_link *link, LLVMValueRef call) {
  LLVMBasicBlockRef rest = LLVMGetInstructionParent(call);
  LLVMBasicBlockRef head = ferry_builder_split(link->builder, LLVMGetNextInstruction(call));
  ferry_builder_place(link->builder, call);
  LLVMPositionBuilderAtEnd(link->builder, head);
  return rest;
}

void ferry_early_returns_test(struct ferry_device_link *link, LLVMValueRef call,
                              const char *has_note, LLVMBasicBlockRef noted) {
  ferry_early_returns_allow(call);
  LLVMSetTailCall(call, false);
  LLVMBasicBlockRef rest = ferry_early_returns_cut(link, call);
  LLVMBuildCondBr(link->builder, ferry_early_returns_call(link, has_note, NULL, 0), noted, rest);
}

void ferry_early_returns_leave(struct ferry_device_link *link, const char *give_up) {
  LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(link->builder));
  if (ferry_value_is_kernel(function))
    ferry_early_returns_call(link, give_up, NULL, 0);
  LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
  if (LLVMGetTypeKind(result) == LLVMVoidTypeKind)
    LLVMBuildRetVoid(link->builder);
  else
    LLVMBuildRet(link->builder, LLVMConstNull(result));
  ferry_early_returns_allow(function);
}

ferry_status ferry_early_returns_release(struct ferry_device_link *link,
                                         const char *const *helpers) {
  for (; *helpers; helpers++)
    ferry_table_remove(&link->exports, *helpers, strlen(*helpers));
  return ferry_exports_internalise(link);
}
