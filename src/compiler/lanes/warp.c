/* Shuffles, ballots and their kin. In a kernel that has them, a gang is a warp. */
#include "abi/lowered.h"
#include "compiler/lanes/emitter.h"

/* The lanes that a mask operand names; it may be a vector of them. */
static LLVMValueRef members(struct lanes_emitter *emitter, LLVMValueRef mask) {
  return LLVMBuildSelect(emitter->builder, LLVMBuildIsNull(emitter->builder, mask, ""),
                         LLVMConstAllOnes(LLVMTypeOf(mask)), mask, "");
}

static bool names_all(const struct lanes_emitter *emitter, LLVMValueRef mask) {
  int64_t bits;
  return lanes_constant(mask, &bits) &&
         (bits == 0 || ~(uint64_t)bits << (64 - emitter->kernel->gang_size) == 0);
}

static LLVMValueRef in_form(struct lanes_emitter *emitter, LLVMValueRef scalar, unsigned form) {
  return form < LANES_FIRST_VECTOR ? scalar : lanes_splat(emitter, scalar);
}

static void ballot(struct lanes_emitter *emitter, const struct lanes_value *value) {
  struct lanes_parts votes = lanes_where(emitter, LLVMGetOperand(value->ir, 1), true);
  LLVMValueRef bits = lanes_mask_to_bits(emitter, &votes);
  LANES_EACH_FORM(form, emitter, value) {
    LLVMValueRef named = members(emitter, lanes_form(emitter, LLVMGetOperand(value->ir, 0), form));
    lanes_define(emitter, value, form,
                 LLVMBuildAnd(emitter->builder, in_form(emitter, bits, form), named, ""));
  }
}

static LLVMValueRef permute(struct lanes_emitter *emitter, const struct lanes_parts *values,
                            LLVMValueRef pattern) {
  const struct lanes_kernel *kernel = emitter->kernel;
  unsigned sources[64];
  for (unsigned i = 0; i < kernel->width; i++)
    sources[i] = LLVMConstIntGetZExtValue(LLVMGetAggregateElement(pattern, i)) % kernel->gang_size;
  return lanes_pick(emitter, values->at, kernel->parts, sources);
}

static bool has_fixed_pattern(const struct lanes_kernel *kernel, const struct lanes_value *value) {
  const struct lanes_value *pattern = lanes_value_of(kernel, LLVMGetOperand(value->ir, 2));
  return value->shape.kind == LANES_VARYING && pattern && pattern->repeats;
}

bool lanes_is_plain_shuffle(const struct lanes_emitter *emitter, const struct lanes_value *value) {
  return ferry_simt_op_of(value->ir) == FERRY_SIMT_SHUFFLE && !emitter->masked &&
         has_fixed_pattern(emitter->kernel, value) &&
         names_all(emitter, LLVMGetOperand(value->ir, 0));
}

void lanes_emit_shuffle_part(struct lanes_emitter *emitter, const struct lanes_value *value,
                             unsigned part) {
  struct lanes_parts values = {0};
  LANES_EACH_PART(source, emitter) {
    values.at[source] = lanes_vector(emitter, LLVMGetOperand(value->ir, 1), source);
  }
  LLVMValueRef pattern = lanes_vector(emitter, LLVMGetOperand(value->ir, 2), part);
  lanes_define(emitter, value, LANES_FIRST_VECTOR + part, permute(emitter, &values, pattern));
}

static LLVMValueRef look_up(struct lanes_emitter *emitter, LLVMValueRef table, LLVMValueRef lane) {
  LLVMTypeRef type = LLVMTypeOf(lane);
  lane =
      LLVMBuildAnd(emitter->builder, lane, lanes_number(type, emitter->kernel->gang_size - 1), "");
  LLVMValueRef place = lanes_element(emitter, emitter->i32, table, lane);
  if (type == emitter->i32)
    return LLVMBuildLoad2(emitter->builder, type, place, "");
  LLVMValueRef arguments[] = {place, LLVMConstAllOnes(lanes_vector_type(emitter, emitter->i1)),
                              LLVMConstNull(type)};
  return ferry_build_intrinsic(emitter->builder, "llvm.masked.gather", type, LLVMTypeOf(place),
                               arguments, 3);
}

static void shuffle(struct lanes_emitter *emitter, const struct lanes_value *value) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef mask = LLVMGetOperand(value->ir, 0), source = LLVMGetOperand(value->ir, 2);
  struct lanes_parts values = {0};
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef vector = lanes_vector(emitter, LLVMGetOperand(value->ir, 1), part);
    values.at[part] = LLVMBuildSelect(builder, lanes_truth(emitter, emitter->mask.at[part]), vector,
                                      LLVMConstNull(LLVMTypeOf(vector)), "");
  }
  bool fixed = has_fixed_pattern(emitter->kernel, value);
  LLVMValueRef table = NULL;
  LANES_EACH_FORM(form, emitter, value) {
    LLVMValueRef lane = lanes_form(emitter, source, form);
    LLVMValueRef result = NULL;
    if (form >= LANES_FIRST_VECTOR)
      result = fixed ? permute(emitter, &values, lane) : lanes_x86_permute(emitter, &values, lane);
    if (!result) {
      table = table ?: lanes_stash(emitter, &values);
      result = look_up(emitter, table, lane);
    }
    if (!names_all(emitter, mask)) {
      LLVMValueRef named = members(emitter, lanes_form(emitter, mask, form));
      named =
          LLVMBuildLShr(builder, named, LLVMBuildZExt(builder, lane, LLVMTypeOf(named), ""), "");
      named = LLVMBuildAnd(builder, LLVMBuildTrunc(builder, named, LLVMTypeOf(lane), ""),
                           lanes_number(LLVMTypeOf(lane), 1), "");
      result = LLVMBuildAnd(builder, result, LLVMBuildNeg(builder, named, ""), "");
    }
    lanes_define(emitter, value, form, result);
  }
}

static LLVMValueRef match(struct lanes_emitter *emitter, const struct lanes_turn *turn) {
  LLVMBuilderRef builder = emitter->builder;
  struct lanes_parts equal = {0};
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef all = lanes_vector(emitter, LLVMGetOperand(turn->ir, 1), part);
    LLVMValueRef same =
        LLVMBuildICmp(builder, LLVMIntEQ, all, lanes_splat(emitter, turn->inputs[1]), "");
    equal.at[part] = LLVMBuildAnd(builder, lanes_hold(emitter, same), emitter->mask.at[part], "");
  }
  return LLVMBuildAnd(builder, lanes_mask_to_bits(emitter, &equal),
                      members(emitter, turn->inputs[0]), "");
}

static LLVMValueRef reduce(struct lanes_emitter *emitter, const struct lanes_turn *turn) {
  static const struct {
    const char *intrinsic;
    int64_t identity;
  } reductions[] = {
      [FERRY_REDUCE_ADD] = {"llvm.vector.reduce.add", 0},
      [FERRY_REDUCE_MIN] = {"llvm.vector.reduce.smin", INT32_MAX},
      [FERRY_REDUCE_MAX] = {"llvm.vector.reduce.smax", INT32_MIN},
      [FERRY_REDUCE_UMIN] = {"llvm.vector.reduce.umin", -1},
      [FERRY_REDUCE_UMAX] = {"llvm.vector.reduce.umax", 0},
      [FERRY_REDUCE_AND] = {"llvm.vector.reduce.and", -1},
      [FERRY_REDUCE_OR] = {"llvm.vector.reduce.or", 0},
      [FERRY_REDUCE_XOR] = {"llvm.vector.reduce.xor", 0},
  };
  LLVMBuilderRef builder = emitter->builder;
  unsigned kind = LLVMConstIntGetZExtValue(LLVMGetOperand(turn->ir, 2));
  LLVMValueRef identity =
      lanes_splat(emitter, lanes_number(emitter->i32, reductions[kind].identity));
  struct lanes_parts named = lanes_bits_to_mask(emitter, members(emitter, turn->inputs[0]));
  struct lanes_parts values = {0};
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef counts = LLVMBuildAnd(builder, named.at[part], emitter->mask.at[part], "");
    values.at[part] =
        LLVMBuildSelect(builder, lanes_truth(emitter, counts),
                        lanes_vector(emitter, LLVMGetOperand(turn->ir, 1), part), identity, "");
  }
  LLVMTypeRef type = LLVMVectorType(emitter->i32, emitter->kernel->gang_size);
  LLVMValueRef all = LLVMBuildLoad2(builder, type, lanes_stash(emitter, &values), "");
  LLVMSetAlignment(all, 4);
  return ferry_build_intrinsic(emitter->builder, reductions[kind].intrinsic, type, NULL, &all, 1);
}

void lanes_emit_warp_operation(struct lanes_emitter *emitter, const struct lanes_value *value) {
  enum ferry_simt_op op = ferry_simt_op_of(value->ir);
  if (op == FERRY_SIMT_BALLOT) {
    ballot(emitter, value);
  } else if (op == FERRY_SIMT_SHUFFLE) {
    shuffle(emitter, value);
  } else if (op == FERRY_SIMT_REDUCE && value->shape.kind != LANES_VARYING) {
    LLVMValueRef mask = lanes_scalar(emitter, LLVMGetOperand(value->ir, 0), 0);
    lanes_define(emitter, value, 0,
                 reduce(emitter, &(struct lanes_turn){.ir = value->ir, .inputs = &mask}));
  } else if (op != FERRY_SIMT_WARP_SYNC) {
    struct lanes_parts results =
        lanes_each_lane(emitter, value->ir, op == FERRY_SIMT_MATCH ? match : reduce, NULL, false);
    lanes_define_vectors(emitter, value, &results);
  }
}
