/* Stands between checked code and the scheduler's services, to see barriers, warp operations and
 * waits. Each thread notes what it waits for. The first to come back finds the others that were let
 * go with it still marked, and settles the meeting for all. */
#include "observers/check/deadlock.h"
#include "observers/check/findings.h"
#include "observers/check/hooks.h"

enum { NO_SOURCE = WARP_LIMIT };

struct party {
  struct thread *members[1 << THREAD_BITS];
  size_t count;
};

/* Not on a fiber's small stack. */
static struct party party;

static const struct ferry_services *scheduler(const struct thread *thread) {
  return thread->block->launch->services;
}

/* A thread that has left early does not count. One that went round the meeting and worked on does,
 * although it has left by now. */
static bool went_round(const struct thread *absent, const struct thread *present) {
  return absent->status == EXITED && absent->last_write &&
         ferry_place_bypasses(absent->last_write, present->place);
}

static void release(struct thread *thread) {
  thread->status = RUNNING;
  thread->last_write = NO_PLACE;
}

static void examine_barrier(const struct thread *first) {
  const struct block *block = first->block;
  for (uint32_t i = 0; i < block->launch->block_threads; i++) {
    const struct thread *thread = &block->threads[i];
    if (thread->status == AT_BARRIER ? thread->place != first->place : went_round(thread, first)) {
      ferry_found_divergent_barrier(first, thread);
      return;
    }
  }
}

static __attribute__((noinline)) void settle_barrier(const struct thread *first) {
  struct block *block = first->block;
  uint32_t total = block->launch->block_threads;
  bool uniform = block->arrivals == total && !block->arrivals_differ;
  if (!uniform && !block->launch->kernel->barriers_may_differ)
    examine_barrier(first);
  size_t count = 0;
  for (struct thread *thread = block->threads; thread < block->threads + total; thread++) {
    thread->last_write = NO_PLACE;
    if (thread->status == AT_BARRIER)
      release(party.members[count++] = thread);
  }
  block->arrivals = 0;
  block->arrivals_differ = false;
  ferry_order_barrier(party.members, count);
  ferry_checker.progress++;
}

static uint64_t barrier(uint32_t vote) {
  struct thread *thread = ferry_checker.running;
  struct block *block = thread->block;
  if (!block->arrivals++)
    block->barrier_place = thread->place;
  block->arrivals_differ |= thread->place != block->barrier_place;
  thread->status = AT_BARRIER;
  uint32_t votes = scheduler(thread)->barrier(vote);
  ferry_thread_resume(thread);
  if (thread->status == AT_BARRIER)
    settle_barrier(thread);
  return votes;
}

/* Threads may arrive without waiting, so this is ordered as if by an atomic variable. */
static void barrier_named(uint32_t id, uint32_t threads, uint32_t wait) {
  struct thread *thread = ferry_checker.running;
  ferry_order_fence(thread, BLOCK_SCOPE);
  ferry_order_release(thread, id % SYNC_SLOTS);
  thread->status = AT_NAMED_BARRIER;
  scheduler(thread)->barrier_named(id, threads, wait);
  ferry_thread_resume(thread);
  thread->status = RUNNING;
  ferry_checker.progress++;
  if (wait)
    ferry_order_acquire(thread, id % SYNC_SLOTS);
}

static void pass_taints(const struct thread *lanes, uint64_t present) {
  for (size_t i = 0; i < party.count; i++) {
    struct thread *thread = party.members[i];
    if (thread->source_lane == NO_SOURCE)
      continue;
    ferry_taint absent = FERRY_TAINT_VALUE | FERRY_TAINT_ABSENT | FERRY_TAINT_BYTES |
                         (ferry_taint)thread->place << FERRY_TAINT_PLACE_SHIFT;
    /* Without a mask, as on AMD's GPUs, an absent lane gives a defined 0. */
    thread->received = present >> thread->source_lane & 1 ? lanes[thread->source_lane].offered
                       : thread->mask                     ? absent
                                                          : 0;
  }
}

static void settle_warp(const struct thread *first) {
  const struct launch *launch = first->block->launch;
  uint32_t start = first->index & -launch->warp_size;
  struct thread *lanes = &first->block->threads[start];
  uint32_t count = FERRY_MIN(launch->warp_size, launch->block_threads - start);
  uint64_t present = 0;
  bool whole = true;
  party.count = 0;
  for (uint32_t lane = 0; lane < count; lane++) {
    struct thread *thread = &lanes[lane];
    if (thread->status == AT_WARP_OPERATION && thread->mask == first->mask &&
        (first->mask || thread->place == first->place)) {
      party.members[party.count++] = thread;
      present |= UINT64_C(1) << lane;
    } else if (first->mask >> lane & 1 && went_round(thread, first)) {
      ferry_found_absent_lane(first, thread);
    } else if (thread->status != EXITED || (first->mask && !(first->mask >> lane & 1))) {
      whole = false;
    }
  }
  /* Unless the operation is part of a loop that waits. */
  ferry_checker.progress += !first->idle_polls || first->idle_since != ferry_checker.progress;
  pass_taints(lanes, present);
  ferry_order_warp(party.members, party.count, whole);
  for (size_t i = 0; i < party.count; i++)
    release(party.members[i]);
}

static struct thread *arrive(uint64_t *mask, uint32_t source_lane) {
  struct thread *thread = ferry_checker.running;
  uint32_t warp_size = thread->block->launch->warp_size;
  uint64_t own = UINT64_C(1) << thread->index % warp_size;
  if (*mask && !(*mask & own)) {
    ferry_found_unnamed_lane(thread, *mask);
    *mask = own;
  }
  thread->status = AT_WARP_OPERATION;
  thread->mask = *mask;
  thread->source_lane = source_lane;
  return thread;
}

/* Evaluates to the result of the scheduler's `service`. */
#define MEET_WARP(source_lane, service, ...)                                                       \
  ({                                                                                               \
    struct thread *thread_ __attribute__((cleanup(depart))) = arrive(&mask, source_lane);          \
    scheduler(thread_)->service(__VA_ARGS__);                                                      \
  })

static void depart(struct thread **thread) {
  ferry_thread_resume(*thread);
  if ((*thread)->status == AT_WARP_OPERATION)
    settle_warp(*thread);
}

static void warp_sync(uint64_t mask) { MEET_WARP(NO_SOURCE, warp_sync, mask); }

static uint64_t ballot(uint64_t mask, uint32_t vote) {
  return MEET_WARP(NO_SOURCE, ballot, mask, vote);
}

static uint64_t shuffle(uint64_t mask, uint32_t value, uint32_t lane) {
  return MEET_WARP(lane, shuffle, mask, value, lane);
}

static uint64_t match(uint64_t mask, uint64_t value) {
  return MEET_WARP(NO_SOURCE, match, mask, value);
}

static uint64_t reduce(uint64_t mask, uint32_t value, uint32_t reduction) {
  return MEET_WARP(NO_SOURCE, reduce, mask, value, reduction);
}

static void offer(ferry_taint taint) { ferry_checker.running->offered = taint; }
static ferry_taint receive(void) { return ferry_checker.running->received; }

static uint64_t read_clock(void) {
  ferry_checker.progress++;
  return scheduler(ferry_checker.running)->clock();
}

static __attribute__((noinline)) void wait_through(bool sleeps) {
  struct thread *thread = ferry_checker.running;
  ferry_deadlock_watch(thread, __builtin_frame_address(0));
  ferry_checker_yield();
  (sleeps ? scheduler(thread)->sleep : scheduler(thread)->poll)();
  ferry_thread_resume(thread);
}

/* These put the thread's registers on its stack, and nothing else. */
static __attribute__((disable_tail_calls)) void poll_memory(void) {
  __builtin_unwind_init();
  wait_through(false);
}

static __attribute__((disable_tail_calls)) void pause_thread(void) {
  __builtin_unwind_init();
  wait_through(true);
}

static void exit_thread(void) {
  const struct ferry_services *services = scheduler(ferry_checker.running);
  ferry_thread_end();
  services->exit();
}

void ferry_hooks_for_meetings(struct ferry_check_hooks *hooks, struct ferry_services *services) {
  hooks->offer = offer;
  hooks->receive = receive;
  services->barrier = barrier;
  services->barrier_named = barrier_named;
  services->warp_sync = warp_sync;
  services->ballot = ballot;
  services->shuffle = shuffle;
  services->match = match;
  services->reduce = reduce;
  services->clock = read_clock;
  services->sleep = pause_thread;
  services->poll = poll_memory;
  services->exit = exit_thread;
}
