/* Barriers in shared memory at which arriving and waiting are separate steps. From sm_80 on they
 * are PTX's mbarrier. Elsewhere the word holds the phase in its top bit, the threads that each
 * phase expects from bit 32 up, and those that this phase still lacks in its low half. */
#pragma once

#include "cuda_runtime.h"

#include <stdint.h>

#ifdef __FERRY_CUDA__

typedef uint64_t __mbarrier_t, __mbarrier_token_t;

__FERRY_DEVICE uint32_t __mbarrier_maximum_count() { return (1 << 20) - 1; }

#if defined(__FERRY_DEVICE_PASS__) && defined(__NVPTX__) && __CUDA_ARCH__ >= 800

#define __FERRY_SHARED_OPERAND(address) "r"((unsigned)__cvta_generic_to_shared(address))

__FERRY_DEVICE void __mbarrier_init(__mbarrier_t *__barrier, uint32_t __count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::__FERRY_SHARED_OPERAND(__barrier),
               "r"(__count)
               : "memory");
}
__FERRY_DEVICE void __mbarrier_inval(__mbarrier_t *__barrier) {
  asm volatile("mbarrier.inval.shared.b64 [%0];" ::__FERRY_SHARED_OPERAND(__barrier) : "memory");
}

#define __FERRY_ARRIVE(name, instruction)                                                          \
  __FERRY_DEVICE __mbarrier_token_t name(__mbarrier_t *__barrier) {                                \
    __mbarrier_token_t __token;                                                                    \
    asm volatile(instruction ".shared.b64 %0, [%1];"                                               \
                 : "=l"(__token)                                                                   \
                 : __FERRY_SHARED_OPERAND(__barrier)                                               \
                 : "memory");                                                                      \
    return __token;                                                                                \
  }
__FERRY_ARRIVE(__mbarrier_arrive, "mbarrier.arrive")
__FERRY_ARRIVE(__mbarrier_arrive_and_drop, "mbarrier.arrive_drop")

#define __FERRY_TEST_WAIT(name, instruction, Phase, constraint)                                    \
  __FERRY_DEVICE bool name(__mbarrier_t *__barrier, Phase __phase) {                               \
    unsigned __done;                                                                               \
    asm volatile("{ .reg .pred done; " instruction ".shared.b64 done, [%1], %2;"                   \
                 "selp.b32 %0, 1, 0, done; }"                                                      \
                 : "=r"(__done)                                                                    \
                 : __FERRY_SHARED_OPERAND(__barrier), constraint                                   \
                 : "memory");                                                                      \
    return __done;                                                                                 \
  }
__FERRY_TEST_WAIT(__mbarrier_test_wait, "mbarrier.test_wait", __mbarrier_token_t, "l"(__phase))
__FERRY_TEST_WAIT(__mbarrier_test_wait_parity, "mbarrier.test_wait.parity", bool,
                  "r"((unsigned)__phase))

#else

namespace __ferry {

__FERRY_DEVICE uint64_t arrive(__mbarrier_t *barrier, bool drops) {
  __threadfence_block();
  return update<__MEMORY_SCOPE_WRKGRP>(barrier, [=](uint64_t state) -> uint64_t {
    state -= ((uint64_t)drops << 32) + 1;
    if ((uint32_t)state != 0)
      return state;
    return (state ^ 1ull << 63) | (state >> 32 & __mbarrier_maximum_count());
  });
}

} // namespace __ferry

__FERRY_DEVICE void __mbarrier_init(__mbarrier_t *__barrier, uint32_t __count) {
  *__barrier = (uint64_t)__count << 32 | __count;
}
__FERRY_DEVICE void __mbarrier_inval(__mbarrier_t *) {}
__FERRY_DEVICE __mbarrier_token_t __mbarrier_arrive(__mbarrier_t *__barrier) {
  return __ferry::arrive(__barrier, false);
}
__FERRY_DEVICE __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t *__barrier) {
  return __ferry::arrive(__barrier, true);
}
__FERRY_DEVICE bool __mbarrier_test_wait_parity(__mbarrier_t *__barrier, bool __phase) {
  return __scoped_atomic_load_n(__barrier, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_WRKGRP) >> 63 !=
         __phase;
}
__FERRY_DEVICE bool __mbarrier_test_wait(__mbarrier_t *__barrier, __mbarrier_token_t __token) {
  return __mbarrier_test_wait_parity(__barrier, __token >> 63);
}

#endif

/* These may wait up to the given nanoseconds, and so may also return at once. */
__FERRY_DEVICE bool __mbarrier_try_wait(__mbarrier_t *__barrier, __mbarrier_token_t __token,
                                        uint32_t) {
  return __mbarrier_test_wait(__barrier, __token);
}
__FERRY_DEVICE bool __mbarrier_try_wait_parity(__mbarrier_t *__barrier, bool __phase, uint32_t) {
  return __mbarrier_test_wait_parity(__barrier, __phase);
}

#endif
