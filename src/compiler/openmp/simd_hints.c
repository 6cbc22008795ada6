/* A GPU's threads are its vector lanes. LLVM would try `simd` within each thread, and warn that it
 * cannot. */
#include "compiler/openmp/openmp.h"

static bool demands_vectors(LLVMValueRef instruction) {
  LLVMValueRef loop =
      LLVMIsABranchInst(instruction)
          ? LLVMGetMetadata(instruction, ferry_metadata_kind(instruction, "llvm.loop"))
          : NULL;
  for (int i = 1; loop && i < LLVMGetNumOperands(loop); i++) {
    LLVMValueRef hint = LLVMGetOperand(loop, i);
    LLVMValueRef key =
        LLVMIsAMDNode(hint) && LLVMGetNumOperands(hint) ? LLVMGetOperand(hint, 0) : NULL;
    unsigned size;
    const char *text = key ? LLVMGetMDString(key, &size) : NULL;
    if (text && ferry_after_prefix(text, "llvm.loop.vectorize.enable"))
      return true;
  }
  return false;
}

ferry_status ferry_openmp_drop_simd_hints(LLVMModuleRef module) {
  if (!ferry_openmp_is_used(module))
    return NULL;
  ferry_value_list branches = {0};
  ferry_values_collect(module, demands_vectors, &branches);
  for (size_t i = 0; i < branches.count; i++)
    LLVMSetMetadata(branches.items[i], ferry_metadata_kind(branches.items[i], "llvm.loop"), NULL);
  free((void *)branches.items);
  return NULL;
}
