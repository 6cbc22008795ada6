/* Stores that go round the CPU's caches, for a launch that writes more than those hold. An ordinary
 * store first reads its cache line from memory, only to overwrite it. */
#include "compiler/ir/edit.h"
#include "compiler/lanes/access.h"

/* Other cores may see such stores late and in any order. So the kernel must have no way to tell
 * another block that it has written. One that reads the array has the line in its cache anyway. */
static bool forbids_bypass(LLVMValueRef instruction, const struct access *access) {
  if (LLVMIsALoadInst(instruction) &&
      lanes_base_of(ferry_pointer_of(instruction)) == lanes_base_of(access->pointer))
    return true;
  if (ferry_pointer_of(instruction))
    return lanes_is_ordered(instruction);
  return !lanes_is_pure(instruction) && !lanes_is_barrier(instruction) &&
         !lanes_is_warp_operation(instruction) && !LLVMIsAAllocaInst(instruction);
}

static bool moves_in_each_turn(const struct lanes_emitter *emitter, LLVMValueRef pointer) {
  int loop = emitter->kernel->nodes[emitter->node].loop;
  const struct lanes_value *value = lanes_value_of(emitter->kernel, pointer);
  return loop == LANES_NONE || (value && lanes_loop_contains(emitter->kernel, loop, value->node));
}

static bool is_worth_bypassing(const struct lanes_emitter *emitter, const struct access *access) {
  const struct lanes_kernel *kernel = emitter->kernel;
  if (!kernel->lowering->bypass_caches || kernel->is_called || lanes_is_large(kernel) ||
      !access->stored || access->local || emitter->masked)
    return false;
  /* A line that is written in pieces, or again and again, is better off in the cache. */
  struct lanes_shape shape = lanes_shape_of(kernel, access->pointer);
  unsigned run = shape.whole ? kernel->gang_size : kernel->width;
  if (shape.kind != LANES_AFFINE || run * access->size % LINE_BYTES || access->size < WORD_BYTES ||
      !moves_in_each_turn(emitter, access->pointer))
    return false;
  for (size_t i = 0; i < kernel->value_count; i++)
    if (forbids_bypass(kernel->values[i].ir, access))
      return false;
  return true;
}

/* Whether the parts begin where cache lines do, but for those that go on in the line before. */
static LLVMValueRef fills_lines(struct lanes_emitter *emitter, const struct access *access,
                                const struct lanes_parts *starts) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef bits = lanes_number(emitter->i32, 0);
  LANES_EACH_PART(part, emitter) {
    if (part * emitter->kernel->width * access->size % LINE_BYTES == 0)
      bits = LLVMBuildOr(builder, bits,
                         LLVMBuildPtrToInt(builder, starts->at[part], emitter->i32, ""), "");
  }
  bits = LLVMBuildAnd(builder, bits, lanes_number(emitter->i32, LINE_BYTES - 1), "");
  return LLVMBuildIsNull(builder, bits, "");
}

LLVMBasicBlockRef lanes_bypass_caches(struct lanes_emitter *emitter, const struct access *access,
                                      const struct lanes_parts *starts) {
  if (!is_worth_bypassing(emitter, access))
    return NULL;
  LLVMBuilderRef builder = emitter->builder;
  LLVMBasicBlockRef within_line = lanes_block(emitter, "within_line");
  LLVMBasicBlockRef done = lanes_block(emitter, "stored");
  lanes_leave_if(emitter, fills_lines(emitter, access, starts), false, within_line);

  LLVMMetadataRef one = LLVMValueAsMetadata(lanes_number(emitter->i32, 1));
  LLVMValueRef mark =
      LLVMMetadataAsValue(emitter->context, LLVMMDNodeInContext2(emitter->context, &one, 1));
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef store = LLVMBuildStore(builder, access->values.at[part], starts->at[part]);
    LLVMSetAlignment(store, FERRY_MIN(emitter->kernel->width * access->size, LINE_BYTES));
    LLVMSetMetadata(store, ferry_metadata_kind(store, "nontemporal"), mark);
  }
  LLVMBuildBr(builder, done);
  LLVMPositionBuilderAtEnd(builder, within_line);
  return done;
}
