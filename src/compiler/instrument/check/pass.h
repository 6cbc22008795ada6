/* The state of the checker's instrumentation, and its steps. */
#pragma once

#include "abi/checked.h"
#include "compiler/instrument/loops.h"
#include "compiler/instrument/passes.h"
#include "compiler/instrument/tools.h"
#include "compiler/ir/graph.h"

#define MARK_AS_WRITTEN "ferry.unoptimised"        /* a function */
#define MARK_SCALAR "ferry.scalar"                 /* a load: see FERRY_SITE_SCALAR */
#define MARK_SHOWN "ferry.shown"                   /* an alloca that only a debugger reads */
#define MARK_WATCHED "ferry.watched"               /* an alloca: see watched.c */
#define MARK_BLOCK_SCOPE "ferry.block_scope"       /* an atomic access */
#define MARK_LOOSE_BARRIERS "ferry.loose_barriers" /* the module */

/* Starts the names of the functions that stand in for allocators. */
#define WRAPPER_PREFIX "ferry.check.wrapped."
/* Placeholders for the hooks of the same names. */
#define COMMIT_CALL "ferry.check.commit"
#define AWAIT_CALL "ferry.check.await"

struct flow {
  uint64_t meeting, follows; /* as in a site */
};

struct pass {
  struct ferry_lowering *lowering;
  LLVMModuleRef module;
  LLVMContextRef context;
  LLVMBuilderRef builder;
  LLVMTargetDataRef layout;
  LLVMTypeRef i1, i8, i32, i64, pointer, nothing;
  LLVMValueRef hooks;
  struct ferry_graph graph;
  struct ferry_constants constants;
  struct ferry_table objects;

  /* For the current function. The tables are by instruction. */
  LLVMValueRef function;
  bool is_entry, is_library, is_as_written;
  ferry_value_list instructions; /* as they were before any was added */
  struct ferry_table flows, taints, locations, declarations;
  struct ferry_loops loops;
};

/* --- describe.c: constants that tell the checker of the source. */

LLVMValueRef ferry_check_site(struct pass *pass, LLVMValueRef instruction, uint32_t size,
                              uint32_t alignment, uint32_t flags);
/* For a global or an alloca. */
LLVMValueRef ferry_check_object(struct pass *pass, LLVMValueRef variable);
/* Notes the declarations of the function's local variables, for ferry_check_object. */
void ferry_check_survey_locals(struct pass *pass, LLVMValueRef function);
/* As ferry_check_object, for an alloca that may be deleted afterwards. */
LLVMValueRef ferry_check_new_object(struct pass *pass, LLVMValueRef variable);

/* --- build.c */

#define NUMBER(pass, type, value) LLVMConstInt((pass)->type, value, false)
#define HOOK(pass, result, name, ...)                                                              \
  ferry_build_hook_call((pass)->builder, (pass)->hooks, offsetof(struct ferry_check_hooks, name),  \
                        result, __VA_ARGS__)

/* Builds: if (taint) use(site, taint). */
void ferry_check_build_use(struct pass *pass, LLVMValueRef site, LLVMValueRef taint);
/* Builds: condition ? unset(site, object) : 0. */
LLVMValueRef ferry_check_build_unset(struct pass *pass, LLVMValueRef condition, LLVMValueRef site,
                                     LLVMValueRef object);
/* Builds: if (condition) address = stray(arguments). The third argument is the address. */
LLVMValueRef ferry_check_build_stray(struct pass *pass, LLVMValueRef condition,
                                     LLVMValueRef arguments[6]);
/* Whether the function is left as it is: it is the lowering's own, or pure arithmetic. */
bool ferry_check_skips(LLVMValueRef function);

/* --- objects.c: pointers whose variable is known. */

struct target {
  LLVMValueRef base;
  bool has_offset; /* a constant one */
  int64_t offset;
};
struct target ferry_check_target(const struct pass *pass, LLVMValueRef pointer);
/* False for a __constant__ variable, which the host can write. */
bool ferry_check_never_changes(LLVMValueRef variable);
/* Whether memory at `base` needs no hook once the access is known to stay inside it. */
bool ferry_check_is_private(const struct pass *pass, LLVMValueRef base);
/* Returns the address to use in place of `pointer`, after testing it against its variable. */
LLVMValueRef ferry_check_confine(struct pass *pass, LLVMValueRef site, LLVMValueRef pointer,
                                 LLVMValueRef size, unsigned alignment);
/* Pins keep SROA from a local variable: from this one, and from those that an access misses, since
 * it would delete that access. The last undoes all that. */
void ferry_check_pin(struct pass *pass, LLVMValueRef local);
void ferry_check_pin_locals(struct pass *pass, LLVMValueRef function);
void ferry_check_unpin_locals(struct pass *pass);
/* Whether the address of a local variable goes anywhere but to loads and stores. */
bool ferry_check_escapes(LLVMValueRef local);
/* Makes the variable's memory its own until the function returns. */
void ferry_check_erase_lifetime(LLVMValueRef local);
/* The local arrays whose address gets out. To be asked before any hook takes an address. */
ferry_value_list ferry_check_escaping_locals(const struct pass *pass);
void ferry_check_guard_locals(struct pass *pass, const ferry_value_list *locals);

/* --- unset.c: local variables that are read before they are set. */

/* A larger variable gets no twin, which would take as much room on the thread's stack. */
enum { TWIN_SIZE_LIMIT = 4096 };

/* Puts a tag after each load that may find its variable unset. */
void ferry_check_tag_locals(struct pass *pass, LLVMValueRef function);
bool ferry_check_is_tag(LLVMValueRef value);
/* Builds the taint that a tag adds to its first operand. */
LLVMValueRef ferry_check_taint_of_tag(struct pass *pass, LLVMValueRef tag);
/* Drops the tags whose variable has turned out to be always set, or with `all` every one. */
void ferry_check_drop_tags(struct pass *pass, bool all);

/* --- watched.c: the same for the variables that unset.c cannot follow. */

/* Chooses and marks them. To be asked before any hook takes an address. */
ferry_value_list ferry_check_choose_watched(const struct pass *pass);
void ferry_check_watch_locals(struct pass *pass, const ferry_value_list *locals);

/* --- order.c: what an access or a fence means for the order among threads. */

/* Gives site flags. To be asked before any hook uses the instruction's operands or result. */
uint32_t ferry_check_order_flags(const struct pass *pass, LLVMValueRef instruction);

/* --- taints.c */

/* Gives each value that may be undefined a taint, and tests it wherever the value is used. */
void ferry_check_track_taints(struct pass *pass);
/* Zero if the value has none. */
LLVMValueRef ferry_check_taint_of(struct pass *pass, LLVMValueRef value);
/* Supplies the taint of a load, which is computed before it. */
void ferry_check_set_taint(struct pass *pass, LLVMValueRef load, LLVMValueRef taint);

/* --- loads.c: what kind of read a load is. */

void ferry_check_mark_scalars(struct pass *pass, LLVMValueRef function);
bool ferry_check_may_hold_bit_fields(LLVMValueRef load);
bool ferry_check_is_tentative(const struct pass *pass, LLVMValueRef load);

/* --- The rest. */

void ferry_check_copy_locals(struct pass *pass, LLVMValueRef function);
void ferry_check_find_flows(struct pass *pass);
/* The site flags of a load, a store, an atomic operation or a fence; else 0. */
uint32_t ferry_check_flags_of(const struct pass *pass, LLVMValueRef instruction);
void ferry_check_instrument_instruction(struct pass *pass, LLVMValueRef instruction,
                                        uint32_t flags);
void ferry_check_wrap_allocators(struct pass *pass);
