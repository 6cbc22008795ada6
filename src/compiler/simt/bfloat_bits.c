/* For x86, LLVM moves a bfloat as a float, and rounds it again afterwards. That takes a call for
 * each element, and changes a NaN's bits. So whatever only moves bfloats or their signs does it to
 * integers. */
#include "compiler/ir/elements.h"
#include "compiler/simt/narrow_floats.h"

enum { SIGN_BIT = 0x8000 };

static bool has_bfloats(LLVMValueRef value) {
  return ferry_element_kind(value) == LLVMBFloatTypeKind;
}

static LLVMTypeRef bits_type(const struct ferry_lowering *lowering, LLVMValueRef value) {
  return ferry_shaped_like(value, LLVMInt16TypeInContext(lowering->context));
}

/* An operand, as integers if it is of bfloats. */
static LLVMValueRef input(struct ferry_lowering *lowering, LLVMValueRef ir, unsigned index) {
  LLVMValueRef value = LLVMGetOperand(ir, index);
  return has_bfloats(value)
             ? LLVMBuildBitCast(lowering->builder, value, bits_type(lowering, value), "")
             : value;
}

static LLVMValueRef rebuild_phi(struct ferry_lowering *lowering, LLVMValueRef phi) {
  LLVMValueRef twin = LLVMBuildPhi(lowering->builder, bits_type(lowering, phi), "");
  for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
    LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
    ferry_builder_place(lowering->builder, LLVMGetBasicBlockTerminator(from));
    /* A switch may have several edges from one block, and they must bring one value. */
    LLVMValueRef bits = ferry_incoming_index(phi, from) < i ? ferry_incoming_from(twin, from)
                                                            : input(lowering, phi, i);
    LLVMAddIncoming(twin, &bits, &from, 1);
  }
  ferry_builder_place(lowering->builder, ferry_first_after_phis(LLVMGetInstructionParent(phi)));
  return twin;
}

static LLVMValueRef rebuild_load(struct ferry_lowering *lowering, LLVMValueRef load) {
  LLVMValueRef twin =
      LLVMBuildLoad2(lowering->builder, bits_type(lowering, load), LLVMGetOperand(load, 0), "");
  LLVMSetAlignment(twin, LLVMGetAlignment(load));
  LLVMSetVolatile(twin, LLVMGetVolatile(load));
  LLVMSetOrdering(twin, LLVMGetOrdering(load));
  return twin;
}

static LLVMValueRef rebuild_shuffle(struct ferry_lowering *lowering, LLVMValueRef shuffle) {
  unsigned count = LLVMGetNumMaskElements(shuffle);
  FERRY_AUTO_FREE LLVMValueRef *order = ferry_alloc(count, sizeof *order);
  for (unsigned i = 0; i < count; i++) {
    int source = LLVMGetMaskValue(shuffle, i);
    order[i] =
        source < 0 ? LLVMGetPoison(lowering->i32) : LLVMConstInt(lowering->i32, source, false);
  }
  return LLVMBuildShuffleVector(lowering->builder, input(lowering, shuffle, 0),
                                input(lowering, shuffle, 1), LLVMConstVector(order, count), "");
}

static LLVMValueRef masked(struct ferry_lowering *lowering, LLVMValueRef bits, long long mask) {
  return LLVMBuildAnd(lowering->builder, bits, ferry_number_like(bits, mask), "");
}

static LLVMValueRef rebuild_call(struct ferry_lowering *lowering, LLVMValueRef call) {
  const char *name = LLVMIsAIntrinsicInst(call) ? ferry_name_of(ferry_callee_of(call)) : "";
  if (ferry_after_prefix(name, "llvm.fabs."))
    return masked(lowering, input(lowering, call, 0), SIGN_BIT - 1);
  if (ferry_after_prefix(name, "llvm.copysign."))
    return LLVMBuildOr(lowering->builder, masked(lowering, input(lowering, call, 0), SIGN_BIT - 1),
                       masked(lowering, input(lowering, call, 1), -SIGN_BIT), "");
  if (!ferry_after_prefix(name, "llvm.masked."))
    return NULL;
  LLVMValueRef inputs[] = {input(lowering, call, 0), input(lowering, call, 1),
                           input(lowering, call, 2)};
  bool loads = has_bfloats(call);
  /* The old types at the end of the name are ignored. */
  return ferry_build_intrinsic(lowering->builder, name, LLVMTypeOf(inputs[loads ? 2 : 0]),
                               LLVMTypeOf(inputs[loads ? 0 : 1]), inputs, FERRY_COUNT(inputs));
}

/* The same on integers, or null if the instruction computes with its bfloats. */
static LLVMValueRef rebuild(struct ferry_lowering *lowering, LLVMValueRef ir) {
  LLVMBuilderRef builder = lowering->builder;
  switch (LLVMGetInstructionOpcode(ir)) {
  case LLVMPHI:
    return rebuild_phi(lowering, ir);
  case LLVMLoad:
    return rebuild_load(lowering, ir);
  case LLVMShuffleVector:
    return rebuild_shuffle(lowering, ir);
  case LLVMCall:
    return rebuild_call(lowering, ir);
  case LLVMSelect:
    return LLVMBuildSelect(builder, input(lowering, ir, 0), input(lowering, ir, 1),
                           input(lowering, ir, 2), "");
  case LLVMInsertElement:
    return LLVMBuildInsertElement(builder, input(lowering, ir, 0), input(lowering, ir, 1),
                                  input(lowering, ir, 2), "");
  case LLVMExtractElement:
    return LLVMBuildExtractElement(builder, input(lowering, ir, 0), input(lowering, ir, 1), "");
  case LLVMFreeze:
    return LLVMBuildFreeze(builder, input(lowering, ir, 0), "");
  case LLVMFNeg: {
    LLVMValueRef bits = input(lowering, ir, 0);
    return LLVMBuildXor(builder, bits, ferry_number_like(bits, -SIGN_BIT), "");
  }
  default:
    return NULL;
  }
}

/* Returns whether the function has bfloats. */
static bool rewrite_function(struct ferry_lowering *lowering, LLVMValueRef function) {
  bool any = false;
  FERRY_EACH_INSTRUCTION (ir, function) {
    if (!has_bfloats(ir) && !(LLVMGetNumOperands(ir) && has_bfloats(LLVMGetOperand(ir, 0))))
      continue;
    any = true;
    ferry_builder_place(lowering->builder, ir);
    if (LLVMIsAStoreInst(ir))
      LLVMSetOperand(ir, 0, input(lowering, ir, 0));
    LLVMValueRef twin = rebuild(lowering, ir);
    if (twin)
      ferry_replace(ir, LLVMBuildBitCast(lowering->builder, twin, LLVMTypeOf(ir), ""));
  }
  return any;
}

/* Takes each conversion from where the bits came from, in place of one there and back. */
static void join_conversions(struct ferry_lowering *lowering, LLVMValueRef function) {
  FERRY_EACH_INSTRUCTION (ir, function) {
    LLVMValueRef bfloats = LLVMIsABitCastInst(ir) ? LLVMGetOperand(ir, 0) : NULL;
    if (!LLVMIsABitCastInst(bfloats) || !has_bfloats(bfloats))
      continue;
    ferry_builder_place(lowering->builder, ir);
    ferry_replace(
        ir, LLVMBuildBitCast(lowering->builder, LLVMGetOperand(bfloats, 0), LLVMTypeOf(ir), ""));
  }
}

ferry_status ferry_lower_carry_bfloats_as_bits(struct ferry_lowering *lowering) {
  FERRY_EACH_FUNCTION (function, lowering->module)
    if (rewrite_function(lowering, function))
      join_conversions(lowering, function);
  return NULL;
}
