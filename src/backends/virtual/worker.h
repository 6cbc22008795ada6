/* What a host thread needs to run blocks. Nothing here is shared between host threads: a block's
 * GPU threads are fibers that all take turns on one. */
#pragma once

#include "backends/virtual/host.h"
#include "backends/virtual/job.h"

enum { FERRY_WARP_LIMIT = 32, FERRY_LANE_LIMIT = 64, FERRY_NAMED_BARRIERS = 16 };

enum ferry_role { FERRY_RUNS_THREAD, FERRY_RUNS_GANG, FERRY_RUNS_BLOCKS };

/* A stack and the GPU threads that are using it, or a copy of both (copies.c). */
struct ferry_fiber {
  struct ferry_context context;
  struct ferry_warp *warp;
  uint64_t lanes;
  uint32_t lane; /* the first, or the one that vector code has called a function for */
  enum ferry_role role;
  uint32_t pauses; /* in which it has kept lanes waiting that could have gone on */
  struct ferry_thread_state state;

  struct ferry_fiber *original; /* of a copy; else null */
  uint32_t copies;
  char *copied_end; /* the stack from here up is common to all copies */
  struct ferry_fiber *next_free;
};

/* The warp operation or the named barrier that a lane waits in. The result replaces `value`. */
struct ferry_lane_request {
  uint32_t operation, argument;
  uint64_t mask, value;
};

/* Sets of lanes. A live lane is in one of those from `ready` on, unless it is running. */
struct ferry_warp {
  uint64_t live, started;
  uint64_t cluster_arrived; /* at a barrier of the cluster that has yet to complete */
  uint64_t ready;
  uint64_t at_barrier, at_named, at_cluster;
  uint64_t at_mask;    /* in an operation with a mask */
  uint64_t converging; /* in an operation without one */
  uint64_t polling;    /* until the next round */
  struct ferry_block *block;
  uint32_t first_thread;
  uint32_t held_up;   /* rounds for which polling lanes have kept converging ones waiting */
  bool named_counted; /* its arrival at a named barrier */
  struct ferry_fiber *fibers[FERRY_LANE_LIMIT];
  struct ferry_lane_request requests[FERRY_LANE_LIMIT];
};

/* What happened in a round. */
struct ferry_round {
  bool ends;     /* a block ended */
  bool advances; /* a thread may have got on */
  bool works;    /* one did more than wait */
  bool orders;   /* one gave way in a loop with atomics, fences or volatile reads */
  bool sleeps;
  bool counts_down; /* the scheduler itself ends a wait after some more rounds */
};

static inline void ferry_round_add(struct ferry_round *sum, struct ferry_round round) {
  sum->ends |= round.ends;
  sum->advances |= round.advances;
  sum->works |= round.works;
  sum->orders |= round.orders;
  sum->sleeps |= round.sleeps;
  sum->counts_down |= round.counts_down;
}

struct ferry_block {
  struct ferry_block_state state;
  struct ferry_worker *worker;
  struct ferry_cluster *cluster; /* null unless it shares one with other blocks */
  struct ferry_block *next;
  uint32_t live_threads, warp_count;
  uint32_t votes; /* at the barrier */
  bool polls;     /* a thread gave way in this round */
  bool is_idle;   /* the last to give way had done nothing but wait since it last did */
  struct ferry_round round;
  /* For vector code: */
  ferry_entry *gang_entry; /* runs a warp, if each has a fiber from the start */
  bool joining;            /* the fiber that runs whole blocks waits for those of gangs */
  uint32_t named_arrivals[FERRY_NAMED_BARRIERS], named_votes[FERRY_NAMED_BARRIERS];
  struct ferry_warp warps[1 + FERRY_WARP_LIMIT];
};

struct ferry_stack_pool {
  size_t size;
  struct ferry_fiber *free;
};

struct ferry_worker {
  struct ferry_context home; /* on the host thread's own stack */
  struct ferry_job *job;
  struct ferry_claim claim;
  struct ferry_stack_pool *stacks; /* for this job */
  struct ferry_stack_pool small_stacks, large_stacks;
  struct ferry_block *free_blocks;
  struct ferry_cluster *free_clusters;
  struct ferry_fault fault;
  /* What a fiber came home for, and the answer. */
  struct ferry_fiber *to_copy, *to_restore, *new_copy;
};

/* Null outside device code. The code finds its state through this, so it must be static TLS. */
extern __thread struct ferry_thread_state *ferry_running
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

FERRY_UNSANITISED static inline struct ferry_fiber *ferry_running_fiber(void) {
  return (struct ferry_fiber *)((char *)ferry_running - offsetof(struct ferry_fiber, state));
}

FERRY_UNSANITISED static inline struct ferry_block *
ferry_block_of(const struct ferry_fiber *fiber) {
  return (struct ferry_block *)fiber->state.block;
}

/* Runs blocks of `job` on the calling thread until none is left, and returns how many. `unit`
 * numbers the threads that take part. */
uint64_t ferry_worker_run(struct ferry_job *job, unsigned unit);

/* Starts the next block of the worker's claim. */
FERRY_UNSANITISED static inline bool ferry_worker_next_block(struct ferry_worker *worker,
                                                             uint32_t out_id[3]) {
  struct ferry_job *job = worker->job;
  struct ferry_claim *claim = &worker->claim;
  if (atomic_load_explicit(&job->failed, memory_order_relaxed) ||
      (!claim->left && !ferry_job_claim(job, claim)))
    return false;
  for (int axis = 0; axis < 3; axis++)
    out_id[axis] = claim->id[axis];
  for (int axis = 0; axis < 3 && ++claim->id[axis] == job->shape.grid[axis]; axis++)
    claim->id[axis] = 0;
  claim->left--;
  claim->started++;
  return true;
}

/* storage.c. The takers give null when memory runs out. */
enum { FERRY_GUARD_SIZE = 64 << 10 };
struct ferry_fiber *ferry_fiber_create(size_t stack_size);
/* How many workers may each hold the stacks for a block of this size. */
unsigned ferry_stack_holders(uint32_t threads);
struct ferry_block *ferry_block_take(struct ferry_worker *worker);
/* The calling thread's worker, or a new one if that is in use. */
struct ferry_worker *ferry_worker_take(void);
void ferry_worker_return(struct ferry_worker *worker);
/* Sets `stacks` for the worker's job. */
void ferry_worker_choose_stacks(struct ferry_worker *worker, bool large);

/* services.c */
void ferry_services_fill(struct ferry_services *services);

/* fibers.c */
void ferry_block_start(struct ferry_block *block);
/* Runs a round: until the block ends or faults, or all that can run have given way. */
void ferry_block_resume(struct ferry_block *block);
/* Takes back the stacks of a block that will not finish. */
void ferry_block_abandon(struct ferry_block *block);
/* Leaves the running fiber for good, with `fault` completed by its block and thread. */
_Noreturn void ferry_fiber_fault(struct ferry_fault fault);
