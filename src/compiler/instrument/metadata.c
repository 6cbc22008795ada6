#include "compiler/instrument/tools.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* Operands of metadata nodes. */
enum { SCOPE_PARENT = 1, SUBPROGRAM_NAME = 2 };

LLVMValueRef ferry_metadata_operand(LLVMValueRef node, unsigned index) {
  unsigned count = node ? LLVMGetMDNodeNumOperands(node) : 0;
  if (index >= count)
    return NULL;
  FERRY_AUTO_FREE LLVMValueRef *operands = ferry_alloc(count, sizeof *operands);
  LLVMGetMDNodeOperands(node, operands);
  return operands[index];
}

char *ferry_metadata_string(LLVMValueRef node, unsigned index) {
  LLVMValueRef operand = ferry_metadata_operand(node, index);
  unsigned length;
  const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;
  return text ? ferry_strndup(text, length) : NULL;
}

LLVMMetadataRef ferry_metadata_of_variable(LLVMValueRef variable) {
  size_t count;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(variable, &count);
  LLVMMetadataRef found = NULL;
  for (unsigned i = 0; i < count; i++) {
    LLVMMetadataRef entry = LLVMValueMetadataEntriesGetMetadata(entries, i);
    if (LLVMGetMetadataKind(entry) == LLVMDIGlobalVariableExpressionMetadataKind)
      found = entry;
  }
  LLVMDisposeValueMetadataEntries(entries);
  return found;
}

char *ferry_metadata_path(LLVMMetadataRef file) {
  if (!file)
    return NULL;
  unsigned length, directory_length;
  const char *name = LLVMDIFileGetFilename(file, &length);
  const char *directory = LLVMDIFileGetDirectory(file, &directory_length);
  if (!length)
    return NULL;
  if (*name == '/' || !directory_length)
    return ferry_strndup(name, length);
  for (; length > 2 && name[0] == '.' && name[1] == '/'; length -= 2)
    name += 2;
  return ferry_format("%.*s/%.*s", (int)directory_length, directory, (int)length, name);
}

char *ferry_metadata_function_name(LLVMContextRef context, LLVMMetadataRef scope) {
  LLVMValueRef node = LLVMMetadataAsValue(context, scope);
  while (node && LLVMGetMetadataKind(LLVMValueAsMetadata(node)) != LLVMDISubprogramMetadataKind)
    node = ferry_metadata_operand(node, SCOPE_PARENT);
  return ferry_metadata_string(node, SUBPROGRAM_NAME);
}

char *ferry_plain_symbol(LLVMValueRef global) {
  const char *name = ferry_name_of(global);
  return *name && *name != '.' ? ferry_strndup(name, strcspn(name, ".")) : NULL;
}

char *ferry_function_name(LLVMValueRef function) {
  LLVMMetadataRef scope = LLVMGetSubprogram(function);
  char *name = scope ? ferry_metadata_function_name(LLVMGetValueContext(function), scope) : NULL;
  return name ? name : ferry_plain_symbol(function);
}

static LLVMMetadataRef own_location(LLVMValueRef instruction) {
  return LLVMGetDebugLocLine(instruction) ? LLVMInstructionGetDebugLoc(instruction) : NULL;
}

void ferry_locate_instructions(LLVMValueRef function, struct ferry_table *out_locations) {
  LLVMMetadataRef nearest = NULL;
  FERRY_EACH_INSTRUCTION (instruction, function)
    if ((nearest = own_location(instruction)))
      break;
  if (!nearest)
    return;
  FERRY_EACH_INSTRUCTION (instruction, function) {
    LLVMMetadataRef location = own_location(instruction);
    if (location)
      nearest = location;
    /* A load that has been moved belongs where its value is used. */
    else if (LLVMIsALoadInst(instruction) && LLVMGetFirstUse(instruction))
      location = own_location(LLVMGetUser(LLVMGetFirstUse(instruction)));
    ferry_table_put(out_locations, &instruction, sizeof instruction, location ? location : nearest);
  }
}

LLVMValueRef ferry_take_over_local(LLVMBuilderRef builder, LLVMValueRef old) {
  LLVMPositionBuilderBefore(builder, old);
  LLVMValueRef moved = LLVMInstructionClone(old);
  LLVMInsertIntoBuilder(builder, moved);
  for (LLVMUseRef use; (use = LLVMGetFirstUse(old));) {
    LLVMValueRef user = LLVMGetUser(use);
    for (int i = 0; i < LLVMGetNumOperands(user); i++)
      if (LLVMGetOperand(user, i) == old)
        LLVMSetOperand(user, i, moved);
  }
  return moved;
}
