/* Asynchronous copies from global to shared memory. From sm_80 on they are PTX's cp.async.
 * Elsewhere each copy is over when its call returns. */
#pragma once

#include "cuda_awbarrier_primitives.h"

#ifdef __FERRY_CUDA__
#if defined(__FERRY_DEVICE_PASS__) && defined(__NVPTX__) && __CUDA_ARCH__ >= 800

#define __FERRY_COPY_ASYNC(cache, size)                                                            \
  asm volatile("cp.async." cache ".shared.global [%0], [%1], " #size                               \
               ", %2;" ::__FERRY_SHARED_OPERAND(__to),                                             \
               "l"(__from), "r"((unsigned)(size - __zeros))                                        \
               : "memory")

/* `__size` is 4, 8 or 16, and also the alignment. The last `__zeros` bytes are not read. */
__FERRY_DEVICE void __pipeline_memcpy_async(void *__to, const void *__from, size_t __size,
                                            size_t __zeros = 0) {
  if (__size == 16)
    __FERRY_COPY_ASYNC("cg", 16);
  else if (__size == 8)
    __FERRY_COPY_ASYNC("ca", 8);
  else if (__size == 4)
    __FERRY_COPY_ASYNC("ca", 4);
  else
    __trap();
}

__FERRY_DEVICE void __pipeline_commit() { asm volatile("cp.async.commit_group;" ::: "memory"); }

/* The instruction takes only a constant. To wait for more batches than were asked for is safe. */
#define __FERRY_WAIT_GROUP(count)                                                                  \
  if (__pending >= count) {                                                                        \
    asm volatile("cp.async.wait_group " #count ";" ::: "memory");                                  \
    return;                                                                                        \
  }
__FERRY_DEVICE void __pipeline_wait_prior(size_t __pending){
    __FERRY_WAIT_GROUP(7) __FERRY_WAIT_GROUP(6) __FERRY_WAIT_GROUP(5) __FERRY_WAIT_GROUP(4)
        __FERRY_WAIT_GROUP(3) __FERRY_WAIT_GROUP(2) __FERRY_WAIT_GROUP(1) __FERRY_WAIT_GROUP(0)}

__FERRY_DEVICE void __pipeline_arrive_on(__mbarrier_t *__barrier) {
  asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" ::__FERRY_SHARED_OPERAND(__barrier)
               : "memory");
}

#else

__FERRY_DEVICE void __pipeline_memcpy_async(void *__to, const void *__from, size_t __size,
                                            size_t __zeros = 0) {
  __builtin_memcpy(__builtin_assume_aligned(__to, 4), __builtin_assume_aligned(__from, 4),
                   __size - __zeros);
  __builtin_memset((char *)__to + __size - __zeros, 0, __zeros);
}
__FERRY_DEVICE void __pipeline_commit() {}
__FERRY_DEVICE void __pipeline_wait_prior(size_t) {}
__FERRY_DEVICE void __pipeline_arrive_on(__mbarrier_t *) {}

#endif
#endif
