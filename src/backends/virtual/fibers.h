/* What the scheduler's files share: fibers.c, services.c, gangs.c, copies.c and warps.c. All of it
 * runs on the stacks of fibers, where sanitizers must not look. */
#pragma once

#include "backends/virtual/worker.h"

#define EACH_LANE(lane, set)                                                                       \
  for (uint64_t lane##_left = (set), lane;                                                         \
       lane##_left && (lane = __builtin_ctzll(lane##_left), 1); lane##_left &= lane##_left - 1)

#define FERRY_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define FERRY_FOR_FUNCTIONS(what)                                                                  \
  FERRY_PRAGMA(clang attribute push(__attribute__((what)), apply_to = function))
#define FERRY_BEGIN_UNSANITISED                                                                    \
  FERRY_FOR_FUNCTIONS(disable_sanitizer_instrumentation)                                           \
  FERRY_FOR_FUNCTIONS(no_sanitize("undefined"))
#define FERRY_END_UNSANITISED _Pragma("clang attribute pop") _Pragma("clang attribute pop")

FERRY_BEGIN_UNSANITISED

/* fibers.c */
void ferry_thread_set_ids(struct ferry_thread_state *state, uint32_t number);
/* Makes the block's warps, after any that it has. `ready` says whether their threads are still to
 * be started, or will be handed over by the fiber that runs the whole block. */
void ferry_block_add_warps(struct ferry_block *block, bool ready);
/* Switches to the next fiber that can run. Returns the value of this one's first lane when it has
 * been made ready again. */
uint64_t ferry_fiber_pass_on(struct ferry_fiber *fiber);
/* Lets all others have a turn. */
void ferry_fiber_give_way(struct ferry_fiber *fiber);
/* `waits` has the bits of enum ferry_wait. */
void ferry_block_note_wait(struct ferry_block *block, uint32_t waits);
/* Ends the running fiber's threads. */
_Noreturn void ferry_fiber_end(struct ferry_fiber *fiber);
/* Forks the running fiber. It returns the copy, which owns no lane yet. When the copy is resumed,
 * it returns null there. */
struct ferry_fiber *ferry_fiber_fork(struct ferry_fiber *fiber);

/* A gang's lanes are mostly one run, which this fills without a test for each. */
static inline void ferry_fiber_point_lanes_to(struct ferry_fiber *fiber) {
  struct ferry_fiber **fibers = fiber->warp->fibers;
  for (uint64_t left = fiber->lanes; left;) {
    uint64_t past_run = left + (left & -left);
    unsigned end = past_run ? __builtin_ctzll(past_run) : FERRY_LANE_LIMIT;
    for (unsigned lane = __builtin_ctzll(left); lane < end; lane++)
      fibers[lane] = fiber;
    left &= past_run;
  }
}

static inline void ferry_fiber_take_lanes(struct ferry_fiber *fiber, struct ferry_warp *warp,
                                          uint64_t lanes) {
  fiber->warp = warp;
  fiber->lanes = lanes;
  fiber->lane = __builtin_ctzll(lanes);
  ferry_fiber_point_lanes_to(fiber);
}

/* Takes lanes whose threads have ended from a fiber. */
static inline void ferry_fiber_drop_lanes(struct ferry_fiber *fiber, uint64_t lanes) {
  fiber->lanes &= ~lanes;
  fiber->warp->live &= ~lanes;
  ferry_block_of(fiber)->live_threads -= __builtin_popcountll(lanes);
}

static inline uint64_t ferry_fiber_switch(struct ferry_context *from, struct ferry_fiber *next) {
  ferry_running = &next->state;
  return ferry_context_switch(from, &next->context, next->warp->requests[next->lane].value);
}

/* copies.c. These run on the host thread's own stack, and give null when memory runs out. */
struct ferry_fiber *ferry_copy_make(struct ferry_fiber *fiber);
/* Puts a copy back on its stack, and returns the fiber that it is then. */
struct ferry_fiber *ferry_copy_restore(struct ferry_fiber *copy);

/* gangs.c */
struct ferry_gang_services ferry_gang_services(void);

/* warps.c */
/* Where lanes are scheduled independently: the rounds that they wait for one that polls. */
enum { FERRY_INDEPENDENT_ROUNDS = 1024 };
void ferry_fiber_arrive_named(struct ferry_fiber *fiber, uint32_t id, uint32_t threads, bool waits,
                              uint32_t votes);
/* For a warp that has no ready lane: completes the operations that can complete. Returns
 * whether that made lanes of another warp ready. */
bool ferry_warp_resolve(struct ferry_warp *warp);

FERRY_END_UNSANITISED
