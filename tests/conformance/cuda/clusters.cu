// Clusters of blocks: their ids, their barrier, and the shared memory that they open to each other.
// skip: gfx90a AMD's GPUs have no clusters
// skip: hsa AMD's GPUs have no clusters
#include "check.h"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
#define HAS_CLUSTERS
#endif

enum { THREADS = 48, ROUNDS = 3 };

/* Each round moves every value to the block with the next rank. */
__global__ void rotate(dim3 size, bool is_explicit) {
#ifdef HAS_CLUSTERS
  __shared__ unsigned values[THREADS];
  cg::cluster_group cluster = cg::this_cluster();
  unsigned count = size.x * size.y * size.z, rank = cluster.block_rank(), self = threadIdx.x;
  CHECK(cluster.num_blocks() == count && cluster.dim_blocks().y == size.y);
  CHECK(rank ==
        blockIdx.x % size.x + size.x * (blockIdx.y % size.y + blockIdx.z % size.z * size.y));
  CHECK(__clusterRelativeBlockRank() == rank && __clusterSizeInBlocks() == count);
  CHECK(__clusterIdx().y == blockIdx.y / size.y && __clusterDimIsSpecified() == is_explicit);
  CHECK(__clusterGridDimInClusters().x == gridDim.x / size.x);

  unsigned first = cg::this_grid().cluster_rank() * 10000 + self;
  unsigned *next = cluster.map_shared_rank(values, (rank + 1) % count);
  CHECK(cluster.query_shared_rank(next) == (rank + 1) % count);
  CHECK(cluster.map_shared_rank(next, rank) == values);
  CHECK(__isClusterShared(next) && !__isClusterShared(&device_failures));
  unsigned value = first + rank * 100;
  for (int round = 0; round < ROUNDS; round++) {
    cluster.sync();
    next[THREADS - 1 - self] = value;
    cluster.sync();
    value = values[THREADS - 1 - self];
  }
  CHECK(value == first + (rank + ROUNDS * (count - 1)) % count * 100);
#endif
}

/* The odd threads end at once, and the barrier does not wait for them. */
__global__ void
#ifdef HAS_CLUSTERS
__cluster_dims__(4)
#endif
    add_up() {
#ifdef HAS_CLUSTERS
  extern __shared__ unsigned total[];
  cg::cluster_group cluster = cg::this_cluster();
  if (threadIdx.x % 2)
    return;
  if (threadIdx.x == 0)
    *total = 0;
  __cluster_barrier_arrive();
  unsigned *last = cluster.map_shared_rank(total, 3);
  __cluster_barrier_wait();
  atomicAdd(last, cluster.block_rank() + 1);
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
  CHECK(*total == (cluster.block_rank() == 3 ? 10 * THREADS / 2 : 0));
#endif
}

/* Each of two blocks stores to the other by a 32-bit address, and tells it through an mbarrier. */
__global__ void exchange() {
#ifdef HAS_CLUSTERS
  __shared__ struct {
    unsigned long long barrier;
    unsigned value;
  } box;
  unsigned own = __cvta_generic_to_shared(&box), peer = blockIdx.x % 2 ^ 1, remote, rank, done = 0;
  asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(own) : "memory");
  cg::this_cluster().sync();
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remote) : "r"(own), "r"(peer));
  asm("getctarank.shared::cluster.u32 %0, %1;" : "=r"(rank) : "r"(remote));
  asm volatile("st.shared::cluster.u32 [%0 + 8], %1;"
               "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(remote),
               "r"(blockIdx.x)
               : "memory");
  // NOLINTNEXTLINE(bugprone-infinite-loop): the assembly sets it
  while (!done)
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%1], 0;"
                 "selp.u32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(own)
                 : "memory");
  CHECK(rank == peer && box.value == (blockIdx.x ^ 1));
  cg::this_cluster().sync();
#endif
}

template <class... Parameters>
cudaError_t launch(void (*kernel)(Parameters...), dim3 grid, dim3 cluster, unsigned threads,
                   Parameters... arguments) {
  cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
  attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
  cudaLaunchConfig_t config = {grid, threads, sizeof(unsigned), nullptr, &attribute, 1};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

int main() {
  int has_clusters = 0;
  OK(cudaDeviceGetAttribute(&has_clusters, cudaDevAttrClusterLaunch, 0));
  cudaDeviceProp device;
  OK(cudaGetDeviceProperties(&device, 0));
  if (device.major < 9) {
    puts("clusters need sm_90");
    return 77;
  }
  CHECK(has_clusters);
  rotate<<<3, THREADS>>>(dim3(1), false);
  for (dim3 size : {dim3(2), dim3(1, 3), dim3(2, 2, 2)})
    OK(launch(rotate, dim3(4, 6, 2), size, THREADS, size, true));
  GIVES(cudaErrorInvalidClusterSize, launch(rotate, 3, 2, THREADS, dim3(2), true));
  add_up<<<12, THREADS, sizeof(unsigned)>>>();
  OK(launch(exchange, 6, 2, 1));
  return finish();
}
