/* The constants that tell the checker of sites and variables. */
#include "compiler/instrument/check/pass.h"

#include <llvm-c/DebugInfo.h>

enum { VARIABLE_NAME = 1 }; /* an operand of a DIVariable */

LLVMValueRef ferry_check_site(struct pass *pass, LLVMValueRef instruction, uint32_t size,
                              uint32_t alignment, uint32_t flags) {
  const struct flow *flow = ferry_table_get(&pass->flows, &instruction, sizeof instruction);
  LLVMMetadataRef location = ferry_table_get(&pass->locations, &instruction, sizeof instruction);
  if (pass->is_library)
    flags |= FERRY_SITE_LIBRARY;
  LLVMValueRef members[] = {ferry_constants_frame(&pass->constants, pass->function, location),
                            NUMBER(pass, i64, flow ? flow->meeting : 0),
                            NUMBER(pass, i64, flow ? flow->follows : 0),
                            NUMBER(pass, i32, size),
                            NUMBER(pass, i32, alignment),
                            NUMBER(pass, i32, flags),
                            NUMBER(pass, i32, 0)};
  return ferry_constants_variable(&pass->constants, members, FERRY_COUNT(members));
}

/* The DIVariable, or null. */
static LLVMMetadataRef declaration_of(const struct pass *pass, LLVMValueRef variable) {
  if (LLVMIsAAllocaInst(variable))
    return ferry_table_get(&pass->declarations, &variable, sizeof variable);
  LLVMMetadataRef entry = ferry_metadata_of_variable(variable);
  return entry ? LLVMDIGlobalVariableExpressionGetVariable(entry) : NULL;
}

static uint32_t flags_of(LLVMValueRef variable) {
  if (LLVMIsAAllocaInst(variable))
    return FERRY_OBJECT_LOCAL;
  return (ferry_simt_is_shared(variable) ? FERRY_OBJECT_SHARED : 0) |
         (ferry_is_library_variable(variable) ? FERRY_OBJECT_LIBRARY : 0) |
         (ferry_check_never_changes(variable) ? FERRY_OBJECT_CONSTANT : 0);
}

LLVMValueRef ferry_check_new_object(struct pass *pass, LLVMValueRef variable) {
  bool local = LLVMIsAAllocaInst(variable);
  LLVMMetadataRef declaration = declaration_of(pass, variable);
  FERRY_AUTO_FREE char *name = NULL;
  LLVMValueRef declared = LLVMConstNull(pass->pointer);
  if (declaration) {
    name = ferry_metadata_string(LLVMMetadataAsValue(pass->context, declaration), VARIABLE_NAME);
    declared =
        ferry_constants_declaration(&pass->constants, NULL, LLVMDIVariableGetFile(declaration),
                                    LLVMDIVariableGetLine(declaration));
  } else if (!local) {
    name = ferry_plain_symbol(variable);
  }
  LLVMTypeRef type = local ? LLVMGetAllocatedType(variable) : LLVMGlobalGetValueType(variable);
  return ferry_constants_record(
      &pass->constants, FERRY_VALUES(ferry_constants_text(&pass->constants, name), declared,
                                     NUMBER(pass, i64, LLVMABISizeOfType(pass->layout, type)),
                                     NUMBER(pass, i32, flags_of(variable))));
}

LLVMValueRef ferry_check_object(struct pass *pass, LLVMValueRef variable) {
  LLVMValueRef object = ferry_table_get(&pass->objects, &variable, sizeof variable);
  if (!object) {
    object = ferry_check_new_object(pass, variable);
    ferry_table_put(&pass->objects, &variable, sizeof variable, object);
  }
  return object;
}

void ferry_check_survey_locals(struct pass *pass, LLVMValueRef function) {
  ferry_table_free(&pass->declarations);
  FERRY_EACH_INSTRUCTION (instruction, function)
    FERRY_EACH (record, LLVMGetFirstDbgRecord(instruction), LLVMGetNextDbgRecord) {
      if (LLVMDbgRecordGetKind(record) != LLVMDbgRecordDeclare)
        continue;
      LLVMValueRef value = LLVMDbgVariableRecordGetValue(record, 0);
      if (value && LLVMIsAAllocaInst(value))
        ferry_table_put(&pass->declarations, &value, sizeof value,
                        LLVMDbgVariableRecordGetVariable(record));
    }
}
