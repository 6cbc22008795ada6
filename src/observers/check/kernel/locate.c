#include "observers/check/kernel/locate.h"

#include "observers/check/kernel/clusters.h"
#include "observers/check/kernel/hooks.h"
#include "observers/check/kernel/locals.h"
#include "observers/check/kernel/trial.h"
#include "observers/check/reports/findings.h"

#include <stdalign.h>

/* A thread that makes this many invalid accesses in a row is probably looking for the end of
 * something, and would never find it. */
enum { INVALID_LIMIT = 1 << 20 };

/* A trial ends at an invalid access, so only exact runs use this. */
static alignas(256) char scratch[FERRY_ACCESS_SIZE_LIMIT];

void *ferry_scratch(size_t size) { return memset(scratch, 0, FERRY_MIN(size, sizeof scratch)); }

static struct shadow *refuse(void) {
  static const struct thread *culprit;
  static uint32_t count;
  if (ferry_runner->on_trial)
    ferry_trial_abandon();
  const struct thread *thread = ferry_running_thread();
  count = thread == culprit ? count + 1 : 0;
  culprit = thread;
  if (count > INVALID_LIMIT) {
    count = 0;
    ferry_thread_trap(thread);
  }
  return &ferry_invalid;
}

/* For an access that is misaligned, or that misses a variable which has no region of its own. */
static struct shadow *refuse_stray(const struct attempt *attempt, uint32_t alignment,
                                   const struct ferry_checked_object *object, uintptr_t base,
                                   size_t size) {
  if (ferry_runner->on_trial)
    ferry_trial_abandon();
  struct region *region = ferry_region_of_object(object, base, size);
  if (ferry_region_holds(region, attempt->address, attempt->size))
    ferry_found_misaligned(attempt, alignment, region);
  else
    ferry_found_bad_address(attempt, region);
  ferry_region_recycle(region);
  return refuse();
}

static struct shadow *search_stack(const struct thread *thread, const struct attempt *attempt) {
  for (size_t i = 0; i < thread->locals.count; i++) {
    const struct local *local = &thread->locals.items[i];
    size_t size = local->object->size, offset = attempt->address - local->start;
    if (offset + FERRY_RED_ZONE >= size + 2 * FERRY_RED_ZONE)
      continue;
    if (offset < size && attempt->size <= size - offset)
      break;
    return refuse_stray(attempt, 1, local->object, local->start, size);
  }
  return &ferry_unchecked;
}

static struct shadow *nearest_shared(const struct block *block, uintptr_t address) {
  struct shadow *best = NULL;
  size_t best_distance = SIZE_MAX;
  for (size_t i = 0; i < block->variables.count; i++) {
    struct shadow *shadow = block->variables.items[i];
    if (ferry_shadow_holds(shadow, address, 1))
      return shadow;
    size_t distance = ferry_region_distance(shadow->region, address);
    if (distance < best_distance) {
      best = shadow;
      best_distance = distance;
    }
  }
  return best;
}

struct region *ferry_region_at(uintptr_t address) {
  const struct block *owner = ferry_owner_of(ferry_running_thread()->block, address);
  return owner ? nearest_shared(owner, address)->region : ferry_region_find(address);
}

/* The shadow that holds the whole access, or null. */
static struct shadow *find_shadow(struct block *block, uintptr_t address, size_t size) {
  struct runner *runner = block->runner;
  const struct block *owner = ferry_owner_of(block, address);
  if (owner) {
    struct shadow *shadow = nearest_shared(owner, address);
    return ferry_shadow_holds(shadow, address, size) ? shadow : NULL;
  }
  struct shadow **guess = &runner->recent[(address >> 12 ^ address >> 20) % RECENT_SHADOWS];
  if (*guess && ferry_shadow_holds(*guess, address, size))
    return *guess;
  struct region *region = runner->arguments;
  if (!ferry_region_holds(region, address, size))
    region = ferry_region_find(address);
  if (!region || !ferry_region_holds(region, address, size))
    return NULL;
  return *guess = ferry_shadow_of(runner, region);
}

static struct shadow *search_regions(struct block *block, const struct attempt *attempt) {
  uintptr_t address = attempt->address;
  struct shadow *shadow = find_shadow(block, address, attempt->size);
  if (shadow)
    return shadow;
  if (address - (uintptr_t)scratch < sizeof scratch)
    return &ferry_invalid;
  const struct region *region = ferry_region_at(address);
  if (!region && ferry_cluster_holds(block, address)) {
    ferry_found_absent_block(attempt);
    return refuse();
  }
  if (!region && block->runner->launch->request->uses_host_memory && address >= NULL_PAGE_SIZE &&
      !ferry_arena_holds(address))
    return &ferry_unchecked;
  if (!region)
    region = ferry_region_near(address);
  if (!region && block->shared - address <= FERRY_RED_ZONE * 32)
    region = nearest_shared(block, address)->region;
  ferry_found_bad_address(attempt, region);
  return refuse();
}

struct shadow *ferry_locate_slowly(struct ferry_site *site, uintptr_t address, size_t size,
                                   bool writes) {
  struct thread *thread = ferry_running_thread();
  bool on_stack = address - thread->stack < thread->stack_size;
  bool aligned = !(address & (site->alignment - 1));
  if (on_stack && writes && thread->watched_locals.count)
    ferry_locals_set(thread, address, size);
  if (on_stack && aligned && !thread->locals.count)
    return &ferry_unchecked;
  struct site_slot *slot = ferry_slot_of(ferry_runner, site);
  struct attempt attempt = {slot->place, address, size, writes};
  struct shadow *shadow =
      on_stack ? search_stack(thread, &attempt) : search_regions(thread->block, &attempt);
  if (shadow != &ferry_invalid && !aligned) {
    ferry_found_misaligned(&attempt, site->alignment, shadow->region);
    return refuse();
  }
  if (shadow->size)
    slot->shadow = shadow;
  return shadow;
}

static void *stray(struct ferry_site *site, const struct ferry_checked_object *object,
                   char *address, uint64_t size, char *base, uint64_t object_size) {
  if (!size)
    return address;
  struct attempt attempt = {ferry_place_of(site), (uintptr_t)address, size,
                            site->flags & FERRY_SITE_WRITES};
  refuse_stray(&attempt, site->alignment, object, (uintptr_t)base, object_size);
  return ferry_scratch(size);
}

static void add_local(const struct ferry_checked_object *object, void *address) {
  FERRY_PUSH(&ferry_thread_for_more()->locals, (struct local){object, (uintptr_t)address});
}

static void drop_locals(uint32_t count) { ferry_running_thread()->locals.count -= count; }

void ferry_hooks_for_variables(struct ferry_check_hooks *hooks) {
  hooks->stray = stray;
  hooks->add_local = add_local;
  hooks->drop_locals = drop_locals;
  hooks->watch_local = ferry_locals_watch;
  hooks->unwatch_locals = ferry_locals_unwatch;
}
