/* The state and the passes of the lowering from GPU bitcode to host code.
 *
 * The first passes bring a module into the neutral form of compiler/ir/simt.h. From there it
 * becomes either the module unit or one kernel unit of abi/lowered.h. Each unit comes from a run of
 * its own, so all that units must agree on is worked out from the neutral form alone. */
#pragma once

#include "abi/lowered.h"
#include "compiler/ir/edit.h"
#include "compiler/ir/module.h"
#include "compiler/ir/pass.h"
#include "compiler/ir/simt.h"
#include "compiler/ir/values.h"
#include "image/arch.h"
#include "support/alloc.h"
#include "support/table.h"
#include "support/text.h"

#include <llvm-c/Target.h>

struct ferry_kernel_plan {
  char *name;
  LLVMValueRef function;           /* a ferry_entry */
  FERRY_LIST(uint32_t) parameters; /* offsets and sizes */
  uint32_t max_threads, shared_bytes, dynamic_offset, flags;
  const char *fibers_only;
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
  /* The variables and functions that kernel units reach through the module unit, sorted. */
  struct ferry_strings symbols;

  /* For the lane tier: what was asked for, and what came of it. */
  const char *kernel_name;
  uint32_t block[3];
  unsigned lane_width; /* 0 for that of the CPU */
  bool huge_arrays;    /* an index may not fit in 32 bits */
  struct ferry_kernel_plan *kernel;
  LLVMValueRef entry; /* runs one thread, and after the lane passes a block; null if they decline */
  char *remark;       /* how the block runs, or why it stays on fibers */

  LLVMValueRef services; /* the struct ferry_services, once the code is bound */
  LLVMValueRef checked;  /* what the instrument passes tell their observer, or null */
};

#define FERRY_DYNAMIC_SHARED "ferry.dynamic_shared"

/* lowering.c. LLVM takes its options once in a process. */
void ferry_lower_configure_llvm(void);
ferry_status ferry_lower_open(struct ferry_lowering *lowering, LLVMModuleRef module,
                              const struct ferry_arch *arch);
/* `names` is null, or has any of check, debug, profile and coverage, with commas between. */
ferry_status ferry_lower_set_observer(struct ferry_lowering *lowering, const char *names);
struct ferry_pipeline ferry_lower_pipeline(struct ferry_lowering *lowering);
/* Reads "X,Y,Z". A size that is left out is 1. */
ferry_status ferry_lower_parse_block(const char *text, uint32_t block[3]);

/* The passes that lead to the neutral form. jobs/lower_passes.c has their order. */
/* Leaves kernels and variables as the only roots. */
ferry_status ferry_lower_internalise(LLVMModuleRef module);
ferry_status ferry_lower_align_variadic_stores(LLVMModuleRef module);
ferry_status ferry_lower_intrinsics(struct ferry_lowering *lowering);
ferry_status ferry_lower_kernel_entries(struct ferry_lowering *lowering);
ferry_status ferry_lower_retarget(struct ferry_lowering *lowering);
ferry_status ferry_lower_inline_kernels(struct ferry_lowering *lowering);
ferry_status ferry_lower_address_spaces(struct ferry_lowering *lowering);
void ferry_lower_arithmetic(struct ferry_lowering *lowering);
ferry_status ferry_lower_refuse_undefined(LLVMModuleRef module);
ferry_status ferry_lower_plan(struct ferry_lowering *lowering);

/* specialise.c */
ferry_status ferry_lower_choose_kernel(struct ferry_lowering *lowering);
ferry_status ferry_lower_import_for_lanes(struct ferry_lowering *lowering);
ferry_status ferry_lower_specialise(struct ferry_lowering *lowering);

/* Adds what the fiber scheduler needs: yields where threads poll memory, and the paths by which
 * warps reconverge. */
void ferry_lower_for_fibers(struct ferry_lowering *lowering);
/* Replaces placeholders, SIMT calls, shared variables and imported symbols by accesses to the
 * thread's state. Returns the unit's struct ferry_services. */
LLVMValueRef ferry_lower_bind(struct ferry_lowering *lowering);
