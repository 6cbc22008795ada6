/* Runs the threads of a block in turns, and gives device code its services.
 *
 * A thread runs until it ends or must wait, and then switches straight to the next: first to the
 * other lanes of its warp, then to the following warps. It gets a stack only when it starts, and
 * one that ends hands its stack on. So a kernel that never waits runs as a plain loop. */
#include "backends/virtual/worker.h"
#include "support/clock.h"

__thread struct ferry_thread_state *ferry_running;

/* How many atomic or volatile reads a thread makes before it gives way. */
enum { PATIENCE = 64 };

#pragma clang attribute push(__attribute__((disable_sanitizer_instrumentation)),                   \
                             apply_to = function)
#pragma clang attribute push(__attribute__((no_sanitize("undefined"))), apply_to = function)

static uint64_t bit_of(const struct ferry_fiber *fiber) { return (uint64_t)1 << fiber->lane; }

static void set_ids(struct ferry_thread_state *state, uint32_t number) {
  const uint32_t *size = state->block->size;
  if (number < size[0]) {
    state->id[0] = number;
    state->id[1] = state->id[2] = 0;
  } else {
    state->id[0] = number % size[0];
    state->id[1] = number / size[0] % size[1];
    state->id[2] = number / size[0] / size[1];
  }
}

static void reset_thread(struct ferry_fiber *fiber) {
  fiber->state.patience = PATIENCE;
  fiber->state.polled = NULL;
  for (int i = 0; i < FERRY_HELD_LIMIT; i++)
    fiber->state.held[i] = NULL;
  fiber->state.depth = 0;
}

static void give_thread(struct ferry_fiber *fiber, struct ferry_warp *warp, unsigned lane) {
  fiber->warp = warp;
  fiber->lane = lane;
  warp->lanes[lane] = fiber;
  warp->started |= bit_of(fiber);
  set_ids(&fiber->state, warp->first_thread + lane);
  reset_thread(fiber);
}

static void release_stack(struct ferry_worker *worker, struct ferry_fiber *fiber) {
  fiber->next_free = worker->stacks->free;
  worker->stacks->free = fiber;
}

static uint64_t go_home(struct ferry_worker *worker, struct ferry_context *from) {
  ferry_running = NULL;
  return ferry_context_switch(from, &worker->home, 0);
}

static uint64_t go_to(struct ferry_fiber *next, struct ferry_context *from) {
  ferry_running = &next->state;
  return ferry_context_switch(from, &next->context, next->value);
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
      warp->lanes[lane]->value = block->votes;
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
    if (!release_barrier(block) && whole_pass && !woke) {
      block->worker->fault.kind = FERRY_FAULT_DEADLOCK;
      return NULL;
    }
  }
}

static unsigned take_ready_lane(struct ferry_warp *warp) {
  unsigned lane = __builtin_ctzll(warp->ready);
  warp->ready &= warp->ready - 1;
  return lane;
}

/* Null if there is no stack for it. */
static struct ferry_fiber *take_ready_fiber(struct ferry_warp *warp) {
  unsigned lane = take_ready_lane(warp);
  if (warp->started >> lane & 1)
    return warp->lanes[lane];
  struct ferry_fiber *fiber = take_fiber(warp->block, run_threads);
  if (fiber)
    give_thread(fiber, warp, lane);
  return fiber;
}

/* Switches to a ready lane of `warp`, or home if that is null. */
static uint64_t switch_to_warp(struct ferry_block *block, struct ferry_context *from,
                               struct ferry_warp *warp) {
  struct ferry_fiber *next = warp ? take_ready_fiber(warp) : NULL;
  if (!next)
    return go_home(block->worker, from);
  return &next->context == from ? next->value : go_to(next, from);
}

__attribute__((noinline)) static uint64_t pass_on_slowly(struct ferry_fiber *fiber) {
  return switch_to_warp(ferry_block_of(fiber), &fiber->context, find_ready_warp(fiber->warp));
}

/* Returns the fiber's `value` when it has been made ready again. */
__attribute__((always_inline)) static inline uint64_t pass_on(struct ferry_fiber *fiber) {
  struct ferry_warp *warp = fiber->warp;
  if (!(warp->ready & -warp->ready & warp->started))
    return pass_on_slowly(fiber);
  struct ferry_fiber *next = warp->lanes[take_ready_lane(warp)];
  /* A block's stacks do not all fit in the cache, nor in the TLB. */
  uint64_t later = warp->ready & warp->started;
  if (later)
    ferry_context_prefetch(&warp->lanes[__builtin_ctzll(later)]->context);
  return go_to(next, &fiber->context);
}

/* Returns the warp that goes on. */
static struct ferry_warp *end_thread(struct ferry_fiber *fiber) {
  struct ferry_warp *warp = fiber->warp;
  warp->live &= ~bit_of(fiber);
  warp->block->live_threads--;
  return warp->ready ? warp : find_ready_warp(warp);
}

static _Noreturn void retire(struct ferry_fiber *fiber, struct ferry_warp *next) {
  struct ferry_block *block = ferry_block_of(fiber);
  struct ferry_context unused;
  release_stack(block->worker, fiber);
  switch_to_warp(block, &unused, next);
  __builtin_unreachable();
}

static void run_threads(void) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  struct ferry_block *block = ferry_block_of(fiber);
  const struct ferry_job *job = block->worker->job;
  for (;;) {
    job->entry(job->arguments);
    struct ferry_warp *warp = end_thread(fiber);
    if (!warp || warp->ready & -warp->ready & warp->started)
      retire(fiber, warp);
    give_thread(fiber, warp, take_ready_lane(warp));
  }
}

static void run_blocks(void) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  struct ferry_block *block = ferry_block_of(fiber);
  struct ferry_worker *worker = block->worker;
  ferry_entry *entry = worker->job->entry;
  const void *arguments = worker->job->arguments;
  do {
    fiber->called_out = false;
    entry(arguments);
  } while (ferry_worker_next_block(worker, block->state.id));
  block->live_threads = 0;
  retire(fiber, NULL);
}

void ferry_block_start(struct ferry_block *block) {
  const struct ferry_job *job = block->worker->job;
  block->live_threads = job->threads;
  block->votes = block->warp_count = 0;
  if (job->whole_blocks) {
    block->warps[0].lanes[0] = NULL;
    return;
  }
  for (unsigned i = 0; i < FERRY_NAMED_BARRIERS; i++)
    block->named_arrivals[i] = block->named_votes[i] = 0;
  for (uint32_t first = 0; first < job->threads; first += job->warp_size) {
    struct ferry_warp *warp = &block->warps[block->warp_count++];
    uint32_t lanes = job->threads - first < job->warp_size ? job->threads - first : job->warp_size;
    warp->live = warp->ready = UINT64_MAX >> (64 - lanes);
    warp->started = warp->at_barrier = warp->at_named = warp->at_mask = 0;
    warp->converging = warp->polling = 0;
    warp->block = block;
    warp->first_thread = first;
    warp->held_up = 0;
    warp->named_counted = false;
  }
}

/* Whole blocks run on one fiber, which is kept as if it were the first lane. */
static void resume_whole_blocks(struct ferry_block *block) {
  struct ferry_fiber **fiber = &block->warps[0].lanes[0];
  if (!*fiber) {
    if (!(*fiber = take_fiber(block, run_blocks)))
      return;
    (*fiber)->warp = NULL;
    reset_thread(*fiber);
  }
  go_to(*fiber, &block->worker->home);
}

void ferry_block_resume(struct ferry_block *block) {
  block->polls = block->works = false;
  if (!block->warp_count) {
    resume_whole_blocks(block);
    return;
  }
  for (unsigned i = 0; i < block->warp_count; i++) {
    block->warps[i].ready |= block->warps[i].polling;
    block->warps[i].polling = 0;
  }
  struct ferry_warp *warp = find_ready_warp(block->warps);
  struct ferry_fiber *first = warp ? take_ready_fiber(warp) : NULL;
  if (first)
    go_to(first, &block->worker->home);
}

void ferry_block_abandon(struct ferry_block *block) {
  if (!block->warp_count && block->warps[0].lanes[0])
    release_stack(block->worker, block->warps[0].lanes[0]);
  for (struct ferry_warp *warp = block->warps; warp < block->warps + block->warp_count; warp++)
    EACH_LANE (lane, warp->live & warp->started)
      release_stack(block->worker, warp->lanes[lane]);
}

_Noreturn void ferry_fiber_fault(struct ferry_fault fault) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  struct ferry_worker *worker = ferry_block_of(fiber)->worker;
  fault.thread_known |= fiber->warp != NULL;
  fault.called_out = !fiber->warp && fiber->called_out;
  fault.stack_size = worker->stacks->size;
  for (int axis = 0; axis < 3; axis++)
    fault.thread[axis] = fiber->state.id[axis];
  worker->fault = fault;
  go_home(worker, &fiber->context);
  __builtin_unreachable();
}

/* The services. A fiber that runs whole blocks calls out for one thread at a time, and that thread
 * finds itself alone in its warp. */

static uint64_t barrier(uint32_t vote) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  if (vote)
    ferry_block_of(fiber)->votes++;
  fiber->value = 0;
  fiber->warp->at_barrier |= bit_of(fiber);
  return pass_on(fiber);
}

static void barrier_named(uint32_t id, uint32_t threads, uint32_t arrival) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  fiber->argument = id % FERRY_NAMED_BARRIERS;
  fiber->value = threads;
  fiber->operation = arrival & FERRY_ARRIVAL_WAITS;
  ferry_block_of(fiber)->named_votes[fiber->argument] += (arrival & FERRY_ARRIVAL_VOTES) != 0;
  fiber->warp->at_named |= bit_of(fiber);
  pass_on(fiber);
}

__attribute__((always_inline)) static inline uint64_t meet(struct ferry_fiber *fiber,
                                                           enum ferry_warp_operation operation,
                                                           uint64_t mask, uint64_t value,
                                                           uint32_t argument) {
  fiber->operation = operation;
  fiber->argument = argument;
  fiber->mask = mask;
  fiber->value = value;
  *(mask ? &fiber->warp->at_mask : &fiber->warp->converging) |= bit_of(fiber);
  return pass_on(fiber);
}

static bool is_alone(const struct ferry_fiber *fiber) {
  return !fiber->warp || fiber->warp->live == bit_of(fiber);
}

static void warp_sync(uint64_t mask) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  if (!is_alone(fiber))
    meet(fiber, FERRY_WARP_SYNC, mask, 0, 0);
}

static uint64_t ballot(uint64_t mask, uint32_t vote) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  uint64_t own = vote ? bit_of(fiber) : 0;
  return is_alone(fiber) ? own : meet(fiber, FERRY_WARP_BALLOT, mask, own, 0);
}

static uint64_t shuffle(uint64_t mask, uint32_t value, uint32_t lane) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  if (is_alone(fiber))
    return lane == fiber->lane ? value : 0;
  return meet(fiber, FERRY_WARP_SHUFFLE, mask, value, lane);
}

static uint64_t match(uint64_t mask, uint64_t value) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  return is_alone(fiber) ? bit_of(fiber) : meet(fiber, FERRY_WARP_MATCH, mask, value, 0);
}

static uint64_t reduce(uint64_t mask, uint32_t value, uint32_t reduction) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  return is_alone(fiber) ? value : meet(fiber, FERRY_WARP_REDUCE, mask, value, reduction);
}

static void give_way(struct ferry_fiber *fiber) {
  struct ferry_block *block = ferry_block_of(fiber);
  fiber->state.patience = PATIENCE;
  block->polls = true;
  if (!fiber->warp) {
    go_home(block->worker, &fiber->context);
    return;
  }
  fiber->warp->polling |= bit_of(fiber);
  pass_on(fiber);
}

static void poll(void) {
  ferry_block_of(ferry_running_fiber())->works = true;
  give_way(ferry_running_fiber());
}

static void sleep(void) {
  ferry_block_of(ferry_running_fiber())->worker->sleeps = true;
  give_way(ferry_running_fiber());
}

static void exit_thread(void) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  if (fiber->warp)
    retire(fiber, end_thread(fiber));
  /* Code for whole blocks gets here only from libc's exit, as the program ends. */
  for (;;)
    sleep();
}

static void set_thread(uint32_t number) {
  struct ferry_fiber *fiber = ferry_running_fiber();
  set_ids(&fiber->state, number);
  fiber->lane = number & (ferry_block_of(fiber)->worker->job->warp_size - 1);
  fiber->called_out = true;
}

static void trap(uint32_t number) {
  set_ids(ferry_running, number & ~FERRY_TRAP_NO_CALLEE);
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
  };
}

#pragma clang attribute pop
#pragma clang attribute pop
