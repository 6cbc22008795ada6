/* The intrinsics that ask which memory a pointer is in. Most can be answered from the variable or
 * kernel parameter that the pointer comes from. Left to run time, each would be a branch at which
 * the lanes might part, and libcu++ has two in each memcpy_async. */
#include "compiler/simt/intrinsics.h"
#include "support/table.h"

enum { IN_GLOBAL = 1 << 0, IN_SHARED = 1 << 1, IN_PRIVATE = 1 << 2, ANYWHERE = (1 << 3) - 1 };

/* Past this many values, the answer is left to run time. */
enum { SEARCH_LIMIT = 256 };

static LLVMOpcode opcode_of(LLVMValueRef value) {
  if (LLVMIsAInstruction(value))
    return LLVMGetInstructionOpcode(value);
  return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : 0;
}

static bool is_given_by_host(LLVMValueRef value) {
  if (!LLVMIsAArgument(value) || !ferry_value_is_kernel(LLVMGetParamParent(value)))
    return false;
  /* The address of a parameter itself is in neither memory on a GPU. */
  LLVMValueRef kernel = LLVMGetParamParent(value);
  unsigned index = 0;
  while (LLVMGetParam(kernel, index) != value)
    index++;
  return !ferry_attribute_get(kernel, index + 1, "byval") &&
         !ferry_attribute_get(kernel, index + 1, "byref");
}

static unsigned possible_places(LLVMValueRef pointer, struct ferry_table *seen) {
  if (ferry_table_get(seen, (void *)&pointer, sizeof pointer))
    return 0;
  if (seen->count == SEARCH_LIMIT)
    return ANYWHERE;
  ferry_table_put(seen, (void *)&pointer, sizeof pointer, pointer);
  LLVMOpcode opcode = opcode_of(pointer);
  if (opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast)
    return possible_places(LLVMGetOperand(pointer, 0), seen);
  if (opcode == LLVMPHI || opcode == LLVMSelect) {
    unsigned places = 0;
    for (int i = opcode == LLVMSelect; i < LLVMGetNumOperands(pointer); i++)
      places |= possible_places(LLVMGetOperand(pointer, i), seen);
    return places;
  }
  if (opcode == LLVMAlloca)
    return IN_PRIVATE;
  if (LLVMIsAGlobalVariable(pointer))
    return ferry_value_space(pointer) == FERRY_SHARED_SPACE ? IN_SHARED : IN_GLOBAL;
  return is_given_by_host(pointer) ? IN_GLOBAL : ANYWHERE;
}

/* Null if only run time can tell. */
static LLVMValueRef known_answer(const struct ferry_intrinsic *in, unsigned place) {
  struct ferry_table seen = {0};
  unsigned places = possible_places(in->operands[0], &seen);
  ferry_table_free(&seen);
  bool is_known = places == place || !(places & place);
  return is_known ? LLVMConstInt(in->lowering->i1, places == place, false) : NULL;
}

LLVMValueRef ferry_rule_is_shared(const struct ferry_intrinsic *in) {
  LLVMValueRef answer = known_answer(in, IN_SHARED);
  if (answer)
    return answer;
  LLVMValueRef base = ferry_simt_call(in->builder, FERRY_SIMT_SHARED_BASE, NULL);
  LLVMValueRef offset = LLVMBuildPtrDiff2(in->builder, in->lowering->i8, in->operands[0], base, "");
  return LLVMBuildICmp(in->builder, LLVMIntULT, offset, ferry_long(in, FERRY_SHARED_LIMIT), "");
}

LLVMValueRef ferry_rule_is_private(const struct ferry_intrinsic *in) {
  return known_answer(in, IN_PRIVATE)
             ?: ferry_simt_call(in->builder, FERRY_SIMT_IS_PRIVATE,
                                (LLVMValueRef[]){in->operands[0]});
}
