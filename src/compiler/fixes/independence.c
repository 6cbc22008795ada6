/* Clang marks the iterations of a loop with a dynamic or guided schedule as independent. One
 * thread's are not: they share its private arrays, such as its copy of a reduction's. A vectoriser
 * that trusts the mark loses updates. A GPU's threads are its vector lanes, so all such marks can
 * go. */
#include "compiler/fixes/fixes.h"
#include "compiler/ir/values.h"

ferry_status ferry_fix_independence(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module) {
    unsigned kind = ferry_metadata_kind(function, "llvm.access.group");
    FERRY_EACH_INSTRUCTION (instruction, function)
      LLVMSetMetadata(instruction, kind, NULL);
  }
  return NULL;
}
