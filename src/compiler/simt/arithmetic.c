/* Settles what a GPU does differently from a CPU, and what an optimiser would be free to do
 * differently in each tier: contraction, fast-math flags, division by zero, long shifts,
 * conversions out of range, and atomic scopes. */
#include "compiler/simt/flushing.h"
#include "compiler/simt/lowering.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

static bool may_contract(LLVMValueRef value) {
  return LLVMGetFastMathFlags(value) & LLVMFastMathAllowContract;
}

static bool is_fusable_product(LLVMValueRef value) {
  return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == LLVMFMul &&
         may_contract(value) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

static void contract(LLVMBuilderRef builder, LLVMValueRef instruction) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  LLVMValueRef callee = ferry_callee_of(instruction), a, b, c;
  LLVMPositionBuilderBefore(builder, instruction);
  if (callee && ferry_after_prefix(ferry_name_of(callee), "llvm.fmuladd.")) {
    a = LLVMGetOperand(instruction, 0);
    b = LLVMGetOperand(instruction, 1);
    c = LLVMGetOperand(instruction, 2);
  } else if ((opcode == LLVMFAdd || opcode == LLVMFSub) && may_contract(instruction)) {
    unsigned side = !is_fusable_product(LLVMGetOperand(instruction, 0));
    LLVMValueRef product = LLVMGetOperand(instruction, side);
    if (!is_fusable_product(product))
      return;
    a = LLVMGetOperand(product, 0);
    b = LLVMGetOperand(product, 1);
    c = LLVMGetOperand(instruction, !side);
    if (opcode == LLVMFSub && side)
      a = LLVMBuildFNeg(builder, a, "");
    else if (opcode == LLVMFSub)
      c = LLVMBuildFNeg(builder, c, "");
  } else {
    return;
  }
  ferry_replace(instruction, ferry_build_intrinsic(builder, "llvm.fma", LLVMTypeOf(a), NULL,
                                                   FERRY_VALUES(a, b, c)));
}

/* The C API can only add fast-math flags, so this builds the operation again. */
static LLVMValueRef without_flags(LLVMBuilderRef builder, LLVMValueRef instruction) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  LLVMValueRef operands[4] = {0};
  unsigned count = LLVMGetNumOperands(instruction);
  if (opcode == LLVMPHI || count > FERRY_COUNT(operands))
    return NULL;
  for (unsigned i = 0; i < count; i++)
    operands[i] = LLVMGetOperand(instruction, i);
  if (LLVMIsABinaryOperator(instruction))
    return LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
  if (LLVMIsACastInst(instruction))
    return LLVMBuildCast(builder, opcode, operands[0], LLVMTypeOf(instruction), "");
  if (LLVMIsAIntrinsicInst(instruction))
    return LLVMBuildCall2(builder, LLVMGetCalledFunctionType(instruction), operands[count - 1],
                          operands, count - 1, "");
  switch (opcode) {
  case LLVMFNeg:
    return LLVMBuildFNeg(builder, operands[0], "");
  case LLVMFCmp:
    return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction), operands[0], operands[1], "");
  case LLVMSelect:
    return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
  default:
    return NULL;
  }
}

static LLVMValueRef splat(LLVMTypeRef type, LLVMValueRef scalar) {
  if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
    return scalar;
  unsigned count = LLVMGetVectorSize(type);
  FERRY_AUTO_FREE LLVMValueRef *items = ferry_alloc(count, sizeof *items);
  for (unsigned i = 0; i < count; i++)
    items[i] = scalar;
  return LLVMConstVector(items, count);
}

/* A GPU gives some value where a CPU would trap. */
static void guard_division(LLVMBuilderRef builder, LLVMValueRef division, bool is_signed) {
  LLVMValueRef divisor = LLVMGetOperand(division, 1);
  if (LLVMIsAConstantInt(divisor))
    return;
  LLVMTypeRef type = LLVMTypeOf(divisor);
  LLVMTypeRef scalar =
      LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
  LLVMValueRef one = splat(type, LLVMConstInt(scalar, 1, false));
  LLVMValueRef traps = LLVMBuildICmp(builder, LLVMIntEQ, divisor, LLVMConstNull(type), "");
  if (is_signed) {
    LLVMValueRef top = splat(type, LLVMConstInt(scalar, LLVMGetIntTypeWidth(scalar) - 1, false));
    LLVMValueRef least = LLVMBuildICmp(builder, LLVMIntEQ, LLVMGetOperand(division, 0),
                                       LLVMBuildShl(builder, one, top, ""), "");
    LLVMValueRef minus_one = LLVMBuildICmp(builder, LLVMIntEQ, divisor, LLVMConstAllOnes(type), "");
    traps = LLVMBuildOr(builder, traps, LLVMBuildAnd(builder, least, minus_one, ""), "");
  }
  LLVMSetOperand(division, 1, LLVMBuildSelect(builder, traps, one, divisor, ""));
}

/* A shift by the width or more is poison to LLVM, yet GPU code does it, even clang's own headers.
 * NVIDIA's GPUs shift everything out, and AMD's use the amount's low bits. */
static void guard_shift(struct ferry_lowering *lowering, LLVMValueRef shift, LLVMOpcode opcode) {
  LLVMBuilderRef builder = lowering->builder;
  LLVMValueRef amount = LLVMGetOperand(shift, 1);
  LLVMTypeRef type = LLVMTypeOf(shift);
  if (LLVMIsConstant(amount) || (type != lowering->i32 && type != lowering->i64))
    return;
  LLVMValueRef top = LLVMConstInt(type, LLVMGetIntTypeWidth(type) - 1, false);
  LLVMValueRef value = LLVMGetOperand(shift, 0);
  LLVMValueRef result =
      LLVMBuildBinOp(builder, opcode, value, LLVMBuildAnd(builder, amount, top, ""), "");
  if (lowering->arch.vendor == FERRY_NVIDIA)
    result = LLVMBuildSelect(
        builder, LLVMBuildICmp(builder, LLVMIntULE, amount, top, ""), result,
        opcode == LLVMAShr ? LLVMBuildAShr(builder, value, top, "") : LLVMConstNull(type), "");
  ferry_replace(shift, result);
}

/* GPUs clamp a conversion to 32 or 64 bits. A NaN gives 0, or the top bit in NVIDIA's conversions
 * that involve 64 bits. llvm.fptosi.sat would not become vector code. */
static void clamp_conversion(struct ferry_lowering *lowering, LLVMValueRef cast, bool is_signed) {
  LLVMBuilderRef builder = lowering->builder;
  LLVMValueRef value = LLVMGetOperand(cast, 0);
  LLVMTypeRef real = LLVMTypeOf(value), wanted = LLVMTypeOf(cast);
  bool from_double = LLVMGetTypeKind(real) == LLVMDoubleTypeKind;
  if ((!from_double && LLVMGetTypeKind(real) != LLVMFloatTypeKind) ||
      LLVMGetIntTypeWidth(wanted) > 64)
    return;
  bool wide = LLVMGetIntTypeWidth(wanted) > 32;
  LLVMTypeRef type = wide ? lowering->i64 : lowering->i32;
  uint64_t top = (uint64_t)1 << (wide ? 63 : 31);
  bool nan_is_top = lowering->arch.vendor == FERRY_NVIDIA && (wide || from_double);
  const struct {
    LLVMRealPredicate predicate;
    double bound;
    uint64_t result;
  } cases[] = {
      {LLVMRealOLE, is_signed ? -(double)top : 0, is_signed ? top : 0},
      {LLVMRealOGE, is_signed ? (double)top : 2 * (double)top, is_signed ? top - 1 : top - 1 + top},
      {LLVMRealUNO, 0, nan_is_top ? top : 0},
  };
  LLVMValueRef result =
      LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, value, type, "");
  for (size_t i = 0; i < FERRY_COUNT(cases); i++) {
    LLVMValueRef applies =
        LLVMBuildFCmp(builder, cases[i].predicate, value, LLVMConstReal(real, cases[i].bound), "");
    result =
        LLVMBuildSelect(builder, applies, LLVMConstInt(type, cases[i].result, false), result, "");
  }
  ferry_replace(cast, LLVMBuildIntCast2(builder, result, wanted, false, ""));
}

/* A block stays on one host thread, so a fence within it need only stop the compiler. */
static void set_scope(LLVMContextRef context, LLVMValueRef instruction) {
  static const char *const local_scopes[] = {
      "singlethread", "block", "workgroup", "wavefront", "workgroup-one-as", "wavefront-one-as"};
  bool local = false;
  for (size_t i = 0; i < FERRY_COUNT(local_scopes) && LLVMIsAFenceInst(instruction); i++)
    local |= LLVMGetAtomicSyncScopeID(instruction) ==
             LLVMGetSyncScopeID(context, local_scopes[i], strlen(local_scopes[i]));
  LLVMSetAtomicSingleThread(instruction, local);
}

static void settle(struct ferry_lowering *lowering, LLVMValueRef instruction) {
  LLVMBuilderRef builder = lowering->builder;
  LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  LLVMPositionBuilderBefore(builder, instruction);
  if (opcode == LLVMFMul && !LLVMGetFirstUse(instruction)) {
    LLVMInstructionEraseFromParent(instruction);
  } else if (LLVMCanValueUseFastMathFlags(instruction) && LLVMGetFastMathFlags(instruction)) {
    LLVMValueRef plain = without_flags(builder, instruction);
    if (plain)
      ferry_replace(instruction, plain);
  } else if (opcode == LLVMUDiv || opcode == LLVMURem || opcode == LLVMSDiv || opcode == LLVMSRem) {
    guard_division(builder, instruction, opcode == LLVMSDiv || opcode == LLVMSRem);
  } else if (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr) {
    guard_shift(lowering, instruction, opcode);
  } else if (opcode == LLVMFPToSI || opcode == LLVMFPToUI) {
    clamp_conversion(lowering, instruction, opcode == LLVMFPToSI);
  } else if (LLVMIsAtomic(instruction)) {
    set_scope(lowering->context, instruction);
  }
}

void ferry_lower_arithmetic(struct ferry_lowering *lowering) {
  FERRY_EACH_FUNCTION (function, lowering->module) {
    FERRY_EACH_INSTRUCTION (instruction, function)
      contract(lowering->builder, instruction);
    FERRY_EACH_INSTRUCTION (instruction, function)
      settle(lowering, instruction);
    ferry_flush_subnormals(lowering->builder, function);
  }
}
