/* Keeps a list of the GPU threads that are waiting, for the commands in tool/gdb.py to read. */
#include "observers/debug/debugger.h"

#include <pthread.h>

enum reason { AT_BARRIER, AT_NAMED_BARRIER, AT_WARP_OPERATION, POLLING };

/* It lies on the waiting thread's stack. gdb.py reads it as twelve words, in this order. */
struct waiter {
  struct waiter *next, *previous;
  uint64_t reason;
  uint64_t block[3], thread[3];
  /* The registers of the function that is waiting. */
  const void *pc, *sp, *frame;
  pthread_t host_thread;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __attribute__((used)) struct waiter ferry_debug_waiters = {.next = &ferry_debug_waiters,
                                                                  .previous = &ferry_debug_waiters};
static struct ferry_services inner;

static void begin_wait(struct waiter *waiter) {
  const struct ferry_thread_state *state =
      *(struct ferry_thread_state **)((char *)__builtin_thread_pointer() + inner.thread_slot);
  for (int axis = 0; axis < 3; axis++) {
    waiter->block[axis] = state->block->id[axis];
    waiter->thread[axis] = state->id[axis];
  }
  waiter->host_thread = pthread_self();
  pthread_mutex_lock(&lock);
  waiter->next = &ferry_debug_waiters;
  waiter->previous = ferry_debug_waiters.previous;
  waiter->next->previous = waiter->previous->next = waiter;
  pthread_mutex_unlock(&lock);
}

static void unlink_waiter(struct waiter *waiter) {
  waiter->next->previous = waiter->previous;
  waiter->previous->next = waiter->next;
}

static void end_wait(struct waiter *waiter) {
  pthread_mutex_lock(&lock);
  unlink_waiter(waiter);
  pthread_mutex_unlock(&lock);
}

/* Lists the calling thread until the end of the scope. Device code has a frame pointer, which this
 * function's own frame has saved. */
#define WAIT(why)                                                                                  \
  struct waiter waiter                                                                             \
      __attribute__((cleanup(end_wait))) = {.reason = (why),                                       \
                                            .pc = __builtin_return_address(0),                     \
                                            .sp = __builtin_dwarf_cfa(),                           \
                                            .frame = *(void **)__builtin_frame_address(0)};        \
  begin_wait(&waiter)

static uint64_t barrier(uint32_t vote) {
  WAIT(AT_BARRIER);
  return inner.barrier(vote);
}

static void barrier_named(uint32_t id, uint32_t threads, uint32_t arrival) {
  WAIT(AT_NAMED_BARRIER);
  inner.barrier_named(id, threads, arrival);
}

static void cluster_wait(void) {
  WAIT(AT_BARRIER);
  inner.cluster_wait();
}

static void warp_sync(uint64_t mask) {
  WAIT(AT_WARP_OPERATION);
  inner.warp_sync(mask);
}

static uint64_t ballot(uint64_t mask, uint32_t vote) {
  WAIT(AT_WARP_OPERATION);
  return inner.ballot(mask, vote);
}

static uint64_t shuffle(uint64_t mask, uint32_t value, uint32_t lane) {
  WAIT(AT_WARP_OPERATION);
  return inner.shuffle(mask, value, lane);
}

static uint64_t match(uint64_t mask, uint64_t value) {
  WAIT(AT_WARP_OPERATION);
  return inner.match(mask, value);
}

static uint64_t reduce(uint64_t mask, uint32_t value, uint32_t reduction) {
  WAIT(AT_WARP_OPERATION);
  return inner.reduce(mask, value, reduction);
}

static void poll_memory(void) {
  WAIT(POLLING);
  inner.poll();
}

static void pause_thread(void) {
  WAIT(POLLING);
  inner.sleep();
}

void ferry_debugger_add_code(const void *description, struct ferry_services *services) {
  (void)description;
  pthread_mutex_lock(&lock);
  if (!inner.barrier)
    inner = *services;
  pthread_mutex_unlock(&lock);
  services->barrier = barrier;
  services->barrier_named = barrier_named;
  services->cluster_wait = cluster_wait;
  services->warp_sync = warp_sync;
  services->ballot = ballot;
  services->shuffle = shuffle;
  services->match = match;
  services->reduce = reduce;
  services->poll = poll_memory;
  services->sleep = pause_thread;
}

/* A trap leaves threads waiting for good. */
void ferry_debugger_end_launch(void) {
  pthread_mutex_lock(&lock);
  for (struct waiter *waiter = ferry_debug_waiters.next; waiter != &ferry_debug_waiters;
       waiter = waiter->next)
    if (pthread_equal(waiter->host_thread, pthread_self()))
      unlink_waiter(waiter);
  pthread_mutex_unlock(&lock);
}

/* With one host thread, a stop in one GPU thread stops them all. */
static ferry_status launch(const struct ferry_observed_launch *observed) {
  ferry_status status = observed->run(observed, FERRY_ON_ONE_THREAD);
  ferry_debugger_end_launch();
  return status;
}

const struct ferry_observer ferry_debug_observer = {.name = "debug",
                                                    .needs_all_kernels = true,
                                                    .add_code = ferry_debugger_add_code,
                                                    .launch = launch};
