/* Copies of a fiber. Vector code runs many threads on one stack, so to let some of them wait while
 * the others go on, it forks. A frame may hold its own address, so a copy can only run where it was
 * made. The fibers that share a stack take turns on it, and those that are off it lie on the
 * heap. */
#include "backends/virtual/fibers.h"

#include <stdlib.h>
#include <string.h>

FERRY_BEGIN_UNSANITISED

/* The members from `original` on belong to the place, and not to the threads that are in it. */
enum { OWN_BYTES = offsetof(struct ferry_fiber, original) };

struct ferry_fiber *ferry_copy_make(struct ferry_fiber *fiber) {
  char *start = fiber->context.stack_pointer;
  size_t size = fiber->copied_end - start;
  struct ferry_fiber *copy = malloc(sizeof *copy + size);
  if (!copy)
    return NULL;
  memcpy(copy, fiber, OWN_BYTES);
  memcpy(copy + 1, start, size);
  copy->original = fiber;
  copy->copied_end = fiber->copied_end;
  fiber->copies++;
  return copy;
}

struct ferry_fiber *ferry_copy_restore(struct ferry_fiber *copy) {
  struct ferry_fiber *fiber = copy->original;
  if (fiber->lanes) {
    struct ferry_fiber *evicted = ferry_copy_make(fiber);
    if (!evicted)
      return NULL;
    ferry_fiber_point_lanes_to(evicted);
  }
  /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): its lanes now point to the evicted copy. */
  char *start = copy->context.stack_pointer;
  memcpy(fiber, copy, OWN_BYTES);
  memcpy(start, copy + 1, copy->copied_end - start);
  ferry_fiber_point_lanes_to(fiber);
  fiber->copies--;
  free(copy);
  return fiber;
}

FERRY_END_UNSANITISED
