/* The part of a worker that runs on the host thread's own stack. It gives the resident blocks a
 * round each, serves their calls to the host, and starts another block whenever those that it has
 * seem to be waiting, because they may be waiting for that one. */
#include "backends/virtual/worker.h"

#include "backends/virtual/observe.h"
#include "support/alloc.h"
#include "support/clock.h"

#include <sched.h>

enum {
  LARGE_STACK_THREADS = 64, /* blocks up to this size get the large stacks */
  /* One worker can hold what the device promises to keep resident, in case the others are busy. */
  LEAST_RESIDENT_THREADS = 8192,
  ADMIT_AFTER_NS = 500 * 1000,
  ADMIT_AFTER_ROUNDS = 256, /* while observed, when the schedule must not depend on time */
  YIELD_AFTER_NS = 20 * 1000,
  LONGEST_NAP_NS = 1000 * 1000,
};

struct residents {
  struct ferry_block *first;
  unsigned count;
  /* Since a block ended or the host served a call: */
  uint64_t idle_rounds, idle_since, last_admission;
};

static void release_block(struct ferry_worker *worker, struct ferry_block *block) {
  block->next = worker->free_blocks;
  worker->free_blocks = block;
}

static bool admit(struct ferry_worker *worker, struct residents *residents, unsigned unit) {
  struct ferry_block_state state = worker->job->shape;
  if (!ferry_worker_next_block(worker, state.id))
    return false;
  struct ferry_block *block = ferry_block_take(worker);
  if (!block) {
    ferry_job_fail(worker->job, &(struct ferry_fault){.kind = FERRY_FAULT_NO_MEMORY});
    return false;
  }
  state.shared = block->state.shared;
  state.unit_id = unit;
  block->state = state;
  ferry_block_start(block);
  struct ferry_block **end = &residents->first;
  while (*end)
    end = &(*end)->next;
  *end = block;
  block->next = NULL;
  residents->count++;
  return true;
}

/* Returns whether any thread did more than sleep. */
static bool run_round(struct ferry_worker *worker, struct residents *residents) {
  bool works = false;
  for (struct ferry_block **link = &residents->first, *block; (block = *link);) {
    ferry_block_resume(block);
    if (worker->fault.kind) {
      for (int axis = 0; axis < 3; axis++)
        worker->fault.block[axis] = block->state.id[axis];
      ferry_job_fail(worker->job, &worker->fault);
      break;
    }
    works |= block->works;
    if (block->live_threads) {
      link = &block->next;
      continue;
    }
    *link = block->next;
    release_block(worker, block);
    residents->count--;
    residents->idle_rounds = 0;
  }
  return works;
}

static bool has_room(const struct ferry_job *job, const struct residents *residents) {
  unsigned limit = FERRY_MAX(LEAST_RESIDENT_THREADS, job->shape.unit_count * FERRY_UNIT_THREADS);
  return job->in_order && (residents->count + 1) * FERRY_MAX(job->threads, 8) <= limit;
}

static void rest(uint64_t idle_ns, bool works) {
  if (!works && idle_ns > 10 * YIELD_AFTER_NS)
    nanosleep(&(struct timespec){.tv_nsec = FERRY_MIN(idle_ns / 16, LONGEST_NAP_NS)}, NULL);
  else if (!works && idle_ns > YIELD_AFTER_NS)
    sched_yield();
}

/* After a round in which threads gave way. */
static void wait_a_little(struct ferry_worker *worker, struct residents *residents, unsigned unit,
                          bool works) {
  struct ferry_job *job = worker->job;
  bool slept = worker->sleeps;
  worker->sleeps = false;
  if (slept && job->host->attend && job->host->attend()) {
    residents->idle_rounds = 0;
    return;
  }
  uint64_t now = ferry_clock_ns();
  if (!residents->idle_rounds++)
    residents->idle_since = residents->last_admission = now;
  bool due = ferry_virtual_runs_alone() ? residents->idle_rounds % ADMIT_AFTER_ROUNDS == 0
                                        : now - residents->last_admission > ADMIT_AFTER_NS;
  if (due && has_room(job, residents)) {
    admit(worker, residents, unit);
    residents->last_admission = now;
  }
  rest(now - residents->idle_since, works);
}

uint64_t ferry_worker_run(struct ferry_job *job, unsigned unit) {
  struct ferry_worker *worker = ferry_worker_take();
  bool large = job->whole_blocks || job->threads <= LARGE_STACK_THREADS;
  worker->job = job;
  worker->stacks = large ? &worker->large_stacks : &worker->small_stacks;
  worker->claim =
      (struct ferry_claim){.slice = unit % job->slice_count, .slices_left = job->slice_count};
  worker->fault = (struct ferry_fault){0};
  struct ferry_float_mode float_mode;
  ferry_float_mode_reset(&float_mode);

  struct residents residents = {0};
  while (!atomic_load_explicit(&job->failed, memory_order_relaxed) &&
         (residents.count || admit(worker, &residents, unit))) {
    bool works = run_round(worker, &residents);
    if (residents.count && !worker->fault.kind)
      wait_a_little(worker, &residents, unit, works);
  }
  for (struct ferry_block *block; (block = residents.first); release_block(worker, block)) {
    residents.first = block->next;
    ferry_block_abandon(block);
  }

  ferry_float_mode_restore(&float_mode);
  uint64_t started = worker->claim.started;
  ferry_worker_return(worker);
  return started;
}
