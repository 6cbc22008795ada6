/* Lane i of an affine value holds first + i * stride. Sums, and products with constants, keep that
 * form. Bit operations and extensions keep it only if no carry gets in the way, which the known low
 * zeros of `first` can prove. */
#include "compiler/lanes/affine.h"

/* Longer strides are not followed through an extension or a bit operation. */
enum { MAX_EXTENDED_STRIDE = 1 << 20 };

unsigned lanes_trailing_zeros(uint64_t number) { return number ? __builtin_ctzll(number) : 64; }

struct lanes_shape lanes_uniform(unsigned zeros) {
  return (struct lanes_shape){
      .kind = LANES_UNIFORM, .zeros = zeros, .whole = true, .no_wrap = true, .exact = true};
}

struct lanes_shape lanes_affine(int64_t stride, unsigned zeros, bool whole) {
  return (struct lanes_shape){
      .kind = LANES_AFFINE, .stride = stride, .zeros = zeros, .whole = whole, .exact = true};
}

static struct lanes_shape operand_shape(const struct lanes_kernel *kernel, LLVMValueRef ir,
                                        unsigned index) {
  return lanes_shape_of(kernel, LLVMGetOperand(ir, index));
}

/* The same facts about each part. A later part starts a whole part's steps further on. */
static struct lanes_shape per_part(const struct lanes_kernel *kernel, struct lanes_shape shape) {
  if (shape.kind == LANES_AFFINE && shape.whole) {
    uint64_t part_step = (uint64_t)shape.stride * kernel->width;
    shape.zeros = FERRY_MIN(shape.zeros, lanes_trailing_zeros(part_step));
    shape.whole = false;
  }
  return shape;
}

struct lanes_shape lanes_common(const struct lanes_kernel *kernel, struct lanes_shape a,
                                struct lanes_shape b) {
  if (!a.whole || !b.whole) {
    a = per_part(kernel, a);
    b = per_part(kernel, b);
  }
  return (struct lanes_shape){.kind = FERRY_MAX(a.kind, b.kind),
                              .zeros = FERRY_MIN(a.zeros, b.zeros),
                              .whole = a.whole && b.whole,
                              .no_wrap = a.no_wrap && b.no_wrap,
                              .exact = a.exact && b.exact};
}

struct lanes_shape lanes_either(const struct lanes_kernel *kernel, struct lanes_shape a,
                                struct lanes_shape b) {
  if (a.kind == LANES_UNSET)
    return b;
  if (b.kind == LANES_UNSET)
    return a;
  struct lanes_shape shape = lanes_common(kernel, a, b);
  shape.stride = a.stride;
  if (shape.kind == LANES_VARYING || a.stride != b.stride)
    shape = lanes_varying;
  shape.local = a.local && b.local;
  return shape;
}

static struct lanes_shape sum(const struct lanes_kernel *kernel, struct lanes_shape a,
                              struct lanes_shape b) {
  struct lanes_shape shape = lanes_common(kernel, a, b);
  shape.stride = (uint64_t)a.stride + b.stride;
  return shape;
}

static struct lanes_shape scaled(struct lanes_shape shape, int64_t factor) {
  shape.stride = (uint64_t)shape.stride * factor;
  shape.zeros = FERRY_MIN(shape.zeros + lanes_trailing_zeros(factor), 64);
  return shape;
}

/* The bits that count the lanes of a span, if no carry leaves them; else 0. For 8 lanes with a
 * stride of 4 they are 0b11100, provided that the first lane's number ends in five zeros. */
static uint64_t counting_bits(const struct lanes_kernel *kernel, struct lanes_shape shape) {
  if (shape.kind != LANES_AFFINE || !shape.exact)
    return 0;
  if (shape.stride <= 0 || shape.stride > MAX_EXTENDED_STRIDE ||
      __builtin_popcountll(shape.stride) != 1)
    return 0;
  uint64_t span = shape.whole ? kernel->gang_size : kernel->width;
  if (shape.zeros < lanes_trailing_zeros(shape.stride * span))
    return 0;
  return shape.stride * (span - 1);
}

/* Whether all lanes of a span have the same sign bit, so that none wraps round. */
static bool has_one_sign(const struct lanes_kernel *kernel, struct lanes_shape shape,
                         unsigned bits) {
  uint64_t counting = counting_bits(kernel, shape);
  return counting && counting >> (bits - 1) == 0;
}

static struct lanes_shape extended(const struct lanes_kernel *kernel, struct lanes_shape shape,
                                   unsigned from_bits, bool known_not_to_wrap) {
  if (shape.stride > MAX_EXTENDED_STRIDE || shape.stride < -MAX_EXTENDED_STRIDE)
    return lanes_varying;
  bool never_wraps =
      has_one_sign(kernel, shape, from_bits) || (known_not_to_wrap && from_bits >= 32);
  /* An inexact shape relies on there being no array that the index could wrap round in. */
  if (!never_wraps && (from_bits < 32 || kernel->lowering->huge_arrays))
    return lanes_varying;
  shape.exact &= never_wraps;
  shape.no_wrap = true;
  shape.zeros = FERRY_MIN(shape.zeros, from_bits);
  return shape;
}

/* A right shift keeps all the counting bits, or drops them all. */
static struct lanes_shape shifted_right(const struct lanes_kernel *kernel, LLVMValueRef ir,
                                        struct lanes_shape a, struct lanes_shape b) {
  int64_t amount;
  if (!lanes_constant(LLVMGetOperand(ir, 1), &amount) || amount < 0 || amount > 63 ||
      !has_one_sign(kernel, a, lanes_bits(LLVMTypeOf(ir))))
    return lanes_varying;
  struct lanes_shape shape = lanes_common(kernel, a, b);
  shape.stride = a.stride >> amount;
  if (!shape.stride && counting_bits(kernel, a) >> amount)
    return lanes_varying;
  shape.zeros = shape.stride && a.zeros > amount ? a.zeros - amount : 0;
  return shape;
}

/* `a` steps from lane to lane; `b`, the second operand, does not. */
static struct lanes_shape bitwise_in_span(const struct lanes_kernel *kernel, LLVMValueRef ir,
                                          struct lanes_shape a, struct lanes_shape b) {
  uint64_t counting = counting_bits(kernel, a);
  if (!counting)
    return lanes_varying;
  LLVMOpcode opcode = LLVMGetInstructionOpcode(ir);
  if (opcode == LLVMLShr || opcode == LLVMAShr)
    return shifted_right(kernel, ir, a, b);

  /* Whether `b` has none of the counting bits, or all of them. */
  bool has_none = b.zeros >= 64u - __builtin_clzll(counting), has_all = false;
  int64_t number;
  if (lanes_constant(LLVMGetOperand(ir, 1), &number)) {
    has_none = (number & counting) == 0;
    has_all = (number & counting) == counting;
  }
  struct lanes_shape shape = lanes_common(kernel, a, b);
  if (opcode != LLVMAnd) {
    shape.stride = a.stride;
    return has_none ? shape : lanes_varying;
  }
  shape.stride = has_all ? a.stride : 0;
  shape.zeros = FERRY_MAX(a.zeros, b.zeros);
  return has_none || has_all ? shape : lanes_varying;
}

/* `a`, which has a 32-bit number from bit `from` on and zeros below, is extended and moved to `to`.
 */
static struct lanes_shape extended_field(const struct lanes_kernel *kernel, struct lanes_shape a,
                                         unsigned from, unsigned to) {
  if (lanes_trailing_zeros(a.stride) < from)
    return lanes_varying;
  a.stride >>= from;
  a.zeros = a.zeros > from ? a.zeros - from : 0;
  return scaled(extended(kernel, a, 32, false), 1ll << to);
}

/* LLVM extends the low half of a 64-bit number by `and`, or by `shl` and `ashr`. It may fold the
 * size of an element into either. */
static struct lanes_shape extended_half(const struct lanes_kernel *kernel, LLVMOpcode opcode,
                                        struct lanes_shape a, int64_t number) {
  unsigned low = lanes_trailing_zeros(number);
  if (opcode == LLVMAnd && low < 16 && (uint64_t)number >> low == UINT32_MAX)
    return extended_field(kernel, a, low, low);
  if (opcode == LLVMAShr && number > 16 && number <= 32 && (number == 32 || a.zeros >= 32))
    return extended_field(kernel, a, 32, 32 - number);
  return lanes_varying;
}

static struct lanes_shape bitwise(const struct lanes_kernel *kernel, LLVMValueRef ir,
                                  struct lanes_shape a, struct lanes_shape b) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(ir);
  int64_t number = 0;
  lanes_constant(LLVMGetOperand(ir, 1), &number);
  if (opcode == LLVMXor && number == -1) /* ~a is -a - 1 */
    return sum(kernel, scaled(a, -1), b);
  if (b.stride)
    return lanes_varying;
  /* What does not hold across the gang may still hold within each part. */
  struct lanes_shape shape = b.whole ? bitwise_in_span(kernel, ir, a, b) : lanes_varying;
  if (shape.kind == LANES_VARYING)
    shape = bitwise_in_span(kernel, ir, per_part(kernel, a), b);
  if (shape.kind == LANES_VARYING && a.stride && lanes_bits(LLVMTypeOf(ir)) == 64)
    shape = extended_half(kernel, opcode, a, number);
  return shape;
}

static struct lanes_shape address(const struct lanes_kernel *kernel, LLVMValueRef gep) {
  struct lanes_shape shape = operand_shape(kernel, gep, 0);
  for (unsigned i = 1; i < lanes_input_count(gep); i++) {
    struct lanes_shape index = operand_shape(kernel, gep, i);
    if (index.stride && lanes_bits(LLVMTypeOf(LLVMGetOperand(gep, i))) != 64)
      return lanes_varying;
    int64_t offset = 0;
    shape = sum(kernel, shape, scaled(index, ferry_index_scale(kernel->layout, gep, i, &offset)));
  }
  shape.zeros = 0;
  shape.no_wrap = false;
  return shape;
}

static struct lanes_shape product(const struct lanes_kernel *kernel, LLVMValueRef ir) {
  struct lanes_shape a = operand_shape(kernel, ir, 0), b = operand_shape(kernel, ir, 1);
  int64_t factor;
  if (lanes_constant(LLVMGetOperand(ir, 1), &factor))
    return scaled(a, factor);
  if (a.stride || b.stride)
    return lanes_varying;
  struct lanes_shape shape = lanes_common(kernel, a, b);
  shape.zeros = FERRY_MIN(a.zeros + b.zeros, 64);
  return shape;
}

static struct lanes_shape shifted_left(const struct lanes_kernel *kernel, LLVMValueRef ir) {
  int64_t amount;
  if (!lanes_constant(LLVMGetOperand(ir, 1), &amount) || amount < 0 ||
      amount >= lanes_bits(LLVMTypeOf(ir)))
    return lanes_varying;
  return scaled(operand_shape(kernel, ir, 0), 1ull << amount);
}

/* The condition is flat, but it may be so only within parts. */
static struct lanes_shape choice(const struct lanes_kernel *kernel, LLVMValueRef select) {
  struct lanes_shape shape =
      lanes_either(kernel, operand_shape(kernel, select, 1), operand_shape(kernel, select, 2));
  struct lanes_shape condition = operand_shape(kernel, select, 0);
  condition.stride = shape.stride;
  condition.zeros = 64;
  return lanes_either(kernel, shape, condition);
}

static struct lanes_shape converted(const struct lanes_kernel *kernel, LLVMValueRef cast) {
  struct lanes_shape shape = operand_shape(kernel, cast, 0);
  unsigned from_bits = lanes_bits(LLVMTypeOf(LLVMGetOperand(cast, 0)));
  if (LLVMIsASExtInst(cast))
    return shape.stride ? extended(kernel, shape, from_bits, shape.no_wrap) : shape;
  if (LLVMIsAZExtInst(cast))
    return shape.stride ? extended(kernel, shape, from_bits, LLVMGetNNeg(cast)) : shape;
  shape.no_wrap = false;
  return from_bits < lanes_bits(LLVMTypeOf(cast)) ? lanes_varying : shape;
}

/* The lanes of a result do not wrap round only if the instruction promises that too. */
static struct lanes_shape with_flags(struct lanes_shape shape, LLVMValueRef ir) {
  shape.no_wrap &= LLVMGetNSW(ir);
  return shape;
}

struct lanes_shape lanes_arithmetic(const struct lanes_kernel *kernel, LLVMValueRef ir) {
  unsigned bits = lanes_bits(LLVMTypeOf(ir));
  if (bits < 8 || bits > 64)
    return lanes_varying;
  struct lanes_shape a = lanes_varying, b = lanes_varying;
  if (LLVMIsABinaryOperator(ir)) {
    a = operand_shape(kernel, ir, 0);
    b = operand_shape(kernel, ir, 1);
  }
  switch (LLVMGetInstructionOpcode(ir)) {
  case LLVMAdd:
    return with_flags(sum(kernel, a, b), ir);
  case LLVMSub:
    return with_flags(sum(kernel, a, scaled(b, -1)), ir);
  case LLVMMul:
    return with_flags(product(kernel, ir), ir);
  case LLVMShl:
    return with_flags(shifted_left(kernel, ir), ir);
  case LLVMOr:
    return LLVMGetIsDisjoint(ir) ? sum(kernel, a, b) : bitwise(kernel, ir, a, b);
  case LLVMAnd:
  case LLVMXor:
  case LLVMLShr:
  case LLVMAShr:
    return bitwise(kernel, ir, a, b);
  case LLVMSExt:
  case LLVMZExt:
  case LLVMTrunc:
  case LLVMPtrToInt:
  case LLVMIntToPtr:
    return converted(kernel, ir);
  case LLVMFreeze:
  case LLVMAddrSpaceCast:
    return operand_shape(kernel, ir, 0);
  case LLVMGetElementPtr:
    return address(kernel, ir);
  case LLVMSelect:
    return choice(kernel, ir);
  default:
    return lanes_varying;
  }
}

struct lanes_shape lanes_normalise(const struct lanes_kernel *kernel, struct lanes_shape shape,
                                   unsigned bits) {
  if (shape.stride && bits) {
    unsigned unused = 64 - bits;
    shape.stride = (int64_t)((uint64_t)shape.stride << unused) >> unused;
  }
  shape.no_wrap |= !shape.stride || (bits && has_one_sign(kernel, shape, bits));
  /* Two inexact strides that cancel may leave lanes that differ by 2^32. */
  if (shape.kind == LANES_VARYING || (!shape.stride && !shape.exact))
    return lanes_varying;
  return shape;
}
