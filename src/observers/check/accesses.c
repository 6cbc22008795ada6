/* The hooks for calls, loads, stores and atomics. After a report the program goes on: an invalid
 * read gives zeros, and an invalid write is lost. */
#include "observers/check/findings.h"
#include "observers/check/hooks.h"

#include <stdalign.h>

/* A thread that makes this many invalid accesses in a row is probably looking for the end of
 * something, and would never find it. */
enum { INVALID_LIMIT = 1 << 20, RECENT_REGIONS = 256 };

static alignas(256) char scratch[FERRY_ACCESS_SIZE_LIMIT];
/* Stand for memory that is valid and has nothing to check, and for an access that is dropped. */
static struct region unchecked, invalid;
static struct region *recent[RECENT_REGIONS];

static struct {
  struct access access;
  uint32_t flags;
  const char *memory;
  char old[16];
} open_atomic;

static uint32_t place_of(struct ferry_site *site) {
  return ferry_place_of(site, ferry_checker.running->place);
}

static uint32_t enter(struct ferry_site *site) {
  struct thread *thread = ferry_checker.running;
  uint32_t caller = thread->place;
  thread->place = ferry_place_of(site, caller);
  return caller;
}

static void leave(uint32_t entered_from) { ferry_checker.running->place = entered_from; }

static struct region *refuse(void) {
  static const struct thread *culprit;
  static uint32_t count;
  const struct thread *thread = ferry_checker.running;
  count = thread == culprit ? count + 1 : 0;
  culprit = thread;
  if (count > INVALID_LIMIT) {
    count = 0;
    thread->block->launch->services->trap(thread->index);
  }
  return &invalid;
}

static void *drop(size_t size) { return memset(scratch, 0, FERRY_MIN(size, sizeof scratch)); }

static void report_stray(const struct attempt *attempt, const struct ferry_checked_object *object,
                         uintptr_t base, size_t size) {
  struct region *region = ferry_region_of_object(object, base, size);
  ferry_found_bad_address(attempt, region);
  ferry_region_recycle(region);
}

static struct region *search_stack(const struct thread *thread, const struct attempt *attempt) {
  for (size_t i = 0; i < thread->locals.count; i++) {
    const struct local *local = &thread->locals.items[i];
    size_t size = local->object->size, offset = attempt->address - local->start;
    if (offset + FERRY_RED_ZONE >= size + 2 * FERRY_RED_ZONE)
      continue;
    if (offset < size && attempt->size <= size - offset)
      break;
    report_stray(attempt, local->object, local->start, size);
    return refuse();
  }
  return &unchecked;
}

static struct region *nearest_shared(const struct block *block, uintptr_t address) {
  struct region *best = NULL;
  size_t best_distance = SIZE_MAX;
  for (size_t i = 0; i < block->variables.count; i++) {
    struct region *region = block->variables.items[i];
    size_t distance = ferry_region_distance(region, address);
    if (distance < best_distance || ferry_region_holds(region, address, 1)) {
      best = region;
      best_distance = distance;
    }
  }
  return best;
}

static struct region *search_regions(const struct block *block, const struct attempt *attempt) {
  uintptr_t address = attempt->address;
  struct region **guess = &recent[(address >> 12 ^ address >> 20) % RECENT_REGIONS];
  if (*guess && ferry_region_holds(*guess, address, attempt->size))
    return *guess;
  if (ferry_region_holds(block->launch->arguments, address, attempt->size))
    return block->launch->arguments;
  bool shared = address - block->shared < FERRY_SHARED_LIMIT;
  struct region *region = shared ? nearest_shared(block, address) : ferry_region_find(address);
  if (region && ferry_region_holds(region, address, attempt->size))
    return *guess = region;
  if (address - (uintptr_t)scratch < sizeof scratch)
    return &invalid;

  if (!region && block->launch->request->uses_host_memory && address >= NULL_PAGE_SIZE &&
      !ferry_arena_holds(address))
    return &unchecked;
  region = region ? region : ferry_region_near(address);
  if (!region && block->shared - address <= FERRY_RED_ZONE * 32)
    region = nearest_shared(block, address);
  ferry_found_bad_address(attempt, region);
  return refuse();
}

static __attribute__((noinline)) struct region *search(struct ferry_site *site, uintptr_t address,
                                                       size_t size, bool writes) {
  const struct thread *thread = ferry_checker.running;
  bool on_stack = address - thread->stack < thread->stack_size;
  bool aligned = !(address & (site->alignment - 1));
  if (on_stack && aligned && !thread->locals.count)
    return &unchecked;
  struct attempt attempt = {place_of(site), address, size, writes};
  struct region *region =
      on_stack ? search_stack(thread, &attempt) : search_regions(thread->block, &attempt);
  if (region != &invalid && !aligned) {
    ferry_found_misaligned(&attempt, site->alignment, region == &unchecked ? NULL : region);
    return refuse();
  }
  if (region->live_size)
    site->region = region;
  return region;
}

static inline struct region *locate(struct ferry_site *site, const void *pointer, size_t size,
                                    bool writes) {
  uintptr_t address = (uintptr_t)pointer;
  struct region *region = site->region;
  if (region && ferry_region_holds(region, address, size) && !(address & (site->alignment - 1)))
    return region;
  return search(site, address, size, writes);
}

static inline void *translate(const struct region *region, void *address, size_t size) {
  return region == &invalid ? drop(size) : (char *)address + region->shift;
}

static __attribute__((noinline)) void watch_slowly(struct region *region, size_t offset,
                                                   size_t size, bool writes, uint32_t place,
                                                   const void *value) {
  ferry_races_check(
      &(struct access){region, offset, size, writes ? PLAIN_WRITE : PLAIN_READ, place, value});
}

static inline __attribute__((always_inline)) void watch(struct region *region, size_t offset,
                                                        size_t size, bool writes, uint32_t place,
                                                        const void *value) {
  struct thread *thread = ferry_checker.running;
  thread->accessed = true;
  if (!ferry_races_check_quickly(thread, region, offset, size, writes, place))
    watch_slowly(region, offset, size, writes, place, value);
}

static inline ferry_taint taint_of(struct ferry_site *site, const struct region *region,
                                   size_t offset) {
  if (site->size > FERRY_TAINTED_SIZE_LIMIT)
    return 0;
  ferry_taint bytes = ferry_region_undefined(region, offset, site->size);
  if (!bytes)
    return 0;
  uint32_t place = place_of(site);
  ferry_place(place)->undefined_at = region->range.start + offset + __builtin_ctzll(bytes);
  return bytes | (ferry_taint)place << FERRY_TAINT_PLACE_SHIFT |
         (site->flags & FERRY_SITE_SCALAR && bytes == ferry_low_bits(site->size) ? FERRY_TAINT_VALUE
                                                                                 : 0);
}

static void use(struct ferry_site *site, ferry_taint taint) {
  uint32_t origin = taint >> FERRY_TAINT_PLACE_SHIFT & ferry_low_bits(PLACE_BITS);
  if (taint & FERRY_TAINT_ABSENT) {
    ferry_found_absent_source(origin, place_of(site));
    return;
  }
  const struct block *block = ferry_checker.running->block;
  uintptr_t address = ferry_place(origin)->undefined_at;
  bool shared = address - block->shared < FERRY_SHARED_LIMIT;
  ferry_found_undefined(origin, place_of(site),
                        shared ? nearest_shared(block, address) : ferry_region_find(address));
}

static struct ferry_checked_load load(struct ferry_site *site, void *address) {
  struct region *region = locate(site, address, site->size, false);
  if (!region->watched)
    return (struct ferry_checked_load){translate(region, address, site->size), 0};
  size_t offset = (uintptr_t)address - region->range.start;
  if (!(site->flags & FERRY_SITE_TENTATIVE))
    watch(region, offset, site->size, false, place_of(site), NULL);
  return (struct ferry_checked_load){(char *)address + region->shift,
                                     taint_of(site, region, offset)};
}

static inline void note_write(struct ferry_site *site, const struct region *region) {
  if (region != &unchecked) {
    ferry_checker.running->last_write = place_of(site);
    ferry_checker.progress++;
  }
}

/* Lanes often keep what a shuffle gave them although only some will use it. */
static __attribute__((noinline)) uint32_t store_taint(struct ferry_site *site,
                                                      const struct region *region,
                                                      ferry_taint taint) {
  bool kept = region == &unchecked || ferry_region_is_shared(region);
  if (taint & FERRY_TAINT_ABSENT && kept)
    return FERRY_TAINT_BYTES;
  if (!(taint & FERRY_TAINT_VALUE))
    return taint & FERRY_TAINT_BYTES;
  use(site, taint);
  return 0;
}

static void *store(struct ferry_site *site, void *address, uint64_t value, ferry_taint taint) {
  size_t size = site->size;
  struct region *region = locate(site, address, size, true);
  uint32_t undefined = taint ? store_taint(site, region, taint) : 0;
  note_write(site, region);
  if (!region->watched)
    return translate(region, address, size);
  size_t offset = (uintptr_t)address - region->range.start;
  watch(region, offset, size, true, place_of(site), size <= sizeof value ? &value : NULL);
  if (size > FERRY_TAINTED_SIZE_LIMIT)
    ferry_region_define(region, offset, size);
  else if (region->defined)
    ferry_region_mark(region, offset, size, undefined);
  return (char *)address + region->shift;
}

/* Neighbours get different slots, and no slot depends on an address, which differs between runs. */
static unsigned slot_of(const struct access *access) {
  return (access->region->serial * 11 + access->offset / 4 + access->offset / 128) % SYNC_SLOTS;
}

static struct ferry_checked_load atomic(struct ferry_site *site, void *address) {
  struct thread *thread = ferry_checker.running;
  bool reads = site->flags & FERRY_SITE_READS, writes = site->flags & FERRY_SITE_WRITES;
  struct region *region = locate(site, address, site->size, writes);
  struct ferry_checked_load result = {translate(region, address, site->size), 0};
  size_t offset = (uintptr_t)address - region->range.start;
  open_atomic.access = (struct access){.region = region,
                                       .offset = offset,
                                       .size = site->size,
                                       .kind = writes ? ATOMIC_WRITE : ATOMIC_READ,
                                       .place = place_of(site)};
  open_atomic.flags = site->flags;
  open_atomic.memory = result.address;
  if (!region->live_size)
    return result;
  memcpy(open_atomic.old, result.address, FERRY_MIN(site->size, sizeof open_atomic.old));
  thread->used_atomics |= region->watched;
  thread->last_poll = open_atomic.access.place;
  /* The host may change these at any time. */
  ferry_checker.progress += region->kind == REGION_PINNED || region->kind == REGION_MANAGED;
  if (reads && !region->unordered)
    ferry_order_acquire(thread, slot_of(&open_atomic.access));
  result.taint = reads ? taint_of(site, region, offset) : 0;
  if (writes && result.taint && site->flags & FERRY_SITE_SCALAR) {
    use(site, result.taint);
    result.taint = 0;
  }
  return result;
}

static void atomic_done(void) {
  struct thread *thread = ferry_checker.running;
  struct access *access = &open_atomic.access;
  struct region *region = access->region;
  if (!region->live_size) {
    ferry_checker.progress += thread->block->launch->request->uses_host_memory;
    return;
  }
  size_t size = FERRY_MIN(access->size, sizeof open_atomic.old);
  bool changed = memcmp(open_atomic.old, open_atomic.memory, size) != 0;
  if (open_atomic.flags & FERRY_SITE_COMPARES && !changed)
    access->kind = ATOMIC_READ;
  if (region->watched) {
    thread->accessed = true;
    ferry_races_check(access);
  }
  if (access->kind == ATOMIC_READ)
    return;
  ferry_checker.progress += changed;
  thread->last_write = access->place;
  ferry_region_define(region, access->offset, access->size);
  if (region->unordered)
    return;
  if (open_atomic.flags & FERRY_SITE_RELEASES)
    ferry_order_fence(thread, DEVICE_SCOPE);
  ferry_order_release(thread, slot_of(access));
}

static void fence(uint32_t block_only) {
  ferry_order_fence(ferry_checker.running, block_only ? BLOCK_SCOPE : DEVICE_SCOPE);
}

static void copy(struct ferry_site *site, void *to, struct ferry_site *reading, void *from,
                 uint64_t size) {
  if (!size)
    return;
  struct region *source = locate(reading, from, size, false),
                *target = locate(site, to, size, true);
  size_t from_offset = (uintptr_t)from - source->range.start;
  size_t to_offset = (uintptr_t)to - target->range.start;
  const char *bytes = source == &invalid ? NULL : (char *)from + source->shift;
  note_write(site, target);
  if (source->watched)
    watch(source, from_offset, size, false, place_of(reading), NULL);
  if (target->watched) {
    watch(target, to_offset, size, true, place_of(site), bytes);
    ferry_region_copy_defined(target, to_offset, source, from_offset, size);
  }
  if (target != &invalid && bytes)
    memmove((char *)to + target->shift, bytes, size);
  else if (target != &invalid)
    memset((char *)to + target->shift, 0, size);
}

static void fill(struct ferry_site *site, void *to, uint32_t byte, uint64_t size) {
  struct region *target = size ? locate(site, to, size, true) : &invalid;
  if (target == &invalid)
    return;
  size_t offset = (uintptr_t)to - target->range.start;
  note_write(site, target);
  if (target->watched) {
    watch(target, offset, size, true, place_of(site), NULL);
    ferry_region_define(target, offset, size);
  }
  memset((char *)to + target->shift, (int)byte, size);
}

static void *stray(struct ferry_site *site, const struct ferry_checked_object *object,
                   char *address, uint64_t size, char *base, uint64_t object_size) {
  if (!size)
    return address;
  struct attempt attempt = {place_of(site), (uintptr_t)address, size,
                            site->flags & FERRY_SITE_WRITES};
  struct region *region = ferry_region_of_object(object, (uintptr_t)base, object_size);
  if (ferry_region_holds(region, attempt.address, size))
    ferry_found_misaligned(&attempt, site->alignment, region);
  else
    ferry_found_bad_address(&attempt, region);
  ferry_region_recycle(region);
  refuse();
  return drop(size);
}

static void add_local(const struct ferry_checked_object *object, void *address) {
  FERRY_PUSH(&ferry_checker.running->locals, (struct local){object, (uintptr_t)address});
}

static void drop_locals(uint32_t count) { ferry_checker.running->locals.count -= count; }

void ferry_hooks_for_accesses(struct ferry_check_hooks *hooks) {
  hooks->start = ferry_thread_begin;
  hooks->finish = ferry_thread_end;
  hooks->enter = enter;
  hooks->leave = leave;
  hooks->load = load;
  hooks->store = store;
  hooks->atomic = atomic;
  hooks->atomic_done = atomic_done;
  hooks->fence = fence;
  hooks->copy = copy;
  hooks->fill = fill;
  hooks->stray = stray;
  hooks->use = use;
  hooks->add_local = add_local;
  hooks->drop_locals = drop_locals;
}
