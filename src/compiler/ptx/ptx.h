/* PTX, turned into plain IR and NVVM intrinsics.
 *
 * An instruction that is valid but not supported becomes a refusal: a call of inline assembly whose
 * text names it. So it fails only the kernels that reach it. */
#pragma once

#include "support/buffer.h"

#include <llvm-c/Core.h>
#include <stdbool.h>

/* Metadata for the checker: on each write that cp.async makes, on the stores that start and end the
 * life of an mbarrier, and on every other access to one. */
#define FERRY_ASYNC_METADATA "ferry.async"
#define FERRY_MBARRIER_INIT_METADATA "ferry.mbarrier.init"
#define FERRY_MBARRIER_INVAL_METADATA "ferry.mbarrier.inval"
#define FERRY_MBARRIER_METADATA "ferry.mbarrier"
/* Also on the access after which the thread's copies are waited for through that mbarrier. */
#define FERRY_MBARRIER_COPIES_METADATA "ferry.mbarrier.copies"

/* Replaces the inline assembly of an nvptx64 module. What is malformed becomes a refusal too. */
ferry_status ferry_ptx_expand(LLVMModuleRef module);

/* The same for an amdgcn module, in which PTX that needs an NVIDIA GPU is an error. AMD's own
 * assembly stays. */
ferry_status ferry_ptx_expand_for_amd(LLVMModuleRef module);

enum {
  /* No other module is linked with it, so the host may look up all its variables, as it may with
   * NVIDIA's driver. */
  FERRY_PTX_ALONE = 1 << 0,
  /* A misaligned access traps. Without this, only the checker is sure to catch it. */
  FERRY_PTX_CHECK_ALIGNMENT = 1 << 1,
};

/* Turns a whole PTX module into an nvptx64 module. Without .loc lines, its debug information points
 * into the text, as the file `name`. */
ferry_status ferry_ptx_translate(LLVMContextRef context, struct ferry_bytes text, const char *name,
                                 unsigned flags, LLVMModuleRef *out_module);
