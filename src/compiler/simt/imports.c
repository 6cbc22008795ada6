/* What a binary takes from its module's core (abi/binary.h). The slice has its own definitions of
 * those variables and functions, so that passes can look into them. */
#include "compiler/simt/lowering.h"

#include <string.h>

const struct ferry_outline_symbol *ferry_lower_core_symbol(const struct ferry_lowering *lowering,
                                                           LLVMValueRef global) {
  if (!lowering->outline)
    return NULL;
  const char *name = ferry_name_of(global);
  size_t suffix = ferry_has_suffix(name, FERRY_DEVICE_SUFFIX) ? strlen(FERRY_DEVICE_SUFFIX) : 0;
  FERRY_AUTO_FREE char *own_name = ferry_strndup(name, strlen(name) - suffix);
  return ferry_outline_symbol(lowering->outline, own_name);
}

static bool is_imported(const struct ferry_lowering *lowering, LLVMValueRef global) {
  return !lowering->holds_core && !LLVMIsDeclaration(global) &&
         ferry_lower_core_symbol(lowering, global);
}

ferry_status ferry_lower_import_variables(struct ferry_lowering *lowering) {
  FERRY_EACH_VARIABLE (variable, lowering->module)
    if (is_imported(lowering, variable))
      LLVMSetLinkage(variable, LLVMAvailableExternallyLinkage);
  return NULL;
}

ferry_status ferry_lower_import_functions(struct ferry_lowering *lowering) {
  LLVMValueRef targets = LLVMGetNamedGlobal(lowering->module, FERRY_TARGET_LIST);
  if (targets)
    LLVMDeleteGlobal(targets);
  FERRY_EACH_FUNCTION (function, lowering->module) {
    if (!is_imported(lowering, function) || function == lowering->entry)
      continue;
    ferry_delete_body(function);
    /* What it does depends on the thread that it is called for. */
    ferry_attribute_remove(function, "memory");
    ferry_attribute_remove(function, "speculatable");
  }
  return NULL;
}

static void list_if_imported(struct ferry_lowering *lowering, LLVMValueRef global) {
  bool is_elsewhere =
      LLVMIsDeclaration(global) || LLVMGetLinkage(global) == LLVMAvailableExternallyLinkage;
  if (is_elsewhere && !ferry_simt_is_shared(global) && ferry_lower_core_symbol(lowering, global))
    ferry_strings_add(&lowering->symbols, ferry_name_of(global));
}

ferry_status ferry_lower_list_imports(struct ferry_lowering *lowering) {
  /* Nothing refers to the observer's description yet, and it must stay. */
  if (LLVMIsAGlobalVariable(lowering->checked))
    LLVMSetLinkage(lowering->checked, LLVMExternalLinkage);
  FERRY_TRY(ferry_module_run(lowering->module, NULL, "globaldce"));
  FERRY_EACH_FUNCTION (function, lowering->module)
    list_if_imported(lowering, function);
  FERRY_EACH_VARIABLE (variable, lowering->module)
    list_if_imported(lowering, variable);
  return NULL;
}
