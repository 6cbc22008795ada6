/* Tasks with `detach`. Such a task is not complete until its event is fulfilled, so the tasks that
 * depend on it are held back, and a construct that waits for tasks has something to wait for.
 *
 * A task stays on the thread that made it. Other threads only fulfil events, so nothing is locked.
 * The device link adds the calls of this file, and only to a program that detaches a task; see
 * compiler/openmp/detached_tasks.c. */
#include "openmp/task.h"

#include <stdlib.h>
#include <string.h>

/* As clang lays it out. */
struct dependence {
  uintptr_t address;
  size_t size;
  uint8_t kind;
};
enum { DEPEND_IN = 1, DEPEND_SET = 8, DEPEND_ALL_MEMORY = 0x80 };

/* Where a task was made. Tasks and task groups are numbered by their thread, from 1. */
struct family {
  uint32_t level, parent, group;
};

/* A task that has started or been held back, and is not complete. */
struct unfinished {
  struct unfinished *next;
  struct family family;
  struct task *held; /* null once it has started */
  bool is_running;
  uint32_t awaits_event; /* any thread may clear this */
  int32_t count;
  struct dependence *dependences;
};

/* A task or a task group that the thread is in. */
struct scope {
  struct scope *outer;
  uint32_t task, group;
};

struct backlog {
  struct unfinished *first; /* in the order of their making */
  struct scope *scope;
  uint32_t last_number;
};

static struct backlog *backlog_if_any(void) {
  struct backlog *all = gpu_load(&__ferry_omp_backlogs);
  if (!all)
    return NULL;
  gpu_fence_block(__ATOMIC_ACQUIRE);
  return &all[__gpu_thread_id_x()];
}

OUTLINED static struct backlog *own_backlog(void) {
  if (!backlog_if_any()) {
    size_t size = __gpu_num_threads_x() * sizeof(struct backlog);
    struct backlog *none = NULL, *all = memset(__ferry_omp_allocate(size), 0, size);
    gpu_fence_block(__ATOMIC_RELEASE);
    if (!gpu_compare_exchange(&__ferry_omp_backlogs, &none, all))
      free(all);
  }
  return backlog_if_any();
}

static struct family current_family(const struct backlog *backlog) {
  const struct scope *scope = backlog->scope;
  return (struct family){own_context()->level, scope ? scope->task : 0, scope ? scope->group : 0};
}

OUTLINED static void enter(struct backlog *backlog, uint32_t task, uint32_t group) {
  struct scope *scope = __ferry_omp_allocate(sizeof *scope);
  *scope = (struct scope){backlog->scope, task, group};
  backlog->scope = scope;
}

OUTLINED static void leave(struct backlog *backlog) {
  struct scope *scope = backlog->scope;
  backlog->scope = scope->outer;
  free(scope);
}

OUTLINED static void run(struct backlog *backlog, struct task *task, uint32_t group) {
  enter(backlog, ++backlog->last_number, group);
  __kmpc_omp_task(NULL, (int32_t)__gpu_thread_id_x(), task);
  leave(backlog);
}

OUTLINED static struct unfinished *add_record(struct backlog *backlog) {
  struct unfinished *record = __ferry_omp_allocate(sizeof *record), **end = &backlog->first;
  *record = (struct unfinished){.family = current_family(backlog)};
  while (*end)
    end = &(*end)->next;
  return *end = record;
}

OUTLINED static void keep_dependences(struct unfinished *record, int32_t count,
                                      const struct dependence *dependences) {
  size_t size = count * sizeof *dependences;
  record->dependences = memcpy(__ferry_omp_allocate(size), dependences, size);
  record->count = count;
}

static bool conflict(const struct dependence *a, const struct dependence *b) {
  if ((a->kind | b->kind) & DEPEND_ALL_MEMORY)
    return true;
  bool may_overlap = a->kind == b->kind && (a->kind == DEPEND_IN || a->kind == DEPEND_SET);
  return a->address == b->address && !may_overlap;
}

/* Whether an unfinished sibling that was made before `task` has a dependence in its way. */
OUTLINED static bool is_blocked(const struct backlog *backlog, const struct unfinished *task) {
  for (const struct unfinished *at = backlog->first; at && at != task; at = at->next) {
    if (at->family.level != task->family.level || at->family.parent != task->family.parent)
      continue;
    for (int32_t i = 0; i < at->count; i++)
      for (int32_t j = 0; j < task->count; j++)
        if (conflict(&at->dependences[i], &task->dependences[j]))
          return true;
  }
  return false;
}

/* Forgets one complete task, or runs one that is no longer blocked. Returns whether it did. */
OUTLINED static bool advance(struct backlog *backlog) {
  for (struct unfinished **link = &backlog->first; *link; link = &(*link)->next) {
    struct unfinished *record = *link;
    if (record->held && record->family.level == own_context()->level &&
        !is_blocked(backlog, record)) {
      struct task *task = record->held;
      record->held = NULL;
      record->is_running = true;
      run(backlog, task, record->family.group);
      record->is_running = false;
      return true;
    }
    if (!record->held && !record->is_running && !gpu_load(&record->awaits_event) &&
        !is_blocked(backlog, record)) {
      gpu_fence_device(__ATOMIC_ACQUIRE);
      *link = record->next;
      free(record->dependences);
      free(record);
      return true;
    }
  }
  return false;
}

enum wait { FOR_CHILDREN, FOR_GROUP, FOR_REGION, FOR_DEPENDENCES };

static bool must_wait(const struct backlog *backlog, enum wait kind,
                      const struct unfinished *waiter) {
  if (kind == FOR_DEPENDENCES)
    return is_blocked(backlog, waiter);
  for (const struct unfinished *at = backlog->first; at; at = at->next)
    if (at->family.level == waiter->family.level &&
        (kind != FOR_CHILDREN || at->family.parent == waiter->family.parent) &&
        (kind != FOR_GROUP || at->family.group == waiter->family.group))
      return true;
  return false;
}

/* The lanes of an AMD wave take turns, so one that would fulfil the event may never get to run. */
static void limit_wait(uint64_t start) {
  static const uint64_t patience = 10ull * 1000 * 1000 * 1000;
  if (!GPU_IS_NVIDIA && gpu_nanoseconds() - start > patience)
    __ferry_omp_stop("ferry: error: a detached task's event was not fulfilled in 10 seconds; on "
                     "an AMD GPU, a thread cannot wait for another of its own wave, so put a "
                     "barrier after omp_fulfill_event\n");
}

OUTLINED static void wait(enum wait kind, int32_t count, struct dependence *dependences) {
  struct backlog *backlog = backlog_if_any();
  if (!backlog || !backlog->first)
    return;
  struct unfinished waiter = {
      .family = current_family(backlog), .count = count, .dependences = dependences};
  for (uint64_t start = gpu_nanoseconds(); must_wait(backlog, kind, &waiter);) {
    if (advance(backlog)) {
      start = gpu_nanoseconds();
    } else {
      limit_wait(start);
      gpu_pause();
    }
  }
}

/* --- What clang's code and the program call. */

struct unfinished *__kmpc_task_allow_completion_event(location at, int32_t thread,
                                                      struct task *task) {
  struct unfinished *record = add_record(own_backlog());
  record->awaits_event = true;
  return header_of(task)->record = record;
}

void omp_fulfill_event(struct unfinished *event) {
  gpu_fence_device(__ATOMIC_RELEASE);
  gpu_store(&event->awaits_event, false);
}

/* --- What takes the place of the entry points of the same names. */

OUTLINED int32_t __ferry_omp_detach_omp_task_with_deps(location at, int32_t thread,
                                                       struct task *task, int32_t count,
                                                       struct dependence *dependences,
                                                       int32_t noalias_count, void *noalias) {
  /* That is the next part of an untied task, which is running already. */
  if (task->part)
    return __kmpc_omp_task(at, thread, task);
  struct backlog *backlog = own_backlog();
  struct unfinished *record = header_of(task)->record;
  struct unfinished trial = {
      .family = current_family(backlog), .count = count, .dependences = dependences};
  bool is_held = is_blocked(backlog, &trial);
  if (is_held && !record)
    record = add_record(backlog);
  if (count && (is_held || record))
    keep_dependences(record, count, dependences);
  if (is_held)
    record->held = task;
  else
    run(backlog, task, trial.family.group);
  return 0;
}

int32_t __ferry_omp_detach_omp_task(location at, int32_t thread, struct task *task) {
  return __ferry_omp_detach_omp_task_with_deps(at, thread, task, 0, NULL, 0, NULL);
}

void __ferry_omp_detach_omp_taskwait_deps_51(location at, int32_t thread, int32_t count,
                                             struct dependence *dependences, int32_t noalias_count,
                                             void *noalias, int32_t nowait) {
  /* With `nowait` this is an empty task that later siblings may depend on. */
  if (nowait)
    keep_dependences(add_record(own_backlog()), count, dependences);
  else
    wait(FOR_DEPENDENCES, count, dependences);
}

/* --- What the link puts beside other entry points. */

void __ferry_omp_detach_enter_task(void) {
  struct backlog *backlog = own_backlog();
  enter(backlog, ++backlog->last_number, current_family(backlog).group);
}

void __ferry_omp_detach_leave_task(void) { leave(own_backlog()); }

void __ferry_omp_detach_enter_group(void) {
  struct backlog *backlog = own_backlog();
  enter(backlog, current_family(backlog).parent, ++backlog->last_number);
}

void __ferry_omp_detach_leave_group(void) {
  wait(FOR_GROUP, 0, NULL);
  leave(own_backlog());
}

void __ferry_omp_detach_await_children(void) { wait(FOR_CHILDREN, 0, NULL); }
void __ferry_omp_detach_await_region(void) { wait(FOR_REGION, 0, NULL); }

void __ferry_omp_detach_yield(void) {
  struct backlog *backlog = backlog_if_any();
  while (backlog && advance(backlog)) {
  }
}

/* All regions have ended, so only the initial thread can have tasks left. */
void __ferry_omp_detach_end_team(void) {
  if (!is_initial_thread())
    return;
  wait(FOR_REGION, 0, NULL);
  free(__ferry_omp_backlogs);
}
