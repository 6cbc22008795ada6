/* Follows a pointer back to where it was made, to learn which memory it may point into. */
#include "compiler/native/native.h"

#include <stdlib.h>

enum { ANYWHERE = FERRY_AREA_STACK | FERRY_AREA_SHARED | FERRY_AREA_GLOBAL };
/* The search gives up after this many values, so that its cost does not grow with the function. */
enum { MAX_VISITS = 64 };

static bool is_kernel_parameter(LLVMValueRef value) {
  return LLVMIsAArgument(value) && ferry_value_is_kernel(LLVMGetParamParent(value));
}

/* A kernel's struct parameter is a copy, which goes on the stack if its address is needed. */
static bool is_copied_parameter(LLVMValueRef parameter) {
  LLVMValueRef function = LLVMGetParamParent(parameter);
  unsigned index = 0;
  while (LLVMGetParam(function, index) != parameter)
    index++;
  return ferry_attribute_get(function, index + 1, "byval") != NULL;
}

/* The value that `pointer` is an offset from or a cast of, or null. */
static LLVMValueRef base_of(LLVMValueRef pointer) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(pointer);
  if (LLVMIsAConstantExpr(pointer))
    opcode = LLVMGetConstOpcode(pointer);
  bool derived = opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast;
  return derived ? LLVMGetOperand(pointer, 0) : NULL;
}

static void visit(ferry_value_list *found, LLVMValueRef value) {
  for (size_t i = 0; i < found->count; i++)
    if (found->items[i] == value)
      return;
  FERRY_PUSH(found, value);
}

/* Gives the area of `pointer`, or 0 after adding the values that it comes from to `found`. */
static unsigned step_back(LLVMValueRef pointer, ferry_value_list *found) {
  unsigned space = ferry_value_space(pointer);
  if (space == FERRY_PRIVATE_SPACE || LLVMIsAAllocaInst(pointer))
    return FERRY_AREA_STACK;
  if (space == FERRY_SHARED_SPACE)
    return FERRY_AREA_SHARED;
  if (space != 0 || LLVMIsAGlobalVariable(pointer))
    return FERRY_AREA_GLOBAL;
  if (is_kernel_parameter(pointer))
    return is_copied_parameter(pointer) ? ANYWHERE : FERRY_AREA_GLOBAL;

  if (base_of(pointer)) {
    visit(found, base_of(pointer));
  } else if (LLVMIsASelectInst(pointer)) {
    visit(found, LLVMGetOperand(pointer, 1));
    visit(found, LLVMGetOperand(pointer, 2));
  } else if (LLVMIsAPHINode(pointer) && LLVMCountIncoming(pointer) < MAX_VISITS) {
    for (unsigned i = 0; i < LLVMCountIncoming(pointer); i++)
      visit(found, LLVMGetIncomingValue(pointer, i));
  } else {
    return ANYWHERE;
  }
  return 0;
}

unsigned ferry_native_areas_of(LLVMValueRef pointer) {
  ferry_value_list found = {0};
  visit(&found, pointer);
  unsigned areas = 0;
  for (size_t i = 0; i < found.count && areas != ANYWHERE; i++)
    areas |= i < MAX_VISITS ? step_back(found.items[i], &found) : ANYWHERE;
  free((void *)found.items);
  return areas;
}
