/* The hooks for calls, plain loads and stores, and undefined values. */
#include "observers/check/host/mirrors.h"
#include "observers/check/kernel/async.h"
#include "observers/check/kernel/hooks.h"
#include "observers/check/kernel/locals.h"
#include "observers/check/kernel/locate.h"
#include "observers/check/kernel/trial.h"
#include "observers/check/reports/findings.h"

static _Thread_local
    __attribute__((tls_model("initial-exec"))) ferry_taint channel[FERRY_CHANNEL_SLOTS];

static uint32_t enter_at(const struct site_slot *slot) {
  struct thread *thread = ferry_running_thread();
  uint32_t caller = thread->place;
  thread->place = slot->place;
  return caller;
}

static __attribute__((noinline)) uint32_t enter_slowly(struct ferry_site *site) {
  return enter_at(ferry_slot_fill(ferry_runner, site));
}

static uint32_t enter(struct ferry_site *site) {
  const struct site_slot *slot = ferry_slot_if_filled(ferry_runner, site);
  return slot ? enter_at(slot) : enter_slowly(site);
}

static void leave(uint32_t entered_from) { ferry_running_thread()->place = entered_from; }

static void watch(struct runner *runner, struct shadow *shadow, size_t offset, size_t size,
                  bool writes, uint32_t place, const void *value) {
  runner->running->accessed = true;
  if (!ferry_races_check_quickly(runner, shadow, offset, size, writes, place))
    ferry_races_check(&(struct access){.shadow = shadow,
                                       .offset = offset,
                                       .size = size,
                                       .kind = writes ? PLAIN_WRITE : PLAIN_READ,
                                       .place = place,
                                       .value = value});
}

/* Does all that the usual load or store needs, and gives its shadow: it is where its site's last
 * was, on defined bytes, and plainly ordered. It makes no calls, so the hooks need no frame. */
static inline __attribute__((always_inline)) const struct shadow *
access_quickly(struct runner *runner, struct ferry_site *site, void *address, bool writes) {
  const struct site_slot *slot = ferry_slot_if_filled(runner, site);
  size_t size = site->size;
  if (!slot || !ferry_slot_holds(slot, site, address, size))
    return NULL;
  const struct shadow *shadow = slot->shadow;
  if (!shadow->chunks)
    return writes ? NULL : shadow;
  size_t offset = (uintptr_t)address - shadow->start;
  if (site->flags & (FERRY_SITE_TENTATIVE | FERRY_SITE_ASYNC) || !runner->tracks_reads ||
      size > FERRY_TAINTED_SIZE_LIMIT || shadow->region->mirror ||
      (writes && !shadow->lasts && !shadow->is_shared) ||
      ferry_region_undefined(shadow->region, offset, size) ||
      !ferry_races_check_quickly(runner, shadow, offset, size, writes, slot->place))
    return NULL;
  runner->running->accessed = true;
  if (writes) {
    runner->running->last_write = slot->place;
    runner->progress++;
  }
  return shadow;
}

static ferry_taint taint_from(uint32_t place, uint32_t bytes) {
  return bytes | (ferry_taint)place << FERRY_TAINT_PLACE_SHIFT;
}

static uint32_t origin_of(ferry_taint taint) {
  return taint >> FERRY_TAINT_PLACE_SHIFT & ferry_low_bits(PLACE_BITS);
}

ferry_taint ferry_taint_of_read(struct ferry_site *site, struct shadow *shadow, size_t offset) {
  struct region *region = shadow->region;
  struct access read = {
      .shadow = shadow, .offset = offset, .size = site->size, .place = ferry_place_of(site)};
  if (region->mirror && !(site->flags & FERRY_SITE_TENTATIVE) &&
      ferry_mirror_device_is_stale(region, offset, site->size))
    ferry_found_stale_device(&read);
  if (site->size > FERRY_TAINTED_SIZE_LIMIT || !ferry_region_undefined(region, offset, site->size))
    return 0;
  /* What the host has written next to it will most likely be read soon. */
  ferry_region_find_writes(region, offset, site->size + 64);
  uint32_t bytes = ferry_region_undefined(region, offset, site->size);
  if (!bytes || (shadow->is_shared && !(site->flags & FERRY_SITE_TENTATIVE) &&
                 ferry_async_check_access(&read)))
    return 0;
  if (!ferry_runner->on_trial) {
    ferry_place(read.place)->undefined_at = shadow->start + offset + __builtin_ctz(bytes);
    ferry_place(read.place)->unset = NULL;
  }
  bool whole = site->flags & FERRY_SITE_SCALAR && bytes == ferry_low_bits(site->size);
  return taint_from(shadow->spoiled_by ?: read.place, bytes) | (whole ? FERRY_TAINT_VALUE : 0);
}

static ferry_taint unset(struct ferry_site *site, const struct ferry_checked_object *object) {
  uint32_t place = ferry_place_of(site);
  if (!ferry_runner->on_trial)
    ferry_place(place)->unset = object;
  return taint_from(place, ferry_low_bits(site->size)) |
         (site->flags & FERRY_SITE_SCALAR ? FERRY_TAINT_LOCAL : 0);
}

static ferry_taint taint_of_local(struct ferry_site *site, const void *address) {
  const struct thread *thread = ferry_running_thread();
  if (!thread->watched_locals.count || site->flags & FERRY_SITE_LIBRARY ||
      site->size > FERRY_TAINTED_SIZE_LIMIT)
    return 0;
  const struct ferry_checked_object *object =
      ferry_locals_find_unset(thread, (uintptr_t)address, site->size);
  return object ? unset(site, object) : 0;
}

void ferry_taint_use(struct ferry_site *site, ferry_taint taint) {
  uint32_t origin = origin_of(taint);
  if (taint & FERRY_TAINT_ABSENT)
    ferry_found_absent_source(origin, ferry_place_of(site));
  else
    ferry_found_undefined(origin, ferry_place_of(site));
}

static __attribute__((noinline)) struct ferry_checked_load load_slowly(struct ferry_site *site,
                                                                       void *address) {
  struct runner *runner = ferry_runner;
  const struct site_slot *slot = ferry_slot_of(runner, site);
  size_t size = site->size;
  struct shadow *shadow = ferry_locate(slot, site, address, size, false);
  if (shadow == &ferry_unchecked)
    return (struct ferry_checked_load){address, taint_of_local(site, address)};
  if (!shadow->chunks)
    return (struct ferry_checked_load){ferry_translate(shadow, address, size), 0};
  size_t offset = (uintptr_t)address - shadow->start;
  if (!(site->flags & FERRY_SITE_TENTATIVE) && runner->tracks_reads)
    watch(runner, shadow, offset, size, false, slot->place, NULL);
  const struct region *region = shadow->region;
  bool suspect = region->mirror ||
                 (size <= FERRY_TAINTED_SIZE_LIMIT && ferry_region_undefined(region, offset, size));
  return (struct ferry_checked_load){(char *)address + shadow->shift,
                                     suspect ? ferry_taint_of_read(site, shadow, offset) : 0};
}

static struct ferry_checked_load load(struct ferry_site *site, void *address) {
  const struct shadow *shadow = access_quickly(ferry_runner, site, address, false);
  if (!shadow)
    return load_slowly(site, address);
  return (struct ferry_checked_load){(char *)address + shadow->shift, 0};
}

static inline void note_write(struct runner *runner, const struct shadow *shadow, uint32_t place,
                              uintptr_t address, size_t size) {
  if (shadow == &ferry_unchecked)
    return;
  runner->running->last_write = place;
  runner->progress++;
  if (shadow->lasts) {
    if (shadow->region->mirror)
      ferry_mirror_device_writes(shadow->region, address - shadow->start, size);
  } else if (runner->on_trial && !shadow->is_shared && shadow->region != runner->arguments) {
    /* Only the user's memory can be put back. */
    ferry_trial_abandon();
  }
}

/* Gives the bytes that the store leaves undefined. */
static __attribute__((noinline)) uint32_t store_taint(struct ferry_site *site,
                                                      struct shadow *shadow, ferry_taint taint) {
  /* Lanes often keep what a shuffle gave them although only some will use it. */
  if (taint & FERRY_TAINT_ABSENT && (shadow == &ferry_unchecked || shadow->is_shared))
    return FERRY_TAINT_BYTES;
  /* A scan often runs on past its data, and nothing reads what it makes of the rest. */
  if (taint & FERRY_TAINT_VALUE && shadow->is_shared && site->size <= FERRY_TAINTED_SIZE_LIMIT) {
    shadow->spoiled_by = shadow->spoiled_by ?: origin_of(taint);
    return FERRY_TAINT_BYTES;
  }
  /* OpenMP passes variables on through the heap, whether they are set or not. */
  bool is_result = shadow->lasts && shadow->region->kind != REGION_HEAP_BLOCK;
  if (!(taint & FERRY_TAINT_VALUE) && !(taint & FERRY_TAINT_LOCAL && is_result))
    return taint & FERRY_TAINT_BYTES;
  ferry_taint_use(site, taint);
  return 0;
}

/* The bytes that an asynchronous copy has yet to fill count as undefined. */
static void check_copies_in_flight(struct shadow *shadow, size_t offset, size_t size,
                                   enum access_kind kind, uint32_t place) {
  if (ferry_running_thread()->block->has_async_copies &&
      ferry_region_first_undefined(shadow->region, offset, size) != SIZE_MAX)
    ferry_async_check_access(&(struct access){
        .shadow = shadow, .offset = offset, .size = size, .kind = kind, .place = place});
}

static __attribute__((noinline)) void *store_slowly(struct ferry_site *site, void *address,
                                                    uint64_t value, ferry_taint taint) {
  struct runner *runner = ferry_runner;
  const struct site_slot *slot = ferry_slot_of(runner, site);
  size_t size = site->size;
  uint32_t place = slot->place;
  struct shadow *shadow = ferry_locate(slot, site, address, size, true);
  uint32_t undefined = taint ? store_taint(site, shadow, taint) : 0;
  note_write(runner, shadow, place, (uintptr_t)address, size);
  if (!shadow->chunks)
    return ferry_translate(shadow, address, size);
  size_t offset = (uintptr_t)address - shadow->start;
  watch(runner, shadow, offset, size, true, place, size <= sizeof value ? &value : NULL);
  struct region *region = shadow->region;
  if (shadow->is_shared && !(site->flags & FERRY_SITE_ASYNC))
    check_copies_in_flight(shadow, offset, size, PLAIN_WRITE, place);
  if (size > FERRY_TAINTED_SIZE_LIMIT)
    ferry_region_define(region, offset, size);
  else if (site->flags & FERRY_SITE_ASYNC && shadow->is_shared)
    ferry_async_start(runner->running, (struct async_copy){.shadow = shadow,
                                                           .offset = offset,
                                                           .size = size,
                                                           .place = place,
                                                           .undefined = undefined});
  else if (region->defined)
    ferry_region_mark(region, offset, size, undefined);
  return (char *)address + shadow->shift;
}

static void *store(struct ferry_site *site, void *address, uint64_t value, ferry_taint taint) {
  const struct shadow *shadow = taint ? NULL : access_quickly(ferry_runner, site, address, true);
  return shadow ? (char *)address + shadow->shift : store_slowly(site, address, value, taint);
}

/* One side of a copy or a fill. */
struct side {
  struct shadow *shadow;
  size_t offset;
  uint32_t place;
  char *bytes; /* null if it is invalid */
};

static struct side locate_side(struct ferry_site *site, void *address, size_t size, bool writes) {
  const struct site_slot *slot = ferry_slot_of(ferry_runner, site);
  struct shadow *shadow = ferry_locate(slot, site, address, size, writes);
  if (writes)
    note_write(ferry_runner, shadow, slot->place, (uintptr_t)address, size);
  return (struct side){shadow, (uintptr_t)address - shadow->start, slot->place,
                       shadow == &ferry_invalid ? NULL : (char *)address + shadow->shift};
}

static void copy(struct ferry_site *writing, void *to, struct ferry_site *reading, void *from,
                 uint64_t size) {
  struct runner *runner = ferry_runner;
  if (!size)
    return;
  struct side source = locate_side(reading, from, size, false);
  struct region *origin = source.shadow->region;
  if (source.shadow->chunks && runner->tracks_reads) {
    watch(runner, source.shadow, source.offset, size, false, source.place, NULL);
    struct access read = {
        .shadow = source.shadow, .offset = source.offset, .size = size, .place = source.place};
    if (source.shadow->is_shared)
      check_copies_in_flight(source.shadow, source.offset, size, PLAIN_READ, source.place);
    if (origin->mirror && ferry_mirror_device_is_stale(origin, source.offset, size))
      ferry_found_stale_device(&read);
  }
  struct side target = locate_side(writing, to, size, true);
  if (target.shadow->chunks && target.shadow->is_shared && writing->flags & FERRY_SITE_ASYNC) {
    watch(runner, target.shadow, target.offset, size, true, target.place, source.bytes);
    ferry_async_start(runner->running, (struct async_copy){.shadow = target.shadow,
                                                           .offset = target.offset,
                                                           .size = size,
                                                           .place = target.place});
  } else if (target.shadow->chunks) {
    struct region *region = target.shadow->region;
    watch(runner, target.shadow, target.offset, size, true, target.place, source.bytes);
    if (runner->on_trial && origin && ferry_region_needs_map(region, origin, source.offset, size))
      ferry_trial_abandon();
    ferry_region_copy_defined(region, target.offset, origin, source.offset, size);
  }
  if (target.bytes && source.bytes)
    memmove(target.bytes, source.bytes, size);
  else if (target.bytes)
    memset(target.bytes, 0, size);
}

static void fill(struct ferry_site *site, void *to, uint32_t byte, uint64_t size) {
  if (!size)
    return;
  struct side target = locate_side(site, to, size, true);
  if (target.shadow->chunks) {
    watch(ferry_runner, target.shadow, target.offset, size, true, target.place, NULL);
    ferry_region_define(target.shadow->region, target.offset, size);
  }
  if (target.bytes)
    memset(target.bytes, (int)byte, size);
}

void ferry_hooks_for_accesses(struct ferry_check_hooks *hooks) {
  hooks->channel = (intptr_t)channel - (intptr_t)__builtin_thread_pointer();
  hooks->start = ferry_thread_begin;
  hooks->finish = ferry_thread_end;
  hooks->enter = enter;
  hooks->leave = leave;
  hooks->load = load;
  hooks->store = store;
  hooks->copy = copy;
  hooks->fill = fill;
  hooks->commit = ferry_async_commit;
  hooks->await = ferry_async_await;
  hooks->use = ferry_taint_use;
  hooks->unset = unset;
}
