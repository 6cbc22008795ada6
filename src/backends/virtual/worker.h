/* What a host thread needs to run blocks. Nothing here is shared between host threads: a block's
 * GPU threads are fibers that all take turns on one. */
#pragma once

#include "backends/virtual/host.h"
#include "backends/virtual/job.h"

enum { FERRY_WARP_LIMIT = 32, FERRY_LANE_LIMIT = 64, FERRY_NAMED_BARRIERS = 16 };

#define EACH_LANE(lane, set)                                                                       \
  for (uint64_t lane##_left = (set), lane;                                                         \
       lane##_left && (lane = __builtin_ctzll(lane##_left), 1); lane##_left &= lane##_left - 1)

/* A stack, and the GPU thread that is using it. */
struct ferry_fiber {
  struct ferry_context context;
  struct ferry_warp *warp; /* null if it runs whole blocks */
  uint32_t lane;
  /* The warp operation that it waits in. The result replaces `value`. */
  uint32_t operation, argument;
  uint64_t mask, value;
  struct ferry_thread_state state;
  struct ferry_fiber *next_free;
  bool called_out; /* for one thread, in the current one of its whole blocks */
};

/* Sets of lanes. A live lane is in one of those from `ready` on, unless it is running. */
struct ferry_warp {
  uint64_t live, started;
  uint64_t ready;
  uint64_t at_barrier, at_named;
  uint64_t at_mask;    /* in an operation with a mask */
  uint64_t converging; /* in an operation without one */
  uint64_t polling;    /* until the next round */
  struct ferry_block *block;
  uint32_t first_thread;
  uint32_t held_up;   /* rounds for which polling lanes have kept converging ones waiting */
  bool named_counted; /* its arrival at a named barrier */
  struct ferry_fiber *lanes[FERRY_LANE_LIMIT];
};

struct ferry_block {
  struct ferry_block_state state;
  struct ferry_worker *worker;
  struct ferry_block *next;
  uint32_t live_threads, warp_count;
  uint32_t votes;    /* at the barrier */
  bool polls, works; /* in this round: whether a thread gave way, and without sleeping */
  uint32_t named_arrivals[FERRY_NAMED_BARRIERS], named_votes[FERRY_NAMED_BARRIERS];
  struct ferry_warp warps[FERRY_WARP_LIMIT];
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
  struct ferry_fault fault;
  bool sleeps; /* a thread slept since the last look */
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

/* fibers.c */
void ferry_services_fill(struct ferry_services *services);
void ferry_block_start(struct ferry_block *block);
/* Runs a round: until the block ends or faults, or all that can run have given way. */
void ferry_block_resume(struct ferry_block *block);
/* Takes back the stacks of a block that will not finish. */
void ferry_block_abandon(struct ferry_block *block);
/* Leaves the running fiber for good, with `fault` completed by its block and thread. */
_Noreturn void ferry_fiber_fault(struct ferry_fault fault);

/* warps.c */
enum ferry_warp_operation {
  FERRY_WARP_SYNC,
  FERRY_WARP_BALLOT,
  FERRY_WARP_SHUFFLE,
  FERRY_WARP_MATCH,
  FERRY_WARP_REDUCE,
};
/* For a warp that has no ready lane: completes the operations that can complete. Returns whether
 * that made lanes of another warp ready. */
bool ferry_warp_resolve(struct ferry_warp *warp);
