/* A GPU thread cannot read another's stack, so a variable that a team's main thread shares with a
 * parallel region must be elsewhere. Clang 22 misses some: the team's copy in a reduction, when it
 * writes debug information or when the item is an array section; a temporary; and an object whose
 * method starts the region. This mend moves what is left. */
#include "abi/openmp.h"
#include "compiler/fixes/openmp.h"
#include "support/table.h"
#include "support/text.h"

#include <string.h>

enum { ENVIRONMENT_MODE = 2, COPYPRIVATE_LIST = 3 };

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

/* The runtime hands the other threads a copy of the bits, which will not do for an assignment
 * operator. The callback that assigns follows the list. */
static bool assigns_by_call(LLVMValueRef copyprivate) {
  FERRY_EACH_INSTRUCTION (instruction, LLVMGetOperand(copyprivate, COPYPRIVATE_LIST + 1))
    if (LLVMIsACallInst(instruction) && !LLVMIsAIntrinsicInst(instruction))
      return true;
  return false;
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

/* A C++ function of another file may start a region too, unless it is the standard library's. */
static bool is_unknown_method(LLVMValueRef function) {
  static const char *const library[] = {"_ZSt", "_ZNS",          "_ZNKS", "_Zn",
                                        "_Zd",  "_ZN9__gnu_cxx", NULL};
  return LLVMIsDeclaration(function) && ferry_after_prefix(ferry_name_of(function), "_Z") &&
         !ferry_has_any_prefix(ferry_name_of(function), library);
}

/* A parameter that is passed in memory lies on the stack. As a variable, it can be moved. */
static void copy_parameters(LLVMBuilderRef builder, LLVMValueRef function) {
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    LLVMAttributeRef in_memory = ferry_attribute_get(function, i + 1, "byval");
    if (!in_memory)
      continue;
    LLVMTypeRef type = LLVMGetTypeAttributeValue(in_memory);
    ferry_position_at_entry(builder, function);
    LLVMValueRef copy = LLVMBuildAlloca(builder, type, ""), parameter = LLVMGetParam(function, i);
    LLVMAttributeRef aligned = ferry_attribute_get(function, i + 1, "align");
    unsigned alignment = aligned ? LLVMGetEnumAttributeValue(aligned) : 1;
    LLVMSetAlignment(copy, FERRY_MAX(alignment, LLVMGetAlignment(copy)));
    LLVMReplaceAllUsesWith(parameter, copy);
    LLVMBuildMemCpy(builder, copy, alignment, parameter, alignment, LLVMSizeOf(type));
  }
}

/* The calls, outside parallel regions, that may lead to one. It copies the parameters of the
 * functions on the way. The caller frees `items`. */
static ferry_value_list calls_that_may_fork(LLVMBuilderRef builder, LLVMModuleRef module) {
  ferry_value_list forks = {0}, calls = {0};
  struct ferry_table seen = {0};
  FERRY_EACH_FUNCTION (function, module)
    if (is_unknown_method(function) || !strcmp(ferry_name_of(function), FERRY_OPENMP_PARALLEL))
      FERRY_PUSH(&forks, function);
  for (size_t i = 0; i < forks.count; i++) {
    bool is_runtime = !strcmp(ferry_name_of(forks.items[i]), FERRY_OPENMP_PARALLEL);
    FERRY_EACH_USE (use, forks.items[i]) {
      LLVMValueRef call = LLVMGetUser(use);
      if (!ferry_use_is_callee(use) || (is_runtime && !hands_to_workers(call)))
        continue;
      LLVMValueRef caller = ferry_function_of(call);
      if (is_parallel_body(caller) || is_parallel_body(region_of(caller)))
        continue;
      /* The variables of a region's own functions are clang's to place. */
      if (!is_runtime && !strstr(ferry_name_of(forks.items[i]), "omp_outlined"))
        FERRY_PUSH(&calls, call);
      if (!ferry_table_get(&seen, (void *)&caller, sizeof caller)) {
        ferry_table_put(&seen, (void *)&caller, sizeof caller, caller);
        FERRY_PUSH(&forks, caller);
        copy_parameters(builder, caller);
      }
    }
  }
  ferry_table_free(&seen);
  free((void *)forks.items);
  return calls;
}

/* Each thread of an SPMD kernel has variables of its own. */
static bool is_in_spmd_kernel(LLVMValueRef function) {
  bool is_of_kernel = ferry_after_prefix(ferry_name_of(function), "__omp_offloading_");
  return is_of_kernel && !is_in_generic_kernel(function);
}

static void move_arguments(LLVMModuleRef module) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  ferry_value_list calls = calls_that_may_fork(builder, module);
  for (size_t i = 0; i < calls.count; i++) {
    LLVMValueRef call = calls.items[i];
    if (is_in_spmd_kernel(ferry_function_of(call)))
      continue;
    for (unsigned k = 0; k < LLVMGetNumArgOperands(call); k++) {
      if (ferry_attribute_get(call, k + 1, "byval") || ferry_attribute_get(call, k + 1, "sret"))
        continue;
      LLVMValueRef variable = ferry_openmp_movable_variable(LLVMGetOperand(call, k));
      if (variable)
        ferry_openmp_move_off_stack(builder, variable);
    }
  }
  free((void *)calls.items);
  LLVMDisposeBuilder(builder);
}

ferry_status ferry_fix_openmp_shared_variables(LLVMModuleRef module) {
  if (LLVMGetModuleFlag(module, "openmp-device", strlen("openmp-device")))
    move_arguments(module);
  move_listed(module, "__kmpc_copyprivate", COPYPRIVATE_LIST, assigns_by_call);
  move_listed(module, FERRY_OPENMP_TEAMS_REDUCE, FERRY_TEAMS_REDUCE_LIST, may_share_copies);
  move_listed(module, FERRY_OPENMP_PARALLEL, FERRY_PARALLEL_CAPTURES, hands_to_workers);
  return NULL;
}
