/* Where a GPU has no instruction for it, LLVM 22 works out a bfloat as a float, and so rounds
 * twice. That can be wrong for a fused multiply-add, and for a conversion from a long integer. */
#include "compiler/ir/edit.h"
#include "compiler/ir/elements.h"
#include "compiler/ir/round_to_odd.h"
#include "compiler/native/native.h"
#include "support/text.h"

#include <stdlib.h>

static bool has_bfloat_fma(LLVMValueRef function) {
  const char *sm = ferry_after_prefix(ferry_attribute_text(function, "target-cpu") ?: "", "sm_");
  return sm && strtol(sm, NULL, 10) >= 80;
}

static bool fuses_bfloats(LLVMValueRef instruction) {
  return LLVMIsAIntrinsicInst(instruction) &&
         ferry_element_kind(instruction) == LLVMBFloatTypeKind &&
         ferry_after_prefix(ferry_name_of(ferry_callee_of(instruction)), "llvm.fma.");
}

static LLVMValueRef fuse(LLVMBuilderRef builder, LLVMValueRef call) {
  LLVMTypeRef real =
      ferry_shaped_like(call, LLVMFloatTypeInContext(LLVMGetTypeContext(LLVMTypeOf(call))));
  LLVMValueRef wide[3];
  for (unsigned i = 0; i < 3; i++)
    wide[i] = LLVMBuildFPExt(builder, LLVMGetOperand(call, i), real, "");
  return ferry_build_fma_to_odd(builder, wide[0], wide[1], wide[2]);
}

ferry_status ferry_native_round_bfloats_once(LLVMModuleRef module) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  FERRY_EACH_FUNCTION (function, module) {
    bool has_fma = has_bfloat_fma(function);
    FERRY_EACH_INSTRUCTION (instruction, function) {
      bool fuses = !has_fma && fuses_bfloats(instruction);
      if (!fuses && !ferry_is_long_conversion_to_bfloat(instruction))
        continue;
      ferry_builder_place(builder, instruction);
      LLVMValueRef odd =
          fuses ? fuse(builder, instruction) : ferry_build_integer_to_odd(builder, instruction);
      ferry_replace(instruction, LLVMBuildFPTrunc(builder, odd, LLVMTypeOf(instruction), ""));
    }
  }
  LLVMDisposeBuilder(builder);
  return NULL;
}
