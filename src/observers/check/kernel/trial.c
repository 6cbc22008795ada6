#include "observers/check/kernel/trial.h"

#include "observers/check/host/guards.h"
#include "observers/check/kernel/deadlock.h"
#include "observers/check/reports/findings.h"

#include <pthread.h>

enum { CHUNK_LOCKS = 256 };

struct saved_chunk {
  struct saved_chunk *next_spare;
  struct runner *owner;
  uint8_t defined[CHUNK_SIZE / 8];
  char bytes[CHUNK_SIZE];
};

static struct {
  _Alignas(64) pthread_mutex_t mutex;
} chunk_locks[CHUNK_LOCKS];

/* The kernels, by name, whose trial has failed. They get no more. */
static struct ferry_table exact_kernels;

static struct chunk_history *history_of(struct chunk_name chunk) {
  return &chunk.region->history[chunk.index];
}

/* Neighbours share a lock, because one core tends to use them all. */
static pthread_mutex_t *lock_of(struct chunk_name chunk) {
  return &chunk_locks[(chunk.index / 64 + chunk.region->serial * 37) % CHUNK_LOCKS].mutex;
}

void ferry_trial_abandon(void) {
  const struct thread *thread = ferry_running_thread();
  struct launch *launch = ferry_launch_of(thread);
  launch->abandoned = true;
  ferry_thread_trap(thread);
}

/* The caller holds the chunk's lock, and is about to give it a mark or a saved copy. */
static void note_chunk(struct runner *runner, struct chunk_name chunk) {
  if (!history_of(chunk)->fresh && !history_of(chunk)->saved)
    FERRY_PUSH(&runner->marked, chunk);
}

void ferry_trial_save(struct runner *runner, struct chunk_name chunk) {
  if (!runner->on_trial)
    return;
  const struct region *region = chunk.region;
  size_t offset = chunk.index * CHUNK_SIZE, size = ferry_chunk_size(region, chunk.index);
  pthread_mutex_lock(lock_of(chunk));
  if (!history_of(chunk)->saved) {
    struct saved_chunk *saved = runner->spare_chunks ?: ferry_alloc(1, sizeof *saved);
    runner->spare_chunks = saved->next_spare;
    saved->owner = runner;
    memcpy(saved->bytes, ferry_region_bytes(region) + offset, size);
    if (region->defined)
      memcpy(saved->defined, region->defined + offset / 8, (size + 7) / 8);
    note_chunk(runner, chunk);
    history_of(chunk)->saved = saved;
  }
  pthread_mutex_unlock(lock_of(chunk));
}

static void restore(struct chunk_name chunk) {
  const struct saved_chunk *saved = history_of(chunk)->saved;
  const struct region *region = chunk.region;
  size_t offset = chunk.index * CHUNK_SIZE, size = ferry_chunk_size(region, chunk.index);
  if (!saved)
    return;
  memcpy(ferry_region_bytes(region) + offset, saved->bytes, size);
  if (region->defined)
    memcpy(region->defined + offset / 8, saved->defined, (size + 7) / 8);
}

static void drop_saved(struct chunk_name chunk) {
  struct saved_chunk *saved = history_of(chunk)->saved;
  if (!saved)
    return;
  saved->next_spare = saved->owner->spare_chunks;
  saved->owner->spare_chunks = saved;
  history_of(chunk)->saved = NULL;
}

void ferry_trial_mark(struct runner *runner, struct chunk_name chunk, const struct usage *usages,
                      size_t count) {
  if (!count)
    return;
  pthread_mutex_lock(lock_of(chunk));
  note_chunk(runner, chunk);
  /* The marks that are there come from other blocks. */
  for (size_t i = 0; i < count; i++)
    if (ferry_history_clashes(chunk, &usages[i]))
      runner->launch->abandoned = true;
  for (size_t i = 0; i < count; i++)
    ferry_history_add_fresh(chunk, runner->launch->operation, &usages[i]);
  pthread_mutex_unlock(lock_of(chunk));
}

static int compare_chunks(const void *left, const void *right) {
  const struct chunk_name *a = left, *b = right;
  if (a->region != b->region)
    return a->region->serial < b->region->serial ? -1 : 1;
  return (a->index > b->index) - (a->index < b->index);
}

/* Ends the run, and gives the chunks that it has used. Where their order matters, they are sorted.
 */
static chunk_list collect_chunks(struct launch *launch) {
  ferry_launch_wind_up(launch);
  chunk_list chunks = {0};
  bool sorts = !launch->on_trial;
  for (size_t i = 0; i < launch->runners.count; i++) {
    const chunk_list *marked = &launch->runners.items[i]->marked;
    for (size_t j = 0; j < marked->count; j++) {
      FERRY_PUSH(&chunks, marked->items[j]);
      sorts |= ferry_region_is_host_visible(marked->items[j].region);
    }
  }
  ferry_launch_dismiss(launch);
  if (sorts && chunks.count)
    qsort(chunks.items, chunks.count, sizeof *chunks.items, compare_chunks);
  return chunks;
}

static void commit(struct launch *launch, const chunk_list *chunks) {
  struct operation *operation = launch->operation;
  /* The host may have learnt from this kernel that earlier work is done. Only after a fence can it
   * learn that of the kernel's own. */
  if (operation->talks_to_host) {
    ferry_history_host_told(operation->releases ? ferry_operation_count() + 1 : operation->serial);
    ferry_guards_lift();
  }
  ferry_guard_chunks(operation, chunks);
  for (size_t i = 0; i < chunks->count; i++)
    ferry_history_commit(chunks->items[i]);
}

static bool races_with_past(struct chunk_name chunk, struct clash *out_clash) {
  const struct saved_chunk *saved = history_of(chunk)->saved;
  return ferry_history_find_race(chunk, saved ? saved->bytes : NULL, out_clash);
}

/* Returns whether the launch is done. */
static bool try_launch(struct launch *launch) {
  ferry_status status = ferry_launch_run(launch, true);
  if (status)
    launch->abandoned = true;
  ferry_status_free(status);
  chunk_list chunks = collect_chunks(launch);
  bool failed = launch->abandoned;
  for (size_t i = 0; i < chunks.count && !failed; i++)
    failed = races_with_past(chunks.items[i], &(struct clash){0});
  for (size_t i = 0; i < chunks.count; i++) {
    if (failed) {
      restore(chunks.items[i]);
      ferry_history_drop_fresh(chunks.items[i]);
    }
    drop_saved(chunks.items[i]);
  }
  if (!failed)
    commit(launch, &chunks);
  free(chunks.items);
  launch->abandoned = false;
  return !failed;
}

/* A kernel whose flags nobody else has written has waited only for its own threads. */
static bool may_have_waited_for_others(const struct launch *launch) {
  bool had_company = launch->has_unseen_company || launch->operation->talks_to_host ||
                     ferry_operation_count() != launch->operation->serial;
  return launch->finds_news || (launch->polls && had_company);
}

static ferry_status run_exactly(struct launch *launch) {
  ferry_status status = ferry_launch_run(launch, false);
  if (status)
    ferry_deadlock_examine(ferry_runner);
  ferry_found_flush();
  if (may_have_waited_for_others(launch))
    ferry_operation_has_waited(launch->operation);
  chunk_list chunks = collect_chunks(launch);
  const struct region *reported = NULL;
  for (size_t i = 0; i < chunks.count; i++) {
    struct clash clash;
    if (chunks.items[i].region != reported && races_with_past(chunks.items[i], &clash)) {
      ferry_found_clash(&clash);
      reported = clash.region;
    }
  }
  commit(launch, &chunks);
  free(chunks.items);
  if (!launch->deadlocked)
    return status;
  ferry_status_free(status);
  return ferry_fail(FERRY_TRAPPED, "the checker has stopped a kernel that was in deadlock");
}

ferry_status ferry_check_launch(struct launch *launch) {
  const struct ferry_launch *request = launch->request;
  const char *name = launch->operation->kernel;
  bool has_blocks = request->grid[0] > 1 || request->grid[1] > 1 || request->grid[2] > 1;
  /* Writes to the host's own memory could not be undone. */
  if (has_blocks && !request->uses_host_memory && !launch->debugged &&
      !ferry_table_get(&exact_kernels, name, strlen(name))) {
    if (try_launch(launch))
      return NULL;
    ferry_table_put(&exact_kernels, name, strlen(name), &exact_kernels);
  }
  return run_exactly(launch);
}
