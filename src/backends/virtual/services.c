/* The services for the code of one thread. Vector code calls such code for one thread at a time,
 * and that thread finds itself alone in its warp. */
#include "backends/virtual/fibers.h"
#include "support/clock.h"

FERRY_BEGIN_UNSANITISED

static uint64_t bit_of(const struct ferry_fiber *fiber) { return (uint64_t)1 << fiber->lane; }

/* The short way of ferry_fiber_pass_on, to a thread of the same warp. */
__attribute__((always_inline)) static inline uint64_t pass_on(struct ferry_fiber *fiber) {
  struct ferry_warp *warp = fiber->warp;
  if (!(warp->ready & -warp->ready & warp->started))
    return ferry_fiber_pass_on(fiber);
  struct ferry_fiber *next = warp->fibers[__builtin_ctzll(warp->ready)];
  warp->ready &= warp->ready - 1;
  /* A block's stacks do not all fit in the cache, nor in the TLB. */
  uint64_t later = warp->ready & warp->started;
  if (later)
    ferry_context_prefetch(&warp->fibers[__builtin_ctzll(later)]->context);
  return ferry_fiber_switch(&fiber->context, next);
}

static uint64_t barrier(uint32_t vote) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  if (vote)
    ferry_block_of(fiber)->votes++;
  fiber->warp->requests[fiber->lane].value = 0;
  fiber->warp->at_barrier |= fiber->lanes;
  return pass_on(fiber);
}

static void barrier_named(uint32_t id, uint32_t threads, uint32_t arrival) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  ferry_fiber_arrive_named(fiber, id, threads, arrival & FERRY_ARRIVAL_WAITS,
                           (arrival & FERRY_ARRIVAL_VOTES) != 0);
  pass_on(fiber);
}

static void cluster_arrive(uint32_t releases) {
  (void)releases; /* one host thread runs the whole cluster */
  struct ferry_fiber *fiber = ferry_running_fiber();
  fiber->warp->cluster_arrived |= fiber->lanes;
}

static void cluster_wait(void) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  if (!(fiber->warp->cluster_arrived & fiber->lanes))
    return;
  fiber->warp->at_cluster |= fiber->lanes;
  pass_on(fiber);
}

__attribute__((always_inline)) static inline uint64_t meet(struct ferry_fiber *fiber,
                                                           struct ferry_lane_request request) {
  struct ferry_warp *warp = fiber->warp;
  warp->requests[fiber->lane] = request;
  if (request.mask)
    warp->at_mask |= fiber->lanes;
  else
    warp->converging |= fiber->lanes;
  return pass_on(fiber);
}

static bool is_alone(const struct ferry_fiber *fiber) {
  return fiber->role != FERRY_RUNS_THREAD || fiber->warp->live == fiber->lanes;
}

static void warp_sync(uint64_t mask) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  if (!is_alone(fiber))
    meet(fiber, (struct ferry_lane_request){FERRY_WARP_SYNC, 0, mask, 0});
}

static uint64_t ballot(uint64_t mask, uint32_t vote) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  uint64_t own = vote ? bit_of(fiber) : 0;
  if (is_alone(fiber))
    return own;
  return meet(fiber, (struct ferry_lane_request){FERRY_WARP_BALLOT, 0, mask, own});
}

static uint64_t shuffle(uint64_t mask, uint32_t value, uint32_t lane) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  if (is_alone(fiber))
    return lane == fiber->lane ? value : 0;
  return meet(fiber, (struct ferry_lane_request){FERRY_WARP_SHUFFLE, lane, mask, value});
}

static uint64_t match(uint64_t mask, uint64_t value) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  if (is_alone(fiber))
    return bit_of(fiber);
  return meet(fiber, (struct ferry_lane_request){FERRY_WARP_MATCH, 0, mask, value});
}

static uint64_t reduce(uint64_t mask, uint32_t value, uint32_t reduction) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  if (is_alone(fiber))
    return value;
  return meet(fiber, (struct ferry_lane_request){FERRY_WARP_REDUCE, reduction, mask, value});
}

/* Vector code has no site here, so any other lanes of the warp take it to be behind them. */
static void give_way(struct ferry_fiber *fiber) {
  uint32_t depth = fiber->state.depth;
  if (fiber->role != FERRY_RUNS_THREAD)
    fiber->state.depth = 0;
  ferry_fiber_give_way(fiber);
  fiber->state.depth = depth;
}

static void poll(void) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  ferry_block_note_wait(ferry_block_of(fiber), fiber->state.waits);
  fiber->state.waits = 0;
  give_way(fiber);
}

static void sleep(void) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  ferry_block_of(fiber)->round.sleeps = true;
  give_way(fiber);
}

static void exit_thread(void) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  if (fiber->role == FERRY_RUNS_THREAD)
    ferry_fiber_end(fiber);
  /* Vector code gets here only from libc's exit, as the program ends. */
  for (;;)
    sleep();
}

static void set_thread(uint32_t number) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  ferry_thread_set_ids(&fiber->state, number);
  fiber->lane = number & (ferry_block_of(fiber)->worker->job->warp_size - 1);
  /* The callee numbers its own sites, past those of any vector code. */
  fiber->state.depth = FERRY_PATH_LIMIT - 1;
  fiber->state.in_call = true;
}

static void trap(uint32_t number) {
  ferry_thread_set_ids(ferry_running, number & ~FERRY_TRAP_NO_CALLEE);
  enum ferry_fault_kind kind =
      number & FERRY_TRAP_NO_CALLEE ? FERRY_FAULT_NO_CALLEE : FERRY_FAULT_TRAP;
  ferry_fiber_fault((struct ferry_fault){
      .kind = kind, .thread_known = true, .place = (char *)__builtin_return_address(0) - 1});
}

static uint64_t read_clock(void) { return ferry_clock_ns(); }

void ferry_services_fill(struct ferry_services *services) {
  *services = (struct ferry_services){
      .thread_slot = (intptr_t)&ferry_running - (intptr_t)__builtin_thread_pointer(),
      .barrier = barrier,
      .barrier_named = barrier_named,
      .cluster_arrive = cluster_arrive,
      .cluster_wait = cluster_wait,
      .warp_sync = warp_sync,
      .ballot = ballot,
      .shuffle = shuffle,
      .match = match,
      .reduce = reduce,
      .clock = read_clock,
      .sleep = sleep,
      .poll = poll,
      .exit = exit_thread,
      .trap = trap,
      .set_thread = set_thread,
      .gang = ferry_gang_services(),
  };
}

FERRY_END_UNSANITISED
