/* Sets of lanes. */
#include "compiler/lanes/emitter.h"

LLVMValueRef lanes_hold(struct lanes_emitter *emitter, LLVMValueRef vector) {
  if (LLVMTypeOf(vector) != lanes_vector_type(emitter, emitter->i1))
    return vector;
  return LLVMBuildSExt(emitter->builder, vector, emitter->mask_type, "");
}

LLVMValueRef lanes_truth(struct lanes_emitter *emitter, LLVMValueRef mask) {
  if (emitter->kernel->mask_registers)
    return mask;
  return LLVMBuildICmp(emitter->builder, LLVMIntSLT, mask, LLVMConstNull(emitter->mask_type), "");
}

static LLVMValueRef part_bits(struct lanes_emitter *emitter, LLVMValueRef mask) {
  return LLVMBuildBitCast(emitter->builder, lanes_truth(emitter, mask),
                          LLVMIntTypeInContext(emitter->context, emitter->kernel->width), "");
}

LLVMValueRef lanes_part_any(struct lanes_emitter *emitter, LLVMValueRef mask) {
  return LLVMBuildIsNotNull(emitter->builder, part_bits(emitter, mask), "");
}

LLVMValueRef lanes_part_all(struct lanes_emitter *emitter, LLVMValueRef mask) {
  LLVMValueRef bits = part_bits(emitter, mask);
  return LLVMBuildICmp(emitter->builder, LLVMIntEQ, bits, LLVMConstAllOnes(LLVMTypeOf(bits)), "");
}

LLVMValueRef lanes_part_first(struct lanes_emitter *emitter, LLVMValueRef mask) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef bits = LLVMBuildZExt(builder, part_bits(emitter, mask), emitter->i32, "");
  bits =
      LLVMBuildOr(builder, bits, lanes_number(emitter->i32, 1 << (emitter->kernel->width - 1)), "");
  return ferry_build_intrinsic(builder, "llvm.cttz", emitter->i32, NULL,
                               FERRY_VALUES(bits, LLVMConstAllOnes(emitter->i1)));
}

static LLVMValueRef fold(struct lanes_emitter *emitter, LLVMOpcode opcode,
                         const struct lanes_parts *mask) {
  LLVMValueRef result = mask->at[0];
  for (unsigned part = 1; part < emitter->kernel->parts; part++)
    result = LLVMBuildBinOp(emitter->builder, opcode, result, mask->at[part], "");
  return result;
}

LLVMValueRef lanes_any(struct lanes_emitter *emitter, const struct lanes_parts *mask) {
  return lanes_part_any(emitter, fold(emitter, LLVMOr, mask));
}

LLVMValueRef lanes_all(struct lanes_emitter *emitter, const struct lanes_parts *mask) {
  return lanes_part_all(emitter, fold(emitter, LLVMAnd, mask));
}

LLVMValueRef lanes_mask_to_bits(struct lanes_emitter *emitter, const struct lanes_parts *mask) {
  struct lanes_parts shifted = {0};
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef bits =
        LLVMBuildZExt(emitter->builder, part_bits(emitter, mask->at[part]), emitter->bits_type, "");
    shifted.at[part] =
        LLVMBuildShl(emitter->builder, bits,
                     lanes_number(emitter->bits_type, part * emitter->kernel->width), "");
  }
  return fold(emitter, LLVMOr, &shifted);
}

struct lanes_parts lanes_bits_to_mask(struct lanes_emitter *emitter, LLVMValueRef bits) {
  LLVMBuilderRef builder = emitter->builder;
  unsigned width = emitter->kernel->width;
  struct lanes_parts mask = {0};
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef own =
        LLVMBuildLShr(builder, bits, lanes_number(LLVMTypeOf(bits), part * width), "");
    own = LLVMBuildTrunc(builder, own, LLVMIntTypeInContext(emitter->context, width), "");
    if (LLVMIsConstant(own)) {
      LLVMValueRef lanes[64];
      for (unsigned i = 0; i < width; i++)
        lanes[i] = lanes_number(emitter->i1, LLVMConstIntGetZExtValue(own) >> i);
      mask.at[part] = lanes_hold(emitter, LLVMConstVector(lanes, width));
      continue;
    }
    mask.at[part] = lanes_hold(
        emitter, LLVMBuildBitCast(builder, own, lanes_vector_type(emitter, emitter->i1), ""));
  }
  return mask;
}

struct lanes_parts lanes_where(struct lanes_emitter *emitter, LLVMValueRef condition, bool wanted) {
  struct lanes_parts mask = {0};
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef holds = lanes_held(emitter, condition, part);
    if (!wanted)
      holds = LLVMBuildNot(emitter->builder, holds, "");
    mask.at[part] =
        emitter->masked ? LLVMBuildAnd(emitter->builder, emitter->mask.at[part], holds, "") : holds;
  }
  return mask;
}

LLVMValueRef lanes_constant_bits(struct lanes_emitter *emitter, lanes_gang_bits bits) {
  const uint64_t words[] = {bits, bits >> 64};
  return LLVMConstIntOfArbitraryPrecision(emitter->bits_type, FERRY_COUNT(words), words);
}

LLVMValueRef lanes_lowest_bit(struct lanes_emitter *emitter, LLVMValueRef bits) {
  LLVMValueRef lane = ferry_build_intrinsic(emitter->builder, "llvm.cttz", emitter->bits_type, NULL,
                                            FERRY_VALUES(bits, LLVMConstAllOnes(emitter->i1)));
  return LLVMBuildTrunc(emitter->builder, lane, emitter->i64, "");
}

LLVMValueRef lanes_first_active(struct lanes_emitter *emitter) {
  return lanes_lowest_bit(emitter, lanes_mask_to_bits(emitter, &emitter->mask));
}

LLVMValueRef lanes_choose(struct lanes_emitter *emitter, LLVMValueRef mask, LLVMValueRef inside,
                          LLVMValueRef outside) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMTypeRef type = LLVMTypeOf(inside);
  if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++) {
      LLVMValueRef field =
          lanes_choose(emitter, mask, LLVMBuildExtractValue(builder, inside, i, ""),
                       LLVMBuildExtractValue(builder, outside, i, ""));
      outside = LLVMBuildInsertValue(builder, outside, field, i, "");
    }
    return outside;
  }
  LLVMValueRef truth = lanes_truth(emitter, mask), order[16 * LANES_MAX_FIELDS];
  /* Where each thread has a vector of its own, all its elements go the same way. */
  unsigned count = LLVMGetVectorSize(type), per_lane = count / emitter->kernel->width;
  for (unsigned i = 0; i < count && per_lane > 1; i++)
    order[i] = lanes_number(emitter->i32, i / per_lane);
  if (per_lane > 1)
    truth = LLVMBuildShuffleVector(builder, truth, truth, LLVMConstVector(order, count), "");
  return LLVMBuildSelect(builder, truth, inside, outside, "");
}

void lanes_store_active(struct lanes_emitter *emitter, LLVMValueRef vector, LLVMValueRef place,
                        unsigned part) {
  LLVMBuilderRef builder = emitter->builder;
  if (emitter->masked)
    vector = lanes_choose(emitter, emitter->mask.at[part], vector,
                          LLVMBuildLoad2(builder, LLVMTypeOf(vector), place, ""));
  LLVMBuildStore(builder, vector, place);
}
