/* A CPU's flush-to-zero mode would flush doubles too, and flushing after each operation would make
 * arithmetic several times slower. So floats are flushed where it shows: when the result of
 * arithmetic leaves a computation, and before a comparison, a division or a root. */
#include "compiler/simt/flushing.h"

#include "compiler/ir/edit.h"
#include "support/text.h"

#include <float.h>
#include <string.h>

LLVMValueRef ferry_build_flushed(LLVMBuilderRef builder, LLVMValueRef x) {
  LLVMTypeRef type = LLVMTypeOf(x);
  LLVMValueRef size = ferry_build_intrinsic(builder, "llvm.fabs", type, NULL, &x, 1);
  LLVMValueRef is_tiny =
      LLVMBuildFCmp(builder, LLVMRealOLT, size, LLVMConstReal(type, FLT_MIN), "");
  LLVMValueRef zero = ferry_build_intrinsic(builder, "llvm.copysign", type, NULL,
                                            FERRY_VALUES(LLVMConstNull(type), x));
  return LLVMBuildSelect(builder, is_tiny, zero, x, "");
}

static bool calls(LLVMValueRef value, const char *prefix) {
  LLVMValueRef callee = ferry_callee_of(value);
  return callee && ferry_after_prefix(ferry_name_of(callee), prefix);
}

static bool is_arithmetic(LLVMValueRef value) {
  switch (LLVMGetInstructionOpcode(value)) {
  case LLVMFAdd:
  case LLVMFSub:
  case LLVMFMul:
  case LLVMFDiv:
  case LLVMFPTrunc:
    return true;
  default:
    return calls(value, "llvm.fma.");
  }
}

/* Whether the value may have been computed, and not just loaded or passed in. A copy keeps its
 * bits, since they may be no float at all. */
static bool may_be_computed(LLVMValueRef value) {
  if (!LLVMIsAPHINode(value) && !LLVMIsASelectInst(value))
    return is_arithmetic(value);
  for (int i = 0; i < LLVMGetNumOperands(value); i++)
    if (is_arithmetic(LLVMGetOperand(value, i)))
      return true;
  return false;
}

static bool must_flush(LLVMValueRef user, LLVMValueRef operand) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(user);
  if (opcode == LLVMFCmp || opcode == LLVMFDiv || opcode == LLVMFPExt || calls(user, "llvm.sqrt."))
    return true;
  if (is_arithmetic(user) || opcode == LLVMPHI || opcode == LLVMSelect)
    return false;
  return may_be_computed(operand);
}

void ferry_flush_subnormals(LLVMBuilderRef builder, LLVMValueRef function) {
  const char *mode = ferry_attribute_text(function, FERRY_SUBNORMAL_MODE);
  /* With the attribute, LLVM would assume that the CPU flushes, and remove what is built here. */
  LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, FERRY_SUBNORMAL_MODE,
                                   strlen(FERRY_SUBNORMAL_MODE));
  if (!mode || !ferry_after_prefix(mode, "preserve-sign"))
    return;
  FERRY_EACH_INSTRUCTION (user, function)
    for (int i = 0; i < LLVMGetNumOperands(user); i++) {
      LLVMValueRef operand = LLVMGetOperand(user, i);
      if (LLVMGetTypeKind(LLVMTypeOf(operand)) != LLVMFloatTypeKind || LLVMIsConstant(operand) ||
          !must_flush(user, operand))
        continue;
      ferry_builder_place(builder, user);
      LLVMSetOperand(user, i, ferry_build_flushed(builder, operand));
    }
}
