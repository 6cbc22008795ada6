/* Floating-point arithmetic. Halves and bfloats are worked out as floats, which have more than
 * twice their precision, so that rounding twice gives the same as rounding once. */
#include "compiler/ptx/build.h"

enum operation {
  ADD,
  SUBTRACT,
  MULTIPLY,
  FUSE,
  DIVIDE,
  RECIPROCAL,
  ROOT,
  MINIMUM,
  MAXIMUM,
  RECIPROCAL_ROOT,
  POWER_OF_TWO,
  LOGARITHM,
  SINE,
  COSINE,
  TANH,
};

static LLVMValueRef real_like(LLVMValueRef real, double number) {
  return LLVMConstReal(LLVMTypeOf(real), number);
}

static LLVMValueRef magnitude(struct ptx_instruction *in, LLVMValueRef real) {
  return ptx_apply(in, "llvm.fabs", &real, 1);
}

/* Without a rounding modifier, PTX may fuse a product with a sum. */
static LLVMValueRef fusable(struct ptx_instruction *in, LLVMOpcode opcode, const LLVMValueRef *x) {
  LLVMValueRef result = ptx_op(in, opcode, x[0], x[1]);
  if (LLVMIsAInstruction(result) && !ptx_has(in, "rn") && in->type->elements == 1 &&
      in->type->bits >= 32)
    LLVMSetFastMathFlags(result, LLVMFastMathAllowContract);
  return result;
}

/* The product of two halves is exact as a float, and of two bfloats as a double. The sum is then
 * rounded to odd (reals.c), using the error that Knuth's two-sum gives. */
static LLVMValueRef fuse_narrow(struct ptx_instruction *in, LLVMValueRef *x) {
  unsigned bits = in->type->exponent_bits == 8 ? 64 : 32;
  for (int i = 0; i < 3 && bits == 64; i++)
    x[i] = LLVMBuildFPExt(in->builder, x[i], LLVMDoubleTypeInContext(in->body->context), "");
  LLVMValueRef product = ptx_op(in, LLVMFMul, x[0], x[1]);
  LLVMValueRef sum = ptx_op(in, LLVMFAdd, product, x[2]);
  LLVMValueRef added = ptx_op(in, LLVMFSub, sum, product);
  LLVMValueRef lost_of_product = ptx_op(in, LLVMFSub, product, ptx_op(in, LLVMFSub, sum, added));
  LLVMValueRef error = ptx_op(in, LLVMFAdd, lost_of_product, ptx_op(in, LLVMFSub, x[2], added));

  LLVMValueRef word = LLVMBuildBitCast(in->builder, sum, ptx_int(in, bits), "");
  LLVMValueRef signs =
      ptx_op(in, LLVMXor, word, LLVMBuildBitCast(in->builder, error, ptx_int(in, bits), ""));
  LLVMValueRef toward_zero = ptx_op(in, LLVMSub, word, ptx_op_by(in, LLVMLShr, signs, bits - 1));
  LLVMValueRef inexact = LLVMBuildFCmp(in->builder, LLVMRealONE, error, real_like(error, 0), "");
  word = ptx_select(in, inexact, ptx_op_by(in, LLVMOr, toward_zero, 1), word);
  return LLVMBuildBitCast(in->builder, word, LLVMTypeOf(sum), "");
}

static LLVMValueRef extreme(struct ptx_instruction *in, LLVMValueRef a, LLVMValueRef b) {
  static const char *const names[2][2] = {{"llvm.minimumnum", "llvm.maximumnum"},
                                          {"llvm.minimum", "llvm.maximum"}};
  const char *name = names[ptx_has(in, "NaN")][in->detail == MAXIMUM];
  if (!ptx_has(in, "xorsign"))
    return ptx_apply(in, name, FERRY_VALUES(a, b));
  LLVMValueRef size = ptx_apply(in, name, FERRY_VALUES(magnitude(in, a), magnitude(in, b)));
  LLVMValueRef signs = ptx_op(in, LLVMXor, LLVMBuildBitCast(in->builder, a, ptx_int(in, 32), ""),
                              LLVMBuildBitCast(in->builder, b, ptx_int(in, 32), ""));
  signs = LLVMBuildBitCast(in->builder, signs, LLVMTypeOf(a), "");
  return ptx_apply(in, "llvm.copysign", FERRY_VALUES(size, signs));
}

static LLVMValueRef approximate(struct ptx_instruction *in, const char *name, LLVMValueRef x) {
  return ptx_nvvm_typed(in, name, LLVMTypeOf(x), &x, 1);
}

/* 1 - 2 / (e^2x + 1). Near zero that cancels, and x itself is well within the manual's bound. */
static LLVMValueRef hyperbolic_tangent(struct ptx_instruction *in, LLVMValueRef x) {
  const double two_over_ln2 = 2.8853900817779268;
  LLVMValueRef exponent = ptx_op(in, LLVMFMul, x, real_like(x, two_over_ln2));
  LLVMValueRef power = approximate(in, "ex2.approx.f32", exponent);
  LLVMValueRef quotient =
      ptx_op(in, LLVMFDiv, real_like(x, 2), ptx_op(in, LLVMFAdd, power, real_like(x, 1)));
  LLVMValueRef is_small =
      LLVMBuildFCmp(in->builder, LLVMRealOLT, magnitude(in, x), real_like(x, 0x1p-7), "");
  return ptx_select(in, is_small, x, ptx_op(in, LLVMFSub, real_like(x, 1), quotient));
}

static LLVMValueRef compute_directed(struct ptx_instruction *in, LLVMValueRef *x, unsigned count) {
  static const char *const names[] = {[ADD] = "add",  [SUBTRACT] = "add", [MULTIPLY] = "mul",
                                      [FUSE] = "fma", [DIVIDE] = "div",   [RECIPROCAL] = "rcp",
                                      [ROOT] = "sqrt"};
  if (in->detail == SUBTRACT)
    x[1] = LLVMBuildFNeg(in->builder, x[1], "");
  return ptx_round_directed(in, names[in->detail], x, count);
}

static LLVMValueRef compute(struct ptx_instruction *in, LLVMValueRef *x, unsigned count) {
  if (ptx_rounding_of(in) != PTX_TO_NEAREST)
    return compute_directed(in, x, count);
  switch ((enum operation)in->detail) {
  case ADD:
    return fusable(in, LLVMFAdd, x);
  case SUBTRACT:
    return fusable(in, LLVMFSub, x);
  case MULTIPLY:
    return fusable(in, LLVMFMul, x);
  case FUSE:
    return ptx_element_type(in->type)->bits == 16 ? fuse_narrow(in, x)
                                                  : ptx_apply(in, "llvm.fma", x, 3);
  case DIVIDE:
    return ptx_op(in, LLVMFDiv, x[0], x[1]);
  case RECIPROCAL:
    return ptx_op(in, LLVMFDiv, real_like(x[0], 1), x[0]);
  case ROOT:
    return ptx_apply(in, "llvm.sqrt", x, 1);
  case MINIMUM:
  case MAXIMUM:
    return extreme(in, x[0], x[1]);
  case RECIPROCAL_ROOT:
    return approximate(in, in->type->bits == 64 ? "rsqrt.approx.d" : "rsqrt.approx.f", x[0]);
  case POWER_OF_TWO:
    return approximate(in, "ex2.approx.f32", x[0]);
  case LOGARITHM:
    return approximate(in, "lg2.approx.f", x[0]);
  case SINE:
    return approximate(in, "sin.approx.f", x[0]);
  case COSINE:
    return approximate(in, "cos.approx.f", x[0]);
  case TANH:
    break;
  }
  return hyperbolic_tangent(in, x[0]);
}

/* `detail` is the operation. */
static void arithmetic(struct ptx_instruction *in) {
  const struct ptx_type *type = ptx_element_type(in->type);
  unsigned count = in->operand_count - 1;
  LLVMValueRef results[2] = {0};
  for (unsigned element = 0; element < in->type->elements; element++) {
    LLVMValueRef x[3] = {0};
    for (unsigned i = 0; i < count; i++)
      x[i] = ptx_to_real(in, ptx_read_element(in, i + 1, in->type, element), type);
    results[element] = ptx_result_bits(in, compute(in, x, count), type, PTX_TO_NEAREST);
  }
  ptx_write(in, ptx_join(in, results, in->type->elements));
}

static void fuse_without_rounding(struct ptx_instruction *in) {
  if (!in->body->version || in->body->version >= 32)
    return ptx_reject(in, "since PTX 3.2, mad.f32 needs a rounding such as .rn");
  arithmetic(in);
}

/* Fast exponentials are made of this, and the intrinsic flushes at less cost than `arithmetic`. */
static void flushed_power_of_two(struct ptx_instruction *in) {
  LLVMValueRef x = ptx_to_real(in, ptx_read(in, 1), in->type);
  ptx_write(in,
            ptx_from_real(in, approximate(in, "ex2.approx.ftz.f32", x), in->type, PTX_TO_NEAREST));
}

static void change_sign(struct ptx_instruction *in) {
  const struct ptx_type *type = ptx_element_type(in->type);
  LLVMValueRef results[2] = {0};
  for (unsigned element = 0; element < in->type->elements; element++) {
    LLVMValueRef x = ptx_to_real(in, ptx_read_element(in, 1, in->type, element), type);
    x = ptx_is(in, "neg") ? LLVMBuildFNeg(in->builder, x, "") : magnitude(in, x);
    results[element] = ptx_from_real(in, x, type, PTX_TO_NEAREST);
  }
  ptx_write(in, ptx_join(in, results, in->type->elements));
}

/* The sign comes first, unlike in C. */
static void copy_sign(struct ptx_instruction *in) {
  LLVMValueRef sign = ptx_to_real(in, ptx_read(in, 1), in->type);
  LLVMValueRef size = ptx_to_real(in, ptx_read(in, 2), in->type);
  LLVMValueRef result = ptx_apply(in, "llvm.copysign", FERRY_VALUES(size, sign));
  ptx_write(in, ptx_from_real(in, result, in->type, PTX_TO_NEAREST));
}

/* The rows of an operation that has all four widths. */
#define BASIC(opcode, operands, operation)                                                         \
  {opcode, PTX_ROUNDINGS "? ftz? sat? f32", operands, operands, arithmetic, operation},            \
      {opcode, PTX_ROUNDINGS "? f64", operands, operands, arithmetic, operation},                  \
      {opcode, "rn? ftz? sat? " PTX_HALVES, operands, operands, arithmetic, operation}, {          \
    opcode, "rn? " PTX_BFLOATS, operands, operands, arithmetic, operation                          \
  }
#define NARROW PTX_HALVES "|" PTX_BFLOATS
#define EXTREME "ftz? NaN? xorsign? abs? f32|" NARROW

const struct ptx_rule ptx_float_rules[] = {
    BASIC("add", 3, ADD),
    BASIC("sub", 3, SUBTRACT),
    BASIC("mul", 3, MULTIPLY),
    {"fma|mad", PTX_ROUNDINGS " ftz? sat? f32", 4, 4, arithmetic, FUSE},
    {"mad", "ftz? sat? f32", 4, 4, fuse_without_rounding, FUSE},
    {"fma|mad", PTX_ROUNDINGS " f64", 4, 4, arithmetic, FUSE},
    {"fma", "rn ftz? sat|relu? " PTX_HALVES, 4, 4, arithmetic, FUSE},
    {"fma", "rn relu? " PTX_BFLOATS, 4, 4, arithmetic, FUSE},
    {"div", "approx|full|" PTX_ROUNDINGS " ftz? f32", 3, 3, arithmetic, DIVIDE},
    {"div", PTX_ROUNDINGS " f64", 3, 3, arithmetic, DIVIDE},
    {"rcp", "approx|" PTX_ROUNDINGS " ftz? f32|f64", 2, 2, arithmetic, RECIPROCAL},
    {"sqrt", "approx|" PTX_ROUNDINGS " ftz? f32", 2, 2, arithmetic, ROOT},
    {"sqrt", PTX_ROUNDINGS " f64", 2, 2, arithmetic, ROOT},
    {"rsqrt", "approx ftz? f32|f64", 2, 2, arithmetic, RECIPROCAL_ROOT},
    {"ex2", "approx ftz f32", 2, 2, flushed_power_of_two, 0},
    {"ex2", "approx ftz? f32|" NARROW, 2, 2, arithmetic, POWER_OF_TWO},
    {"lg2", "approx ftz? f32", 2, 2, arithmetic, LOGARITHM},
    {"sin", "approx ftz? f32", 2, 2, arithmetic, SINE},
    {"cos", "approx ftz? f32", 2, 2, arithmetic, COSINE},
    {"tanh", "approx f32|" NARROW, 2, 2, arithmetic, TANH},
    {"min", EXTREME, 3, 3, arithmetic, MINIMUM},
    {"min", "f64", 3, 3, arithmetic, MINIMUM},
    {"max", EXTREME, 3, 3, arithmetic, MAXIMUM},
    {"max", "f64", 3, 3, arithmetic, MAXIMUM},
    {"neg|abs", "ftz? f32|" PTX_HALVES, 2, 2, change_sign, 0},
    {"neg|abs", "f64|" PTX_BFLOATS, 2, 2, change_sign, 0},
    {"copysign", "f32|f64", 3, 3, copy_sign, 0},
    {0},
};
