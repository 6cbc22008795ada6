/* What longjmp and exceptions share. A GPU cannot cut its stack back, but in a whole program it can
 * return: the thread leaves a note and returns, and after each call that may lead to that, the
 * caller looks for the note. */
#pragma once

#include "compiler/lto/link.h"

/* The functions that may return early. Free `functions`. */
struct ferry_early_returns {
  struct ferry_table functions;
  bool through_pointers; /* one of them has its address taken */
};

/* Finds `sources`, which it frees, and all that may call them. An `invoke` does not count as a
 * call.
 */
struct ferry_early_returns ferry_early_returns_find(const struct ferry_device_link *link,
                                                    ferry_value_list sources);
/* Whether the instruction is a call or an invoke that may come back with a note. */
bool ferry_early_returns_reach(const struct ferry_early_returns *returns, LLVMValueRef instruction);

/* Takes back what a function or a call says about how it returns. */
void ferry_early_returns_allow(LLVMValueRef function_or_call);
/* Ends the block after `call`, and leaves the builder there. Gives the block of what followed. */
LLVMBasicBlockRef ferry_early_returns_cut(struct ferry_device_link *link, LLVMValueRef call);
/* Branches to `noted` after `call` if the helper `has_note` says so. */
void ferry_early_returns_test(struct ferry_device_link *link, LLVMValueRef call,
                              const char *has_note, LLVMBasicBlockRef noted);
/* Ends the builder's block with an early return. A kernel calls the helper `give_up` first. */
void ferry_early_returns_leave(struct ferry_device_link *link, const char *give_up);

/* Calls a function of the device's libc. */
LLVMValueRef ferry_early_returns_call(struct ferry_device_link *link, const char *helper,
                                      LLVMValueRef *arguments, unsigned count);
/* Lets the link drop helpers that it had to keep. A null ends the list. */
ferry_status ferry_early_returns_release(struct ferry_device_link *link,
                                         const char *const *helpers);
