/* A matrix instruction shuffles each register many times, and unpacks every copy into floats. This
 * unpacks the register once, and shuffles the floats. That takes more shuffles, which are cheap in
 * vector code but not on fibers. */
#include "compiler/lanes/program.h"

enum { VALUE = 1, FEW_SHUFFLES = 4, MAX_STEPS = 6 };

/* Each of these gives 0 for 0, which is what a shuffle gives for a lane that takes no part. */
static bool is_unpacking_step(LLVMValueRef ir) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(ir);
  if (!lanes_is_plain(LLVMTypeOf(ir)))
    return false;
  if (opcode == LLVMLShr || opcode == LLVMShl || opcode == LLVMAnd)
    return LLVMIsAConstantInt(LLVMGetOperand(ir, 1)) != NULL;
  return opcode == LLVMTrunc || opcode == LLVMZExt || opcode == LLVMBitCast || opcode == LLVMFPExt;
}

static bool is_often_shuffled(LLVMValueRef value) {
  unsigned count = 0;
  if (!LLVMIsAInstruction(value))
    return false;
  FERRY_EACH_USE (use, value)
    count += ferry_simt_op_of(LLVMGetUser(use)) == FERRY_SIMT_SHUFFLE;
  return count >= FEW_SHUFFLES;
}

/* The shuffle that `ir` is unpacked from in at least one real step, or null. */
static LLVMValueRef source_of(LLVMValueRef ir) {
  for (unsigned steps = 0; steps <= MAX_STEPS && LLVMIsAInstruction(ir); steps++) {
    if (ferry_simt_op_of(ir) == FERRY_SIMT_SHUFFLE)
      return steps > 1 && is_often_shuffled(LLVMGetOperand(ir, VALUE)) ? ir : NULL;
    if (!is_unpacking_step(ir))
      break;
    ir = LLVMGetOperand(ir, 0);
  }
  return NULL;
}

/* Copies the steps from `shuffle` to `ir`, and applies them to the shuffle's input. */
static LLVMValueRef unpack_input(LLVMBuilderRef builder, LLVMValueRef ir, LLVMValueRef shuffle) {
  if (ir == shuffle)
    return LLVMGetOperand(shuffle, VALUE);
  LLVMValueRef input = unpack_input(builder, LLVMGetOperand(ir, 0), shuffle);
  LLVMOpcode opcode = LLVMGetInstructionOpcode(ir);
  return LLVMIsACastInst(ir) ? LLVMBuildCast(builder, opcode, input, LLVMTypeOf(ir), "")
                             : LLVMBuildBinOp(builder, opcode, input, LLVMGetOperand(ir, 1), "");
}

static bool has_uses(LLVMValueRef ir) {
  FERRY_EACH_USE (use, ir)
    if (!is_unpacking_step(LLVMGetUser(use)) || has_uses(LLVMGetUser(use)))
      return true;
  return false;
}

static void unpack_in(const struct lanes_kernel *kernel) {
  LLVMBuilderRef builder = kernel->lowering->builder;
  ferry_value_list shuffles = {0};
  FERRY_EACH_INSTRUCTION (ir, kernel->function) {
    LLVMValueRef shuffle =
        LLVMGetTypeKind(LLVMTypeOf(ir)) == LLVMFloatTypeKind ? source_of(ir) : NULL;
    if (!shuffle)
      continue;
    ferry_builder_place(builder, shuffle);
    LLVMValueRef bits =
        LLVMBuildBitCast(builder, unpack_input(builder, ir, shuffle), LLVMTypeOf(shuffle), "");
    LLVMValueRef inputs[] = {LLVMGetOperand(shuffle, 0), bits, LLVMGetOperand(shuffle, 2)};
    bits = ferry_simt_call(builder, FERRY_SIMT_SHUFFLE, inputs);
    ferry_replace(ir, LLVMBuildBitCast(builder, bits, LLVMTypeOf(ir), ""));
    if (!has_uses(shuffle))
      FERRY_PUSH(&shuffles, shuffle);
  }
  for (size_t i = 0; i < shuffles.count; i++)
    ferry_replace(shuffles.items[i], LLVMConstNull(LLVMTypeOf(shuffles.items[i])));
  if (shuffles.count)
    ferry_function_run(kernel->function, kernel->lowering->machine, "early-cse");
  free((void *)shuffles.items);
}

const char *lanes_unpack_before_shuffles(struct lanes_program *program) {
  for (size_t i = 0; i < program->count; i++)
    unpack_in(&program->kernels[i]);
  return NULL;
}
