/* The state of the instrumentation, and its steps. */
#pragma once

#include "abi/checked.h"
#include "compiler/instrument/check.h"
#include "compiler/ir/graph.h"
#include "compiler/ir/simt.h"
#include "compiler/ir/values.h"

#include <llvm-c/Target.h>
#include <stddef.h>

/* Marks, as names of metadata. */
#define MARK_LIBRARY "ferry.library"               /* a function of ferry's device libraries */
#define MARK_AS_WRITTEN "ferry.unoptimised"        /* a function */
#define MARK_SCALAR "ferry.scalar"                 /* a load: see FERRY_SITE_SCALAR */
#define MARK_LOOSE_BARRIERS "ferry.loose_barriers" /* the module */

/* Starts the names of the functions that stand in for allocators. */
#define WRAPPER_PREFIX "ferry.check.wrapped."

struct flow {
  uint64_t meeting, follows; /* as in a site */
};

struct pass {
  const struct ferry_check_input *input;
  LLVMModuleRef module;
  LLVMContextRef context;
  LLVMBuilderRef builder;
  LLVMTargetDataRef layout;
  LLVMTypeRef i1, i8, i32, i64, pointer, nothing;
  LLVMValueRef hooks;
  struct ferry_graph graph;
  struct ferry_table texts, frames, objects;

  /* For the current function. The tables are by instruction. */
  LLVMValueRef function;
  bool is_entry, is_library, is_as_written;
  ferry_value_list instructions; /* as they were before any was added */
  struct ferry_table flows, taints, locations;
};

/* --- describe.c: constants that tell the checker of the source. */

LLVMValueRef ferry_check_constant(struct pass *pass, LLVMValueRef value);
LLVMValueRef ferry_check_record(struct pass *pass, LLVMValueRef *members, unsigned count);
LLVMValueRef ferry_check_text(struct pass *pass, const char *text);
LLVMValueRef ferry_check_site(struct pass *pass, LLVMValueRef instruction, uint32_t size,
                              uint32_t alignment, uint32_t flags);
/* For a global or an alloca. */
LLVMValueRef ferry_check_object(struct pass *pass, LLVMValueRef variable);
/* Notes the names of the function's local variables, and a location for each instruction. */
void ferry_check_survey(struct pass *pass);
/* The name of a function in the source, or its symbol. Free it. */
char *ferry_check_function_name(LLVMValueRef function);
bool ferry_check_is_library_variable(LLVMValueRef variable);
/* The DIGlobalVariableExpression of `variable`, or null. */
LLVMMetadataRef ferry_check_debug_entry(LLVMValueRef variable);
/* An operand of a metadata node, or null; and one that is a string, to free. */
LLVMValueRef ferry_check_operand(LLVMValueRef node, unsigned index);
char *ferry_check_string_operand(LLVMValueRef node, unsigned index);

/* --- build.c */

#define NUMBER(pass, type, value) LLVMConstInt((pass)->type, value, false)
#define HOOK(pass, result, name, ...)                                                              \
  ferry_check_call_hook(pass, result, offsetof(struct ferry_check_hooks, name), __VA_ARGS__)
LLVMValueRef ferry_check_call_hook(struct pass *pass, LLVMTypeRef result, size_t offset,
                                   LLVMValueRef *arguments, unsigned count);

void ferry_check_after(struct pass *pass, LLVMValueRef instruction);
/* Builds: if (taint) use(site, taint). */
void ferry_check_build_use(struct pass *pass, LLVMValueRef site, LLVMValueRef taint);
/* Builds: if (condition) address = stray(arguments). The third argument is the address. */
LLVMValueRef ferry_check_build_stray(struct pass *pass, LLVMValueRef condition,
                                     LLVMValueRef arguments[6]);
void ferry_check_mark(LLVMValueRef value, const char *mark);
bool ferry_check_is_marked(LLVMValueRef value, const char *mark);
/* Whether the function is left as it is: it is the lowering's own, or pure arithmetic. */
bool ferry_check_skips(LLVMValueRef function);

/* --- objects.c: pointers whose variable is known. */

struct target {
  LLVMValueRef base;
  bool has_offset; /* a constant one */
  int64_t offset;
};
struct target ferry_check_target(const struct pass *pass, LLVMValueRef pointer);
/* Whether memory at `base` needs no hook once the access is known to stay inside it. */
bool ferry_check_is_private(const struct pass *pass, LLVMValueRef base);
/* Returns the address to use in place of `pointer`, after testing it against its variable. */
LLVMValueRef ferry_check_confine(struct pass *pass, LLVMValueRef site, LLVMValueRef pointer,
                                 LLVMValueRef size, unsigned alignment);
/* Keeps SROA from deleting accesses that miss a local variable; and undoes that. */
void ferry_check_pin_locals(struct pass *pass, LLVMValueRef function);
void ferry_check_unpin_locals(struct pass *pass);
/* The local arrays whose address gets out. To be asked before any hook takes an address. */
ferry_value_list ferry_check_escaping_locals(const struct pass *pass);
void ferry_check_guard_locals(struct pass *pass, const ferry_value_list *locals);

/* --- taints.c */

/* Gives each value that may be undefined a taint, and tests it wherever the value is used. */
void ferry_check_track_taints(struct pass *pass);
/* Zero if the value has none. */
LLVMValueRef ferry_check_taint_of(struct pass *pass, LLVMValueRef value);
/* Supplies the taint of a load, which is computed before it. */
void ferry_check_set_taint(struct pass *pass, LLVMValueRef load, LLVMValueRef taint);

/* --- loads.c: what kind of read a load is. */

void ferry_check_mark_scalars(struct pass *pass, LLVMValueRef function);
bool ferry_check_is_tentative(const struct pass *pass, LLVMValueRef load);

/* --- The rest. */

void ferry_check_find_flows(struct pass *pass);
void ferry_check_instrument_instruction(struct pass *pass, LLVMValueRef instruction);
void ferry_check_wrap_allocators(struct pass *pass);
