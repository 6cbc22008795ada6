/* A cluster is a few blocks that share a barrier, and can reach each other's shared memory. One
 * worker starts them together and runs them in turns, on fibers. The worker's list of residents has
 * only the first block of each cluster, which stands for all. */
#pragma once

#include "backends/virtual/worker.h"

struct ferry_cluster {
  struct ferry_cluster *next_free;
  char *memory; /* a window for each block, FERRY_CLUSTER_STRIDE bytes apart */
  unsigned count;
  struct ferry_block blocks[FERRY_MAX_CLUSTER_BLOCKS];
};

/* Starts a cluster, and gives its first block, or null when memory runs out. A job claims clusters
 * as if they were the first blocks of its grid, and `claimed` is the state of such a block. */
struct ferry_block *ferry_cluster_start(struct ferry_worker *worker,
                                        const struct ferry_block_state *claimed);
/* Runs a round of each block, and sums them up in the first. Returns whether any thread is left. */
bool ferry_cluster_resume(struct ferry_cluster *cluster);
/* Takes back the cluster, and the stacks of any threads that have not ended. */
void ferry_cluster_release(struct ferry_cluster *cluster);

/* Completes the barrier of these blocks if all their threads have arrived or ended. Returns whether
 * that made a thread ready. A launch without clusters has one block in each. */
bool ferry_cluster_pass_barrier(struct ferry_block *blocks, unsigned count);

/* storage.c */
struct ferry_cluster *ferry_cluster_take(struct ferry_worker *worker);
