#pragma once

#include <llvm-c/Core.h>

/* The attribute that tells how a function treats subnormal floats. */
#define FERRY_SUBNORMAL_MODE "denormal-fp-math-f32"

/* In a function that was compiled with --ftz=true, makes subnormal floats count as zero. */
void ferry_flush_subnormals(LLVMBuilderRef builder, LLVMValueRef function);

/* Gives a zero of the same sign for a subnormal float. */
LLVMValueRef ferry_build_flushed(LLVMBuilderRef builder, LLVMValueRef x);
