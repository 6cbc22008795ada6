/* The checker as an observer, and the end of a checked program. */
#include "observers/check/checker.h"

#include "observers/check/host/errors.h"
#include "observers/check/host/guards.h"
#include "observers/check/host/memory.h"
#include "observers/check/host/mirrors.h"
#include "observers/check/kernel/deadlock.h"
#include "observers/check/kernel/hooks.h"
#include "observers/check/kernel/trial.h"
#include "observers/check/lock.h"
#include "observers/check/reports/findings.h"
#include "observers/debug/debugger.h"

#include <stdio.h>
#include <unistd.h>

/* The exit status of a program that has errors, and would have succeeded. */
enum { STATUS_WITH_ERRORS = 66 };

static pid_t checked_process;
static int exit_status;
static bool debugged;
static _Atomic unsigned working, launches;

/* The patterns of FERRY_CHECK_KERNELS, and for each kernel that has been launched whether one
 * matches. */
static struct ferry_strings chosen_kernels;
static struct ferry_table kernel_choices;
static bool chose_a_kernel;

static bool on_host_fault(void *address, void *instruction) {
  uintptr_t at = (uintptr_t)address;
  if (!ferry_arena_holds(at) && !ferry_guards_have_registered)
    return false;
  /* A frame is looked up just before its return address. */
  struct trail trail = ferry_trail_here(&(struct ferry_origin){.caller = (char *)instruction + 1});
  ferry_checker_lock();
  size_t page = (size_t)getpagesize();
  struct region *region = ferry_region_find(at / page * page);
  const struct mark *mark = NULL;
  bool opened = region && ferry_guard_fault(region, at, &mark);
  if (mark && checked_process == getpid())
    ferry_found_host_race(region, at, mark, trail);
  if (opened || !ferry_arena_holds(at)) {
    ferry_checker_unlock();
    return opened;
  }
  ferry_found_flush();
  ferry_found_host_access(at, trail);
  ferry_reports_end();
  fflush(NULL);
  _exit(STATUS_WITH_ERRORS);
}

static void note_exit_status(int status, void *unused) {
  (void)unused;
  exit_status = status;
}

static void report_at_exit(void) {
  ferry_checker_lock();
  ferry_found_flush();
  /* An error that has been reported is most often also why a call failed. */
  if (exit_status == 0 && !ferry_reports_errors())
    ferry_errors_conclude();
  if (exit_status == 0)
    ferry_found_leaks();
  if (chosen_kernels.count && kernel_choices.count && !chose_a_kernel)
    ferry_warn("no kernel was checked, because none that ran matches '%s'",
               ferry_env("FERRY_CHECK_KERNELS"));
  ferry_checker_unlock();
}

/* A destructor runs after all of the program's exit handlers, which may still free memory. This
 * one also runs after the library's others, since it may end the process. */
__attribute__((destructor(101))) static void conclude(void) {
  if (checked_process != getpid())
    return;
  /* A kernel that is still running might never give up the lock. */
  if (!launches)
    report_at_exit();
  if (ferry_reports_end() && exit_status == 0) {
    fflush(NULL);
    _exit(STATUS_WITH_ERRORS);
  }
}

/* Device code has called exit, with a status that is not known here. */
static void conclude_quickly(void) {
  if (checked_process != getpid())
    return;
  /* A thread that runs a kernel holds the lock. */
  if (ferry_runner)
    ferry_found_flush();
  if (ferry_reports_end())
    _exit(STATUS_WITH_ERRORS);
}

static ferry_status start(void) {
  ferry_places_begin();
  ferry_strings_split(&chosen_kernels, ferry_env("FERRY_CHECK_KERNELS") ?: "", ", ");
  /* A program that ignores the errors of its calls would seem to pass. */
  if (ferry_status_report(ferry_reports_begin() ?: ferry_arena_reserve()))
    _exit(EXIT_FAILURE);
  checked_process = getpid();
  on_exit(note_exit_status, NULL);
  at_quick_exit(conclude_quickly);
  return NULL;
}

static void add_code(const void *description, struct ferry_services *services) {
  const struct ferry_checked_unit *unit = description;
  ferry_checker_lock();
  ferry_hooks_for_accesses(unit->hooks);
  ferry_hooks_for_atomics(unit->hooks);
  ferry_hooks_for_variables(unit->hooks);
  ferry_hooks_for_heap(unit->hooks);
  ferry_hooks_for_meetings(unit->hooks, services);
  for (size_t i = 0; i < unit->variable_count; i++) {
    const struct ferry_placed_object *variable = &unit->variables[i];
    if (variable->object->size && !ferry_region_find(variable->address))
      ferry_region_add(
          ferry_region_of_object(variable->object, variable->address, variable->object->size));
  }
  ferry_checker_unlock();
}

static void remove_code(const void *description) {
  const struct ferry_checked_unit *unit = description;
  ferry_checker_lock();
  for (size_t i = 0; i < unit->variable_count; i++) {
    struct region *region = ferry_region_find(unit->variables[i].address);
    if (region && region->kind == REGION_GLOBAL)
      ferry_region_remove(region);
  }
  ferry_checker_unlock();
}

static void begin_work(void) {
  working++;
  ferry_checker_lock();
  ferry_guards_suspend();
}

static ferry_status end_work(ferry_status status) {
  ferry_guards_resume();
  ferry_checker_unlock();
  working--;
  return status;
}

static bool is_chosen(const char *symbol) {
  static const bool answers[] = {false, true};
  if (!chosen_kernels.count)
    return true;
  const bool *known = ferry_table_get(&kernel_choices, symbol, strlen(symbol));
  if (known)
    return *known;
  bool chosen = false;
  for (size_t i = 0; i < chosen_kernels.count; i++)
    chosen |= ferry_matches_function(chosen_kernels.items[i], ferry_plain_name(symbol)) ||
              strcmp(chosen_kernels.items[i], symbol) == 0;
  ferry_table_put(&kernel_choices, symbol, strlen(symbol), (void *)&answers[chosen]);
  chose_a_kernel |= chosen;
  return chosen;
}

static ferry_status launch(const struct ferry_observed_launch *observed) {
  const struct ferry_launch *request = observed->request;
  working++;
  ferry_status status = observed->prepare(observed);
  if (status) {
    working--;
    return status;
  }
  launches++;
  ferry_checker_lock();
  ferry_guards_suspend();
  struct launch running = {.observed = observed,
                           .request = request,
                           .operation = ferry_operation_begin(request->origin, request->order),
                           .muted = !is_chosen(observed->kernel),
                           .debugged = debugged,
                           .has_unseen_company = launches > 1 || chosen_kernels.count};
  running.operation->kernel = ferry_keep_text(observed->kernel);
  status = ferry_check_launch(&running);
  ferry_operation_end(running.operation);
  ferry_launch_is_stalled = false;
  launches--;
  return end_work(status);
}

static ferry_status copy(const struct ferry_observed_device *device,
                         const struct ferry_copy *request) {
  begin_work();
  return end_work(ferry_checked_copy(device, request));
}

static ferry_status fill(const struct ferry_observed_device *device,
                         const struct ferry_fill *request) {
  begin_work();
  return end_work(ferry_checked_fill(device, request));
}

static ferry_status work(const struct ferry_work *request) {
  begin_work();
  return end_work(ferry_checked_work(request));
}

static enum ferry_activity activity(void) {
  if (ferry_launch_is_stalled)
    return FERRY_STALLED;
  return working ? FERRY_WORKING : FERRY_IDLE;
}

static void host_waited(const struct ferry_order *order) {
  ferry_checker_lock();
  ferry_history_host_waited(order);
  ferry_guards_lift();
  ferry_checker_unlock();
}

/* The runtime takes such an address for the host's. The copy itself will report it. */
static bool is_stray(const void *address) {
  const struct region *region = ferry_region_find((uintptr_t)address);
  return ferry_arena_holds((uintptr_t)address) && (!region || region->freed);
}

static void wrong_direction(const struct ferry_copy *request, const char *stated,
                            const char *actual) {
  ferry_checker_lock();
  if (!is_stray(request->to) && !is_stray(request->from))
    ferry_found_wrong_direction(ferry_trail_here(request->origin), stated, actual);
  ferry_checker_unlock();
}

static const struct ferry_host_observer host_observer = {
    .queuing_copy = ferry_checked_queuing_copy,
    .queued = ferry_operation_queued,
    .activity = activity,
    .waited = host_waited,
    .wrong_direction = wrong_direction,
    .call_failed = ferry_errors_call_failed,
    .error_read = ferry_errors_read,
    .start_accesses = ferry_mirrors_start,
    .access = ferry_mirrors_host_access,
    .freeing = ferry_mirrors_host_frees,
};

#define COMMON_HOOKS                                                                               \
  .capabilities = FERRY_CAP_CHECKED, .start = start, .remove_code = remove_code,                   \
  .allocate = ferry_checked_allocate, .release = ferry_checked_release, .copy = copy,              \
  .fill = fill, .work = work, .pinned = ferry_checked_pinned, .unpinned = ferry_checked_unpinned,  \
  .refused_release = ferry_checked_refused_release, .host_fault = on_host_fault,                   \
  .host = &host_observer

const struct ferry_observer ferry_check_observer = {
    .name = "check", .add_code = add_code, .launch = launch, COMMON_HOOKS};

/* The debugger's services must be the first that device code calls, so they are put in last. */
static void add_debugged_code(const void *description, struct ferry_services *services) {
  debugged = true;
  add_code(description, services);
  ferry_debugger_add_code(description, services);
}

static ferry_status launch_debugged(const struct ferry_observed_launch *observed) {
  ferry_status status = launch(observed);
  ferry_debugger_end_launch();
  return status;
}

const struct ferry_observer ferry_debugged_check_observer = {.name = "check,debug",
                                                             .needs_all_kernels = true,
                                                             .add_code = add_debugged_code,
                                                             .launch = launch_debugged,
                                                             COMMON_HOOKS};
