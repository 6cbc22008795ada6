#include "observers/check/kernel/mbarriers.h"

#include "abi/mbarrier.h"
#include "observers/check/kernel/async.h"
#include "observers/check/kernel/clusters.h"
#include "observers/check/reports/findings.h"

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

static uint64_t state_of(const struct open_atomic *operation) {
  uint64_t state;
  memcpy(&state, operation->memory, sizeof state);
  return state;
}

static uint64_t awaited_arrivals(uint64_t state) {
  return state & ferry_low_bits(FERRY_MBARRIER_COUNT_BITS);
}

void ferry_mbarrier_before(const struct open_atomic *operation) {
  if (operation->flags & FERRY_SITE_MBARRIER_INIT)
    return;
  const struct thread *thread = ferry_running_thread();
  const struct access *access = &operation->access;
  const struct mbarrier *barrier =
      find_mbarrier(keeper_of(operation), (uintptr_t)operation->memory);
  if (!barrier)
    ferry_found_bad_mbarrier(access, NULL, MBARRIER_NEVER_SET);
  else if (!barrier->valid)
    ferry_found_bad_mbarrier(access, barrier, MBARRIER_INVALIDATED);
  else if (state_of(operation) != barrier->value)
    ferry_found_bad_mbarrier(access, barrier, MBARRIER_OVERWRITTEN);
  else if (!ferry_order_has_heard(thread, barrier->thread, barrier->time))
    ferry_found_bad_mbarrier(access, barrier, MBARRIER_SET_IN_NO_ORDER);
}

static void initialise(const struct thread *thread, const struct open_atomic *operation) {
  struct block *block = keeper_of(operation);
  uintptr_t address = (uintptr_t)operation->memory;
  if (!find_mbarrier(block, address))
    FERRY_PUSH(&block->mbarriers, (struct mbarrier){.address = address});
  struct mbarrier *barrier = find_mbarrier(block, address);
  *barrier = (struct mbarrier){.address = address,
                               .value = state_of(operation),
                               .place = operation->access.place,
                               .thread = thread->index,
                               .time = block->runner->now,
                               .valid = true};
  if (!awaited_arrivals(barrier->value))
    ferry_found_bad_mbarrier(&operation->access, NULL, MBARRIER_NO_COUNT);
}

/* Copies that are handed to an mbarrier can be read once its phase has ended and a thread has seen
 * that. */
static void follow_copies(const struct open_atomic *operation, struct mbarrier *barrier,
                          bool ends_phase) {
  struct thread *thread = ferry_running_thread();
  struct block *keeper = keeper_of(operation);
  uint32_t flags = operation->flags;
  if (flags & FERRY_SITE_MBARRIER_COPIES && keeper != thread->block) {
    /* A block knows only of its own threads' copies. */
    ferry_async_land_all(thread);
  } else if (flags & FERRY_SITE_MBARRIER_COPIES) {
    ferry_async_hand_over(thread, barrier->address);
    barrier->has_copies = true;
  }
  if (ends_phase && barrier->has_copies) {
    ferry_async_complete(keeper, barrier->address);
    barrier->has_copies = false;
    barrier->has_complete_copies = true;
  }
  if (!(flags & FERRY_SITE_WRITES) && barrier->has_complete_copies) {
    ferry_async_land_complete(keeper, barrier->address);
    barrier->has_complete_copies = false;
  }
}

void ferry_mbarrier_after(const struct open_atomic *operation) {
  struct thread *thread = ferry_running_thread();
  if (operation->flags & FERRY_SITE_MBARRIER_INIT) {
    initialise(thread, operation);
    return;
  }
  struct mbarrier *barrier = find_mbarrier(keeper_of(operation), (uintptr_t)operation->memory);
  if (!barrier)
    return;
  uint64_t before = barrier->value, after = state_of(operation);
  barrier->value = after;
  if (operation->flags & FERRY_SITE_MBARRIER_INVALIDATE) {
    barrier->valid = false;
    barrier->place = operation->access.place;
    return;
  }
  bool ends_phase = (before ^ after) >> FERRY_MBARRIER_PHASE_SHIFT;
  /* Within a phase the count only falls, unless it wraps round. */
  if (barrier->valid && !ends_phase && awaited_arrivals(after) > awaited_arrivals(before))
    ferry_found_bad_mbarrier(&operation->access, barrier, MBARRIER_TOO_MANY_ARRIVALS);
  follow_copies(operation, barrier, ends_phase);
}
