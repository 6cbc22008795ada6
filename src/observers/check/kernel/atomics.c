/* The hooks for fences, and for atomic and volatile accesses. */
#include "observers/check/host/mirrors.h"
#include "observers/check/kernel/deadlock.h"
#include "observers/check/kernel/hooks.h"
#include "observers/check/kernel/locate.h"
#include "observers/check/kernel/mbarriers.h"
#include "observers/check/kernel/races.h"
#include "observers/check/kernel/trial.h"

enum {
  MBARRIER_FLAGS = FERRY_SITE_MBARRIER | FERRY_SITE_MBARRIER_INIT | FERRY_SITE_MBARRIER_INVALIDATE
};

static enum scope scope_of(uint32_t flags) {
  return flags & FERRY_SITE_BLOCK_SCOPE ? BLOCK_SCOPE : DEVICE_SCOPE;
}

static void fence(uint32_t flags) {
  struct thread *thread = ferry_thread_for_more();
  if (flags & FERRY_SITE_ACQUIRES)
    ferry_order_acquire(thread, scope_of(flags));
  if (flags & FERRY_SITE_RELEASES)
    ferry_order_release(thread, scope_of(flags));
}

/* ferry's libraries are trusted to have the fences that they need. */
static bool is_also_fence(uint32_t flags) {
  return flags & (FERRY_SITE_SEQUENTIAL | FERRY_SITE_LIBRARY);
}

/* In a trial, the only access that blocks may make to the same global memory is one that commutes.
 */
static void admit_to_trial(struct runner *runner, const struct access *access, uint32_t flags) {
  const struct shadow *shadow = access->shadow;
  if (!(flags & FERRY_SITE_COMMUTES) || flags & FERRY_SITE_BLOCK_SCOPE || !shadow->lasts)
    ferry_trial_abandon();
  size_t index = access->offset / CHUNK_SIZE;
  if (!shadow->chunks[index].cells[ATOMIC_CELLS])
    ferry_trial_save(runner, (struct chunk_name){shadow->region, index});
}

static void note_poll(struct launch *launch, const struct access *read) {
  launch->polls = true;
  if (!launch->finds_news && launch->operation->order)
    launch->finds_news =
        ferry_history_has_news(launch->operation, read->shadow->region, read->offset);
}

static void note_read(struct thread *thread, const struct open_atomic *open, uintptr_t address) {
  const struct shadow *shadow = open->access.shadow;
  uint32_t flags = open->flags;
  thread->last_poll = open->access.place;
  if (flags & FERRY_SITE_WAITS && !(flags & FERRY_SITE_LIBRARY)) {
    thread->waited_at = address;
    if (shadow->lasts)
      note_poll(ferry_launch_of(thread), &open->access);
  }
  ferry_deadlock_note_read(thread, open);
  /* A thread that ignores the result cannot have learnt anything. */
  if (shadow->region->unordered || flags & FERRY_SITE_COMMUTES)
    return;
  if (flags & FERRY_SITE_ACQUIRES && !is_also_fence(flags))
    ferry_order_read_acquiring(thread, address, scope_of(flags));
  else
    ferry_order_read(thread, address);
  if (is_also_fence(flags))
    ferry_order_acquire(thread, scope_of(flags));
}

static enum access_kind kind_of(uint32_t flags) {
  /* An mbarrier must not be in use while it is set up. */
  if (flags & FERRY_SITE_MBARRIER_INIT)
    return PLAIN_WRITE;
  return flags & FERRY_SITE_WRITES ? ATOMIC_WRITE : ATOMIC_READ;
}

static struct ferry_checked_load atomic(struct ferry_site *site, void *address) {
  struct runner *runner = ferry_runner;
  struct thread *thread = ferry_thread_for_more();
  const struct site_slot *slot = ferry_slot_of(runner, site);
  uint32_t flags = site->flags;
  struct shadow *shadow = ferry_locate(slot, site, address, site->size, flags & FERRY_SITE_WRITES);
  struct ferry_checked_load result = {ferry_translate(shadow, address, site->size), 0};
  size_t offset = (uintptr_t)address - shadow->start;
  struct open_atomic *open = &runner->open_atomic;
  *open = (struct open_atomic){.access = {.shadow = shadow,
                                          .offset = offset,
                                          .size = site->size,
                                          .kind = kind_of(flags),
                                          .place = slot->place},
                               .flags = flags,
                               .memory = result.address};
  if (!shadow->size)
    return result;
  if (runner->on_trial && !shadow->is_shared)
    admit_to_trial(runner, &open->access, flags);
  memcpy(open->old, result.address, FERRY_MIN(site->size, sizeof open->old));
  thread->used_atomics |= shadow->region->watched;
  if (shadow->lasts && ferry_region_is_host_visible(shadow->region) &&
      !(flags & FERRY_SITE_COMMUTES))
    runner->launch->operation->talks_to_host = true;
  if (flags & MBARRIER_FLAGS)
    ferry_mbarrier_before(open);
  if (!(flags & FERRY_SITE_READS))
    return result;
  note_read(thread, open, (uintptr_t)address);
  if (shadow->chunks && !(flags & MBARRIER_FLAGS))
    result.taint = ferry_taint_of_read(site, shadow, offset);
  if (result.taint && flags & FERRY_SITE_WRITES && flags & FERRY_SITE_SCALAR) {
    ferry_taint_use(site, result.taint);
    result.taint = 0;
  }
  return result;
}

static void note_write(struct thread *thread, const struct access *access, uint32_t flags) {
  struct runner *runner = thread->block->runner;
  const struct shadow *shadow = access->shadow;
  struct region *region = shadow->region;
  runner->progress += access->changed;
  thread->last_write = access->place;
  if (region->defined &&
      ferry_region_first_undefined(region, access->offset, access->size) != SIZE_MAX)
    ferry_region_define(region, access->offset, access->size);
  if (region->mirror)
    ferry_mirror_device_writes(region, access->offset, access->size);
  if (region->unordered)
    return;
  bool releases = flags & FERRY_SITE_RELEASES;
  if (releases && is_also_fence(flags))
    ferry_order_release(thread, scope_of(flags));
  bool reaches_device =
      thread->views[DEVICE_SCOPE].own || (releases && scope_of(flags) == DEVICE_SCOPE);
  if (shadow->lasts && reaches_device && !runner->launch->operation->releases)
    runner->launch->operation->releases = true;
  /* In a trial no thread reads global memory atomically. */
  if (!shadow->is_shared && runner->on_trial)
    return;
  if (releases && !is_also_fence(flags))
    ferry_order_write_releasing(thread, shadow->start + access->offset, scope_of(flags));
  else
    ferry_order_write(thread, shadow->start + access->offset);
}

/* A lock is taken by a compare-and-swap that is tested and succeeds, and given up by the next
 * write.
 */
static void follow_lock(struct thread *thread, const struct access *write, uint32_t flags) {
  uintptr_t address = write->shadow->start + write->offset;
  if (flags & FERRY_SITE_COMPARES && flags & FERRY_SITE_WAITS && !(flags & FERRY_SITE_LIBRARY))
    thread->lock = address;
  else if (thread->lock == address)
    thread->lock = 0;
}

static void atomic_done(void) {
  struct runner *runner = ferry_runner;
  struct thread *thread = runner->running;
  struct open_atomic *open = &runner->open_atomic;
  struct access *access = &open->access;
  if (!access->shadow->size) {
    if (runner->launch->request->uses_host_memory)
      runner->host_progress = runner->progress;
    return;
  }
  access->changed = memcmp(open->old, open->memory, FERRY_MIN(access->size, sizeof open->old)) != 0;
  if (open->flags & FERRY_SITE_COMPARES && !access->changed)
    access->kind = ATOMIC_READ;
  if (open->flags & MBARRIER_FLAGS)
    ferry_mbarrier_after(open);
  if (access->kind == ATOMIC_WRITE)
    follow_lock(thread, access, open->flags);
  if (access->shadow->chunks) {
    thread->accessed = true;
    ferry_races_check(access);
  }
  if (access->kind != ATOMIC_READ)
    note_write(thread, access, open->flags);
}

void ferry_hooks_for_atomics(struct ferry_check_hooks *hooks) {
  hooks->atomic = atomic;
  hooks->atomic_done = atomic_done;
  hooks->fence = fence;
}
