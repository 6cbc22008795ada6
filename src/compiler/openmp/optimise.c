/* Runs LLVM's openmp-opt, which makes generic kernels SPMD or gives them their own state machine.
 */
#include "compiler/openmp/openmp.h"

#include <string.h>

/* openmp-opt skips a rewrite unless the functions that it would call are defined. */
static const char *const helpers[] = {"__kmpc_get_hardware_thread_id_in_block",
                                      "__kmpc_get_hardware_num_threads_in_block",
                                      "__kmpc_get_warp_size",
                                      "__kmpc_barrier_simple_spmd",
                                      "__kmpc_barrier_simple_generic",
                                      "__kmpc_kernel_parallel",
                                      "__kmpc_kernel_end_parallel"};

ferry_status ferry_openmp_require_helpers(struct ferry_device_link *link) {
  for (size_t i = 0; ferry_openmp_is_used(link->module) && i < FERRY_COUNT(helpers); i++)
    ferry_library_require(link, helpers[i]);
  return NULL;
}

/* openmp-opt knows the runtime by name, and does harm inside the libraries, so they are optnone
 * while it runs. It gets pointers that advance through memory wrong, and compiled sscanf to
 * `return 0`; and it would have the runtime call each of the program's regions directly, which
 * makes all of them part of every kernel. */
static void shield_libraries(struct ferry_device_link *link, bool shield) {
  FERRY_EACH_FUNCTION (function, link->module) {
    if (LLVMIsDeclaration(function) || !ferry_library_owns(function))
      continue;
    if (shield)
      ferry_attribute_add(function, LLVMAttributeFunctionIndex, "optnone");
    else
      ferry_attribute_remove(function, "optnone");
  }
}

/* The usual pipelines run openmp-opt again on any module with this flag. That would fold the block
 * size in the state machines that it has just built, though a block may be smaller than its bound.
 */
static void retire_module_flag(struct ferry_device_link *link) {
  static const char name[] = "llvm.module.flags", retired[] = "openmp-optimised";
  unsigned count = LLVMGetNamedMetadataNumOperands(link->module, name), size;
  FERRY_AUTO_FREE LLVMValueRef *flags = (LLVMValueRef *)ferry_alloc(count + 1, sizeof *flags);
  LLVMGetNamedMetadataOperands(link->module, name, flags);
  for (unsigned i = 0; i < count; i++)
    if (!strcmp(LLVMGetMDString(LLVMGetOperand(flags[i], 1), &size), "openmp"))
      LLVMReplaceMDNodeOperandWith(flags[i], 1,
                                   LLVMMDStringInContext2(link->context, retired, strlen(retired)));
}

/* A call marked `tail` promises not to touch its caller's stack. openmp-opt moves shared variables
 * to the stack and leaves the marks, so their stores would be optimised away. */
static void unmark_tail_calls(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module) {
    if (ferry_library_owns(function))
      continue;
    FERRY_EACH_INSTRUCTION (call, function)
      if (LLVMIsACallInst(call) && LLVMGetTailCallKind(call) == LLVMTailCallKindTail)
        LLVMSetTailCall(call, false);
  }
}

/* openmp-opt may put a global variable in place of a function's argument. If the function was said
 * to touch only its arguments, it then deletes the call. The optimiser finds the effects again. */
static void forget_memory_effects(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module)
    if (!LLVMIsDeclaration(function) && !ferry_library_owns(function))
      ferry_attribute_remove(function, "memory");
}

ferry_status ferry_openmp_run_optimiser(struct ferry_device_link *link) {
  if (!ferry_openmp_is_used(link->module))
    return NULL;
  unmark_tail_calls(link->module);
  forget_memory_effects(link->module);
  shield_libraries(link, true);
  FERRY_TRY(ferry_module_run(link->module, link->machine, "openmp-opt-postlink"));
  shield_libraries(link, false);
  FERRY_TRY(ferry_openmp_fence_guarded_stores(link));
  retire_module_flag(link);
  for (size_t i = 0; i < FERRY_COUNT(helpers); i++)
    if (!ferry_strings_has(&link->native_needs, helpers[i]))
      ferry_table_remove(&link->exports, helpers[i], strlen(helpers[i]));
  return ferry_exports_internalise(link);
}
