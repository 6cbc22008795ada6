/* What the checker knows of clusters: whose shared memory an address is, and what their barrier
 * orders. One runner has all the blocks of a cluster. */
#pragma once

#include "observers/check/kernel/threads.h"

/* Whether the address is in the shared memory of any block of this block's cluster. */
bool ferry_cluster_holds(const struct block *block, uintptr_t address);
struct block *ferry_cluster_find_owner(const struct block *block, uintptr_t address);

/* The block of this block's cluster that has the address in its shared memory. Null if the address
 * is elsewhere, or if that block has yet to start or has ended. */
static inline struct block *ferry_owner_of(struct block *block, uintptr_t address) {
  if (address - block->shared < FERRY_SHARED_LIMIT)
    return block;
  return block->state->cluster[0] ? ferry_cluster_find_owner(block, address) : NULL;
}

/* The halves of the barrier. */
void ferry_cluster_arrive(struct thread *thread, bool releases);
void ferry_cluster_leave(struct thread *thread);
