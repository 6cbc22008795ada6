/* The groups that are parts of a block: tiles, and the threads of a warp that are active
 * together. */
#pragma once

#include "blocks.h"

namespace cooperative_groups {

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

/* A tile that lies within one warp. */
template <unsigned Size, bool Large = (Size > warpSize)>
class __tile : public __warp_group<__tile<Size>> {
public:
  template <class Parent>
  __FERRY_GROUP __tile(const Parent &, unsigned rank, unsigned count)
      : __warp_group<__tile>(__tile_lanes(Size), rank, count) {}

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

/* A tile of several warps, which meet and exchange values in shared memory. */
template <unsigned Size> class __tile<Size, true> : public thread_group {
public:
  /* All threads of the parent make their tiles together, so they can clear the counters. */
  template <class Parent>
  __FERRY_GROUP __tile(const Parent &parent, unsigned rank, unsigned count)
      : thread_group(0, Size / warpSize, __counter()), __rank(rank), __count(count) {
    if (parent.__arrivals == __arrivals) /* the parent is this very tile */
      return;
    parent.sync();
    if (__ferry::thread_in_block() % Size == 0)
      *__arrivals = 0;
    parent.sync();
  }
  __FERRY_GROUP unsigned meta_group_rank() const { return __rank; }
  __FERRY_GROUP unsigned meta_group_size() const { return __count; }

  /* One thread of each warp `gives` a value. All get the values of the tile's warps, which stay
   * until the next sync. */
  template <class T> __FERRY_GROUP const T *__gather(T value, bool gives) const {
    __shared__ __align__(alignof(T)) char slots[1024 / warpSize][sizeof(T)];
    sync();
    if (gives)
      __builtin_memcpy(slots[__ferry::thread_in_block() / warpSize], &value, sizeof value);
    sync();
    return (const T *)slots[__ferry::thread_in_block() / Size * __warps];
  }
  template <class T> __FERRY_GROUP T shfl(T value, unsigned rank) const {
    rank %= Size;
    T result = __gather(value, __ferry::lane() == rank % warpSize)[rank / warpSize];
    sync();
    return result;
  }
  __FERRY_GROUP int any(int vote) const {
    const int *votes = __gather(__any_sync(-1, vote), __ferry::lane() == 0);
    int result = 0;
    for (unsigned i = 0; i < __warps; i++)
      result |= votes[i];
    sync();
    return result;
  }
  __FERRY_GROUP int all(int vote) const { return !any(!vote); }

private:
  __FERRY_DEVICE unsigned *__counter() {
    __shared__ unsigned counters[1024 / Size];
    return &counters[__ferry::thread_in_block() / Size];
  }
  unsigned __rank, __count;
};

template <unsigned Size, class Parent = void>
class thread_block_tile : public thread_block_tile<Size, void> {
public:
  using thread_block_tile<Size, void>::thread_block_tile;
};

template <unsigned Size> class thread_block_tile<Size, void> : public __tile<Size> {
  static_assert(Size && !(Size & (Size - 1)) && Size <= 1024,
                "a tile's size must be a power of two, up to 1024");

public:
  using __tile<Size>::__tile;
  __FERRY_DEVICE constexpr unsigned num_threads() { return Size; }
  __FERRY_DEVICE constexpr unsigned size() { return Size; }
  __FERRY_DEVICE unsigned thread_rank() { return __ferry::thread_in_block() % Size; }
};

/* NVIDIA's large tiles need this memory before sm_80. ferry's have their own. */
template <unsigned = 0, unsigned = 0> struct block_tile_memory {};
template <unsigned A, unsigned B>
__FERRY_DEVICE thread_block this_thread_block(block_tile_memory<A, B> &) {
  return thread_block();
}

__FERRY_DEVICE coalesced_group coalesced_threads() { return {__activemask(), 0, 1}; }

template <unsigned Size, class Parent>
__FERRY_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
  return {parent, parent.thread_rank() / Size, (parent.size() + Size - 1) / Size};
}

__FERRY_DEVICE thread_block_tile<1> this_thread() { return tiled_partition<1>(thread_block()); }

__FERRY_DEVICE coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
  if (size == 0 || size & (size - 1) || size > warpSize)
    __trap();
  unsigned rank = parent.thread_rank() / size, count = (parent.size() + size - 1) / size;
  if (!parent.__members) {
    /* The last tile lacks the lanes that lie past the parent's end. */
    unsigned end = (rank + 1) * size;
    unsigned past = end > parent.size() ? end - parent.size() : 0;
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

/* Where large tiles were before CUDA 12. */
namespace experimental {
using cooperative_groups::block_tile_memory;
using cooperative_groups::this_thread_block;
using cooperative_groups::tiled_partition;
} // namespace experimental

} // namespace cooperative_groups
