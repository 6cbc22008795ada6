/* The checker's view of running launches, blocks and threads.
 *
 * One host thread at a time runs checked code, and holds the checker's lock meanwhile. It lets go
 * only between blocks and where a GPU thread waits. So nothing here needs a lock of its own, and
 * the order of events, and with it every report, is the same in each run. */
#pragma once

#include "observers/check/regions.h"

enum { THREAD_BITS = 10, WARP_LIMIT = 64, SYNC_SLOTS = 32 };

/* Logical time. It moves on at each synchronisation, and when another block gets to run. */
typedef uint64_t epoch;

/* For each slot of atomic variables, the last release there that is known of (see order.c). */
struct clock {
  uint32_t seen[SYNC_SLOTS];
};

/* The accesses that a thread's fence covers: those before these times by the thread itself, by its
 * warp and by its block. */
struct view {
  epoch own, warp, block;
};

enum scope { DEVICE_SCOPE, BLOCK_SCOPE, SCOPE_COUNT };

struct release {
  epoch time;
  struct view views[SCOPE_COUNT];
  uint32_t serial;
  uint16_t thread, slot;
};

struct launch {
  const struct ferry_launch *request;
  const struct ferry_checked_kernel *kernel;
  const struct ferry_services *services; /* the scheduler's own */
  uint32_t warp_size, block_threads;
  struct region *arguments;
  FERRY_LIST(struct block *) blocks; /* one for each that the scheduler keeps resident */
  struct clock slots[SYNC_SLOTS];
  uint32_t release_count;
  bool has_fences, deadlocked;
};

/* What stays known of a block after it has ended. */
struct block_record {
  const struct launch *launch;
  uint32_t id[3];
  uint32_t count, capacity;
  struct release *releases;
};

enum thread_status { UNSTARTED, RUNNING, AT_BARRIER, AT_NAMED_BARRIER, AT_WARP_OPERATION, EXITED };

struct local {
  const struct ferry_checked_object *object;
  uintptr_t start;
};

struct thread {
  _Alignas(64) struct block *block; /* what each access needs is in one cache line */
  uintptr_t stack;
  size_t stack_size;
  uint32_t index, place; /* of the open call */
  uint32_t last_write;   /* the place, since the last meeting */
  enum thread_status status;

  /* For order.c. Lanes of the warp are known up to `warp_time`, and some up to `lane_times`. */
  epoch warp_time;
  bool accessed; /* since the last fence */
  bool fenced[SCOPE_COUNT], has_clock, has_lane_times, used_atomics;
  struct view views[SCOPE_COUNT];

  /* For meetings.c. */
  uint64_t mask;
  uint32_t source_lane;
  ferry_taint offered, received;

  /* For deadlock.c. */
  uint64_t idle_since, idle_polls, idle_state;
  uint32_t last_poll; /* the place of an atomic or volatile read */
  bool spinning;

  /* These keep their contents from one block to the next. */
  FERRY_LIST(struct local) locals;
  struct clock *clock;
  epoch *lane_times;
};

struct block {
  struct launch *launch;
  const struct ferry_block_state *state;
  struct block_record *record;
  epoch start_time, resume_time, barrier_time;
  uint32_t live_threads;
  /* Of the barrier that is filling. */
  uint32_t arrivals, barrier_place;
  bool arrivals_differ;
  uintptr_t shared;
  FERRY_LIST(struct region *) variables;
  struct thread *threads;
  void *storage; /* of the threads */
};

struct checker {
  struct thread *running;
  epoch now;
  /* Counts whatever might end a thread's wait. */
  uint64_t progress;
};
extern __attribute__((visibility("hidden"))) struct checker ferry_checker;

/* The lock is recursive. */
void ferry_checker_lock(void);
void ferry_checker_unlock(void);
/* Lets any host thread that wants the lock have its turn. */
void ferry_checker_yield(void);

/* On the host thread that runs the launch. */
void ferry_launch_begin(struct launch *launch);
void ferry_launch_end(struct launch *launch);

void ferry_thread_begin(const struct ferry_thread_state *state,
                        const struct ferry_checked_kernel *kernel, const void *arguments);
void ferry_thread_end(void);
void ferry_block_take_turn(struct block *block);

/* After anything that may have let another thread run. */
static inline void ferry_thread_resume(struct thread *thread) {
  if (!ferry_checker.running || ferry_checker.running->block != thread->block)
    ferry_block_take_turn(thread->block);
  ferry_checker.running = thread;
}

/* The block that was running at `time`. */
const struct block_record *ferry_block_at(epoch time);
