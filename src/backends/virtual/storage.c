/* Stacks, shared memory and workers. A host thread keeps them from launch to launch, so their
 * number depends on the blocks that are resident at once, and not on the grid. */
#include "backends/virtual/clusters.h"
#include "backends/virtual/settings.h"
#include "backends/virtual/worker.h"
#include "support/alloc.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

#ifndef MADV_GUARD_INSTALL
#define MADV_GUARD_INSTALL 102
#endif

enum {
  SMALL_STACK = 640 << 10, /* the most that an NVIDIA thread may use, and room for services */
  LARGE_STACK = 8 << 20,
  CPU_FRAME_GROWTH = 8, /* a small frame can be this much larger than on a GPU */
  STAGGER_ROOM = 4096,
  MAPPED_STACKS = 8192,
  SIGNAL_STACK = 64 << 10,
  /* Vector loads may reach a little past either end of shared memory. */
  SHARED_SLACK = 64 << 10,
  SHARED_MAPPING = FERRY_SHARED_LIMIT + 2 * SHARED_SLACK,
  CLUSTER_MAPPING = FERRY_MAX_CLUSTER_BLOCKS * FERRY_CLUSTER_STRIDE,
};

/* Reserves memory above a guard. Since Linux 6.13 a guard does not count as another mapping. */
FERRY_UNSANITISED static char *map_guarded(size_t size) {
  char *start = mmap(NULL, FERRY_GUARD_SIZE + size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (start == MAP_FAILED)
    return NULL;
  if (madvise(start, FERRY_GUARD_SIZE, MADV_GUARD_INSTALL) == 0 ||
      mprotect(start, FERRY_GUARD_SIZE, PROT_NONE) == 0)
    return start + FERRY_GUARD_SIZE;
  munmap(start, FERRY_GUARD_SIZE + size);
  return NULL;
}

/* With older guards each stack is two mappings, and a process may have only about 65,000. */
unsigned ferry_stack_holders(uint32_t threads) {
  unsigned cores = ferry_virtual_settings.cores;
  if (threads * cores <= MAPPED_STACKS || madvise(NULL, 0, MADV_GUARD_INSTALL) == 0)
    return cores;
  return FERRY_MAX(MAPPED_STACKS / threads, 1);
}

static void unmap_guarded(char *memory, size_t size) {
  munmap(memory - FERRY_GUARD_SIZE, FERRY_GUARD_SIZE + size);
}

/* The tops of the stacks are staggered by lines, and mappings of an odd number of pages stagger
 * their pages. Otherwise they would all share a few sets of the cache and of the TLB. */
FERRY_UNSANITISED struct ferry_fiber *ferry_fiber_create(size_t stack_size) {
  static __thread unsigned created;
  struct ferry_fiber *fiber = calloc(1, sizeof *fiber);
  char *stack = fiber ? map_guarded(stack_size + STAGGER_ROOM) : NULL;
  if (!stack) {
    free(fiber);
    return NULL;
  }
  fiber->state.stack = stack;
  fiber->state.stack_size = stack_size + STAGGER_ROOM - created++ * 5 % 56 * FERRY_CACHE_LINE;
  return fiber;
}

static struct ferry_block *create_block(struct ferry_worker *worker) {
  char *memory = map_guarded(SHARED_MAPPING);
  if (!memory)
    return NULL;
  struct ferry_block *block = malloc(sizeof *block);
  if (!block) {
    unmap_guarded(memory, SHARED_MAPPING);
    return NULL;
  }
  block->worker = worker;
  block->cluster = NULL;
  block->state.shared = memory + SHARED_SLACK;
  return block;
}

/* The idle lanes of an access such as `tile[y - 1][x]` point just outside shared memory. If that
 * page was never written, a masked access takes the CPU many times as long, and does so every time.
 */
static void touch_margins(struct ferry_block *block, const struct ferry_job *job) {
  enum { ROW_BYTES = 1024 };
  char *shared = block->state.shared;
  size_t size = job->shape.dynamic_offset + job->shape.dynamic_size;
  if (job->whole_blocks && size)
    shared[-1] = shared[size + ROW_BYTES] = 0;
}

struct ferry_block *ferry_block_take(struct ferry_worker *worker) {
  struct ferry_block *block = worker->free_blocks;
  if (block)
    worker->free_blocks = block->next;
  else if (!(block = create_block(worker)))
    return NULL;
  touch_margins(block, worker->job);
  return block;
}

struct ferry_cluster *ferry_cluster_take(struct ferry_worker *worker) {
  struct ferry_cluster *cluster = worker->free_clusters;
  if (cluster) {
    worker->free_clusters = cluster->next_free;
    return cluster;
  }
  cluster = malloc(sizeof *cluster);
  if (cluster && (cluster->memory = map_guarded(CLUSTER_MAPPING)))
    return cluster;
  free(cluster);
  return NULL;
}

static void empty_pool(struct ferry_stack_pool *pool) {
  for (struct ferry_fiber *fiber; (fiber = pool->free); free(fiber)) {
    pool->free = fiber->next_free;
    unmap_guarded(fiber->state.stack, pool->size + STAGGER_ROOM);
  }
}

static void destroy_worker(struct ferry_worker *worker) {
  empty_pool(&worker->small_stacks);
  empty_pool(&worker->large_stacks);
  for (struct ferry_block *block; (block = worker->free_blocks); free(block)) {
    worker->free_blocks = block->next;
    unmap_guarded(block->state.shared - SHARED_SLACK, SHARED_MAPPING);
  }
  for (struct ferry_cluster *cluster; (cluster = worker->free_clusters); free(cluster)) {
    worker->free_clusters = cluster->next_free;
    unmap_guarded(cluster->memory, CLUSTER_MAPPING);
  }
  free(worker);
}

struct host_thread {
  struct ferry_worker *idle;
  void *signal_stack;
  bool known;
};

static __thread struct host_thread host_thread;
static pthread_key_t thread_key;

static void forget_thread(void *argument) {
  struct host_thread *thread = argument;
  if (thread->idle)
    destroy_worker(thread->idle);
  stack_t current;
  if (thread->signal_stack && !sigaltstack(NULL, &current) && current.ss_sp == thread->signal_stack)
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  free(thread->signal_stack);
  *thread = (struct host_thread){0};
}

static void create_key(void) { pthread_key_create(&thread_key, forget_thread); }

/* A stack overflow can only be handled on another stack. */
static void meet_thread(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_key);
  pthread_setspecific(thread_key, &host_thread);
  host_thread.known = true;
  stack_t current;
  if (!sigaltstack(NULL, &current) && current.ss_flags & SS_DISABLE &&
      (host_thread.signal_stack = malloc(SIGNAL_STACK)))
    sigaltstack(&(stack_t){.ss_sp = host_thread.signal_stack, .ss_size = SIGNAL_STACK}, NULL);
}

struct ferry_worker *ferry_worker_take(void) {
  struct ferry_worker *worker = host_thread.idle;
  host_thread.idle = NULL;
  if (worker)
    return worker;
  if (!host_thread.known)
    meet_thread();
  return ferry_alloc(1, sizeof *worker);
}

void ferry_worker_choose_stacks(struct ferry_worker *worker, bool large) {
  size_t size = ferry_virtual_settings.stack_bytes ?: SMALL_STACK;
  size_t threads = worker->job->whole_blocks ? worker->job->warp_size : 1;
  size = FERRY_MAX(size, CPU_FRAME_GROWTH * threads * worker->job->stack_bytes);
  if (large)
    size = FERRY_MAX(size, LARGE_STACK);
  size = ferry_round_up(size, FERRY_GUARD_SIZE);
  worker->stacks = large ? &worker->large_stacks : &worker->small_stacks;
  if (worker->stacks->size != size)
    empty_pool(worker->stacks);
  worker->stacks->size = size;
}

void ferry_worker_return(struct ferry_worker *worker) {
  if (host_thread.idle)
    destroy_worker(worker);
  else
    host_thread.idle = worker;
}
