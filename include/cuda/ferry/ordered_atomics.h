/* nvcc's __nv_atomic_ functions, which take a memory order and a scope. As there, both must be
 * constants. They are macros around clang's built-ins, so a file that calls none pays nothing. */
#pragma once

#include "../host_defines.h"

enum {
  __NV_ATOMIC_RELAXED = __ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME = __ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE = __ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE = __ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL = __ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST = __ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

namespace __ferry {

/* A wider scope is always right, and every GPU has these three. */
template <int Scope = __NV_THREAD_SCOPE_SYSTEM> struct scope {
  enum {
    wide = Scope == __NV_THREAD_SCOPE_SYSTEM ? __MEMORY_SCOPE_SYSTEM : __MEMORY_SCOPE_DEVICE,
    value = Scope <= __NV_THREAD_SCOPE_BLOCK ? __MEMORY_SCOPE_WRKGRP : (int)wide
  };
};

} // namespace __ferry

/* The last argument of each, the scope, may be left out. */
#define __FERRY_SCOPE(...) __ferry::scope<__VA_ARGS__>::value
#define __FERRY_ORDERED_ATOMIC(name, at, value, order, ...)                                        \
  __scoped_atomic_##name(at, value, order, __FERRY_SCOPE(__VA_ARGS__))
#define __FERRY_ORDERED_SWAP(name, at, expected, value, weak, order, otherwise, ...)               \
  __scoped_atomic_##name(at, expected, value, weak, order, otherwise, __FERRY_SCOPE(__VA_ARGS__))

#define __nv_atomic_thread_fence(order, ...)                                                       \
  __scoped_atomic_thread_fence(order, __FERRY_SCOPE(__VA_ARGS__))
#define __nv_atomic_load_n(at, order, ...)                                                         \
  __scoped_atomic_load_n(at, order, __FERRY_SCOPE(__VA_ARGS__))
#define __nv_atomic_exchange(at, value, old, order, ...)                                           \
  __scoped_atomic_exchange(at, value, old, order, __FERRY_SCOPE(__VA_ARGS__))
#define __nv_atomic_compare_exchange(...) __FERRY_ORDERED_SWAP(compare_exchange, __VA_ARGS__)
#define __nv_atomic_compare_exchange_n(...) __FERRY_ORDERED_SWAP(compare_exchange_n, __VA_ARGS__)
#define __nv_atomic_load(...) __FERRY_ORDERED_ATOMIC(load, __VA_ARGS__)
#define __nv_atomic_store(...) __FERRY_ORDERED_ATOMIC(store, __VA_ARGS__)
#define __nv_atomic_store_n(...) __FERRY_ORDERED_ATOMIC(store_n, __VA_ARGS__)
#define __nv_atomic_exchange_n(...) __FERRY_ORDERED_ATOMIC(exchange_n, __VA_ARGS__)
#define __nv_atomic_fetch_add(...) __FERRY_ORDERED_ATOMIC(fetch_add, __VA_ARGS__)
#define __nv_atomic_fetch_sub(...) __FERRY_ORDERED_ATOMIC(fetch_sub, __VA_ARGS__)
#define __nv_atomic_fetch_and(...) __FERRY_ORDERED_ATOMIC(fetch_and, __VA_ARGS__)
#define __nv_atomic_fetch_or(...) __FERRY_ORDERED_ATOMIC(fetch_or, __VA_ARGS__)
#define __nv_atomic_fetch_xor(...) __FERRY_ORDERED_ATOMIC(fetch_xor, __VA_ARGS__)
#define __nv_atomic_fetch_min(...) __FERRY_ORDERED_ATOMIC(fetch_min, __VA_ARGS__)
#define __nv_atomic_fetch_max(...) __FERRY_ORDERED_ATOMIC(fetch_max, __VA_ARGS__)
#define __nv_atomic_add(...) ((void)__nv_atomic_fetch_add(__VA_ARGS__))
#define __nv_atomic_sub(...) ((void)__nv_atomic_fetch_sub(__VA_ARGS__))
#define __nv_atomic_and(...) ((void)__nv_atomic_fetch_and(__VA_ARGS__))
#define __nv_atomic_or(...) ((void)__nv_atomic_fetch_or(__VA_ARGS__))
#define __nv_atomic_xor(...) ((void)__nv_atomic_fetch_xor(__VA_ARGS__))
#define __nv_atomic_min(...) ((void)__nv_atomic_fetch_min(__VA_ARGS__))
#define __nv_atomic_max(...) ((void)__nv_atomic_fetch_max(__VA_ARGS__))
