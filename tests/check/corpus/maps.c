/* Stale copies and unordered nowait constructs. This is built with --check. */
#include "cases.h"

#include <stdlib.h>

enum { COUNT = 256 };
static volatile int sink;

static void result_dropped(bool bug) {
  int a[COUNT] = {0};
#pragma omp target data map(tofrom : a) if (!bug)
#pragma omp target map(to : a)
  a[9] = 1;
  sink = a[8];
  sink = a[9]; // result_dropped: stale-copy
}

static void update_from_missing(bool bug) {
  int *a = calloc(COUNT, sizeof *a);
#pragma omp target data map(a[0 : COUNT])
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < COUNT; i++)
      a[i] = i;
#pragma omp target update from(a[0 : COUNT]) if (!bug)
    sink = a[5]; // update_from_missing: stale-copy
  }
  free(a);
}

static void update_to_missing(bool bug) {
  int a[COUNT] = {0}, sum = 0;
#pragma omp target data map(to : a)
  {
    a[3] = 7;
#pragma omp target update to(a) if (!bug)
#pragma omp target map(sum)
    for (int i = 0; i < COUNT; i++)
      sum += a[i]; // update_to_missing: stale-copy
  }
  sink = sum;
}

/* Scratch data may be dropped, and its memory cleared or used again. */
static void scratch_read(bool bug) {
  for (int round = 0; round < 3; round++) {
    int *heap = calloc(COUNT, sizeof *heap), stack[COUNT] = {0};
    sink = heap[1] + stack[1];
#pragma omp target map(to : heap[0 : COUNT], stack)
    heap[1] = stack[1] = 1;
    if (bug)
      sink = heap[1]; // scratch_read: stale-copy
    free(heap);
  }
}

static void section_too_long(bool bug) {
  int *a = calloc(COUNT, sizeof *a), count = bug ? COUNT * sizeof *a : COUNT;
#pragma omp target map(to : a[0 : count]) // section_too_long: out-of-bounds
  {
  }
  free(a);
}

static int shared[2 * COUNT];

static void add_later(int first, int *token) {
#pragma omp target nowait depend(inout : *token) map(shared)
  for (int i = first; i < first + COUNT; i++)
    shared[i] += 1; // depend_missing, mapped_each_time, taskwait_missing: data-race
}

static void depend_missing(bool bug) {
  int tokens[3];
#pragma omp target data map(shared)
  {
    add_later(0, &tokens[0]);
    add_later(COUNT, &tokens[1]);
    add_later(0, &tokens[bug ? 2 : 0]);
#pragma omp taskwait
  }
}

/* The two get different device memory, unless they happen to overlap. */
static void mapped_each_time(bool bug) {
  int tokens[2];
  add_later(0, &tokens[0]);
  add_later(0, &tokens[bug]);
#pragma omp taskwait
}

/* Every way to wait counts. */
static void taskwait_missing(bool bug) {
  int tokens[5];
#pragma omp target data map(shared)
  {
#pragma omp taskgroup
    add_later(0, &tokens[0]);
    add_later(0, &tokens[1]);
#pragma omp taskwait depend(in : tokens[1])
    add_later(0, &tokens[2]);
#pragma omp target depend(in : tokens[2])
    shared[0] += 1;
    add_later(0, &tokens[3]);
    if (!bug) {
#pragma omp taskwait
    }
    add_later(0, &tokens[4]);
#pragma omp taskwait
  }
}

CORPUS(PROGRAM(result_dropped), PROGRAM(update_from_missing), PROGRAM(update_to_missing),
       PROGRAM(scratch_read), PROGRAM(section_too_long), PROGRAM(depend_missing),
       PROGRAM(mapped_each_time), PROGRAM(taskwait_missing))
