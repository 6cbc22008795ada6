/* The heap as runs of 64 KiB chunks. Its tables lie apart from the chunks, so a write past the end
 * of an object does not damage them. The caller holds the heap's lock for every function here. */
#pragma once

#include "abi/program.h"
#include "libc/internal.h"

#define take_chunks __ferry_take_chunks
#define release_chunks __ferry_release_chunks
#define resize_chunks __ferry_resize_chunks
#define trim_chunks __ferry_trim_chunks

enum { CHUNK_BYTES = FERRY_HEAP_ALIGNMENT, SMALLEST_OBJECT = 16 };
enum { BITMAP_WORDS = CHUNK_BYTES / SMALLEST_OBJECT / 64 };

/* A chunk is named by its index. The tables fill the first ones, so 0 means none. */
struct chunk {
  uint32_t slab; /* see malloc.c; changed only by atomic operations */
  uint32_t next, previous;
  uint32_t run; /* at both ends of a run: its length */
  bool is_free; /* at both ends of a run */
  bool starts_object, is_listed;
};

enum { CLASSES = 41, SHARDS = 8 };

/* The allocator's variables. Programs of different releases may share them, so a change to them or
 * to the tables needs a new FERRY_HEAP_SYMBOL. */
struct heap_state {
  uint32_t lock;
  uint32_t top;     /* all chunks from here on are free, and in no list */
  uint32_t touched; /* the highest that `top` has been */
  uint32_t free_runs[32];
  uint32_t current_slabs[SHARDS][CLASSES];
  uint32_t roomy_slabs[CLASSES];
};
_Static_assert(sizeof(struct heap_state) <= FERRY_HEAP_STATE_BYTES,
               "the runtime's room is too small");

extern GPU_EXPORT struct ferry_heap __ferry_heap;

static inline struct heap_state *heap(void) { return __ferry_heap.state; }

static inline uint32_t chunk_count(void) { return __ferry_heap.size / CHUNK_BYTES; }

static inline char *chunk_memory(uint32_t index) {
  return (char *)__ferry_heap.base + (size_t)index * CHUNK_BYTES;
}

static inline struct chunk *chunk_at(uint32_t index) {
  return (struct chunk *)__ferry_heap.base + index;
}

static inline uint64_t *chunk_bitmap(uint32_t index) {
  return (uint64_t *)chunk_at((chunk_count() + 1) & ~1u) + (size_t)index * BITMAP_WORDS;
}

static inline uint32_t first_chunk(void) {
  return ((char *)chunk_bitmap(chunk_count()) - chunk_memory(0)) / CHUNK_BYTES + 1;
}

static inline void list_add(uint32_t *head, uint32_t index) {
  chunk_at(index)->next = *head;
  chunk_at(index)->previous = 0;
  if (*head)
    chunk_at(*head)->previous = index;
  *head = index;
}

static inline void list_remove(uint32_t *head, uint32_t index) {
  struct chunk *chunk = chunk_at(index);
  *(chunk->previous ? &chunk_at(chunk->previous)->next : head) = chunk->next;
  if (chunk->next)
    chunk_at(chunk->next)->previous = chunk->previous;
}

/* Gives the first chunk of a new run, or 0. */
uint32_t take_chunks(uint32_t count);
void release_chunks(uint32_t index);
/* Changes a run's length in place, if there is room. */
bool resize_chunks(uint32_t index, uint32_t count);
/* Frees the first `count` chunks of a longer run, and gives its new start. */
uint32_t trim_chunks(uint32_t index, uint32_t count);
