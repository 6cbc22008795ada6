/* Gives each kernel the signature of a ferry_entry. The entry reads the parameters from the
 * argument block and calls the kernel, which is then inlined into it. */
#include "compiler/ir/kernels.h"
#include "compiler/simt/flushing.h"
#include "compiler/simt/lowering.h"
#include "support/named.h"
#include "support/text.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

static LLVMValueRef read_parameter(LLVMBuilderRef builder, LLVMValueRef arguments, LLVMTypeRef type,
                                   struct ferry_kernel_parameter parameter) {
  LLVMValueRef address = ferry_build_offset(builder, arguments, parameter.offset);
  if (parameter.is_address)
    return LLVMBuildPointerCast(builder, address, type, "");
  LLVMValueRef value = LLVMBuildLoad2(builder, type, address, "");
  LLVMSetAlignment(value, parameter.alignment);
  return value;
}

static void add_entry(struct ferry_lowering *lowering, LLVMValueRef kernel) {
  LLVMTypeRef type = LLVMFunctionType(lowering->nothing, &lowering->pointer, 1, false);
  struct ferry_kernel_plan plan = {.name = ferry_strdup(ferry_name_of(kernel))};
  FERRY_AUTO_FREE char *body_name = ferry_format("%s.body", plan.name);
  ferry_rename(kernel, body_name);
  LLVMSetLinkage(kernel, LLVMInternalLinkage);
  plan.function = LLVMAddFunction(lowering->module, plan.name, type);
  ferry_attribute_add(plan.function, 1, "noalias");
  ferry_attribute_add(plan.function, 1, "readonly");
  ferry_attribute_add(plan.function, LLVMAttributeFunctionIndex, "convergent");
  ferry_attribute_add(plan.function, LLVMAttributeFunctionIndex, "nounwind");
  const char *subnormals = ferry_attribute_text(kernel, FERRY_SUBNORMAL_MODE);
  if (subnormals)
    ferry_attribute_set_text(plan.function, FERRY_SUBNORMAL_MODE, subnormals);
  if (ferry_attribute_get(kernel, LLVMAttributeFunctionIndex, "optnone")) {
    ferry_attribute_add(plan.function, LLVMAttributeFunctionIndex, "optnone");
    ferry_attribute_add(plan.function, LLVMAttributeFunctionIndex, "noinline");
  }

  LLVMBuilderRef builder = lowering->builder;
  LLVMPositionBuilderAtEnd(builder,
                           LLVMAppendBasicBlockInContext(lowering->context, plan.function, ""));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  unsigned count = LLVMCountParams(kernel);
  FERRY_AUTO_FREE LLVMValueRef *arguments = ferry_alloc(count + 1, sizeof *arguments);
  struct ferry_kernel_parameter parameter = {0};
  for (unsigned i = 0; i < count; i++) {
    parameter = ferry_kernel_parameter(lowering->gpu_layout, kernel, i, parameter);
    arguments[i] = read_parameter(builder, LLVMGetParam(plan.function, 0),
                                  LLVMTypeOf(LLVMGetParam(kernel, i)), parameter);
  }
  plan.arguments_size = parameter.offset + parameter.size;
  LLVMValueRef call =
      LLVMBuildCall2(builder, LLVMGlobalGetValueType(kernel), kernel, arguments, count, "");
  ferry_attribute_add(call, LLVMAttributeFunctionIndex, "alwaysinline");
  LLVMBuildRetVoid(builder);
  FERRY_PUSH(&lowering->kernels, plan);
}

ferry_status ferry_lower_kernel_entries(struct ferry_lowering *lowering) {
  FERRY_EACH_FUNCTION (function, lowering->module)
    if (!LLVMIsDeclaration(function) && ferry_value_is_kernel(function))
      add_entry(lowering, function);
  FERRY_SORT_BY_NAME(lowering->kernels.items, lowering->kernels.count);
  return NULL;
}

/* The call has no source location, so the inlined code keeps the scopes that it had. The entry then
 * takes over the kernel's debug information, unless the kernel lives on. */
ferry_status ferry_lower_inline_kernels(struct ferry_lowering *lowering) {
  size_t count = lowering->kernels.count;
  FERRY_AUTO_FREE LLVMMetadataRef *scopes = ferry_alloc(count + 1, sizeof *scopes);
  for (size_t i = 0; i < count; i++) {
    LLVMBasicBlockRef block = LLVMGetEntryBasicBlock(lowering->kernels.items[i].function);
    LLVMValueRef call = LLVMGetPreviousInstruction(LLVMGetLastInstruction(block));
    scopes[i] = LLVMGetSubprogram(ferry_callee_of(call));
  }
  FERRY_TRY(ferry_module_run(lowering->module, NULL, "always-inline,globaldce"));
  for (size_t i = 0; i < count; i++) {
    const struct ferry_kernel_plan *kernel = &lowering->kernels.items[i];
    FERRY_AUTO_FREE char *body_name = ferry_format("%s.body", kernel->name);
    if (scopes[i] && !LLVMGetNamedFunction(lowering->module, body_name))
      LLVMSetSubprogram(kernel->function, scopes[i]);
  }
  return NULL;
}
