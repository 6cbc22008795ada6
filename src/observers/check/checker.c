#include "observers/check/checker.h"

#include "observers/check/deadlock.h"
#include "observers/check/findings.h"
#include "observers/check/hooks.h"
#include "observers/check/memory.h"

#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

/* The exit status of a program that has errors, and would have succeeded. */
enum { STATUS_WITH_ERRORS = 66, HOST_FRAME_LIMIT = 16 };

static struct ferry_services scheduler;
static pid_t checked_process;
static int exit_status;

static bool on_host_fault(void *address, void *instruction) {
  if (!ferry_arena_holds((uintptr_t)address))
    return false;
  void *frames[HOST_FRAME_LIMIT];
  int count = backtrace(frames, HOST_FRAME_LIMIT), first = 0;
  while (first < count && frames[first] != instruction)
    first++;
  if (first == count)
    first = 0, count = 1;
  frames[first] = (char *)instruction + 1; /* as if it were a return address */
  ferry_checker_lock();
  ferry_found_flush();
  ferry_found_host_access((uintptr_t)address, frames + first, count - first);
  ferry_reports_end();
  fflush(NULL);
  _exit(STATUS_WITH_ERRORS);
}

static void note_exit_status(int status, void *unused) {
  (void)unused;
  exit_status = status;
}

/* A destructor runs after all of the program's exit handlers, which may still free memory. This
 * one also runs after the library's others, since it may end the process. */
__attribute__((destructor(101))) static void conclude(void) {
  if (checked_process != getpid())
    return;
  ferry_checker_lock();
  ferry_found_flush();
  if (exit_status == 0)
    ferry_found_leaks();
  bool failed = ferry_reports_end();
  ferry_checker_unlock();
  if (failed && exit_status == 0) {
    fflush(NULL);
    _exit(STATUS_WITH_ERRORS);
  }
}

static ferry_status start(void) {
  ferry_reports_begin();
  FERRY_TRY(ferry_arena_reserve());
  checked_process = getpid();
  on_exit(note_exit_status, NULL);
  return NULL;
}

static void add_code(const void *description, struct ferry_services *services) {
  const struct ferry_checked_unit *unit = description;
  ferry_checker_lock();
  if (!scheduler.barrier)
    scheduler = *services;
  ferry_hooks_for_accesses(unit->hooks);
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

static ferry_status launch(const struct ferry_observed_launch *observed) {
  struct launch running = {.request = observed->request, .services = &scheduler};
  ferry_launch_begin(&running);
  ferry_status status = observed->run(observed, FERRY_ON_ONE_THREAD);
  if (status)
    ferry_deadlock_examine(&running);
  ferry_launch_end(&running);
  if (!running.deadlocked)
    return status;
  ferry_status_free(status);
  return ferry_fail(FERRY_TRAPPED, "the checker has stopped a kernel that was in deadlock");
}

const struct ferry_observer ferry_check_observer = {
    .name = "check",
    .capabilities = FERRY_CAP_CHECKED,
    .start = start,
    .add_code = add_code,
    .remove_code = remove_code,
    .launch = launch,
    .allocate = ferry_checked_allocate,
    .release = ferry_checked_release,
    .copy = ferry_checked_copy,
    .fill = ferry_checked_fill,
    .pinned = ferry_checked_pinned,
    .unpinned = ferry_checked_unpinned,
    .refused_release = ferry_checked_refused_release,
    .closing = ferry_checked_closing,
    .host_fault = on_host_fault,
};
