/* A thread whose stack and registers come back to the same state, while no memory has changed, will
 * loop until some memory does. So a long loop is never mistaken for a deadlock.
 *
 * A loop that also counts its turns never comes back to the same state, and may be meant to give
 * up. It only gets a warning, and so does any wait that the host could still end. */
#include "observers/check/kernel/deadlock.h"

#include "observers/check/kernel/trial.h"
#include "observers/check/lock.h"
#include "observers/check/reports/findings.h"
#include "support/clock.h"
#include "support/file.h"
#include "support/hash.h"

#include <glob.h>

enum {
  UNSUSPECTED_POLLS = 16,
  /* Lanes that wait to reconverge with a spinning one are let go well before it polls this often,
   * if they are at all. */
  RECONVERGENCE_POLLS = 4096,
  /* By then the scheduler has started any block that the thread may be waiting for. */
  ADMISSION_POLLS = 1024,
  /* A thread that has read the same value so often counts as waiting. */
  WAITING_READS = 1 << 16,
};

static const uint64_t second_ns = 1000000000;
/* In seconds: until a deadlock is ended, the same where help might still come from the host, and
 * until a long wait gets its warning. */
enum { GRACE = 1, LONG_GRACE = 30, WARNING_DELAY = 10 };

_Atomic bool ferry_launch_is_stalled;

void ferry_deadlock_note_read(struct thread *thread, const struct open_atomic *read) {
  struct runner *runner = thread->block->runner;
  if (ferry_region_is_host_visible(read->access.shadow->region))
    runner->host_progress = runner->progress;
  if (!(read->flags & FERRY_SITE_WAITS) || read->flags & FERRY_SITE_LIBRARY)
    return;
  uint64_t value;
  memcpy(&value, read->old, sizeof value);
  value ^= (uintptr_t)read->memory;
  thread->same_reads = value == thread->last_value ? thread->same_reads + 1 : 0;
  thread->last_value = value;
}

/* Brent's search for a cycle. */
static bool spins(struct thread *thread, const char *state_from) {
  uint64_t progress = thread->block->runner->progress;
  if (thread->idle_since != progress) {
    thread->idle_since = progress;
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
    return thread->spinning && thread->idle_since == thread->block->runner->progress;
  return thread->status != UNSTARTED;
}

static bool block_is_stuck(const struct block *block, uint64_t polls) {
  for (uint32_t i = 0; i < block->thread_count; i++)
    if (!is_stuck(&block->threads[i], polls))
      return false;
  return true;
}

/* ferry names its own threads. */
static bool program_has_threads(void) {
  glob_t tasks;
  if (glob("/proc/self/task/*/comm", 0, NULL, &tasks) != 0)
    return true;
  size_t count = 0;
  for (size_t i = 0; i < tasks.gl_pathc; i++) {
    struct ferry_buffer name = {0};
    ferry_status_free(ferry_file_read(tasks.gl_pathv[i], &name));
    count += !ferry_after_prefix(ferry_buffer_text(&name), "ferry-");
    ferry_buffer_free(&name);
  }
  globfree(&tasks);
  return count > 1;
}

/* Whether nothing has happened for so long that nothing will. */
static bool is_hopeless(struct runner *runner) {
  const struct ferry_observed_launch *observed = runner->launch->observed;
  uint64_t now = ferry_clock_ns();
  if (runner->suspected_progress != runner->progress ||
      (observed->host_only_waits && !observed->host_only_waits())) {
    runner->suspected_progress = runner->progress;
    runner->suspected_at = runner->reviewed_at = now;
  }
  if (now - runner->reviewed_at < GRACE * second_ns)
    return false;
  runner->reviewed_at = now;
  /* Other threads and processes can write pinned or managed memory with no call that we see. */
  bool watches_host = runner->host_progress == runner->progress, threaded = program_has_threads();
  if (watches_host && threaded)
    return false;
  return !(watches_host || threaded) || now - runner->suspected_at > LONG_GRACE * second_ns;
}

/* On a busy machine that can take longer than the grace. */
static bool may_start_a_block(const struct runner *runner, const struct thread *spinning) {
  const uint32_t *grid = runner->launch->request->grid;
  return runner->records.count < (uint64_t)grid[0] * grid[1] * grid[2] &&
         spinning->idle_polls <= ADMISSION_POLLS;
}

static void warn_if_long(struct runner *runner, const struct thread *thread) {
  uint64_t now = ferry_clock_ns();
  if (!runner->waiting_since)
    runner->waiting_since = now;
  if (runner->warned || now - runner->waiting_since < WARNING_DELAY * second_ns)
    return;
  runner->warned = true;
  ferry_found_long_wait(thread, WARNING_DELAY);
}

/* A trial keeps the checker's lock, so it must end if the host may be waited for. */
static void watch_trial(struct runner *runner, bool waits) {
  if (waits || runner->launch->abandoned)
    ferry_trial_abandon();
  if (!ferry_checker_is_wanted())
    return;
  if (!runner->wanted_since)
    runner->wanted_since = ferry_clock_ns();
  if (ferry_clock_ns() - runner->wanted_since > WARNING_DELAY * second_ns)
    ferry_trial_abandon();
}

void ferry_deadlock_watch(struct thread *thread, const char *state_from) {
  struct runner *runner = thread->block->runner;
  bool spinning = spins(thread, state_from);
  bool long_wait =
      thread->same_reads > WAITING_READS || (spinning && thread->idle_polls > ADMISSION_POLLS);
  if (runner->on_trial) {
    watch_trial(runner, long_wait);
    return;
  }
  if (long_wait) {
    ferry_launch_is_stalled = true;
    warn_if_long(runner, thread);
  }
  if (!spinning || may_start_a_block(runner, thread) || !is_hopeless(runner))
    return;
  for (size_t i = 0; i < runner->blocks.count; i++)
    if (!block_is_stuck(runner->blocks.items[i], thread->idle_polls))
      return;
  ferry_found_deadlock(thread);
  runner->launch->deadlocked = true;
  ferry_thread_trap(thread);
}

/* The thread that best shows what a stuck block waits for, or null if it waits for memory. */
static const struct thread *find_waiter(const struct block *block) {
  const struct thread *waiter = NULL;
  for (uint32_t i = 0; i < block->thread_count; i++) {
    const struct thread *thread = &block->threads[i];
    /* The later a status is in its list, the more it tells. */
    if (thread->status != EXITED && (!waiter || thread->status > waiter->status))
      waiter = thread;
  }
  return waiter && waiter->status != RUNNING ? waiter : NULL;
}

void ferry_deadlock_examine(struct runner *runner) {
  for (size_t i = 0; i < runner->blocks.count && !runner->launch->deadlocked; i++) {
    const struct block *block = runner->blocks.items[i];
    if (!block->live_threads || !block_is_stuck(block, UINT64_MAX))
      continue;
    const struct thread *waiter = find_waiter(block);
    if (waiter) {
      ferry_found_deadlock(waiter);
      runner->launch->deadlocked = true;
    }
  }
}
