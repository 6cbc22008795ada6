/* What the passes for all observers need: marks, debug information, constants and hooks. */
#pragma once

#include "compiler/simt/lowering.h"

#include <stddef.h>

/* --- marks.c: whose a value is. A mark is empty metadata, on an instruction or a global. */

#define FERRY_MARK_LIBRARY "ferry.library" /* a function of ferry's device libraries */

void ferry_mark(LLVMValueRef value, const char *mark);
bool ferry_is_marked(LLVMValueRef value, const char *mark);
bool ferry_is_library_variable(LLVMValueRef variable);
/* Whether the lowering or one of these passes has made it. */
bool ferry_is_generated(LLVMValueRef global);
/* Whether it has a body, and is neither generated nor part of a library. */
bool ferry_is_users_function(LLVMValueRef function);
/* The plan of the kernel whose entry this is, or null. */
const struct ferry_kernel_plan *ferry_kernel_with_entry(const struct ferry_lowering *lowering,
                                                        LLVMValueRef function);
/* What a pointer is worked out from, by offsets and casts. */
LLVMValueRef ferry_base_of(LLVMValueRef pointer);

/* --- metadata.c. LLVM's C API has no accessors for most of the debug information. */

/* An operand of a metadata node, or null; and one that is a string, to free. */
LLVMValueRef ferry_metadata_operand(LLVMValueRef node, unsigned index);
char *ferry_metadata_string(LLVMValueRef node, unsigned index);
/* The DIGlobalVariableExpression of `variable`, or null. */
LLVMMetadataRef ferry_metadata_of_variable(LLVMValueRef variable);
/* These give null where there is none. Free the result. */
char *ferry_metadata_path(LLVMMetadataRef file);
char *ferry_metadata_function_name(LLVMContextRef context, LLVMMetadataRef scope);
/* The symbol, without what the link and the lowering have appended. */
char *ferry_plain_symbol(LLVMValueRef global);
/* The name of a function in the source, or else its symbol. */
char *ferry_function_name(LLVMValueRef function);
/* Gives each instruction of `function` a DILocation in `out_locations`, if the function has any. An
 * instruction that optimisation has left without a line gets that of a neighbour. */
void ferry_locate_instructions(LLVMValueRef function, struct ferry_table *out_locations);
/* Gives a new alloca that takes the place of `old` in all instructions, but not in debug records.
 */
LLVMValueRef ferry_take_over_local(LLVMBuilderRef builder, LLVMValueRef old);

/* --- constants.c: the data that describes the code to its observer. */

/* Starts with only `module` set. */
struct ferry_constants {
  LLVMModuleRef module;
  struct ferry_table texts, frames;
};
void ferry_constants_free(struct ferry_constants *constants);

/* Each gives the address of a new global. The observer may write to a variable. */
LLVMValueRef ferry_constants_record(struct ferry_constants *constants, LLVMValueRef *members,
                                    unsigned count);
LLVMValueRef ferry_constants_variable(struct ferry_constants *constants, LLVMValueRef *members,
                                      unsigned count);
/* Frees the list. An empty table and a null text are null pointers. */
LLVMValueRef ferry_constants_table(struct ferry_constants *constants, ferry_value_list *rows);
LLVMValueRef ferry_constants_text(struct ferry_constants *constants, const char *text);
/* These give a struct ferry_source_frame. Without a location, it has only the function's name. */
LLVMValueRef ferry_constants_frame(struct ferry_constants *constants, LLVMValueRef function,
                                   LLVMMetadataRef location);
LLVMValueRef ferry_constants_declaration(struct ferry_constants *constants, const char *function,
                                         LLVMMetadataRef file, unsigned line);
/* A zeroed table of `size` bytes, for the observer to fill with its hooks. */
LLVMValueRef ferry_constants_hooks(struct ferry_constants *constants, size_t size);

LLVMValueRef ferry_build_hook_call(LLVMBuilderRef builder, LLVMValueRef hooks, size_t offset,
                                   LLVMTypeRef result, LLVMValueRef *arguments, unsigned count);
/* Makes `builder` insert after `instruction`, with its source location. */
void ferry_builder_place_after(LLVMBuilderRef builder, LLVMValueRef instruction);
