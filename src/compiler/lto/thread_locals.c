/* thread_local in a whole program. A GPU has no such storage, so each variable becomes the pattern
 * from which device/libc/threads/state.c makes a thread's own copy when that is first used. */
#include "compiler/lto/language.h"

#include <llvm-c/Target.h>
#include <stdlib.h>

#define OWN_COPY "__ferry_thread_local"

struct lowering {
  struct ferry_device_link *link;
  struct ferry_table numbers; /* by variable: its number, as a constant */
  /* By constant: what the current function has computed in its place, or the constant itself. */
  struct ferry_table values;
};

static LLVMValueRef own_copy(struct lowering *lowering, LLVMValueRef variable,
                             LLVMValueRef number) {
  struct ferry_device_link *link = lowering->link;
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(link->module);
  LLVMTypeRef pointer = LLVMPointerTypeInContext(link->context, 0), word = LLVMTypeOf(number);
  LLVMValueRef count = LLVMConstInt(word, lowering->numbers.count, false);
  LLVMValueRef size =
      LLVMConstInt(word, LLVMABISizeOfType(layout, LLVMGlobalGetValueType(variable)), false);
  LLVMValueRef alignment = LLVMConstInt(word, FERRY_MAX(LLVMGetAlignment(variable), 1), false);
  LLVMValueRef pattern = LLVMConstPointerCast(variable, pointer);
  LLVMValueRef copy = ferry_build_call(link->builder, OWN_COPY, pointer,
                                       FERRY_VALUES(number, count, pattern, size, alignment));
  return LLVMBuildPointerCast(link->builder, copy, LLVMTypeOf(variable), "");
}

static LLVMValueRef value_of(struct lowering *lowering, LLVMValueRef constant);

/* The same expression as instructions, if it names a thread's variable. */
static LLVMValueRef expand(struct lowering *lowering, LLVMValueRef expression) {
  ferry_value_list operands = {0};
  bool has_changed = false;
  for (int i = 0; i < LLVMGetNumOperands(expression); i++) {
    FERRY_PUSH(&operands, value_of(lowering, LLVMGetOperand(expression, i)));
    has_changed |= operands.items[i] != LLVMGetOperand(expression, i);
  }
  LLVMBuilderRef builder = lowering->link->builder;
  LLVMOpcode opcode = LLVMGetConstOpcode(expression);
  LLVMValueRef result = expression;
  if (has_changed && opcode == LLVMGetElementPtr)
    result = LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(expression), operands.items[0],
                           operands.items + 1, operands.count - 1, "");
  else if (has_changed && operands.count == 1)
    result = LLVMBuildCast(builder, opcode, operands.items[0], LLVMTypeOf(expression), "");
  else if (has_changed)
    result = LLVMBuildBinOp(builder, opcode, operands.items[0], operands.items[1], "");
  free((void *)operands.items);
  return result;
}

static LLVMValueRef value_of(struct lowering *lowering, LLVMValueRef constant) {
  LLVMValueRef number = ferry_table_get(&lowering->numbers, (void *)&constant, sizeof constant);
  if (!number && !LLVMIsAConstantExpr(constant))
    return constant;
  LLVMValueRef value = ferry_table_get(&lowering->values, (void *)&constant, sizeof constant);
  if (!value) {
    value = number ? own_copy(lowering, constant, number) : expand(lowering, constant);
    ferry_table_put(&lowering->values, (void *)&constant, sizeof constant, value);
  }
  return value;
}

/* The addresses are computed once, at the function's entry. */
static void lower_function(struct lowering *lowering, LLVMValueRef function) {
  ferry_position_at_entry(lowering->link->builder, function);
  ferry_value_list lookups = {0};
  FERRY_EACH_INSTRUCTION (instruction, function) {
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
      LLVMValueRef operand = LLVMGetOperand(instruction, i);
      if (LLVMIsAConstant(operand) && value_of(lowering, operand) != operand)
        LLVMSetOperand(instruction, i, value_of(lowering, operand));
    }
    LLVMValueRef callee = ferry_callee_of(instruction);
    if (callee && ferry_after_prefix(ferry_name_of(callee), "llvm.threadlocal.address"))
      FERRY_PUSH(&lookups, instruction);
  }
  for (size_t i = 0; i < lookups.count; i++)
    ferry_replace(lookups.items[i], LLVMGetOperand(lookups.items[i], 0));
  free((void *)lookups.items);
  ferry_table_free(&lowering->values);
  lowering->values = (struct ferry_table){0};
}

ferry_status ferry_thread_locals_lower(struct ferry_device_link *link) {
  if (!link->whole_program)
    return NULL;
  struct lowering lowering = {.link = link};
  FERRY_EACH_VARIABLE (variable, link->module) {
    if (!LLVMIsThreadLocal(variable))
      continue;
    LLVMValueRef number =
        LLVMConstInt(LLVMInt64TypeInContext(link->context), lowering.numbers.count, false);
    ferry_table_put(&lowering.numbers, (void *)&variable, sizeof variable, number);
    LLVMSetThreadLocal(variable, false);
  }
  FERRY_EACH_FUNCTION (function, link->module) {
    if (!lowering.numbers.count || LLVMIsDeclaration(function))
      continue;
    lower_function(&lowering, function);
    /* What the optimiser found no longer holds, since a use may now call malloc. */
    ferry_attribute_remove(function, "memory");
  }
  ferry_table_free(&lowering.numbers);
  return NULL;
}
