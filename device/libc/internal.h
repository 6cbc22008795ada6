/* What all parts of the libc share. Its own external names start with __ferry_. */
#pragma once

#include "arch/gpu.h"

#include <errno.h>
#include <stddef.h>

/* For what is long or slow, so that a program holds one copy. The virtual GPU and the checker also
 * know printf, malloc and their kin by name. */
#define NOINLINE __attribute__((noinline))

/* Defines a function that no header declares: a compiler or glibc's headers make the calls. */
#define ABI(...)                                                                                   \
  __VA_ARGS__;                                                                                     \
  __VA_ARGS__

/* Whether each variadic argument has 8 bytes. The link defines it (compiler/lto/variadic.c). This
 * library's own va_arg does not know, so it may read only the first argument, or pointers. */
extern const bool __ferry_variadic_slots;

/* The body of a variadic function that gives an int. `call` may use `arguments`. */
#define RETURN_WITH_ARGUMENTS(last_parameter, call)                                                \
  __builtin_va_list arguments;                                                                     \
  __builtin_va_start(arguments, last_parameter);                                                   \
  int result = (call);                                                                             \
  __builtin_va_end(arguments);                                                                     \
  return result

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* A GPU has no thread-local storage, so each thread has a place in a table. Threads share one only
 * if they are a multiple of its size apart, which is more than any GPU keeps resident. */
enum { THREAD_PLACES = 1 << 20 };
static inline uint32_t thread_place(void) { return (uint32_t)gpu_thread_in_grid() % THREAD_PLACES; }
/* Tells apart the threads that share a place. It is never 0. */
static inline uint32_t thread_tag(void) { return 1 + gpu_thread_in_grid() / THREAD_PLACES; }

/* Sets errno, and gives -1. */
static inline int fail(int error) {
  errno = error;
  return -1;
}

static inline void *fail_null(int error) {
  errno = error;
  return NULL;
}

/* `size` is 1, 2, 4 or 8. */
static inline void store_integer(void *to, unsigned size, uint64_t value) {
  if (size == 1)
    *(uint8_t *)to = value;
  else if (size == 2)
    *(uint16_t *)to = value;
  else if (size == 4)
    *(uint32_t *)to = value;
  else
    *(uint64_t __attribute__((may_alias)) *)to = value;
}

static inline bool try_lock(uint32_t *lock) {
  if (gpu_load(lock) || gpu_exchange(lock, 1))
    return false;
  gpu_fence_device(__ATOMIC_ACQUIRE);
  return true;
}

static inline void unlock(uint32_t *lock) {
  gpu_fence_device(__ATOMIC_RELEASE);
  gpu_store(lock, 0);
}

/* Runs the next statement, which must not jump out, with `lock` held. There is no plain "lock":
 * lanes that run in lock step cannot wait for each other (see gpu_retry). */
#define WITH_LOCK(lock)                                                                            \
  for (bool done_ = false, again_ = true; again_; again_ = gpu_retry(done_))                       \
    for (bool held_ = !done_ && try_lock(lock); held_; unlock(lock), held_ = false, done_ = true)

/* Prints the program's name and the message on stderr, and traps, as a failed assertion does. */
_Noreturn void __ferry_panic(const char *format, ...) __FERRY_PRINTF(1, 2);
