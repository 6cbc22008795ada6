/* Gives each kernel the signature of a ferry_entry. The entry reads the parameters from the
 * argument block and calls the kernel, which is then inlined into it. */
#include "compiler/simt/lowering.h"
#include "support/text.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_THREAD_LIMIT = 1024 };

/* The numbers in an attribute such as "128,2". */
static struct ferry_strings attribute_numbers(LLVMValueRef function, const char *key) {
  struct ferry_strings numbers = {0};
  ferry_strings_split(&numbers, ferry_attribute_text(function, key) ?: "", ",");
  return numbers;
}

static uint32_t launch_bound(LLVMValueRef kernel) {
  struct ferry_strings sizes = attribute_numbers(kernel, "nvvm.maxntid");
  struct ferry_strings range = attribute_numbers(kernel, "amdgpu-flat-work-group-size");
  uint64_t bound = sizes.count ? 1 : range.count == 2 ? strtoul(range.items[1], NULL, 10) : 0;
  for (size_t i = 0; i < sizes.count; i++)
    bound *= strtoul(sizes.items[i], NULL, 10);
  ferry_strings_free(&sizes);
  ferry_strings_free(&range);
  return bound && bound < BLOCK_THREAD_LIMIT ? bound : BLOCK_THREAD_LIMIT;
}

static LLVMValueRef read_parameter(struct ferry_lowering *lowering, struct ferry_kernel_plan *plan,
                                   LLVMValueRef kernel, unsigned index, size_t *end) {
  LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel, index));
  LLVMAttributeRef indirect = ferry_attribute_get(kernel, index + 1, "byval");
  if (!indirect)
    indirect = ferry_attribute_get(kernel, index + 1, "byref");
  LLVMTypeRef stored = indirect ? LLVMGetTypeAttributeValue(indirect) : type;
  LLVMAttributeRef aligned = indirect ? ferry_attribute_get(kernel, index + 1, "align") : NULL;
  unsigned alignment = aligned ? LLVMGetEnumAttributeValue(aligned)
                               : LLVMABIAlignmentOfType(lowering->gpu_layout, stored);
  size_t offset = ferry_round_up(*end, alignment);
  size_t size = LLVMABISizeOfType(lowering->gpu_layout, stored);
  *end = offset + size;
  FERRY_PUSH(&plan->parameters, offset);
  FERRY_PUSH(&plan->parameters, size);

  LLVMBuilderRef builder = lowering->builder;
  LLVMValueRef address = ferry_build_offset(builder, LLVMGetParam(plan->function, 0), offset);
  if (indirect)
    return LLVMBuildPointerCast(builder, address, type, "");
  LLVMValueRef value = LLVMBuildLoad2(builder, type, address, "");
  LLVMSetAlignment(value, alignment);
  return value;
}

static void add_entry(struct ferry_lowering *lowering, LLVMValueRef kernel) {
  LLVMTypeRef type = LLVMFunctionType(lowering->nothing, &lowering->pointer, 1, false);
  struct ferry_kernel_plan plan = {.name = ferry_strdup(ferry_name_of(kernel)),
                                   .max_threads = launch_bound(kernel)};
  FERRY_AUTO_FREE char *body_name = ferry_format("%s.body", plan.name);
  ferry_rename(kernel, body_name);
  LLVMSetLinkage(kernel, LLVMInternalLinkage);
  plan.function = LLVMAddFunction(lowering->module, plan.name, type);
  ferry_attribute_add(plan.function, 1, "noalias");
  ferry_attribute_add(plan.function, 1, "readonly");
  ferry_attribute_add(plan.function, LLVMAttributeFunctionIndex, "convergent");
  ferry_attribute_add(plan.function, LLVMAttributeFunctionIndex, "nounwind");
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
  size_t end = 0;
  for (unsigned i = 0; i < count; i++)
    arguments[i] = read_parameter(lowering, &plan, kernel, i, &end);
  LLVMValueRef call =
      LLVMBuildCall2(builder, LLVMGlobalGetValueType(kernel), kernel, arguments, count, "");
  ferry_attribute_add(call, LLVMAttributeFunctionIndex, "alwaysinline");
  LLVMBuildRetVoid(builder);
  FERRY_PUSH(&lowering->kernels, plan);
}

static int compare_kernels(const void *a, const void *b) {
  return strcmp(((const struct ferry_kernel_plan *)a)->name,
                ((const struct ferry_kernel_plan *)b)->name);
}

ferry_status ferry_lower_kernel_entries(struct ferry_lowering *lowering) {
  FERRY_EACH_FUNCTION (function, lowering->module)
    if (!LLVMIsDeclaration(function) && ferry_value_is_kernel(function))
      add_entry(lowering, function);
  if (lowering->kernels.count)
    qsort(lowering->kernels.items, lowering->kernels.count, sizeof *lowering->kernels.items,
          compare_kernels);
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
