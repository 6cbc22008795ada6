/* Brings a kernel into the form that the analyses expect. */
#include "compiler/fibers/passes.h"
#include "compiler/lanes/program.h"

#include <stdlib.h>

static void split_before(LLVMBuilderRef builder, LLVMValueRef instruction) {
  ferry_builder_split(builder, instruction);
  LLVMBuildBr(builder, LLVMGetInstructionParent(instruction));
}

static void replace_exit(LLVMBuilderRef builder, LLVMValueRef call) {
  LLVMContextRef context = LLVMGetBuilderContext(builder);
  LLVMBasicBlockRef block = LLVMGetInstructionParent(call);
  LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(LLVMGetBasicBlockParent(block)));
  LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(block));
  LLVMInstructionEraseFromParent(call);
  LLVMPositionBuilderAtEnd(builder, block);
  bool is_void = LLVMGetTypeKind(type) == LLVMVoidTypeKind;
  LLVMValueRef end = LLVMBuildRet(builder, is_void ? NULL : LLVMGetPoison(type));
  LLVMSetMetadata(end, ferry_metadata_kind(end, LANES_EXIT_KIND),
                  LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, NULL, 0)));
}

/* Copies and fills of a few words become loads and stores, which have vector forms. */
static void expand_short_copy(LLVMBuilderRef builder, LLVMValueRef call) {
  enum { MAX_BYTES = 128 };
  bool fills = LANES_CALLS(call, "memset");
  LLVMValueRef to = LLVMGetOperand(call, 0), from = LLVMGetOperand(call, 1);
  int64_t size, byte = 0;
  if (!lanes_constant(LLVMGetOperand(call, 2), &size) || size < 0 || size > MAX_BYTES || size % 4 ||
      (fills && !lanes_constant(from, &byte)))
    return;
  LLVMTypeRef word = LLVMInt32TypeInContext(LLVMGetTypeContext(LLVMTypeOf(call)));
  LLVMPositionBuilderBefore(builder, call);
  for (int64_t i = 0; i < size / 4; i++) {
    LLVMValueRef index = LLVMConstInt(word, i, false);
    LLVMValueRef value = LLVMConstInt(word, (uint8_t)byte * 0x01010101u, false);
    if (!fills) {
      value = LLVMBuildLoad2(builder, word, LLVMBuildGEP2(builder, word, from, &index, 1, ""), "");
      LLVMSetAlignment(value, 1);
    }
    LLVMValueRef place = LLVMBuildGEP2(builder, word, to, &index, 1, "");
    LLVMSetAlignment(LLVMBuildStore(builder, value, place), 1);
  }
  LLVMInstructionEraseFromParent(call);
}

static void rewrite_call(LLVMBuilderRef builder, LLVMValueRef call) {
  if (lanes_is_barrier(call) || lanes_vector_callee(call)) {
    split_before(builder, call);
    split_before(builder, LLVMGetNextInstruction(call));
  } else if (ferry_simt_op_of(call) == FERRY_SIMT_EXIT) {
    replace_exit(builder, call);
  } else if (LANES_CALLS(call, "lifetime", "assume", "experimental.noalias.scope.decl")) {
    LLVMInstructionEraseFromParent(call);
  } else if (LANES_CALLS(call, "memcpy", "memset")) {
    expand_short_copy(builder, call);
  }
}

/* LLVM makes `(t >> 1) & ~15` of `t / 32 * 16`. With the mask first, each step is the same in all
 * lanes of a warp. */
static void mask_before_shifting(LLVMBuilderRef builder, LLVMValueRef ir) {
  int64_t mask, amount;
  if (LLVMGetInstructionOpcode(ir) != LLVMAnd || !lanes_constant(LLVMGetOperand(ir, 1), &mask) ||
      mask & 1)
    return;
  LLVMValueRef shift = LLVMIsAInstruction(LLVMGetOperand(ir, 0));
  if (!shift || LLVMGetInstructionOpcode(shift) != LLVMLShr ||
      !lanes_constant(LLVMGetOperand(shift, 1), &amount))
    return;
  ferry_builder_place(builder, ir);
  LLVMValueRef kept = lanes_number(LLVMTypeOf(ir), (uint64_t)mask << (amount & 63));
  kept = LLVMBuildAnd(builder, LLVMGetOperand(shift, 0), kept, "");
  ferry_replace(ir, LLVMBuildLShr(builder, kept, LLVMGetOperand(shift, 1), ""));
}

static const char *refuse(LLVMValueRef instruction) {
  LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
  if (LLVMIsAIndirectBrInst(instruction) || LLVMIsAInvokeInst(instruction))
    return "it has a computed goto or an exception handler";
  if (LLVMIsAAllocaInst(instruction) &&
      (!LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)) || LLVMGetPreviousBasicBlock(block)))
    return "it has an array of variable size";
  return NULL;
}

/* The call for the thread id that all callers pass as this parameter, or null. */
static LLVMValueRef id_passed_as(LLVMValueRef function, unsigned index) {
  LLVMValueRef id = NULL;
  FERRY_EACH_USE (use, function) {
    LLVMValueRef call = LLVMGetUser(use);
    if (ferry_callee_of(call) != function ||
        LLVMGetOperandUse(call, LLVMGetNumOperands(call) - 1) != use ||
        index >= LLVMGetNumArgOperands(call))
      return NULL;
    LLVMValueRef argument = LLVMGetOperand(call, index);
    if (argument == LLVMGetParam(function, index))
      continue;
    if (ferry_simt_op_of(argument) != FERRY_SIMT_THREAD_ID ||
        (id && LLVMGetOperand(id, 0) != LLVMGetOperand(argument, 0)))
      return NULL;
    id = argument;
  }
  return id;
}

/* Much more is known about a thread id than about a parameter. */
static void recover_thread_ids(LLVMValueRef function, LLVMBuilderRef builder) {
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    LLVMValueRef id = id_passed_as(function, i);
    if (!id)
      continue;
    LLVMValueRef axis = LLVMGetOperand(id, 0);
    ferry_position_at_entry(builder, function);
    LLVMReplaceAllUsesWith(LLVMGetParam(function, i),
                           ferry_simt_call(builder, FERRY_SIMT_THREAD_ID, &axis));
  }
}

/* Gives each parameter an instruction that stands for it, and makes the copies that `byval` asks
 * for. */
static void name_parameters(const struct lanes_kernel *kernel, LLVMBuilderRef builder) {
  for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++) {
    LLVMValueRef parameter = LLVMGetParam(kernel->function, i);
    ferry_position_at_entry(builder, kernel->function);
    LLVMAttributeRef by_value = ferry_attribute_get(kernel->function, i + 1, "byval");
    LLVMTypeRef type = by_value ? LLVMGetTypeAttributeValue(by_value) : NULL;
    LLVMValueRef copy = type ? LLVMBuildAlloca(builder, type, "") : NULL;
    LLVMValueRef named = LLVMBuildFreeze(builder, parameter, "");
    LLVMReplaceAllUsesWith(parameter, copy ?: named);
    LLVMSetOperand(named, 0, parameter);
    if (!copy)
      continue;
    LLVMAttributeRef aligned = ferry_attribute_get(kernel->function, i + 1, "align");
    if (aligned)
      LLVMSetAlignment(copy, LLVMGetEnumAttributeValue(aligned));
    uint64_t size = LLVMABISizeOfType(kernel->layout, type);
    LLVMBuildMemCpy(builder, copy, 1, named, 1, LLVMConstInt(kernel->lowering->i64, size, false));
  }
}

/* If a gang is split, the side that is furthest behind goes first in an operation without a mask.
 * Going round a loop would look like falling behind, so the sides first meet at its latch. */
static void meet_at_latches(const struct lanes_kernel *kernel, LLVMBuilderRef builder) {
  FERRY_AUTO_FREE bool *converges = ferry_alloc(kernel->node_count, sizeof *converges);
  for (const struct lanes_value *value = kernel->values;
       value < kernel->values + kernel->value_count; value++) {
    if (!lanes_converges(value->ir) && !lanes_vector_callee(value->ir))
      continue;
    for (int loop = kernel->nodes[value->node].loop; loop != LANES_NONE && !converges[loop];
         loop = kernel->nodes[loop].outer) {
      converges[loop] = true;
      LLVMBasicBlockRef latch = kernel->nodes[kernel->nodes[loop].latch].block;
      ferry_builder_place(builder, LLVMGetBasicBlockTerminator(latch));
      LLVMValueRef no_mask = LLVMConstNull(kernel->lowering->i64);
      ferry_simt_call(builder, FERRY_SIMT_WARP_SYNC, &no_mask);
    }
  }
}

static const char *prepare_function(struct lanes_kernel *kernel) {
  LLVMValueRef function = kernel->function;
  LLVMBuilderRef builder = kernel->lowering->builder;
  LLVMTargetMachineRef machine = kernel->lowering->machine;
  ferry_function_run(function, machine,
                     "mem2reg,scalarizer<load-store>,lower-switch,unreachableblockelim");
  FERRY_EACH_INSTRUCTION (instruction, function) {
    const char *problem = refuse(instruction);
    if (problem)
      return problem;
    mask_before_shifting(builder, instruction);
  }
  if (kernel->is_called) {
    recover_thread_ids(function, builder);
    name_parameters(kernel, builder);
  }
  ferry_fibers_keep_in_step_in(function);
  ferry_value_list calls = {0};
  FERRY_EACH_INSTRUCTION (instruction, function)
    if (LLVMIsACallInst(instruction))
      FERRY_PUSH(&calls, instruction);
  for (size_t i = 0; i < calls.count; i++)
    rewrite_call(builder, calls.items[i]);
  free((void *)calls.items);
  ferry_function_run(function, machine, "dce,fix-irreducible,loop-simplify,lcssa");
  const char *problem = lanes_kernel_index(kernel);
  if (!problem)
    meet_at_latches(kernel, builder);
  return problem;
}

const char *lanes_prepare(struct lanes_program *program) {
  const char *problem = NULL;
  for (size_t i = 0; i < program->count && !problem; i++)
    problem = prepare_function(&program->kernels[i]);
  return problem;
}
