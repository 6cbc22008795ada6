/* Device memory gets its address in the arena. Pinned and managed memory must stay where the host
 * can reach it, so it gets red zones, and is held back for a while after it is freed. */
#include "observers/check/memory.h"

#include "observers/check/findings.h"

enum { PADDING = 256, HELD_BYTES = 64 << 20, HELD_BLOCKS = 1024 };

struct held {
  struct ferry_observed_device device;
  enum ferry_memory_kind kind;
  struct region *region;
};

static FERRY_LIST(struct held) held;
static size_t held_bytes;

static bool is_users(enum ferry_memory_kind kind, const struct ferry_origin *origin) {
  return origin && kind != FERRY_MEMORY_HEAP;
}

static struct region *add_region(enum ferry_memory_kind kind, bool users, char *memory,
                                 size_t size) {
  if (users && kind == FERRY_MEMORY_DEVICE) {
    struct region *region = ferry_region_alias(REGION_DEVICE, memory, size);
    if (region)
      ferry_region_undefine(region);
    return region;
  }
  struct region *region = ferry_region_create(kind == FERRY_MEMORY_PINNED    ? REGION_PINNED
                                              : kind == FERRY_MEMORY_MANAGED ? REGION_MANAGED
                                                                             : REGION_DEVICE,
                                              (uintptr_t)memory + (users ? PADDING : 0), size);
  region->memory = memory;
  /* The heap's and the RPC channel's locks are no part of the user's program. */
  region->unordered = !users && kind != FERRY_MEMORY_DEVICE;
  ferry_region_add(region);
  return region;
}

static size_t padded_size(enum ferry_memory_kind kind, bool users, size_t size) {
  return users && kind != FERRY_MEMORY_DEVICE ? size + 2 * PADDING : size;
}

ferry_status ferry_checked_allocate(const struct ferry_observed_device *device,
                                    enum ferry_memory_kind kind, size_t size,
                                    const struct ferry_origin *origin, void **out_address) {
  bool users = is_users(kind, origin);
  void *memory;
  FERRY_TRY(
      device->allocate(device->handle, kind, padded_size(kind, users, size), origin, &memory));
  ferry_checker_lock();
  struct region *region = add_region(kind, users, memory, size);
  if (region && users) {
    region->watched = true;
    region->allocation = ferry_trail_of(origin);
    region->name = region->allocation.origin->variable;
  }
  *out_address = region ? (void *)region->range.start : NULL;
  ferry_checker_unlock();
  if (region)
    return NULL;
  return ferry_status_first(ferry_fail(FERRY_NO_MEMORY, "the checker has no address space left"),
                            device->release(device->handle, kind, memory, size, origin));
}

static ferry_status give_back(struct held block) {
  const struct region *region = block.region;
  return block.device.release(block.device.handle, block.kind, region->memory,
                              padded_size(block.kind, region->watched, region->range.size), NULL);
}

static void let_go(size_t index) {
  struct held block = held.items[index];
  memmove(held.items + index, held.items + index + 1, (--held.count - index) * sizeof block);
  held_bytes -= block.region->range.size;
  ferry_status_report(give_back(block));
  ferry_region_remove(block.region);
}

void ferry_checked_closing(const struct ferry_observed_device *device) {
  ferry_checker_lock();
  for (size_t i = held.count; i--;)
    if (held.items[i].device.handle == device->handle)
      let_go(i);
  ferry_checker_unlock();
}

ferry_status ferry_checked_release(const struct ferry_observed_device *device,
                                   enum ferry_memory_kind kind, void *address,
                                   const struct ferry_origin *origin) {
  ferry_checker_lock();
  struct held block = {*device, kind, ferry_region_find((uintptr_t)address)};
  ferry_region_free(block.region, ferry_trail_of(origin));
  ferry_status status = NULL;
  if (block.region->watched && kind != FERRY_MEMORY_DEVICE) {
    FERRY_PUSH(&held, block);
    for (held_bytes += block.region->range.size;
         held_bytes > HELD_BYTES || held.count > HELD_BLOCKS;)
      let_go(0);
  } else {
    status = give_back(block);
    if (!block.region->watched)
      ferry_region_remove(block.region);
  }
  ferry_checker_unlock();
  return status;
}

void ferry_checked_refused_release(void *address, const struct ferry_origin *origin) {
  ferry_checker_lock();
  ferry_found_bad_free((uintptr_t)address, ferry_trail_of(origin));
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
  if (region && region->kind == REGION_PINNED && !region->memory)
    ferry_region_remove(region);
  ferry_checker_unlock();
}

/* One side of a copy. Ordinary host memory has no region. */
struct side {
  struct region *region;
  size_t offset;
  void *memory;
};

static ferry_status locate(const void *pointer, size_t size, bool writes,
                           const struct ferry_origin *origin, struct side *out_side) {
  uintptr_t address = (uintptr_t)pointer;
  struct region *region =
      ferry_arena_holds(address) ? ferry_region_near(address) : ferry_region_find(address);
  /* The host's memory goes on past a range that has only been pinned. */
  if (!region || (region->kind == REGION_PINNED && !region->memory)) {
    *out_side = (struct side){.memory = (void *)address};
    return NULL;
  }
  *out_side =
      (struct side){region, address - region->range.start, (void *)(address + region->shift)};
  if (!size || ferry_region_holds(region, address, size))
    return NULL;
  ferry_found_bad_copy(address, size, writes, ferry_trail_of(origin), region);
  return ferry_fail(FERRY_INVALID, "%zu bytes at %p are not within one live allocation", size,
                    pointer);
}

static ferry_status copy_locked(const struct ferry_observed_device *device,
                                struct ferry_copy copy) {
  struct side to, from;
  FERRY_TRY(locate(copy.to, copy.size, true, copy.origin, &to));
  FERRY_TRY(locate(copy.from, copy.size, false, copy.origin, &from));
  if (to.region && copy.size)
    ferry_region_copy_defined(to.region, to.offset, from.region, from.offset, copy.size);
  copy.to = to.memory;
  copy.from = from.memory;
  return device->copy(device->handle, NULL, &copy);
}

ferry_status ferry_checked_copy(const struct ferry_observed_device *device,
                                const struct ferry_copy *copy) {
  ferry_checker_lock();
  ferry_status status = copy_locked(device, *copy);
  ferry_checker_unlock();
  return status;
}

ferry_status ferry_checked_fill(const struct ferry_observed_device *device,
                                const struct ferry_fill *request) {
  struct ferry_fill fill = *request;
  struct side to;
  ferry_checker_lock();
  ferry_status status = locate(fill.to, fill.size, true, fill.origin, &to);
  if (!status) {
    if (to.region && fill.size)
      ferry_region_define(to.region, to.offset, fill.size);
    fill.to = to.memory;
    status = device->fill(device->handle, NULL, &fill);
  }
  ferry_checker_unlock();
  return status;
}
