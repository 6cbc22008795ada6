/* Copies that the threads of a group share. From global to shared memory they are asynchronous. */
#pragma once

#include "../cooperative_groups.h"
#include "../cuda_pipeline.h"

#ifdef __FERRY_CUDA__

namespace cooperative_groups {

template <unsigned Unit, class Group>
__FERRY_DEVICE void __copy_async(const Group &group, char *to, const char *from, size_t bytes) {
  for (size_t at = group.thread_rank() * Unit; at < bytes; at += group.size() * Unit)
    __pipeline_memcpy_async(to + at, from + at, Unit);
}

/* `Size` is an integer or a cuda::aligned_size_t. */
template <class Group, class T, class Size>
__FERRY_DEVICE void memcpy_async(const Group &group, T *to, const T *from, const Size &size) {
  size_t bytes = size, alignment = (size_t)to | (size_t)from | bytes;
  if (!__isShared(to) || !__isGlobal(from) || alignment % 4) {
    for (size_t at = group.thread_rank(); at < bytes; at += group.size())
      ((char *)to)[at] = ((const char *)from)[at];
  } else if (alignment % 16) {
    __copy_async<4>(group, (char *)to, (const char *)from, bytes);
  } else {
    __copy_async<16>(group, (char *)to, (const char *)from, bytes);
  }
  __pipeline_commit();
}

/* Here the sizes count elements, and the smaller applies. */
template <class Group, class T, class ToCount, class FromCount>
__FERRY_DEVICE void memcpy_async(const Group &group, T *to, const ToCount &to_count, const T *from,
                                 const FromCount &from_count) {
  size_t count = (size_t)to_count < (size_t)from_count ? (size_t)to_count : (size_t)from_count;
  cooperative_groups::memcpy_async(group, to, from, count * sizeof(T));
}

template <unsigned Pending, class Group> __FERRY_DEVICE void wait_prior(const Group &group) {
  __pipeline_wait_prior(Pending);
  group.sync();
}

template <class Group> __FERRY_DEVICE void wait(const Group &group) { wait_prior<0>(group); }

} // namespace cooperative_groups

#endif
