/* Gives the bodies of all parallel regions one signature, so that the runtime can call them. */
#include "compiler/openmp/graph.h"
#include "compiler/openmp/openmp.h"

struct wrapping {
  LLVMModuleRef module;
  LLVMBuilderRef builder;
  struct ferry_table done; /* a body, or a choice between bodies, to what replaces it */
};

/* An outlined body has a parameter for each captured variable, and C cannot make a call of any
 * length. The wrapper takes them as the array that the runtime is given. */
static LLVMValueRef build_wrapper(struct wrapping *wrapping, LLVMValueRef body) {
  LLVMContextRef context = LLVMGetModuleContext(wrapping->module);
  LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0);
  LLVMTypeRef parameters[] = {pointer, pointer, pointer};
  FERRY_AUTO_FREE char *name = ferry_format("%s_spread", ferry_name_of(body));
  LLVMValueRef wrapper = LLVMAddFunction(
      wrapping->module, name, LLVMFunctionType(LLVMVoidTypeInContext(context), parameters, 3, 0));
  LLVMSetLinkage(wrapper, LLVMInternalLinkage);
  unsigned attribute_count = LLVMGetAttributeCountAtIndex(body, LLVMAttributeFunctionIndex);
  FERRY_AUTO_FREE LLVMAttributeRef *attributes =
      ferry_alloc(attribute_count + 1, sizeof(LLVMAttributeRef));
  LLVMGetAttributesAtIndex(body, LLVMAttributeFunctionIndex, attributes);
  for (unsigned i = 0; i < attribute_count; i++)
    if (LLVMIsStringAttribute(attributes[i]))
      LLVMAddAttributeAtIndex(wrapper, LLVMAttributeFunctionIndex, attributes[i]);
  ferry_attribute_add(wrapper, LLVMAttributeFunctionIndex, "convergent");
  ferry_attribute_add(wrapper, LLVMAttributeFunctionIndex, "nounwind");
  ferry_attribute_add(wrapper, LLVMAttributeFunctionIndex, "alwaysinline");

  LLVMBuilderRef builder = wrapping->builder;
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, wrapper, ""));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  unsigned count = LLVMCountParams(body);
  FERRY_AUTO_FREE LLVMValueRef *arguments = ferry_alloc(count, sizeof(LLVMValueRef));
  for (unsigned i = 0; i < count; i++) {
    if (i < 2) {
      arguments[i] = LLVMGetParam(wrapper, i);
      continue;
    }
    LLVMValueRef index = LLVMConstInt(LLVMInt64TypeInContext(context), i - 2, 0);
    LLVMValueRef slot = LLVMBuildGEP2(builder, pointer, LLVMGetParam(wrapper, 2), &index, 1, "");
    arguments[i] = LLVMBuildLoad2(builder, LLVMTypeOf(LLVMGetParam(body, i)), slot, "");
  }
  LLVMValueRef call =
      LLVMBuildCall2(builder, LLVMGlobalGetValueType(body), body, arguments, count, "");
  LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(body));
  LLVMBuildRetVoid(builder);
  return wrapper;
}

/* The optimiser may have merged two regions' calls into one that chooses a body. */
static ferry_status wrap_operand(struct wrapping *wrapping, LLVMValueRef user, unsigned index) {
  LLVMValueRef body = LLVMGetOperand(user, index);
  LLVMValueRef replacement = ferry_table_get(&wrapping->done, (void *)&body, sizeof body);
  if (!replacement) {
    if (!LLVMIsAFunction(body) && !LLVMIsASelectInst(body) && !LLVMIsAPHINode(body))
      return ferry_fail(FERRY_UNSUPPORTED, "%s: cannot tell which parallel region a call starts",
                        ferry_name_of(ferry_function_of(user)));
    replacement = LLVMIsAFunction(body) ? build_wrapper(wrapping, body) : body;
    ferry_table_put(&wrapping->done, (void *)&body, sizeof body, replacement);
    if (replacement == body)
      for (int i = LLVMIsASelectInst(body) ? 1 : 0; i < LLVMGetNumOperands(body); i++)
        FERRY_TRY(wrap_operand(wrapping, body, i));
  }
  LLVMSetOperand(user, index, replacement);
  return NULL;
}

ferry_status ferry_openmp_wrap_parallel_bodies(struct ferry_device_link *link) {
  LLVMValueRef parallel = LLVMGetNamedFunction(link->module, FERRY_OPENMP_PARALLEL);
  if (!parallel)
    return NULL;
  struct wrapping wrapping = {.module = link->module, .builder = link->builder};
  ferry_status status = NULL;
  for (LLVMUseRef use = LLVMGetFirstUse(parallel); use && !status; use = LLVMGetNextUse(use))
    if (LLVMIsACallInst(LLVMGetUser(use)))
      status = wrap_operand(&wrapping, LLVMGetUser(use), FERRY_PARALLEL_BODY);
  ferry_table_free(&wrapping.done);
  return status;
}
