#pragma once

#include <llvm-c/Core.h>

/* These two go round each run of LLVM's instcombine. Between them, conversions to half are hidden
 * from it. */
void ferry_half_conversions_hide(LLVMValueRef function);
void ferry_half_conversions_reveal(LLVMValueRef function);
