#include "backends/virtual/clusters.h"

#include <string.h>

/* The id of the block with this rank in the cluster with this number. */
static void find_block_id(const struct ferry_block_state *shape, uint64_t number, unsigned rank,
                          uint32_t out_id[3]) {
  for (int axis = 0; axis < 3; axis++) {
    uint32_t size = shape->cluster[axis], clusters = shape->grid[axis] / size;
    out_id[axis] = number % clusters * size + rank % size;
    number /= clusters;
    rank /= size;
  }
}

struct ferry_block *ferry_cluster_start(struct ferry_worker *worker,
                                        const struct ferry_block_state *claimed) {
  struct ferry_cluster *cluster = ferry_cluster_take(worker);
  if (!cluster)
    return NULL;
  const uint32_t *id = claimed->id, *grid = claimed->grid;
  uint64_t number = ((uint64_t)id[2] * grid[1] + id[1]) * grid[0] + id[0];
  cluster->count = ferry_cluster_blocks(claimed);
  for (unsigned rank = 0; rank < cluster->count; rank++) {
    struct ferry_block *block = &cluster->blocks[rank];
    block->worker = worker;
    block->cluster = cluster;
    block->state = *claimed;
    block->state.shared = cluster->memory + (size_t)rank * FERRY_CLUSTER_STRIDE;
    find_block_id(claimed, number, rank, block->state.id);
    ferry_block_start(block);
  }
  return cluster->blocks;
}

FERRY_UNSANITISED bool ferry_cluster_pass_barrier(struct ferry_block *blocks, unsigned count) {
  for (const struct ferry_block *block = blocks; block < blocks + count; block++)
    for (unsigned i = 0; i < block->warp_count; i++)
      if (block->warps[i].live & ~block->warps[i].cluster_arrived)
        return false;
  bool wakes = false;
  for (struct ferry_block *block = blocks; block < blocks + count; block++) {
    for (struct ferry_warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
      wakes |= warp->at_cluster != 0;
      warp->ready |= warp->at_cluster;
      warp->at_cluster = warp->cluster_arrived = 0;
    }
  }
  return wakes;
}

/* What the blocks of a cluster have done in a round. */
struct summary {
  struct ferry_round round;
  const struct ferry_block *live; /* the first that has threads left */
  bool polls, is_idle;
};

static void resume_blocks(struct ferry_cluster *cluster, struct summary *summary) {
  struct ferry_fault *fault = &cluster->blocks->worker->fault;
  summary->live = NULL;
  for (unsigned rank = 0; rank < cluster->count && !fault->kind; rank++) {
    struct ferry_block *block = &cluster->blocks[rank];
    if (!block->live_threads)
      continue;
    ferry_block_resume(block);
    if (fault->kind)
      memcpy(fault->block, block->state.id, sizeof fault->block);
    ferry_round_add(&summary->round, block->round);
    summary->polls |= block->polls;
    summary->is_idle &= !block->polls || block->is_idle;
    if (block->live_threads && !summary->live)
      summary->live = block;
  }
}

bool ferry_cluster_resume(struct ferry_cluster *cluster) {
  struct ferry_fault *fault = &cluster->blocks->worker->fault;
  struct summary summary = {.is_idle = true};
  bool woke;
  do {
    resume_blocks(cluster, &summary);
    woke = !fault->kind && ferry_cluster_pass_barrier(cluster->blocks, cluster->count);
  } while (woke && !summary.polls);
  /* A block that neither ends nor gives way is held up by the cluster's barrier. */
  if (summary.live && !summary.polls && !fault->kind) {
    fault->kind = FERRY_FAULT_DEADLOCK;
    memcpy(fault->block, summary.live->state.id, sizeof fault->block);
  }
  cluster->blocks->round = summary.round;
  cluster->blocks->is_idle = summary.is_idle && !woke;
  return summary.live;
}

void ferry_cluster_release(struct ferry_cluster *cluster) {
  struct ferry_worker *worker = cluster->blocks->worker;
  for (unsigned rank = 0; rank < cluster->count; rank++)
    ferry_block_abandon(&cluster->blocks[rank]);
  cluster->next_free = worker->free_clusters;
  worker->free_clusters = cluster;
}
