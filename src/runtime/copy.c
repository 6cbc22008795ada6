/* Copies and fills: finding out where their memory is, and who can move it. Each is a box of rows,
 * and a plain one has a single row. */
#include "runtime/observe.h"
#include "runtime/queue.h"

#include <string.h>

enum { BOUNCE_BYTES = 4 << 20 };

static const struct ferry_box one_row = {.rows = 1, .slices = 1};

struct side {
  struct ferry_device *device; /* null for host memory */
  struct ferry_device *pinned_by;
};

static size_t row_count(const struct ferry_box *box) { return box->rows * box->slices; }

/* Rows are numbered through all slices. */
static size_t row_offset(const struct ferry_box *box, struct ferry_pitches pitches, size_t row) {
  if (box->slices == 1)
    return row * pitches.row;
  return row / box->rows * pitches.slice + row % box->rows * pitches.row;
}

static struct ferry_copy row_of_copy(struct ferry_copy copy, const struct ferry_box *box,
                                     size_t row) {
  copy.to = (char *)copy.to + row_offset(box, box->to, row);
  copy.from = (const char *)copy.from + row_offset(box, box->from, row);
  return copy;
}

/* From the first byte of a side to its last, or SIZE_MAX if that overflows. */
static size_t span_of(const struct ferry_box *box, struct ferry_pitches pitches, size_t row_size) {
  unsigned __int128 span = row_size;
  span += (unsigned __int128)(box->slices - 1) * pitches.slice;
  span += (unsigned __int128)(box->rows - 1) * pitches.row;
  return FERRY_MIN(span, SIZE_MAX);
}

/* Joins rows, and then slices, that follow each other without a gap on both sides. */
static struct ferry_box joined(struct ferry_box box, size_t *row_size) {
  for (int step = 0; step < 2 && row_count(&box) > 1; step++) {
    if (box.rows > 1 && (box.to.row != *row_size || box.from.row != *row_size))
      break;
    *row_size *= box.rows;
    box = (struct ferry_box){.rows = box.slices,
                             .slices = 1,
                             .to = {box.to.slice, box.to.slice * box.slices},
                             .from = {box.from.slice, box.from.slice * box.slices}};
  }
  return box;
}

static ferry_status locate(const void *address, size_t size, struct side *out_side) {
  struct ferry_allocation allocation;
  *out_side = (struct side){0};
  if (!address)
    return ferry_fail(FERRY_INVALID, "cannot move %zu bytes through a null pointer", size);
  if (size > PTRDIFF_MAX)
    return ferry_fail(FERRY_INVALID, "cannot move %zu bytes: no memory is that large", size);
  if (!ferry_memory_identify(address, &allocation))
    return NULL;
  size_t room = allocation.size - ((const char *)address - (const char *)allocation.base);
  bool pinned = allocation.kind == FERRY_MEMORY_PINNED;
  if (pinned && allocation.borrowed && size > room)
    return NULL;
  /* The checker refuses an overrun itself, with a full report. */
  if (size > room && !rt_has(allocation.device, FERRY_CAP_CHECKED))
    return ferry_fail(FERRY_INVALID,
                      "%zu bytes at %p run %zu past the end of the %zu-byte allocation at %p", size,
                      address, size - room, allocation.size, allocation.base);
  if (pinned)
    out_side->pinned_by = allocation.device;
  else
    out_side->device = allocation.device;
  return NULL;
}

struct located_copy {
  struct ferry_copy copy;
  struct ferry_box box;
  struct side to, from;
};

static ferry_status locate_copy(const struct ferry_copy *copy, const struct ferry_box *box,
                                struct located_copy *out) {
  FERRY_TRY(locate(copy->to, span_of(box, box->to, copy->size), &out->to));
  FERRY_TRY(locate(copy->from, span_of(box, box->from, copy->size), &out->from));
  out->copy = *copy;
  out->box = joined(*box, &out->copy.size);
  const struct ferry_host_observer *observer = ferry_process_observer();
  if (observer && row_count(&out->box) == 1) {
    out->copy.to_device = out->to.device;
    out->copy.from_device = out->from.device;
    observer->queuing_copy(&out->copy);
  }
  return NULL;
}

static ferry_status submit_copy(struct ferry_queue *queue, const struct located_copy *located) {
  struct ferry_device *device = queue->device;
  bool async = rt_has(device, FERRY_CAP_ASYNC);
  struct side to = located->to, from = located->from;
  struct rt_command command = {.kind = RT_COPY, .copy = located->copy, .box = located->box};
  command.copy.to_device = to.device;
  command.copy.from_device = from.device;
  command.copy.pinned =
      (to.device || to.pinned_by == device) && (from.device || from.pinned_by == device);
  bool elsewhere = (to.device && to.device != device) || (from.device && from.device != device);
  command.foreign = elsewhere || (async && !to.device && !from.device);
  command.native = async && command.copy.pinned && !command.foreign;
  return rt_queue_submit(queue, &command, NULL);
}

ferry_status ferry_queue_copy_box(struct ferry_queue *queue, const struct ferry_copy *copy,
                                  const struct ferry_box *box) {
  FERRY_TRY(ferry_device_fault(queue->device));
  if (!copy->size)
    return NULL;
  struct located_copy located;
  FERRY_TRY(locate_copy(copy, box, &located));
  return submit_copy(queue, &located);
}

ferry_status ferry_queue_copy(struct ferry_queue *queue, void *to, const void *from, size_t size,
                              const struct ferry_origin *origin) {
  struct ferry_copy copy = {.to = to, .from = from, .size = size, .origin = origin};
  return ferry_queue_copy_box(queue, &copy, &one_row);
}

ferry_status ferry_queue_fill_box(struct ferry_queue *queue, const struct ferry_fill *fill,
                                  const struct ferry_box *box) {
  struct ferry_device *device = queue->device;
  FERRY_TRY(ferry_device_fault(device));
  if (!fill->pattern_size || fill->size % fill->pattern_size)
    return ferry_fail(FERRY_INVALID, "cannot fill %zu bytes with a pattern of %zu", fill->size,
                      fill->pattern_size);
  if (!fill->size)
    return NULL;
  FERRY_TRY(locate(fill->to, span_of(box, box->to, fill->size), &(struct side){0}));
  struct rt_command command = {
      .kind = RT_FILL, .native = rt_has(device, FERRY_CAP_ASYNC), .fill = *fill, .box = *box};
  command.box.from = box->to;
  command.box = joined(command.box, &command.fill.size);
  return rt_queue_submit(queue, &command, NULL);
}

ferry_status ferry_queue_fill(struct ferry_queue *queue, const struct ferry_fill *fill) {
  return ferry_queue_fill_box(queue, fill, &one_row);
}

/* Frees the status of a back end's hook for boxes if it only says that the hook declined. */
static bool declined(ferry_status status) {
  if (ferry_status_code(status) != FERRY_UNSUPPORTED)
    return false;
  ferry_status_free(status);
  return true;
}

ferry_status rt_copy_run(struct ferry_queue *queue, const struct rt_command *command) {
  const struct ferry_device *device = queue->device;
  const struct ferry_box *box = &command->box;
  if (row_count(box) > 1 && device->backend->copy_box) {
    ferry_status status =
        device->backend->copy_box(device->handle, queue->stream, &command->copy, box);
    if (!declined(status))
      return status;
  }
  for (size_t row = 0; row < row_count(box); row++) {
    struct ferry_copy part = row_of_copy(command->copy, box, row);
    FERRY_TRY(device->backend->copy(device->handle, queue->stream, &part));
  }
  return NULL;
}

ferry_status rt_fill_run(struct ferry_queue *queue, const struct rt_command *command) {
  const struct ferry_device *device = queue->device;
  const struct ferry_box *box = &command->box;
  if (row_count(box) > 1 && device->backend->fill_box) {
    ferry_status status =
        device->backend->fill_box(device->handle, queue->stream, &command->fill, box);
    if (!declined(status))
      return status;
  }
  for (size_t row = 0; row < row_count(box); row++) {
    struct ferry_fill part = command->fill;
    part.to = (char *)part.to + row_offset(box, box->to, row);
    FERRY_TRY(device->backend->fill(device->handle, queue->stream, &part));
  }
  return NULL;
}

static ferry_status copy_row_between_devices(struct ferry_copy row) {
  FERRY_AUTO_FREE char *bounce = ferry_alloc(FERRY_MIN(row.size, BOUNCE_BYTES), 1);
  for (size_t done = 0; done < row.size; done += BOUNCE_BYTES) {
    struct ferry_copy part = row;
    part.size = FERRY_MIN(row.size - done, BOUNCE_BYTES);
    part.to = bounce;
    part.from = (const char *)row.from + done;
    FERRY_TRY(ferry_memory_copy_box(&part, &one_row));
    part.to = (char *)row.to + done;
    part.from = bounce;
    FERRY_TRY(ferry_memory_copy_box(&part, &one_row));
  }
  return NULL;
}

ferry_status ferry_memory_copy_box(const struct ferry_copy *copy, const struct ferry_box *box) {
  if (!copy->size)
    return NULL;
  struct located_copy located;
  FERRY_TRY(locate_copy(copy, box, &located));
  struct ferry_device *device = located.to.device ?: located.from.device;
  if (device && (!located.from.device || located.from.device == device)) {
    struct ferry_queue *queue;
    FERRY_TRY(rt_device_borrow_queue(device, &queue));
    ferry_status status = submit_copy(queue, &located);
    return ferry_status_first(status, rt_device_return_queue(queue));
  }
  for (size_t row = 0; row < row_count(&located.box); row++) {
    struct ferry_copy part = row_of_copy(located.copy, &located.box, row);
    if (device)
      FERRY_TRY(copy_row_between_devices(part));
    else
      memmove(part.to, part.from, part.size);
  }
  return NULL;
}

ferry_status ferry_memory_copy(void *to, const void *from, size_t size,
                               const struct ferry_origin *origin) {
  struct ferry_copy copy = {.to = to, .from = from, .size = size, .origin = origin};
  return ferry_memory_copy_box(&copy, &one_row);
}

ferry_status ferry_memory_copy_strings(struct ferry_device *device, char *const *strings,
                                       char ***out_copy) {
  size_t count = 0, size = sizeof *strings;
  for (; strings[count]; count++)
    size += sizeof *strings + strlen(strings[count]) + 1;
  void *copy;
  FERRY_TRY(ferry_memory_allocate(device, FERRY_MEMORY_DEVICE, size, NULL, &copy));
  *out_copy = copy;
  FERRY_AUTO_FREE char **block = ferry_alloc(size, 1);
  char *text = (char *)&block[count + 1];
  for (size_t i = 0; i < count; i++) {
    block[i] = (char *)copy + (text - (char *)block);
    text = stpcpy(text, strings[i]) + 1;
  }
  return ferry_memory_copy(copy, block, size, NULL);
}
