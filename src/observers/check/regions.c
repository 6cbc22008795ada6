#include "observers/check/regions.h"

#include "observers/check/history.h"
#include "observers/check/lock.h"

#include <sys/mman.h>

enum {
  REMEMBERED_FREES = 1 << 17,
  LEAST_GAP = 1 << 16,
  LEAST_HEAP_GAP = 1 << 12,
  ALIGNMENT_LIMIT = 1 << 21,
};

static struct ferry_ranges regions;
static struct region *spare, *oldest_freed, *newest_freed;
static size_t freed_count;
static uint32_t region_count;
static uintptr_t arena, arena_size, arena_next;

ferry_status ferry_arena_reserve(void) {
  /* Some systems have few address bits, or limit a process's address space. */
  for (size_t size = (size_t)1 << 44; !arena && size >> 30; size /= 2) {
    void *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start != MAP_FAILED) {
      arena = arena_next = (uintptr_t)start;
      arena_size = size;
    }
  }
  return arena ? NULL : ferry_fail_errno("reserving address space for the checker");
}

bool ferry_arena_holds(uintptr_t address) { return address - arena < arena_size; }

struct region *ferry_region_create(enum region_kind kind, uintptr_t start, size_t size) {
  ferry_records_lock();
  struct region *region = spare ? spare : ferry_alloc(1, sizeof *region);
  spare = region->next;
  *region = (struct region){.range = {.start = start, .size = size},
                            .live_size = size,
                            .kind = kind,
                            .serial = region_count++};
  ferry_records_unlock();
  return region;
}

struct region *ferry_region_of_object(const struct ferry_checked_object *object, uintptr_t start,
                                      size_t size) {
  enum region_kind kind = REGION_GLOBAL;
  if (object->flags & FERRY_OBJECT_LOCAL)
    kind = REGION_LOCAL;
  else if (object->flags & FERRY_OBJECT_SHARED)
    kind = REGION_SHARED;
  struct region *region = ferry_region_create(kind, start, size);
  region->watched = !(object->flags & (FERRY_OBJECT_LIBRARY | FERRY_OBJECT_CONSTANT));
  region->name = ferry_keep_text(object->name);
  region->declared = ferry_keep_frame(object->declared);
  return region;
}

static void close_region(struct region *region) {
  ferry_history_forget(region);
  free(region->defined);
  region->defined = NULL;
  region->live_size = 0;
}

void ferry_region_recycle(struct region *region) {
  close_region(region);
  ferry_records_lock();
  region->next = spare;
  spare = region;
  ferry_records_unlock();
}

void ferry_region_remove(struct region *region) {
  ferry_ranges_remove(&regions, &region->range);
  ferry_region_recycle(region);
}

void ferry_region_add(struct region *region) { ferry_ranges_insert(&regions, &region->range); }

static void forget_oldest_freed(void) {
  struct region *region = oldest_freed;
  oldest_freed = region->next;
  freed_count--;
  ferry_region_remove(region);
}

void ferry_region_free(struct region *region, struct trail trail) {
  close_region(region);
  region->freed = true;
  region->release = trail;
  if (!ferry_arena_holds(region->range.start))
    return;
  region->next = NULL;
  if (oldest_freed)
    newest_freed->next = region;
  else
    oldest_freed = region;
  newest_freed = region;
  if (++freed_count > REMEMBERED_FREES)
    forget_oldest_freed();
}

/* The first place from `arena_next` on with `gap` free bytes on each side, or 0. */
static uintptr_t find_room(size_t size, size_t alignment, size_t gap) {
  for (;;) {
    uintptr_t start = ferry_round_up(arena_next + gap, alignment), end = start + size + gap;
    if (end > arena + arena_size)
      return 0;
    const struct ferry_range *last = ferry_ranges_floor(&regions, end - 1);
    if (!last || last->start + last->size < arena_next) {
      arena_next = end;
      return start;
    }
    arena_next = last->start + last->size + 1;
  }
}

struct region *ferry_region_alias(enum region_kind kind, void *memory, size_t size) {
  uintptr_t address = (uintptr_t)memory;
  size_t alignment = FERRY_MIN(address & -address, ALIGNMENT_LIMIT);
  size_t gap = FERRY_MAX(kind == REGION_HEAP_BLOCK ? LEAST_HEAP_GAP : LEAST_GAP, 4 * size);
  uintptr_t start = find_room(size, alignment, gap);
  if (!start) {
    while (oldest_freed)
      forget_oldest_freed();
    arena_next = arena;
    start = find_room(size, alignment, LEAST_HEAP_GAP);
  }
  if (!start)
    return NULL;
  struct region *region = ferry_region_create(kind, start, size);
  /* One allocator may draw on another. */
  const struct region *source = ferry_arena_holds(address) ? ferry_region_find(address) : NULL;
  region->shift = address + (source ? source->shift : 0) - start;
  region->memory = memory;
  ferry_region_add(region);
  return region;
}

struct region *ferry_region_find(uintptr_t address) {
  return (struct region *)ferry_ranges_find(&regions, address);
}

struct region *ferry_region_after(const struct region *previous) {
  return (struct region *)ferry_ranges_ceiling(&regions, previous ? previous->range.start + 1 : 0);
}

size_t ferry_region_distance(const struct region *region, uintptr_t address) {
  uintptr_t start = region->range.start, end = start + region->range.size;
  if (address < start)
    return start - address;
  return address >= end ? address - end : 0;
}

struct region *ferry_region_near(uintptr_t address) {
  struct region *sides[] = {(struct region *)ferry_ranges_floor(&regions, address),
                            (struct region *)ferry_ranges_ceiling(&regions, address)};
  struct region *best = NULL;
  double best_distance = 0;
  for (size_t i = 0; i < FERRY_COUNT(sides); i++) {
    if (!sides[i])
      continue;
    size_t distance = ferry_region_distance(sides[i], address);
    bool near = ferry_arena_holds(address) ? ferry_arena_holds(sides[i]->range.start)
                                           : distance <= FERRY_RED_ZONE;
    /* A large region is missed by more than a small one. */
    double relative = (double)distance / (double)(sides[i]->range.size + LEAST_HEAP_GAP);
    if (near && (!best || relative < best_distance)) {
      best = sides[i];
      best_distance = relative;
    }
  }
  return best;
}
