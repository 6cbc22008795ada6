/* Removes what remains of plugin/mends/managed_address.h, which has clang take __managed__
 * variables for imports from a DLL. */
#include "compiler/fixes/fixes.h"
#include "compiler/ir/edit.h"

ferry_status ferry_fix_managed_storage(LLVMModuleRef module) {
  FERRY_EACH_VARIABLE (variable, module)
    LLVMSetDLLStorageClass(variable, LLVMDefaultStorageClass);
  return NULL;
}
