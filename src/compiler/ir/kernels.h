/* What the launch of a GPU's kernel must know about it. */
#pragma once

#include "compiler/ir/edit.h"
#include "image/arch.h"

#include <llvm-c/Target.h>

/* A place in the argument block. */
struct ferry_kernel_parameter {
  uint32_t offset, size, alignment;
  bool is_address; /* the kernel takes the address of the place, and not its value */
};

/* `previous` is the parameter before `index`, or zeros. */
struct ferry_kernel_parameter ferry_kernel_parameter(LLVMTargetDataRef layout, LLVMValueRef kernel,
                                                     unsigned index,
                                                     struct ferry_kernel_parameter previous);
uint32_t ferry_kernel_max_threads(LLVMValueRef kernel);
/* The size of cluster that the kernel requires, or zeros. */
void ferry_kernel_cluster(LLVMValueRef kernel, uint32_t out_blocks[3]);
unsigned ferry_kernels_warp_size(LLVMModuleRef module, const struct ferry_arch *arch);
