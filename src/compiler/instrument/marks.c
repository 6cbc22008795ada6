#include "compiler/instrument/passes.h"
#include "compiler/instrument/tools.h"
#include "compiler/ir/library.h"

#include <ctype.h>
#include <string.h>

void ferry_mark(LLVMValueRef value, const char *mark) {
  LLVMContextRef context = LLVMGetValueContext(value);
  LLVMMetadataRef empty = LLVMMDNodeInContext2(context, NULL, 0);
  if (LLVMIsAInstruction(value))
    LLVMSetMetadata(value, ferry_metadata_kind(value, mark), LLVMMetadataAsValue(context, empty));
  else
    LLVMGlobalSetMetadata(value, ferry_metadata_kind(value, mark), empty);
}

bool ferry_is_marked(LLVMValueRef value, const char *mark) {
  if (LLVMIsAInstruction(value))
    return LLVMGetMetadata(value, ferry_metadata_kind(value, mark));
  size_t count;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(value, &count);
  bool marked = false;
  for (unsigned i = 0; i < count; i++)
    marked |= LLVMValueMetadataEntriesGetKind(entries, i) == ferry_metadata_kind(value, mark);
  LLVMDisposeValueMetadataEntries(entries);
  return marked;
}

/* The attribute does not survive the change of target, but a mark does. */
ferry_status ferry_instrument_mark_library(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module)
    if (ferry_attribute_text(function, FERRY_LIBRARY_ATTRIBUTE))
      ferry_mark(function, FERRY_MARK_LIBRARY);
  return NULL;
}

/* The optimiser may add to the link's suffix. A user's static local, such as "main.library", must
 * not count. */
static bool has_library_suffix(const char *name) {
  while ((name = strstr(name, FERRY_LIBRARY_SUFFIX))) {
    name += strlen(FERRY_LIBRARY_SUFFIX);
    if (!*name || *name == '.' || isdigit((unsigned char)*name))
      return true;
  }
  return false;
}

bool ferry_is_library_variable(LLVMValueRef variable) {
  /* Clang itself makes the variables of OpenMP's reductions and critical sections. */
  static const char *const prefixes[] = {"__ferry_", "__llvm_", "__omp_", "__openmp_", NULL};
  const char *name = ferry_name_of(variable);
  return has_library_suffix(name) || ferry_has_any_prefix(name, prefixes) ||
         strstr(name, "gomp_critical_user_");
}

bool ferry_is_generated(LLVMValueRef global) {
  return ferry_after_prefix(ferry_name_of(global), "ferry.");
}

bool ferry_is_users_function(LLVMValueRef function) {
  return !LLVMIsDeclaration(function) && !ferry_is_generated(function) &&
         !ferry_is_marked(function, FERRY_MARK_LIBRARY);
}

const struct ferry_kernel_plan *ferry_kernel_with_entry(const struct ferry_lowering *lowering,
                                                        LLVMValueRef function) {
  for (size_t i = 0; i < lowering->kernels.count; i++)
    if (lowering->kernels.items[i].function == function)
      return &lowering->kernels.items[i];
  return NULL;
}

LLVMValueRef ferry_base_of(LLVMValueRef pointer) {
  while (LLVMIsAGetElementPtrInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer) ||
         LLVMIsAConstantExpr(pointer))
    pointer = LLVMGetOperand(pointer, 0);
  return pointer;
}
