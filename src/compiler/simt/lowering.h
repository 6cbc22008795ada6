/* The state and the passes of the lowering from GPU bitcode to host code.
 *
 * The first passes bring a slice of an image into the neutral form of compiler/ir/simt.h. From
 * there it becomes a binary (abi/binary.h), with code for fibers or for lanes. */
#pragma once

#include "abi/lowered.h"
#include "compiler/ir/edit.h"
#include "compiler/ir/module.h"
#include "compiler/ir/pass.h"
#include "compiler/ir/simt.h"
#include "compiler/ir/values.h"
#include "image/arch.h"
#include "image/outline.h"
#include "support/alloc.h"
#include "support/table.h"
#include "support/text.h"

#include <llvm-c/Target.h>

struct ferry_kernel_plan {
  char *name;
  LLVMValueRef function; /* a ferry_entry */
  uint32_t arguments_size, dynamic_offset, flags;
  const char *pure_addresses; /* see struct ferry_binary_kernel */
  const char *refusal;        /* the unsupported operation that it reaches, or null */
};

/* Who watches the code run. The checker and a debugger can both be there. */
enum ferry_observer_kind {
  FERRY_CHECKER = 1 << 0,
  FERRY_DEBUGGER = 1 << 1,
  FERRY_PROFILER = 1 << 2,
  FERRY_COVERAGE = 1 << 3,
};

struct ferry_lowering {
  LLVMContextRef context;
  LLVMModuleRef module;
  LLVMBuilderRef builder;
  LLVMTypeRef i1, i8, i32, i64, pointer, nothing;

  struct ferry_arch arch;
  unsigned warp_size;
  unsigned observer; /* a set of enum ferry_observer_kind */
  /* Whether functions here are called by kernels that are compiled apart, and so are unknown. */
  bool holds_core;
  LLVMTargetDataRef gpu_layout, layout;
  LLVMTargetMachineRef machine;
  char *cpu, *features;

  FERRY_LIST(struct ferry_kernel_plan) kernels; /* sorted by name */
  struct ferry_table shared_offsets;            /* by variable name: the offset plus one */
  const struct ferry_outline *outline;          /* of the image; null for a module on its own */
  struct ferry_strings symbols;                 /* the imports, in the order of their slots */

  /* For the lane tier: what was asked for, and what came of it. */
  const char *kernel_name;
  uint32_t block[3];
  unsigned lane_width; /* 0 for that of the CPU */
  bool huge_arrays;    /* an index may not fit in 32 bits */
  bool bypass_caches;  /* the launch is likely to write more than the CPU's caches hold */
  struct ferry_kernel_plan *kernel;
  LLVMValueRef entry; /* runs one thread, and after the lane passes a block; null if they decline */
  char *remark;       /* how the block runs, or why it stays on fibers */

  LLVMValueRef services; /* the struct ferry_services, once the code is bound */
  LLVMValueRef checked;  /* what the instrument passes tell their observer, or null */
};

#define FERRY_DYNAMIC_SHARED "ferry.dynamic_shared"
/* A variable that names all the functions that an indirect call may lead to. */
#define FERRY_TARGET_LIST "ferry.targets"

/* lowering.c. LLVM takes its options once in a process. */
void ferry_lower_configure_llvm(void);
ferry_status ferry_lower_open(struct ferry_lowering *lowering, LLVMModuleRef module,
                              const struct ferry_arch *arch);
/* `names` is null, or has any of check, debug, profile and coverage, with commas between. */
ferry_status ferry_lower_set_observer(struct ferry_lowering *lowering, const char *names);
struct ferry_pipeline ferry_lower_pipeline(struct ferry_lowering *lowering);
/* Whether the CPU has a feature such as "+avx2". */
bool ferry_lower_has_feature(const struct ferry_lowering *lowering, const char *feature);
/* Reads "X,Y,Z". A size that is left out is 1. */
ferry_status ferry_lower_parse_block(const char *text, uint32_t block[3]);

/* The passes that lead to the neutral form. jobs/lower_passes.c has their order. */
ferry_status ferry_lower_align_variadic_stores(LLVMModuleRef module);
ferry_status ferry_lower_intrinsics(struct ferry_lowering *lowering);
ferry_status ferry_lower_kernel_entries(struct ferry_lowering *lowering);
ferry_status ferry_lower_retarget(struct ferry_lowering *lowering);
ferry_status ferry_lower_inline_kernels(struct ferry_lowering *lowering);
ferry_status ferry_lower_find_pure_addresses(struct ferry_lowering *lowering);
ferry_status ferry_lower_address_spaces(struct ferry_lowering *lowering);
void ferry_lower_arithmetic(struct ferry_lowering *lowering);
ferry_status ferry_lower_refuse_undefined(LLVMModuleRef module);
ferry_status ferry_lower_plan(struct ferry_lowering *lowering);

/* Sets `kernel` and `entry`, by `kernel_name`; without one, to the first kernel. */
ferry_status ferry_lower_choose_kernel(struct ferry_lowering *lowering);

/* unsupported.c: replaces `call`, which uses `what`, by a mark. */
void ferry_unsupported_mark(struct ferry_lowering *lowering, LLVMValueRef call, const char *what);
/* Null unless the function is such a mark. */
const char *ferry_unsupported_message(LLVMValueRef function);
/* Sets each kernel's `refusal`, and removes the marks. */
ferry_status ferry_unsupported_refuse_kernels(struct ferry_lowering *lowering);

/* imports.c: null for what is no part of the core. */
const struct ferry_outline_symbol *ferry_lower_core_symbol(const struct ferry_lowering *lowering,
                                                           LLVMValueRef global);
ferry_status ferry_lower_import_variables(struct ferry_lowering *lowering);
ferry_status ferry_lower_import_functions(struct ferry_lowering *lowering);
/* Fills `symbols` with those that code still uses, so that a binary that uses none needs no core.
 */
ferry_status ferry_lower_list_imports(struct ferry_lowering *lowering);
