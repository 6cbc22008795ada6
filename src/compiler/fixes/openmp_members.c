/* Clang 22 gives a struct the range from its first mapped member to its last, but takes all members
 * of one inner struct for the same. This marks the members, and the runtime widens the range. */
#include "compiler/fixes/openmp.h"

#include "abi/openmp.h"
#include "support/text.h"

static void mark_members(LLVMValueRef list) {
  LLVMValueRef types = LLVMGetInitializer(list);
  ferry_value_list marked = {0};
  for (LLVMValueRef type; (type = LLVMGetAggregateElement(types, marked.count));) {
    uint64_t bits = LLVMConstIntGetZExtValue(type);
    if (bits >> FERRY_OMP_MEMBER_OF_SHIFT)
      bits |= FERRY_OMP_WIDENS_STRUCT;
    FERRY_PUSH(&marked, LLVMConstInt(LLVMTypeOf(type), bits, false));
  }
  LLVMSetInitializer(
      list, LLVMConstArray2(LLVMGetElementType(LLVMTypeOf(types)), marked.items, marked.count));
  free((void *)marked.items);
}

ferry_status ferry_fix_openmp_struct_ranges(LLVMModuleRef module) {
  FERRY_EACH_VARIABLE (global, module)
    if (ferry_after_prefix(ferry_name_of(global), ".offload_maptypes"))
      mark_members(global);
  return NULL;
}
