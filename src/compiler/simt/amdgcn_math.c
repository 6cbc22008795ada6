/* AMD's arithmetic intrinsics. Reciprocals and roots are exact. */
#include "compiler/simt/approximations.h"

#include <math.h>

static bool is_float(const struct ferry_intrinsic *in) {
  return LLVMGetTypeKind(in->type) == LLVMFloatTypeKind;
}

static LLVMValueRef exponential(const struct ferry_intrinsic *in) {
  return is_float(in) ? ferry_approximate_exp2(in, in->operands[0], true)
                      : ferry_unary(in, FERRY_EXP2, in->operands[0]);
}

static LLVMValueRef logarithm(const struct ferry_intrinsic *in) {
  return is_float(in) ? ferry_approximate_log2(in, in->operands[0], true)
                      : ferry_unary(in, FERRY_LOG2, in->operands[0]);
}

/* The argument is in turns. */
static LLVMValueRef circular(const struct ferry_intrinsic *in) {
  LLVMValueRef turns = in->operands[0];
  if (is_float(in))
    return in->detail == FERRY_SIN ? ferry_approximate_sine(in, turns)
                                   : ferry_approximate_cosine(in, turns);
  turns = LLVMBuildFSub(in->builder, turns, ferry_unary(in, FERRY_ROUND_EVEN, turns), "");
  return ferry_unary(in, in->detail,
                     LLVMBuildFMul(in->builder, turns, LLVMConstReal(in->type, 2 * M_PI), ""));
}

/* `detail` is 0 for the mantissa and 1 for the exponent, which is 0 if the value is not finite. */
static LLVMValueRef split(const struct ferry_intrinsic *in) {
  LLVMValueRef value = in->operands[0];
  LLVMValueRef both = ferry_build_intrinsic(in->builder, "llvm.frexp", LLVMTypeOf(value),
                                            in->lowering->i32, &value, 1);
  LLVMValueRef part = LLVMBuildExtractValue(in->builder, both, in->detail, "");
  if (!in->detail)
    return part;
  LLVMValueRef finite = LLVMBuildFCmp(in->builder, LLVMRealOLT, ferry_unary(in, FERRY_FABS, value),
                                      LLVMConstReal(LLVMTypeOf(value), INFINITY), "");
  return ferry_resize(in, LLVMBuildSelect(in->builder, finite, part, ferry_int(in, 0), ""),
                      in->type);
}

static LLVMValueRef classify(const struct ferry_intrinsic *in) {
  if (!LLVMIsAConstantInt(in->operands[1]))
    return NULL;
  LLVMValueRef classes = ferry_int(in, LLVMConstIntGetZExtValue(in->operands[1]) & 0x3ff);
  return ferry_apply(in, "llvm.is.fpclass", FERRY_VALUES(in->operands[0], classes));
}

static LLVMValueRef median(const struct ferry_intrinsic *in) {
  const LLVMValueRef *x = in->operands;
  LLVMValueRef low = ferry_apply(in, "llvm.minimumnum", FERRY_VALUES(x[0], x[1]));
  LLVMValueRef high = ferry_apply(in, "llvm.maximumnum", FERRY_VALUES(x[0], x[1]));
  high = ferry_apply(in, "llvm.minimumnum", FERRY_VALUES(high, x[2]));
  return ferry_apply(in, "llvm.maximumnum", FERRY_VALUES(low, high));
}

static LLVMValueRef align_bytes(const struct ferry_intrinsic *in) {
  LLVMValueRef bits = LLVMBuildShl(in->builder, in->operands[2], ferry_int(in, 3), "");
  return ferry_apply(in, "llvm.fshr", FERRY_VALUES(in->operands[0], in->operands[1], bits));
}

/* `detail` tells whether the field is signed. */
static LLVMValueRef extract_field(const struct ferry_intrinsic *in) {
  if (in->type != in->lowering->i32)
    return NULL;
  LLVMBuilderRef builder = in->builder;
  LLVMOpcode down = in->detail ? LLVMAShr : LLVMLShr;
  LLVMValueRef offset = LLVMBuildAnd(builder, in->operands[1], ferry_int(in, 31), "");
  LLVMValueRef width = LLVMBuildAnd(builder, in->operands[2], ferry_int(in, 31), "");
  LLVMValueRef spare = LLVMBuildSub(builder, ferry_int(in, 32), width, "");
  LLVMValueRef field = LLVMBuildBinOp(builder, down, in->operands[0], offset, "");
  field = LLVMBuildBinOp(builder, down, LLVMBuildShl(builder, field, spare, ""), spare, "");
  return LLVMBuildSelect(builder, LLVMBuildIsNull(builder, width, ""), width, field, "");
}

const struct ferry_intrinsic_rule ferry_amdgcn_math_rules[] = {
    {"rcp.f", ferry_rule_reciprocal, 0},
    {"rsq.f", ferry_rule_reciprocal_root, 0},
    {"sqrt.f", ferry_rule_unary, FERRY_SQRT},
    {"exp2.f", exponential, 0},
    {"log.f", logarithm, 0},
    {"sin.f", circular, FERRY_SIN},
    {"cos.f", circular, FERRY_COS},
    {"frexp.mant.", split, 0},
    {"frexp.exp.", split, 1},
    {"class.", classify, 0},
    {"fmed3.", median, 0},
    {"mul.i24", ferry_rule_multiply_24, true},
    {"mul.u24", ferry_rule_multiply_24, false},
    {"alignbyte", align_bytes, 0},
    {"sbfe.", extract_field, true},
    {"ubfe.", extract_field, false},
    {0},
};
