/* Reductions and scans over tiles and coalesced groups. */
#pragma once

#include "tiles.h"

#include <type_traits>

namespace cooperative_groups {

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

template <unsigned Size>
__FERRY_DEVICE thread_block_tile<warpSize> __warp_of(const __tile<Size> &) {
  return tiled_partition<warpSize>(thread_block());
}

/* --- Scans. */

template <class Base, class Group, class T, class Combine>
__FERRY_DEVICE T __inclusive_scan(const __warp_group<Base> &, const Group &group, T value,
                                  Combine combine) {
  for (unsigned by = 1; by < group.size(); by *= 2) {
    T before = group.shfl_up(value, by);
    if (group.thread_rank() >= by)
      value = combine(before, value);
  }
  return value;
}

template <class Base, class Group, class T>
__FERRY_DEVICE T __from_previous(const __warp_group<Base> &, const Group &group, T value) {
  return group.shfl_up(value, 1);
}

template <unsigned Size, class Group, class T, class Combine>
__FERRY_DEVICE T __inclusive_scan(const __tile<Size, true> &, const Group &tile, T value,
                                  Combine combine) {
  auto warp = __warp_of(tile);
  value = __inclusive_scan(warp, warp, value, combine);
  const T *totals = tile.__gather(value, warp.thread_rank() == warpSize - 1);
  for (unsigned i = tile.thread_rank() / warpSize; i--;)
    value = combine(totals[i], value);
  tile.sync();
  return value;
}

template <unsigned Size, class Group, class T>
__FERRY_DEVICE T __from_previous(const __tile<Size, true> &, const Group &tile, T value) {
  auto warp = __warp_of(tile);
  const T *lasts = tile.__gather(value, warp.thread_rank() == warpSize - 1);
  value = warp.shfl_up(value, 1);
  if (warp.thread_rank() == 0 && tile.thread_rank() != 0)
    value = lasts[tile.thread_rank() / warpSize - 1];
  tile.sync();
  return value;
}

template <class Group, class T, class Combine = plus<T>>
__FERRY_DEVICE T inclusive_scan(const Group &group, T value, Combine combine = Combine()) {
  return __inclusive_scan(group, group, value, combine);
}

template <class Group, class T, class Combine = plus<T>>
__FERRY_DEVICE T exclusive_scan(const Group &group, T value, Combine combine = Combine()) {
  T before = __from_previous(group, group, inclusive_scan(group, value, combine));
  return group.thread_rank() ? before : T();
}

/* --- Reductions. */

template <class T, class Combine>
__FERRY_DEVICE T __reduce(const coalesced_group &group, T value, Combine combine) {
  return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

template <unsigned Size, class T, class Combine>
__FERRY_DEVICE T __reduce(const __tile<Size, false> &tile, T value, Combine combine) {
#pragma unroll
  for (unsigned by = Size / 2; by; by /= 2)
    value = combine(value, tile.shfl_xor(value, by));
  return value;
}

#if defined(__FERRY_DEVICE_PASS__) && defined(__NVPTX__) && __CUDA_ARCH__ >= 800
#define __FERRY_REDUX(Combine, name, T)                                                            \
  __FERRY_DEVICE T __reduce(const coalesced_group &group, T value, Combine<T>) {                   \
    return __reduce_##name##_sync(group.__members, value);                                         \
  }                                                                                                \
  __FERRY_DEVICE T __reduce(const __tile<32> &, T value, Combine<T>) {                             \
    return __reduce_##name##_sync(-1, value);                                                      \
  }
#define __FERRY_REDUX_BOTH(Combine, name)                                                          \
  __FERRY_REDUX(Combine, name, int)                                                                \
  __FERRY_REDUX(Combine, name, unsigned)
__FERRY_REDUX_BOTH(plus, add)
__FERRY_REDUX_BOTH(less, min)
__FERRY_REDUX_BOTH(greater, max)
__FERRY_REDUX_BOTH(bit_and, and)
__FERRY_REDUX_BOTH(bit_or, or)
__FERRY_REDUX_BOTH(bit_xor, xor)
#endif

template <unsigned Size, class T, class Combine>
__FERRY_DEVICE T __reduce(const __tile<Size, true> &tile, T value, Combine combine) {
  const T *totals = tile.__gather(__reduce(__warp_of(tile), value, combine), __ferry::lane() == 0);
  value = totals[0];
  for (unsigned i = 1; i < Size / warpSize; i++)
    value = combine(value, totals[i]);
  tile.sync();
  return value;
}

template <class Group, class T, class Combine>
__FERRY_DEVICE auto reduce(const Group &group, T value, Combine combine) ->
    typename std::decay<decltype(combine(value, value))>::type {
  typename std::decay<decltype(combine(value, value))>::type widened = value;
  return __reduce(group, widened, combine);
}

/* --- Results that go to a cuda::atomic or cuda::atomic_ref. Its own order applies. */

template <class Atomic, class T, class Combine>
__FERRY_DEVICE T __update(Atomic &atomic, T value, Combine combine) {
  auto old = atomic.load();
  while (!atomic.compare_exchange_weak(old, combine(old, value))) {
  }
  return old;
}

template <class Group, class Atomic, class T, class Combine>
__FERRY_DEVICE void reduce_update_async(const Group &group, Atomic &&atomic, T value,
                                        Combine combine) {
  T total = reduce(group, value, combine);
  if (group.thread_rank() == 0)
    __update(atomic, total, combine);
}

template <class Atomic, class T>
__FERRY_DEVICE auto __store(Atomic &atomic, T value) -> decltype(atomic.store(value)) {
  atomic.store(value);
}
template <class Target, class T> __FERRY_DEVICE void __store(Target *target, T value) {
  *target = value;
}

template <class Group, class Target, class T, class Combine>
__FERRY_DEVICE void reduce_store_async(const Group &group, Target &&target, T value,
                                       Combine combine) {
  T total = reduce(group, value, combine);
  if (group.thread_rank() == 0)
    __store(target, total);
}

/* The last thread adds the group's total to `atomic`, and all get what that held before. */
template <class Group, class Atomic, class T, class Combine>
__FERRY_DEVICE T __claim(const Group &group, Atomic &atomic, T scanned, Combine combine) {
  unsigned last = group.size() - 1;
  return group.shfl(group.thread_rank() == last ? __update(atomic, scanned, combine) : scanned,
                    last);
}

template <class Group, class Atomic, class T, class Combine = plus<T>>
__FERRY_DEVICE T inclusive_scan_update(const Group &group, Atomic &&atomic, T value,
                                       Combine combine = Combine()) {
  T scanned = inclusive_scan(group, value, combine);
  return combine(__claim(group, atomic, scanned, combine), scanned);
}

template <class Group, class Atomic, class T, class Combine = plus<T>>
__FERRY_DEVICE T exclusive_scan_update(const Group &group, Atomic &&atomic, T value,
                                       Combine combine = Combine()) {
  T scanned = inclusive_scan(group, value, combine);
  T old = __claim(group, atomic, scanned, combine);
  T before = __from_previous(group, group, scanned);
  return group.thread_rank() ? combine(old, before) : old;
}

/* --- Calls by one thread. */

template <class Group, class Function, class... Arguments>
__FERRY_DEVICE void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
  if (group.thread_rank() == 0)
    function(static_cast<Arguments &&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__FERRY_DEVICE auto invoke_one_broadcast(const Group &group, Function &&function,
                                         Arguments &&...arguments) ->
    typename std::decay<decltype(function(static_cast<Arguments &&>(arguments)...))>::type {
  typename std::decay<decltype(function(static_cast<Arguments &&>(arguments)...))>::type result{};
  if (group.thread_rank() == 0)
    result = function(static_cast<Arguments &&>(arguments)...);
  return group.shfl(result, 0);
}

} // namespace cooperative_groups
