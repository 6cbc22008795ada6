/* Does half and bfloat arithmetic in float. Left to itself, LLVM would round a fused multiply-add
 * twice. It would also round to bfloat one lane at a time, or with an instruction that flushes
 * subnormals. NaNs become 0x7fff, as on NVIDIA's GPUs, where a conversion or a minimum makes one.
 */
#include "compiler/simt/narrow_floats.h"

#include "compiler/ir/elements.h"
#include "compiler/ir/round_to_odd.h"
#include "support/table.h"

#include <llvm-c/DebugInfo.h>

static LLVMTypeRef integers(struct ferry_lowering *lowering, LLVMValueRef model, unsigned bits) {
  return ferry_shaped_like(model, LLVMIntTypeInContext(lowering->context, bits));
}

static LLVMValueRef widen(struct ferry_lowering *lowering, LLVMValueRef value) {
  LLVMBuilderRef builder = lowering->builder;
  LLVMTypeRef type = ferry_shaped_like(value, LLVMFloatTypeInContext(lowering->context));
  if (ferry_element_kind(value) == LLVMHalfTypeKind)
    return LLVMBuildFPExt(builder, value, type, "");
  LLVMValueRef bits = LLVMBuildBitCast(builder, value, integers(lowering, value, 16), "");
  bits = LLVMBuildZExt(builder, bits, integers(lowering, value, 32), "");
  return LLVMBuildBitCast(builder, LLVMBuildShl(builder, bits, ferry_number_like(bits, 16), ""),
                          type, "");
}

/* A word whose high half is the bfloat that is nearest to a float. */
static LLVMValueRef bfloat_in_high_half(struct ferry_lowering *lowering, LLVMValueRef value) {
  LLVMBuilderRef builder = lowering->builder;
  LLVMValueRef bits = LLVMBuildBitCast(builder, value, integers(lowering, value, 32), "");
  LLVMValueRef high = LLVMBuildLShr(builder, bits, ferry_number_like(bits, 16), "");
  LLVMValueRef odd = LLVMBuildAnd(builder, high, ferry_number_like(bits, 1), "");
  LLVMValueRef half = LLVMBuildAdd(builder, odd, ferry_number_like(bits, 0x7fff), "");
  return LLVMBuildAdd(builder, bits, half, "");
}

static LLVMValueRef round_to_bfloat(struct ferry_lowering *lowering, LLVMValueRef value) {
  LLVMBuilderRef builder = lowering->builder;
  LLVMValueRef bits = bfloat_in_high_half(lowering, value);
  LLVMValueRef high = LLVMBuildLShr(builder, bits, ferry_number_like(bits, 16), "");
  return LLVMBuildTrunc(builder, high, integers(lowering, value, 16), "");
}

/* The bits of the value of the type of `model` that is nearest to a float, unless that is a NaN. */
static LLVMValueRef rounded_bits(struct ferry_lowering *lowering, LLVMValueRef value,
                                 LLVMValueRef model) {
  if (ferry_element_kind(model) != LLVMHalfTypeKind)
    return round_to_bfloat(lowering, value);
  LLVMValueRef half = LLVMBuildFPTrunc(lowering->builder, value, LLVMTypeOf(model), "");
  return LLVMBuildBitCast(lowering->builder, half, integers(lowering, value, 16), "");
}

/* Rounds a float to the type of `model`. */
static LLVMValueRef narrow(struct ferry_lowering *lowering, LLVMValueRef value,
                           LLVMValueRef model) {
  LLVMBuilderRef builder = lowering->builder;
  LLVMValueRef bits = rounded_bits(lowering, value, model);
  if (ferry_element_kind(model) != LLVMHalfTypeKind || lowering->arch.vendor == FERRY_NVIDIA) {
    LLVMValueRef is_nan = LLVMBuildFCmp(builder, LLVMRealUNO, value, value, "");
    bits = LLVMBuildSelect(builder, is_nan, ferry_number_like(bits, 0x7fff), bits, "");
  }
  return LLVMBuildBitCast(builder, bits, LLVMTypeOf(model), "");
}

static LLVMValueRef wide_operand(struct ferry_lowering *lowering, LLVMValueRef instruction,
                                 unsigned index) {
  return widen(lowering, LLVMGetOperand(instruction, index));
}

static LLVMValueRef rewrite_call(struct ferry_lowering *lowering, LLVMValueRef call) {
  LLVMValueRef callee = ferry_callee_of(call);
  const char *name = callee ? ferry_name_of(callee) : "";
  if (!ferry_after_prefix(name, "llvm.min") && !ferry_after_prefix(name, "llvm.max"))
    return NULL;
  LLVMValueRef a = wide_operand(lowering, call, 0), b = wide_operand(lowering, call, 1);
  /* The old type at the end of the name is ignored. */
  LLVMValueRef extreme =
      ferry_build_intrinsic(lowering->builder, name, LLVMTypeOf(a), NULL, FERRY_VALUES(a, b));
  return narrow(lowering, extreme, call);
}

static LLVMValueRef rewrite_on_bfloats(struct ferry_lowering *lowering, LLVMValueRef instruction) {
  LLVMBuilderRef builder = lowering->builder;
  LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  if (opcode == LLVMFPExt)
    return LLVMBuildFPCast(builder, wide_operand(lowering, instruction, 0), LLVMTypeOf(instruction),
                           "");
  if (opcode != LLVMFCmp && !LLVMIsABinaryOperator(instruction))
    return NULL;
  LLVMValueRef a = wide_operand(lowering, instruction, 0);
  LLVMValueRef b = wide_operand(lowering, instruction, 1);
  if (opcode == LLVMFCmp)
    return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction), a, b, "");
  return narrow(lowering, LLVMBuildBinOp(builder, opcode, a, b, ""), instruction);
}

static bool is_narrow(LLVMValueRef value) {
  return ferry_element_kind(value) == LLVMHalfTypeKind ||
         ferry_element_kind(value) == LLVMBFloatTypeKind;
}

/* Null leaves the instruction as it is. */
static LLVMValueRef rewrite(struct ferry_lowering *lowering, LLVMValueRef instruction) {
  LLVMValueRef first = LLVMGetOperand(instruction, 0);
  if (LLVMIsACallInst(instruction))
    return is_narrow(instruction) ? rewrite_call(lowering, instruction) : NULL;
  if (LLVMIsAFPTruncInst(instruction))
    return ferry_element_kind(first) == LLVMFloatTypeKind ? narrow(lowering, first, instruction)
                                                          : NULL;
  if (ferry_is_long_conversion_to_bfloat(instruction))
    return narrow(lowering, ferry_build_integer_to_odd(lowering->builder, instruction),
                  instruction);
  if (ferry_element_kind(first) == LLVMBFloatTypeKind)
    return rewrite_on_bfloats(lowering, instruction);
  return NULL;
}

static bool touches_narrow(LLVMValueRef instruction) {
  return LLVMGetNumOperands(instruction) > 0 &&
         (is_narrow(instruction) || is_narrow(LLVMGetOperand(instruction, 0)));
}

ferry_status ferry_lower_narrow_floats(struct ferry_lowering *lowering) {
  ferry_value_list found = {0};
  ferry_values_collect(lowering->module, touches_narrow, &found);
  for (size_t i = 0; i < found.count; i++) {
    ferry_builder_place(lowering->builder, found.items[i]);
    LLVMValueRef replacement = rewrite(lowering, found.items[i]);
    if (replacement)
      ferry_replace(found.items[i], replacement);
  }
  free((void *)found.items);
  return NULL;
}

static LLVMValueRef fuse_exactly(struct ferry_lowering *lowering, const LLVMValueRef operands[3]) {
  LLVMValueRef a = widen(lowering, operands[0]), b = widen(lowering, operands[1]);
  LLVMValueRef sum = ferry_build_fma_to_odd(lowering->builder, a, b, widen(lowering, operands[2]));
  return narrow(lowering, sum, operands[0]);
}

/* A function that does what `call` does, on the bits of its operands. */
static LLVMValueRef exact_function(struct ferry_lowering *lowering, LLVMValueRef call) {
  FERRY_AUTO_FREE char *name = ferry_format("exact.%s", ferry_name_of(ferry_callee_of(call)));
  LLVMValueRef function = LLVMGetNamedFunction(lowering->module, name);
  if (function)
    return function;
  LLVMTypeRef bits = integers(lowering, call, 16);
  function = LLVMAddFunction(lowering->module, name,
                             LLVMFunctionType(bits, (LLVMTypeRef[]){bits, bits, bits}, 3, false));
  ferry_attributes_copy(function, ferry_function_of(call), LLVMAttributeFunctionIndex);
  ferry_attribute_add(function, LLVMAttributeFunctionIndex, "cold");
  /* The value 0 makes this say memory(none). */
  ferry_attribute_add(function, LLVMAttributeFunctionIndex, "memory");
  LLVMSetLinkage(function, LLVMInternalLinkage);
  LLVMBuilderRef builder = lowering->builder;
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(lowering->context, function, ""));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  LLVMValueRef operands[3];
  for (unsigned i = 0; i < 3; i++)
    operands[i] = LLVMBuildBitCast(builder, LLVMGetParam(function, i), LLVMTypeOf(call), "");
  LLVMBuildRet(builder, LLVMBuildBitCast(builder, fuse_exactly(lowering, operands), bits, ""));
  return function;
}

/* Whether rounding `sum` again could go wrong, in any element: it may lie halfway between two
 * narrow values, and it has been rounded already. A NaN counts too. The product is exact, and so is
 * the difference between the sum and the larger of its terms. */
static LLVMValueRef is_doubtful(struct ferry_lowering *lowering, LLVMValueRef call,
                                LLVMValueRef sum, LLVMValueRef product, LLVMValueRef addend) {
  LLVMBuilderRef builder = lowering->builder;
  LLVMValueRef misses_addend =
      LLVMBuildFCmp(builder, LLVMRealUNE, LLVMBuildFSub(builder, sum, product, ""), addend, "");
  LLVMValueRef misses_product =
      LLVMBuildFCmp(builder, LLVMRealUNE, LLVMBuildFSub(builder, sum, addend, ""), product, "");
  LLVMValueRef bits = LLVMBuildBitCast(builder, sum, integers(lowering, sum, 32), "");
  int below_halfway = ferry_element_kind(call) == LLVMHalfTypeKind ? 0xfff : 0x7fff;
  LLVMValueRef low_bits = LLVMBuildAnd(builder, bits, ferry_number_like(bits, below_halfway), "");
  LLVMValueRef doubtful = LLVMBuildAnd(builder, LLVMBuildIsNull(builder, low_bits, ""),
                                       LLVMBuildOr(builder, misses_addend, misses_product, ""), "");
  if (LLVMTypeOf(doubtful) == lowering->i1)
    return doubtful;
  return ferry_build_intrinsic(builder, "llvm.vector.reduce.or", LLVMTypeOf(doubtful), NULL,
                               &doubtful, 1);
}

static LLVMValueRef fuse_quickly(struct ferry_lowering *lowering, LLVMValueRef call) {
  LLVMBuilderRef builder = lowering->builder;
  LLVMValueRef exact = exact_function(lowering, call);
  LLVMBasicBlockRef rest = LLVMGetInstructionParent(call);
  LLVMBasicBlockRef quick = ferry_builder_split(builder, call);
  LLVMBasicBlockRef slow = LLVMInsertBasicBlockInContext(lowering->context, rest, "");
  LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(call));
  LLVMValueRef a = wide_operand(lowering, call, 0), b = wide_operand(lowering, call, 1);
  LLVMValueRef c = wide_operand(lowering, call, 2), results[2], operands[3];
  LLVMValueRef sum =
      ferry_build_intrinsic(builder, "llvm.fma", LLVMTypeOf(a), NULL, FERRY_VALUES(a, b, c));
  results[0] = rounded_bits(lowering, sum, call);
  LLVMValueRef doubtful = is_doubtful(lowering, call, sum, LLVMBuildFMul(builder, a, b, ""), c);
  LLVMBuildCondBr(builder, doubtful, slow, rest);

  LLVMPositionBuilderAtEnd(builder, slow);
  for (unsigned i = 0; i < 3; i++)
    operands[i] = LLVMBuildBitCast(builder, LLVMGetOperand(call, i), LLVMTypeOf(results[0]), "");
  results[1] = LLVMBuildCall2(builder, LLVMGlobalGetValueType(exact), exact, operands, 3, "");
  LLVMBuildBr(builder, rest);

  ferry_builder_place(builder, call);
  LLVMValueRef bits = LLVMBuildPhi(builder, LLVMTypeOf(results[0]), "");
  LLVMAddIncoming(bits, results, (LLVMBasicBlockRef[]){quick, slow}, 2);
  return LLVMBuildBitCast(builder, bits, LLVMTypeOf(call), "");
}

/* AVX-512 lets each instruction choose its rounding, in vectors of 16. */
static bool can_round_both_ways(const struct ferry_lowering *lowering, LLVMValueRef call) {
  LLVMTypeRef type = LLVMTypeOf(call);
  return LLVMGetTypeKind(type) == LLVMVectorTypeKind && LLVMGetVectorSize(type) == 16 &&
         ferry_lower_has_feature(lowering, "+avx512f");
}

/* Does what ferry_build_fma_to_odd does. Rounding down and up gives two neighbours if the sum is
 * inexact, and one of them is odd. If terms cancel, rounding up gives the zero with the right sign.
 */
static LLVMValueRef fuse_both_ways(struct ferry_lowering *lowering, const LLVMValueRef wide[3]) {
  enum { ROUND_DOWN = 9, ROUND_UP = 10 };
  LLVMBuilderRef builder = lowering->builder;
  LLVMTypeRef bits = integers(lowering, wide[0], 32);
  LLVMValueRef sums[2];
  for (int i = 0; i < 2; i++) {
    LLVMValueRef rounding = LLVMConstInt(lowering->i32, i ? ROUND_UP : ROUND_DOWN, false);
    sums[i] = ferry_build_intrinsic(builder, "llvm.x86.avx512.vfmadd.ps.512", NULL, NULL,
                                    FERRY_VALUES(wide[0], wide[1], wide[2], rounding));
    sums[i] = LLVMBuildBitCast(builder, sums[i], bits, "");
  }
  LLVMValueRef last_bit = LLVMBuildAnd(builder, sums[0], ferry_number_like(sums[0], 1), "");
  LLVMValueRef odd =
      LLVMBuildSelect(builder, LLVMBuildIsNull(builder, last_bit, ""), sums[1], sums[0], "");
  return LLVMBuildBitCast(builder, odd, LLVMTypeOf(wide[0]), "");
}

/* `widened` has the results of earlier calls as floats, with their NaNs left as they came. A chain
 * of multiply-adds uses those, and so makes a NaN 0x7fff only at its end. */
static LLVMValueRef fuse_in_chain(struct ferry_lowering *lowering, const LLVMValueRef operands[3],
                                  struct ferry_table *widened) {
  LLVMBuilderRef builder = lowering->builder;
  LLVMValueRef wide[3], model = operands[0];
  for (int i = 0; i < 3; i++)
    wide[i] = ferry_table_get(widened, (void *)&operands[i], sizeof operands[i])
                  ?: widen(lowering, operands[i]);
  LLVMValueRef sum = fuse_both_ways(lowering, wide), result = narrow(lowering, sum, model), rounded;
  if (ferry_element_kind(model) == LLVMHalfTypeKind) {
    rounded = widen(lowering, LLVMBuildFPTrunc(builder, sum, LLVMTypeOf(model), ""));
  } else {
    rounded = bfloat_in_high_half(lowering, sum);
    rounded = LLVMBuildAnd(builder, rounded, ferry_number_like(rounded, -0x10000), "");
    rounded = LLVMBuildBitCast(builder, rounded, LLVMTypeOf(sum), "");
  }
  ferry_table_put(widened, (void *)&result, sizeof result, rounded);
  return result;
}

void ferry_settle_narrow_fusions(struct ferry_lowering *lowering, LLVMValueRef function,
                                 bool may_branch) {
  struct ferry_table widened = {0};
  FERRY_EACH_INSTRUCTION (call, function) {
    LLVMValueRef callee = ferry_callee_of(call);
    if (!callee || !is_narrow(call) || !ferry_after_prefix(ferry_name_of(callee), "llvm.fma."))
      continue;
    LLVMValueRef operands[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
                               LLVMGetOperand(call, 2)};
    ferry_builder_place(lowering->builder, call);
    if (!may_branch)
      ferry_replace(call, fuse_exactly(lowering, operands));
    else if (can_round_both_ways(lowering, call))
      ferry_replace(call, fuse_in_chain(lowering, operands, &widened));
    else
      ferry_replace(call, fuse_quickly(lowering, call));
  }
  ferry_table_free(&widened);
}

ferry_status ferry_lower_narrow_fusions(struct ferry_lowering *lowering) {
  FERRY_EACH_FUNCTION (function, lowering->module)
    ferry_settle_narrow_fusions(lowering, function, false);
  return NULL;
}
