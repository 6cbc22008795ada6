/* The vector forms of LLVM's intrinsics. */
#include "compiler/lanes/emitter.h"

/* x86 has no saturating conversion, and LLVM would convert the lanes one at a time. */
static LLVMValueRef saturate(struct lanes_emitter *emitter, LLVMValueRef call, LLVMValueRef real) {
  LLVMBuilderRef builder = emitter->builder;
  bool is_signed = LANES_CALLS(call, "fptosi.sat");
  LLVMTypeRef type = lanes_vector_type(emitter, LLVMTypeOf(call));
  LLVMTypeRef scalar = LLVMTypeOf(LLVMGetOperand(call, 0));
  unsigned bits = lanes_bits(LLVMTypeOf(call)) - is_signed;
  double limit = 2.0 * (1ull << (bits - 1));
  LLVMValueRef low = lanes_splat(emitter, LLVMConstReal(scalar, is_signed ? -limit : 0));
  LLVMValueRef high = lanes_splat(emitter, LLVMConstReal(scalar, limit));
  LLVMValueRef raised =
      LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOGT, real, low, ""), real, low, "");
  LLVMValueRef result =
      LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, raised, type, "");
  result = LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOGE, real, high, ""),
                           lanes_number(type, UINT64_MAX >> (64 - bits)), result, "");
  if (!is_signed)
    return result;
  return LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealUNO, real, real, ""),
                         LLVMConstNull(type), result, "");
}

LLVMValueRef lanes_vector_call(struct lanes_emitter *emitter, LLVMValueRef call, unsigned part) {
  bool tests = LANES_CALLS(call, "is.fpclass");
  bool converts = LANES_CALLS(call, "fptosi.sat", "fptoui.sat");
  bool two_types = converts || LANES_CALLS(call, "scmp", "ucmp", "lrint", "llrint");
  bool has_flag = tests || LANES_CALLS(call, "abs", "ctlz", "cttz");
  bool overflows =
      LANES_CALLS(call, "uadd.with.overflow", "sadd.with.overflow", "usub.with.overflow",
                  "ssub.with.overflow", "umul.with.overflow", "smul.with.overflow");
  if (!two_types && !has_flag && !overflows &&
      !LANES_CALLS(call, "fma", "fmuladd", "sqrt", "fabs", "copysign", "minnum", "maxnum",
                   "minimum", "maximum", "minimumnum", "maximumnum", "floor", "ceil", "trunc",
                   "rint", "nearbyint", "round", "roundeven", "canonicalize", "smin", "smax",
                   "umin", "umax", "ctpop", "bswap", "bitreverse", "fshl", "fshr", "sadd.sat",
                   "uadd.sat", "ssub.sat", "usub.sat"))
    return NULL;
  LLVMTypeRef input_type = LLVMTypeOf(LLVMGetOperand(call, 0));
  if (!lanes_is_plain(input_type))
    return NULL;
  LLVMValueRef inputs[3] = {0};
  for (unsigned i = 0; i < lanes_input_count(call); i++) {
    LLVMValueRef input = LLVMGetOperand(call, i);
    if (!has_flag || i == 0)
      inputs[i] = lanes_vector(emitter, input, part);
    else /* the flag of the others allows poison */
      inputs[i] = tests ? input : LLVMConstNull(emitter->i1);
  }
  unsigned bits = lanes_bits(LLVMTypeOf(call));
  if (converts && bits >= 8 && bits <= 64 &&
      LLVMSizeOfTypeInBits(emitter->kernel->layout, input_type) >= 32)
    return saturate(emitter, call, inputs[0]);
  LLVMTypeRef types[] = {lanes_vector_type(emitter, LLVMTypeOf(call)),
                         lanes_vector_type(emitter, input_type)};
  /* The old types at the end of the name are ignored. */
  const char *name = ferry_name_of(LLVMGetCalledValue(call));
  return ferry_build_intrinsic(emitter->builder, name, types[!two_types],
                               two_types ? types[1] : NULL, inputs, lanes_input_count(call));
}
