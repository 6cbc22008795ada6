#pragma once

#include "compiler/simt/lowering.h"

/* Rewrites the operations on half and bfloat that a CPU would do differently from a GPU. It runs
 * after products and sums have been fused, and leaves those fusions for each tier to settle. */
ferry_status ferry_lower_narrow_floats(struct ferry_lowering *lowering);
/* Rewrites the fused multiply-adds that are left, with no new branch for an observer to see. */
ferry_status ferry_lower_narrow_fusions(struct ferry_lowering *lowering);
/* The same in one function. With `may_branch`, the rare hard cases go to a function of their own.
 */
void ferry_settle_narrow_fusions(struct ferry_lowering *lowering, LLVMValueRef function,
                                 bool may_branch);

/* bfloat_bits.c: the last step before the code generator. */
ferry_status ferry_lower_carry_bfloats_as_bits(struct ferry_lowering *lowering);
