/* The services for vector code.
 *
 * One fiber runs all gangs of a block, one after another, for as long as none has to wait. A gang
 * that must wait is left to a copy of that fiber. If its lanes seem to wait for each other, that
 * copy forks again, and each side keeps some lanes. The sides never become one fiber again. They
 * meet in warp operations as single threads do, and they end where the gang's region ends. */
#include "backends/virtual/fibers.h"

FERRY_BEGIN_UNSANITISED

/* How often some lanes give way before the other lanes of their gang go on without them. Most often
 * the wait is for another warp, and the gang is faster in one piece. */
enum { IDLE_PAUSES = 512, WORKING_PAUSES = 64 };

/* The fiber that runs whole blocks waits until the gangs on other fibers have ended. */
static void wait_for_gangs(struct ferry_fiber *fiber) {
  struct ferry_block *block = ferry_block_of(fiber);
  if (block->live_threads > 1) {
    block->joining = true;
    fiber->warp->live = 0;
    ferry_fiber_pass_on(fiber);
  }
  block->warp_count = 1;
}

static void run_warps(ferry_entry *entry) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  struct ferry_block *block = ferry_block_of(fiber);
  block->gang_entry = entry;
  ferry_block_add_warps(block, true);
  wait_for_gangs(fiber);
}

static void join(void) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  if (fiber->role == FERRY_RUNS_GANG)
    ferry_fiber_end(fiber);
  wait_for_gangs(fiber);
}

static void hand_over(struct ferry_fiber *copy, uint32_t first_thread, uint64_t lanes) {
  struct ferry_block *block = ferry_block_of(copy);
  if (block->warp_count == 1)
    ferry_block_add_warps(block, false);
  unsigned number = first_thread >> __builtin_ctz(block->worker->job->warp_size);
  struct ferry_warp *warp = &block->warps[1 + number];
  copy->role = FERRY_RUNS_GANG;
  ferry_fiber_take_lanes(copy, warp, lanes);
  warp->live |= lanes;
  warp->started |= lanes;
  warp->ready |= lanes;
  block->live_threads += __builtin_popcountll(lanes);
}

/* Vector code does not tell when lanes end, but it names those that have not. */
static struct ferry_fiber *running_with(uint64_t lanes) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  if (fiber->lanes != lanes)
    ferry_fiber_drop_lanes(fiber, fiber->lanes & ~lanes);
  fiber->lane = __builtin_ctzll(lanes);
  return fiber;
}

static void mark_site(struct ferry_fiber *fiber, uint32_t site) {
  uint32_t depth = site >> FERRY_SITE_DEPTH_SHIFT;
  fiber->state.path[depth] = site - (depth << FERRY_SITE_DEPTH_SHIFT);
  fiber->state.depth = depth + 1;
}

static bool should_split(struct ferry_fiber *fiber, uint32_t waits) {
  if (waits & (FERRY_WAIT_LOCKS | FERRY_WAIT_NOT) || fiber->state.split)
    return true;
  ferry_block_of(fiber)->round.counts_down = true;
  bool idles = waits & (FERRY_WAIT_IDLE | FERRY_WAIT_SLEEPS);
  return ++fiber->pauses > (idles ? IDLE_PAUSES : WORKING_PAUSES);
}

static uint64_t split(struct ferry_fiber *fiber, uint64_t active, uint32_t waits) {
  struct ferry_warp *warp = fiber->warp;
  fiber->state.split = true;
  /* Where several lanes want a lock, one of the others most likely holds it. */
  if (waits & FERRY_WAIT_LOCKS && __builtin_popcountll(active) > 1)
    warp->held_up = FERRY_INDEPENDENT_ROUNDS;
  struct ferry_fiber *copy = ferry_fiber_fork(fiber);
  if (!copy)
    return FERRY_KEEPS_ACTIVE;
  ferry_fiber_take_lanes(copy, warp, active);
  ferry_fiber_take_lanes(fiber, warp, fiber->lanes & ~active);
  if (waits & FERRY_WAIT_NOT) {
    warp->ready |= active;
  } else {
    warp->polling |= active;
    warp->block->polls = true;
  }
  return FERRY_KEEPS_OTHERS;
}

static uint64_t pause_lanes(uint32_t first_thread, uint64_t active, uint64_t others, uint32_t waits,
                            uint32_t site, void *frame) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  struct ferry_block *block = ferry_block_of(fiber);
  unsigned first_lane = first_thread & (block->worker->job->warp_size - 1);
  active <<= first_lane;
  others <<= first_lane;
  bool must_give_way = !(waits & FERRY_WAIT_NOT);
  if (must_give_way)
    ferry_block_note_wait(block, waits);
  if (fiber->role == FERRY_RUNS_BLOCKS) {
    fiber->copied_end = frame;
    struct ferry_fiber *copy = ferry_fiber_fork(fiber);
    if (copy) {
      hand_over(copy, first_thread, active | others);
      return 0;
    }
    /* The other gangs have had their turn. */
    must_give_way = false;
  }
  running_with(active | others);
  mark_site(fiber, site);
  if (others && should_split(fiber, waits))
    return split(fiber, active, waits);
  if (must_give_way)
    ferry_fiber_give_way(fiber);
  return FERRY_KEEPS_ACTIVE | FERRY_KEEPS_OTHERS;
}

/* The short way of ferry_fiber_pass_on, from one whole warp to the next. */
static uint64_t pass_on(struct ferry_fiber *fiber) {
  struct ferry_warp *warp = fiber->warp, *later = warp + 1;
  const struct ferry_block *block = warp->block;
  if (fiber->lanes != warp->live || later == block->warps + block->warp_count ||
      !(later->ready & later->started))
    return ferry_fiber_pass_on(fiber);
  struct ferry_fiber *next = later->fibers[__builtin_ctzll(later->ready)];
  if (next->original)
    return ferry_fiber_pass_on(fiber);
  later->ready &= ~next->lanes;
  return ferry_fiber_switch(&fiber->context, next);
}

static uint64_t barrier(uint64_t lanes, uint32_t votes) {
  struct ferry_fiber *fiber = running_with(lanes);
  ferry_block_of(fiber)->votes += votes;
  fiber->warp->requests[fiber->lane].value = 0;
  fiber->warp->at_barrier |= lanes;
  return pass_on(fiber);
}

static uint64_t barrier_named(uint64_t lanes, uint32_t id, uint32_t threads, uint32_t waits,
                              uint32_t votes) {
  struct ferry_fiber *fiber = running_with(lanes);
  ferry_fiber_arrive_named(fiber, id, threads, waits, votes);
  ferry_fiber_pass_on(fiber);
  return fiber->state.votes;
}

static void wait_for_meeting(struct ferry_fiber *fiber, uint64_t lanes) {
  /* Lanes with different masks may be through at different times. */
  while (lanes & (fiber->warp->at_mask | fiber->warp->converging))
    ferry_fiber_pass_on(fiber);
}

static void meet(uint64_t lanes, uint32_t operation, uint32_t site, const uint64_t *masks,
                 const uint32_t *arguments, uint64_t *values) {
  struct ferry_fiber *fiber = running_with(lanes);
  struct ferry_warp *warp = fiber->warp;
  mark_site(fiber, site);
  EACH_LANE (lane, lanes) {
    uint64_t bit = (uint64_t)1 << lane, value = values[lane];
    if (operation == FERRY_WARP_BALLOT)
      value = value ? bit : 0;
    warp->requests[lane] =
        (struct ferry_lane_request){operation, arguments[lane], masks[lane], value};
    if (masks[lane])
      warp->at_mask |= bit;
    else
      warp->converging |= bit;
  }
  wait_for_meeting(fiber, lanes);
  EACH_LANE (lane, lanes)
    values[lane] = warp->requests[lane].value;
}

static void pool(uint64_t lanes, uint64_t *values) {
  struct ferry_fiber *fiber = running_with(lanes);
  struct ferry_warp *warp = fiber->warp;
  EACH_LANE (lane, lanes)
    warp->requests[lane] =
        (struct ferry_lane_request){FERRY_WARP_SYNC, 0, UINT64_MAX, values[lane]};
  warp->at_mask |= lanes;
  wait_for_meeting(fiber, lanes);
  EACH_LANE (lane, warp->live)
    values[lane] = warp->requests[lane].value;
  /* A second meeting keeps the values in place until every fiber has read them. */
  warp->at_mask |= lanes;
  wait_for_meeting(fiber, lanes);
}

struct ferry_gang_services ferry_gang_services(void) {
  return (struct ferry_gang_services){.run_warps = run_warps,
                                      .join = join,
                                      .pause = pause_lanes,
                                      .barrier = barrier,
                                      .barrier_named = barrier_named,
                                      .meet = meet,
                                      .pool = pool};
}

FERRY_END_UNSANITISED
