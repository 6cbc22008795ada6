/* An item of `target data` may branch as it is evaluated: it has `?:` or `&&`, or a call that may
 * throw. Clang 22 then goes on writing behind the first branch, in the basic block where it began,
 * and leaves the block where the branches meet with no end. This puts the two parts in order. */
#include "compiler/fixes/openmp.h"
#include "support/table.h"

static bool ends_early(LLVMValueRef instruction) {
  return LLVMIsATerminatorInst(instruction) && LLVMGetNextInstruction(instruction);
}

/* The block with no end that `branch` leads to when nothing throws, or null. */
static LLVMBasicBlockRef find_open_block(LLVMValueRef branch) {
  ferry_value_list pending = {0};
  struct ferry_table seen = {0};
  LLVMBasicBlockRef open = NULL;
  FERRY_PUSH(&pending, branch);
  while (pending.count && !open) {
    LLVMValueRef end = pending.items[--pending.count];
    unsigned count = LLVMIsAInvokeInst(end) ? 1 : LLVMGetNumSuccessors(end);
    for (unsigned i = 0; i < count; i++) {
      LLVMBasicBlockRef block = LLVMGetSuccessor(end, i);
      LLVMValueRef next = LLVMGetBasicBlockTerminator(block);
      if (!next) {
        open = block;
      } else if (!ferry_table_get(&seen, (void *)&next, sizeof next)) {
        ferry_table_put(&seen, (void *)&next, sizeof next, next);
        FERRY_PUSH(&pending, next);
      }
    }
  }
  ferry_table_free(&seen);
  free((void *)pending.items);
  return open;
}

/* The C API cannot change the block of a phi's operand, so each phi is built again. */
static void move_incoming(LLVMBuilderRef builder, LLVMBasicBlockRef block, LLVMBasicBlockRef from,
                          LLVMBasicBlockRef to) {
  FERRY_EACH (phi, LLVMGetFirstInstruction(block), LLVMGetNextInstruction) {
    if (!LLVMIsAPHINode(phi))
      break;
    ferry_builder_place(builder, phi);
    LLVMValueRef twin = LLVMBuildPhi(builder, LLVMTypeOf(phi), "");
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
      LLVMValueRef value = LLVMGetIncomingValue(phi, i);
      LLVMBasicBlockRef source = LLVMGetIncomingBlock(phi, i);
      LLVMAddIncoming(twin, &value, source == from ? &to : &source, 1);
    }
    ferry_replace(phi, twin);
  }
}

static void put_in_order(LLVMBuilderRef builder, LLVMValueRef branch) {
  LLVMBasicBlockRef open = find_open_block(branch), rest = LLVMGetInstructionParent(branch);
  if (!open)
    return;
  LLVMBasicBlockRef start = ferry_builder_split(builder, LLVMGetNextInstruction(branch));
  for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
    move_incoming(builder, LLVMGetSuccessor(branch, i), rest, start);
  LLVMPositionBuilderAtEnd(builder, open);
  LLVMBuildBr(builder, rest);
}

ferry_status ferry_fix_openmp_data_branches(LLVMModuleRef module) {
  if (!LLVMGetNamedFunction(module, "__tgt_target_data_begin_mapper"))
    return NULL;
  ferry_value_list branches = {0};
  ferry_values_collect(module, ends_early, &branches);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  for (size_t i = 0; i < branches.count; i++)
    put_in_order(builder, branches.items[i]);
  LLVMDisposeBuilder(builder);
  free((void *)branches.items);
  return NULL;
}
