/* Where all parts together need far more registers than the CPU has, a long run of arithmetic is
 * done for one part after another. Each part's values then stay in registers through the run. */
#include "compiler/lanes/emitter.h"

#include <llvm-c/DebugInfo.h>

enum { SHORTEST_RUN = 32 };

static bool is_arithmetic(LLVMValueRef ir) {
  if (!lanes_is_plain(LLVMTypeOf(ir)) || lanes_parameter_of(ir) != LANES_NONE)
    return false;
  for (unsigned i = 0; i < lanes_input_count(ir); i++)
    if (!lanes_is_plain(LLVMTypeOf(LLVMGetOperand(ir, i))))
      return false;
  return LLVMIsABinaryOperator(ir) || LLVMIsACastInst(ir) || LLVMIsACmpInst(ir) ||
         LLVMIsASelectInst(ir) || LLVMIsAUnaryOperator(ir) || LANES_CALLS(ir, "fma");
}

/* A shuffle needs all parts of its input, so that must come from before the run. */
static bool can_join(const struct lanes_emitter *emitter, const struct lanes_value *first,
                     const struct lanes_value *value) {
  if (lanes_is_identity(value->ir) || is_arithmetic(value->ir))
    return true;
  if (!lanes_is_plain_shuffle(emitter, value))
    return false;
  const struct lanes_value *input = lanes_value_of(emitter->kernel, LLVMGetOperand(value->ir, 1));
  return !input || input < first || input > value;
}

static void emit_for_part(struct lanes_emitter *emitter, const struct lanes_value *value,
                          unsigned part) {
  LLVMSetCurrentDebugLocation2(emitter->builder, LLVMInstructionGetDebugLoc(value->ir));
  if (value->shape.kind != LANES_VARYING) {
    /* This needs no vector but of other values like itself. */
    if (part == 0)
      lanes_emit_instruction(emitter, value);
  } else if (lanes_is_warp_operation(value->ir)) {
    lanes_emit_shuffle_part(emitter, value, part);
  } else if (!lanes_is_identity(value->ir) && !lanes_is_constant_vector(value)) {
    lanes_emit_arithmetic_part(emitter, value, part);
  }
}

size_t lanes_emit_run(struct lanes_emitter *emitter, const struct lanes_value *first) {
  size_t count = 0;
  while (emitter->is_crowded && can_join(emitter, first, first + count))
    count++;
  if (count < SHORTEST_RUN)
    return 0;
  LANES_EACH_PART(part, emitter) {
    for (size_t i = 0; i < count; i++)
      emit_for_part(emitter, first + i, part);
  }
  return count;
}
