/* The mark on a variable that the host may use at its device address, as PTX's .managed says. */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

void ferry_mark_managed(LLVMValueRef variable);
bool ferry_is_managed(LLVMValueRef variable);
