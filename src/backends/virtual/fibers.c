/* Runs the fibers of a block in turns.
 *
 * A fiber runs until it ends or must wait, and then switches straight to the next: first to the
 * other lanes of its warp, then to the following warps. It gets a stack only when it starts, and
 * one that ends hands its stack on. So a kernel that never waits runs as a plain loop. */
#include "backends/virtual/fibers.h"

#include "backends/virtual/clusters.h"
#include "support/alloc.h"

__thread struct ferry_thread_state *ferry_running;

FERRY_BEGIN_UNSANITISED

void ferry_thread_set_ids(struct ferry_thread_state *state, uint32_t number) {
  const uint32_t *size = state->block->size;
  if (number < size[0]) {
    state->id[0] = number;
    state->id[1] = state->id[2] = 0;
  } else if (size[2] == 1) {
    state->id[0] = number % size[0];
    state->id[1] = number / size[0];
    state->id[2] = 0;
  } else {
    state->id[0] = number % size[0];
    state->id[1] = number / size[0] % size[1];
    state->id[2] = number / size[0] / size[1];
  }
}

static void reset_fiber(struct ferry_fiber *fiber) {
  fiber->state.waits = fiber->state.in_call = fiber->state.split = fiber->state.depth = 0;
  fiber->state.polled = NULL;
  for (int i = 0; i < FERRY_HELD_LIMIT; i++)
    fiber->state.held[i] = NULL;
  fiber->pauses = 0;
}

/* Gives a fiber the warp's first ready thread, or the whole warp if it runs vector code. */
static void start_threads(struct ferry_fiber *fiber, struct ferry_warp *warp) {
  bool is_gang = warp->block->gang_entry != NULL;
  fiber->role = is_gang ? FERRY_RUNS_GANG : FERRY_RUNS_THREAD;
  ferry_fiber_take_lanes(fiber, warp, is_gang ? warp->ready : warp->ready & -warp->ready);
  warp->started |= fiber->lanes;
  warp->ready &= ~fiber->lanes;
  fiber->state.first_thread = warp->first_thread;
  ferry_thread_set_ids(&fiber->state, warp->first_thread + fiber->lane);
  reset_fiber(fiber);
}

/* A stack stays in use while any copy needs it. */
static void leave_stack(struct ferry_worker *worker, struct ferry_fiber *fiber) {
  fiber->lanes = 0;
  if (fiber->copies)
    return;
  fiber->next_free = worker->stacks->free;
  worker->stacks->free = fiber;
}

static uint64_t go_home(struct ferry_worker *worker, struct ferry_context *from) {
  ferry_running = NULL;
  return ferry_context_switch(from, &worker->home, 0);
}

static void run_threads(void);
static void run_blocks(void);

static struct ferry_fiber *take_fiber(struct ferry_block *block, void (*body)(void)) {
  struct ferry_stack_pool *pool = block->worker->stacks;
  struct ferry_fiber *fiber = pool->free;
  if (fiber) {
    pool->free = fiber->next_free;
  } else if (!(fiber = ferry_fiber_create(pool->size))) {
    block->worker->fault.kind = FERRY_FAULT_NO_MEMORY;
    return NULL;
  }
  fiber->state.block = &block->state;
  fiber->copied_end = fiber->state.stack + fiber->state.stack_size;
  ferry_context_init(&fiber->context, fiber->state.stack, fiber->state.stack_size, body);
  return fiber;
}

static bool release_barrier(struct ferry_block *block) {
  for (unsigned i = 0; i < block->warp_count; i++)
    if (block->warps[i].at_barrier != block->warps[i].live)
      return false;
  for (struct ferry_warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
    warp->ready = warp->at_barrier;
    warp->at_barrier = 0;
    EACH_LANE (lane, block->votes ? warp->ready : 0)
      warp->requests[lane].value = block->votes;
  }
  block->votes = 0;
  return true;
}

/* The next warp from `warp` on that has a ready lane, or null at the end of the round. */
static struct ferry_warp *find_ready_warp(struct ferry_warp *warp) {
  struct ferry_block *block = warp->block;
  struct ferry_warp *end = block->warps + block->warp_count;
  for (bool whole_pass = false;; whole_pass = true, warp = block->warps) {
    bool woke = false;
    for (; warp < end; warp++) {
      if (!warp->ready && warp->at_mask | warp->converging | warp->at_named)
        woke |= ferry_warp_resolve(warp);
      if (warp->ready)
        return warp;
    }
    if (!block->live_threads || block->polls)
      return NULL;
    if (release_barrier(block) || !whole_pass || woke)
      continue;
    if (!block->cluster && ferry_cluster_pass_barrier(block, 1))
      continue;
    /* Only the cluster can tell whether its other blocks will let this one go on. */
    if (!block->cluster)
      block->worker->fault.kind = FERRY_FAULT_DEADLOCK;
    return NULL;
  }
}

static bool next_has_started(const struct ferry_warp *warp) {
  return warp->ready & -warp->ready & warp->started;
}

/* Null if there is no stack for it. */
static struct ferry_fiber *take_ready_fiber(struct ferry_warp *warp) {
  if (next_has_started(warp)) {
    struct ferry_fiber *fiber = warp->fibers[__builtin_ctzll(warp->ready)];
    warp->ready &= ~fiber->lanes;
    return fiber;
  }
  struct ferry_fiber *fiber = take_fiber(warp->block, run_threads);
  if (fiber)
    start_threads(fiber, warp);
  return fiber;
}

/* Switches to a ready fiber of `warp`, or home if that is null. */
static uint64_t switch_to_warp(struct ferry_block *block, struct ferry_context *from,
                               struct ferry_warp *warp) {
  struct ferry_fiber *next = warp ? take_ready_fiber(warp) : NULL;
  if (!next)
    return go_home(block->worker, from);
  if (&next->context == from)
    return warp->requests[next->lane].value;
  if (!next->original)
    return ferry_fiber_switch(from, next);
  /* A copy may need the very stack that this runs on. */
  block->worker->to_restore = next;
  return go_home(block->worker, from);
}

uint64_t ferry_fiber_pass_on(struct ferry_fiber *fiber) {
  return switch_to_warp(ferry_block_of(fiber), &fiber->context, find_ready_warp(fiber->warp));
}

void ferry_block_note_wait(struct ferry_block *block, uint32_t waits) {
  block->is_idle = waits & FERRY_WAIT_IDLE && waits & FERRY_WAIT_AGAIN;
  block->round.advances |= !block->is_idle;
  block->round.works |= !block->is_idle && !(waits & FERRY_WAIT_SLEEPS);
  block->round.orders |= (waits & FERRY_WAIT_ORDERED) != 0;
}

void ferry_fiber_give_way(struct ferry_fiber *fiber) {
  ferry_block_of(fiber)->polls = true;
  fiber->warp->polling |= fiber->lanes;
  ferry_fiber_pass_on(fiber);
}

/* Returns the warp that goes on. */
static struct ferry_warp *end_threads(struct ferry_fiber *fiber) {
  struct ferry_warp *warp = fiber->warp;
  struct ferry_block *block = warp->block;
  ferry_fiber_drop_lanes(fiber, fiber->lanes);
  if (block->joining && block->live_threads == 1) {
    block->joining = false;
    warp = block->warps;
    warp->live = warp->ready = 1;
  }
  return warp->ready ? warp : find_ready_warp(warp);
}

static _Noreturn void retire(struct ferry_fiber *fiber, struct ferry_warp *next) {
  struct ferry_block *block = ferry_block_of(fiber);
  struct ferry_context unused;
  leave_stack(block->worker, fiber);
  switch_to_warp(block, &unused, next);
  __builtin_unreachable();
}

_Noreturn void ferry_fiber_end(struct ferry_fiber *fiber) { retire(fiber, end_threads(fiber)); }

static void run_threads(void) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  struct ferry_block *block = ferry_block_of(fiber);
  const struct ferry_job *job = block->worker->job;
  ferry_entry *entry = block->gang_entry ?: job->entry;
  for (;;) {
    entry(job->arguments);
    struct ferry_warp *warp = end_threads(fiber);
    if (!warp || next_has_started(warp) || fiber->copies)
      retire(fiber, warp);
    start_threads(fiber, warp);
  }
}

static void run_blocks(void) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  struct ferry_block *block = ferry_block_of(fiber);
  struct ferry_worker *worker = block->worker;
  ferry_entry *entry = worker->job->entry;
  const void *arguments = worker->job->arguments;
  do {
    entry(arguments);
    block->round.ends = true;
  } while (ferry_worker_next_block(worker, block->state.id));
  ferry_fiber_drop_lanes(fiber, fiber->lanes);
  retire(fiber, NULL);
}

struct ferry_fiber *ferry_fiber_fork(struct ferry_fiber *fiber) {
  struct ferry_worker *worker = ferry_block_of(fiber)->worker;
  worker->to_copy = fiber;
  go_home(worker, &fiber->context);
  struct ferry_fiber *copy = worker->new_copy;
  worker->new_copy = NULL;
  return copy;
}

static struct ferry_warp *add_warp(struct ferry_block *block, uint32_t first_thread,
                                   uint64_t lanes) {
  struct ferry_warp *warp = &block->warps[block->warp_count++];
  warp->live = warp->ready = lanes;
  warp->started = warp->at_barrier = warp->at_named = warp->at_mask = 0;
  warp->converging = warp->polling = warp->at_cluster = warp->cluster_arrived = 0;
  warp->block = block;
  warp->first_thread = first_thread;
  warp->held_up = 0;
  warp->named_counted = false;
  block->live_threads += __builtin_popcountll(lanes);
  return warp;
}

void ferry_block_add_warps(struct ferry_block *block, bool ready) {
  const struct ferry_job *job = block->worker->job;
  block->votes = 0;
  for (unsigned i = 0; i < FERRY_NAMED_BARRIERS; i++)
    block->named_arrivals[i] = block->named_votes[i] = 0;
  for (uint32_t first = 0; first < job->threads; first += job->warp_size) {
    uint32_t lanes = FERRY_MIN(job->threads - first, job->warp_size);
    add_warp(block, first, ready ? UINT64_MAX >> (64 - lanes) : 0);
  }
}

/* The fiber that runs whole blocks is scheduled as the one lane of a warp before all others. */
void ferry_block_start(struct ferry_block *block) {
  block->live_threads = block->warp_count = 0;
  block->gang_entry = NULL;
  block->joining = block->is_idle = block->polls = false;
  if (!block->worker->job->whole_blocks) {
    ferry_block_add_warps(block, true);
    return;
  }
  struct ferry_fiber *fiber = take_fiber(block, run_blocks);
  if (!fiber)
    return;
  fiber->role = FERRY_RUNS_BLOCKS;
  reset_fiber(fiber);
  ferry_fiber_take_lanes(fiber, add_warp(block, 0, 1), 1);
  fiber->warp->started = 1;
}

/* Does what a fiber came home for, and returns the one that goes on, if any. */
static struct ferry_fiber *run_errand(struct ferry_worker *worker) {
  struct ferry_fiber *to_copy = worker->to_copy, *to_restore = worker->to_restore, *next = NULL;
  worker->to_copy = worker->to_restore = NULL;
  if (to_copy && (worker->new_copy = ferry_copy_make(to_copy)))
    next = to_copy;
  if (to_restore)
    next = ferry_copy_restore(to_restore);
  if (!next && (to_copy || to_restore))
    worker->fault.kind = FERRY_FAULT_NO_MEMORY;
  return next;
}

void ferry_block_resume(struct ferry_block *block) {
  struct ferry_worker *worker = block->worker;
  uint32_t live_threads = block->live_threads;
  /* Threads that poll may be waiting for those at the barrier. */
  if (block->polls && !block->cluster)
    ferry_cluster_pass_barrier(block, 1);
  block->polls = false;
  block->round = (struct ferry_round){0};
  for (unsigned i = 0; i < block->warp_count; i++) {
    block->warps[i].ready |= block->warps[i].polling;
    block->warps[i].polling = 0;
  }
  struct ferry_warp *warp = live_threads ? find_ready_warp(block->warps) : NULL;
  struct ferry_fiber *next = warp ? take_ready_fiber(warp) : NULL;
  if (next && next->original) {
    worker->to_restore = next;
    next = run_errand(worker);
  }
  for (; next; next = run_errand(worker))
    ferry_fiber_switch(&worker->home, next);
  block->round.ends |= !block->live_threads;
  if (block->round.ends || block->live_threads != live_threads)
    block->round.advances = block->round.works = true;
}

static void abandon_fiber(struct ferry_worker *worker, struct ferry_fiber *fiber) {
  struct ferry_fiber *original = fiber->original;
  if (!original) {
    leave_stack(worker, fiber);
    return;
  }
  free(fiber);
  original->copies--;
  if (!original->lanes)
    leave_stack(worker, original);
}

void ferry_block_abandon(struct ferry_block *block) {
  if (block->joining)
    block->warps[0].live = 1;
  for (struct ferry_warp *warp = block->warps; warp < block->warps + block->warp_count; warp++)
    for (uint64_t left = warp->live & warp->started; left;) {
      struct ferry_fiber *fiber = warp->fibers[__builtin_ctzll(left)];
      left &= ~fiber->lanes;
      abandon_fiber(block->worker, fiber);
    }
}

_Noreturn void ferry_fiber_fault(struct ferry_fault fault) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  struct ferry_block *block = ferry_block_of(fiber);
  fault.thread_known |= fiber->role == FERRY_RUNS_THREAD || fiber->state.in_call;
  fault.stack_size = block->worker->stacks->size;
  for (int axis = 0; axis < 3; axis++)
    fault.thread[axis] = fiber->state.id[axis];
  block->worker->fault = fault;
  go_home(block->worker, &fiber->context);
  __builtin_unreachable();
}

FERRY_END_UNSANITISED
