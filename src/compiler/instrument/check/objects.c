/* Where an access goes through a variable's own name, it is tested against that variable, however
 * far it strays. Where the address has travelled, the checker sees only the address, so variables
 * get red zones. */
#include "compiler/instrument/check/pass.h"
#include "support/text.h"

#include <string.h>

#define PIN "ferry.check.pin"

static bool is_gep(LLVMValueRef value) {
  return LLVMIsAGetElementPtrInst(value) ||
         (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr);
}

static void add_offsets(const struct pass *pass, LLVMValueRef gep, struct target *target) {
  for (int i = 1; i < LLVMGetNumOperands(gep) && target->has_offset; i++) {
    LLVMValueRef index = LLVMGetOperand(gep, i);
    if (!(target->has_offset = LLVMIsAConstantInt(index)))
      return;
    int64_t field = 0;
    uint64_t scale = ferry_index_scale(pass->layout, gep, i, &field);
    target->offset += field + scale * LLVMConstIntGetSExtValue(index);
  }
}

struct target ferry_check_target(const struct pass *pass, LLVMValueRef pointer) {
  struct target target = {.base = pointer, .has_offset = true};
  for (; is_gep(target.base); target.base = LLVMGetOperand(target.base, 0))
    add_offsets(pass, target.base, &target);
  return target;
}

bool ferry_check_never_changes(LLVMValueRef variable) {
  return LLVMIsGlobalConstant(variable) &&
         (!LLVMIsExternallyInitialized(variable) || ferry_is_library_variable(variable));
}

bool ferry_check_is_private(const struct pass *pass, LLVMValueRef base) {
  if (LLVMIsAGlobalVariable(base))
    return ferry_is_generated(base) ? !ferry_simt_is_shared(base) : ferry_check_never_changes(base);
  LLVMValueRef callee = LLVMIsAInstruction(base) ? ferry_callee_of(base) : NULL;
  if (LLVMIsAAllocaInst(base))
    return !ferry_is_marked(base, MARK_WATCHED);
  return (pass->is_entry && LLVMIsAArgument(base)) ||
         (callee && strcmp(ferry_name_of(callee), FERRY_THREAD_CALL) == 0);
}

/* 0 if `base` is not a variable of a fixed size. */
static uint64_t size_of_variable(const struct pass *pass, LLVMValueRef base) {
  if (LLVMIsAGlobalVariable(base) && !ferry_is_generated(base))
    return LLVMABISizeOfType(pass->layout, LLVMGlobalGetValueType(base));
  return ferry_alloca_size(pass->layout, base);
}

static bool is_plainly_inside(const struct pass *pass, struct target target, uint64_t size,
                              unsigned alignment) {
  uint64_t whole = size_of_variable(pass, target.base), offset = target.offset;
  return target.has_offset && offset <= whole && size <= whole - offset &&
         offset % alignment == 0 && LLVMGetAlignment(target.base) >= alignment;
}

LLVMValueRef ferry_check_confine(struct pass *pass, LLVMValueRef site, LLVMValueRef pointer,
                                 LLVMValueRef size, unsigned alignment) {
  struct target target = ferry_check_target(pass, pointer);
  uint64_t fixed = size_of_variable(pass, target.base);
  if (!fixed && !LLVMIsAAllocaInst(target.base))
    return pointer;
  if (LLVMIsAConstantInt(size) &&
      is_plainly_inside(pass, target, LLVMConstIntGetZExtValue(size), alignment))
    return pointer;

  LLVMBuilderRef builder = pass->builder;
  LLVMValueRef whole = NUMBER(pass, i64, fixed);
  if (!fixed)
    whole = LLVMBuildMul(
        builder, LLVMBuildIntCast2(builder, LLVMGetOperand(target.base, 0), pass->i64, false, ""),
        NUMBER(pass, i64, LLVMABISizeOfType(pass->layout, LLVMGetAllocatedType(target.base))), "");
  LLVMValueRef address = LLVMBuildPtrToInt(builder, pointer, pass->i64, "");
  LLVMValueRef offset =
      LLVMBuildSub(builder, address, LLVMBuildPtrToInt(builder, target.base, pass->i64, ""), "");
  LLVMValueRef room = LLVMBuildSub(builder, whole, offset, "");
  LLVMValueRef outside = LLVMBuildOr(builder, LLVMBuildICmp(builder, LLVMIntUGT, offset, whole, ""),
                                     LLVMBuildICmp(builder, LLVMIntUGT, size, room, ""), "");
  LLVMValueRef misaligned = LLVMBuildIsNotNull(
      builder, LLVMBuildAnd(builder, address, NUMBER(pass, i64, alignment - 1), ""), "");
  return ferry_check_build_stray(pass, LLVMBuildOr(builder, outside, misaligned, ""),
                                 (LLVMValueRef[]){site, ferry_check_object(pass, target.base),
                                                  pointer, size, target.base, whole});
}

void ferry_check_pin(struct pass *pass, LLVMValueRef local) {
  ferry_build_call(pass->builder, PIN, pass->nothing, &local, 1);
}

void ferry_check_pin_locals(struct pass *pass, LLVMValueRef function) {
  FERRY_EACH_INSTRUCTION (instruction, function) {
    bool store = LLVMIsAStoreInst(instruction), bulk = LLVMIsAMemIntrinsic(instruction);
    if (!store && !bulk && !LLVMIsALoadInst(instruction))
      continue;
    LLVMValueRef length = bulk ? LLVMGetOperand(instruction, 2) : NULL;
    if (length && !LLVMIsAConstantInt(length))
      continue;
    LLVMTypeRef type = LLVMTypeOf(store ? LLVMGetOperand(instruction, 0) : instruction);
    uint64_t size =
        bulk ? LLVMConstIntGetZExtValue(length) : LLVMStoreSizeOfType(pass->layout, type);
    for (unsigned i = store; i <= (store || bulk); i++) {
      struct target target = ferry_check_target(pass, LLVMGetOperand(instruction, i));
      if (!LLVMIsAAllocaInst(target.base) || !target.has_offset ||
          is_plainly_inside(pass, target, size, 1))
        continue;
      ferry_builder_place(pass->builder, instruction);
      ferry_check_pin(pass, target.base);
    }
  }
}

void ferry_check_unpin_locals(struct pass *pass) {
  ferry_value_list calls = ferry_calls_of(LLVMGetNamedFunction(pass->module, PIN));
  for (size_t i = 0; i < calls.count; i++)
    LLVMInstructionEraseFromParent(calls.items[i]);
  free(calls.items);
}

static bool has_array(LLVMTypeRef type) {
  bool found = LLVMGetTypeKind(type) == LLVMArrayTypeKind;
  for (unsigned i = 0; !found && LLVMGetTypeKind(type) == LLVMStructTypeKind &&
                       i < LLVMCountStructElementTypes(type);
       i++)
    found = has_array(LLVMStructGetTypeAtIndex(type, i));
  return found;
}

bool ferry_check_escapes(LLVMValueRef pointer) {
  FERRY_EACH_USE (use, pointer) {
    LLVMValueRef user = LLVMGetUser(use);
    bool stays = is_gep(user)             ? !ferry_check_escapes(user)
                 : LLVMIsAStoreInst(user) ? LLVMGetOperand(user, 0) != pointer
                                          : LLVMIsALoadInst(user) || LLVMIsAIntrinsicInst(user);
    if (!stays)
      return true;
  }
  return false;
}

ferry_value_list ferry_check_escaping_locals(const struct pass *pass) {
  ferry_value_list locals = {0};
  for (LLVMValueRef local = ferry_first_instruction(pass->function); local && !pass->is_library;
       local = LLVMGetNextInstruction(local))
    if (LLVMIsAAllocaInst(local) && has_array(LLVMGetAllocatedType(local)) &&
        size_of_variable(pass, local) ==
            LLVMABISizeOfType(pass->layout, LLVMGetAllocatedType(local)) &&
        LLVMGetAlignment(local) <= FERRY_RED_ZONE && ferry_check_escapes(local))
      FERRY_PUSH(&locals, local);
  return locals;
}

void ferry_check_erase_lifetime(LLVMValueRef local) {
  FERRY_EACH_USE (use, local) {
    LLVMValueRef callee = ferry_callee_of(LLVMGetUser(use));
    if (callee && ferry_after_prefix(ferry_name_of(callee), "llvm.lifetime."))
      LLVMInstructionEraseFromParent(LLVMGetUser(use));
  }
}

static void guard_local(struct pass *pass, LLVMValueRef local) {
  LLVMBuilderRef builder = pass->builder;
  /* Lifetime markers take nothing but an alloca. */
  ferry_check_erase_lifetime(local);
  LLVMValueRef object = ferry_check_object(pass, local);
  LLVMPositionBuilderBefore(builder, ferry_first_instruction(pass->function));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  LLVMValueRef padded = LLVMBuildAlloca(
      builder, LLVMArrayType2(pass->i8, size_of_variable(pass, local) + 2 * FERRY_RED_ZONE), "");
  LLVMSetAlignment(padded, LLVMGetAlignment(local));
  ferry_position_at_entry(builder, pass->function);
  LLVMValueRef inner = ferry_build_offset(builder, padded, FERRY_RED_ZONE);
  HOOK(pass, pass->nothing, add_local, FERRY_VALUES(object, inner));
  /* It stays, so that no later value gets its address and with that its description. */
  LLVMReplaceAllUsesWith(local, inner);
}

void ferry_check_guard_locals(struct pass *pass, const ferry_value_list *locals) {
  for (size_t i = 0; i < locals->count; i++)
    guard_local(pass, locals->items[i]);
  FERRY_EACH_INSTRUCTION (instruction, pass->function)
    if (locals->count && LLVMIsAReturnInst(instruction)) {
      ferry_builder_place(pass->builder, instruction);
      HOOK(pass, pass->nothing, drop_locals, FERRY_VALUES(NUMBER(pass, i32, locals->count)));
    }
}
