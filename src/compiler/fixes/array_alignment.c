/* nvcc aligns a local array to the largest power of two, up to 16, that divides its size. Programs
 * rely on that: they read a `half2[4]` as one `int4`. With only its element's alignment, as clang
 * gives it, that read is a fault on a GPU. */
#include "compiler/fixes/fixes.h"
#include "compiler/ir/edit.h"
#include "compiler/ir/values.h"

enum { WIDEST_ACCESS = 16 };

ferry_status ferry_fix_array_alignment(LLVMModuleRef module) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(module);
  FERRY_EACH_FUNCTION (function, module)
    FERRY_EACH_INSTRUCTION (instruction, function) {
      if (!LLVMIsAAllocaInst(instruction) ||
          LLVMGetTypeKind(LLVMGetAllocatedType(instruction)) != LLVMArrayTypeKind)
        continue;
      uint64_t bytes = LLVMABISizeOfType(layout, LLVMGetAllocatedType(instruction));
      unsigned alignment = (unsigned)FERRY_MIN(bytes & -bytes, WIDEST_ACCESS);
      LLVMSetAlignment(instruction, FERRY_MAX(alignment, LLVMGetAlignment(instruction)));
    }
  return NULL;
}
