/* Completes warp operations and named barriers, once no lane of a warp can run.
 *
 * An operation with a mask completes when all the live lanes of that mask wait in it. Of the lanes
 * in operations without one, those that are furthest behind go on together, so a warp reconverges
 * as early as it can. Lanes that poll memory further behind still are waited for, unless that could
 * be for ever. */
#include "backends/virtual/fibers.h"

FERRY_BEGIN_UNSANITISED

/* Rounds after which a lane that holds a lock goes ahead. */
enum { LOCK_ROUNDS = 2 };

static uint32_t combine(enum ferry_reduction reduction, uint32_t a, uint32_t b) {
  switch (reduction) {
  case FERRY_REDUCE_ADD:
    return a + b;
  case FERRY_REDUCE_MIN:
    return (int32_t)a < (int32_t)b ? a : b;
  case FERRY_REDUCE_MAX:
    return (int32_t)a > (int32_t)b ? a : b;
  case FERRY_REDUCE_UMIN:
    return a < b ? a : b;
  case FERRY_REDUCE_UMAX:
    return a > b ? a : b;
  case FERRY_REDUCE_AND:
    return a & b;
  case FERRY_REDUCE_OR:
    return a | b;
  case FERRY_REDUCE_XOR:
    return a ^ b;
  }
  return 0;
}

static void shuffle(struct ferry_lane_request *lanes, uint64_t group) {
  uint32_t values[FERRY_LANE_LIMIT];
  EACH_LANE (lane, group)
    values[lane] = lanes[lane].value;
  EACH_LANE (lane, group) {
    uint32_t source = lanes[lane].argument % FERRY_LANE_LIMIT;
    lanes[lane].value = group >> source & 1 ? values[source] : 0;
  }
}

static void match(struct ferry_lane_request *lanes, uint64_t group) {
  while (group) {
    uint64_t value = lanes[__builtin_ctzll(group)].value, same = 0;
    EACH_LANE (lane, group)
      same |= (uint64_t)(lanes[lane].value == value) << lane;
    EACH_LANE (lane, same)
      lanes[lane].value = same;
    group &= ~same;
  }
}

static void complete(struct ferry_warp *warp, uint64_t group) {
  struct ferry_lane_request *lanes = warp->requests, *first = &lanes[__builtin_ctzll(group)];
  warp->at_mask &= ~group;
  warp->converging &= ~group;
  warp->ready |= group;
  if (first->operation == FERRY_WARP_SHUFFLE) {
    shuffle(lanes, group);
  } else if (first->operation == FERRY_WARP_MATCH) {
    match(lanes, group);
  } else if (first->operation != FERRY_WARP_SYNC) {
    uint64_t result = first->value;
    EACH_LANE (lane, group & (group - 1)) {
      if (first->operation == FERRY_WARP_BALLOT)
        result |= lanes[lane].value;
      else
        result = combine(first->argument, result, lanes[lane].value);
    }
    EACH_LANE (lane, group)
      lanes[lane].value = result;
  }
}

static void resolve_masked(struct ferry_warp *warp) {
  for (uint64_t left = warp->at_mask; left;) {
    const struct ferry_lane_request *first = &warp->requests[__builtin_ctzll(left)];
    /* A lane that leaves itself out of its mask acts alone. */
    uint64_t own = left & -left, wanted = first->mask & own ? first->mask & warp->live : own;
    uint64_t present = own;
    EACH_LANE (lane, wanted & left) {
      const struct ferry_lane_request *other = &warp->requests[lane];
      if (other->operation == first->operation && (other->mask & warp->live) == wanted)
        present |= (uint64_t)1 << lane;
    }
    if (present == wanted)
      complete(warp, wanted);
    left &= ~present;
  }
}

/* Negative if `a` is behind `b`. */
static int compare_places(const struct ferry_fiber *a, const struct ferry_fiber *b) {
  for (uint32_t i = 0; i < a->state.depth && i < b->state.depth; i++)
    if (a->state.path[i] != b->state.path[i])
      return a->state.path[i] < b->state.path[i] ? -1 : 1;
  return (int)a->state.depth - (int)b->state.depth;
}

static uint64_t furthest_behind(const struct ferry_warp *warp, uint64_t among) {
  unsigned last = __builtin_ctzll(among);
  uint64_t group = 0;
  EACH_LANE (lane, among) {
    int order = compare_places(warp->fibers[lane], warp->fibers[last]);
    if (order < 0) {
      last = lane;
      group = 0;
    }
    /* Past the depth that paths tell apart, different operations may seem to be at one place. */
    if (order <= 0 && warp->requests[lane].operation == warp->requests[last].operation)
      group |= (uint64_t)1 << lane;
  }
  return group;
}

static uint64_t holders_of_wanted_locks(const struct ferry_warp *warp) {
  uint64_t holders = 0;
  EACH_LANE (lane, warp->converging) {
    const void *const *held = warp->fibers[lane]->state.held;
    for (int i = 0; i < FERRY_HELD_LIMIT && held[i]; i++)
      EACH_LANE (poller, warp->polling)
        if (warp->fibers[poller]->state.polled == held[i])
          holders |= (uint64_t)1 << lane;
  }
  return holders;
}

static void resolve_converging(struct ferry_warp *warp) {
  uint64_t group = furthest_behind(warp, warp->converging);
  bool straggles = false;
  EACH_LANE (lane, warp->polling)
    straggles |= compare_places(warp->fibers[lane], warp->fibers[__builtin_ctzll(group)]) < 0;
  if (!warp->polling && group == warp->converging)
    warp->held_up = 0;
  if (straggles) {
    warp->held_up++;
    uint64_t holders = warp->held_up > LOCK_ROUNDS ? holders_of_wanted_locks(warp) : 0;
    if (holders) {
      group = furthest_behind(warp, holders);
    } else if (warp->block->worker->job->lock_step) {
      return;
    } else if (warp->held_up <= FERRY_INDEPENDENT_ROUNDS) {
      warp->block->round.counts_down = true;
      return;
    }
  }
  complete(warp, group);
}

void ferry_fiber_arrive_named(struct ferry_fiber *fiber, uint32_t id, uint32_t threads, bool waits,
                              uint32_t votes) {
  struct ferry_warp *warp = fiber->warp;
  id %= FERRY_NAMED_BARRIERS;
  warp->requests[fiber->lane] =
      (struct ferry_lane_request){.operation = waits, .argument = id, .value = threads};
  warp->block->named_votes[id] += votes;
  warp->at_named |= fiber->lanes;
}

static const struct ferry_lane_request *named_leader(const struct ferry_warp *warp) {
  return &warp->requests[__builtin_ctzll(warp->at_named)];
}

static void leave_named(struct ferry_warp *warp) {
  warp->ready |= warp->at_named;
  warp->at_named = 0;
  warp->named_counted = false;
}

/* A warp arrives as a whole, and counts as full. */
static bool arrive_named(struct ferry_warp *warp) {
  struct ferry_block *block = warp->block;
  const struct ferry_lane_request *leader = named_leader(warp);
  uint32_t id = leader->argument;
  block->named_arrivals[id] += block->worker->job->warp_size;
  warp->named_counted = true;
  if (!leader->operation)
    leave_named(warp);
  if (block->named_arrivals[id] < leader->value)
    return false;
  block->named_arrivals[id] = 0;
  for (struct ferry_warp *other = block->warps; other < block->warps + block->warp_count; other++) {
    if (!other->named_counted || named_leader(other)->argument != id)
      continue;
    EACH_LANE (lane, other->at_named)
      other->fibers[lane]->state.votes = block->named_votes[id];
    leave_named(other);
  }
  block->named_votes[id] = 0;
  return true;
}

bool ferry_warp_resolve(struct ferry_warp *warp) {
  if (warp->at_named && (warp->at_named | warp->at_barrier) == warp->live && !warp->named_counted)
    return arrive_named(warp);
  resolve_masked(warp);
  if (!warp->ready && warp->converging)
    resolve_converging(warp);
  return false;
}

FERRY_END_UNSANITISED
