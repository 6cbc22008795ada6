/* For a reduction over a section whose length is known only at run time, clang 22 writes invalid
 * callbacks, which would move only the first element between threads. The code that adds one
 * thread's copy to the original is right, though. So this mend drops the callbacks, and has every
 * thread run that code under a lock. The copies go to the heap, since a GPU's stack is small. */
#include "compiler/fixes/openmp.h"
#include "support/text.h"

#include <string.h>

/* Deletes a function that nothing uses, and then those that only it called. */
static void delete_if_unused(LLVMValueRef function) {
  if (LLVMGetFirstUse(function) || !ferry_value_is_local(function))
    return;
  LLVMValueRef combiner = NULL;
  FERRY_EACH_INSTRUCTION (instruction, function) {
    LLVMValueRef callee = ferry_callee_of(instruction);
    if (callee && strstr(ferry_name_of(callee), "reduction_func") && !combiner)
      combiner = callee;
  }
  LLVMDeleteFunction(function);
  if (combiner)
    delete_if_unused(combiner);
}

/* Clang tests the call's result, and branches either to the code that combines or past it. */
void ferry_openmp_combine_in_turn(LLVMBuilderRef builder, LLVMValueRef call, unsigned list) {
  LLVMTypeRef nothing = LLVMVoidTypeInContext(LLVMGetTypeContext(LLVMTypeOf(call)));
  LLVMValueRef branch = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(call));
  LLVMBasicBlockRef after = LLVMGetSuccessor(branch, 1);
  ferry_builder_place(builder, ferry_first_after_phis(after));
  ferry_build_call(builder, FERRY_OPENMP_END_COMBINING, nothing, NULL, 0);
  ferry_builder_place(builder, call);
  ferry_build_call(builder, FERRY_OPENMP_BEGIN_COMBINING, nothing, NULL, 0);

  ferry_value_list callbacks = {0};
  for (unsigned i = list + 1; i < LLVMGetNumArgOperands(call); i++)
    FERRY_PUSH(&callbacks, LLVMGetOperand(call, i));
  ferry_replace(call, LLVMConstInt(LLVMTypeOf(call), 1, false));
  for (size_t i = 0; i < callbacks.count; i++)
    delete_if_unused(callbacks.items[i]);
  free((void *)callbacks.items);
}

static void mend_calls(LLVMModuleRef module, const char *callee, unsigned list) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  ferry_value_list calls = ferry_calls_of(LLVMGetNamedFunction(module, callee));
  for (size_t i = 0; i < calls.count; i++) {
    ferry_value_list copies = ferry_openmp_listed_variables(LLVMGetOperand(calls.items[i], list));
    size_t variable_count = 0;
    for (size_t j = 0; j < copies.count; j++)
      if (!LLVMIsAConstantInt(LLVMGetOperand(copies.items[j], 0)))
        copies.items[variable_count++] = copies.items[j];
    if (variable_count)
      ferry_openmp_combine_in_turn(builder, calls.items[i], list);
    for (size_t j = 0; j < variable_count; j++)
      ferry_openmp_move_off_stack(builder, copies.items[j]);
    free((void *)copies.items);
  }
  free((void *)calls.items);
  LLVMDisposeBuilder(builder);
}

/* A task reduction notes the length in a variable of each thread, for callbacks that ferry's
 * runtime never calls. Its address comes from an intrinsic for AMD, and from the runtime for
 * NVIDIA. */
static void drop_noted_lengths(LLVMModuleRef module) {
  FERRY_EACH_VARIABLE (variable, module) {
    const char *name = ferry_name_of(variable);
    if (!ferry_after_prefix(name, "reduction_size") || !ferry_has_suffix(name, "artificial$"))
      continue;
    LLVMSetThreadLocal(variable, false);
    ferry_value_list addresses = {0};
    ferry_values_users(variable, &addresses);
    for (size_t i = 0; i < addresses.count; i++) {
      LLVMValueRef address = addresses.items[i];
      FERRY_EACH_USE (use, address)
        if (LLVMIsAStoreInst(LLVMGetUser(use)))
          LLVMInstructionEraseFromParent(LLVMGetUser(use));
      ferry_replace(address, LLVMConstPointerCast(variable, LLVMTypeOf(address)));
    }
    free((void *)addresses.items);
  }
}

ferry_status ferry_fix_openmp_reduction_lengths(LLVMModuleRef module) {
  mend_calls(module, FERRY_OPENMP_PARALLEL_REDUCE, FERRY_PARALLEL_REDUCE_LIST);
  mend_calls(module, FERRY_OPENMP_TEAMS_REDUCE, FERRY_TEAMS_REDUCE_LIST);
  drop_noted_lengths(module);
  return NULL;
}
