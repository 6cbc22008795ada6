/* The virtual GPU's allocations, copies and fills. A large allocation is a mapping of its own in
 * the zone. Smaller ones are slots of slabs, each of which has one size. */
#include "backends/virtual/device.h"
#include "backends/virtual/zone.h"
#include "support/alloc.h"
#include "support/ranges.h"
#include "support/table.h"
#include "support/text.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <sys/sysinfo.h>

enum {
  ALIGNMENT = 256,
  /* Large arrays start at different offsets in their first page, or the elements that a kernel uses
   * together would all compete for one set of each cache. */
  STAGGER = 4096 + 3 * ALIGNMENT,
  STAGGER_STEPS = 13,
  FILL_PIECE = 16 << 10,
  LEAST_SLOTS = 4,
  /* At both ends of a slab or a large array. A GPU maps memory in large pages too, and lets small
   * overruns pass. */
  MARGIN = 64 << 10,
};

struct slab {
  struct ferry_range range;
  struct size_class *class;
  LIST_ENTRY(slab) link; /* while it has room */
  size_t slot_count, touched;
  FERRY_LIST(void *) freed;
};

struct size_class {
  size_t slot_bytes;
  bool device_only;
  LIST_HEAD(, slab) roomy;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ferry_table classes;
static struct ferry_ranges slabs;

size_t ferry_virtual_memory_size(void) {
  static _Atomic size_t size;
  struct sysinfo info;
  if (!size && sysinfo(&info) == 0)
    size = (size_t)info.totalram * info.mem_unit;
  return size;
}

static bool is_mapped(enum ferry_memory_kind kind, size_t size) {
  return kind == FERRY_MEMORY_HEAP || size >= FERRY_HUGE_PAGE;
}

/* Without the runtime, as under a stand-in driver, the caller uses the memory directly. */
static bool is_device_only(const struct ferry_virtual_device *device, enum ferry_memory_kind kind) {
  return device->host.has_memory_near && (kind == FERRY_MEMORY_DEVICE || kind == FERRY_MEMORY_HEAP);
}

static void *map_pages(enum ferry_memory_kind kind, size_t size, bool device_only) {
  static _Atomic unsigned mappings;
  bool heap = kind == FERRY_MEMORY_HEAP;
  size_t offset = heap ? 0 : MARGIN + mappings++ % STAGGER_STEPS * STAGGER;
  size_t length = ferry_round_up(offset + size + (heap ? 0 : MARGIN), FERRY_HUGE_PAGE);
  char *start = ferry_zone_map(length, device_only, heap);
  if (!start)
    return NULL;
  /* The heap is touched here and there, and a huge page would take long to clear. */
  if (heap)
    madvise(start, length, MADV_NOHUGEPAGE);
  else
    madvise(start, size / FERRY_HUGE_PAGE * FERRY_HUGE_PAGE, MADV_HUGEPAGE);
  return start + offset;
}

/* There are four sizes for each power of two. The added line staggers the slots. */
static struct size_class *class_of(size_t size, bool device_only) {
  size_t power = (size_t)1 << (63 - __builtin_clzl(size | ALIGNMENT));
  size_t slot_bytes = ferry_round_up(size + !size, FERRY_MAX(power / 4, ALIGNMENT));
  if (slot_bytes % 1024 == 0)
    slot_bytes += ALIGNMENT;
  size_t key[] = {slot_bytes, device_only};
  struct size_class *class = ferry_table_get(&classes, key, sizeof key);
  if (!class) {
    class = ferry_alloc(1, sizeof *class);
    *class = (struct size_class){.slot_bytes = slot_bytes, .device_only = device_only};
    ferry_table_put(&classes, key, sizeof key, class);
  }
  return class;
}

static struct slab *add_slab(struct size_class *class) {
  size_t size = ferry_round_up(LEAST_SLOTS * class->slot_bytes + 2 * MARGIN, FERRY_HUGE_PAGE);
  void *start = ferry_zone_map(size, class->device_only, false);
  if (!start)
    return NULL;
  madvise(start, size, MADV_NOHUGEPAGE);
  struct slab *slab = ferry_alloc(1, sizeof *slab);
  *slab = (struct slab){.range = {.start = (uintptr_t)start, .size = size},
                        .class = class,
                        .slot_count = (size - 2 * MARGIN) / class->slot_bytes};
  ferry_ranges_insert(&slabs, &slab->range);
  LIST_INSERT_HEAD(&class->roomy, slab, link);
  return slab;
}

static bool is_full(const struct slab *slab) {
  return slab->touched == slab->slot_count && !slab->freed.count;
}

static void *take_slot(size_t size, bool device_only) {
  pthread_mutex_lock(&lock);
  struct size_class *class = class_of(size, device_only);
  struct slab *slab = LIST_FIRST(&class->roomy) ?: add_slab(class);
  void *slot = NULL;
  if (slab && slab->freed.count)
    slot = slab->freed.items[--slab->freed.count];
  else if (slab)
    slot = (char *)slab->range.start + MARGIN + slab->touched++ * class->slot_bytes;
  if (slab && is_full(slab))
    LIST_REMOVE(slab, link);
  pthread_mutex_unlock(&lock);
  return slot;
}

/* An empty slab stays if no other of its size has room, so a loop does not map and unmap. */
static void return_slot(void *slot) {
  pthread_mutex_lock(&lock);
  struct slab *slab = (struct slab *)ferry_ranges_find(&slabs, (uintptr_t)slot);
  if (is_full(slab))
    LIST_INSERT_HEAD(&slab->class->roomy, slab, link);
  FERRY_PUSH(&slab->freed, slot);
  bool is_last = LIST_FIRST(&slab->class->roomy) == slab && !LIST_NEXT(slab, link);
  if (slab->freed.count == slab->touched && !is_last) {
    LIST_REMOVE(slab, link);
    ferry_ranges_remove(&slabs, &slab->range);
    ferry_zone_unmap((void *)slab->range.start);
    free(slab->freed.items);
    free(slab);
  }
  pthread_mutex_unlock(&lock);
}

static size_t charge_for(enum ferry_memory_kind kind, size_t size) {
  return kind == FERRY_MEMORY_HEAP ? 0 : size;
}

ferry_status ferry_virtual_free_bytes(void *device, size_t *out_bytes) {
  size_t allocated = ((struct ferry_virtual_device *)device)->allocated;
  *out_bytes = ferry_virtual_memory_size() - FERRY_MIN(allocated, ferry_virtual_memory_size());
  return NULL;
}

ferry_status ferry_virtual_allocate(void *device, enum ferry_memory_kind kind, size_t size,
                                    const struct ferry_origin *origin, void **out_address) {
  (void)origin;
  size_t available;
  FERRY_TRY(ferry_virtual_free_bytes(device, &available));
  *out_address = NULL;
  bool device_only = is_device_only(device, kind);
  if (charge_for(kind, size) <= available && size < SIZE_MAX / 2)
    *out_address =
        is_mapped(kind, size) ? map_pages(kind, size, device_only) : take_slot(size, device_only);
  if (!*out_address)
    return ferry_fail(FERRY_NO_MEMORY, "the virtual GPU has no room for %s",
                      ferry_size_text(size).text);
  ((struct ferry_virtual_device *)device)->allocated += charge_for(kind, size);
  return NULL;
}

ferry_status ferry_virtual_release(void *device, enum ferry_memory_kind kind, void *address,
                                   size_t size, const struct ferry_origin *origin) {
  (void)origin;
  if (is_mapped(kind, size))
    ferry_zone_unmap((char *)address - (uintptr_t)address % FERRY_HUGE_PAGE);
  else
    return_slot(address);
  ((struct ferry_virtual_device *)device)->allocated -= charge_for(kind, size);
  return NULL;
}

ferry_status ferry_virtual_copy(void *device, void *stream, const struct ferry_copy *copy) {
  (void)device, (void)stream;
  int rights = ferry_zone_enter();
  if (copy->size)
    memmove(copy->to, copy->from, copy->size);
  ferry_zone_leave(rights);
  return NULL;
}

static void repeat_pattern(const struct ferry_fill *fill) {
  const char *pattern = fill->pattern;
  char *to = fill->to;
  if (memcmp(pattern, pattern + 1, fill->pattern_size - 1) == 0) {
    memset(to, *pattern, fill->size);
    return;
  }
  /* Doubles what is there, up to a piece that stays in the cache. */
  memcpy(to, pattern, fill->pattern_size);
  for (size_t done = fill->pattern_size, piece = done; done < fill->size;) {
    size_t count = FERRY_MIN(piece, fill->size - done);
    memcpy(to + done, to, count);
    done += count;
    if (piece < FILL_PIECE)
      piece = done;
  }
}

ferry_status ferry_virtual_fill(void *device, void *stream, const struct ferry_fill *fill) {
  (void)device, (void)stream;
  int rights = ferry_zone_enter();
  if (fill->size)
    repeat_pattern(fill);
  ferry_zone_leave(rights);
  return NULL;
}
