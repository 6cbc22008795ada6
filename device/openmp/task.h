/* What tasks.c and detach.c share. */
#pragma once

#include "openmp/state.h"

struct task;
typedef int32_t task_function(int32_t thread, struct task *task);
typedef void task_duplicator(struct task *copy, struct task *pattern, int32_t is_last);

/* The start of clang's task record. Private variables follow. */
struct task {
  void *shared;
  task_function *run;
  int32_t part;
  task_function *destroy;
};

/* The runtime's own data, which lies just before the task. */
struct header {
  _Alignas(16) struct context outer;
  size_t size; /* of the task with its shared variables */
  int32_t flags;
  struct unfinished *record; /* null unless the task is detached */
};

GPU_INLINE struct header *header_of(struct task *task) { return (struct header *)task - 1; }

/* Runs the task to its end, and frees it. */
int32_t __kmpc_omp_task(location at, int32_t thread, struct task *task);
