/* C and C++ allow atomic operations on local variables, but PTX allows them only in global and
 * shared memory, and the hardware faults on others. No other thread can reach a thread's stack, so
 * a plain operation is as good there. Where a pointer may lead to either, it is tested. */
#include "compiler/ir/module.h"
#include "compiler/native/native.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

static bool may_be_atomic_on_stack(LLVMValueRef instruction) {
  LLVMValueRef pointer = ferry_pointer_of(instruction);
  return pointer && LLVMIsAtomic(instruction) &&
         (ferry_native_areas_of(pointer) & FERRY_AREA_STACK);
}

/* LLVM can make the atomics of a whole function plain, so the operation gets a function of its own,
 * which is inlined afterwards. */
static LLVMValueRef build_plain(LLVMBuilderRef builder, LLVMValueRef atomic) {
  LLVMValueRef operands[3];
  unsigned count = LLVMGetNumOperands(atomic);
  for (unsigned i = 0; i < count; i++)
    operands[i] = LLVMGetOperand(atomic, i);
  LLVMModuleRef module = LLVMGetGlobalParent(ferry_function_of(atomic));
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMTypeRef type = ferry_call_type(LLVMTypeOf(atomic), operands, count);
  LLVMValueRef function = LLVMAddFunction(module, "", type);
  LLVMSetLinkage(function, LLVMInternalLinkage);
  ferry_attribute_add(function, LLVMAttributeFunctionIndex, "alwaysinline");

  LLVMBuilderRef inner = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderAtEnd(inner, LLVMAppendBasicBlockInContext(context, function, ""));
  LLVMValueRef copy = LLVMInstructionClone(atomic);
  LLVMInstructionSetDebugLoc(copy, NULL);
  for (unsigned i = 0; i < count; i++)
    LLVMSetOperand(copy, i, LLVMGetParam(function, i));
  LLVMInsertIntoBuilder(inner, copy);
  if (LLVMIsAStoreInst(atomic))
    LLVMBuildRetVoid(inner);
  else
    LLVMBuildRet(inner, copy);
  LLVMDisposeBuilder(inner);
  ferry_function_run(function, NULL, "lower-atomic");
  return LLVMBuildCall2(builder, type, function, operands, count, "");
}

static void guard(LLVMBuilderRef builder, LLVMValueRef atomic) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(atomic));
  LLVMValueRef pointer = ferry_pointer_of(atomic);
  LLVMBasicBlockRef before = ferry_builder_split(builder, atomic);
  LLVMBasicBlockRef after = LLVMGetInstructionParent(atomic);
  LLVMBasicBlockRef on_stack = LLVMInsertBasicBlockInContext(context, after, "");
  LLVMBasicBlockRef elsewhere = LLVMInsertBasicBlockInContext(context, after, "");

  ferry_builder_place(builder, atomic);
  LLVMPositionBuilderAtEnd(builder, before);
  LLVMValueRef is_local =
      ferry_build_intrinsic(builder, "llvm.nvvm.isspacep.local", NULL, NULL, &pointer, 1);
  LLVMBuildCondBr(builder, is_local, on_stack, elsewhere);

  LLVMPositionBuilderAtEnd(builder, on_stack);
  LLVMValueRef plain = build_plain(builder, atomic);
  LLVMBuildBr(builder, after);

  LLVMPositionBuilderAtEnd(builder, elsewhere);
  LLVMValueRef kept = LLVMInstructionClone(atomic);
  LLVMInsertIntoBuilder(builder, kept);
  LLVMBuildBr(builder, after);

  LLVMValueRef result = NULL;
  if (!LLVMIsAStoreInst(atomic)) {
    LLVMPositionBuilderBeforeInstrAndDbgRecords(builder, atomic);
    result = LLVMBuildPhi(builder, LLVMTypeOf(atomic), "");
    LLVMAddIncoming(result, (LLVMValueRef[]){plain, kept},
                    (LLVMBasicBlockRef[]){on_stack, elsewhere}, 2);
  }
  ferry_replace(atomic, result);
}

ferry_status ferry_native_guard_stack_atomics(LLVMModuleRef module) {
  ferry_value_list atomics = {0};
  ferry_values_collect(module, may_be_atomic_on_stack, &atomics);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  for (size_t i = 0; i < atomics.count; i++) {
    LLVMValueRef atomic = atomics.items[i];
    if (ferry_native_areas_of(ferry_pointer_of(atomic)) == FERRY_AREA_STACK) {
      ferry_builder_place(builder, atomic);
      ferry_replace(atomic, build_plain(builder, atomic));
    } else {
      guard(builder, atomic);
    }
  }
  LLVMDisposeBuilder(builder);
  free((void *)atomics.items);
  return atomics.count ? ferry_module_run(module, NULL, "always-inline") : NULL;
}
