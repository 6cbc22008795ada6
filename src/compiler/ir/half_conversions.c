/* LLVM 22's instcombine takes a conversion to half for exact if the integer has at most 11
 * significant bits, as `byte << 20` has, and drops it if the result is widened again. It overlooks
 * that 65,520 or more becomes infinity. It also makes such a conversion out of one that goes by way
 * of a float, once inlining has brought the two steps together.
 *
 * So while it runs, each conversion to half passes through llvm.canonicalize. That changes no
 * result of a conversion, and unlike a fence it folds for constants and has a vector form. */
#include "compiler/ir/half_conversions.h"

#include "compiler/ir/edit.h"
#include "compiler/ir/elements.h"
#include "support/text.h"

static bool is_conversion_to_half(LLVMValueRef instruction) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  return (opcode == LLVMFPTrunc || opcode == LLVMSIToFP || opcode == LLVMUIToFP) &&
         ferry_element_kind(instruction) == LLVMHalfTypeKind;
}

static bool canonicalises_half(LLVMValueRef instruction) {
  return LLVMIsAIntrinsicInst(instruction) && ferry_element_kind(instruction) == LLVMHalfTypeKind &&
         ferry_after_prefix(ferry_name_of(ferry_callee_of(instruction)), "llvm.canonicalize.");
}

static LLVMValueRef canonicalise(LLVMBuilderRef builder, LLVMValueRef value) {
  return ferry_build_intrinsic(builder, "llvm.canonicalize", LLVMTypeOf(value), NULL, &value, 1);
}

/* A call of the program's own would be taken out with the others, so it moves to float. Returns the
 * new conversion. */
static LLVMValueRef move_to_float(LLVMBuilderRef builder, LLVMValueRef call) {
  LLVMTypeRef half = LLVMTypeOf(call);
  LLVMTypeRef wide = ferry_shaped_like(call, LLVMFloatTypeInContext(LLVMGetTypeContext(half)));
  ferry_builder_place(builder, call);
  LLVMValueRef value = LLVMBuildFPExt(builder, LLVMGetOperand(call, 0), wide, "");
  value = LLVMBuildFPTrunc(builder, canonicalise(builder, value), half, "");
  ferry_replace(call, value);
  return value;
}

static void hide(LLVMBuilderRef builder, LLVMValueRef conversion) {
  ferry_builder_place(builder, conversion);
  LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(conversion));
  LLVMValueRef hidden = canonicalise(builder, conversion);
  LLVMReplaceAllUsesWith(conversion, hidden);
  LLVMSetOperand(hidden, 0, conversion);
}

void ferry_half_conversions_hide(LLVMValueRef function) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetTypeContext(LLVMTypeOf(function)));
  FERRY_EACH_INSTRUCTION (instruction, function) {
    if (canonicalises_half(instruction))
      hide(builder, move_to_float(builder, instruction));
    else if (is_conversion_to_half(instruction))
      hide(builder, instruction);
  }
  LLVMDisposeBuilder(builder);
}

void ferry_half_conversions_reveal(LLVMValueRef function) {
  FERRY_EACH_INSTRUCTION (instruction, function) {
    if (!canonicalises_half(instruction))
      continue;
    ferry_replace(instruction, LLVMGetOperand(instruction, 0));
  }
}
