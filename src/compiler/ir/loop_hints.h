/* The llvm.loop metadata on a loop's latch, which is the branch back to its start. */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

bool ferry_loop_has_hint(LLVMValueRef latch, const char *prefix);
/* `value` may be null. */
void ferry_loop_set_hint(LLVMValueRef latch, const char *key, LLVMValueRef value, bool keep_others);
