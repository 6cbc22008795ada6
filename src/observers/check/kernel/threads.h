/* The checker's view of running launches, blocks and threads.
 *
 * Each host thread that runs blocks of a launch has a runner, which holds all that the hooks
 * change. An exact run has one runner, so its reports come in a fixed order. A trial (trial.h) has
 * one for each core. */
#pragma once

#include "observers/check/history.h"
#include "observers/check/kernel/clocks.h"
#include "observers/observer.h"
#include "support/table.h"

#include <stdatomic.h>

enum { THREAD_BITS = 10, WARP_LIMIT = 64, NAMED_BARRIERS = 16 };

/* A runner's logical time. It moves on at each synchronisation, and when another block gets to run.
 */
typedef uint64_t epoch;

/* The accesses that a thread's fence covers: those before these times by the thread itself, by its
 * warp and by its block. */
struct view {
  epoch own, warp, block;
};

enum scope { DEVICE_SCOPE, BLOCK_SCOPE, SCOPE_COUNT };

struct release {
  epoch time;
  struct view views[SCOPE_COUNT];
  uint32_t serial, variable, thread;
};

struct launch {
  const struct ferry_observed_launch *observed;
  const struct ferry_launch *request;
  struct operation *operation;
  bool muted; /* the user has asked to check other kernels only */
  bool debugged, on_trial, deadlocked;
  /* Operations that leave no marks beforehand may write its flags: one that is running already, or
   * a kernel that is not checked. */
  bool has_unseen_company;
  bool polls;             /* its threads have tested a variable that other operations can write */
  bool finds_news;        /* an operation that it does not follow had written that variable */
  _Atomic bool abandoned; /* its trial */
  FERRY_LIST(struct runner *) runners;
  struct runner *outer_runner; /* of the kernel whose call to the host has launched this one */
};

/* What stays known of a block after it has ended. */
struct block_record {
  uint32_t id[3];
  FERRY_LIST(struct release) releases;
};

enum thread_status {
  UNSTARTED,
  RUNNING,
  AT_CLUSTER_BARRIER,
  AT_BARRIER,
  AT_NAMED_BARRIER,
  AT_WARP_OPERATION,
  EXITED
};

struct local {
  const struct ferry_checked_object *object;
  uintptr_t start;
};

/* A cp.async that has not been waited for. */
struct async_copy {
  struct shadow *shadow;
  uint32_t offset, size, place, group;
  uint32_t undefined; /* of its first bytes, those that will be once it lands */
  uintptr_t mbarrier; /* the one that it has been handed to, or 0 */
  bool complete;      /* that mbarrier's phase has ended */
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
  bool fenced[SCOPE_COUNT], has_lane_times, used_atomics;

  /* The rest stays zero in a block that only loads, stores and meets at its barrier. Whatever
   * changes it calls ferry_thread_for_more first. */
  struct view views[SCOPE_COUNT];
  struct clock *clock;
  uintptr_t waited_at; /* the address of its last read that may have been a wait, or 0 */
  uintptr_t lock;      /* the address of the lock that it seems to hold, or 0 */

  /* For meetings.c. At a named barrier, `mask` is the number of threads and `source_lane` the id.
   */
  uint64_t mask;
  uint32_t source_lane;
  ferry_taint offered, received;

  /* For deadlock.c. */
  uint64_t idle_since, idle_polls, idle_state;
  uint64_t last_value, same_reads; /* of its waiting reads */
  uint32_t last_poll;              /* the place of an atomic or volatile read */
  bool spinning;

  uint32_t open_group;       /* of asynchronous copies */
  uint32_t cluster_barriers; /* that it has left */

  /* These keep their memory from one block to the next. */
  FERRY_LIST(struct local) locals, watched_locals;
  /* For locals.c: a flag for each byte, from the top of the stack down. */
  FERRY_LIST(uint8_t) unset_bytes;
  FERRY_LIST(struct async_copy) copies;
  epoch *lane_times;
};

struct mbarrier {
  uintptr_t address;
  uint64_t value;  /* as its last operation left it */
  uint32_t place;  /* of its init, or of its inval */
  uint32_t thread; /* that did the init */
  epoch time;      /* of the init */
  bool valid;
  bool has_copies, has_complete_copies;
};

struct block {
  struct runner *runner;
  const struct ferry_block_state *state;
  struct block_record *record;
  epoch start_time, resume_time, barrier_time;
  uint32_t thread_count, warp_size, live_threads;
  /* Of the barrier that is filling. */
  uint32_t arrivals, barrier_place;
  bool arrivals_differ;
  bool has_async_copies;
  bool did_more; /* see struct thread */
  uint32_t named_arrivals[NAMED_BARRIERS];
  uintptr_t shared;
  FERRY_LIST(struct shadow *) variables;
  FERRY_LIST(struct mbarrier) mbarriers;
  struct ferry_table atomics; /* of order.c, for shared memory */
  struct thread *threads;
  void *storage; /* of the threads */
};

/* What a runner found when it last passed a site. */
struct site_slot {
  uint32_t caller, place;
  struct shadow *shadow;
};

struct turn {
  epoch start;
  struct block_record *record;
};

struct access {
  struct shadow *shadow;
  size_t offset, size;
  enum access_kind kind;
  uint32_t place;
  const void *value; /* the bytes that a plain write stores, or null if unknown */
  bool changed;      /* whether an atomic write has changed the memory */
};

enum { RECENT_SHADOWS = 256, GRANULE_SHIFTS = 4 };

struct runner {
  struct thread *running;
  struct block *running_block; /* null when its turn has ended */
  epoch now;
  uint64_t progress;       /* counts whatever might end a thread's wait */
  struct site_slot *slots; /* by the site's serial number */
  uint32_t slot_count;
  bool on_trial, tracks_reads;
  struct ferry_table places; /* its own copy of those that it has met, which needs no lock */

  struct launch *launch; /* null between launches */
  const struct ferry_checked_kernel *kernel;
  struct region *arguments;
  FERRY_LIST(struct block *) blocks; /* one for each that the scheduler keeps resident */
  struct block *last_block;          /* the last in which a thread began */
  FERRY_LIST(struct turn) turns;
  FERRY_LIST(struct block_record *) records;

  /* For order.c. */
  struct ferry_table atomics;
  uint32_t variable_count, release_count;
  size_t kept_releases;
  bool has_fences;

  /* For shadows.c. */
  struct ferry_table shadows; /* by region */
  struct shadow *recent[RECENT_SHADOWS], *spare_shadows;
  uint64_t *spare_cells[GRANULE_SHIFTS];
  size_t cell_bytes, settled_bytes; /* in use now, and when the last block ended */
  size_t block_bytes;               /* the most that one block has added */

  /* For trial.c. */
  struct saved_chunk *spare_chunks;
  chunk_list marked; /* the chunks that it was the first to give a fresh mark, or to save */

  /* For deadlock.c. */
  uint64_t host_progress; /* `progress` when a thread last read memory that the host can write */
  uint64_t suspected_progress, suspected_at, reviewed_at, waiting_since, wanted_since;
  bool warned;

  /* The atomic access that is between its two hooks. */
  struct open_atomic {
    struct access access;
    uint32_t flags;
    const char *memory;
    char old[16];
  } open_atomic;
  /* The threads of the meeting that is being settled. They would not fit on a fiber's stack. */
  struct thread *party[1 << THREAD_BITS];
};

/* The calling host thread's, or null. */
extern _Thread_local struct runner *ferry_runner
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

static inline struct thread *ferry_running_thread(void) { return ferry_runner->running; }
/* The same, for a hook that may change the fields from `views` on. */
static inline struct thread *ferry_thread_for_more(void) {
  struct thread *thread = ferry_running_thread();
  thread->block->did_more = true;
  return thread;
}
static inline struct launch *ferry_launch_of(const struct thread *thread) {
  return thread->block->runner->launch;
}

/* Runs the launch once, and leaves its runners for the caller to look at. */
ferry_status ferry_launch_run(struct launch *launch, bool on_trial);
/* Lets go of all that the runners know, but for their `marked` lists; and then of the runners. */
void ferry_launch_wind_up(struct launch *launch);
void ferry_launch_dismiss(struct launch *launch);

void ferry_thread_begin(const struct ferry_thread_state *state,
                        const struct ferry_checked_kernel *kernel, const void *arguments);
void ferry_thread_end(void);
/* Ends the launch with an error. It does not return. */
void ferry_thread_trap(const struct thread *thread);
/* In an exact run, lets other host threads have the checker's lock. */
void ferry_runner_yield(struct runner *runner);
void ferry_block_take_turn(struct block *block);

/* After anything that may have let another thread run. */
static inline void ferry_thread_resume(struct thread *thread) {
  struct runner *runner = ferry_runner;
  if (runner->running_block != thread->block)
    ferry_block_take_turn(thread->block);
  runner->running = thread;
}

/* The block that was running at `time`. */
const struct block_record *ferry_block_at(const struct runner *runner, epoch time);

static inline bool ferry_block_ran_at(const struct block *block, epoch time) {
  return time >= block->resume_time ||
         (time >= block->start_time && ferry_block_at(block->runner, time) == block->record);
}

struct site_slot *ferry_slot_fill(struct runner *runner, struct ferry_site *site);

static inline struct site_slot *ferry_slot_if_filled(struct runner *runner,
                                                     struct ferry_site *site) {
  uint32_t serial = atomic_load_explicit(&site->serial, memory_order_relaxed);
  bool filled =
      serial < runner->slot_count && runner->slots[serial].caller == runner->running->place;
  return filled ? &runner->slots[serial] : NULL;
}

/* The slot of a site that the running thread is at. It is valid until the next call. */
static inline struct site_slot *ferry_slot_of(struct runner *runner, struct ferry_site *site) {
  struct site_slot *slot = ferry_slot_if_filled(runner, site);
  return slot ? slot : ferry_slot_fill(runner, site);
}

static inline uint32_t ferry_place_of(struct ferry_site *site) {
  return ferry_slot_of(ferry_runner, site)->place;
}
