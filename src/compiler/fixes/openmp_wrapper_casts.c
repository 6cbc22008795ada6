/* Where a parallel region takes a reference to a pointer by value, clang 22 takes it for a number
 * in the wrapper that the workers call. It casts it to an integer and back, with casts that do not
 * exist. */
#include "compiler/fixes/openmp.h"

static bool casts_integer_to_other_space(LLVMValueRef instruction) {
  return LLVMIsAAddrSpaceCastInst(instruction) &&
         LLVMIsABitCastInst(LLVMGetOperand(instruction, 0)) &&
         LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(instruction, 0))) == LLVMIntegerTypeKind;
}

ferry_status ferry_fix_openmp_wrapper_casts(LLVMModuleRef module) {
  ferry_value_list casts = {0};
  if (LLVMGetNamedFunction(module, FERRY_OPENMP_PARALLEL))
    ferry_values_collect(module, casts_integer_to_other_space, &casts);
  for (size_t i = 0; i < casts.count; i++) {
    LLVMValueRef integer = LLVMGetOperand(casts.items[i], 0);
    ferry_replace(casts.items[i], LLVMGetOperand(integer, 0));
    ferry_replace(integer, NULL);
  }
  free((void *)casts.items);
  return NULL;
}
