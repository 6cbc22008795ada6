/* Makes each loop that may wait for another thread count its turns. turns.c says which those are.
 */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

/* The counters are allocas. Every so many turns the loop calls FERRY_SIMT_WAIT. */
void ferry_turns_count_in(LLVMValueRef function);
/* Removes those calls, so that loops can be judged again once more is known about them. Returns
 * whether there were any. */
bool ferry_turns_forget_in(LLVMValueRef function);
