/* A GPU thread cannot read another's stack, so a variable that a team's main thread shares with a
 * parallel region must be elsewhere. Clang 22 misses some: the team's copy in a reduction, when it
 * writes debug information or when the item is an array section. This mend moves what is left. */
#include "abi/openmp.h"
#include "compiler/fixes/openmp.h"

#include <string.h>

enum { ENVIRONMENT_MODE = 2 };

/* With debug information, the code of a region is in a function that a thin one calls. */
static LLVMValueRef region_of(LLVMValueRef function) {
  LLVMUseRef use = LLVMGetFirstUse(function);
  bool is_wrapped = use && ferry_use_is_callee(use) && strstr(ferry_name_of(function), "_debug__");
  return is_wrapped ? ferry_function_of(LLVMGetUser(use)) : function;
}

/* A region inside another runs on the thread that meets it. */
static bool is_parallel_body(LLVMValueRef function) {
  FERRY_EACH_USE (use, function) {
    LLVMValueRef callee = ferry_callee_of(LLVMGetUser(use));
    if (callee && !strcmp(ferry_name_of(callee), FERRY_OPENMP_PARALLEL))
      return true;
  }
  return false;
}

/* `function` holds a teams region, which only its own kernel calls. */
static bool is_in_generic_kernel(LLVMValueRef function) {
  LLVMValueRef start;
  while (!(start = ferry_openmp_kernel_start(function))) {
    LLVMUseRef use = LLVMGetFirstUse(function);
    if (!use || !ferry_use_is_callee(use))
      return false;
    function = ferry_function_of(LLVMGetUser(use));
  }
  LLVMValueRef environment = LLVMGetOperand(start, 0);
  if (LLVMIsAConstantExpr(environment))
    environment = LLVMGetOperand(environment, 0);
  LLVMValueRef configuration = LLVMGetAggregateElement(LLVMGetInitializer(environment), 0);
  LLVMValueRef mode = LLVMGetAggregateElement(configuration, ENVIRONMENT_MODE);
  return LLVMConstIntGetZExtValue(mode) == FERRY_OMP_GENERIC;
}

static bool hands_to_workers(LLVMValueRef parallel) {
  LLVMValueRef function = ferry_function_of(parallel);
  return !LLVMIsNull(LLVMGetOperand(parallel, FERRY_PARALLEL_WRAPPER)) &&
         !is_parallel_body(function) && !is_parallel_body(region_of(function));
}

/* A function that the region calls may start the parallel region. */
static bool may_share_copies(LLVMValueRef reduction) {
  return is_in_generic_kernel(ferry_function_of(reduction));
}

static void move_listed(LLVMModuleRef module, const char *callee, unsigned list,
                        bool (*is_shared)(LLVMValueRef call)) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  ferry_value_list calls = ferry_calls_of(LLVMGetNamedFunction(module, callee));
  for (size_t i = 0; i < calls.count; i++) {
    if (!is_shared(calls.items[i]))
      continue;
    ferry_value_list variables =
        ferry_openmp_listed_variables(LLVMGetOperand(calls.items[i], list));
    for (size_t j = 0; j < variables.count; j++)
      ferry_openmp_move_off_stack(builder, variables.items[j]);
    free((void *)variables.items);
  }
  free((void *)calls.items);
  LLVMDisposeBuilder(builder);
}

ferry_status ferry_fix_openmp_shared_variables(LLVMModuleRef module) {
  move_listed(module, FERRY_OPENMP_TEAMS_REDUCE, FERRY_TEAMS_REDUCE_LIST, may_share_copies);
  move_listed(module, FERRY_OPENMP_PARALLEL, FERRY_PARALLEL_CAPTURES, hands_to_workers);
  return NULL;
}
