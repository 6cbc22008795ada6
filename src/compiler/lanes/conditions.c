/* Cheap ways to tell how a gang that is together goes at a branch. */
#include "compiler/lanes/emitter.h"

#include <stdlib.h>

/* The operand of an ordering comparison that steps evenly, if the other is flat; else -1. */
static int stepping_side(const struct lanes_emitter *emitter, LLVMValueRef condition) {
  const struct lanes_kernel *kernel = emitter->kernel;
  if (!LLVMIsAICmpInst(condition) || lanes_value_of(kernel, condition)->node != emitter->node ||
      LLVMGetICmpPredicate(condition) <= LLVMIntNE ||
      lanes_bits(LLVMTypeOf(LLVMGetOperand(condition, 0))) < 32)
    return -1;
  for (int side = 0; side < 2; side++) {
    struct lanes_shape steps = lanes_shape_of(kernel, LLVMGetOperand(condition, side));
    struct lanes_shape bound = lanes_shape_of(kernel, LLVMGetOperand(condition, !side));
    if (steps.kind == LANES_AFFINE && steps.exact && steps.whole && steps.stride &&
        llabs(steps.stride >> 20) <= 1 && lanes_is_flat(bound) && bound.whole)
      return side;
  }
  return -1;
}

static LLVMValueRef look_up_gang(struct lanes_emitter *emitter, const uint64_t *table,
                                 bool wanted) {
  uint64_t gangs = UINT64_MAX;
  for (unsigned thread = 0; thread < emitter->kernel->threads; thread++)
    if (table[thread] != wanted)
      gangs &= ~(1ull << thread / emitter->kernel->gang_size);
  LLVMValueRef gang = LLVMBuildZExt(emitter->builder, emitter->gang, emitter->i64, "");
  LLVMValueRef bit = LLVMBuildLShr(emitter->builder, lanes_number(emitter->i64, gangs), gang, "");
  return LLVMBuildTrunc(emitter->builder, bit, emitter->i1, "");
}

LLVMValueRef lanes_unanimous(struct lanes_emitter *emitter, LLVMValueRef condition, bool wanted) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef result = LLVMConstAllOnes(emitter->i1), expected = lanes_number(emitter->i1, wanted);
  if (lanes_is_flat(lanes_shape_of(emitter->kernel, condition))) {
    LANES_EACH_PART(part, emitter) {
      LLVMValueRef own = lanes_scalar(emitter, condition, part);
      result =
          LLVMBuildAnd(builder, result, LLVMBuildICmp(builder, LLVMIntEQ, own, expected, ""), "");
    }
    return result;
  }
  const struct lanes_value *value = lanes_value_of(emitter->kernel, condition);
  if (value->table && emitter->kernel->gang_count <= 64)
    return look_up_gang(emitter, value->table, wanted);
  int side = value->table ? -1 : stepping_side(emitter, condition);
  if (side < 0) {
    struct lanes_parts holds = lanes_where(emitter, condition, true);
    return wanted ? lanes_all(emitter, &holds)
                  : LLVMBuildNot(builder, lanes_any(emitter, &holds), "");
  }
  /* If the lanes do not wrap round, the lowest or the highest decides. */
  LLVMIntPredicate predicate = LLVMGetICmpPredicate(condition);
  bool is_signed = predicate >= LLVMIntSGT;
  bool below = (predicate - (is_signed ? LLVMIntSGT : LLVMIntUGT) >= 2) == (side == 0);
  struct lanes_shape shape = lanes_shape_of(emitter->kernel, LLVMGetOperand(condition, side));
  LLVMValueRef inputs[] = {lanes_scalar(emitter, LLVMGetOperand(condition, 0), 0),
                           lanes_scalar(emitter, LLVMGetOperand(condition, 1), 0)};
  LLVMValueRef ends[2] = {inputs[side], inputs[side]}; /* lowest and highest */
  ends[shape.stride > 0] =
      lanes_offset(emitter, inputs[side], shape.stride * (emitter->kernel->gang_size - 1));
  if (shape.stride != 1 || shape.zeros < (unsigned)__builtin_ctz(emitter->kernel->gang_size))
    result = LLVMBuildICmp(builder, is_signed ? LLVMIntSLT : LLVMIntULT, ends[0], ends[1], "");
  inputs[side] = ends[below == wanted];
  LLVMValueRef holds = LLVMBuildICmp(builder, predicate, inputs[0], inputs[1], "");
  return LLVMBuildAnd(builder, result, LLVMBuildICmp(builder, LLVMIntEQ, holds, expected, ""), "");
}

bool lanes_fixed_mask(struct lanes_emitter *emitter, LLVMValueRef condition, bool wanted,
                      struct lanes_parts *out_mask) {
  const struct lanes_kernel *kernel = emitter->kernel;
  const uint64_t *table = lanes_value_of(kernel, condition)->table;
  lanes_gang_bits all = lanes_whole_gang(kernel), found = 0;
  for (unsigned first = 0; table && first + kernel->gang_size <= kernel->threads;
       first += kernel->gang_size) {
    lanes_gang_bits bits = 0;
    for (unsigned lane = 0; lane < kernel->gang_size; lane++)
      bits |= (lanes_gang_bits)(table[first + lane] == wanted) << lane;
    if (bits == 0 || bits == all)
      continue;
    if (found && bits != found)
      return false;
    found = bits;
  }
  if (found)
    *out_mask = lanes_bits_to_mask(emitter, lanes_constant_bits(emitter, found));
  return found != 0;
}
