/* The front door for host code that was built with --check. Clang's ThreadSanitizer pass has put a
 * call before each of its loads and stores, and the linker sends its frees here. None of
 * ThreadSanitizer's own runtime is used. Without the checker, these functions do nothing of their
 * own. */
#include "runtime/observe.h"

#include <malloc.h>
#include <string.h>

#pragma clang diagnostic ignored "-Wmissing-prototypes"

#define CALLER __builtin_return_address(0)

static const struct ferry_host_observer *observer;

/* The constructor of each instrumented file calls this. */
void __tsan_init(void) {
  observer = ferry_process_observer();
  if (observer)
    observer->start_accesses();
}

static void note(const void *address, size_t size, bool writes, const void *caller) {
  if (observer)
    observer->access(address, size, writes, caller);
}

#define DEFINE_ACCESS(name, size, writes)                                                          \
  void __tsan_##name##size(const void *address) { note(address, size, writes, CALLER); }

#define DEFINE_SIZE(size)                                                                          \
  DEFINE_ACCESS(read, size, false)                                                                 \
  DEFINE_ACCESS(write, size, true)                                                                 \
  DEFINE_ACCESS(unaligned_read, size, false)                                                       \
  DEFINE_ACCESS(unaligned_write, size, true)

DEFINE_SIZE(1)
DEFINE_SIZE(2)
DEFINE_SIZE(4)
DEFINE_SIZE(8)
DEFINE_SIZE(16)

/* An object's pointer to its virtual functions is never the device's to change. */
void __tsan_vptr_read(void **address) { (void)address; }
void __tsan_vptr_update(void **address, void *value) { (void)address, (void)value; }

void *__tsan_memset(void *to, int byte, size_t size) {
  note(to, size, true, CALLER);
  return memset(to, byte, size);
}

void *__tsan_memmove(void *to, const void *from, size_t size) {
  note(from, size, false, CALLER);
  note(to, size, true, CALLER);
  return memmove(to, from, size);
}

__typeof__(__tsan_memmove) __tsan_memcpy __attribute__((alias("__tsan_memmove")));

static void note_free(const void *address, size_t size) {
  if (observer && address)
    observer->freeing(address, size);
}

void __wrap_free(void *block) {
  note_free(block, malloc_usable_size(block));
  free(block);
}

void *__wrap_realloc(void *block, size_t size) {
  note_free(block, malloc_usable_size(block));
  return realloc(block, size);
}

/* C++'s operator delete and operator delete[], with and without a size. A program may have its own,
 * so a block without a size is known only by its first byte. */
#define DEFINE_DELETE(name)                                                                        \
  __attribute__((weak)) void name(void *block);                                                    \
  __attribute__((weak)) void name##m(void *block, size_t size);                                    \
  void __wrap_##name(void *block) {                                                                \
    note_free(block, 1);                                                                           \
    name(block);                                                                                   \
  }                                                                                                \
  void __wrap_##name##m(void *block, size_t size) {                                                \
    note_free(block, size);                                                                        \
    name##m(block, size);                                                                          \
  }

DEFINE_DELETE(_ZdlPv)
DEFINE_DELETE(_ZdaPv)
