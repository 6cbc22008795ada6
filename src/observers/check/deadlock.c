/* A thread whose stack and registers come back to the same state, while no memory has changed, will
 * loop until some memory does. So a long loop is never mistaken for a deadlock. */
#include "observers/check/deadlock.h"

#include "observers/check/findings.h"
#include "support/clock.h"
#include "support/hash.h"

enum {
  UNSUSPECTED_POLLS = 16,
  /* Lanes that wait to reconverge with a spinning one are let go well before it polls this often,
   * if they are at all. */
  RECONVERGENCE_POLLS = 4096,
  /* The host could still end the wait, with a copy or another kernel. */
  GRACE_NS = 1000000000,
};

/* Brent's search for a cycle. */
static bool spins(struct thread *thread, const char *state_from) {
  if (thread->idle_since != ferry_checker.progress) {
    thread->idle_since = ferry_checker.progress;
    thread->idle_polls = 0;
    thread->spinning = false;
  }
  uint64_t polls = ++thread->idle_polls;
  if (thread->spinning || polls < UNSUSPECTED_POLLS)
    return thread->spinning;
  uint64_t state =
      ferry_hash_of(state_from, thread->stack + thread->stack_size - (uintptr_t)state_from);
  if (!(polls & (polls - 1)))
    thread->idle_state = state;
  else
    thread->spinning = state == thread->idle_state;
  return thread->spinning;
}

static bool is_stuck(const struct thread *thread, uint64_t polls) {
  if (thread->status == AT_WARP_OPERATION && !thread->mask)
    return polls > RECONVERGENCE_POLLS;
  if (thread->status == RUNNING)
    return thread->spinning && thread->idle_since == ferry_checker.progress;
  return thread->status != UNSTARTED;
}

static bool block_is_stuck(const struct block *block, uint64_t polls) {
  for (uint32_t i = 0; i < block->launch->block_threads; i++)
    if (!is_stuck(&block->threads[i], polls))
      return false;
  return true;
}

void ferry_deadlock_watch(struct thread *thread, const char *state_from) {
  static uint64_t suspected_progress, suspected_at;
  if (!spins(thread, state_from))
    return;
  if (suspected_progress != ferry_checker.progress || !suspected_at) {
    suspected_progress = ferry_checker.progress;
    suspected_at = ferry_clock_ns();
  }
  if (ferry_clock_ns() - suspected_at < GRACE_NS)
    return;
  struct launch *launch = thread->block->launch;
  for (size_t i = 0; i < launch->blocks.count; i++)
    if (!block_is_stuck(launch->blocks.items[i], thread->idle_polls))
      return;
  ferry_found_deadlock(thread);
  launch->deadlocked = true;
  launch->services->trap(thread->index);
}

void ferry_deadlock_examine(struct launch *launch) {
  for (size_t i = 0; i < launch->blocks.count && !launch->deadlocked; i++) {
    const struct block *block = launch->blocks.items[i];
    if (!block->live_threads || !block_is_stuck(block, UINT64_MAX))
      continue;
    const struct thread *waiting = NULL;
    for (uint32_t j = 0; j < launch->block_threads; j++) {
      const struct thread *thread = &block->threads[j];
      if (thread->status != EXITED &&
          (!waiting || (thread->status == AT_WARP_OPERATION && waiting->status != thread->status)))
        waiting = thread;
    }
    if (waiting && waiting->status != RUNNING) {
      ferry_found_deadlock(waiting);
      launch->deadlocked = true;
    }
  }
}
