/* The part of a worker that runs on the host thread's own stack. It gives the resident blocks a
 * round each, serves their calls to the host, and starts another block whenever those that it has
 * seem to be waiting, because they may be waiting for that one. */
#include "backends/virtual/worker.h"

#include "backends/virtual/clusters.h"
#include "backends/virtual/observe.h"
#include "backends/virtual/settings.h"
#include "backends/virtual/zone.h"
#include "support/alloc.h"
#include "support/clock.h"

#include <sched.h>

enum {
  LARGE_STACK_THREADS = 64, /* blocks up to this size get the large stacks */
  ADMIT_IDLE_NS = 50 * 1000,
  ADMIT_WORKING_NS = 1000 * 1000,
  ADMIT_AFTER_ROUNDS = 256, /* when the schedule must not depend on time */
  YIELD_AFTER_NS = 20 * 1000,
  LONGEST_NAP_NS = 1000 * 1000,
  /* Blocks are stuck once all have idled this long. The rounds count too, since the process may
   * have been stopped. */
  STUCK_NS = 1000 * 1000 * 1000,
  STUCK_ROUNDS = 256,
  CROWD_AFTER_NS = 2 * STUCK_NS,
  ADMIT_ONE_FOR_EACH = 32, /* residents, since a round takes longer the more there are */
};

struct residents {
  struct ferry_block *first;
  unsigned count;
  bool stuck, overdue;
  uint64_t waiting_rounds;   /* since a block ended */
  uint64_t unchanged_rounds; /* since a thread got on */
  /* When a block last ended or started, and when a thread last got on, or worked. */
  uint64_t ended_at, admitted_at, advanced_at, worked_at;
  uint64_t round_at;  /* when the last round ended */
  uint64_t polled_ns; /* on a device that can take no more, since a block ended */
};

static void release_block(struct ferry_worker *worker, struct ferry_block *block) {
  if (block->cluster) {
    ferry_cluster_release(block->cluster);
    return;
  }
  block->next = worker->free_blocks;
  worker->free_blocks = block;
}

/* Null when memory runs out. */
static struct ferry_block *start_block(struct ferry_worker *worker,
                                       struct ferry_block_state state) {
  if (ferry_cluster_blocks(&state) > 1)
    return ferry_cluster_start(worker, &state);
  struct ferry_block *block = ferry_block_take(worker);
  if (!block)
    return NULL;
  state.shared = block->state.shared;
  block->state = state;
  ferry_block_start(block);
  return block;
}

/* Returns whether it has threads left. */
static bool resume_block(struct ferry_worker *worker, struct ferry_block *block) {
  if (block->cluster)
    return ferry_cluster_resume(block->cluster);
  ferry_block_resume(block);
  for (int axis = 0; axis < 3 && worker->fault.kind; axis++)
    worker->fault.block[axis] = block->state.id[axis];
  return block->live_threads;
}

static bool admit(struct ferry_worker *worker, struct residents *residents, unsigned unit) {
  struct ferry_block_state state = worker->job->shape;
  if (!ferry_worker_next_block(worker, state.id))
    return false;
  state.unit_id = unit;
  struct ferry_block *block = start_block(worker, state);
  if (!block) {
    ferry_job_fail(worker->job, &(struct ferry_fault){.kind = FERRY_FAULT_NO_MEMORY});
    return false;
  }
  struct ferry_block **end = &residents->first;
  while (*end)
    end = &(*end)->next;
  *end = block;
  block->next = NULL;
  if (residents->count++)
    worker->job->extra_blocks++;
  return true;
}

static struct ferry_round run_round(struct ferry_worker *worker, struct residents *residents) {
  struct ferry_round round = {0};
  for (struct ferry_block **link = &residents->first, *block; (block = *link);) {
    bool lives = resume_block(worker, block);
    if (worker->fault.kind) {
      ferry_job_fail(worker->job, &worker->fault);
      break;
    }
    ferry_round_add(&round, block->round);
    round.advances |= !block->is_idle;
    if (lives) {
      link = &block->next;
      continue;
    }
    *link = block->next;
    release_block(worker, block);
    if (--residents->count)
      worker->job->extra_blocks--;
  }
  return round;
}

static void set_stuck(struct ferry_job *job, struct residents *residents, bool stuck) {
  if (stuck != residents->stuck)
    job->stuck_workers += stuck ? 1 : -1;
  residents->stuck = stuck;
}

static void set_polled(struct ferry_job *job, struct residents *residents, uint64_t polled_ns) {
  bool overdue = polled_ns > ferry_virtual_settings.patience_ns;
  if (overdue != residents->overdue)
    job->overdue_workers += overdue ? 1 : -1;
  residents->overdue = overdue;
  residents->polled_ns = polled_ns;
}

static bool may_raise_limit(const struct ferry_job *job) {
  return job->extra_limit < job->extra_ceiling && !ferry_virtual_runs_alone();
}

/* A round counts for a second at most, since the process may have been stopped. */
static void count_polling(struct ferry_job *job, struct residents *residents,
                          struct ferry_round round, uint64_t now) {
  uint64_t round_ns = FERRY_MIN(now - residents->round_at, STUCK_NS);
  residents->round_at = now;
  if (round.ends || job->extra_blocks < job->extra_limit || may_raise_limit(job))
    set_polled(job, residents, 0);
  else if (round.orders)
    set_polled(job, residents, residents->polled_ns + round_ns);
}

static void keep_times(struct ferry_job *job, struct residents *residents, struct ferry_round round,
                       uint64_t now) {
  if (round.ends || !residents->waiting_rounds) {
    residents->waiting_rounds = 0;
    residents->ended_at = residents->admitted_at = residents->worked_at = now;
  }
  if (round.advances || round.counts_down || !residents->waiting_rounds) {
    residents->unchanged_rounds = 0;
    residents->advanced_at = now;
  }
  if (round.works || round.counts_down)
    residents->worked_at = now;
  residents->waiting_rounds++;
  residents->unchanged_rounds++;
  set_stuck(job, residents,
            residents->unchanged_rounds > STUCK_ROUNDS && now - residents->advanced_at > STUCK_NS);
}

static bool is_time_to_admit(const struct ferry_job *job, const struct residents *residents,
                             struct ferry_round round, uint64_t now) {
  if (residents->count < job->eager_blocks)
    return true;
  if (ferry_virtual_runs_alone())
    return residents->waiting_rounds % ADMIT_AFTER_ROUNDS == 0;
  return now - residents->admitted_at > (round.works ? ADMIT_WORKING_NS : ADMIT_IDLE_NS);
}

static bool host_only_waits(const struct ferry_job *job) {
  return job->host->only_waits && job->host->only_waits();
}

/* Whether all resident blocks are known to do nothing but wait, and nothing else can end that. */
static bool is_hopeless(const struct ferry_job *job) {
  return job->stuck_workers == job->workers && host_only_waits(job);
}

/* The device is full, and blocks have yet to start. If those that it has may still be working, they
 * first get company, in case they are waiting for it after all, and then a time limit. */
static void handle_full_device(struct ferry_job *job, struct residents *residents,
                               struct ferry_round round, uint64_t now) {
  uint32_t resident = job->extra_blocks + job->workers;
  uint64_t crowd_after_ns = FERRY_MIN(CROWD_AFTER_NS, ferry_virtual_settings.patience_ns / 10);
  if (is_hopeless(job)) {
    ferry_job_fail(job, &(struct ferry_fault){.kind = FERRY_FAULT_CROWDED, .resident = resident});
  } else if (job->overdue_workers == job->workers && host_only_waits(job)) {
    ferry_job_fail(job, &(struct ferry_fault){.kind = FERRY_FAULT_OVERDUE, .resident = resident});
  } else if (round.orders && now - residents->ended_at > crowd_after_ns && may_raise_limit(job)) {
    job->extra_limit = FERRY_MIN(2 * job->extra_limit, job->extra_ceiling);
    residents->ended_at = now;
  }
}

static void admit_some(struct ferry_worker *worker, struct residents *residents, unsigned unit) {
  const struct ferry_job *job = worker->job;
  unsigned wanted = 1 + residents->count / ADMIT_ONE_FOR_EACH;
  while (wanted && job->extra_blocks < job->extra_limit && admit(worker, residents, unit))
    wanted--;
}

static void rest(uint64_t idle_ns) {
  if (idle_ns > 10 * YIELD_AFTER_NS)
    nanosleep(&(struct timespec){.tv_nsec = FERRY_MIN(idle_ns / 16, LONGEST_NAP_NS)}, NULL);
  else if (idle_ns > YIELD_AFTER_NS)
    sched_yield();
}

/* After a round in which threads gave way. */
static void wait_a_little(struct ferry_worker *worker, struct residents *residents, unsigned unit,
                          struct ferry_round round) {
  struct ferry_job *job = worker->job;
  /* A call to the host counts for as much as the end of a block. */
  round.ends |= round.sleeps && job->host->attend && job->host->attend();
  uint64_t now = ferry_clock_ns();
  keep_times(job, residents, round, now);
  count_polling(job, residents, round, now);
  if (worker->claim.left || ferry_job_has_blocks(job)) {
    if (job->extra_blocks >= job->extra_limit) {
      handle_full_device(job, residents, round, now);
    } else if (is_time_to_admit(job, residents, round, now)) {
      admit_some(worker, residents, unit);
      residents->admitted_at = residents->worked_at = now;
    }
  } else if (job->lock_step && is_hopeless(job)) {
    /* Only lanes that are held up in a wave operation can still end the wait. */
    job->lock_step = false;
  }
  rest(now - residents->worked_at);
}

uint64_t ferry_worker_run(struct ferry_job *job, unsigned unit) {
  struct ferry_worker *worker = ferry_worker_take();
  worker->job = job;
  ferry_worker_choose_stacks(worker, job->whole_blocks || job->threads <= LARGE_STACK_THREADS);
  worker->claim =
      (struct ferry_claim){.slice = unit % job->slice_count, .slices_left = job->slice_count};
  worker->fault = (struct ferry_fault){0};
  struct ferry_float_mode float_mode;
  ferry_float_mode_reset(&float_mode);
  int memory_rights = ferry_zone_enter();
  job->workers++;

  struct residents residents = {0};
  while (!atomic_load_explicit(&job->failed, memory_order_relaxed) &&
         (residents.count || admit(worker, &residents, unit))) {
    struct ferry_round round = run_round(worker, &residents);
    if (!residents.count) {
      residents.waiting_rounds = 0;
      set_stuck(job, &residents, false);
      set_polled(job, &residents, 0);
    } else if (!worker->fault.kind) {
      wait_a_little(worker, &residents, unit, round);
    }
  }
  for (struct ferry_block *block; (block = residents.first); release_block(worker, block)) {
    residents.first = block->next;
    if (!block->cluster)
      ferry_block_abandon(block);
  }

  /* On x86 this locked instruction also completes the stores that went round the caches. */
  job->workers--;
  ferry_zone_leave(memory_rights);
  ferry_float_mode_restore(&float_mode);
  uint64_t started = worker->claim.started;
  ferry_worker_return(worker);
  return started;
}
