/* Stands between checked code and the scheduler's services, to see barriers, warp operations and
 * waits. Each thread notes what it waits for. The first to come back finds the others that were let
 * go with it still marked, and settles the meeting for all. */
#include "observers/check/kernel/clusters.h"
#include "observers/check/kernel/deadlock.h"
#include "observers/check/kernel/hooks.h"
#include "observers/check/reports/findings.h"

enum { NO_SOURCE = WARP_LIMIT };

static struct ferry_services scheduler;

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
  for (uint32_t i = 0; i < block->thread_count; i++) {
    const struct thread *thread = &block->threads[i];
    if (thread->status == AT_BARRIER ? thread->place != first->place : went_round(thread, first)) {
      ferry_found_divergent_barrier(first, thread);
      return;
    }
  }
}

static __attribute__((noinline)) void settle_barrier(const struct thread *first) {
  struct block *block = first->block;
  uint32_t total = block->thread_count;
  bool uniform = block->arrivals == total && !block->arrivals_differ;
  if (!uniform && !block->runner->kernel->barriers_may_differ)
    examine_barrier(first);
  size_t count = 0;
  for (struct thread *thread = block->threads; thread < block->threads + total; thread++) {
    thread->last_write = NO_PLACE;
    if (thread->status == AT_BARRIER)
      release(ferry_runner->party[count++] = thread);
  }
  block->arrivals = 0;
  block->arrivals_differ = false;
  ferry_order_barrier(ferry_runner->party, count);
  ferry_runner->progress++;
}

static uint64_t barrier(uint32_t vote) {
  struct thread *thread = ferry_running_thread();
  struct block *block = thread->block;
  if (!block->arrivals++)
    block->barrier_place = thread->place;
  block->arrivals_differ |= thread->place != block->barrier_place;
  thread->status = AT_BARRIER;
  uint32_t votes = scheduler.barrier(vote);
  ferry_thread_resume(thread);
  if (thread->status == AT_BARRIER)
    settle_barrier(thread);
  return votes;
}

/* Threads may arrive without waiting, so this is ordered as if by an atomic variable. */
static void barrier_named(uint32_t id, uint32_t threads, uint32_t arrival) {
  struct thread *thread = ferry_thread_for_more();
  uint32_t *arrivals = &thread->block->named_arrivals[id %= NAMED_BARRIERS];
  if (++*arrivals >= threads)
    *arrivals = 0;
  ferry_order_release(thread, BLOCK_SCOPE);
  ferry_order_write(thread, id);
  thread->status = AT_NAMED_BARRIER;
  thread->mask = threads;
  thread->source_lane = id;
  scheduler.barrier_named(id, threads, arrival);
  ferry_thread_resume(thread);
  thread->status = RUNNING;
  ferry_runner->progress++;
  if (arrival & FERRY_ARRIVAL_WAITS) {
    ferry_order_read(thread, id);
    ferry_order_acquire(thread, BLOCK_SCOPE);
  }
}

static void cluster_arrive(uint32_t releases) {
  ferry_cluster_arrive(ferry_thread_for_more(), releases);
  scheduler.cluster_arrive(releases);
}

static void cluster_wait(void) {
  struct thread *thread = ferry_thread_for_more();
  thread->status = AT_CLUSTER_BARRIER;
  scheduler.cluster_wait();
  ferry_thread_resume(thread);
  release(thread);
  ferry_cluster_leave(thread);
}

static void pass_taints(const struct thread *lanes, uint64_t present, size_t members) {
  for (size_t i = 0; i < members; i++) {
    struct thread *thread = ferry_runner->party[i];
    if (thread->source_lane == NO_SOURCE)
      continue;
    ferry_taint absent = FERRY_TAINT_VALUE | FERRY_TAINT_ABSENT | FERRY_TAINT_BYTES |
                         (ferry_taint)thread->place << FERRY_TAINT_PLACE_SHIFT;
    /* Without a mask, as on AMD's GPUs, an absent lane gives a defined 0. */
    thread->received = thread->mask ? absent : 0;
    if (present >> thread->source_lane & 1)
      thread->received = lanes[thread->source_lane].offered;
  }
}

static void settle_warp(const struct thread *first) {
  const struct block *block = first->block;
  uint32_t start = first->index & -block->warp_size;
  struct thread *lanes = &block->threads[start];
  uint32_t count = FERRY_MIN(block->warp_size, block->thread_count - start);
  uint64_t present = 0;
  bool whole = true;
  size_t members = 0;
  for (uint32_t lane = 0; lane < count; lane++) {
    struct thread *thread = &lanes[lane];
    if (thread->status == AT_WARP_OPERATION && thread->mask == first->mask &&
        (first->mask || thread->place == first->place)) {
      ferry_runner->party[members++] = thread;
      present |= UINT64_C(1) << lane;
    } else if (first->mask >> lane & 1 && went_round(thread, first)) {
      ferry_found_absent_lane(first, thread);
    } else if (thread->status != EXITED || (first->mask && !(first->mask >> lane & 1))) {
      whole = false;
    }
  }
  /* Unless the operation is part of a loop that waits. */
  ferry_runner->progress += !first->idle_polls || first->idle_since != ferry_runner->progress;
  pass_taints(lanes, present, members);
  ferry_order_warp(ferry_runner->party, members, whole);
  for (size_t i = 0; i < members; i++)
    release(ferry_runner->party[i]);
}

static struct thread *arrive(uint64_t *mask, uint32_t source_lane) {
  struct thread *thread = ferry_thread_for_more();
  uint32_t warp_size = thread->block->warp_size;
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
    scheduler.service(__VA_ARGS__);                                                                \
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

static void offer(ferry_taint taint) { ferry_thread_for_more()->offered = taint; }
static ferry_taint receive(void) { return ferry_running_thread()->received; }

static uint64_t read_clock(void) {
  ferry_runner->progress++;
  return scheduler.clock();
}

static __attribute__((noinline)) void wait_through(bool sleeps) {
  struct thread *thread = ferry_thread_for_more();
  ferry_deadlock_watch(thread, __builtin_frame_address(0));
  struct runner *runner = thread->block->runner;
  if (!runner->on_trial)
    ferry_runner_yield(runner);
  /* A sleep may serve other kernels' calls to the host, which a trial's threads must not. */
  if (sleeps && !runner->on_trial)
    scheduler.sleep();
  else
    scheduler.poll();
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
  ferry_thread_end();
  scheduler.exit();
}

void ferry_thread_trap(const struct thread *thread) { scheduler.trap(thread->index); }

void ferry_hooks_for_meetings(struct ferry_check_hooks *hooks, struct ferry_services *services) {
  if (!scheduler.barrier)
    scheduler = *services;
  hooks->offer = offer;
  hooks->receive = receive;
  services->barrier = barrier;
  services->barrier_named = barrier_named;
  services->cluster_arrive = cluster_arrive;
  services->cluster_wait = cluster_wait;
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
