/* A local variable that is large, or whose address is passed on, has its unset bytes tracked while
 * the kernel runs (observers/check/kernel/locals.h). That gives each of its accesses a hook, so
 * those that are plainly set from the start are left out. */
#include "compiler/instrument/check/pass.h"

/* Whether the instruction writes all `size` bytes at `local`. */
static bool sets_whole(const struct pass *pass, LLVMValueRef instruction, LLVMValueRef local,
                       uint64_t size) {
  if (LLVMIsAStoreInst(instruction))
    return ferry_pointer_of(instruction) == local &&
           LLVMStoreSizeOfType(pass->layout, LLVMTypeOf(LLVMGetOperand(instruction, 0))) == size;
  if (!LLVMIsAMemIntrinsic(instruction) || LLVMGetOperand(instruction, 0) != local)
    return false;
  LLVMValueRef length = LLVMGetOperand(instruction, 2);
  return LLVMIsAConstantInt(length) && LLVMConstIntGetZExtValue(length) == size;
}

static bool is_only_used_in(LLVMValueRef local, LLVMBasicBlockRef block) {
  FERRY_EACH_USE (use, local)
    if (LLVMGetInstructionParent(LLVMGetUser(use)) != block)
      return false;
  return true;
}

/* Notes for each alloca the first instruction that has it as an operand, lifetime markers aside. */
static void note_first_users(const struct pass *pass, struct ferry_table *out_users) {
  for (size_t i = 0; i < pass->instructions.count; i++) {
    LLVMValueRef user = pass->instructions.items[i];
    if (LLVMIsAIntrinsicInst(user) && !LLVMIsAMemIntrinsic(user))
      continue;
    for (int j = 0; j < LLVMGetNumOperands(user); j++) {
      LLVMValueRef local = LLVMGetOperand(user, j);
      if (LLVMIsAAllocaInst(local) && !ferry_table_get(out_users, &local, sizeof local))
        ferry_table_put(out_users, &local, sizeof local, user);
    }
  }
}

static bool starts_set(const struct pass *pass, LLVMValueRef local, LLVMValueRef first_user) {
  LLVMBasicBlockRef block = LLVMGetInstructionParent(first_user);
  return sets_whole(pass, first_user, local, ferry_alloca_size(pass->layout, local)) &&
         (block == LLVMGetEntryBasicBlock(pass->function) || is_only_used_in(local, block));
}

ferry_value_list ferry_check_choose_watched(const struct pass *pass) {
  ferry_value_list locals = {0};
  if (pass->is_library)
    return locals;
  struct ferry_table first_users = {0};
  note_first_users(pass, &first_users);
  FERRY_EACH (local, ferry_first_instruction(pass->function), LLVMGetNextInstruction) {
    LLVMValueRef first_user = ferry_table_get(&first_users, &local, sizeof local);
    uint64_t size = first_user ? ferry_alloca_size(pass->layout, local) : 0;
    if (!size || size != LLVMABISizeOfType(pass->layout, LLVMGetAllocatedType(local)) ||
        ferry_is_marked(local, MARK_SHOWN) || starts_set(pass, local, first_user))
      continue;
    if (size > TWIN_SIZE_LIMIT || ferry_check_escapes(local)) {
      ferry_mark(local, MARK_WATCHED);
      FERRY_PUSH(&locals, local);
    }
  }
  ferry_table_free(&first_users);
  return locals;
}

void ferry_check_watch_locals(struct pass *pass, const ferry_value_list *locals) {
  if (!locals->count)
    return;
  for (size_t i = 0; i < locals->count; i++) {
    LLVMValueRef local = locals->items[i], object = ferry_check_object(pass, local);
    ferry_check_erase_lifetime(local);
    /* Not every alloca is at the top of the entry block. */
    LLVMInstructionRemoveFromParent(local);
    LLVMPositionBuilderBefore(pass->builder, ferry_first_instruction(pass->function));
    LLVMInsertIntoBuilder(pass->builder, local);
    ferry_position_at_entry(pass->builder, pass->function);
    HOOK(pass, pass->nothing, watch_local, FERRY_VALUES(object, local));
  }
  FERRY_EACH_INSTRUCTION (instruction, pass->function)
    if (LLVMIsAReturnInst(instruction)) {
      ferry_builder_place(pass->builder, instruction);
      HOOK(pass, pass->nothing, unwatch_locals, FERRY_VALUES(NUMBER(pass, i32, locals->count)));
    }
}
