/* For NVIDIA, clang drops the scope of every atomic operation, which then counts as one for the
 * whole system. ferry's headers state the scope in a call just before the operation, and this pass
 * moves it onto the operation. */
#include "compiler/fixes/fixes.h"
#include "compiler/ir/edit.h"

#include <stdlib.h>
#include <string.h>

#define MARKER "__ferry_atomic_scope"

/* By the values of clang's __MEMORY_SCOPE_* macros. A warp is too small a scope for PTX. */
static const char *const scope_names[] = {"",      "device",       "block",
                                          "block", "singlethread", "cluster"};

static void move_scope(LLVMValueRef marker) {
  LLVMValueRef number = LLVMGetOperand(marker, 0), atomic = marker;
  while (atomic && !LLVMIsAtomic(atomic))
    atomic = LLVMGetNextInstruction(atomic);
  if (!atomic || !LLVMIsAConstantInt(number) ||
      LLVMConstIntGetZExtValue(number) >= FERRY_COUNT(scope_names))
    return;
  const char *name = scope_names[LLVMConstIntGetZExtValue(number)];
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(atomic));
  LLVMSetAtomicSyncScopeID(atomic, LLVMGetSyncScopeID(context, name, strlen(name)));
}

ferry_status ferry_fix_atomic_scopes(LLVMModuleRef module) {
  ferry_value_list markers = ferry_calls_of(LLVMGetNamedFunction(module, MARKER));
  for (size_t i = 0; i < markers.count; i++) {
    move_scope(markers.items[i]);
    LLVMInstructionEraseFromParent(markers.items[i]);
  }
  free((void *)markers.items);
  return NULL;
}
