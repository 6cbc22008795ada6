#include "compiler/lto/language.h"

#include <stdlib.h>
#include <string.h>

static void resolve_weak_reference(struct ferry_device_link *link, LLVMValueRef global) {
  if (LLVMGetLinkage(global) == LLVMExternalWeakLinkage &&
      !ferry_strings_has(&link->native_definitions, ferry_name_of(global)))
    LLVMReplaceAllUsesWith(global, LLVMConstNull(LLVMTypeOf(global)));
}

static void avoid_reserved_name(LLVMValueRef global) {
  if (global && ferry_value_is_local(global))
    ferry_rename(global, "reserved.name");
}

/* PTX has no weak aliases and no aliases of variables, and neither vendor's loader has weak
 * references. The link is complete, so each is by now a name for something known. */
ferry_status ferry_legalise_names(struct ferry_device_link *link) {
  ferry_resolve_aliases(link->module);
  FERRY_EACH_FUNCTION (function, link->module) {
    resolve_weak_reference(link, function);
  }
  FERRY_EACH_VARIABLE (variable, link->module) {
    resolve_weak_reference(link, variable);
  }
  /* These are C identifiers, and not PTX's. */
  avoid_reserved_name(ferry_find_global(link->module, "WARP_SZ"));
  avoid_reserved_name(ferry_find_global(link->module, "_"));
  return NULL;
}

static LLVMValueRef address_of(LLVMBasicBlockRef block) {
  FERRY_EACH_USE (use, LLVMBasicBlockAsValue(block))
    if (LLVMIsABlockAddress(LLVMGetUser(use)))
      return LLVMGetUser(use);
  return NULL;
}

static bool is_computed_goto(LLVMValueRef instruction) {
  return LLVMIsAIndirectBrInst(instruction);
}

static void goto_to_switch(struct ferry_device_link *link, LLVMValueRef jump,
                           struct ferry_table *numbers, uint64_t *last_number) {
  LLVMTypeRef word = LLVMInt64TypeInContext(link->context);
  LLVMBasicBlockRef nowhere =
      LLVMAppendBasicBlockInContext(link->context, ferry_function_of(jump), "");
  ferry_builder_place(link->builder, jump);
  LLVMValueRef label = LLVMBuildPtrToInt(link->builder, LLVMGetOperand(jump, 0), word, "");
  LLVMValueRef choice = LLVMBuildSwitch(link->builder, label, nowhere, LLVMGetNumSuccessors(jump));
  struct ferry_table seen = {0};
  for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++) {
    /* Phis count edges, so a repeated or unlabelled one stays, under a number that nothing has. */
    LLVMBasicBlockRef block = LLVMGetSuccessor(jump, i);
    LLVMValueRef number = ferry_table_get(numbers, (void *)&block, sizeof block);
    if (!number || ferry_table_get(&seen, (void *)&block, sizeof block))
      number = LLVMConstInt(word, ++*last_number, false);
    ferry_table_put(&seen, (void *)&block, sizeof block, block);
    LLVMAddCase(choice, number, block);
  }
  ferry_table_free(&seen);
  LLVMPositionBuilderAtEnd(link->builder, nowhere);
  LLVMBuildUnreachable(link->builder);
  LLVMInstructionEraseFromParent(jump);
}

/* A label's address becomes a small number, and `goto *` a switch. */
ferry_status ferry_legalise_gotos(struct ferry_device_link *link) {
  struct ferry_table numbers = {0};
  uint64_t last_number = 0;
  FERRY_EACH_FUNCTION (function, link->module) {
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
      LLVMValueRef address = address_of(block);
      if (!address)
        continue;
      LLVMValueRef number =
          LLVMConstInt(LLVMInt64TypeInContext(link->context), ++last_number, false);
      LLVMReplaceAllUsesWith(address, LLVMConstIntToPtr(number, LLVMTypeOf(address)));
      ferry_table_put(&numbers, (void *)&block, sizeof block, number);
    }
  }
  ferry_value_list jumps = {0};
  ferry_values_collect(link->module, is_computed_goto, &jumps);
  for (size_t i = 0; i < jumps.count; i++)
    goto_to_switch(link, jumps.items[i], &numbers, &last_number);
  free((void *)jumps.items);
  ferry_table_free(&numbers);
  return NULL;
}

/* An empty `asm` that hides a value from the optimiser asks for "r", which on AMD is a register
 * that all lanes share. */
static void use_vector_registers(LLVMValueRef call, LLVMValueRef code) {
  size_t length;
  LLVMGetInlineAsmAsmString(code, &length);
  if (length)
    return;
  const char *given = LLVMGetInlineAsmConstraintString(code, &length);
  FERRY_AUTO_FREE char *constraints = ferry_strndup(given, length);
  for (char *at = constraints; *at; at += *at == '{' ? strcspn(at, "}") : 1)
    *at = *at == 'r' ? 'v' : *at;
  LLVMSetOperand(call, LLVMGetNumOperands(call) - 1,
                 LLVMGetInlineAsm(LLVMGetInlineAsmFunctionType(code), "", 0, constraints, length,
                                  LLVMGetInlineAsmHasSideEffects(code), false,
                                  LLVMInlineAsmDialectATT, false));
}

/* Programs compare frame addresses to measure their stack, for which any local will do. */
static void replace_frame_address(struct ferry_device_link *link, LLVMValueRef call) {
  LLVMValueRef address = LLVMConstNull(LLVMTypeOf(call));
  if (LLVMIsNull(LLVMGetOperand(call, 0))) {
    ferry_position_at_entry(link->builder, ferry_function_of(call));
    LLVMValueRef local = LLVMBuildAlloca(link->builder, LLVMInt64TypeInContext(link->context), "");
    address = LLVMBuildPointerCast(link->builder, local, LLVMTypeOf(call), "");
  }
  ferry_replace(call, address);
}

ferry_status ferry_legalise_calls(struct ferry_device_link *link) {
  FERRY_EACH_FUNCTION (function, link->module) {
    FERRY_EACH_INSTRUCTION (call, function) {
      if (!LLVMIsACallInst(call))
        continue;
      LLVMValueRef callee = LLVMGetCalledValue(call);
      if (LLVMIsAInlineAsm(callee) && link->arch.vendor == FERRY_AMD)
        use_vector_registers(call, callee);
      else if (ferry_after_prefix(ferry_name_of(callee), "llvm.frameaddress"))
        replace_frame_address(link, call);
      else if (ferry_after_prefix(ferry_name_of(callee), "llvm.clear_cache"))
        LLVMInstructionEraseFromParent(call);
    }
  }
  return NULL;
}
