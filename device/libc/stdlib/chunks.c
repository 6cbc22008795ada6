/* Free runs are merged with their neighbours, and listed by the logarithm of their length. The heap
 * is not zeroed and may be vast, so a table entry is first written when its chunk is first used. */
#include "libc/stdlib/chunks.h"

GPU_EXPORT struct ferry_heap __ferry_heap;

static uint32_t *list_for(uint32_t count) { return &heap()->free_runs[31 - __builtin_clz(count)]; }

static void mark(uint32_t index, uint32_t count, bool is_free) {
  struct chunk *first = chunk_at(index), *last = chunk_at(index + count - 1);
  first->run = last->run = count;
  first->is_free = last->is_free = is_free;
}

/* Frees chunks whose lower neighbour is in use. */
static void add_free(uint32_t index, uint32_t count) {
  uint32_t after = index + count;
  if (after == heap()->top) {
    heap()->top = index;
    return;
  }
  if (chunk_at(after)->is_free) {
    count += chunk_at(after)->run;
    list_remove(list_for(chunk_at(after)->run), after);
  }
  mark(index, count, true);
  list_add(list_for(count), index);
}

/* Takes `count` chunks from the start of the free space at `index`, if it has as many. */
NOINLINE static bool take_at(uint32_t index, uint32_t count) {
  if (index == heap()->top) {
    if (count > chunk_count() - MIN(heap()->top, chunk_count()))
      return false;
    for (heap()->top += count; heap()->touched < heap()->top; heap()->touched++)
      *chunk_at(heap()->touched) = (struct chunk){0};
    return true;
  }
  uint32_t run = chunk_at(index)->run;
  if (!chunk_at(index)->is_free || run < count)
    return false;
  list_remove(list_for(run), index);
  if (run > count)
    add_free(index + count, run - count);
  return true;
}

static uint32_t find_run(uint32_t count) {
  /* Runs in the first list may be too short. Look at only a few, unless nothing else will do. */
  uint32_t tries = count <= chunk_count() - heap()->top ? 8 : UINT32_MAX;
  for (uint32_t index = *list_for(count); index && tries--; index = chunk_at(index)->next)
    if (chunk_at(index)->run >= count)
      return index;
#pragma clang loop unroll(disable)
  for (uint32_t *list = list_for(count) + 1; list < heap()->free_runs + 32; list++)
    if (*list)
      return *list;
  return heap()->top;
}

NOINLINE uint32_t take_chunks(uint32_t count) {
  if (!heap()->top)
    heap()->top = heap()->touched = first_chunk();
  uint32_t index = find_run(count);
  if (!take_at(index, count))
    return 0;
  mark(index, count, false);
  return index;
}

NOINLINE void release_chunks(uint32_t index) {
  uint32_t count = chunk_at(index)->run;
  if (index > first_chunk() && chunk_at(index - 1)->is_free) {
    uint32_t before = chunk_at(index - 1)->run;
    index -= before;
    count += before;
    list_remove(list_for(before), index);
  }
  add_free(index, count);
}

bool resize_chunks(uint32_t index, uint32_t count) {
  uint32_t run = chunk_at(index)->run;
  if (count > run && !take_at(index + run, count - run))
    return false;
  mark(index, count, false);
  if (count < run)
    add_free(index + count, run - count);
  return true;
}

uint32_t trim_chunks(uint32_t index, uint32_t count) {
  mark(index + count, chunk_at(index)->run - count, false);
  mark(index, count, false);
  release_chunks(index);
  return index + count;
}
