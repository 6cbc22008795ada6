/* Keeps the time that LLVM takes in proportion to the code. Several of its passes take time that
 * grows with the square of a block's length, or of a function's size or number of loops. */
#pragma once

#include "compiler/ir/edit.h"
#include "support/status.h"

/* Cuts very long blocks into blocks that simply follow each other, and that no pass joins again. */
ferry_status ferry_effort_cut_blocks(LLVMModuleRef module);
/* Lets passes join them again. Bitcode that is stored must not show the cuts. */
void ferry_effort_forget_cuts(LLVMModuleRef module);

/* Whether a function is too large for passes that look at all of it at once. */
bool ferry_effort_is_huge(LLVMValueRef function);
/* Makes LLVM's optional passes skip the function. False if they did so already. */
bool ferry_effort_spare(LLVMValueRef function);

/* A pass for just before any code generator. */
ferry_status ferry_effort_limit_code_generator(LLVMModuleRef module);

/* An estimate, which needs no analysis. */
size_t ferry_count_loops(LLVMValueRef function);
