#include "observers/check/threads.h"

#include "observers/check/findings.h"
#include "observers/check/races.h"

#include <pthread.h>
#include <stdatomic.h>

struct checker ferry_checker;

/* Tickets make the lock fair, so a kernel that spins cannot starve the host. */
static pthread_mutex_t ticket_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ticket_called = PTHREAD_COND_INITIALIZER;
static _Atomic uint64_t next_ticket, called_ticket;
static _Thread_local unsigned lock_depth;

struct turn {
  epoch start;
  struct block_record *record;
};

static _Thread_local struct launch *own_launch;
static _Thread_local __attribute__((
    tls_model("initial-exec"))) struct block *own_block; /* the last in which a thread began */
static unsigned launch_count;
static FERRY_LIST(struct turn) turns;
static FERRY_LIST(struct block_record *) records;

void ferry_checker_lock(void) {
  if (lock_depth++)
    return;
  pthread_mutex_lock(&ticket_lock);
  for (uint64_t ticket = next_ticket++; ticket != called_ticket;)
    pthread_cond_wait(&ticket_called, &ticket_lock);
  pthread_mutex_unlock(&ticket_lock);
}

void ferry_checker_unlock(void) {
  if (--lock_depth)
    return;
  pthread_mutex_lock(&ticket_lock);
  called_ticket++;
  pthread_cond_broadcast(&ticket_called);
  pthread_mutex_unlock(&ticket_lock);
}

void ferry_checker_yield(void) {
  if (next_ticket - called_ticket < 2)
    return;
  ferry_checker_unlock();
  ferry_checker_lock();
  ferry_checker.progress++;
}

void ferry_launch_begin(struct launch *launch) {
  const uint32_t *size = launch->request->block;
  launch->block_threads = size[0] * size[1] * size[2];
  own_launch = launch;
  ferry_checker_lock();
  launch_count++;
  ferry_checker_unlock();
}

static void destroy_block(struct block *block) {
  for (size_t i = 0; i < block->variables.count; i++)
    ferry_region_recycle(block->variables.items[i]);
  for (uint32_t i = 0; i < block->launch->block_threads; i++) {
    free(block->threads[i].locals.items);
    free(block->threads[i].clock);
    free(block->threads[i].lane_times);
  }
  free(block->variables.items);
  free(block->storage);
  free(block);
}

/* Launches are taken to be ordered, so no access is remembered past the last that is running. */
static void forget_history(void) {
  ferry_races_reset();
  for (size_t i = 0; i < records.count; i++) {
    free(records.items[i]->releases);
    free(records.items[i]);
  }
  records.count = turns.count = 0;
  ferry_checker.now = 0;
}

static bool has_live_block(const struct launch *launch) {
  for (size_t i = 0; i < launch->blocks.count; i++)
    if (launch->blocks.items[i]->live_threads)
      return true;
  return false;
}

void ferry_launch_end(struct launch *launch) {
  /* A fault leaves blocks unfinished, and the lock with this thread. */
  if (!has_live_block(launch))
    ferry_checker_lock();
  ferry_found_flush();
  for (size_t i = 0; i < launch->blocks.count; i++)
    destroy_block(launch->blocks.items[i]);
  free(launch->blocks.items);
  if (launch->arguments)
    ferry_region_recycle(launch->arguments);
  if (--launch_count == 0)
    forget_history();
  for (size_t i = 0; i < records.count; i++)
    if (records.items[i]->launch == launch)
      records.items[i]->launch = NULL;
  ferry_checker.running = NULL;
  ferry_checker.progress++;
  own_launch = NULL;
  own_block = NULL;
  ferry_checker_unlock();
}

void ferry_block_take_turn(struct block *block) {
  block->resume_time = ++ferry_checker.now;
  FERRY_PUSH(&turns, (struct turn){block->resume_time, block->record});
}

const struct block_record *ferry_block_at(epoch time) {
  size_t low = 0, high = turns.count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    *(turns.items[middle].start <= time ? &low : &high) = middle;
  }
  return turns.items[low].record;
}

static struct block *create_block(struct launch *launch, const struct ferry_block_state *state) {
  const struct ferry_checked_kernel *kernel = launch->kernel;
  struct block *block = ferry_alloc(1, sizeof *block);
  *block = (struct block){.launch = launch, .state = state};
  block->storage = ferry_alloc(launch->block_threads + 1, sizeof *block->threads);
  block->threads =
      (struct thread *)ferry_round_up((uintptr_t)block->storage, _Alignof(struct thread));
  for (uint32_t i = 0; i < kernel->shared_count; i++) {
    const struct ferry_checked_object *object = kernel->shared[i].object;
    FERRY_PUSH(&block->variables, ferry_region_of_object(object, 0, object->size));
  }
  struct region *dynamic = ferry_region_create(REGION_DYNAMIC_SHARED, 0, state->dynamic_size);
  dynamic->watched = true;
  dynamic->allocation = ferry_trail_of(launch->request->origin);
  FERRY_PUSH(&block->variables, dynamic);
  FERRY_PUSH(&launch->blocks, block);
  return block;
}

static void begin_block(struct block *block) {
  const struct ferry_block_state *state = block->state;
  block->record = ferry_alloc(1, sizeof *block->record);
  block->record->launch = block->launch;
  memcpy(block->record->id, state->id, sizeof state->id);
  FERRY_PUSH(&records, block->record);
  ferry_checker.running = NULL;
  block->start_time = ferry_checker.now + 1;
  block->barrier_time = 0;
  block->live_threads = block->launch->block_threads;
  for (uint32_t i = 0; i < block->live_threads; i++) {
    struct thread *thread = &block->threads[i];
    memset(thread, 0, offsetof(struct thread, locals));
    thread->block = block;
    thread->index = i;
    thread->locals.count = 0;
  }
  block->shared = (uintptr_t)state->shared;
  for (size_t i = 0; i < block->variables.count; i++) {
    struct region *region = block->variables.items[i];
    bool dynamic = region->kind == REGION_DYNAMIC_SHARED;
    region->range.start = block->shared + (dynamic ? state->dynamic_offset
                                                   : block->launch->kernel->shared[i].address);
    region->live_size = region->range.size;
    if (region->watched && region->live_size)
      ferry_region_undefine(region);
  }
}

static __attribute__((noinline)) struct block *find_block(struct launch *launch,
                                                          const struct ferry_block_state *state,
                                                          const struct ferry_checked_kernel *kernel,
                                                          const void *arguments) {
  struct block *block = NULL;
  for (size_t i = launch->blocks.count; i-- && !block;)
    if (launch->blocks.items[i]->state == state)
      block = launch->blocks.items[i];
  if (block && block->live_threads)
    return block;
  if (!has_live_block(launch))
    ferry_checker_lock();
  if (!launch->kernel) {
    launch->kernel = kernel;
    launch->warp_size = kernel->warp_size;
    launch->arguments = ferry_region_create(REGION_ARGUMENTS, (uintptr_t)arguments,
                                            launch->request->arguments_size);
  }
  block = block ? block : create_block(launch, state);
  begin_block(block);
  return block;
}

void ferry_thread_begin(const struct ferry_thread_state *state,
                        const struct ferry_checked_kernel *kernel, const void *arguments) {
  const uint32_t *size = state->block->size;
  struct block *block = own_block;
  if (!block || block->state != state->block || !block->live_threads)
    block = own_block = find_block(own_launch, state->block, kernel, arguments);
  struct thread *thread =
      &block->threads[state->id[0] + size[0] * (state->id[1] + size[1] * state->id[2])];
  thread->status = RUNNING;
  thread->stack = (uintptr_t)state->stack;
  thread->stack_size = state->stack_size;
  ferry_thread_resume(thread);
}

void ferry_thread_end(void) {
  struct thread *thread = ferry_checker.running;
  struct block *block = thread->block;
  thread->status = EXITED;
  ferry_checker.progress++;
  if (--block->live_threads)
    return;
  for (size_t i = 0; i < block->variables.count; i++) {
    ferry_races_forget(block->variables.items[i]);
    block->variables.items[i]->live_size = 0;
  }
  ferry_checker.running = NULL;
  if (!has_live_block(block->launch))
    ferry_checker_unlock();
}
