/* LLVM's C API has no accessors for most of the debug information, so this reads operands. */
#include "compiler/instrument/pass.h"
#include "compiler/ir/library.h"
#include "support/text.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { SCOPE_PARENT = 1, SUBPROGRAM_NAME = 2, VARIABLE_NAME = 1 };

LLVMValueRef ferry_check_operand(LLVMValueRef node, unsigned index) {
  unsigned count = node ? LLVMGetMDNodeNumOperands(node) : 0;
  if (index >= count)
    return NULL;
  FERRY_AUTO_FREE LLVMValueRef *operands = ferry_alloc(count, sizeof *operands);
  LLVMGetMDNodeOperands(node, operands);
  return operands[index];
}

char *ferry_check_string_operand(LLVMValueRef node, unsigned index) {
  LLVMValueRef operand = ferry_check_operand(node, index);
  unsigned length;
  const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;
  return text ? ferry_strndup(text, length) : NULL;
}

static LLVMValueRef new_global(struct pass *pass, LLVMValueRef value) {
  LLVMValueRef global = LLVMAddGlobal(pass->module, LLVMTypeOf(value), "ferry.check.data");
  LLVMSetInitializer(global, value);
  LLVMSetLinkage(global, LLVMPrivateLinkage);
  return global;
}

LLVMValueRef ferry_check_constant(struct pass *pass, LLVMValueRef value) {
  LLVMValueRef global = new_global(pass, value);
  LLVMSetGlobalConstant(global, true);
  return global;
}

LLVMValueRef ferry_check_record(struct pass *pass, LLVMValueRef *members, unsigned count) {
  return ferry_check_constant(pass, LLVMConstStructInContext(pass->context, members, count, false));
}

LLVMValueRef ferry_check_text(struct pass *pass, const char *text) {
  if (!text)
    return LLVMConstNull(pass->pointer);
  LLVMValueRef global = ferry_table_get(&pass->texts, text, strlen(text));
  if (!global) {
    global = ferry_check_constant(
        pass, LLVMConstStringInContext2(pass->context, text, strlen(text), false));
    ferry_table_put(&pass->texts, text, strlen(text), global);
  }
  return global;
}

static char *path_of(LLVMMetadataRef file) {
  if (!file)
    return NULL;
  unsigned length, directory_length;
  const char *name = LLVMDIFileGetFilename(file, &length);
  const char *directory = LLVMDIFileGetDirectory(file, &directory_length);
  if (!length || *name == '/' || !directory_length)
    return length ? ferry_strndup(name, length) : NULL;
  for (; length > 2 && name[0] == '.' && name[1] == '/'; length -= 2)
    name += 2;
  return ferry_format("%.*s/%.*s", (int)directory_length, directory, (int)length, name);
}

static char *name_of_scope(LLVMContextRef context, LLVMMetadataRef scope) {
  LLVMValueRef node = LLVMMetadataAsValue(context, scope);
  while (node && LLVMGetMetadataKind(LLVMValueAsMetadata(node)) != LLVMDISubprogramMetadataKind)
    node = ferry_check_operand(node, SCOPE_PARENT);
  return ferry_check_string_operand(node, SUBPROGRAM_NAME);
}

/* Without what the link and the lowering have appended. */
static char *symbol_of(LLVMValueRef value) {
  const char *name = ferry_name_of(value);
  return *name && *name != '.' ? ferry_strndup(name, strcspn(name, ".")) : NULL;
}

char *ferry_check_function_name(LLVMValueRef function) {
  LLVMMetadataRef scope = LLVMGetSubprogram(function);
  char *name = scope ? name_of_scope(LLVMGetValueContext(function), scope) : NULL;
  return name ? name : symbol_of(function);
}

/* Takes over both strings. */
static LLVMValueRef new_frame(struct pass *pass, char *function, char *file, unsigned line,
                              unsigned column, LLVMValueRef inlined_at) {
  LLVMValueRef frame = ferry_check_record(
      pass, FERRY_VALUES(ferry_check_text(pass, function), ferry_check_text(pass, file),
                         NUMBER(pass, i32, line), NUMBER(pass, i32, column),
                         inlined_at ? inlined_at : LLVMConstNull(pass->pointer)));
  free(function);
  free(file);
  return frame;
}

/* Without a location, the frame has only the current function's name. */
static LLVMValueRef frame_of(struct pass *pass, LLVMMetadataRef location) {
  const void *key = location ? (void *)location : (void *)pass->function;
  LLVMValueRef frame = ferry_table_get(&pass->frames, &key, sizeof key);
  if (frame)
    return frame;
  if (location) {
    LLVMMetadataRef scope = LLVMDILocationGetScope(location);
    LLVMMetadataRef outer = LLVMDILocationGetInlinedAt(location);
    frame = new_frame(pass, name_of_scope(pass->context, scope), path_of(LLVMDIScopeGetFile(scope)),
                      LLVMDILocationGetLine(location), LLVMDILocationGetColumn(location),
                      outer ? frame_of(pass, outer) : NULL);
  } else {
    frame = new_frame(pass, ferry_check_function_name(pass->function), NULL, 0, 0, NULL);
  }
  ferry_table_put(&pass->frames, &key, sizeof key, frame);
  return frame;
}

LLVMValueRef ferry_check_site(struct pass *pass, LLVMValueRef instruction, uint32_t size,
                              uint32_t alignment, uint32_t flags) {
  const struct flow *flow = ferry_table_get(&pass->flows, &instruction, sizeof instruction);
  LLVMValueRef zero = NUMBER(pass, i32, 0);
  LLVMValueRef members[] = {
      frame_of(pass, ferry_table_get(&pass->locations, &instruction, sizeof instruction)),
      NUMBER(pass, i64, flow ? flow->meeting : 0),
      NUMBER(pass, i64, flow ? flow->follows : 0),
      NUMBER(pass, i32, size),
      NUMBER(pass, i32, alignment),
      NUMBER(pass, i32, flags | (pass->is_library ? FERRY_SITE_LIBRARY : 0)),
      zero,
      zero,
      zero,
      LLVMConstNull(pass->pointer)};
  return new_global(pass,
                    LLVMConstStructInContext(pass->context, members, FERRY_COUNT(members), false));
}

/* The optimiser may add to the link's suffix, but a static local such as "main.library" lacks it.
 */
static bool has_library_suffix(const char *name) {
  while ((name = strstr(name, FERRY_LIBRARY_SUFFIX))) {
    name += strlen(FERRY_LIBRARY_SUFFIX);
    if (!*name || *name == '.' || isdigit((unsigned char)*name))
      return true;
  }
  return false;
}

bool ferry_check_is_library_variable(LLVMValueRef variable) {
  const char *name = ferry_name_of(variable);
  /* Clang itself makes the variables of OpenMP's reductions and critical sections. */
  return has_library_suffix(name) || ferry_after_prefix(name, "__ferry_") ||
         ferry_after_prefix(name, "__llvm_") || ferry_after_prefix(name, "__omp_") ||
         ferry_after_prefix(name, "__openmp_") || strstr(name, "gomp_critical_user_");
}

LLVMMetadataRef ferry_check_debug_entry(LLVMValueRef variable) {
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

LLVMValueRef ferry_check_object(struct pass *pass, LLVMValueRef variable) {
  LLVMValueRef object = ferry_table_get(&pass->objects, &variable, sizeof variable);
  if (object)
    return object;
  bool local = LLVMIsAAllocaInst(variable);
  LLVMMetadataRef debug = local ? ferry_table_get(&pass->locations, &variable, sizeof variable)
                                : ferry_check_debug_entry(variable);
  if (debug && !local)
    debug = LLVMDIGlobalVariableExpressionGetVariable(debug);
  FERRY_AUTO_FREE char *name =
      debug   ? ferry_check_string_operand(LLVMMetadataAsValue(pass->context, debug), VARIABLE_NAME)
      : local ? NULL
              : symbol_of(variable);
  LLVMValueRef declared = debug ? new_frame(pass, NULL, path_of(LLVMDIVariableGetFile(debug)),
                                            LLVMDIVariableGetLine(debug), 0, NULL)
                                : LLVMConstNull(pass->pointer);
  LLVMTypeRef type = local ? LLVMGetAllocatedType(variable) : LLVMGlobalGetValueType(variable);
  uint32_t flags = FERRY_OBJECT_LOCAL;
  if (!local)
    flags = (ferry_simt_is_shared(variable) ? FERRY_OBJECT_SHARED : 0) |
            (ferry_check_is_library_variable(variable) ? FERRY_OBJECT_LIBRARY : 0) |
            (LLVMIsGlobalConstant(variable) ? FERRY_OBJECT_CONSTANT : 0);
  object = ferry_check_record(pass,
                              FERRY_VALUES(ferry_check_text(pass, name), declared,
                                           NUMBER(pass, i64, LLVMABISizeOfType(pass->layout, type)),
                                           NUMBER(pass, i32, flags)));
  ferry_table_put(&pass->objects, &variable, sizeof variable, object);
  return object;
}

/* In `locations`, an alloca has its DILocalVariable. */
static void note_variables(struct pass *pass, LLVMValueRef instruction) {
  FERRY_EACH (record, LLVMGetFirstDbgRecord(instruction), LLVMGetNextDbgRecord) {
    LLVMDbgRecordKind kind = LLVMDbgRecordGetKind(record);
    LLVMValueRef value =
        kind == LLVMDbgRecordDeclare ? LLVMDbgVariableRecordGetValue(record, 0) : NULL;
    if (value && LLVMIsAAllocaInst(value))
      ferry_table_put(&pass->locations, &value, sizeof value,
                      LLVMDbgVariableRecordGetVariable(record));
  }
}

/* An instruction that optimisation has left without a line gets that of a neighbour. */
void ferry_check_survey(struct pass *pass) {
  const ferry_value_list *all = &pass->instructions;
  LLVMMetadataRef nearest = NULL;
  for (size_t i = 0; i < all->count && !nearest; i++)
    if (LLVMGetDebugLocLine(all->items[i]))
      nearest = LLVMInstructionGetDebugLoc(all->items[i]);
  for (size_t i = 0; nearest && i < all->count; i++) {
    LLVMValueRef instruction = all->items[i];
    note_variables(pass, instruction);
    if (LLVMGetDebugLocLine(instruction))
      nearest = LLVMInstructionGetDebugLoc(instruction);
    if (LLVMIsAAllocaInst(instruction))
      continue;
    LLVMUseRef use = LLVMIsALoadInst(instruction) && !LLVMGetDebugLocLine(instruction)
                         ? LLVMGetFirstUse(instruction)
                         : NULL;
    bool user_has_line = use && LLVMGetDebugLocLine(LLVMGetUser(use));
    ferry_table_put(&pass->locations, &instruction, sizeof instruction,
                    user_has_line ? LLVMInstructionGetDebugLoc(LLVMGetUser(use)) : nearest);
  }
}
