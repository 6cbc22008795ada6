/* An object of up to half a chunk comes from a slab: a chunk cut into slots of one size class. A
 * larger one is a run of chunks.
 *
 * Taking a slot needs no lock. A thread first reserves one, by adding to the count in the slab's
 * word, and then finds a clear bit in its bitmap. Only a class's current slabs give out slots. A
 * thread may count itself into a chunk that has just become something else; the tag in the word
 * tells it so, and it counts itself out again as a free would.
 *
 * The lock is for changing slabs. One that is no longer current is listed for reuse when it is half
 * empty, and goes back to the chunks when it is empty, so memory moves between sizes. */
#include "libc/stdlib/chunks.h"

#include <malloc.h>
#include <string.h>

/* The fields of a slab's word. The class is 0 in a chunk that is no slab. */
enum { COUNT_MASK = (1 << 24) - 1, CLASS_SHIFT = 24, CURRENT = 1 << 30 };
enum { LARGEST_SLOT = CHUNK_BYTES / 2 };

/* Classes 1 to 8 step by 16 bytes, and later ones by a quarter of a power of two. */
static uint32_t class_of_size(uint32_t size) {
  if (size <= 128)
    return size ? (size + 15) / 16 : 1;
  uint32_t shift = 29 - __builtin_clz(size - 1);
  return 4 * shift + ((size - 1) >> shift) - 15;
}

static uint32_t slot_bytes(uint32_t class) {
  return class <= 8 ? 16 * class : (5 + (class - 9) % 4) << (5 + (class - 9) / 4);
}

static uint32_t slot_count(uint32_t class) { return CHUNK_BYTES / slot_bytes(class); }
static uint32_t class_of_word(uint32_t word) { return (word & ~CURRENT) >> CLASS_SHIFT; }

/* Puts a slab that is not current where its count says. It is harmless on any other chunk. */
NOINLINE static void file_slab(uint32_t index) {
  struct chunk *chunk = chunk_at(index);
  uint32_t word = gpu_load(&chunk->slab), class = class_of_word(word);
  if (!class || word & CURRENT)
    return;
  if (!(word & COUNT_MASK) && gpu_compare_exchange(&chunk->slab, &word, 0)) {
    gpu_fence_device(__ATOMIC_ACQUIRE);
    if (chunk->is_listed)
      list_remove(&heap()->roomy_slabs[class], index);
    chunk->is_listed = false;
    release_chunks(index);
  } else if ((word & COUNT_MASK) <= slot_count(class) / 2 && !chunk->is_listed) {
    chunk->is_listed = true;
    list_add(&heap()->roomy_slabs[class], index);
  }
}

NOINLINE static void count_out(uint32_t index) {
  uint32_t word = gpu_fetch(sub, &chunk_at(index)->slab, 1) - 1;
  uint32_t class = class_of_word(word), count = word & COUNT_MASK;
  if (class && !(word & CURRENT) && (!count || count == slot_count(class) / 2))
    WITH_LOCK (&heap()->lock)
      file_slab(index);
}

static void retire(uint32_t *current) {
  uint32_t index = gpu_exchange(current, 0);
  if (index) {
    gpu_fetch(and, &chunk_at(index)->slab, ~CURRENT);
    file_slab(index);
  }
}

/* When the heap is full, current slabs that are empty can still be given up. */
NOINLINE static uint32_t take_run(uint32_t count) {
  uint32_t index = take_chunks(count);
  if (index)
    return index;
#pragma clang loop unroll(disable)
  for (unsigned place = 0; place < SHARDS * CLASSES; place++)
    retire(&heap()->current_slabs[place / CLASSES][place % CLASSES]);
  return take_chunks(count);
}

static bool has_room(uint32_t word, uint32_t class) {
  return (word & ~COUNT_MASK) == (CURRENT | class << CLASS_SHIFT) &&
         (word & COUNT_MASK) < slot_count(class);
}

/* Makes sure that `current` has room. Returns false if the heap is full. */
NOINLINE static bool renew(uint32_t *current, uint32_t class) {
  uint32_t index = gpu_load(current), tag = CURRENT;
  if (index && has_room(gpu_load(&chunk_at(index)->slab), class))
    return true;
  retire(current);
  if (!heap()->roomy_slabs[class] && (index = take_run(1))) {
    uint32_t slots = slot_count(class);
#pragma clang loop unroll(disable)
    for (uint32_t bit = 0; bit < slots; bit += 64)
      chunk_bitmap(index)[bit / 64] = slots - bit >= 64 ? 0 : UINT64_MAX << (slots - bit);
    tag |= class << CLASS_SHIFT;
  } else if ((index = heap()->roomy_slabs[class])) {
    list_remove(&heap()->roomy_slabs[class], index);
    chunk_at(index)->is_listed = false;
  } else {
    return false;
  }
  gpu_fence_device(__ATOMIC_RELEASE);
  gpu_fetch(or, &chunk_at(index)->slab, tag);
  gpu_store(current, index);
  return true;
}

/* For a thread with a reservation, so a bit is clear. Threads that reserved together start at
 * different bits, and in a new slab all get theirs at the first try. */
static uint32_t claim_slot(uint64_t *bitmap, uint32_t slots, uint32_t slot) {
  for (;;) {
    uint32_t word = slot / 64;
    uint64_t bit = 1ull << slot % 64, seen = gpu_load(&bitmap[word]);
    if (!(seen & bit) && !((seen = gpu_fetch(or, &bitmap[word], bit)) & bit))
      return slot;
    if (~seen)
      slot = word * 64 + __builtin_ctzll(~seen);
    else
      slot = (word + 1) * 64 < slots ? slot + 64 : slot % 64;
  }
}

NOINLINE static void *try_slab(uint32_t index, uint32_t class) {
  if (!index || !has_room(gpu_load(&chunk_at(index)->slab), class))
    return NULL;
  uint32_t word = gpu_fetch(add, &chunk_at(index)->slab, 1);
  if (!has_room(word, class)) {
    count_out(index);
    return NULL;
  }
  gpu_fence_device(__ATOMIC_ACQUIRE);
  uint32_t slot = claim_slot(chunk_bitmap(index), slot_count(class), word & COUNT_MASK);
  gpu_fence_device(__ATOMIC_ACQUIRE);
  return chunk_memory(index) + slot * slot_bytes(class);
}

/* Threads that lose the race for the lock do not queue for it: they try the winner's new slab. */
NOINLINE static void *renew_and_take(uint32_t *current, uint32_t class) {
  void *object = NULL;
  bool full = false;
  do {
    if (!object && !full && try_lock(&heap()->lock)) {
      full = !renew(current, class);
      unlock(&heap()->lock);
    }
    if (!object)
      object = try_slab(gpu_load(current), class);
  } while (gpu_retry(object || full));
  return object;
}

static void *allocate_slot(uint32_t class) {
  /* A small heap cannot spare a slab of each class for each shard. */
  uint32_t shard = chunk_count() >= 8 * SHARDS * CLASSES ? __gpu_block_id_x() % SHARDS : 0;
  uint32_t *current = &heap()->current_slabs[shard][class];
  return try_slab(gpu_load(current), class) ?: renew_and_take(current, class);
}

static size_t chunks_for(size_t size) { return size / CHUNK_BYTES + (size % CHUNK_BYTES != 0); }

/* An alignment beyond a chunk's is met by giving back the start of a longer run. */
NOINLINE static void *allocate_run(size_t size, size_t alignment) {
  size_t count = chunks_for(size) + (alignment - 1) / CHUNK_BYTES;
  if (count >= chunk_count())
    return NULL;
  uint32_t index = 0;
  WITH_LOCK (&heap()->lock) {
    index = take_run(count);
    uint32_t skipped = (-(uintptr_t)chunk_memory(index) & (alignment - 1)) / CHUNK_BYTES;
    if (index && skipped)
      index = trim_chunks(index, skipped);
    if (index)
      chunk_at(index)->starts_object = true;
  }
  return index ? chunk_memory(index) : NULL;
}

/* `alignment` is a power of two. A slot whose size is one too is aligned to that size. */
NOINLINE static void *allocate(size_t size, size_t alignment) {
  if (alignment > SMALLEST_OBJECT && size <= LARGEST_SLOT)
    size = 1ull << (64 - __builtin_clzll(MAX(size, alignment) - 1));
  void *object =
      size <= LARGEST_SLOT ? allocate_slot(class_of_size(size)) : allocate_run(size, alignment);
  return object ? object : fail_null(ENOMEM);
}

static _Noreturn void refuse(const void *object) {
  __ferry_panic("%p is not from the device's malloc, or has been freed already\n", object);
}

static uint32_t chunk_of(const void *object) {
  size_t index = ((uintptr_t)object - (uintptr_t)__ferry_heap.base) / CHUNK_BYTES;
  if (index >= chunk_count())
    refuse(object);
  return index;
}

NOINLINE void *malloc(size_t size) { return allocate(size, SMALLEST_OBJECT); }

NOINLINE void free(void *object) {
  if (!object)
    return;
  uint32_t index = chunk_of(object), offset = (uintptr_t)object % CHUNK_BYTES;
  struct chunk *chunk = chunk_at(index);
  uint32_t class = class_of_word(gpu_load(&chunk->slab));
  if (class) {
    uint32_t slot = offset / slot_bytes(class);
    uint64_t bit = 1ull << slot % 64;
    gpu_fence_device(__ATOMIC_RELEASE);
    if (offset % slot_bytes(class) ||
        !(gpu_fetch(and, chunk_bitmap(index) + slot / 64, ~bit) & bit))
      refuse(object);
    gpu_fence_device(__ATOMIC_RELEASE);
    count_out(index);
    return;
  }
  if (offset || !chunk->starts_object)
    refuse(object);
  WITH_LOCK (&heap()->lock) {
    chunk->starts_object = false;
    release_chunks(index);
  }
}

NOINLINE size_t malloc_usable_size(void *object) {
  if (!object)
    return 0;
  struct chunk *chunk = chunk_at(chunk_of(object));
  uint32_t class = class_of_word(gpu_load(&chunk->slab));
  if (!class && !chunk->starts_object)
    refuse(object);
  return class ? slot_bytes(class) : (size_t)chunk->run * CHUNK_BYTES;
}

NOINLINE void *realloc(void *object, size_t size) {
  if (!object)
    return malloc(size);
  if (!size) {
    free(object);
    return NULL;
  }
  size_t room = malloc_usable_size(object);
  bool fits = size <= room && size > room / 2;
  if (room > LARGEST_SLOT && size > LARGEST_SLOT && chunks_for(size) < chunk_count())
    WITH_LOCK (&heap()->lock)
      fits = resize_chunks(chunk_of(object), chunks_for(size));
  if (fits)
    return object;
  void *moved = malloc(size);
  if (!moved)
    return size <= room ? object : NULL;
  memcpy(moved, object, MIN(size, room));
  free(object);
  return moved;
}

NOINLINE void *aligned_alloc(size_t alignment, size_t size) {
  return alignment && !(alignment & (alignment - 1)) ? allocate(size, alignment)
                                                     : fail_null(EINVAL);
}

NOINLINE void *calloc(size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes))
    return fail_null(ENOMEM);
  void *object = malloc(bytes);
  return object ? memset(object, 0, bytes) : NULL;
}

void *reallocarray(void *object, size_t count, size_t size) {
  size_t bytes;
  return __builtin_mul_overflow(count, size, &bytes) ? fail_null(ENOMEM) : realloc(object, bytes);
}

void *memalign(size_t alignment, size_t size) { return aligned_alloc(alignment, size); }

int posix_memalign(void **out_object, size_t alignment, size_t size) {
  if (alignment < sizeof(void *) || alignment & (alignment - 1))
    return EINVAL;
  void *object = aligned_alloc(alignment, size);
  if (!object)
    return ENOMEM;
  *out_object = object;
  return 0;
}
