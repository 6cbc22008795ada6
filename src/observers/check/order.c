/* Vector clocks with an entry for each thread would be far too large for a GPU, and most order
 * comes from barriers anyway. So a block keeps the time of its last barrier, and a thread the time
 * at which it last met each lane of its warp.
 *
 * Order through memory needs a fence and then an atomic write on one side, and an atomic read on
 * the other. Atomic variables are spread over a few slots, and clocks have an entry for each slot.
 * A block logs its releases, with the accesses that each covers; an access happens before a thread
 * whose clock has reached a release that covers it. Variables that share a slot act as one. That
 * can hide a race, but never makes one up. */
#include "observers/check/order.h"

/* Past this many in a launch, a thread that has acquired anything is taken to know everything. */
enum { RELEASE_LIMIT = 1 << 21 };

static void join(struct clock *into, const struct clock *from) {
  for (size_t i = 0; i < SYNC_SLOTS; i++)
    into->seen[i] = FERRY_MAX(into->seen[i], from->seen[i]);
}

static void learn(struct thread *thread, const struct clock *clock) {
  if (!thread->clock)
    thread->clock = ferry_alloc(1, sizeof *thread->clock);
  if (thread->has_clock)
    join(thread->clock, clock);
  else
    *thread->clock = *clock;
  thread->has_clock = true;
}

static bool covers(const struct release *release, enum scope scope, uint32_t warp_size,
                   uint32_t thread, epoch time) {
  const struct view *view = &release->views[scope];
  return time < (thread == release->thread                ? view->own
                 : (thread ^ release->thread) < warp_size ? FERRY_MAX(view->warp, view->block)
                                                          : view->block);
}

static bool has_acquired(const struct thread *thread, const struct block_record *record,
                         uint32_t other, epoch time) {
  const struct launch *launch = thread->block->launch;
  if (launch->release_count >= RELEASE_LIMIT)
    return true;
  uint32_t first = 0;
  for (uint32_t end = record->count; first < end;) {
    uint32_t middle = (first + end) / 2;
    if (record->releases[middle].time <= time)
      first = middle + 1;
    else
      end = middle;
  }
  enum scope scope = record == thread->block->record ? BLOCK_SCOPE : DEVICE_SCOPE;
  for (uint32_t i = first; i < record->count; i++) {
    const struct release *release = &record->releases[i];
    if (thread->clock->seen[release->slot] >= release->serial &&
        covers(release, scope, launch->warp_size, other, time))
      return true;
  }
  return false;
}

bool ferry_order_knows(const struct thread *thread, uint32_t other, epoch time) {
  const struct block *block = thread->block;
  const struct block_record *record =
      time >= block->resume_time ? block->record : ferry_block_at(time);
  if (record->launch != block->launch)
    return true;
  if (record == block->record && ferry_order_met(thread, other, time))
    return true;
  return thread->has_clock && has_acquired(thread, record, other, time);
}

static void widen_views(struct thread *thread, enum scope scope) {
  struct view view = {ferry_checker.now, thread->warp_time, thread->block->barrier_time};
  for (uint32_t lane = 0; thread->has_lane_times && lane < WARP_LIMIT; lane++)
    view.warp = FERRY_MAX(view.warp, thread->lane_times[lane]);
  for (; scope < SCOPE_COUNT; scope++)
    thread->views[scope] = view;
}

void ferry_order_fence(struct thread *thread, enum scope scope) {
  thread->fenced[scope] = thread->block->launch->has_fences = true;
  epoch last = thread->views[scope].own;
  bool has_met =
      thread->has_lane_times || last < FERRY_MAX(thread->warp_time, thread->block->barrier_time);
  if (thread->accessed || has_met || !last || last < thread->views[BLOCK_SCOPE].own) {
    ferry_checker.now++;
    widen_views(thread, scope);
  }
  thread->accessed = false;
}

/* What one of the threads knew, all know. And what one had fenced, any of them may now release. */
static void share(struct thread **threads, size_t count, bool clears_fences) {
  if (!threads[0]->block->launch->has_fences)
    return;
  struct clock clock;
  bool has_clock = false, fenced[SCOPE_COUNT] = {false};
  for (size_t i = 0; i < count; i++) {
    if (threads[i]->has_clock && has_clock)
      join(&clock, threads[i]->clock);
    else if (threads[i]->has_clock)
      clock = *threads[i]->clock;
    has_clock |= threads[i]->has_clock;
    for (enum scope scope = 0; scope < SCOPE_COUNT; scope++)
      fenced[scope] |= threads[i]->fenced[scope];
  }
  for (size_t i = 0; i < count; i++) {
    struct thread *thread = threads[i];

    if (has_clock)
      learn(thread, &clock);
    if (fenced[DEVICE_SCOPE] || fenced[BLOCK_SCOPE])
      widen_views(thread, fenced[DEVICE_SCOPE] ? DEVICE_SCOPE : BLOCK_SCOPE);
    if (clears_fences)
      memset(thread->fenced, 0, sizeof thread->fenced);
  }
}

void ferry_order_barrier(struct thread **threads, size_t count) {
  threads[0]->block->barrier_time = ++ferry_checker.now;
  share(threads, count, true);
}

static void meet_lanes(struct thread **threads, size_t count) {
  uint32_t warp_size = threads[0]->block->launch->warp_size;
  epoch times[WARP_LIMIT] = {0}, warp_time = 0;
  for (size_t i = 0; i < count; i++) {
    for (uint32_t lane = 0; threads[i]->has_lane_times && lane < warp_size; lane++)
      times[lane] = FERRY_MAX(times[lane], threads[i]->lane_times[lane]);
    times[threads[i]->index & (warp_size - 1)] = ferry_checker.now;
    warp_time = FERRY_MAX(warp_time, threads[i]->warp_time);
  }
  for (size_t i = 0; i < count; i++) {
    if (!threads[i]->lane_times)
      threads[i]->lane_times = ferry_alloc(1, sizeof times);
    memcpy(threads[i]->lane_times, times, sizeof times);
    threads[i]->has_lane_times = true;
    threads[i]->warp_time = warp_time;
  }
}

void ferry_order_warp(struct thread **threads, size_t count, bool whole) {
  ferry_checker.now++;
  for (size_t i = 0; whole && i < count; i++) {
    threads[i]->warp_time = ferry_checker.now;
    threads[i]->has_lane_times = false;
  }
  if (!whole)
    meet_lanes(threads, count);
  share(threads, count, false);
}

void ferry_order_acquire(struct thread *thread, unsigned slot) {
  const struct clock *clock = &thread->block->launch->slots[slot];
  if (clock->seen[slot] && !(thread->has_clock && thread->clock->seen[slot] == clock->seen[slot]))
    learn(thread, clock);
}

static bool repeats(const struct block_record *record, const struct release *release) {
  const struct release *last = record->count ? &record->releases[record->count - 1] : NULL;
  return last && last->thread == release->thread && last->slot == release->slot &&
         memcmp(last->views, release->views, sizeof last->views) == 0;
}

void ferry_order_release(struct thread *thread, unsigned slot) {
  if (!thread->views[BLOCK_SCOPE].own)
    return;
  struct launch *launch = thread->block->launch;
  struct block_record *record = thread->block->record;
  struct clock *clock = &launch->slots[slot];
  if (thread->has_clock)
    join(clock, thread->clock);
  if (launch->release_count >= RELEASE_LIMIT) {
    clock->seen[slot] = RELEASE_LIMIT;
    return;
  }
  struct release release = {.time = ferry_checker.now,
                            .views = {thread->views[DEVICE_SCOPE], thread->views[BLOCK_SCOPE]},
                            .serial = clock->seen[slot] = ++launch->release_count,
                            .thread = thread->index,
                            .slot = slot};
  if (repeats(record, &release))
    return;
  size_t capacity = record->capacity;
  record->releases = ferry_grow(record->releases, &capacity, record->count + 1, sizeof release);
  record->capacity = capacity;
  record->releases[record->count++] = release;
}
