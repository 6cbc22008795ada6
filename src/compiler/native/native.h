/* Passes for hardware alone. They run just before PTX or an AMD object is made, so the bitcode that
 * the virtual GPU runs has none of their changes. Each steps round a gap in LLVM 22's code
 * generators. */
#pragma once

#include "compiler/ir/pass.h"
#include "compiler/ir/values.h"

extern const struct ferry_pass ferry_native_passes[];

/* What a pointer may point into, as bits. */
enum ferry_memory_area {
  FERRY_AREA_STACK = 1 << 0,
  FERRY_AREA_SHARED = 1 << 1,
  FERRY_AREA_GLOBAL = 1 << 2,
};
unsigned ferry_native_areas_of(LLVMValueRef pointer);

ferry_status ferry_native_unroll_update_loops(LLVMModuleRef module);
ferry_status ferry_native_guard_stack_atomics(LLVMModuleRef module);
ferry_status ferry_native_fence_updates(LLVMModuleRef module);
ferry_status ferry_native_spell_updates(LLVMModuleRef module);
ferry_status ferry_native_widen_copies(LLVMModuleRef module);
ferry_status ferry_native_round_bfloats_once(LLVMModuleRef module);
ferry_status ferry_native_hide_frame_selects(LLVMModuleRef module);
ferry_status ferry_native_return_after_traps(LLVMModuleRef module);
