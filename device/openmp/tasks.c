/* Explicit tasks. Each runs to its end as soon as it is made, on the thread that made it. That
 * satisfies every dependence, and leaves nothing to wait for. Only a program with `detach` needs
 * more, which detach.c adds. */
#include "openmp/task.h"

#include <stdlib.h>

enum { TASK_FINAL = 2, TASK_HAS_DESTRUCTORS = 8 };
enum { LOOP_GRAIN_SIZE = 1, LOOP_TASK_COUNT = 2 };

static struct task *allocate_task(size_t size, int32_t flags) {
  struct header *header = __ferry_omp_allocate(sizeof *header + size);
  *header = (struct header){.size = size, .flags = flags};
  return (struct task *)(header + 1);
}

static void release_task(struct task *task, int32_t thread) {
  if (header_of(task)->flags & TASK_HAS_DESTRUCTORS)
    task->destroy(thread, task);
  free(header_of(task));
}

struct task *__kmpc_omp_task_alloc(location at, int32_t thread, int32_t flags, size_t size,
                                   size_t shared_size, task_function *run) {
  size = (size + 15) & ~(size_t)15;
  struct task *task = allocate_task(size + shared_size, flags);
  task->shared = (char *)task + size;
  task->run = run;
  task->part = 0;
  return task;
}

void __kmpc_omp_task_begin_if0(location at, int32_t thread, struct task *task) {
  header_of(task)->outer = *own_context();
  own_context()->in_task = true;
  own_context()->in_final |= (header_of(task)->flags & TASK_FINAL) != 0;
}

void __kmpc_omp_task_complete_if0(location at, int32_t thread, struct task *task) {
  *own_context() = header_of(task)->outer;
  release_task(task, thread);
}

int32_t __kmpc_omp_task(location at, int32_t thread, struct task *task) {
  /* An untied task hands itself back at each scheduling point, to have its next part run. */
  if (task->part) {
    task->run(thread, task);
    return 0;
  }
  __kmpc_omp_task_begin_if0(at, thread, task);
  task->run(thread, task);
  __kmpc_omp_task_complete_if0(at, thread, task);
  return 0;
}

int32_t __kmpc_omp_task_with_deps(location at, int32_t thread, struct task *task, int32_t count,
                                  void *dependences, int32_t noalias_count, void *noalias) {
  return __kmpc_omp_task(at, thread, task);
}

/* `lower` and `upper` point into `pattern`, which each task copies. */
void __kmpc_taskloop_5(location at, int32_t thread, struct task *pattern, int32_t condition,
                       uint64_t *lower, uint64_t *upper, int64_t step, int32_t no_group,
                       int32_t clause, uint64_t amount, int32_t strict,
                       task_duplicator *duplicate) {
  uint64_t next = *lower, left = *upper - *lower + 1, tasks = 1;
  if ((int64_t)left < 0) /* clang tests for an empty loop only inside the task */
    left = 0;
  bool exact_grain = clause == LOOP_GRAIN_SIZE && strict;
  if (clause == LOOP_TASK_COUNT && amount)
    tasks = amount;
  else if (clause == LOOP_GRAIN_SIZE && amount && amount < left)
    tasks = left / amount;

  struct header *header = header_of(pattern);
  for (; left; tasks--) {
    uint64_t size = exact_grain ? (amount < left ? amount : left) : (left - 1) / tasks + 1;
    struct task *task = allocate_task(header->size, header->flags);
    __builtin_memcpy(task, pattern, header->size);
    ptrdiff_t shift = (char *)task - (char *)pattern;
    task->shared = (char *)pattern->shared + shift;
    *(uint64_t *)((char *)lower + shift) = next;
    *(uint64_t *)((char *)upper + shift) = next + size - 1;
    next += size;
    left -= size;
    if (duplicate)
      duplicate(task, pattern, left == 0);
    __kmpc_omp_task(at, thread, task);
  }
  release_task(pattern, thread);
}

void __kmpc_taskloop(location at, int32_t thread, struct task *pattern, int32_t condition,
                     uint64_t *lower, uint64_t *upper, int64_t step, int32_t no_group,
                     int32_t clause, uint64_t amount, task_duplicator *duplicate) {
  __kmpc_taskloop_5(at, thread, pattern, condition, lower, upper, step, no_group, clause, amount,
                    false, duplicate);
}

int32_t __kmpc_omp_taskwait(location at, int32_t thread) { return 0; }
int32_t __kmpc_omp_taskyield(location at, int32_t thread, int32_t end_part) { return 0; }
void __kmpc_taskgroup(location at, int32_t thread) {}
void __kmpc_end_taskgroup(location at, int32_t thread) {}

void __kmpc_omp_taskwait_deps_51(location at, int32_t thread, int32_t count, void *dependences,
                                 int32_t noalias_count, void *noalias, int32_t nowait) {}

int32_t __kmpc_omp_reg_task_with_affinity(location at, int32_t thread, struct task *task,
                                          int32_t count, void *affinities) {
  return 0;
}

/* The tasks of a reduction run one after another, so they update its variable in place. */
void *__kmpc_taskred_init(int32_t thread, int32_t count, void *items) { return NULL; }
void *__kmpc_task_reduction_get_th_data(int32_t thread, void *group, void *item) { return item; }
void __kmpc_task_reduction_modifier_fini(location at, int32_t thread, int32_t is_worksharing) {}

void *__kmpc_taskred_modifier_init(location at, int32_t thread, int32_t is_worksharing,
                                   int32_t count, void *items) {
  return NULL;
}
