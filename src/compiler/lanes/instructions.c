/* Questions about single instructions. */
#include "compiler/lanes/kernel.h"
#include "support/text.h"

#include <string.h>

bool lanes_is_barrier(LLVMValueRef instruction) {
  enum ferry_simt_op op = ferry_simt_op_of(instruction);
  return op == FERRY_SIMT_BARRIER || op == FERRY_SIMT_BARRIER_COUNT;
}

bool lanes_is_warp_operation(LLVMValueRef instruction) {
  enum ferry_simt_op op = ferry_simt_op_of(instruction);
  return op >= FERRY_SIMT_WARP_SYNC && op <= FERRY_SIMT_REDUCE;
}

bool lanes_is_named_barrier(LLVMValueRef instruction) {
  enum ferry_simt_op op = ferry_simt_op_of(instruction);
  return op == FERRY_SIMT_BARRIER_NAMED || op == FERRY_SIMT_BARRIER_NAMED_COUNT;
}

bool lanes_converges(LLVMValueRef instruction) {
  return lanes_is_warp_operation(instruction) && LLVMIsNull(LLVMGetOperand(instruction, 0));
}

unsigned lanes_waits_of(LLVMValueRef instruction) {
  if (ferry_simt_op_of(instruction) != FERRY_SIMT_WAIT)
    return 0;
  return LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 0));
}

LLVMValueRef lanes_vector_callee(LLVMValueRef instruction) {
  LLVMValueRef callee = ferry_callee_of(instruction);
  bool has_form = callee && ferry_attribute_text(callee, LANES_VECTOR_FORM_KEY);
  return has_form && !lanes_routine_callee(instruction) ? callee : NULL;
}

LLVMValueRef lanes_routine_callee(LLVMValueRef instruction) {
  LLVMValueRef callee = ferry_callee_of(instruction);
  return callee && ferry_attribute_text(callee, LANES_ROUTINE_KEY) ? callee : NULL;
}

int lanes_parameter_of(LLVMValueRef instruction) {
  if (!LLVMIsAFreezeInst(instruction) || !LLVMIsAArgument(LLVMGetOperand(instruction, 0)))
    return LANES_NONE;
  LLVMValueRef function = ferry_function_of(instruction);
  if (!ferry_attribute_text(function, LANES_VECTOR_FORM_KEY))
    return LANES_NONE;
  int index = 0;
  while (LLVMGetParam(function, index) != LLVMGetOperand(instruction, 0))
    index++;
  return index;
}

bool lanes_is_identity(LLVMValueRef instruction) {
  return LLVMIsAAllocaInst(instruction) || ferry_simt_op_of(instruction) == FERRY_SIMT_THREAD_ID;
}

static bool is_pure_call(LLVMValueRef call) {
  enum ferry_simt_op op = ferry_simt_op_of(call);
  if (op)
    return op <= FERRY_SIMT_IS_PRIVATE;
  LLVMValueRef callee = LLVMGetCalledValue(call);
  if (!LLVMIsAFunction(callee) || !LLVMGetIntrinsicID(callee))
    return false;
  LLVMAttributeRef memory = ferry_attribute_get(callee, LLVMAttributeFunctionIndex, "memory");
  return memory && LLVMGetEnumAttributeValue(memory) == 0;
}

bool lanes_is_pure(LLVMValueRef instruction) {
  if (LLVMIsACallInst(instruction))
    return is_pure_call(instruction);
  return !ferry_pointer_of(instruction) && !LLVMIsAFenceInst(instruction) &&
         !LLVMIsAAllocaInst(instruction) && !LLVMIsAVAArgInst(instruction);
}

bool lanes_is_ordered(LLVMValueRef instruction) {
  if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
    return LLVMGetVolatile(instruction) ||
           LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
  return ferry_pointer_of(instruction) != NULL;
}

bool lanes_calls(LLVMValueRef instruction, const char *const *null_terminated) {
  if (!LLVMIsAIntrinsicInst(instruction))
    return false;
  const char *name = ferry_name_of(LLVMGetCalledValue(instruction)) + strlen("llvm.");
  for (; *null_terminated; null_terminated++) {
    const char *rest = ferry_after_prefix(name, *null_terminated);
    if (rest && (*rest == '.' || !*rest))
      return true;
  }
  return false;
}

LLVMValueRef lanes_base_of(LLVMValueRef pointer) {
  while (LLVMIsAGetElementPtrInst(pointer))
    pointer = LLVMGetOperand(pointer, 0);
  return pointer;
}

bool lanes_add_offset(LLVMTargetDataRef layout, LLVMValueRef pointer, int64_t *offset) {
  int64_t index, unused = 0;
  if (!LLVMIsAGetElementPtrInst(pointer) || lanes_input_count(pointer) != 2 ||
      !lanes_constant(LLVMGetOperand(pointer, 1), &index))
    return false;
  *offset += index * ferry_index_scale(layout, pointer, 1, &unused);
  return true;
}

bool lanes_is_private(LLVMValueRef pointer) { return LLVMIsAAllocaInst(lanes_base_of(pointer)); }

bool lanes_is_plain(LLVMTypeRef type) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  return kind == LLVMIntegerTypeKind || kind == LLVMPointerTypeKind || kind == LLVMFloatTypeKind ||
         kind == LLVMDoubleTypeKind || kind == LLVMHalfTypeKind || kind == LLVMBFloatTypeKind;
}

unsigned lanes_input_count(LLVMValueRef instruction) {
  return LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction)
                                      : (unsigned)LLVMGetNumOperands(instruction);
}

unsigned lanes_bits(LLVMTypeRef type) {
  if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
    return 64;
  return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
}

LLVMValueRef lanes_number(LLVMTypeRef type, int64_t number) {
  if (LLVMGetTypeKind(type) != LLVMVectorTypeKind) {
    unsigned bits = LLVMGetIntTypeWidth(type);
    return bits >= 64 ? LLVMConstInt(type, number, true)
                      : LLVMConstInt(type, number & ((1ull << bits) - 1), false);
  }
  LLVMValueRef elements[64];
  for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
    elements[i] = lanes_number(LLVMGetElementType(type), number);
  return LLVMConstVector(elements, LLVMGetVectorSize(type));
}

bool lanes_constant(LLVMValueRef value, int64_t *out_number) {
  unsigned bits = lanes_bits(LLVMTypeOf(value));
  if (!LLVMIsAConstantInt(value) || bits == 0 || bits > 64)
    return false;
  *out_number = LLVMConstIntGetSExtValue(value);
  return true;
}

uint64_t lanes_private_size(LLVMTargetDataRef layout, LLVMValueRef alloca) {
  uint64_t size = ferry_alloca_size(layout, alloca);
  return ferry_round_up(FERRY_MAX(size, 1), LLVMGetAlignment(alloca));
}
