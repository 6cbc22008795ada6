/* Steps around faults of LLVM 22's code generators. The bitcode in the bundle has none of them. */
#include "compiler/lto/link.h"

#include <stdlib.h>
#include <string.h>

static bool is_ordered_update(LLVMValueRef instruction) {
  return LLVMIsAAtomicRMWInst(instruction) &&
         LLVMGetOrdering(instruction) != LLVMAtomicOrderingMonotonic;
}

/* The NVPTX code generator drops the ordering of a read-modify-write, but keeps that of a fence. */
static void fence_updates(struct ferry_device_link *link) {
  ferry_value_list updates = {0};
  ferry_values_collect(link->module, is_ordered_update, &updates);
  for (size_t i = 0; i < updates.count; i++) {
    LLVMValueRef update = updates.items[i];
    LLVMAtomicOrdering ordering = LLVMGetOrdering(update);
    unsigned scope = LLVMGetAtomicSyncScopeID(update);
    if (LLVMIsAtomicSingleThread(update))
      continue;
    ferry_builder_place(link->builder, update);
    if (ordering != LLVMAtomicOrderingAcquire)
      LLVMBuildFenceSyncScope(link->builder, ordering, scope, "");
    LLVMPositionBuilderBefore(link->builder, LLVMGetNextInstruction(update));
    if (ordering != LLVMAtomicOrderingRelease)
      LLVMBuildFenceSyncScope(link->builder, LLVMAtomicOrderingAcquire, scope, "");
    LLVMSetOrdering(update, LLVMAtomicOrderingMonotonic);
  }
  free((void *)updates.items);
}

static bool is_in_frame(LLVMValueRef value) {
  while (LLVMIsAAddrSpaceCastInst(value) || LLVMIsAGetElementPtrInst(value))
    value = LLVMGetOperand(value, 0);
  return LLVMIsAAllocaInst(value) != NULL;
}

static bool selects_frame_address(LLVMValueRef instruction) {
  return LLVMIsASelectInst(instruction) && !ferry_value_is_kernel(ferry_function_of(instruction)) &&
         LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMPointerTypeKind &&
         (is_in_frame(LLVMGetOperand(instruction, 1)) ||
          is_in_frame(LLVMGetOperand(instruction, 2)));
}

/* Outside a kernel, the AMDGPU code generator can put a frame address into a scalar select and then
 * compute it in a vector register, which is illegal. An empty asm makes the select a vector one. */
static void hide_selected_frame_addresses(struct ferry_device_link *link) {
  static const char constraints[] = "=v,0";
  ferry_value_list selects = {0};
  ferry_values_collect(link->module, selects_frame_address, &selects);
  for (size_t i = 0; i < selects.count; i++) {
    LLVMValueRef select = selects.items[i], address = LLVMGetOperand(select, 1);
    LLVMTypeRef pointer = LLVMTypeOf(address), type = LLVMFunctionType(pointer, &pointer, 1, false);
    LLVMValueRef code = LLVMGetInlineAsm(type, "", 0, constraints, strlen(constraints), false,
                                         false, LLVMInlineAsmDialectATT, false);
    ferry_builder_place(link->builder, select);
    LLVMSetOperand(select, 1, LLVMBuildCall2(link->builder, type, code, &address, 1, ""));
  }
  free((void *)selects.items);
}

void ferry_workarounds_apply(struct ferry_device_link *link) {
  if (link->arch.vendor == FERRY_NVIDIA)
    fence_updates(link);
  else
    hide_selected_frame_addresses(link);
}
