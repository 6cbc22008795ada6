#include "observers/check/kernel/async.h"

#include "observers/check/kernel/clusters.h"
#include "observers/check/reports/findings.h"

void ferry_async_start(struct thread *thread, struct async_copy copy) {
  copy.group = thread->open_group;
  thread->block->has_async_copies = true;
  FERRY_PUSH(&thread->copies, copy);
  ferry_region_mark(copy.shadow->region, copy.offset, copy.size, FERRY_TAINT_BYTES);
}

void ferry_async_commit(void) { ferry_running_thread()->open_group++; }

/* The write counts as made now, so other threads need a barrier after the wait. */
static void land(struct thread *thread, const struct async_copy *copy) {
  struct shadow *shadow = copy->shadow;
  thread->accessed = true;
  ferry_races_check(&(struct access){.shadow = shadow,
                                     .offset = copy->offset,
                                     .size = copy->size,
                                     .kind = PLAIN_WRITE,
                                     .place = copy->place,
                                     .value = (const char *)shadow->start + copy->offset});
  ferry_region_mark(shadow->region, copy->offset, copy->size, copy->undefined);
}

static void land_groups(struct thread *thread, uint64_t end) {
  size_t kept = 0;
  for (size_t i = 0; i < thread->copies.count; i++)
    if (thread->copies.items[i].group < end)
      land(thread, &thread->copies.items[i]);
    else
      thread->copies.items[kept++] = thread->copies.items[i];
  thread->copies.count = kept;
}

void ferry_async_await(uint32_t kept) {
  struct thread *thread = ferry_running_thread();
  if (thread->open_group > kept)
    land_groups(thread, thread->open_group - kept);
}

void ferry_async_land_all(struct thread *thread) { land_groups(thread, UINT64_MAX); }

bool ferry_async_check_read(const struct access *read) {
  const struct block *block = ferry_running_thread()->block;
  for (uint32_t i = 0; block->has_async_copies && i < block->thread_count; i++) {
    const struct thread *owner = &block->threads[i];
    for (size_t j = 0; j < owner->copies.count; j++) {
      const struct async_copy *copy = &owner->copies.items[j];
      if (copy->shadow == read->shadow && copy->offset < read->offset + read->size &&
          read->offset < copy->offset + copy->size) {
        ferry_found_early_read(read, owner, copy);
        return true;
      }
    }
  }
  return false;
}

static struct mbarrier *find_mbarrier(const struct block *block, uintptr_t address) {
  for (size_t i = 0; i < block->mbarriers.count; i++)
    if (block->mbarriers.items[i].address == address)
      return &block->mbarriers.items[i];
  return NULL;
}

/* An mbarrier may be in another block of the cluster. */
static struct block *keeper_of(const struct open_atomic *operation) {
  struct block *block = ferry_running_thread()->block;
  return ferry_owner_of(block, (uintptr_t)operation->memory) ?: block;
}

void ferry_mbarrier_before(const struct open_atomic *operation) {
  if (operation->flags & FERRY_SITE_MBARRIER_INIT)
    return;
  const struct mbarrier *barrier =
      find_mbarrier(keeper_of(operation), (uintptr_t)operation->memory);
  if (!barrier || !barrier->valid ||
      memcmp(operation->memory, &barrier->value, sizeof barrier->value) != 0)
    ferry_found_bad_mbarrier(&operation->access, barrier);
}

void ferry_mbarrier_after(const struct open_atomic *operation) {
  struct block *block = keeper_of(operation);
  struct mbarrier *barrier = find_mbarrier(block, (uintptr_t)operation->memory);
  bool starts = operation->flags & FERRY_SITE_MBARRIER_INIT;
  if (!barrier && !starts)
    return;
  if (!barrier) {
    FERRY_PUSH(&block->mbarriers, (struct mbarrier){.address = (uintptr_t)operation->memory});
    barrier = &block->mbarriers.items[block->mbarriers.count - 1];
  }
  memcpy(&barrier->value, operation->memory, sizeof barrier->value);
  if (starts || operation->flags & FERRY_SITE_MBARRIER_INVALIDATE) {
    barrier->valid = starts;
    barrier->place = operation->access.place;
  }
}
