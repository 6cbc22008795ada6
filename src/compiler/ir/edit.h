/* Small tools for walking and rewriting IR. */
#pragma once

#include "support/alloc.h"

#include <llvm-c/Core.h>
#include <stdbool.h>

typedef FERRY_LIST(LLVMValueRef) ferry_value_list;

/* In each of these loops, the body may delete the current item. */
#define FERRY_EACH(item, first, next)                                                              \
  for (__typeof__(first) item = (first), item##_next; item && (item##_next = next(item), true);    \
       item = item##_next)
#define FERRY_EACH_FUNCTION(item, module)                                                          \
  FERRY_EACH (item, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define FERRY_EACH_VARIABLE(item, module)                                                          \
  FERRY_EACH (item, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define FERRY_EACH_USE(item, value) FERRY_EACH (item, LLVMGetFirstUse(value), LLVMGetNextUse)
/* What the body adds after the current instruction is skipped. */
#define FERRY_EACH_INSTRUCTION(item, function)                                                     \
  FERRY_EACH (item, ferry_first_instruction(function), ferry_next_instruction)

LLVMValueRef ferry_first_instruction(LLVMValueRef function);
LLVMValueRef ferry_next_instruction(LLVMValueRef instruction);
LLVMValueRef ferry_first_after_phis(LLVMBasicBlockRef block);
LLVMValueRef ferry_function_of(LLVMValueRef instruction);
/* Which of a phi's operands comes from `block`, which must be one of its predecessors. */
unsigned ferry_incoming_index(LLVMValueRef phi, LLVMBasicBlockRef block);
LLVMValueRef ferry_incoming_from(LLVMValueRef phi, LLVMBasicBlockRef block);
/* In instructions. */
size_t ferry_function_size(LLVMValueRef function);
const char *ferry_name_of(LLVMValueRef value);
void ferry_rename(LLVMValueRef value, const char *name);
/* A variable or a function, or null. */
LLVMValueRef ferry_find_global(LLVMModuleRef module, const char *name);
/* The function that a direct call calls; else null. */
LLVMValueRef ferry_callee_of(LLVMValueRef instruction);
/* The calls of `function`, which may be null. The caller frees `items`. */
ferry_value_list ferry_calls_of(LLVMValueRef function);
/* Deletes `instruction`. `value` is ignored if there is no use. */
void ferry_replace(LLVMValueRef instruction, LLVMValueRef value);
/* Makes the users of each alias use what it names. */
void ferry_resolve_aliases(LLVMModuleRef module);
/* Makes `function` a declaration. */
void ferry_delete_body(LLVMValueRef function);
/* Places the builder after the leading allocas of `function`, with no source location. */
void ferry_position_at_entry(LLVMBuilderRef builder, LLVMValueRef function);

/* `owner` is a function or a call. */
LLVMAttributeRef ferry_attribute_get(LLVMValueRef owner, LLVMAttributeIndex index,
                                     const char *name);
void ferry_attribute_add(LLVMValueRef owner, LLVMAttributeIndex index, const char *name);
void ferry_attribute_remove_at(LLVMValueRef owner, LLVMAttributeIndex index, const char *name);
void ferry_attribute_remove(LLVMValueRef owner, const char *name);
/* Between two functions. */
void ferry_attributes_copy(LLVMValueRef to, LLVMValueRef from, LLVMAttributeIndex index);
/* Null if the function has no such key. The text lives as long as the context. */
const char *ferry_attribute_text(LLVMValueRef function, const char *key);
void ferry_attribute_set_text(LLVMValueRef function, const char *key, const char *value);
/* The number of a kind of metadata, in the context of `value`. */
unsigned ferry_metadata_kind(LLVMValueRef value, const char *name);

/* A list of values as two arguments: the array and its length. */
#define FERRY_VALUES(...)                                                                          \
  (LLVMValueRef[]){__VA_ARGS__}, sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef)

/* The type of a function that takes these arguments. */
LLVMTypeRef ferry_call_type(LLVMTypeRef result, LLVMValueRef *arguments, unsigned count);
/* Calls `name`, and declares it to suit the arguments if need be. */
LLVMValueRef ferry_build_call(LLVMBuilderRef builder, const char *name, LLVMTypeRef result,
                              LLVMValueRef *arguments, unsigned count);
/* Calls an LLVM intrinsic that is overloaded on `type` and then `second`, where those are not
 * null. */
LLVMValueRef ferry_build_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef type,
                                   LLVMTypeRef second, LLVMValueRef *arguments, unsigned count);
LLVMValueRef ferry_build_offset(LLVMBuilderRef builder, LLVMValueRef pointer, int64_t bytes);
/* Makes `builder` insert before `instruction`, with its source location. */
void ferry_builder_place(LLVMBuilderRef builder, LLVMValueRef instruction);
/* Ends the current block with a trap. */
void ferry_builder_trap(LLVMBuilderRef builder);
/* Moves what precedes `instruction` to a new block that takes over the predecessors, and returns
 * that block, which has no terminator yet. */
LLVMBasicBlockRef ferry_builder_split(LLVMBuilderRef builder, LLVMValueRef instruction);
/* Converts a whole floating-point number as PTX's cvt does. It clamps, and a NaN gives 0, or the
 * top bit if either type has 64 bits. */
LLVMValueRef ferry_build_ptx_integer(LLVMBuilderRef builder, LLVMValueRef whole, LLVMTypeRef type,
                                     bool is_signed);
