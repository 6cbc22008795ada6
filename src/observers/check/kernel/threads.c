#include "observers/check/kernel/threads.h"

#include "observers/check/defined.h"
#include "observers/check/kernel/async.h"
#include "observers/check/kernel/order.h"
#include "observers/check/kernel/shadows.h"
#include "observers/check/lock.h"

/* In a trial, a runner forgets its blocks when their cells take more room than this, or than so
 * many blocks need. The cells then stay in the cache. */
enum { LEAST_CELL_BYTES = 256 << 10, MOST_CELL_BYTES = 64 << 20, REMEMBERED_BLOCKS = 16 };
enum { RECORD_LIMIT = 1 << 16 };

_Thread_local struct runner *ferry_runner;

/* Under the checker's lock. */
static struct launch *trial;
static FERRY_LIST(struct runner *) idle_runners;

struct site_slot *ferry_slot_fill(struct runner *runner, struct ferry_site *site) {
  uint32_t caller = runner->running->place, place = NO_PLACE;
  uint32_t call[] = {caller, site->serial};
  if (site->serial)
    place = (uintptr_t)ferry_table_get(&runner->places, call, sizeof call);
  if (!place) {
    place = ferry_place_make(site, caller);
    call[1] = site->serial;
    ferry_table_put(&runner->places, call, sizeof call, (void *)(uintptr_t)place);
  }
  size_t capacity = runner->slot_count;
  runner->slots = ferry_grow(runner->slots, &capacity, site->serial + 1, sizeof *runner->slots);
  while (runner->slot_count < capacity)
    runner->slots[runner->slot_count++] =
        (struct site_slot){.caller = UINT32_MAX, .shadow = &ferry_unchecked};
  struct site_slot *slot = &runner->slots[site->serial];
  slot->caller = caller;
  slot->place = place;
  return slot;
}

static void join_launch(struct runner *runner, struct launch *launch) {
  runner->launch = launch;
  runner->on_trial = launch->on_trial;
  runner->tracks_reads = !launch->muted;
  runner->progress++;
  ferry_records_lock();
  FERRY_PUSH(&launch->runners, runner);
  ferry_records_unlock();
}

ferry_status ferry_launch_run(struct launch *launch, bool on_trial) {
  launch->outer_runner = ferry_runner;
  if (idle_runners.count)
    ferry_runner = idle_runners.items[--idle_runners.count];
  else
    ferry_runner = ferry_alloc(1, sizeof *ferry_runner);
  launch->on_trial = on_trial;
  trial = on_trial ? launch : NULL;
  join_launch(ferry_runner, launch);
  return launch->observed->run(launch->observed,
                               on_trial ? FERRY_ON_ALL_CORES : FERRY_ON_ONE_THREAD);
}

static void clear_block(struct block *block) {
  for (size_t i = 0; i < block->variables.count; i++)
    ferry_shadow_close(block->runner, block->variables.items[i]);
  for (uint32_t i = 0; i < block->thread_count && block->runner->has_fences; i++)
    ferry_clock_drop(&block->threads[i].clock);
  ferry_order_forget(&block->atomics);
  block->mbarriers.count = 0;
}

static void destroy_block(struct block *block) {
  clear_block(block);
  for (size_t i = 0; i < block->variables.count; i++) {
    ferry_region_recycle(block->variables.items[i]->region);
    ferry_shadow_recycle(block->runner, block->variables.items[i]);
  }
  for (uint32_t i = 0; i < block->thread_count; i++) {
    free(block->threads[i].locals.items);
    free(block->threads[i].watched_locals.items);
    free(block->threads[i].unset_bytes.items);
    free(block->threads[i].copies.items);
    free(block->threads[i].lane_times);
  }
  free((void *)block->variables.items);
  free(block->mbarriers.items);
  free(block->storage);
  free(block);
}

/* No block may be running. What the ended ones have used stays known as marks. */
static void forget_blocks(struct runner *runner) {
  ferry_shadows_fold(runner);
  for (size_t i = 0; i < runner->records.count; i++) {
    free(runner->records.items[i]->releases.items);
    free(runner->records.items[i]);
  }
  ferry_order_forget(&runner->atomics);
  runner->records.count = runner->turns.count = 0;
  runner->now = runner->kept_releases = 0;
  runner->variable_count = runner->release_count = 0;
  runner->settled_bytes = 0;
}

void ferry_launch_wind_up(struct launch *launch) {
  for (size_t i = 0; i < launch->runners.count; i++) {
    struct runner *runner = launch->runners.items[i];
    while (runner->blocks.count)
      destroy_block(runner->blocks.items[--runner->blocks.count]);
    forget_blocks(runner);
    ferry_shadows_drop(runner);
    if (runner->arguments)
      ferry_region_recycle(runner->arguments);
  }
}

void ferry_launch_dismiss(struct launch *launch) {
  for (size_t i = 0; i < launch->runners.count; i++) {
    struct runner *runner = launch->runners.items[i];
    runner->launch = NULL;
    runner->kernel = NULL;
    runner->arguments = NULL;
    runner->running = NULL;
    runner->running_block = runner->last_block = NULL;
    runner->marked.count = runner->block_bytes = 0;
    runner->has_fences = runner->warned = false;
    runner->waiting_since = runner->wanted_since = 0;
  }
  /* The others belong to the back end's threads. */
  FERRY_PUSH(&idle_runners, ferry_runner);
  ferry_runner = launch->outer_runner;
  free((void *)launch->runners.items);
  launch->runners = (typeof(launch->runners)){0};
}

void ferry_block_take_turn(struct block *block) {
  struct runner *runner = block->runner;
  runner->running_block = block;
  block->resume_time = ++runner->now;
  FERRY_PUSH(&runner->turns, (struct turn){block->resume_time, block->record});
}

const struct block_record *ferry_block_at(const struct runner *runner, epoch time) {
  size_t low = 0, high = runner->turns.count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    if (runner->turns.items[middle].start <= time)
      low = middle;
    else
      high = middle;
  }
  return runner->turns.items[low].record;
}

static struct block *create_block(struct runner *runner, const struct ferry_block_state *state) {
  const struct ferry_checked_kernel *kernel = runner->kernel;
  struct block *block = ferry_alloc(1, sizeof *block);
  *block = (struct block){.runner = runner,
                          .state = state,
                          .thread_count = state->size[0] * state->size[1] * state->size[2],
                          .warp_size = kernel->warp_size};
  block->storage = ferry_alloc(block->thread_count + 1, sizeof *block->threads);
  block->threads =
      (struct thread *)ferry_round_up((uintptr_t)block->storage, _Alignof(struct thread));
  for (uint32_t i = 0; i < kernel->shared_count; i++) {
    const struct ferry_checked_object *object = kernel->shared[i].object;
    struct region *region = ferry_region_of_object(object, 0, object->size);
    FERRY_PUSH(&block->variables, ferry_shadow_create(runner, region));
  }
  struct region *dynamic = ferry_region_create(REGION_DYNAMIC_SHARED, 0, state->dynamic_size);
  dynamic->watched = true;
  dynamic->allocation = runner->launch->operation->trail;
  FERRY_PUSH(&block->variables, ferry_shadow_create(runner, dynamic));
  FERRY_PUSH(&runner->blocks, block);
  return block;
}

static void begin_block(struct block *block) {
  struct runner *runner = block->runner;
  const struct ferry_block_state *state = block->state;
  block->record = ferry_alloc(1, sizeof *block->record);
  memcpy(block->record->id, state->id, sizeof state->id);
  FERRY_PUSH(&runner->records, block->record);
  runner->running_block = NULL;
  runner->progress++;
  block->start_time = runner->now + 1;
  block->barrier_time = 0;
  memset(block->named_arrivals, 0, sizeof block->named_arrivals);
  block->live_threads = block->thread_count;
  for (uint32_t i = 0; i < block->live_threads; i++) {
    struct thread *thread = &block->threads[i];
    memset(thread, 0, offsetof(struct thread, views));
    thread->block = block;
    thread->index = i;
  }
  for (uint32_t i = 0; i < block->live_threads && block->did_more; i++) {
    struct thread *thread = &block->threads[i];
    memset(thread->views, 0, offsetof(struct thread, locals) - offsetof(struct thread, views));
    thread->locals.count = thread->watched_locals.count = thread->unset_bytes.count = 0;
  }
  block->did_more = false;
  block->shared = (uintptr_t)state->shared;
  for (size_t i = 0; i < block->variables.count; i++) {
    struct shadow *shadow = block->variables.items[i];
    struct region *region = shadow->region;
    size_t offset = i < runner->kernel->shared_count ? runner->kernel->shared[i].address
                                                     : state->dynamic_offset;
    shadow->start = region->range.start = block->shared + offset;
    shadow->size = region->range.size;
    if (region->watched && shadow->size)
      ferry_region_undefine(region);
  }
}

static __attribute__((noinline)) struct block *find_block(const struct ferry_block_state *state,
                                                          const struct ferry_checked_kernel *kernel,
                                                          const void *arguments) {
  /* One of the back end's threads, which has come to help with the trial. */
  if (!ferry_runner)
    ferry_runner = ferry_alloc(1, sizeof *ferry_runner);
  struct runner *runner = ferry_runner;
  if (!runner->launch)
    join_launch(runner, trial);
  if (!runner->kernel) {
    runner->kernel = kernel;
    runner->arguments = ferry_region_create(REGION_ARGUMENTS, (uintptr_t)arguments,
                                            runner->launch->request->arguments_size);
  }
  struct block *block = NULL;
  for (size_t i = runner->blocks.count; i-- && !block;)
    if (runner->blocks.items[i]->state == state)
      block = runner->blocks.items[i];
  if (!block)
    block = create_block(runner, state);
  if (!block->live_threads)
    begin_block(block);
  return runner->last_block = block;
}

void ferry_thread_begin(const struct ferry_thread_state *state,
                        const struct ferry_checked_kernel *kernel, const void *arguments) {
  const uint32_t *size = state->block->size;
  struct block *block = ferry_runner ? ferry_runner->last_block : NULL;
  if (!block || block->state != state->block || !block->live_threads)
    block = find_block(state->block, kernel, arguments);
  struct thread *thread =
      &block->threads[state->id[0] + size[0] * (state->id[1] + size[1] * state->id[2])];
  thread->status = RUNNING;
  thread->stack = (uintptr_t)state->stack;
  thread->stack_size = state->stack_size;
  ferry_thread_resume(thread);
}

static bool has_live_block(const struct runner *runner) {
  for (size_t i = 0; i < runner->blocks.count; i++)
    if (runner->blocks.items[i]->live_threads)
      return true;
  return false;
}

static __attribute__((noinline)) void end_block(struct block *block) {
  struct runner *runner = block->runner;
  clear_block(block);
  ferry_order_end_block(block);
  runner->running = NULL;
  runner->running_block = NULL;
  runner->waiting_since = 0;
  if (!runner->on_trial) {
    ferry_runner_yield(runner);
    return;
  }
  if (has_live_block(runner))
    return;
  runner->block_bytes = FERRY_MAX(runner->block_bytes, runner->cell_bytes - runner->settled_bytes);
  runner->settled_bytes = runner->cell_bytes;
  size_t limit = FERRY_MAX(LEAST_CELL_BYTES, REMEMBERED_BLOCKS * runner->block_bytes);
  if (runner->cell_bytes > FERRY_MIN(limit, MOST_CELL_BYTES) ||
      runner->records.count > RECORD_LIMIT)
    forget_blocks(runner);
}

void ferry_thread_end(void) {
  struct thread *thread = ferry_running_thread();
  struct block *block = thread->block;
  if (block->has_async_copies && thread->copies.count)
    ferry_async_land_all(thread);
  thread->status = EXITED;
  block->runner->progress++;
  if (--block->live_threads == 0)
    end_block(block);
}

void ferry_runner_yield(struct runner *runner) {
  if (!ferry_checker_yield())
    return;
  runner->progress++;
  ferry_shadows_review(runner);
}
