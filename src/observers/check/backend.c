#include "observers/check/backend.h"

#include "backends/virtual/virtual.h"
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

static const struct ferry_backend *const inner = &ferry_virtual_backend;
static struct ferry_backend table;
static struct ferry_services scheduler;
static pid_t checked_process;
static int exit_status;

static void on_host_fault(void *address, void *instruction) {
  if (!ferry_arena_holds((uintptr_t)address))
    return;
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

static ferry_status discover(struct ferry_backend_devices *out_devices) {
  ferry_virtual_observe("--check", on_host_fault);
  ferry_reports_begin();
  FERRY_TRY(ferry_arena_reserve());
  size_t first = out_devices->count;
  FERRY_TRY(inner->discover(out_devices));
  for (size_t i = first; i < out_devices->count; i++) {
    struct ferry_device_info *info = &out_devices->items[i];
    info->caps = (info->caps & ~FERRY_CAP_POOL) | FERRY_CAP_CHECKED;
  }
  checked_process = getpid();
  on_exit(note_exit_status, NULL);
  return NULL;
}

static void close_device(void *device) {
  ferry_checked_drain(device);
  inner->close(device);
}

static ferry_status load(void *device, const struct ferry_image *image, void **out_module) {
  FERRY_TRY(inner->load(device, image, out_module));
  const struct ferry_module_unit *unit = ferry_virtual_module_unit(*out_module);
  ferry_checker_lock();
  if (!scheduler.barrier)
    scheduler = *unit->services;
  ferry_hooks_for_accesses(unit->checked->hooks);
  ferry_hooks_for_heap(unit->checked->hooks);
  ferry_hooks_for_meetings(unit->checked->hooks, unit->services);
  for (size_t i = 0; i < unit->checked->variable_count; i++) {
    const struct ferry_placed_object *variable = &unit->checked->variables[i];
    if (variable->object->size && !ferry_region_find(variable->address))
      ferry_region_add(
          ferry_region_of_object(variable->object, variable->address, variable->object->size));
  }
  ferry_checker_unlock();
  return NULL;
}

static void unload(void *device, void *module) {
  const struct ferry_checked_unit *unit = ferry_virtual_module_unit(module)->checked;
  ferry_checker_lock();
  for (size_t i = 0; i < unit->variable_count; i++) {
    struct region *region = ferry_region_find(unit->variables[i].address);
    if (region && region->kind == REGION_GLOBAL)
      ferry_region_remove(region);
  }
  ferry_checker_unlock();
  inner->unload(device, module);
}

static ferry_status launch(void *device, void *stream, void *kernel,
                           const struct ferry_launch *request) {
  struct launch running = {.request = request, .services = &scheduler};
  ferry_launch_begin(&running);
  ferry_status status = inner->launch(device, stream, kernel, request);
  if (status)
    ferry_deadlock_examine(&running);
  ferry_launch_end(&running);
  if (!running.deadlocked)
    return status;
  ferry_status_free(status);
  return ferry_fail(FERRY_TRAPPED, "the checker has stopped a kernel that was in deadlock");
}

static void build_table(void) {
  table = *inner;
  table.discover = discover;
  table.close = close_device;
  table.load = load;
  table.unload = unload;
  table.launch = launch;
  ferry_checked_memory(&table);
}

const struct ferry_backend *ferry_checked_backend(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, build_table);
  return &table;
}
