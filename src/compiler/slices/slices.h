/* A slice is the part of an image's bitcode that one binary is made from (abi/binary.h): the core,
 * or some kernels, with all that they reach. */
#pragma once

#include "compiler/ir/edit.h"
#include "image/arch.h"
#include "image/outline.h"
#include "support/text.h"

/* outline.c: appends the module's bitcode, and then its outline. It names what has no name. */
ferry_status ferry_slices_write_outlined(LLVMModuleRef module, const struct ferry_arch *arch,
                                         struct ferry_buffer *out_bitcode);

/* extract.c: reads only the bodies that the slice needs, into a new context. */
ferry_status ferry_slice_extract(struct ferry_bytes bitcode, const struct ferry_outline *outline,
                                 bool core, const struct ferry_strings *kernels,
                                 LLVMModuleRef *out_slice);
/* Leaves kernels and variables as the only roots. */
void ferry_slice_internalise(LLVMModuleRef module);
/* Whether a slice that only imports the variable has its value too. */
bool ferry_slice_keeps_value(LLVMValueRef variable);
/* The variable that describes an OpenMP kernel, which the checker reads; else null. */
LLVMValueRef ferry_slice_environment(LLVMValueRef kernel);
