/* The passes that let GPU threads take turns on a CPU. */
#pragma once

#include "compiler/ir/pass.h"

/* For the neutral form, and for code that runs on fibers. */
extern const struct ferry_pass ferry_turns_passes[], ferry_fibers_passes[];
/* Replaces placeholders, SIMT calls, shared variables and imported symbols by accesses to the
 * thread's state, and sets the lowering's `services`. */
extern const struct ferry_pass ferry_bind_passes[];

/* sites.c: makes the lanes of a warp meet round stores to volatile shared memory. */
void ferry_fibers_keep_in_step_in(LLVMValueRef function);
/* sites.c: makes each wait a call to the scheduler. */
ferry_status ferry_fibers_poll_at_waits(LLVMModuleRef module);
/* One such call. `again` stands for that operand of `wait`. */
void ferry_fibers_build_poll(LLVMBuilderRef builder, LLVMValueRef wait, LLVMValueRef again);
