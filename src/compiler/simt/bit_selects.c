/* On AVX-512, a vector that takes some bits from one value and the rest from another is one
 * vpternlog, whose constant mask is an operand in memory. If a select then chooses between the
 * result and one of those values, LLVM 22 folds it into the instruction, and gets the truth table
 * wrong (its issue 157929). A fence, which makes no code, keeps the two apart. */
#include "compiler/simt/bit_selects.h"

#include "compiler/ir/edit.h"
#include "compiler/ir/elements.h"
#include "support/text.h"

static bool is_and(LLVMValueRef value) {
  return LLVMGetInstructionOpcode(ferry_source_of_bits(value)) == LLVMAnd;
}

static bool selects_bits(LLVMValueRef value) {
  LLVMValueRef callee = LLVMIsACallInst(value) ? ferry_callee_of(value) : NULL;
  if (callee)
    return ferry_after_prefix(ferry_name_of(callee), "llvm.copysign.");
  LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
  return (opcode == LLVMOr || opcode == LLVMXor || opcode == LLVMAdd) &&
         is_and(LLVMGetOperand(value, 0)) && is_and(LLVMGetOperand(value, 1));
}

/* The fence takes only reals. Null for elements of a size that vpternlog cannot mask. */
static LLVMTypeRef reals_like(LLVMTypeRef vector) {
  LLVMContextRef context = LLVMGetTypeContext(vector);
  LLVMTypeRef element = LLVMGetElementType(vector);
  LLVMTypeRef single = LLVMFloatTypeInContext(context), wide = LLVMDoubleTypeInContext(context);
  if (element == single || element == LLVMInt32TypeInContext(context))
    return LLVMVectorType(single, LLVMGetVectorSize(vector));
  if (element == wide || element == LLVMInt64TypeInContext(context))
    return LLVMVectorType(wide, LLVMGetVectorSize(vector));
  return NULL;
}

static void fence_choices(LLVMBuilderRef builder, LLVMValueRef select) {
  LLVMTypeRef type = LLVMTypeOf(select), reals = reals_like(type);
  for (unsigned i = 1; reals && i <= 2; i++) {
    LLVMValueRef choice = LLVMGetOperand(select, i);
    if (!selects_bits(ferry_source_of_bits(choice)))
      continue;
    ferry_builder_place(builder, select);
    choice = LLVMBuildBitCast(builder, choice, reals, "");
    choice = ferry_build_intrinsic(builder, "llvm.arithmetic.fence", reals, NULL, &choice, 1);
    LLVMSetOperand(select, i, LLVMBuildBitCast(builder, choice, type, ""));
  }
}

ferry_status ferry_fence_bit_selects(LLVMModuleRef module) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  FERRY_EACH_FUNCTION (function, module)
    FERRY_EACH_INSTRUCTION (select, function)
      if (LLVMIsASelectInst(select) && LLVMGetTypeKind(LLVMTypeOf(select)) == LLVMVectorTypeKind)
        fence_choices(builder, select);
  LLVMDisposeBuilder(builder);
  return NULL;
}
