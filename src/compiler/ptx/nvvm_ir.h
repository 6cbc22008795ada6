/* The IR that libNVVM is given. */
#pragma once

#include "support/buffer.h"
#include "support/text.h"

#include <llvm-c/Core.h>

/* Reads text or bitcode, and makes it IR for today's LLVM. `options` are those of a link request.
 */
ferry_status ferry_nvvm_parse(LLVMContextRef context, struct ferry_bytes ir, const char *name,
                              const struct ferry_strings *options, LLVMModuleRef *out_module);
/* Makes linkonce functions weak, so that they stay though nothing in the module uses them. */
void ferry_nvvm_keep_linkonce(LLVMModuleRef module);
