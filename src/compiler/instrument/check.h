/* Prepares a module for the checker (abi/checked.h) or for a debugger. */
#pragma once

#include "compiler/ir/edit.h"
#include "support/table.h"

/* What the lowering has settled. */
struct ferry_check_input {
  LLVMModuleRef module;
  ferry_value_list entries;                 /* a ferry_entry for each kernel */
  const struct ferry_table *shared_offsets; /* by variable name: the offset plus one */
  unsigned warp_size;
};

/* For the GPU's own module: notes what the neutral form no longer shows. */
void ferry_check_prepare(LLVMModuleRef module);

/* For the GPU's own module, which it may replace: takes address spaces out of the descriptions of
 * where variables are. */
ferry_status ferry_check_flatten_locations(LLVMModuleRef *module);

/* These two take a neutral module that is ready for fibers, and leave calls to inline. The first
 * gives a struct ferry_checked_unit. The second lets a debugger see threadIdx, blockIdx, blockDim,
 * gridDim and the shared variables. */
ferry_status ferry_check_instrument(const struct ferry_check_input *input, LLVMValueRef *out_unit);
void ferry_check_expose_ids(const struct ferry_check_input *input);
