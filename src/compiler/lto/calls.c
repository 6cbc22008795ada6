/* C lets a call disagree with its callee: `int main(void)` is called with three arguments, and old
 * code calls functions that it never declared. A CPU forgives that, and PTX does not. So such a
 * call gets the callee's own type, with extra arguments dropped and missing ones zero. */
#include "compiler/lto/language.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <stdlib.h>

static bool is_real(LLVMTypeKind kind) {
  return kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

/* The same bytes as another type. Two files' names for one struct can be distinct types here. */
static LLVMValueRef reinterpret(LLVMBuilderRef builder, LLVMValueRef value, LLVMTypeRef type) {
  LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder));
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));
  LLVMTypeRef own = LLVMTypeOf(value);
  LLVMBuilderRef at_entry = LLVMCreateBuilderInContext(LLVMGetTypeContext(type));
  LLVMPositionBuilderBefore(at_entry, ferry_first_instruction(function));
  LLVMValueRef slot = LLVMBuildAlloca(
      at_entry, LLVMABISizeOfType(layout, own) > LLVMABISizeOfType(layout, type) ? own : type, "");
  LLVMDisposeBuilder(at_entry);
  unsigned alignment =
      FERRY_MAX(LLVMABIAlignmentOfType(layout, own), LLVMABIAlignmentOfType(layout, type));
  LLVMSetAlignment(slot, alignment);
  LLVMBuildStore(builder, value, slot);
  return LLVMBuildLoad2(builder, type, slot, "");
}

static LLVMValueRef convert(LLVMBuilderRef builder, LLVMValueRef value, LLVMTypeRef type) {
  if (LLVMTypeOf(value) == type)
    return value;
  LLVMTypeKind from = LLVMGetTypeKind(LLVMTypeOf(value)), to = LLVMGetTypeKind(type);
  if (from == LLVMIntegerTypeKind && to == LLVMIntegerTypeKind)
    return LLVMBuildIntCast2(builder, value, type, true, "");
  if (from == LLVMIntegerTypeKind && to == LLVMPointerTypeKind)
    return LLVMBuildIntToPtr(builder, value, type, "");
  if (from == LLVMPointerTypeKind && (to == LLVMIntegerTypeKind || to == LLVMPointerTypeKind))
    return LLVMBuildPointerCast(builder, value, type, "");
  if (is_real(from) && is_real(to))
    return LLVMBuildFPCast(builder, value, type, "");
  return reinterpret(builder, value, type);
}

void ferry_call_copy_attributes(LLVMValueRef from, LLVMValueRef to, LLVMAttributeIndex index) {
  unsigned count = LLVMGetCallSiteAttributeCount(from, index);
  LLVMAttributeRef *attributes = (LLVMAttributeRef *)ferry_alloc(count + 1, sizeof *attributes);
  LLVMGetCallSiteAttributes(from, index, attributes);
  for (unsigned i = 0; i < count; i++)
    LLVMAddCallSiteAttribute(to, index, attributes[i]);
  free((void *)attributes);
}

LLVMValueRef ferry_call_rebuild(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef callee) {
  LLVMTypeRef type = LLVMGlobalGetValueType(callee);
  unsigned given = LLVMGetNumArgOperands(call), fixed = LLVMCountParams(callee);
  unsigned count = LLVMIsFunctionVarArg(type) ? FERRY_MAX(given, fixed) : fixed;
  LLVMValueRef *arguments = (LLVMValueRef *)ferry_alloc(count + 1, sizeof *arguments);
  for (unsigned i = 0; i < count; i++) {
    LLVMTypeRef wanted = LLVMTypeOf(i < fixed ? LLVMGetParam(callee, i) : LLVMGetOperand(call, i));
    arguments[i] =
        i < given ? convert(builder, LLVMGetOperand(call, i), wanted) : LLVMConstNull(wanted);
  }
  LLVMValueRef result = LLVMBuildCall2(builder, type, callee, arguments, count, "");
  LLVMSetInstructionCallConv(result, LLVMGetFunctionCallConv(callee));
  for (unsigned i = 0; i < FERRY_MIN(given, count); i++)
    if (arguments[i] == LLVMGetOperand(call, i))
      ferry_call_copy_attributes(call, result, i + 1);
  ferry_call_copy_attributes(call, result, LLVMAttributeFunctionIndex);
  free((void *)arguments);

  if (LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind)
    return NULL;
  if (LLVMGetTypeKind(LLVMTypeOf(result)) == LLVMVoidTypeKind)
    return LLVMConstNull(LLVMTypeOf(call));
  return convert(builder, result, LLVMTypeOf(call));
}

static LLVMValueRef callee_behind_cast(LLVMValueRef call) {
  LLVMValueRef callee = LLVMGetCalledValue(call);
  bool is_cast = LLVMIsAConstantExpr(callee) && LLVMGetConstOpcode(callee) == LLVMAddrSpaceCast;
  return LLVMIsAFunction(is_cast ? LLVMGetOperand(callee, 0) : callee);
}

static bool disagrees_with_callee(LLVMValueRef instruction) {
  LLVMValueRef callee = LLVMIsACallInst(instruction) ? callee_behind_cast(instruction) : NULL;
  return callee && !LLVMIsDeclaration(callee) &&
         (callee != LLVMGetCalledValue(instruction) ||
          LLVMGetCalledFunctionType(instruction) != LLVMGlobalGetValueType(callee));
}

ferry_status ferry_calls_match(struct ferry_device_link *link) {
  ferry_value_list calls = {0};
  ferry_values_collect(link->module, disagrees_with_callee, &calls);
  for (size_t i = 0; i < calls.count; i++) {
    LLVMValueRef call = calls.items[i];
    ferry_builder_place(link->builder, call);
    ferry_replace(call, ferry_call_rebuild(link->builder, call, callee_behind_cast(call)));
  }
  free((void *)calls.items);
  return NULL;
}
