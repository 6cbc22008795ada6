/* Cooperative groups: the grid (without its barrier), blocks, tiles of a warp, and the threads of a
 * warp that are active together. */
#pragma once

#include "cuda_runtime.h"

#ifdef __FERRY_CUDA__

#define __FERRY_GROUP __device__ __FERRY_INLINE

namespace cooperative_groups {

/* Any group within a block: some lanes of one warp or, with no lanes, the whole block. */
class thread_group {
public:
  __FERRY_GROUP explicit thread_group(__ferry::lanes members) : __members(members) {}
  __FERRY_GROUP unsigned num_threads() const {
    return __members ? __popcll(__members) : blockDim.x * blockDim.y * blockDim.z;
  }
  __FERRY_GROUP unsigned size() const { return num_threads(); }
  __FERRY_GROUP unsigned thread_rank() const {
    return __members ? __popcll(__members & ((1ull << __ferry::lane()) - 1))
                     : __ferry::thread_in_block();
  }
  __FERRY_GROUP void sync() const { __members ? __syncwarp(__members) : __syncthreads(); }

  __ferry::lanes __members;
};

class thread_block : public thread_group {
public:
  __FERRY_GROUP thread_block() : thread_group(0) {}
  __FERRY_DEVICE unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  __FERRY_DEVICE unsigned size() { return num_threads(); }
  __FERRY_DEVICE unsigned thread_rank() { return __ferry::thread_in_block(); }
  __FERRY_DEVICE void sync() { __syncthreads(); }
  __FERRY_DEVICE dim3 group_index() { return blockIdx; }
  __FERRY_DEVICE dim3 thread_index() { return threadIdx; }
  __FERRY_DEVICE dim3 dim_threads() { return blockDim; }
  __FERRY_DEVICE dim3 group_dim() { return blockDim; }
};

class grid_group {
public:
  __FERRY_DEVICE unsigned long long num_blocks() {
    return 1ull * gridDim.x * gridDim.y * gridDim.z;
  }
  __FERRY_DEVICE unsigned long long block_rank() {
    return blockIdx.x + gridDim.x * (blockIdx.y + 1ull * gridDim.y * blockIdx.z);
  }
  __FERRY_DEVICE unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
  __FERRY_DEVICE unsigned long long size() { return num_threads(); }
  __FERRY_DEVICE unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  __FERRY_DEVICE dim3 block_index() { return blockIdx; }
  __FERRY_DEVICE dim3 dim_blocks() { return gridDim; }
  __FERRY_DEVICE dim3 group_dim() { return gridDim; }
  __FERRY_DEVICE bool is_valid() { return false; }
  static __device__ void sync() __FERRY_LEFT_OUT("barriers across a grid");
};

/* What tiles and coalesced groups share. Results have a bit for each rank, not for each lane. */
template <class Group> class __warp_group : public thread_group {
public:
  __FERRY_GROUP __warp_group(__ferry::lanes members, unsigned rank, unsigned count)
      : thread_group(members), __rank(rank), __count(count) {}
  __FERRY_GROUP void sync() const { __syncwarp(__members); }
  __FERRY_GROUP unsigned meta_group_rank() const { return __rank; }
  __FERRY_GROUP unsigned meta_group_size() const { return __count; }
  __FERRY_GROUP int any(int vote) const { return __any_sync(__members, vote); }
  __FERRY_GROUP int all(int vote) const { return __all_sync(__members, vote); }
  __FERRY_GROUP __ferry::lanes ballot(int vote) const {
    return ranks(__ballot_sync(__members, vote));
  }
  template <class T> __FERRY_GROUP __ferry::lanes match_any(T value) const {
    return ranks(__match_any_sync(__members, value));
  }
  template <class T> __FERRY_GROUP __ferry::lanes match_all(T value, int &agree) const {
    return ranks(__match_all_sync(__members, value, &agree));
  }

private:
  __FERRY_GROUP __ferry::lanes ranks(__ferry::lanes lanes) const {
    return static_cast<const Group *>(this)->__ranks(lanes);
  }
  unsigned __rank, __count;
};

class coalesced_group : public __warp_group<coalesced_group> {
public:
  using __warp_group::__warp_group;
  template <class T> __FERRY_GROUP T shfl(T value, unsigned rank) const {
    return __ferry::shuffle_value(__ferry::from_index, __members, value, __lane_of(rank % size()),
                                  warpSize);
  }
  template <class T> __FERRY_GROUP T shfl_up(T value, unsigned by) const {
    return shfl(value, thread_rank() >= by ? thread_rank() - by : thread_rank());
  }
  template <class T> __FERRY_GROUP T shfl_down(T value, unsigned by) const {
    return shfl(value, thread_rank() + by < size() ? thread_rank() + by : thread_rank());
  }

  __FERRY_GROUP unsigned __lane_of(unsigned rank) const {
    __ferry::lanes left = __members;
    for (; rank; rank--)
      left &= left - 1;
    return __builtin_ctzll(left);
  }
  __FERRY_GROUP __ferry::lanes __ranks(__ferry::lanes lanes) const {
    __ferry::lanes result = 0, bit = 1;
    for (__ferry::lanes left = __members; left; left &= left - 1, bit <<= 1)
      result |= lanes & left & -left ? bit : 0;
    return result;
  }
};

__FERRY_DEVICE __ferry::lanes __tile_lanes(unsigned size) {
  return ~0ull >> (64 - size) << (__ferry::lane() & -size);
}

template <unsigned Size, class Parent = void>
class thread_block_tile : public thread_block_tile<Size, void> {
public:
  using thread_block_tile<Size, void>::thread_block_tile;
};

template <unsigned Size>
class thread_block_tile<Size, void> : public __warp_group<thread_block_tile<Size, void>> {
  static_assert(Size && !(Size & (Size - 1)), "a tile's size must be a power of two");
  static_assert(Size <= 8 * sizeof(__ferry::lanes), "ferry does not support tiles above a warp");

public:
  __FERRY_GROUP thread_block_tile(unsigned rank, unsigned count)
      : __warp_group<thread_block_tile>(__tile_lanes(Size), rank, count) {
    if (Size > warpSize)
      __trap();
  }
  __FERRY_DEVICE constexpr unsigned num_threads() { return Size; }
  __FERRY_DEVICE constexpr unsigned size() { return Size; }
  __FERRY_DEVICE unsigned thread_rank() { return __ferry::thread_in_block() % Size; }

#define __FERRY_TILE_SHUFFLE(name, mode)                                                           \
  template <class T> __FERRY_GROUP T name(T value, unsigned by) const {                            \
    return __ferry::shuffle_value(__ferry::mode, this->__members, value, by, Size);                \
  }
  __FERRY_TILE_SHUFFLE(shfl, from_index)
  __FERRY_TILE_SHUFFLE(shfl_up, from_below)
  __FERRY_TILE_SHUFFLE(shfl_down, from_above)
  __FERRY_TILE_SHUFFLE(shfl_xor, from_xor)

  __FERRY_GROUP __ferry::lanes __ranks(__ferry::lanes lanes) const {
    return lanes >> (__ferry::lane() & -Size);
  }
};

template <unsigned = 0> struct __FERRY_LEFT_OUT("tiles above a warp") block_tile_memory {};

__FERRY_DEVICE thread_block this_thread_block() { return thread_block(); }
__FERRY_DEVICE grid_group this_grid() { return grid_group(); }
__FERRY_DEVICE coalesced_group coalesced_threads() { return {__activemask(), 0, 1}; }
__FERRY_DEVICE thread_block_tile<1> this_thread() {
  return {thread_block::thread_rank(), thread_block::size()};
}

template <unsigned Size, class Parent>
__FERRY_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
  return {parent.thread_rank() / Size, (parent.size() + Size - 1) / Size};
}

__FERRY_DEVICE coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
  if (size == 0 || size & (size - 1) || size > warpSize)
    __trap();
  unsigned rank = parent.thread_rank() / size, count = (parent.size() + size - 1) / size;
  if (!parent.__members) {
    unsigned past = (rank + 1) * size > parent.size() ? (rank + 1) * size - parent.size() : 0;
    return {__tile_lanes(size) & __tile_lanes(size) >> past, rank, count};
  }
  return {__match_any_sync(parent.__members, rank), rank, count};
}

template <class Group, class Label>
__FERRY_DEVICE coalesced_group labeled_partition(const __warp_group<Group> &parent, Label label) {
  __ferry::lanes same = __match_any_sync(parent.__members, label), first = same & -same;
  __ferry::lanes leaders = __ballot_sync(parent.__members, first >> __ferry::lane() & 1);
  return {same, (unsigned)__popcll(leaders & (first - 1)), (unsigned)__popcll(leaders)};
}

template <class Group>
__FERRY_DEVICE coalesced_group binary_partition(const __warp_group<Group> &parent, bool side) {
  __ferry::lanes yes = __ballot_sync(parent.__members, side), no = parent.__members & ~yes;
  return {side ? yes : no, side && no, yes && no ? 2u : 1u};
}

template <class Group> __FERRY_DEVICE void sync(const Group &group) { group.sync(); }
template <class Group> __FERRY_DEVICE void synchronize(const Group &group) { group.sync(); }

/* --- Reductions and scans. */

#define __FERRY_COMBINER(name, expression)                                                         \
  template <class T> struct name {                                                                 \
    __FERRY_GROUP T operator()(T a, T b) const { return expression; }                              \
  };
__FERRY_COMBINER(plus, a + b)
__FERRY_COMBINER(less, b < a ? b : a)
__FERRY_COMBINER(greater, a < b ? b : a)
__FERRY_COMBINER(bit_and, a &b)
__FERRY_COMBINER(bit_or, a | b)
__FERRY_COMBINER(bit_xor, a ^ b)

template <class Group, class T, class Combine = plus<T>>
__FERRY_DEVICE T inclusive_scan(const Group &group, T value, Combine combine = Combine()) {
  for (unsigned by = 1; by < group.size(); by *= 2) {
    T before = group.shfl_up(value, by);
    if (group.thread_rank() >= by)
      value = combine(before, value);
  }
  return value;
}

template <class Group, class T, class Combine = plus<T>>
__FERRY_DEVICE T exclusive_scan(const Group &group, T value, Combine combine = Combine()) {
  T before = group.shfl_up(inclusive_scan(group, value, combine), 1);
  return group.thread_rank() ? before : T();
}

template <class Group, class T, class Combine>
__FERRY_DEVICE T reduce(const Group &group, T value, Combine combine) {
  return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

} // namespace cooperative_groups

#endif
