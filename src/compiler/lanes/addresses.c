/* Takes varying pointers apart, so that gathers can use 32-bit indexes or be avoided. */
#include "compiler/lanes/emitter.h"

enum { MAX_TERMS = 12 };

/* base + offset + the sum of index * scale */
struct terms {
  LLVMValueRef base;
  int64_t offset;
  struct term {
    LLVMValueRef index;
    int64_t scale;
  } items[MAX_TERMS];
  unsigned count;
};

/* Only operands in the node at hand are sure to be at hand. */
static bool is_here(const struct lanes_emitter *emitter, LLVMValueRef ir) {
  const struct lanes_value *value = lanes_value_of(emitter->kernel, ir);
  return value && value->node == emitter->node && !lanes_is_constant_vector(value);
}

LLVMValueRef lanes_strip_offset_here(const struct lanes_emitter *emitter, LLVMValueRef pointer,
                                     int64_t *offset) {
  while (is_here(emitter, pointer) && lanes_add_offset(emitter->kernel->layout, pointer, offset))
    pointer = LLVMGetOperand(pointer, 0);
  return pointer;
}

static bool collect(struct lanes_emitter *emitter, LLVMValueRef pointer, struct terms *terms) {
  for (; !lanes_is_flat(lanes_shape_of(emitter->kernel, pointer));
       pointer = LLVMGetOperand(pointer, 0)) {
    if (LLVMIsAAllocaInst(pointer))
      break;
    if (!LLVMIsAGetElementPtrInst(pointer) || !is_here(emitter, pointer))
      return false;
    for (unsigned i = 1; i < lanes_input_count(pointer); i++) {
      int64_t scale = ferry_index_scale(emitter->kernel->layout, pointer, i, &terms->offset);
      if (terms->count == MAX_TERMS)
        return false;
      if (scale)
        terms->items[terms->count++] = (struct term){LLVMGetOperand(pointer, i), scale};
    }
  }
  terms->base = pointer;
  return true;
}

static bool is_extension(const struct lanes_emitter *emitter, LLVMValueRef index) {
  return (LLVMIsASExtInst(index) || LLVMIsAZExtInst(index)) && is_here(emitter, index);
}

/* The low 32 bits of an index. */
static LLVMValueRef narrow(struct lanes_emitter *emitter, LLVMValueRef index, unsigned part) {
  bool extended = is_extension(emitter, index);
  return LLVMBuildIntCast2(
      emitter->builder, lanes_vector(emitter, extended ? LLVMGetOperand(index, 0) : index, part),
      lanes_vector_type(emitter, emitter->i32), !(extended && LLVMIsAZExtInst(index)), "");
}

/* The only term that differs within a part, or null. */
static const struct term *varying_term(const struct lanes_kernel *kernel,
                                       const struct terms *terms) {
  const struct term *found = NULL;
  for (const struct term *term = terms->items; term < terms->items + terms->count; term++) {
    if (lanes_is_flat(lanes_shape_of(kernel, term->index)))
      continue;
    if (found)
      return NULL;
    found = term;
  }
  return lanes_shape_of(kernel, terms->base).stride ? NULL : found;
}

/* The sum of all but `left_out`. */
static LLVMValueRef flat_sum(struct lanes_emitter *emitter, const struct terms *terms,
                             const struct term *left_out, unsigned part) {
  LLVMValueRef sum = lanes_offset(emitter, lanes_scalar(emitter, terms->base, part), terms->offset);
  for (const struct term *term = terms->items; term < terms->items + terms->count; term++)
    if (term != left_out)
      sum = lanes_element(emitter, LLVMArrayType2(emitter->i8, term->scale), sum,
                          lanes_scalar(emitter, term->index, part));
  return sum;
}

static bool split_one_index(struct lanes_emitter *emitter, const struct terms *terms,
                            struct lanes_address *out_address) {
  const struct term *term = varying_term(emitter->kernel, terms);
  if (!term)
    return false;
  bool extended = is_extension(emitter, term->index);
  unsigned bits = lanes_bits(LLVMTypeOf(extended ? LLVMGetOperand(term->index, 0) : term->index));
  if (bits > 32)
    return false;
  /* Gathers take signed indexes, so an unsigned one counts from the middle of its range. */
  bool biased = bits == 32 && extended && LLVMIsAZExtInst(term->index) && !LLVMGetNNeg(term->index);
  out_address->scale = term->scale;
  out_address->one_base = lanes_shape_of(emitter->kernel, terms->base).whole;
  for (const struct term *other = terms->items; other < terms->items + terms->count; other++)
    out_address->one_base &= other == term || lanes_shape_of(emitter->kernel, other->index).whole;
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef index = narrow(emitter, term->index, part);
    out_address->base.at[part] = lanes_offset(emitter, flat_sum(emitter, terms, term, part),
                                              biased ? (uint64_t)term->scale << 31 : 0);
    out_address->index.at[part] =
        biased
            ? LLVMBuildXor(emitter->builder, index, lanes_number(LLVMTypeOf(index), INT32_MIN), "")
            : index;
  }
  return true;
}

/* The distance from the start of a shared or private variable is small, whatever its terms are. */
static bool split_in_variable(struct lanes_emitter *emitter, const struct terms *terms,
                              struct lanes_address *out_address) {
  struct lanes_shape base = lanes_shape_of(emitter->kernel, terms->base);
  if (!base.local || (LLVMIsAInstruction(terms->base) && !LLVMIsAAllocaInst(terms->base) &&
                      ferry_simt_op_of(terms->base) != FERRY_SIMT_SHARED_BASE))
    return false;
  int64_t scales = base.stride | 4;
  for (unsigned i = 0; i < terms->count; i++)
    scales |= terms->items[i].scale;
  int64_t scale = out_address->scale = scales & -scales;
  out_address->one_base = !base.stride;
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef sum = lanes_steps(emitter, emitter->i32, base.stride / scale);
    for (const struct term *term = terms->items; term < terms->items + terms->count; term++) {
      LLVMValueRef factor = lanes_number(LLVMTypeOf(sum), term->scale / scale);
      LLVMValueRef index = narrow(emitter, term->index, part);
      sum = LLVMBuildAdd(emitter->builder, sum, LLVMBuildMul(emitter->builder, index, factor, ""),
                         "");
    }
    out_address->base.at[part] =
        lanes_offset(emitter, lanes_scalar(emitter, terms->base, part), terms->offset);
    out_address->index.at[part] = sum;
  }
  return true;
}

bool lanes_split_address(struct lanes_emitter *emitter, LLVMValueRef pointer,
                         struct lanes_address *out_address) {
  struct terms terms = {0};
  return collect(emitter, pointer, &terms) && (split_in_variable(emitter, &terms, out_address) ||
                                               split_one_index(emitter, &terms, out_address));
}

/* The operands of `index` if it flips some bits of a number that counts the lanes of each part. */
static LLVMValueRef find_flip(const struct lanes_emitter *emitter, LLVMValueRef index,
                              LLVMValueRef *out_bits) {
  const struct lanes_kernel *kernel = emitter->kernel;
  if (!is_here(emitter, index) || LLVMGetInstructionOpcode(index) != LLVMXor)
    return NULL;
  for (int side = 0; side < 2; side++) {
    struct lanes_shape counter = lanes_shape_of(kernel, LLVMGetOperand(index, side));
    *out_bits = LLVMGetOperand(index, !side);
    if (counter.kind == LANES_AFFINE && counter.exact && counter.stride == 1 &&
        counter.zeros >= (unsigned)__builtin_ctz(kernel->width) &&
        lanes_is_flat(lanes_shape_of(kernel, *out_bits)))
      return LLVMGetOperand(index, side);
  }
  return NULL;
}

bool lanes_split_butterfly(struct lanes_emitter *emitter, LLVMValueRef pointer, int64_t size,
                           struct lanes_address *out_address) {
  LLVMBuilderRef builder = emitter->builder;
  struct terms terms = {0};
  const struct term *flipped =
      collect(emitter, pointer, &terms) ? varying_term(emitter->kernel, &terms) : NULL;
  if (!flipped || flipped->scale != size)
    return false;
  bool is_unsigned = LLVMIsAZExtInst(flipped->index);
  LLVMValueRef index = flipped->index, bits;
  if (is_extension(emitter, index))
    index = LLVMGetOperand(index, 0);
  LLVMValueRef counter = find_flip(emitter, index, &bits);
  if (!counter || lanes_bits(LLVMTypeOf(counter)) < 8)
    return false;
  int64_t low = emitter->kernel->width - 1;
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef start = flat_sum(emitter, &terms, flipped, part);
    LLVMValueRef flip = lanes_scalar(emitter, bits, part);
    LLVMValueRef first =
        LLVMBuildXor(builder, lanes_scalar(emitter, counter, part),
                     LLVMBuildAnd(builder, flip, lanes_number(LLVMTypeOf(flip), ~low), ""), "");
    out_address->base.at[part] =
        lanes_element(emitter, LLVMArrayType2(emitter->i8, size), start,
                      LLVMBuildIntCast2(builder, first, emitter->i64, !is_unsigned, ""));
    flip = LLVMBuildAnd(builder, LLVMBuildIntCast2(builder, flip, emitter->i32, false, ""),
                        lanes_number(emitter->i32, low), "");
    out_address->index.at[part] = LLVMBuildXor(builder, lanes_steps(emitter, emitter->i32, 1),
                                               lanes_splat(emitter, flip), "");
  }
  out_address->scale = size;
  return true;
}
