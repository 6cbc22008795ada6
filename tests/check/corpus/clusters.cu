/* Clusters of blocks, which begin with sm_90. */
#include "buffer.h"
#include "cases.h"

#include <cooperative_groups.h>

#define CLUSTERED(name)                                                                            \
  static __global__ void __cluster_dims__(2) name##_kernel(int *data, bool bug);                   \
  static void name(bool bug) { name##_kernel<<<4, 32>>>(Buffer<int>(256), bug); }                  \
  static __global__ void name##_kernel(int *data, bool bug)

#define CLUSTER cooperative_groups::this_cluster()
#define IN_PEER(variable) CLUSTER.map_shared_rank(variable, CLUSTER.block_rank() ^ 1)
#define SYNC() asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory")

CLUSTERED(peer_not_started) {
  __shared__ int tile[32];
  if (!bug)
    SYNC();
  IN_PEER(tile)[threadIdx.x] = 1; // peer_not_started: use-after-free
  SYNC();
}

CLUSTERED(peer_has_ended) {
  __shared__ int tile[32];
  tile[threadIdx.x] = 1;
  SYNC();
  data[blockIdx.x * 32 + threadIdx.x] =
      IN_PEER(tile)[threadIdx.x]; // peer_has_ended: use-after-free
  if (!bug)
    SYNC();
}

CLUSTERED(block_barrier_only) {
  __shared__ int tile[32];
  tile[threadIdx.x] = 0;
  SYNC();
  if (CLUSTER.block_rank() == 0)
    IN_PEER(tile)[threadIdx.x] = 1;
  if (bug)
    __syncthreads();
  else
    SYNC();
  data[blockIdx.x * 32 + threadIdx.x] = tile[threadIdx.x]; // block_barrier_only: data-race
  SYNC();
}

CLUSTERED(past_the_peers_array) {
  __shared__ int tile[32];
  SYNC();
  IN_PEER(tile)[threadIdx.x + bug] = 1; // past_the_peers_array: out-of-bounds
  SYNC();
}

/* The barrier orders global memory too, but only within its cluster. */
CLUSTERED(other_cluster) {
  int writer = bug ? 0 : blockIdx.x & ~1;
  if (blockIdx.x == writer)
    data[writer * 32 + threadIdx.x] = 1;
  SYNC();
  data[128 + blockIdx.x * 32 + threadIdx.x] =
      data[writer * 32 + threadIdx.x]; // other_cluster: data-race
}

CLUSTERED(crossed_barriers) {
  if (bug && threadIdx.x == 0)
    __syncthreads(); // crossed_barriers: deadlock
  SYNC();
}

CORPUS(PROGRAM(peer_not_started), PROGRAM(peer_has_ended), PROGRAM(block_barrier_only),
       PROGRAM(past_the_peers_array), PROGRAM(other_cluster), PROGRAM(crossed_barriers))
