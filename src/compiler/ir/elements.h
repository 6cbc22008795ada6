/* For code that treats a number and a vector of numbers alike. */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

LLVMTypeKind ferry_element_kind(LLVMValueRef value);
/* `element`, or a vector of it if `model` is one. */
LLVMTypeRef ferry_shaped_like(LLVMValueRef model, LLVMTypeRef element);
/* An integer constant of the type of `model`. */
LLVMValueRef ferry_number_like(LLVMValueRef model, long long value);
/* The value before any bitcasts and freezes, which make no code. */
LLVMValueRef ferry_source_of_bits(LLVMValueRef value);
