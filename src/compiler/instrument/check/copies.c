/* The checker needs local variables in registers, to follow their values. A debugger needs them in
 * memory. For both at once, the code works on a new variable, and repeats each store to the one
 * that the debug information describes. */
#include "compiler/instrument/check/pass.h"

static bool stays_in_place(const struct pass *pass, LLVMValueRef pointer) {
  FERRY_EACH_USE (use, pointer) {
    LLVMValueRef user = LLVMGetUser(use);
    bool stays = LLVMIsALoadInst(user) || LLVMIsAIntrinsicInst(user) ||
                 (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer);
    if (LLVMIsAGetElementPtrInst(user))
      stays = ferry_check_target(pass, user).has_offset && stays_in_place(pass, user);
    if (!stays)
      return false;
  }
  return true;
}

static void repeat_stores(struct pass *pass, LLVMValueRef pointer, LLVMValueRef shown) {
  FERRY_EACH_USE (use, pointer) {
    LLVMValueRef user = LLVMGetUser(use);
    unsigned target = LLVMIsAStoreInst(user) ? 1 : 0;
    bool repeats =
        LLVMIsAStoreInst(user) || LLVMIsAMemIntrinsic(user) || LLVMIsAGetElementPtrInst(user);
    if (!repeats || LLVMGetOperand(user, target) != pointer)
      continue;
    LLVMValueRef repeated = LLVMInstructionClone(user);
    LLVMSetOperand(repeated, target, shown);
    ferry_builder_place_after(pass->builder, user);
    LLVMInsertIntoBuilder(pass->builder, repeated);
    if (LLVMIsAGetElementPtrInst(user))
      repeat_stores(pass, user, repeated);
  }
}

void ferry_check_copy_locals(struct pass *pass, LLVMValueRef function) {
  ferry_check_survey_locals(pass, function);
  FERRY_EACH (shown, ferry_first_instruction(function), LLVMGetNextInstruction) {
    if (!ferry_table_get(&pass->declarations, &shown, sizeof shown) || !stays_in_place(pass, shown))
      continue;
    LLVMValueRef working = ferry_take_over_local(pass->builder, shown);
    repeat_stores(pass, working, shown);
    ferry_mark(shown, MARK_SHOWN);
    ferry_position_at_entry(pass->builder, function);
    ferry_check_pin(pass, shown);
  }
}
