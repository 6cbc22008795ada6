/* Stand-ins for the GPUs' approximate instructions on floats. They are straight-line arithmetic, so
 * they become vector code, and they are at least as accurate as either vendor promises. They do not
 * give the hardware's very bits. */
#pragma once

#include "compiler/simt/intrinsics.h"

/* With `flushes`, subnormal operands and results count as zero. */
LLVMValueRef ferry_approximate_exp2(const struct ferry_intrinsic *in, LLVMValueRef x, bool flushes);
LLVMValueRef ferry_approximate_log2(const struct ferry_intrinsic *in, LLVMValueRef x, bool flushes);
/* The angle is in whole turns. */
LLVMValueRef ferry_approximate_sine(const struct ferry_intrinsic *in, LLVMValueRef turns);
LLVMValueRef ferry_approximate_cosine(const struct ferry_intrinsic *in, LLVMValueRef turns);
