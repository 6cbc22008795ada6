/* The user's memory gets its address in the arena. Pinned and managed memory is mapped there, so
 * that the host can reach it. Past the limits of guards.c it stays where the device puts it, with
 * some padding. */
#include "observers/check/host/memory.h"

#include "observers/check/defined.h"
#include "observers/check/host/buffers.h"
#include "observers/check/host/guards.h"
#include "observers/check/host/mirrors.h"
#include "observers/check/lock.h"
#include "observers/check/reports/findings.h"

enum { PADDING = 256 };

static enum region_kind kind_of(enum ferry_memory_kind kind) {
  if (kind == FERRY_MEMORY_PINNED)
    return REGION_PINNED;
  return kind == FERRY_MEMORY_MANAGED ? REGION_MANAGED : REGION_DEVICE;
}

static size_t padding_of(enum ferry_memory_kind kind, bool users) {
  return users && kind != FERRY_MEMORY_DEVICE ? PADDING : 0;
}

static ferry_status take_from_device(const struct ferry_observed_device *device,
                                     enum ferry_memory_kind kind, size_t size, bool users,
                                     struct region **out_region) {
  size_t padding = padding_of(kind, users);
  void *memory;
  FERRY_TRY(device->allocate(device->handle, kind, size + 2 * padding, NULL, &memory));
  if (users && kind == FERRY_MEMORY_DEVICE) {
    if (!(*out_region = ferry_region_alias(REGION_DEVICE, memory, size)))
      return ferry_status_first(
          ferry_fail(FERRY_NO_MEMORY, "the checker has no address space left"),
          device->release(device->handle, kind, memory, size, NULL));
    ferry_region_undefine(*out_region);
    return NULL;
  }
  struct region *region = ferry_region_create(kind_of(kind), (uintptr_t)memory + padding, size);
  region->memory = memory;
  /* The heap's and the RPC channel's locks are no part of the user's program. */
  region->unordered = !users && kind != FERRY_MEMORY_DEVICE;
  ferry_region_add(region);
  *out_region = region;
  return NULL;
}

static void describe(struct region *region, const struct ferry_origin *origin) {
  region->watched = true;
  region->allocation = ferry_trail_here(origin);
  region->name = region->allocation.origin->variable;
  region->host = origin->host;
  if (!region->host)
    return;
  ferry_history_inherit(region);
  size_t size = region->range.size;
  struct host_buffer buffer = ferry_host_buffer(region->host, size);
  if (buffer.room < size)
    ferry_found_host_overrun(region->allocation, size, buffer);
  else
    ferry_mirror_create(region);
}

ferry_status ferry_checked_allocate(const struct ferry_observed_device *device,
                                    enum ferry_memory_kind kind, size_t size,
                                    const struct ferry_origin *origin, void **out_address) {
  bool users = origin && kind != FERRY_MEMORY_HEAP;
  ferry_checker_lock();
  struct region *region = NULL;
  ferry_status status = NULL;
  if (users && kind != FERRY_MEMORY_DEVICE &&
      (region = ferry_guardable_create(kind_of(kind), size)))
    ferry_region_poison(region);
  else
    status = take_from_device(device, kind, size, users, &region);
  if (region && users)
    describe(region, origin);
  *out_address = region ? (void *)region->range.start : NULL;
  ferry_checker_unlock();
  return status;
}

ferry_status ferry_checked_release(const struct ferry_observed_device *device,
                                   enum ferry_memory_kind kind, void *address,
                                   const struct ferry_origin *origin) {
  struct trail trail = ferry_trail_here(origin);
  ferry_checker_lock();
  struct region *region = ferry_region_find((uintptr_t)address);
  ferry_mirror_unmap(region, trail);
  ferry_history_bequeath(region);
  ferry_status status = NULL;
  if (region->guardable)
    ferry_guardable_destroy(region);
  else
    status = device->release(device->handle, kind, region->memory,
                             region->range.size + 2 * padding_of(kind, region->watched), NULL);
  if (ferry_arena_holds((uintptr_t)address))
    ferry_region_free(region, trail);
  else
    ferry_region_remove(region);
  ferry_checker_unlock();
  return status;
}

void ferry_checked_refused_release(void *address, const struct ferry_origin *origin) {
  ferry_checker_lock();
  ferry_found_bad_free((uintptr_t)address, ferry_trail_here(origin));
  ferry_checker_unlock();
}

void ferry_checked_pinned(void *address, size_t size) {
  ferry_checker_lock();
  if (!ferry_region_find((uintptr_t)address)) {
    struct region *region = ferry_region_create(REGION_PINNED, (uintptr_t)address, size);
    region->watched = true;
    ferry_region_add(region);
  }
  ferry_checker_unlock();
}

void ferry_checked_unpinned(void *address) {
  ferry_checker_lock();
  struct region *region = ferry_region_find((uintptr_t)address);
  if (region && ferry_region_is_registered(region)) {
    ferry_guards_remove(region);
    ferry_region_remove(region);
  }
  ferry_checker_unlock();
}
