/* Without `detach`, each task is complete as soon as it is made, and the runtime keeps no account
 * of tasks. A program that detaches one gets the calls of device/openmp/detach.c, which does. */
#include "compiler/openmp/graph.h"
#include "compiler/openmp/openmp.h"
#include "support/text.h"

/* The names are what follows __kmpc_ and FERRY_OPENMP_DETACH. */
static const char *const replaced[] = {"omp_task", "omp_task_with_deps", "omp_taskwait_deps_51"};

static const struct hook {
  const char *entry_point, *before, *after;
} hooks[] = {
    {"omp_task_begin_if0", .after = "enter_task"},
    {"omp_task_complete_if0", .before = "leave_task"},
    {"taskloop", .before = "enter_task", .after = "leave_task"},
    {"taskloop_5", .before = "enter_task", .after = "leave_task"},
    {"taskgroup", .after = "enter_group"},
    {"end_taskgroup", .before = "leave_group"},
    {"omp_taskwait", .before = "await_children"},
    {"omp_taskyield", .before = "yield"},
    {"barrier", .before = "await_region"},
    {"cancel_barrier", .before = "await_region"},
    {"target_deinit", .before = "end_team"},
};

static LLVMValueRef find_entry_point(LLVMModuleRef module, const char *name) {
  FERRY_AUTO_FREE char *whole = ferry_format("__kmpc_%s", name);
  return LLVMGetNamedFunction(module, whole);
}

static void call_before(struct ferry_device_link *link, LLVMValueRef instruction,
                        const char *name) {
  FERRY_AUTO_FREE char *whole = ferry_format(FERRY_OPENMP_DETACH "%s", name);
  ferry_builder_place(link->builder, instruction);
  ferry_build_call(link->builder, whole, LLVMVoidTypeInContext(link->context), NULL, 0);
}

static void add_hook(struct ferry_device_link *link, const struct hook *hook) {
  LLVMValueRef function = find_entry_point(link->module, hook->entry_point);
  if (!function)
    return;
  FERRY_EACH_USE (use, function) {
    LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
    if (call && hook->before)
      call_before(link, call, hook->before);
    if (call && hook->after)
      call_before(link, LLVMGetNextInstruction(call), hook->after);
  }
}

/* `body` may also be a choice between bodies, if the optimiser has merged two regions' calls. */
static void await_at_returns(struct ferry_device_link *link, LLVMValueRef body,
                             struct ferry_table *done) {
  if (ferry_table_get(done, (void *)&body, sizeof body))
    return;
  ferry_table_put(done, (void *)&body, sizeof body, body);
  if (LLVMIsASelectInst(body) || LLVMIsAPHINode(body)) {
    for (int i = 0; i < LLVMGetNumOperands(body); i++)
      await_at_returns(link, LLVMGetOperand(body, i), done);
  } else if (LLVMIsAFunction(body)) {
    FERRY_EACH_INSTRUCTION (instruction, body)
      if (LLVMIsAReturnInst(instruction))
        call_before(link, instruction, "await_region");
  }
}

/* A region ends in a barrier that clang leaves to the runtime. Workers come in by the wrapper,
 * which may hold a copy of the body. */
static void await_at_ends_of_regions(struct ferry_device_link *link) {
  LLVMValueRef parallel = LLVMGetNamedFunction(link->module, FERRY_OPENMP_PARALLEL);
  if (!parallel)
    return;
  struct ferry_table done = {0};
  FERRY_EACH_USE (use, parallel) {
    if (!ferry_use_is_callee(use))
      continue;
    await_at_returns(link, LLVMGetOperand(LLVMGetUser(use), FERRY_PARALLEL_BODY), &done);
    await_at_returns(link, LLVMGetOperand(LLVMGetUser(use), FERRY_PARALLEL_WRAPPER), &done);
  }
  ferry_table_free(&done);
}

ferry_status ferry_openmp_track_detached_tasks(struct ferry_device_link *link) {
  if (!find_entry_point(link->module, "task_allow_completion_event"))
    return NULL;
  for (size_t i = 0; i < FERRY_COUNT(replaced); i++) {
    LLVMValueRef function = find_entry_point(link->module, replaced[i]);
    FERRY_AUTO_FREE char *twin = ferry_format(FERRY_OPENMP_DETACH "%s", replaced[i]);
    if (function)
      ferry_rename(function, twin);
  }
  for (size_t i = 0; i < FERRY_COUNT(hooks); i++)
    add_hook(link, &hooks[i]);
  await_at_ends_of_regions(link);
  return NULL;
}
