/* Small pieces of code that the whole emitter uses. */
#include "compiler/lanes/emitter.h"

LLVMValueRef lanes_steps(struct lanes_emitter *emitter, LLVMTypeRef type, int64_t stride) {
  LLVMValueRef elements[64];
  for (unsigned i = 0; i < emitter->kernel->width; i++)
    elements[i] = lanes_number(type, (uint64_t)stride * i);
  return LLVMConstVector(elements, emitter->kernel->width);
}

LLVMValueRef lanes_splat(struct lanes_emitter *emitter, LLVMValueRef scalar) {
  LLVMTypeRef type = LLVMTypeOf(scalar), wide = lanes_vector_type(emitter, type);
  LLVMValueRef result = LLVMGetPoison(wide), order[64 * 4];
  if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++) {
      LLVMValueRef field = LLVMBuildExtractValue(emitter->builder, scalar, i, "");
      result = LLVMBuildInsertValue(emitter->builder, result, lanes_splat(emitter, field), i, "");
    }
    return result;
  }
  unsigned count = 1;
  if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
    count = LLVMGetVectorSize(type);
  else
    scalar =
        LLVMBuildInsertElement(emitter->builder, result, scalar, lanes_number(emitter->i32, 0), "");
  for (unsigned i = 0; i < LLVMGetVectorSize(wide); i++)
    order[i] = lanes_number(emitter->i32, i % count);
  return LLVMBuildShuffleVector(emitter->builder, scalar, LLVMGetPoison(LLVMTypeOf(scalar)),
                                LLVMConstVector(order, LLVMGetVectorSize(wide)), "");
}

LLVMValueRef lanes_element(struct lanes_emitter *emitter, LLVMTypeRef type, LLVMValueRef array,
                           LLVMValueRef index) {
  return LLVMBuildGEP2(emitter->builder, type, array, &index, 1, "");
}

LLVMValueRef lanes_offset(struct lanes_emitter *emitter, LLVMValueRef base, int64_t amount) {
  if (amount == 0)
    return base;
  if (LLVMGetTypeKind(LLVMTypeOf(base)) == LLVMPointerTypeKind)
    return lanes_element(emitter, emitter->i8, base, lanes_number(emitter->i64, amount));
  return LLVMBuildAdd(emitter->builder, base, lanes_number(LLVMTypeOf(base), amount), "");
}

LLVMValueRef lanes_alloca(struct lanes_emitter *emitter, LLVMTypeRef type, uint64_t count) {
  emitter->stack_bytes += LLVMABISizeOfType(emitter->kernel->layout, type) * count;
  return LLVMBuildAlloca(emitter->alloca_builder, count == 1 ? type : LLVMArrayType2(type, count),
                         "");
}

LLVMValueRef lanes_block_memory(struct lanes_emitter *emitter, LLVMTypeRef type, uint64_t count,
                                unsigned alignment) {
  LLVMTargetDataRef layout = emitter->kernel->layout;
  alignment = FERRY_MAX(alignment, LLVMPreferredAlignmentOfType(layout, type));
  if (!emitter->frame) {
    LLVMValueRef memory = lanes_alloca(emitter, type, count);
    LLVMSetAlignment(memory, alignment);
    return memory;
  }
  uint64_t offset = ferry_round_up(emitter->frame_bytes, alignment);
  emitter->frame_bytes = offset + LLVMABISizeOfType(layout, type) * count;
  emitter->frame_alignment = FERRY_MAX(emitter->frame_alignment, alignment);
  return ferry_build_offset(emitter->alloca_builder, emitter->frame, offset);
}

LLVMBasicBlockRef lanes_block(struct lanes_emitter *emitter, const char *name) {
  return LLVMAppendBasicBlockInContext(emitter->context, emitter->function, name);
}

void lanes_leave_if(struct lanes_emitter *emitter, LLVMValueRef condition, bool when,
                    LLVMBasicBlockRef target) {
  LLVMBasicBlockRef next = lanes_block(emitter, "");
  LLVMBuildCondBr(emitter->builder, condition, when ? target : next, when ? next : target);
  LLVMPositionBuilderAtEnd(emitter->builder, next);
}

void lanes_favour_staying(struct lanes_emitter *emitter) {
  LLVMValueRef here = LLVMBasicBlockAsValue(LLVMGetInsertBlock(emitter->builder));
  LLVMValueRef branch = LLVMGetUser(LLVMGetFirstUse(here));
  bool stays_if_true = LLVMGetSuccessor(branch, 0) == LLVMValueAsBasicBlock(here);
  LLVMMetadataRef weights[] = {
      LLVMMDStringInContext2(emitter->context, "branch_weights", 14),
      LLVMValueAsMetadata(lanes_number(emitter->i32, stays_if_true ? 15 : 1)),
      LLVMValueAsMetadata(lanes_number(emitter->i32, stays_if_true ? 1 : 15))};
  LLVMSetMetadata(
      branch, ferry_metadata_kind(here, "prof"),
      LLVMMetadataAsValue(emitter->context, LLVMMDNodeInContext2(emitter->context, weights, 3)));
}

/* Takes from one vector after another. */
LLVMValueRef lanes_pick(struct lanes_emitter *emitter, const LLVMValueRef *vectors, unsigned count,
                        const unsigned *sources) {
  unsigned width = emitter->kernel->width;
  LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(vectors[0])), order[64];
  for (unsigned vector = 0; vector < count; vector++) {
    bool used = false;
    for (unsigned i = 0; i < width; i++) {
      bool is_here = sources[i] / width == vector;
      used |= is_here;
      order[i] = lanes_number(emitter->i32, is_here ? width + sources[i] % width : i);
    }
    if (used)
      result = LLVMBuildShuffleVector(emitter->builder, result, vectors[vector],
                                      LLVMConstVector(order, width), "");
  }
  return result;
}

LLVMValueRef lanes_clone(struct lanes_emitter *emitter, LLVMValueRef ir, LLVMValueRef *inputs) {
  LLVMValueRef copy = LLVMInstructionClone(ir);
  for (unsigned i = 0; i < lanes_input_count(ir); i++)
    LLVMSetOperand(copy, i, inputs[i]);
  LLVMInsertIntoBuilder(emitter->builder, copy);
  /* What cannot overlap within a thread may overlap between the lanes of a gang. */
  static const char *const scopes[] = {"alias.scope", "noalias"};
  for (size_t i = 0; i < FERRY_COUNT(scopes); i++)
    LLVMSetMetadata(copy, ferry_metadata_kind(copy, scopes[i]), NULL);
  return copy;
}
