#include "observers/check/kernel/locals.h"

/* A watched variable is also filled with this. Code that has no hooks, such as the host's sincosf,
 * may write to it, and then the bytes no longer count as unset. */
enum { PATTERN = 0xa5 };

/* How far the address is below the top of the stack. */
static size_t depth_of(const struct thread *thread, uintptr_t address) {
  return thread->stack + thread->stack_size - address;
}

void ferry_locals_watch(const struct ferry_checked_object *object, void *address) {
  struct thread *thread = ferry_thread_for_more();
  FERRY_PUSH(&thread->watched_locals, (struct local){object, (uintptr_t)address});
  size_t depth = depth_of(thread, (uintptr_t)address), count = thread->unset_bytes.count;
  if (depth > count) {
    thread->unset_bytes.items =
        ferry_grow(thread->unset_bytes.items, &thread->unset_bytes.capacity, depth, 1);
    memset(thread->unset_bytes.items + count, false, depth - count);
    thread->unset_bytes.count = depth;
  }
  memset(thread->unset_bytes.items + depth - object->size, true, object->size);
  memset(address, PATTERN, object->size);
}

void ferry_locals_unwatch(uint32_t count) {
  struct thread *thread = ferry_running_thread();
  while (count--) {
    const struct local *local = &thread->watched_locals.items[--thread->watched_locals.count];
    ferry_locals_set(thread, local->start, local->object->size);
  }
}

void ferry_locals_set(struct thread *thread, uintptr_t address, size_t size) {
  size_t depth = depth_of(thread, address);
  size_t first = depth - FERRY_MIN(size, depth), end = FERRY_MIN(depth, thread->unset_bytes.count);
  if (first < end)
    memset(thread->unset_bytes.items + first, false, end - first);
}

const struct ferry_checked_object *ferry_locals_find_unset(const struct thread *thread,
                                                           uintptr_t address, size_t size) {
  size_t depth = depth_of(thread, address);
  if (depth > thread->unset_bytes.count || depth < size)
    return NULL;
  for (size_t i = 0; i < size; i++)
    if (!thread->unset_bytes.items[depth - 1 - i] || ((const uint8_t *)address)[i] != PATTERN)
      return NULL;
  for (size_t i = thread->watched_locals.count; i--;) {
    const struct local *local = &thread->watched_locals.items[i];
    if (address - local->start < local->object->size)
      return local->object;
  }
  return NULL;
}
