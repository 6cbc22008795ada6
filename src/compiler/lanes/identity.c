/* Thread ids, and the addresses of the threads' own memory. */
#include "compiler/lanes/emitter.h"

LLVMValueRef lanes_first_thread(struct lanes_emitter *emitter) {
  return LLVMBuildNUWMul(emitter->builder, emitter->gang,
                         lanes_number(emitter->i32, emitter->kernel->gang_size), "");
}

static unsigned axis_of(LLVMValueRef call) {
  return LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
}

/* Without a barrier, each gang can take over the memory of the one before. */
static LLVMValueRef private_memory(struct lanes_emitter *emitter, const struct lanes_value *value) {
  const struct lanes_kernel *kernel = emitter->kernel;
  LLVMTypeRef gang_type = LLVMArrayType2(
      emitter->i8, lanes_private_size(kernel->layout, value->ir) * kernel->gang_size);
  LLVMValueRef *memory = &lanes_slot_of(emitter, value)->storage[0];
  unsigned alignment = FERRY_MAX(LLVMGetAlignment(value->ir), 64);
  if (!*memory && kernel->has_barriers) {
    *memory = lanes_block_memory(emitter, gang_type, kernel->gang_count, alignment);
  } else if (!*memory) {
    *memory = lanes_alloca(emitter, gang_type, 1);
    LLVMSetAlignment(*memory, alignment);
  }
  return kernel->has_barriers ? lanes_element(emitter, gang_type, *memory, emitter->gang) : *memory;
}

/* `thread` is a scalar or a vector. */
static LLVMValueRef thread_id(struct lanes_emitter *emitter, unsigned axis, LLVMValueRef thread) {
  const struct lanes_kernel *kernel = emitter->kernel;
  unsigned step = lanes_axis_step(kernel, axis), size = kernel->lowering->block[axis];
  LLVMTypeRef type = LLVMTypeOf(thread);
  LLVMValueRef id = LLVMBuildUDiv(emitter->builder, thread, lanes_number(type, step), "");
  return step * size == kernel->threads
             ? id
             : LLVMBuildURem(emitter->builder, id, lanes_number(type, size), "");
}

LLVMValueRef lanes_identity_scalar(struct lanes_emitter *emitter, const struct lanes_value *value,
                                   unsigned part) {
  const struct lanes_kernel *kernel = emitter->kernel;
  if (LLVMIsAAllocaInst(value->ir))
    return private_memory(emitter, value);
  unsigned axis = axis_of(value->ir), lane = part * kernel->width;
  if (axis == LANES_AXIS_LANE)
    return lanes_number(emitter->i32, lane);
  if (value->repeats)
    return thread_id(emitter, axis, lanes_number(emitter->i32, lane));
  /* Written so that parts with the same id share it. */
  unsigned step = lanes_axis_step(kernel, axis);
  if (kernel->gang_size % step == 0 && step * kernel->lowering->block[axis] == kernel->threads)
    return lanes_offset(emitter,
                        LLVMBuildNUWMul(emitter->builder, emitter->gang,
                                        lanes_number(emitter->i32, kernel->gang_size / step), ""),
                        lane / step);
  return thread_id(emitter, axis, lanes_offset(emitter, lanes_first_thread(emitter), lane));
}

LLVMValueRef lanes_identity_vector(struct lanes_emitter *emitter, const struct lanes_value *value,
                                   unsigned part) {
  unsigned axis = axis_of(value->ir);
  LLVMValueRef thread =
      lanes_offset(emitter, lanes_steps(emitter, emitter->i32, 1), part * emitter->kernel->width);
  thread =
      LLVMBuildAdd(emitter->builder, lanes_splat(emitter, lanes_first_thread(emitter)), thread, "");
  return thread_id(emitter, axis, thread);
}
