/* Copies, fills, and the work that libraries do in a kernel's place. */
#include "observers/check/defined.h"
#include "observers/check/host/buffers.h"
#include "observers/check/host/memory.h"
#include "observers/check/host/mirrors.h"
#include "observers/check/lock.h"
#include "observers/check/reports/findings.h"

/* A range that an operation uses. Ordinary host memory has no region. */
struct side {
  struct region *region;
  size_t offset;
  char *memory;
};

static ferry_status locate(const struct operation *operation, const void *pointer, size_t size,
                           bool writes, struct side *out_side) {
  uintptr_t address = (uintptr_t)pointer;
  struct region *region =
      ferry_arena_holds(address) ? ferry_region_near(address) : ferry_region_find(address);
  bool fits = region && ferry_region_holds(region, address, size);
  /* The host's memory goes on past a range that has only been pinned. */
  if (!region || !size || (!fits && ferry_region_is_registered(region))) {
    *out_side = (struct side){.memory = (char *)address};
    return NULL;
  }
  *out_side = (struct side){region, address - region->range.start, (char *)address + region->shift};
  if (fits)
    return NULL;
  ferry_found_bad_copy(address, size, writes, operation->trail, region);
  return ferry_fail(FERRY_INVALID, "%zu bytes at %p are not within one live allocation", size,
                    pointer);
}

static void define(struct side side, size_t size) {
  struct region *region = side.region;
  if (size < region->range.size) {
    ferry_region_define(region, side.offset, size);
    return;
  }
  /* Kernels run faster without a map. */
  free(region->defined);
  region->defined = NULL;
}

/* The program goes on with the part that fits. */
static void fit_host_side(struct ferry_copy *copy, const void *address) {
  struct host_buffer buffer = ferry_host_buffer(address, copy->size);
  if (buffer.room == copy->size)
    return;
  ferry_checker_lock();
  ferry_found_host_overrun(ferry_trail_here(copy->origin), copy->size, buffer);
  ferry_checker_unlock();
  copy->size = buffer.room;
}

void ferry_checked_queuing_copy(struct ferry_copy *copy) {
  if (!copy->origin)
    return;
  if (!copy->to_device && !ferry_arena_holds((uintptr_t)copy->to))
    fit_host_side(copy, copy->to);
  if (!copy->from_device && !ferry_arena_holds((uintptr_t)copy->from))
    fit_host_side(copy, copy->from);
}

static void note_copy(struct operation *operation, struct side to, struct side from, size_t size) {
  /* OpenMP itself orders the copies that begin and end a mapping with all that use it. */
  if (!ferry_is_map(operation->trail.origin)) {
    if (from.region)
      ferry_history_use_range(operation, from.region, from.offset, size, false, NULL);
    if (to.region)
      ferry_history_use_range(operation, to.region, to.offset, size, true, from.memory);
  }
  if (!to.region)
    return;
  if (from.region && from.region->defined)
    ferry_region_copy_defined(to.region, to.offset, from.region, from.offset, size);
  else
    define(to, size);
}

static ferry_status copy_sides(const struct ferry_observed_device *device,
                               struct operation *operation, const struct ferry_copy *request) {
  struct side to, from;
  size_t size = request->size;
  FERRY_TRY(locate(operation, request->to, size, true, &to));
  FERRY_TRY(locate(operation, request->from, size, false, &from));
  note_copy(operation, to, from, size);
  struct ferry_copy copy = *request;
  copy.to = to.memory;
  copy.from = from.memory;
  FERRY_TRY(device->copy(device->handle, NULL, &copy));
  if (to.region && to.region->mirror)
    ferry_mirror_copied(to.region, to.offset, size, request->from, true);
  if (from.region && from.region->mirror)
    ferry_mirror_copied(from.region, from.offset, size, request->to, false);
  return NULL;
}

ferry_status ferry_checked_copy(const struct ferry_observed_device *device,
                                const struct ferry_copy *copy) {
  struct operation *operation = ferry_operation_begin(copy->origin, copy->order);
  ferry_status status = copy_sides(device, operation, copy);
  ferry_operation_end(operation);
  return status;
}

static void note_write(struct operation *operation, struct side side, size_t size) {
  if (!side.region)
    return;
  ferry_history_use_range(operation, side.region, side.offset, size, true, NULL);
  define(side, size);
  if (side.region->mirror)
    ferry_mirror_device_writes(side.region, side.offset, size);
}

ferry_status ferry_checked_fill(const struct ferry_observed_device *device,
                                const struct ferry_fill *request) {
  struct operation *operation = ferry_operation_begin(request->origin, request->order);
  struct side to;
  ferry_status status = locate(operation, request->to, request->size, true, &to);
  if (!status) {
    note_write(operation, to, request->size);
    struct ferry_fill fill = *request;
    fill.to = to.memory;
    status = device->fill(device->handle, NULL, &fill);
  }
  ferry_operation_end(operation);
  return status;
}

static void note_read(struct operation *operation, struct side side, size_t size) {
  if (!side.region)
    return;
  ferry_history_use_range(operation, side.region, side.offset, size, false, NULL);
  ferry_region_find_writes(side.region, side.offset, size);
  size_t undefined = ferry_region_first_undefined(side.region, side.offset, size);
  if (undefined != SIZE_MAX)
    ferry_found_undefined_input(operation->trail, side.region, undefined);
}

static ferry_status locate_access(const struct operation *operation,
                                  const struct ferry_access *access, struct side *out_side) {
  const void *address = access->address;
  if (access->indirect) {
    struct side pointer;
    FERRY_TRY(locate(operation, address, sizeof address, false, &pointer));
    memcpy((void *)&address, pointer.memory, sizeof address);
    address = (const char *)address + access->offset;
  }
  size_t rows = FERRY_MAX(access->rows, 1);
  size_t span = access->size ? (rows - 1) * access->pitch + access->size : 0;
  return locate(operation, address, span, access->writes, out_side);
}

static void note_access(struct operation *operation, const struct ferry_access *access,
                        struct side side, bool writes) {
  size_t rows = FERRY_MAX(access->rows, 1), size = access->size;
  if (access->pitch == size) {
    size *= rows;
    rows = 1;
  }
  for (size_t row = 0; row < rows; row++, side.offset += access->pitch)
    if (writes)
      note_write(operation, side, size);
    else
      note_read(operation, side, size);
}

ferry_status ferry_checked_work(const struct ferry_work *work) {
  struct operation *operation = ferry_operation_begin(work->origin, work->order);
  size_t count = work->access_count;
  FERRY_AUTO_FREE struct side *sides = ferry_alloc(count + 1, sizeof *sides);
  FERRY_AUTO_FREE void **addresses = (void **)ferry_alloc(count + 1, sizeof *addresses);
  ferry_status status = NULL;
  for (size_t i = 0; i < count && !status; i++) {
    status = locate_access(operation, &work->accesses[i], &sides[i]);
    addresses[i] = sides[i].memory;
  }
  /* An output may be an input too, so all reads come first. */
  for (size_t i = 0; i < count && !status; i++)
    if (work->accesses[i].reads)
      note_access(operation, &work->accesses[i], sides[i], false);
  for (size_t i = 0; i < count && !status; i++)
    if (work->accesses[i].writes)
      note_access(operation, &work->accesses[i], sides[i], true);
  if (!status)
    status = work->function(NULL, work->arguments, addresses);
  ferry_operation_end(operation);
  return status;
}
