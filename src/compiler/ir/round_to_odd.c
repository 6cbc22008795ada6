#include "compiler/ir/round_to_odd.h"

#include "compiler/ir/edit.h"
#include "compiler/ir/elements.h"

enum { FLOAT_PRECISION = 24 };

static LLVMContextRef context_of(LLVMValueRef value) {
  return LLVMGetTypeContext(LLVMTypeOf(value));
}

/* Wherever the sum lies between two narrow values, a double holds what it lost. */
LLVMValueRef ferry_build_fma_to_odd(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b,
                                    LLVMValueRef c) {
  LLVMTypeRef real = LLVMTypeOf(a);
  LLVMTypeRef wide = ferry_shaped_like(a, LLVMDoubleTypeInContext(context_of(a)));
  LLVMValueRef sum = ferry_build_intrinsic(builder, "llvm.fma", real, NULL, FERRY_VALUES(a, b, c));
  LLVMValueRef lost = LLVMBuildFMul(builder, LLVMBuildFPExt(builder, a, wide, ""),
                                    LLVMBuildFPExt(builder, b, wide, ""), "");
  lost = LLVMBuildFSub(builder, lost, LLVMBuildFPExt(builder, sum, wide, ""), "");
  lost = LLVMBuildFAdd(builder, lost, LLVMBuildFPExt(builder, c, wide, ""), "");
  LLVMValueRef inexact = LLVMBuildFCmp(builder, LLVMRealONE, lost, LLVMConstNull(wide), "");
  LLVMValueRef lost_negative = LLVMBuildFCmp(builder, LLVMRealOLT, lost, LLVMConstNull(wide), "");

  LLVMTypeRef words = ferry_shaped_like(a, LLVMInt32TypeInContext(context_of(a)));
  LLVMValueRef bits = LLVMBuildBitCast(builder, sum, words, "");
  LLVMValueRef negative = LLVMBuildICmp(builder, LLVMIntSLT, bits, ferry_number_like(bits, 0), "");
  LLVMValueRef grew = LLVMBuildXor(builder, negative, lost_negative, "");
  LLVMValueRef odd = LLVMBuildSub(builder, bits, LLVMBuildZExt(builder, grew, words, ""), "");
  odd = LLVMBuildOr(builder, odd, ferry_number_like(bits, 1), "");
  return LLVMBuildBitCast(builder, LLVMBuildSelect(builder, inexact, odd, bits, ""), real, "");
}

static unsigned element_width(LLVMValueRef integer) {
  LLVMTypeRef type = LLVMTypeOf(integer);
  return LLVMGetIntTypeWidth(LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type)
                                                                         : type);
}

bool ferry_is_long_conversion_to_bfloat(LLVMValueRef instruction) {
  return (LLVMIsASIToFPInst(instruction) || LLVMIsAUIToFPInst(instruction)) &&
         ferry_element_kind(instruction) == LLVMBFloatTypeKind &&
         element_width(LLVMGetOperand(instruction, 0)) > FLOAT_PRECISION;
}

/* Clearing low bits rounds down, and then setting the next one gives the odd neighbour. That holds
 * for a negative number too. */
LLVMValueRef ferry_build_integer_to_odd(LLVMBuilderRef builder, LLVMValueRef conversion) {
  LLVMValueRef value = LLVMGetOperand(conversion, 0), size = value;
  LLVMTypeRef type = LLVMTypeOf(value);
  LLVMValueRef no = LLVMConstNull(LLVMInt1TypeInContext(context_of(value)));
  if (LLVMIsASIToFPInst(conversion))
    size = ferry_build_intrinsic(builder, "llvm.abs", type, NULL, FERRY_VALUES(value, no));
  size = LLVMBuildOr(builder, size, ferry_number_like(size, 1), "");
  LLVMValueRef zeros =
      ferry_build_intrinsic(builder, "llvm.ctlz", type, NULL, FERRY_VALUES(size, no));
  LLVMValueRef lost = LLVMBuildLShr(builder, LLVMConstAllOnes(type), zeros, "");
  lost = LLVMBuildLShr(builder, lost, ferry_number_like(lost, FLOAT_PRECISION), "");
  LLVMValueRef sticky = LLVMBuildAdd(builder, LLVMBuildAnd(builder, value, lost, ""), lost, "");
  LLVMValueRef odd = LLVMBuildAnd(builder, LLVMBuildOr(builder, value, sticky, ""),
                                  LLVMBuildNot(builder, lost, ""), "");
  LLVMTypeRef real = ferry_shaped_like(value, LLVMFloatTypeInContext(context_of(value)));
  return LLVMBuildCast(builder, LLVMGetInstructionOpcode(conversion), odd, real, "");
}
