/* A result that is rounded to a float and then to half or bfloat can land on the wrong side of a
 * tie. These give a float whose last bit is set if it is inexact, and rounding that again does no
 * harm. They take vectors too. */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

/* a * b + c, for floats that hold narrow values. */
LLVMValueRef ferry_build_fma_to_odd(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b,
                                    LLVMValueRef c);
/* Whether the instruction converts an integer that a float may not hold to bfloat. */
bool ferry_is_long_conversion_to_bfloat(LLVMValueRef instruction);
/* The integer that such an instruction converts. */
LLVMValueRef ferry_build_integer_to_odd(LLVMBuilderRef builder, LLVMValueRef conversion);
