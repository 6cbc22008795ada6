/* Allocation, and the map from any address to what the runtime knows of it. */
#include "runtime/objects.h"
#include "support/text.h"

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static struct ferry_ranges blocks;
static atomic_bool had_huge_block;

static void note_size(size_t size) {
  if (size > UINT32_MAX - 4096)
    had_huge_block = true;
}

bool rt_memory_had_huge_block(void) { return had_huge_block; }

/* Fails if the block overlaps another. */
static bool add_if_apart(struct rt_block *block) {
  pthread_rwlock_wrlock(&lock);
  struct ferry_range *range = &block->range;
  note_size(range->size);
  struct ferry_range *below = ferry_ranges_floor(&blocks, range->start + (range->size ?: 1) - 1);
  bool apart = !below || below->start + (below->size ?: 1) <= range->start;
  if (apart)
    ferry_ranges_insert(&blocks, range);
  pthread_rwlock_unlock(&lock);
  return apart;
}

/* Removes and returns the block of this role that starts at `address`, if there is one. */
static struct rt_block *take(const void *address, unsigned role) {
  pthread_rwlock_wrlock(&lock);
  struct rt_block *block = (struct rt_block *)ferry_ranges_floor(&blocks, (uintptr_t)address);
  if (block && block->range.start == (uintptr_t)address && block->role == role)
    ferry_ranges_remove(&blocks, &block->range);
  else
    block = NULL;
  pthread_rwlock_unlock(&lock);
  return block;
}

static struct rt_block *new_block(struct rt_block contents, void *address, size_t size) {
  struct rt_block *block = ferry_alloc(1, sizeof *block);
  *block = contents;
  block->range = (struct ferry_range){.start = (uintptr_t)address, .size = size};
  block->device_base = block->device_base ?: address;
  return block;
}

bool ferry_memory_find(const void *address, struct ferry_allocation *out_allocation) {
  pthread_rwlock_rdlock(&lock);
  const struct rt_block *block = (struct rt_block *)ferry_ranges_find(&blocks, (uintptr_t)address);
  if (block)
    *out_allocation = (struct ferry_allocation){.device = block->device,
                                                .kind = block->kind,
                                                .base = (void *)block->range.start,
                                                .size = block->range.size,
                                                .device_base = block->device_base,
                                                .borrowed = block->role != RT_ALLOCATED};
  pthread_rwlock_unlock(&lock);
  return block;
}

static bool ask_driver(struct ferry_device *device, const void *address,
                       struct ferry_allocation *out_allocation) {
  if (!address || !device->backend->identify)
    return false;
  ferry_status status = rt_device_acquire(device);
  if (status) {
    /* Whatever the caller goes on to do with the device reports this. */
    ferry_status_free(status);
    return false;
  }
  struct ferry_allocation found = {.device = device, .borrowed = true};
  bool known =
      device->backend->identify(device->handle, address, &found.kind, &found.base, &found.size);
  rt_device_release(device);
  found.device_base = found.base;
  if (known)
    *out_allocation = found;
  return known;
}

bool ferry_memory_identify(const void *address, struct ferry_allocation *out_allocation) {
  if (ferry_memory_find(address, out_allocation))
    return true;
  for (struct ferry_device *device = rt_devices(); device; device = device->next)
    if (device->open && ask_driver(device, address, out_allocation))
      return true;
  return false;
}

bool rt_memory_is_near(const void *address, size_t distance) {
  pthread_rwlock_rdlock(&lock);
  const struct ferry_range *last = ferry_ranges_floor(&blocks, (uintptr_t)address + distance);
  bool near = last && last->start + last->size + distance >= (uintptr_t)address;
  pthread_rwlock_unlock(&lock);
  return near || ferry_memory_identify(address, &(struct ferry_allocation){0});
}

/* Asks the back end, and again with the pool emptied if memory is short. */
static ferry_status reserve(struct ferry_device *device, enum ferry_memory_kind kind, size_t size,
                            const struct ferry_origin *origin, void **out_address) {
  ferry_status status = device->backend->allocate(device->handle, kind, size, origin, out_address);
  if (!status || ferry_status_code(status) != FERRY_NO_MEMORY)
    return status;
  pthread_mutex_lock(&device->lock);
  struct rt_pool pool = device->pool;
  device->pool = (struct rt_pool){0};
  pthread_mutex_unlock(&device->lock);
  if (!pool.bytes)
    return status;
  ferry_status_free(status);
  FERRY_TRY(rt_pool_empty(device, &pool));
  return device->backend->allocate(device->handle, kind, size, origin, out_address);
}

ferry_status ferry_memory_allocate(struct ferry_device *device, enum ferry_memory_kind kind,
                                   size_t size, const struct ferry_origin *origin,
                                   void **out_address) {
  if (kind == FERRY_MEMORY_MANAGED && !rt_has(device, FERRY_CAP_MANAGED))
    return ferry_fail(FERRY_UNSUPPORTED, "%s has no managed memory", device->info.id);
  if (size > PTRDIFF_MAX / 2)
    return ferry_fail(FERRY_NO_MEMORY, "cannot allocate %s on %s", ferry_size_text(size).text,
                      device->info.id);
  FERRY_TRY(rt_device_acquire(device));
  size_t reserved = rt_pool_size(device, kind, size);
  struct rt_block *block = rt_pool_take(device, kind, reserved);
  if (!block) {
    void *address = NULL;
    ferry_status status = reserve(device, kind, reserved, origin, &address);
    if (status) {
      rt_device_release(device);
      return ferry_status_note(rt_device_observe(device, status), "allocating %s on %s",
                               ferry_size_text(size).text, device->info.id);
    }
    block = new_block((struct rt_block){.device = device, .kind = kind, .reserved = reserved},
                      address, size);
  }
  block->range.size = size;
  note_size(size);
  *out_address = block->device_base;
  pthread_rwlock_wrlock(&lock);
  ferry_ranges_insert(&blocks, &block->range);
  pthread_rwlock_unlock(&lock);
  return NULL;
}

static ferry_status refuse_free(void *address, const struct ferry_origin *origin) {
  struct ferry_allocation around;
  bool inside = ferry_memory_find(address, &around);
  const struct ferry_platform *platform;
  for (size_t i = 0; ferry_backends()[i]; i++) {
    if (!ferry_backends()[i]->refused_release || !(platform = ferry_platform_at(i))->devices.count)
      continue;
    struct ferry_device *device = inside ? around.device : platform->devices.items[0];
    ferry_status status = rt_device_acquire(device);
    if (!status && device->backend->refused_release)
      device->backend->refused_release(device->handle, address, origin);
    if (!status)
      rt_device_release(device);
    ferry_status_free(status);
  }
  if (inside && !around.borrowed)
    return ferry_fail(FERRY_INVALID, "cannot free %p: it is %zu bytes into the allocation at %p",
                      address, (size_t)((char *)address - (char *)around.base), around.base);
  return ferry_fail(FERRY_INVALID, "cannot free %p: it is not an allocation, or is already freed",
                    address);
}

ferry_status ferry_memory_free(void *address, const struct ferry_origin *origin) {
  if (rt_abandoned())
    return NULL;
  struct rt_block *block = take(address, RT_ALLOCATED);
  if (!block)
    return refuse_free(address, origin);
  struct ferry_device *device = block->device;
  ferry_status status = NULL;
  if (!rt_pool_give(block)) {
    status =
        device->backend->release(device->handle, block->kind, address, block->reserved, origin);
    free(block);
  }
  status = rt_device_observe(device, status);
  rt_device_release(device);
  return status;
}

ferry_status ferry_memory_pin(struct ferry_device *device, void *address, size_t size) {
  FERRY_TRY(rt_device_acquire(device));
  struct rt_block *block =
      new_block((struct rt_block){.device = device, .kind = FERRY_MEMORY_PINNED, .role = RT_PINNED},
                address, size);
  ferry_status status = NULL;
  void *device_base = NULL;
  if (!add_if_apart(block)) {
    status = ferry_fail(FERRY_INVALID,
                        "cannot pin %zu bytes at %p: they overlap pinned or device memory", size,
                        address);
  } else if ((status = device->backend->pin(device->handle, address, size, &device_base))) {
    take(address, RT_PINNED);
  } else {
    pthread_rwlock_wrlock(&lock);
    block->device_base = device_base;
    pthread_rwlock_unlock(&lock);
    return NULL;
  }
  free(block);
  status = rt_device_observe(device, status);
  rt_device_release(device);
  return status;
}

ferry_status ferry_memory_unpin(void *address) {
  if (rt_abandoned())
    return NULL;
  struct rt_block *block = take(address, RT_PINNED);
  if (!block)
    return ferry_fail(FERRY_INVALID, "cannot unpin %p: no pinned range starts there", address);
  struct ferry_device *device = block->device;
  free(block);
  ferry_status status = rt_device_observe(device, device->backend->unpin(device->handle, address));
  rt_device_release(device);
  return status;
}

struct rt_block *rt_memory_add_global(struct ferry_device *device, enum ferry_memory_kind kind,
                                      void *address, size_t size) {
  struct rt_block *block = new_block(
      (struct rt_block){.device = device, .kind = kind, .role = RT_GLOBAL}, address, size);
  if (add_if_apart(block))
    return block;
  free(block);
  return NULL;
}

void rt_memory_remove_global(struct rt_block *block) {
  if (block)
    free(take(block->device_base, RT_GLOBAL));
}
