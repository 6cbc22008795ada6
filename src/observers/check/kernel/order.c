/* Vector clocks with an entry for each thread would be far too large for a GPU, and most order
 * comes from barriers anyway. So a block keeps the time of its last barrier, and a thread the time
 * at which it last met each lane of its warp.
 *
 * Order through memory is as in the memory models of PTX and AMDGPU. One side needs a release fence
 * and then an atomic write. The other needs an atomic read of that variable and then an acquire
 * fence. Between blocks, both fences must have the device's scope. A block logs its releases, with
 * the accesses that each covers. An access happens before a thread whose clock has reached a
 * release that covers it. */
#include "observers/check/kernel/order.h"

#include "observers/check/kernel/clusters.h"

/* Past this many, no more releases are logged, and a thread that has heard of any knows everything.
 */
enum { RELEASE_LIMIT = 1 << 21 };

struct variable {
  uint32_t number;
  struct clock *clock; /* what a thread hears by reading it */
};

static struct ferry_table *table_for(const struct thread *thread, uintptr_t address) {
  struct block *block = thread->block;
  struct runner *runner = block->runner;
  struct block *owner = address < NAMED_BARRIERS ? block : ferry_owner_of(block, address);
  return owner ? &owner->atomics : &runner->atomics;
}

static struct variable *find_variable(const struct thread *thread, uintptr_t address) {
  const struct ferry_table *table = table_for(thread, address);
  return table->count ? ferry_table_get(table, &address, sizeof address) : NULL;
}

void ferry_order_forget(struct ferry_table *atomics) {
  for (size_t i = 0; i < atomics->capacity; i++)
    if (atomics->slots[i].key) {
      struct variable *variable = atomics->slots[i].value;
      ferry_clock_drop(&variable->clock);
      free(variable);
    }
  ferry_table_free(atomics);
}

static bool covers(const struct release *release, enum scope scope, uint32_t warp_size,
                   uint32_t thread, epoch time) {
  const struct view *view = &release->views[scope];
  if (thread == release->thread)
    return time < view->own;
  bool same_warp = (thread ^ release->thread) < warp_size;
  return time < view->block || (same_warp && time < view->warp);
}

/* The first of the block's releases that came after `time`. */
static size_t first_after(const struct block_record *record, epoch time) {
  size_t first = 0;
  for (size_t end = record->releases.count; first < end;) {
    size_t middle = (first + end) / 2;
    if (record->releases.items[middle].time <= time)
      first = middle + 1;
    else
      end = middle;
  }
  return first;
}

static bool is_ordered(const struct thread *thread, uint32_t other, epoch time,
                       bool needs_acquire) {
  const struct block *block = thread->block;
  bool same_block = ferry_block_ran_at(block, time);
  if (same_block && ferry_order_met(thread, other, time))
    return true;
  if (!thread->clock)
    return false;
  if (block->runner->kept_releases >= RELEASE_LIMIT)
    return true;
  const struct block_record *record =
      same_block ? block->record : ferry_block_at(block->runner, time);
  enum scope scope = same_block ? BLOCK_SCOPE : DEVICE_SCOPE;
  enum knowledge level = HEARD;
  if (needs_acquire)
    level = same_block ? ACQUIRED_FOR_BLOCK : ACQUIRED_FOR_DEVICE;
  /* A release that reaches only the block goes further with a later fence for the device. */
  epoch passed_on_at = UINT64_MAX;
  for (size_t i = first_after(record, time); i < record->releases.count; i++) {
    const struct release *release = &record->releases.items[i];
    bool reaches = covers(release, scope, block->warp_size, other, time) ||
                   release->views[DEVICE_SCOPE].own > passed_on_at;
    if (reaches && ferry_clock_read(thread->clock, release->variable, level) >= release->serial)
      return true;
    if (!same_block && release->time < passed_on_at &&
        covers(release, BLOCK_SCOPE, block->warp_size, other, time) &&
        ferry_clock_read(thread->clock, release->variable, HEARD) >= release->serial)
      passed_on_at = release->time;
  }
  return false;
}

bool ferry_order_knows(const struct thread *thread, uint32_t other, epoch time) {
  return is_ordered(thread, other, time, true);
}

bool ferry_order_has_heard(const struct thread *thread, uint32_t other, epoch time) {
  return is_ordered(thread, other, time, false);
}

bool ferry_order_has_seen(const struct thread *thread, uintptr_t address) {
  const struct variable *variable = thread->clock ? find_variable(thread, address) : NULL;
  return variable && ferry_clock_read(thread->clock, variable->number, HEARD);
}

static void widen_views(struct thread *thread, enum scope scope) {
  struct view view = {thread->block->runner->now, thread->warp_time, thread->block->barrier_time};
  for (uint32_t lane = 0; thread->has_lane_times && lane < WARP_LIMIT; lane++)
    view.warp = FERRY_MAX(view.warp, thread->lane_times[lane]);
  for (; scope < SCOPE_COUNT; scope++)
    thread->views[scope] = view;
}

void ferry_order_release(struct thread *thread, enum scope scope) {
  struct runner *runner = thread->block->runner;
  thread->fenced[scope] = runner->has_fences = true;
  epoch last = thread->views[scope].own;
  bool has_met =
      thread->has_lane_times || last < FERRY_MAX(thread->warp_time, thread->block->barrier_time);
  if (thread->accessed || has_met || !last || last < thread->views[BLOCK_SCOPE].own) {
    runner->now++;
    widen_views(thread, scope);
  }
  thread->accessed = false;
}

static enum knowledge acquired_for(enum scope scope) {
  return scope == BLOCK_SCOPE ? ACQUIRED_FOR_BLOCK : ACQUIRED_FOR_DEVICE;
}

void ferry_order_acquire(struct thread *thread, enum scope scope) {
  ferry_clock_acquire(&thread->clock, acquired_for(scope));
}

/* What one of the threads knew, all know. And what one had fenced, any of them may now release. A
 * meeting is also a fence for the block. */
static void share(struct thread **threads, size_t count, bool clears_fences) {
  if (!threads[0]->block->runner->has_fences)
    return;
  struct clock *clock = NULL;
  bool fenced[SCOPE_COUNT] = {false};
  for (size_t i = 0; i < count; i++) {
    if (i == 0 || threads[i]->clock != threads[i - 1]->clock)
      ferry_clock_join(&clock, threads[i]->clock);
    for (enum scope scope = 0; scope < SCOPE_COUNT; scope++)
      fenced[scope] |= threads[i]->fenced[scope];
  }
  ferry_clock_acquire(&clock, ACQUIRED_FOR_BLOCK);
  for (size_t i = 0; i < count; i++) {
    struct thread *thread = threads[i];
    if (thread->clock != clock) {
      ferry_clock_drop(&thread->clock);
      ferry_clock_join(&thread->clock, clock);
    }
    if (fenced[DEVICE_SCOPE] || fenced[BLOCK_SCOPE])
      widen_views(thread, fenced[DEVICE_SCOPE] ? DEVICE_SCOPE : BLOCK_SCOPE);
    if (clears_fences)
      memset(thread->fenced, 0, sizeof thread->fenced);
  }
  ferry_clock_drop(&clock);
}

void ferry_order_barrier(struct thread **threads, size_t count) {
  threads[0]->block->barrier_time = ++threads[0]->block->runner->now;
  share(threads, count, true);
}

static void meet_lanes(struct thread **threads, size_t count) {
  uint32_t warp_size = threads[0]->block->warp_size;
  epoch times[WARP_LIMIT] = {0}, warp_time = 0;
  for (size_t i = 0; i < count; i++) {
    for (uint32_t lane = 0; threads[i]->has_lane_times && lane < warp_size; lane++)
      times[lane] = FERRY_MAX(times[lane], threads[i]->lane_times[lane]);
    times[threads[i]->index & (warp_size - 1)] = threads[0]->block->runner->now;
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
  threads[0]->block->runner->now++;
  for (size_t i = 0; whole && i < count; i++) {
    threads[i]->warp_time = threads[0]->block->runner->now;
    threads[i]->has_lane_times = false;
  }
  if (!whole)
    meet_lanes(threads, count);
  share(threads, count, false);
}

void ferry_order_read(struct thread *thread, uintptr_t address) {
  const struct variable *variable = find_variable(thread, address);
  if (variable)
    ferry_clock_join(&thread->clock, variable->clock);
}

void ferry_order_read_acquiring(struct thread *thread, uintptr_t address, enum scope scope) {
  const struct variable *variable = find_variable(thread, address);
  if (!variable)
    return;
  struct clock *news = NULL;
  ferry_clock_join(&news, variable->clock);
  ferry_clock_acquire(&news, acquired_for(scope));
  ferry_clock_join(&thread->clock, news);
  ferry_clock_drop(&news);
}

static bool repeats(const struct block_record *record, const struct release *release) {
  if (!record->releases.count)
    return false;
  const struct release *last = &record->releases.items[record->releases.count - 1];
  return last->thread == release->thread && last->variable == release->variable &&
         memcmp(last->views, release->views, sizeof last->views) == 0;
}

void ferry_order_write(struct thread *thread, uintptr_t address) {
  if (!thread->views[BLOCK_SCOPE].own)
    return;
  struct runner *runner = thread->block->runner;
  struct variable *variable = find_variable(thread, address);
  if (!variable) {
    variable = ferry_alloc(1, sizeof *variable);
    variable->number = ++runner->variable_count;
    ferry_table_put(table_for(thread, address), &address, sizeof address, variable);
  }
  ferry_clock_join(&variable->clock, thread->clock);
  struct block_record *record = thread->block->record;
  struct release release = {.time = runner->now,
                            .views = {thread->views[DEVICE_SCOPE], thread->views[BLOCK_SCOPE]},
                            .variable = variable->number,
                            .thread = thread->index};
  if (repeats(record, &release))
    return;
  release.serial = ++runner->release_count;
  ferry_clock_hear(&variable->clock, variable->number, release.serial);
  if (runner->kept_releases < RELEASE_LIMIT) {
    runner->kept_releases++;
    FERRY_PUSH(&record->releases, release);
  }
}

void ferry_order_write_releasing(struct thread *thread, uintptr_t address, enum scope scope) {
  struct runner *runner = thread->block->runner;
  struct view of_fences[SCOPE_COUNT];
  memcpy(of_fences, thread->views, sizeof of_fences);
  runner->has_fences = true;
  runner->now++;
  widen_views(thread, scope);
  ferry_order_write(thread, address);
  memcpy(thread->views, of_fences, sizeof of_fences);
}

/* Releases that reach no further than the block are of no use once it has ended. */
void ferry_order_end_block(struct block *block) {
  struct block_record *record = block->record;
  for (size_t i = 0; i < record->releases.count; i++)
    if (record->releases.items[i].views[DEVICE_SCOPE].own)
      return;
  if (block->runner->kept_releases < RELEASE_LIMIT)
    block->runner->kept_releases -= record->releases.count;
  free(record->releases.items);
  record->releases = (typeof(record->releases)){0};
}
