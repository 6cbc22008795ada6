/* Without -fgpu-rdc, two CUDA files may define device variables of one name. Clang always compiles
 * as for -fgpu-rdc here, so the host's stand-ins for them would clash. This hides those. */
#include "compiler/fixes/fixes.h"
#include "compiler/ir/edit.h"
#include "support/text.h"

/* Members of struct ferry_offload_entry. A kernel has no size. A managed variable uses AUX too. */
enum { ADDRESS = 4, SIZE = 6, AUX = 8 };

static void hide(LLVMValueRef value) {
  if (LLVMIsAGlobalVariable(value) && !LLVMIsDeclaration(value) &&
      LLVMGetLinkage(value) == LLVMExternalLinkage)
    LLVMSetLinkage(value, LLVMInternalLinkage);
}

static bool is_variable_entry(LLVMValueRef variable) {
  return ferry_after_prefix(ferry_name_of(variable), ".offloading.entry.") &&
         !LLVMIsNull(LLVMGetOperand(LLVMGetInitializer(variable), SIZE));
}

ferry_status ferry_fix_private_variables(LLVMModuleRef module) {
  if (!ferry_fixes_is_private(module))
    return NULL;
  FERRY_EACH_VARIABLE (variable, module) {
    if (!is_variable_entry(variable))
      continue;
    hide(LLVMGetOperand(LLVMGetInitializer(variable), ADDRESS));
    hide(LLVMGetOperand(LLVMGetInitializer(variable), AUX));
  }
  return NULL;
}
