#include "compiler/ir/kernels.h"

#include "support/text.h"

#include <string.h>

enum { BLOCK_THREAD_LIMIT = 1024 };

struct ferry_kernel_parameter ferry_kernel_parameter(LLVMTargetDataRef layout, LLVMValueRef kernel,
                                                     unsigned index,
                                                     struct ferry_kernel_parameter previous) {
  LLVMAttributeRef indirect = ferry_attribute_get(kernel, index + 1, "byval");
  if (!indirect)
    indirect = ferry_attribute_get(kernel, index + 1, "byref");
  LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel, index));
  LLVMAttributeRef aligned = NULL;
  if (indirect) {
    type = LLVMGetTypeAttributeValue(indirect);
    aligned = ferry_attribute_get(kernel, index + 1, "align");
  }
  uint32_t alignment =
      aligned ? LLVMGetEnumAttributeValue(aligned) : LLVMABIAlignmentOfType(layout, type);
  return (struct ferry_kernel_parameter){
      .offset = ferry_round_up(previous.offset + previous.size, alignment),
      .size = LLVMABISizeOfType(layout, type),
      .alignment = alignment,
      .is_address = indirect};
}

/* NVIDIA's attribute has a size for each axis, as in "128,2". AMD's has the least and the most. */
uint32_t ferry_kernel_max_threads(LLVMValueRef kernel) {
  const char *sizes = ferry_attribute_text(kernel, "nvvm.maxntid");
  const char *range = ferry_attribute_text(kernel, "amdgpu-flat-work-group-size");
  struct ferry_strings factors = {0};
  if (sizes)
    ferry_strings_split(&factors, sizes, ",");
  else if (range && strchr(range, ','))
    ferry_strings_add(&factors, strchr(range, ',') + 1);
  uint64_t bound = factors.count ? 1 : 0;
  for (size_t i = 0; i < factors.count; i++)
    bound *= strtoul(factors.items[i], NULL, 10);
  ferry_strings_free(&factors);
  return bound && bound < BLOCK_THREAD_LIMIT ? bound : BLOCK_THREAD_LIMIT;
}

void ferry_kernel_cluster(LLVMValueRef kernel, uint32_t out_blocks[3]) {
  struct ferry_strings sizes = {0};
  ferry_strings_split(&sizes, ferry_attribute_text(kernel, "nvvm.cluster_dim") ?: "", ",");
  /* A first size of 0 leaves the size to the launch. */
  bool is_fixed = sizes.count && strtoul(sizes.items[0], NULL, 10);
  for (size_t axis = 0; axis < 3; axis++)
    out_blocks[axis] =
        is_fixed && axis < sizes.count ? strtoul(sizes.items[axis], NULL, 10) : is_fixed;
  ferry_strings_free(&sizes);
}

/* An AMD kernel may be built for the other wave size that its processor has. */
unsigned ferry_kernels_warp_size(LLVMModuleRef module, const struct ferry_arch *arch) {
  FERRY_EACH_FUNCTION (function, module) {
    if (LLVMGetFunctionCallConv(function) != LLVMAMDGPUKERNELCallConv)
      continue;
    const char *features = ferry_attribute_text(function, "target-features") ?: "";
    if (strstr(features, "+wavefrontsize64"))
      return 64;
    if (strstr(features, "+wavefrontsize32"))
      return 32;
  }
  return ferry_arch_warp_size(arch);
}
