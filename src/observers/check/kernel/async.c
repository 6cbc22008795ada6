#include "observers/check/kernel/async.h"

#include "observers/check/reports/findings.h"

void ferry_async_start(struct thread *thread, struct async_copy copy) {
  copy.group = thread->open_group;
  thread->block->has_async_copies = true;
  FERRY_PUSH(&thread->copies, copy);
  for (size_t done = 0; done < copy.size; done += FERRY_TAINTED_SIZE_LIMIT)
    ferry_region_mark(copy.shadow->region, copy.offset + done,
                      FERRY_MIN(copy.size - done, FERRY_TAINTED_SIZE_LIMIT), FERRY_TAINT_BYTES);
}

void ferry_async_commit(void) { ferry_thread_for_more()->open_group++; }

/* The write counts as made now, so other threads need a barrier after this. */
static void check_write(struct thread *thread, const struct async_copy *copy) {
  thread->accessed = true;
  ferry_races_check(&(struct access){.shadow = copy->shadow,
                                     .offset = copy->offset,
                                     .size = copy->size,
                                     .kind = PLAIN_WRITE,
                                     .place = copy->place,
                                     .value = (const char *)copy->shadow->start + copy->offset});
}

static void make_readable(const struct async_copy *copy) {
  struct region *region = copy->shadow->region;
  ferry_region_define(region, copy->offset, copy->size);
  if (copy->undefined)
    ferry_region_mark(region, copy->offset, copy->size, copy->undefined);
}

static void land_groups(struct thread *thread, uint64_t end) {
  size_t kept = 0;
  for (size_t i = 0; i < thread->copies.count; i++) {
    const struct async_copy *copy = &thread->copies.items[i];
    if (copy->group >= end) {
      thread->copies.items[kept++] = *copy;
      continue;
    }
    if (!copy->mbarrier)
      check_write(thread, copy);
    make_readable(copy);
  }
  thread->copies.count = kept;
}

void ferry_async_await(uint32_t kept) {
  struct thread *thread = ferry_running_thread();
  if (thread->open_group > kept)
    land_groups(thread, thread->open_group - kept);
}

void ferry_async_land_all(struct thread *thread) { land_groups(thread, UINT64_MAX); }

bool ferry_async_check_access(const struct access *access) {
  const struct block *block = ferry_running_thread()->block;
  for (uint32_t i = 0; block->has_async_copies && i < block->thread_count; i++) {
    const struct thread *owner = &block->threads[i];
    for (size_t j = 0; j < owner->copies.count; j++) {
      const struct async_copy *copy = &owner->copies.items[j];
      if (copy->shadow == access->shadow && copy->offset < access->offset + access->size &&
          access->offset < copy->offset + copy->size) {
        ferry_found_early_access(access, owner, copy);
        return true;
      }
    }
  }
  return false;
}

void ferry_async_hand_over(struct thread *thread, uintptr_t mbarrier) {
  for (size_t i = 0; i < thread->copies.count; i++) {
    struct async_copy *copy = &thread->copies.items[i];
    if (copy->mbarrier)
      continue;
    copy->mbarrier = mbarrier;
    check_write(thread, copy);
  }
}

void ferry_async_complete(struct block *block, uintptr_t mbarrier) {
  for (struct thread *owner = block->threads; owner < block->threads + block->thread_count; owner++)
    for (size_t i = 0; i < owner->copies.count; i++)
      owner->copies.items[i].complete |= owner->copies.items[i].mbarrier == mbarrier;
}

/* The mbarrier has also waited for all of the thread's earlier copies. */
static void land_complete(struct thread *owner, uintptr_t mbarrier) {
  struct async_copy *copies = owner->copies.items;
  size_t count = owner->copies.count;
  while (count && !(copies[count - 1].complete && copies[count - 1].mbarrier == mbarrier))
    count--;
  if (!count)
    return;
  for (size_t i = 0; i < count; i++)
    make_readable(&copies[i]);
  owner->copies.count -= count;
  memmove(copies, copies + count, owner->copies.count * sizeof *copies);
}

void ferry_async_land_complete(struct block *block, uintptr_t mbarrier) {
  for (uint32_t i = 0; i < block->thread_count; i++)
    land_complete(&block->threads[i], mbarrier);
}
