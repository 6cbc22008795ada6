/* The link of one architecture's bitcode. jobs/link_passes.c has the order of the passes. */
#pragma once

#include "compiler/ir/library.h"
#include "compiler/ir/module.h"
#include "compiler/ir/pass.h"
#include "compiler/ir/values.h"
#include "image/image.h"
#include "request/request.h"
#include "support/table.h"
#include "support/text.h"

/* OpenMP passes a pointer through this before a call, in case it is the host's. */
#define FERRY_INDIRECT_LOOKUP "__llvm_omp_indirect_call_lookup"

struct ferry_device_link {
  struct ferry_arch arch;
  char level; /* '0' to '3', 's' or 'z' */
  unsigned ptx_version;
  bool whole_program, closed_world, debug, remarks;
  bool has_inline_threshold; /* from the user */
  bool is_large_program;
  struct ferry_images inputs;
  struct ferry_strings input_names;
  /* Symbols that objects of machine code, which join after this link, need and define. */
  struct ferry_strings native_needs, native_definitions;
  struct ferry_strings nvvm_options; /* as in the request */

  LLVMContextRef context;
  LLVMBuilderRef builder;
  LLVMModuleRef module;
  LLVMTargetMachineRef machine;
  char *features;                  /* of the user's functions */
  struct ferry_table exports;      /* the names that stay visible; any non-null value */
  struct ferry_table weak_exports; /* those of them that another definition may replace */
  struct ferry_table callers;      /* by undefined symbol: its uses; see unresolved.c */
  struct ferry_buffer errors;      /* a line each */
  bool has_unmended_input;
  bool has_new_calls; /* direct ones, made after the optimiser ran */
};

/* state.c. LLVM takes its options once in a process. */
void ferry_link_configure_llvm(const struct ferry_strings *user_options);
void ferry_link_open(struct ferry_device_link *link, LLVMContextRef context);
struct ferry_pipeline ferry_link_pipeline(struct ferry_device_link *link);

/* Notes an error at the source line of an instruction, function or variable. */
void ferry_link_error(struct ferry_device_link *link, LLVMValueRef where, const char *format, ...)
    FERRY_PRINTF(3, 4);

/* merge.c */
ferry_status ferry_merge_inputs(struct ferry_device_link *link);

/* libraries.c: links what is undefined so far from lib/ferry/TARGET/NAME.bc. */
ferry_status ferry_library_link(struct ferry_device_link *link, const char *name);
/* Makes `name` undefined, so that a library supplies it. */
void ferry_library_require(struct ferry_device_link *link, const char *name);
/* Requires the kernels that start a whole program, and what objects of machine code call. */
ferry_status ferry_library_require_entry_points(struct ferry_device_link *link);
bool ferry_library_owns(LLVMValueRef function);

/* target.c */
ferry_status ferry_target_create(struct ferry_device_link *link);
/* Gives every function the processor that is linked for, and defines what describes it. */
void ferry_target_stamp(struct ferry_device_link *link);

/* exports.c */
void ferry_exports_add(struct ferry_device_link *link, const char *name);
/* Notes what the host can name in one input. */
void ferry_exports_note(struct ferry_device_link *link, LLVMModuleRef input,
                        unsigned offload_kinds);
ferry_status ferry_exports_internalise(struct ferry_device_link *link);
/* The PTX of an open world may be linked again, with other copies of what was weak. */
ferry_status ferry_exports_restore_weak(struct ferry_device_link *link);
/* After optimisation: shows the host those library variables that it fills and that are live. */
ferry_status ferry_exports_publish(struct ferry_device_link *link);

/* math.c: turns math intrinsics into calls of libm. After libm has been linked once, `late` leaves
 * those that the code generator handles, since libm is built on them. */
bool ferry_math_lower(struct ferry_device_link *link, bool late);

/* calls.c: builds a call of `callee` with the arguments of `call`, and gives its result in `call`'s
 * type. */
LLVMValueRef ferry_call_rebuild(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef callee);

/* optimise.c */
ferry_status ferry_optimise_choose_inlining(struct ferry_device_link *link);
ferry_status ferry_optimise_module(struct ferry_device_link *link);
ferry_status ferry_optimise_limit_ptx_effort(struct ferry_device_link *link);

/* often_called.c */
ferry_status ferry_mark_often_called(struct ferry_device_link *link);

/* late_unroll.c: before machine code is made. */
ferry_status ferry_unroll_catch_up(struct ferry_device_link *link);

/* unroll.c: before the optimiser, and after it. */
ferry_status ferry_unroll_note_choices(LLVMModuleRef module);
ferry_status ferry_unroll_for_arrays(struct ferry_device_link *link);

/* indirect.c */
ferry_status ferry_indirect_calls_promote(struct ferry_device_link *link);

/* uncalled.c: in a closed world, empties the functions that nothing can call. */
ferry_status ferry_uncalled_empty(struct ferry_device_link *link);

/* limits.c: notes errors for what no GPU can run. */
ferry_status ferry_limits_check_variables(struct ferry_device_link *link);
ferry_status ferry_limits_check_functions(struct ferry_device_link *link);
/* Inlining would add large frames together, and hide whose they are. */
ferry_status ferry_limits_keep_large_frames_apart(struct ferry_device_link *link);

/* unresolved.c */
ferry_status ferry_unresolved_note_callers(struct ferry_device_link *link);
/* Puts each use that survived in the reply, and returns whether there was any. */
bool ferry_unresolved_report(struct ferry_device_link *link, struct ferry_reply *reply);
