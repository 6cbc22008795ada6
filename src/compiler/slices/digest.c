/* A key that missed one flag or attribute would give wrong code, and LLVM's C API cannot read them
 * all. Its printer can, so each thing is moved to a module of its own, whose text is hashed. */
#include "compiler/slices/digest.h"

#include "compiler/ir/values.h"
#include "support/table.h"

#include <llvm-c/DebugInfo.h>

enum { SCOPE_PARENT = 1 };

static LLVMModuleRef new_module(LLVMValueRef neighbour) {
  return LLVMModuleCreateWithNameInContext("", LLVMGetValueContext(neighbour));
}

static struct ferry_hash hash_and_dispose(LLVMModuleRef module) {
  struct ferry_hash hash = {0};
  char *text = LLVMPrintModuleToString(module);
  ferry_hash_add_text(&hash, text);
  LLVMDisposeMessage(text);
  LLVMDisposeModule(module);
  return hash;
}

struct ferry_hash ferry_digest_function(LLVMValueRef function) {
  LLVMModuleRef module = new_module(function);
  LLVMValueRef copy =
      LLVMAddFunction(module, ferry_name_of(function), LLVMGlobalGetValueType(function));
  LLVMSetLinkage(copy, LLVMGetLinkage(function));
  LLVMSetAlignment(copy, LLVMGetAlignment(function));
  LLVMSetFunctionCallConv(copy, LLVMGetFunctionCallConv(function));
  ferry_attributes_copy(copy, function, LLVMAttributeFunctionIndex);
  ferry_attributes_copy(copy, function, LLVMAttributeReturnIndex);
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    ferry_attributes_copy(copy, function, i + 1);
    LLVMReplaceAllUsesWith(LLVMGetParam(function, i), LLVMGetParam(copy, i));
  }
  /* Inline assembly carries its offset in the source file. */
  FERRY_EACH_INSTRUCTION (instruction, function)
    if (ferry_value_is_assembly(instruction))
      LLVMSetMetadata(instruction, ferry_metadata_kind(instruction, "srcloc"), NULL);
  FERRY_EACH (block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock) {
    LLVMRemoveBasicBlockFromParent(block);
    LLVMAppendExistingBasicBlock(copy, block);
  }
  return hash_and_dispose(module);
}

struct ferry_hash ferry_digest_variable(LLVMValueRef variable, bool with_value) {
  LLVMModuleRef module = new_module(variable);
  LLVMValueRef copy = LLVMAddGlobalInAddressSpace(module, LLVMGlobalGetValueType(variable),
                                                  "variable", ferry_value_space(variable));
  LLVMValueRef value = with_value ? LLVMGetInitializer(variable) : NULL;
  /* A large table is much quicker to hash than to print. */
  LLVMValueRef table = value ? LLVMIsAConstantDataSequential(value) : NULL;
  if (!table)
    LLVMSetInitializer(copy, value);
  struct ferry_hash hash = hash_and_dispose(module);
  if (table) {
    size_t size;
    const char *bytes = LLVMGetRawDataValues(table, &size);
    ferry_hash_add(&hash, bytes, size);
  }
  const unsigned properties[] = {
      LLVMGetLinkage(variable),        LLVMIsDeclaration(variable),
      LLVMIsGlobalConstant(variable),  LLVMIsExternallyInitialized(variable),
      LLVMGetUnnamedAddress(variable), LLVMGetAlignment(variable)};
  ferry_hash_add(&hash, properties, sizeof properties);
  return hash;
}

struct ferry_hash ferry_digest_module(LLVMModuleRef module) {
  static const char name[] = "llvm.module.flags";
  LLVMModuleRef copy = LLVMModuleCreateWithNameInContext("", LLVMGetModuleContext(module));
  LLVMSetTarget(copy, LLVMGetTarget(module));
  LLVMSetDataLayout(copy, LLVMGetDataLayoutStr(module));
  unsigned count = LLVMGetNamedMetadataNumOperands(module, name);
  FERRY_AUTO_FREE LLVMValueRef *flags = (LLVMValueRef *)ferry_alloc(count + 1, sizeof *flags);
  LLVMGetNamedMetadataOperands(module, name, flags);
  for (unsigned i = 0; i < count; i++)
    LLVMAddNamedMetadataOperand(copy, name, flags[i]);
  return hash_and_dispose(copy);
}

struct lines {
  LLVMContextRef context;
  struct ferry_hash hash;
  struct ferry_table seen; /* by node: its number, in the order of first mention */
};

static void add_number(struct lines *lines, uint64_t number) {
  ferry_hash_add(&lines->hash, &number, sizeof number);
}

/* Adds which node this is, and returns whether its contents are still to be added. */
static bool is_new(struct lines *lines, LLVMMetadataRef node) {
  size_t number = (size_t)ferry_table_get(&lines->seen, (void *)&node, sizeof node);
  add_number(lines, node ? number : SIZE_MAX);
  if (!node || number)
    return false;
  ferry_table_put(&lines->seen, (void *)&node, sizeof node, (void *)(lines->seen.count + 1));
  return true;
}

/* The names of a scope or a variable are among its operands. */
static void add_names(struct lines *lines, LLVMMetadataRef node) {
  LLVMValueRef value = LLVMMetadataAsValue(lines->context, node);
  for (int i = 0; i < LLVMGetNumOperands(value); i++) {
    LLVMValueRef operand = LLVMGetOperand(value, i);
    unsigned length;
    const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;
    if (text)
      ferry_hash_add(&lines->hash, text, length);
  }
}

/* Not its checksum, which any edit changes. */
static void add_file(struct lines *lines, LLVMMetadataRef file) {
  if (!is_new(lines, file))
    return;
  unsigned length;
  const char *text = LLVMDIFileGetFilename(file, &length);
  ferry_hash_add(&lines->hash, text, length);
  text = LLVMDIFileGetDirectory(file, &length);
  ferry_hash_add(&lines->hash, text, length);
}

static void add_scope(struct lines *lines, LLVMMetadataRef scope) {
  while (is_new(lines, scope)) {
    add_names(lines, scope);
    add_file(lines, LLVMDIScopeGetFile(scope));
    if (LLVMGetMetadataKind(scope) == LLVMDISubprogramMetadataKind) {
      add_number(lines, LLVMDISubprogramGetLine(scope));
      return;
    }
    LLVMValueRef parent = LLVMGetOperand(LLVMMetadataAsValue(lines->context, scope), SCOPE_PARENT);
    scope = LLVMValueAsMetadata(parent);
  }
}

static void add_location(struct lines *lines, LLVMMetadataRef location) {
  for (; is_new(lines, location); location = LLVMDILocationGetInlinedAt(location)) {
    add_number(lines, LLVMDILocationGetLine(location));
    add_number(lines, LLVMDILocationGetColumn(location));
    add_scope(lines, LLVMDILocationGetScope(location));
  }
}

static void add_local_variables(struct lines *lines, LLVMValueRef instruction) {
  FERRY_EACH (record, LLVMGetFirstDbgRecord(instruction), LLVMGetNextDbgRecord) {
    if (LLVMDbgRecordGetKind(record) == LLVMDbgRecordLabel)
      continue;
    LLVMMetadataRef variable = LLVMDbgVariableRecordGetVariable(record);
    if (is_new(lines, variable)) {
      add_names(lines, variable);
      add_number(lines, LLVMDIVariableGetLine(variable));
    }
  }
}

struct ferry_hash ferry_digest_lines(LLVMValueRef global) {
  struct lines lines = {.context = LLVMGetValueContext(global)};
  FERRY_AUTO_FREE char *location = ferry_value_location(global);
  ferry_hash_add_text(&lines.hash, location);
  /* The number in a literal's name, such as ".str.12", is no name that a report would show. */
  if (*ferry_name_of(global) != '.')
    ferry_hash_add_text(&lines.hash, ferry_name_of(global));
  if (LLVMIsAFunction(global))
    FERRY_EACH_INSTRUCTION (instruction, global) {
      add_location(&lines, LLVMInstructionGetDebugLoc(instruction));
      add_local_variables(&lines, instruction);
    }
  ferry_table_free(&lines.seen);
  return lines.hash;
}
