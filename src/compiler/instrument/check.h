/* Declares what the unused default tables in jobs/hooks.c still name. */
#pragma once

#include "compiler/ir/edit.h"
#include "support/table.h"

struct ferry_check_input {
  LLVMModuleRef module;
  ferry_value_list entries;
  const struct ferry_table *shared_offsets;
  unsigned warp_size;
};

#pragma clang attribute push(__attribute__((weak)), apply_to = function)
void ferry_check_prepare(LLVMModuleRef module);
ferry_status ferry_check_flatten_locations(LLVMModuleRef *module);
void ferry_check_expose_ids(const struct ferry_check_input *input);
ferry_status ferry_check_instrument(const struct ferry_check_input *input, LLVMValueRef *out_unit);
#pragma clang attribute pop
