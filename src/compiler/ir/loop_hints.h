/* The llvm.loop metadata on a loop's latch, which is the branch back to its start. */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

#define FERRY_NO_RUNTIME_UNROLL_HINT "llvm.loop.unroll.runtime.disable"
/* Says that the hint above is ferry's, and holds only until machine code is made. */
#define FERRY_PUT_OFF_HINT "ferry.unroll.put-off"

/* Clang gives this metadata to nearly all loops of a source. */
bool ferry_is_marked_latch(LLVMValueRef branch);
bool ferry_loop_has_hint(LLVMValueRef latch, const char *prefix);
/* `value` may be null. */
void ferry_loop_set_hint(LLVMValueRef latch, const char *key, LLVMValueRef value, bool keep_others);
void ferry_loop_drop_hints(LLVMValueRef latch, const char *prefix);
