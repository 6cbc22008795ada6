/* Clang describes where a GPU's variable is by its address and its address space. The CPU has only
 * one space, and gdb cannot read a description that names another. */
#include "compiler/instrument/passes.h"
#include "compiler/instrument/tools.h"

#include <llvm-c/DebugInfo.h>

enum { DW_OP_DEREF = 6, DW_OP_CONSTU = 0x10, DW_OP_SWAP = 0x16, DW_OP_XDEREF = 0x18 };
enum { SPACE_COUNT = 16, EXPRESSION_OPERAND = 1 };

/* The same without the space, or null if it has none. LLVM's C API cannot read an expression, but
 * equal expressions are one node, so this builds those that clang writes and compares them. */
static LLVMMetadataRef flatten(LLVMDIBuilderRef information, LLVMMetadataRef expression) {
  enum { SPACE_STEPS = 4 };
  for (uint64_t space = 0; space < SPACE_COUNT; space++) {
    uint64_t steps[] = {DW_OP_CONSTU, space, DW_OP_SWAP, DW_OP_XDEREF, DW_OP_DEREF};
    for (size_t rest = 0; rest <= 1; rest++)
      if (LLVMDIBuilderCreateExpression(information, steps, SPACE_STEPS + rest) == expression)
        return LLVMDIBuilderCreateExpression(information, steps + SPACE_STEPS, rest);
  }
  return NULL;
}

static void flatten_global(LLVMDIBuilderRef information, LLVMValueRef variable) {
  LLVMMetadataRef entry = ferry_metadata_of_variable(variable);
  LLVMMetadataRef flat =
      entry ? flatten(information, LLVMDIGlobalVariableExpressionGetExpression(entry)) : NULL;
  if (flat)
    LLVMReplaceMDNodeOperandWith(LLVMMetadataAsValue(LLVMGetValueContext(variable), entry),
                                 EXPRESSION_OPERAND, flat);
}

/* A record can be neither changed nor deleted, but it stops counting when its alloca is deleted. So
 * the variable moves to a new alloca, which gets a new record. */
static void move_local(LLVMDIBuilderRef information, LLVMBuilderRef builder, LLVMValueRef old,
                       LLVMMetadataRef variable, LLVMMetadataRef expression,
                       LLVMMetadataRef location) {
  LLVMValueRef moved = ferry_take_over_local(builder, old);
  LLVMInstructionEraseFromParent(old);
  LLVMValueRef end = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(moved));
  LLVMDIBuilderInsertDeclareRecordBefore(information, moved, variable, expression, location, end);
}

static void flatten_locals(LLVMDIBuilderRef information, LLVMBuilderRef builder,
                           LLVMValueRef function) {
  FERRY_LIST(LLVMDbgRecordRef) records = {0};
  FERRY_EACH_INSTRUCTION (instruction, function)
    FERRY_EACH (record, LLVMGetFirstDbgRecord(instruction), LLVMGetNextDbgRecord)
      if (LLVMDbgRecordGetKind(record) == LLVMDbgRecordDeclare)
        FERRY_PUSH(&records, record);
  for (size_t i = 0; i < records.count; i++) {
    LLVMDbgRecordRef record = records.items[i];
    LLVMValueRef local = LLVMDbgVariableRecordGetValue(record, 0);
    LLVMMetadataRef flat = flatten(information, LLVMDbgVariableRecordGetExpression(record));
    if (flat && local && LLVMIsAAllocaInst(local))
      move_local(information, builder, local, LLVMDbgVariableRecordGetVariable(record), flat,
                 LLVMDbgRecordGetDebugLoc(record));
  }
  free((void *)records.items);
}

ferry_status ferry_debug_flatten_locations(LLVMModuleRef module) {
  LLVMDIBuilderRef information = LLVMCreateDIBuilder(module);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  FERRY_EACH_VARIABLE (variable, module)
    flatten_global(information, variable);
  FERRY_EACH_FUNCTION (function, module)
    flatten_locals(information, builder, function);
  LLVMDisposeBuilder(builder);
  LLVMDisposeDIBuilder(information);
  return NULL;
}
