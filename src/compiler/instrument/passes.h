/* The passes that prepare code for an observer of the virtual GPU (observers/observer.h). Those
 * that describe the code leave the description in the lowering's `checked`. */
#pragma once

#include "compiler/simt/lowering.h"

/* For the GPU's own module, which still shows what the neutral form hides. */
ferry_status ferry_instrument_mark_library(LLVMModuleRef module);
ferry_status ferry_check_mark_order(LLVMModuleRef module);
ferry_status ferry_check_note_async_copies(LLVMModuleRef module);
ferry_status ferry_profile_mark_constants(LLVMModuleRef module);
ferry_status ferry_debug_flatten_locations(LLVMModuleRef module);

/* For neutral code that is ready for fibers. They leave calls to inline. */
ferry_status ferry_check_add_hooks(struct ferry_lowering *lowering);
ferry_status ferry_profile_instrument(struct ferry_lowering *lowering);
ferry_status ferry_coverage_instrument(struct ferry_lowering *lowering);
/* Lets a debugger see threadIdx, blockIdx, blockDim, gridDim and the shared variables. */
ferry_status ferry_debug_expose_ids(struct ferry_lowering *lowering);
