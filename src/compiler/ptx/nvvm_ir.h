/* NVVM IR, the dialect of LLVM IR that libNVVM takes. */
#pragma once

#include "support/buffer.h"

#include <llvm-c/Core.h>

/* Reads it as text, and turns what only NVVM has into plain LLVM IR. */
ferry_status ferry_nvvm_parse(LLVMContextRef context, struct ferry_bytes text, const char *name,
                              LLVMModuleRef *out_module);
