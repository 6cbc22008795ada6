/* Hashes of one function or variable, which do not depend on the rest of its module. Other globals
 * count only by their names. */
#pragma once

#include "compiler/ir/edit.h"
#include "support/hash.h"

/* Of where its parts stand in the source, and of what they are called there. */
struct ferry_hash ferry_digest_lines(LLVMValueRef global);

/* These want a module without debug information. The first uses up the function's body. */
struct ferry_hash ferry_digest_function(LLVMValueRef function);
struct ferry_hash ferry_digest_variable(LLVMValueRef variable, bool with_value);
/* Of the triple, the data layout and the flags. */
struct ferry_hash ferry_digest_module(LLVMModuleRef module);
