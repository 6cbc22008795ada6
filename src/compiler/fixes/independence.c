/* Clang marks the iterations of a loop with a dynamic or guided schedule as independent. One
 * thread's are not: they share its private arrays, such as its copy of a reduction's. A vectoriser
 * that trusts the mark loses updates. A GPU's threads are its vector lanes, so all such marks can
 * go. */
#include "compiler/fixes/fixes.h"
#include "compiler/ir/values.h"

ferry_status ferry_fix_independence(LLVMModuleRef module) {
  static const char name[] = "llvm.access.group";
  unsigned kind = LLVMGetMDKindIDInContext(LLVMGetModuleContext(module), name, sizeof name - 1);
  FERRY_EACH_FUNCTION (function, module)
    FERRY_EACH_INSTRUCTION (instruction, function)
      LLVMSetMetadata(instruction, kind, NULL);
  return NULL;
}
