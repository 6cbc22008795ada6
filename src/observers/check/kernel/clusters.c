#include "observers/check/kernel/clusters.h"

#include "observers/check/kernel/order.h"

bool ferry_cluster_holds(const struct block *block, uintptr_t address) {
  const struct ferry_block_state *state = block->state;
  if (!state->cluster[0])
    return false;
  size_t rank = 0;
  for (int axis = 3; axis--;)
    rank = rank * state->cluster[axis] + state->id[axis] % state->cluster[axis];
  size_t offset = address - (block->shared - rank * FERRY_CLUSTER_STRIDE);
  return offset / FERRY_CLUSTER_STRIDE < ferry_cluster_blocks(state) &&
         offset % FERRY_CLUSTER_STRIDE < FERRY_SHARED_LIMIT;
}

struct block *ferry_cluster_find_owner(const struct block *block, uintptr_t address) {
  const struct runner *runner = block->runner;
  if (!ferry_cluster_holds(block, address))
    return NULL;
  for (size_t i = 0; i < runner->blocks.count; i++) {
    struct block *other = runner->blocks.items[i];
    if (other->live_threads && address - other->shared < FERRY_SHARED_LIMIT)
      return other;
  }
  return NULL;
}

/* The barrier is ordered as if by an atomic variable, at an address that no memory has. A thread
 * may arrive again before another has left, so the barriers take turns with two variables. */
static uintptr_t barrier_variable(const struct thread *thread) {
  const struct ferry_block_state *state = thread->block->state;
  uintptr_t cluster = 0;
  for (int axis = 3; axis--;)
    cluster = cluster * state->grid[axis] + state->id[axis] / FERRY_MAX(state->cluster[axis], 1);
  return ~(2 * cluster + thread->cluster_barriers % 2);
}

void ferry_cluster_arrive(struct thread *thread, bool releases) {
  if (releases)
    ferry_order_release(thread, DEVICE_SCOPE);
  ferry_order_write(thread, barrier_variable(thread));
  thread->block->runner->progress++;
}

void ferry_cluster_leave(struct thread *thread) {
  ferry_order_read(thread, barrier_variable(thread));
  ferry_order_acquire(thread, DEVICE_SCOPE);
  thread->cluster_barriers++;
  thread->block->runner->progress++;
}
