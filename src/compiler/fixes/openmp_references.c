/* Two faults of clang 22 with C++ references in OpenMP. Both mends read unoptimised IR. */
#include "compiler/fixes/openmp.h"

#include <string.h>

static LLVMValueRef without_cast(LLVMValueRef pointer) {
  return LLVMIsAAddrSpaceCastInst(pointer) ? LLVMGetOperand(pointer, 0) : pointer;
}

/* The value of the first store to a local variable, or null. */
static LLVMValueRef stored_in(LLVMValueRef variable) {
  FERRY_EACH_USE (use, variable) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == variable)
      return LLVMGetOperand(user, 0);
  }
  return NULL;
}

/* A region may get the value of a reference, or of a member, in a parameter. It keeps the address
 * of that parameter in a variable. If other threads may see the value, clang moves it to shared
 * memory, but copies that address in place of the value. */
ferry_status ferry_fix_openmp_shared_references(LLVMModuleRef module) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  ferry_value_list moved = ferry_calls_of(LLVMGetNamedFunction(module, "__kmpc_alloc_shared"));
  for (size_t i = 0; i < moved.count; i++) {
    LLVMValueRef load = LLVMGetPreviousInstruction(moved.items[i]);
    LLVMValueRef store = LLVMGetNextInstruction(moved.items[i]);
    if (!LLVMIsALoadInst(load) || !LLVMIsAStoreInst(store) || LLVMGetOperand(store, 0) != load ||
        LLVMGetOperand(store, 1) != moved.items[i] ||
        !LLVMIsAAllocaInst(without_cast(LLVMGetOperand(load, 0))))
      continue;
    LLVMValueRef parameter = stored_in(LLVMGetOperand(load, 0));
    if (!parameter || !LLVMIsAAllocaInst(without_cast(parameter)))
      continue;
    ferry_builder_place(builder, store);
    LLVMTypeRef type = LLVMGetAllocatedType(without_cast(parameter));
    LLVMSetOperand(store, 0, LLVMBuildLoad2(builder, type, parameter, ""));
  }
  free((void *)moved.items);
  LLVMDisposeBuilder(builder);
  return NULL;
}

/* If `value` is the target of a reference, the address of that reference; else null. */
static LLVMValueRef reference_to(LLVMValueRef value) {
  bool is_target =
      LLVMIsALoadInst(value) && LLVMGetMetadata(value, ferry_metadata_kind(value, "nonnull"));
  return is_target ? LLVMGetOperand(value, 0) : NULL;
}

/* The same, if the reference is a member. */
static LLVMValueRef reference_member(LLVMValueRef value) {
  LLVMValueRef member = reference_to(value);
  bool is_member = LLVMIsAGetElementPtrInst(member) && LLVMGetNumOperands(member) == 3 &&
                   LLVMGetTypeKind(LLVMGetGEPSourceElementType(member)) == LLVMStructTypeKind;
  return is_member ? member : NULL;
}

static bool is_same_element(LLVMValueRef one, LLVMValueRef other) {
  return LLVMGetGEPSourceElementType(one) == LLVMGetGEPSourceElementType(other) &&
         LLVMGetOperand(one, 2) == LLVMGetOperand(other, 2);
}

/* A variable that a lambda or a task has captured is such a member too, and is its own base. */
static void correct_base(LLVMValueRef user, unsigned operand, LLVMValueRef start) {
  LLVMValueRef member = reference_member(start);
  LLVMValueRef base_member = reference_member(LLVMGetOperand(user, operand));
  if (member && !(base_member && is_same_element(member, base_member)))
    LLVMSetOperand(user, operand, member);
  /* In a global struct, both addresses are constants. */
  if (LLVMIsAConstant(reference_to(start)) && LLVMIsAConstant(LLVMGetOperand(user, operand)))
    LLVMSetOperand(user, operand, reference_to(start));
}

static bool stores_in_list(LLVMValueRef store) {
  LLVMValueRef element = LLVMIsAStoreInst(store) ? LLVMGetOperand(store, 1) : NULL;
  return LLVMIsAGetElementPtrInst(element) && element == LLVMGetPreviousInstruction(store) &&
         LLVMGetNumOperands(element) == 3 && LLVMIsAAllocaInst(LLVMGetOperand(element, 0)) &&
         LLVMTypeOf(LLVMGetOperand(element, 2)) ==
             LLVMInt32TypeInContext(LLVMGetTypeContext(LLVMTypeOf(element))) &&
         LLVMGetTypeKind(LLVMGetGEPSourceElementType(element)) == LLVMArrayTypeKind;
}

/* To map a member that is a reference, the runtime needs the address of the reference as the item's
 * base. Clang gives it that of the struct. It stores an item's base and then its start in two
 * lists, or in a mapper passes both to a call. */
ferry_status ferry_fix_openmp_reference_members(LLVMModuleRef module) {
  if (!LLVMGetModuleFlag(module, "openmp", strlen("openmp")))
    return NULL;
  ferry_value_list stores = {0};
  ferry_values_collect(module, stores_in_list, &stores);
  for (size_t i = 1; i < stores.count; i++) {
    LLVMValueRef base = stores.items[i - 1], start = stores.items[i];
    if (LLVMGetNextInstruction(base) == LLVMGetOperand(start, 1) &&
        is_same_element(LLVMGetOperand(base, 1), LLVMGetOperand(start, 1)))
      correct_base(base, 0, LLVMGetOperand(start, 0));
  }
  free((void *)stores.items);
  ferry_value_list calls =
      ferry_calls_of(LLVMGetNamedFunction(module, "__tgt_push_mapper_component"));
  for (size_t i = 0; i < calls.count; i++)
    correct_base(calls.items[i], 1, LLVMGetOperand(calls.items[i], 2));
  free((void *)calls.items);
  return NULL;
}
