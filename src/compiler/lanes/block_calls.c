/* Calls that the whole block makes together. Such a call ends a region, as a barrier does, and the
 * callee has regions of its own.
 *
 * The callee takes the address of an array for each form of its result, and then for each form of
 * each parameter that it uses. These arrays are laid out as the storage between regions is. */
#include "compiler/lanes/emitter.h"

#include <llvm-c/DebugInfo.h>

static unsigned result_count(const struct lanes_kernel *callee) {
  LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(callee->function));
  if (result == callee->lowering->nothing)
    return 0;
  return callee->result_varies ? callee->parts : 1;
}

LLVMTypeRef lanes_block_function_type(struct lanes_emitter *emitter) {
  const struct ferry_lowering *lowering = emitter->kernel->lowering;
  FERRY_LIST(LLVMTypeRef) types = {0};
  for (unsigned i = 0; i < result_count(emitter->kernel); i++)
    FERRY_PUSH(&types, lowering->pointer);
  LANES_EACH_PARAMETER(value, emitter->kernel) {
    LANES_EACH_FORM(form, emitter, value) { FERRY_PUSH(&types, lowering->pointer); }
  }
  LLVMTypeRef type = LLVMFunctionType(lowering->nothing, types.items, types.count, false);
  free((void *)types.items);
  return type;
}

void lanes_enter_block_function(struct lanes_emitter *emitter) {
  unsigned index = result_count(emitter->kernel);
  LANES_EACH_PARAMETER(value, emitter->kernel) {
    LANES_EACH_FORM(form, emitter, value) {
      lanes_slot_of(emitter, value)->storage[form] = LLVMGetParam(emitter->function, index++);
    }
  }
  for (unsigned i = 0; i < index; i++)
    ferry_attribute_add(emitter->function, i + 1, "noalias");
}

void lanes_emit_block_return(struct lanes_emitter *emitter, LLVMValueRef end) {
  if (result_count(emitter->kernel) && !emitter->kernel->result_varies) {
    LLVMBuildStore(emitter->builder, lanes_scalar(emitter, LLVMGetOperand(end, 0), 0),
                   LLVMGetParam(emitter->function, 0));
    return;
  }
  for (unsigned part = 0; part < result_count(emitter->kernel); part++) {
    LLVMValueRef result = lanes_held(emitter, LLVMGetOperand(end, 0), part);
    LLVMValueRef place = lanes_element(emitter, LLVMTypeOf(result),
                                       LLVMGetParam(emitter->function, part), emitter->gang);
    lanes_store_active(emitter, result, place, part);
  }
}

/* The arguments of a call at this node, which all regions that end there share. */
static const ferry_value_list *arguments_at(struct lanes_emitter *emitter,
                                            const struct lanes_value *call) {
  ferry_value_list *arguments = &emitter->block_arguments[call->node];
  struct lanes_emitter *callee = lanes_emitter_of_callee(emitter, call->ir);
  if (arguments->count)
    return arguments;
  unsigned first_form = callee->kernel->result_varies ? LANES_FIRST_VECTOR : 0;
  for (unsigned i = 0; i < result_count(callee->kernel); i++)
    FERRY_PUSH(arguments, lanes_storage_array(emitter, call, first_form + i));
  LANES_EACH_PARAMETER(value, callee->kernel) {
    LANES_EACH_FORM(form, callee, value) {
      FERRY_PUSH(arguments, lanes_block_memory(emitter, lanes_form_type(callee, value, form),
                                               lanes_storage_count(callee, value), 1));
    }
  }
  return arguments;
}

void lanes_save_arguments(struct lanes_emitter *emitter, const struct lanes_value *call) {
  struct lanes_emitter *callee = lanes_emitter_of_callee(emitter, call->ir);
  const ferry_value_list *arguments = arguments_at(emitter, call);
  size_t index = result_count(callee->kernel);
  LANES_EACH_PARAMETER(value, callee->kernel) {
    LLVMValueRef argument = LLVMGetOperand(call->ir, lanes_parameter_of(value->ir));
    LANES_EACH_FORM(form, callee, value) {
      LLVMValueRef held = lanes_form(emitter, argument, form), place = arguments->items[index++];
      if (lanes_storage_count(callee, value) > 1)
        place = lanes_element(emitter, LLVMTypeOf(held), place, emitter->gang);
      LLVMBuildStore(emitter->builder, held, place);
    }
  }
}

void lanes_emit_block_call(struct lanes_emitter *emitter, const struct lanes_value *call) {
  LLVMValueRef callee = lanes_emitter_of_callee(emitter, call->ir)->function;
  const ferry_value_list *arguments = arguments_at(emitter, call);
  LLVMSetCurrentDebugLocation2(emitter->builder, LLVMInstructionGetDebugLoc(call->ir));
  LLVMBuildCall2(emitter->builder, LLVMGlobalGetValueType(callee), callee, arguments->items,
                 arguments->count, "");
}
