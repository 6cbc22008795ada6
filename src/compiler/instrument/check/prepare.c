/* Notes, in the GPU's own module, what the neutral form will no longer show. */
#include "compiler/instrument/check/pass.h"

#include <string.h>

static bool has_block_scope(LLVMValueRef atomic) {
  static const char *const scopes[] = {"block", "workgroup", "wavefront", "workgroup-one-as",
                                       "wavefront-one-as"};
  LLVMContextRef context = LLVMGetValueContext(atomic);
  for (size_t i = 0; i < FERRY_COUNT(scopes); i++)
    if (LLVMGetAtomicSyncScopeID(atomic) ==
        LLVMGetSyncScopeID(context, scopes[i], strlen(scopes[i])))
      return true;
  return false;
}

ferry_status ferry_check_mark_order(LLVMModuleRef module) {
  /* PTX's barrier without `.aligned`. */
  if (LLVMGetNamedFunction(module, "llvm.nvvm.barrier.cta.sync.all"))
    LLVMGetOrInsertNamedMetadata(module, MARK_LOOSE_BARRIERS, strlen(MARK_LOOSE_BARRIERS));
  FERRY_EACH_FUNCTION (function, module)
    FERRY_EACH_INSTRUCTION (instruction, function)
      if (LLVMIsAtomic(instruction) && has_block_scope(instruction))
        ferry_mark(instruction, MARK_BLOCK_SCOPE);
  return NULL;
}

/* The virtual GPU makes an asynchronous copy at once, so the lowering drops these intrinsics. */
ferry_status ferry_check_note_async_copies(LLVMModuleRef module) {
  static const struct {
    const char *name;
    bool commits, waits;
  } intrinsics[] = {{"llvm.nvvm.cp.async.commit.group", true, false},
                    {"llvm.nvvm.cp.async.wait.group", false, true},
                    {"llvm.nvvm.cp.async.wait.all", true, true}};
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMTypeRef nothing = LLVMVoidTypeInContext(context);
  for (size_t i = 0; i < FERRY_COUNT(intrinsics); i++) {
    ferry_value_list calls = ferry_calls_of(LLVMGetNamedFunction(module, intrinsics[i].name));
    for (size_t j = 0; j < calls.count; j++) {
      LLVMValueRef call = calls.items[j], kept = LLVMConstNull(LLVMInt32TypeInContext(context));
      if (LLVMGetNumArgOperands(call))
        kept = LLVMGetOperand(call, 0);
      ferry_builder_place(builder, call);
      if (intrinsics[i].commits)
        ferry_build_call(builder, COMMIT_CALL, nothing, NULL, 0);
      if (intrinsics[i].waits)
        ferry_build_call(builder, AWAIT_CALL, nothing, &kept, 1);
    }
    free((void *)calls.items);
  }
  LLVMDisposeBuilder(builder);
  return NULL;
}
