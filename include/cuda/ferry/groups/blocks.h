/* The groups that are made of whole blocks: one block, a cluster, and the grid. */
#pragma once

#include "../../cuda_runtime.h"
#include "../sm_90.h"

#define __FERRY_GROUP __device__ __FERRY_INLINE

namespace __ferry {

/* A barrier for some warps of a block. The counter in shared memory only ever grows. */
__FERRY_DEVICE void sync_warps(unsigned *arrivals, unsigned warps) {
  __syncwarp();
  if (lane() == 0) {
    __threadfence_block();
    unsigned before = atomicAdd_block(arrivals, 1);
    unsigned goal = before - before % warps + warps;
    while ((int)(__scoped_atomic_load_n(arrivals, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_WRKGRP) - goal) <
           0) {
    }
  }
  __syncwarp();
}

#ifdef __NVPTX__
/* Clang has no built-in for these registers. */
__device__ unsigned environment_high() __asm__("llvm.nvvm.read.ptx.sreg.envreg1");
__device__ unsigned environment_low() __asm__("llvm.nvvm.read.ptx.sreg.envreg2");
#endif

/* The word in which the blocks of a cooperative launch meet, or null in any other launch. It is the
 * second of two, whose address NVIDIA's driver and ferry's runtime both put here. */
__FERRY_DEVICE unsigned *grid_arrivals() {
#ifdef __NVPTX__
  size_t address = (size_t)environment_high() << 32 | environment_low();
#else
  size_t address = ((const size_t *)__builtin_amdgcn_implicitarg_ptr())[11];
#endif
  return address ? (unsigned *)address + 1 : nullptr;
}

} // namespace __ferry

namespace cooperative_groups {

/* Any group within a block: some lanes of one warp, some whole warps, or else the block. */
class thread_group {
public:
  __FERRY_GROUP explicit thread_group(__ferry::lanes members, unsigned warps = 0,
                                      unsigned *arrivals = nullptr)
      : __members(members), __warps(warps), __arrivals(arrivals) {}
  __FERRY_GROUP unsigned num_threads() const {
    if (__members)
      return __popcll(__members);
    return __warps ? __warps * warpSize : blockDim.x * blockDim.y * blockDim.z;
  }
  __FERRY_GROUP unsigned size() const { return num_threads(); }
  __FERRY_GROUP unsigned thread_rank() const {
    if (__members)
      return __popcll(__members & ((1ull << __ferry::lane()) - 1));
    return __warps ? __ferry::thread_in_block() % size() : __ferry::thread_in_block();
  }
  __FERRY_GROUP void sync() const {
    if (__members)
      __syncwarp(__members);
    else if (__warps)
      __ferry::sync_warps(__arrivals, __warps);
    else
      __syncthreads();
  }

  __ferry::lanes __members;
  unsigned __warps, *__arrivals;
};

class thread_block : public thread_group {
public:
  __FERRY_GROUP thread_block() : thread_group(0) {}
  __FERRY_DEVICE unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  __FERRY_DEVICE unsigned size() { return num_threads(); }
  __FERRY_DEVICE unsigned thread_rank() { return __ferry::thread_in_block(); }
  __FERRY_DEVICE dim3 group_index() { return blockIdx; }
  __FERRY_DEVICE dim3 thread_index() { return threadIdx; }
  __FERRY_DEVICE dim3 dim_threads() { return blockDim; }
  __FERRY_DEVICE dim3 group_dim() { return blockDim; }

  struct arrival_token {};
  __FERRY_DEVICE arrival_token barrier_arrive() { return {}; }
  __FERRY_DEVICE void barrier_wait(arrival_token &&) { sync(); }
  __FERRY_DEVICE void sync() { __syncthreads(); }
};

/* What the grid and a cluster work out from their dim_blocks and block_index. */
template <class Group, class Count> class __group_of_blocks {
public:
  __FERRY_DEVICE Count num_blocks() { return __volume(Group::dim_blocks()); }
  __FERRY_DEVICE Count block_rank() { return __rank(Group::block_index(), Group::dim_blocks()); }
  __FERRY_DEVICE Count num_threads() { return num_blocks() * thread_block::size(); }
  __FERRY_DEVICE Count size() { return num_threads(); }
  __FERRY_DEVICE Count thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  __FERRY_DEVICE dim3 dim_threads() {
    dim3 blocks = Group::dim_blocks();
    return dim3(blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z);
  }
  __FERRY_DEVICE dim3 thread_index() {
    dim3 block = Group::block_index();
    return dim3(block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y,
                block.z * blockDim.z + threadIdx.z);
  }
  __FERRY_DEVICE void sync() { Group::barrier_wait(Group::barrier_arrive()); }

protected:
  __FERRY_DEVICE Count __volume(dim3 size) { return (Count)size.x * size.y * size.z; }
  __FERRY_DEVICE Count __rank(dim3 index, dim3 size) {
    return index.x + size.x * (index.y + (Count)size.y * index.z);
  }
};

#ifdef __FERRY_SM_90
#define _CG_HAS_CLUSTER_GROUP /* programs test for this name */

class cluster_group : public __group_of_blocks<cluster_group, unsigned> {
public:
  __FERRY_DEVICE dim3 block_index() { return __clusterRelativeBlockIdx(); }
  __FERRY_DEVICE dim3 dim_blocks() { return __clusterDim(); }
  __FERRY_DEVICE unsigned query_shared_rank(const void *address) {
    return __cluster_query_shared_rank(address);
  }
  template <class T> __FERRY_DEVICE T *map_shared_rank(T *address, int rank) {
    return (T *)__cluster_map_shared_rank(address, rank);
  }

  struct arrival_token {};
  __FERRY_DEVICE arrival_token barrier_arrive() {
    __cluster_barrier_arrive();
    return {};
  }
  __FERRY_DEVICE void barrier_wait(arrival_token && = {}) { __cluster_barrier_wait(); }
};

__FERRY_DEVICE cluster_group this_cluster() { return cluster_group(); }
#else
__device__ int this_cluster() __FERRY_LEFT_OUT("clusters before sm_90, or on AMD's GPUs");
#endif

class grid_group : public __group_of_blocks<grid_group, unsigned long long> {
public:
  __FERRY_DEVICE dim3 block_index() { return blockIdx; }
  __FERRY_DEVICE dim3 dim_blocks() { return gridDim; }
  __FERRY_DEVICE dim3 group_dim() { return gridDim; }
  __FERRY_DEVICE bool is_valid() { return __ferry::grid_arrivals(); }
#ifdef _CG_HAS_CLUSTER_GROUP
  __FERRY_DEVICE dim3 cluster_index() { return __clusterIdx(); }
  __FERRY_DEVICE dim3 dim_clusters() { return __clusterGridDimInClusters(); }
  __FERRY_DEVICE unsigned long long num_clusters() { return __volume(dim_clusters()); }
  __FERRY_DEVICE unsigned long long cluster_rank() {
    return __rank(cluster_index(), dim_clusters());
  }
#endif

  /* The blocks' arrivals add up to the word's top bit. That flips when the last one comes, and
   * leaves the other bits as they were, ready for the next barrier or launch. */
  typedef unsigned arrival_token;
  __FERRY_DEVICE arrival_token barrier_arrive() {
    if (!is_valid())
      __trap(); /* grid.sync() needs cudaLaunchCooperativeKernel */
    __syncthreads();
    if (thread_block::thread_rank() != 0)
      return 0;
    __threadfence();
    return atomicAdd(__ferry::grid_arrivals(), block_rank() ? 1 : 0x80000001 - num_blocks());
  }
  __FERRY_DEVICE void barrier_wait(arrival_token &&before) {
    for (bool waits = thread_block::thread_rank() == 0; waits;) {
      unsigned now =
          __scoped_atomic_load_n(__ferry::grid_arrivals(), __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE);
      waits = now >> 31 == before >> 31;
    }
    __syncthreads();
  }
};

__FERRY_DEVICE thread_block this_thread_block() { return thread_block(); }
__FERRY_DEVICE grid_group this_grid() { return grid_group(); }

template <class Group> __FERRY_DEVICE void sync(const Group &group) { group.sync(); }
template <class Group> __FERRY_DEVICE void synchronize(const Group &group) { group.sync(); }
template <class Group>
__FERRY_DEVICE auto thread_rank(const Group &group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}
template <class Group>
__FERRY_DEVICE auto group_size(const Group &group) -> decltype(group.size()) {
  return group.size();
}

} // namespace cooperative_groups
