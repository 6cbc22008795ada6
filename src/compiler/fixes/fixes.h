/* Mends for faults of clang, on the IR of one source file. The clang plugin (src/plugin) runs them
 * inside clang, before the optimiser can build on a fault. */
#pragma once

#include "compiler/ir/pass.h"

/* The plugin defines a function of this name, which shows by_value.c the types to mend. */
#define FERRY_BY_ADDRESS_MARKER "__ferry_by_address"

/* The plugin gives a module this flag if its CUDA or HIP device code is private, which means that
 * it neither uses nor serves that of other files. */
#define FERRY_PRIVATE_FLAG "ferry.private"

static inline bool ferry_fixes_is_private(LLVMModuleRef module) {
  return LLVMGetModuleFlag(module, FERRY_PRIVATE_FLAG, sizeof FERRY_PRIVATE_FLAG - 1) != NULL;
}

/* The plugin annotates a local variable with this, followed by the alignment that it asks for. */
#define FERRY_ALIGNMENT_NOTE "ferry.align."

/* A module flag. It is 1 if the link may choose how variadic arguments are laid out. */
#define FERRY_VARIADIC_FLAG "ferry.variadic"

/* Mends what clang generated for a GPU or for the host. Fails if it is still invalid. The
 * module's identifier must tell its translation unit from others, and be the same in all its
 * passes. */
ferry_status ferry_fixes_run(LLVMModuleRef module);
/* Mends a module of flang's for a GPU, and leaves any other alone. */
ferry_status ferry_fixes_run_for_flang(LLVMModuleRef module);

/* Each of these has a file of its own. */
ferry_status ferry_fix_array_alignment(LLVMModuleRef module);
ferry_status ferry_fix_atomic_scopes(LLVMModuleRef module);
ferry_status ferry_fix_by_value_objects(LLVMModuleRef module);
ferry_status ferry_fix_constructor_keys(LLVMModuleRef module);
ferry_status ferry_fix_managed_storage(LLVMModuleRef module);
ferry_status ferry_fix_private_variables(LLVMModuleRef module);
ferry_status ferry_fix_kernel_attributes(LLVMModuleRef module);
ferry_status ferry_fix_restrict(LLVMModuleRef module);
ferry_status ferry_fix_independence(LLVMModuleRef module);
ferry_status ferry_fix_early_unrolling(LLVMModuleRef module);
ferry_status ferry_fix_shared_alignment(LLVMModuleRef module);
ferry_status ferry_fix_thread_local_address(LLVMModuleRef module);
ferry_status ferry_fix_thunks(LLVMModuleRef module);
ferry_status ferry_fix_variadic_layout(LLVMModuleRef module);
