/* The memory that kernels may use.
 *
 * The address that a program sees for a device allocation or a heap block is not where its bytes
 * are. It lies in the arena, a vast range that nobody can read; instrumented code and copies add
 * the region's `shift`. So the host faults on a device pointer, regions can lie far apart at no
 * cost, and a freed address need not come back although its memory does. */
#pragma once

#include "observers/check/places.h"
#include "support/ranges.h"

#include <string.h>

enum region_kind {
  REGION_DEVICE,
  REGION_PINNED,
  REGION_MANAGED,
  REGION_HEAP_BLOCK,
  REGION_GLOBAL,
  REGION_SHARED,
  REGION_DYNAMIC_SHARED,
  REGION_LOCAL,
  REGION_ARGUMENTS,
};

/* What is remembered of memory is kept by the chunk. */
enum { CHUNK_SIZE = 1024 };

/* Records are recycled but never freed, so an old pointer to one is safe to test. */
struct region {
  struct ferry_range range;
  size_t live_size; /* 0 once it is freed */
  uintptr_t shift;
  void *memory;                  /* as its allocator gave it */
  uint8_t *defined;              /* a bit for each byte; null if all are defined */
  struct chunk_history *history; /* of history.h; null until an operation has used the region */
  struct mirror *mirror;         /* of host/mirrors.h, or null */
  enum region_kind kind;
  uint32_t serial;
  bool watched;   /* is the user's, so races and leaks count */
  bool unordered; /* its atomics order nothing that a program may rely on */
  bool poisoned;  /* see ferry_region_poison */
  bool guardable; /* the host sees it through a mapping of its own (host/guards.h) */
  bool freed;
  const void *host; /* the memory that it is OpenMP's copy of, or null */
  const char *name;
  const struct ferry_source_frame *declared;
  struct trail allocation, release;
  struct region *next; /* in the list of freed or of spare records */
};

/* A live region that is not yet in the set. */
struct region *ferry_region_create(enum region_kind kind, uintptr_t start, size_t size);
struct region *ferry_region_of_object(const struct ferry_checked_object *object, uintptr_t start,
                                      size_t size);
void ferry_region_recycle(struct region *region);

void ferry_region_add(struct region *region);
/* Adds a region in the arena that stands for `memory`. Null if the arena is full. */
struct region *ferry_region_alias(enum region_kind kind, void *memory, size_t size);
/* Marks it freed. It stays in the set for a long while if it is in the arena. */
void ferry_region_free(struct region *region, struct trail trail);
void ferry_region_remove(struct region *region);

/* These give freed regions too. */
struct region *ferry_region_find(uintptr_t address);
/* The region that `address` most likely belongs to or has run off, or null. */
struct region *ferry_region_near(uintptr_t address);
struct region *ferry_region_after(const struct region *previous);
size_t ferry_region_distance(const struct region *region, uintptr_t address);

ferry_status ferry_arena_reserve(void);
bool ferry_arena_holds(uintptr_t address);

static inline bool ferry_region_holds(const struct region *region, uintptr_t address, size_t size) {
  size_t offset = address - region->range.start;
  return offset < region->live_size && size <= region->live_size - offset;
}

static inline bool ferry_region_is_shared(const struct region *region) {
  return region->kind == REGION_SHARED || region->kind == REGION_DYNAMIC_SHARED;
}

static inline bool ferry_region_is_host_visible(const struct region *region) {
  return region->kind == REGION_PINNED || region->kind == REGION_MANAGED;
}

/* Whether it is the program's own memory, which it has had pinned. */
static inline bool ferry_region_is_registered(const struct region *region) {
  return region->kind == REGION_PINNED && !region->memory;
}

/* Where the region's bytes really are. */
static inline char *ferry_region_bytes(const struct region *region) {
  return (char *)(region->range.start + region->shift);
}

static inline size_t ferry_region_chunks(const struct region *region) {
  return region->range.size / CHUNK_SIZE + 1;
}

static inline size_t ferry_chunk_size(const struct region *region, size_t index) {
  return FERRY_MIN(CHUNK_SIZE, region->range.size - index * CHUNK_SIZE);
}
