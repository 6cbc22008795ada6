#include "api/openmp/step.h"

#include "api/openmp/fortran_section.h"
#include "api/openmp/tool.h"
#include <stdlib.h>
#include <string.h>

static bool is_busy(const struct ferry_omp_table *table, uintptr_t begin, size_t size) {
  const struct ferry_omp_mapping *mapping = ferry_omp_table_find(table, begin, size);
  return mapping && mapping->busy;
}

static bool touches_busy_mapping(const struct ferry_omp_construct *construct) {
  const struct ferry_omp_table *table = &construct->device->table;
  for (size_t i = 0; i < construct->items.count; i++) {
    const struct ferry_omp_item *item = &construct->items.items[i];
    bool has_pointer = item->type & (MAP_ATTACH | MAP_POINTER_AND_OBJECT);
    if (has_pointer && is_busy(table, item->base, sizeof(void *)))
      return true;
    if (is_busy(table, item->begin, item->size))
      return true;
  }
  return false;
}

static void pin(struct ferry_omp_construct *construct, struct ferry_omp_pin held) {
  held.mapping->pins++;
  FERRY_PUSH(&construct->pins, held);
}

void ferry_omp_claim(struct ferry_omp_construct *construct, struct ferry_omp_mapping *mapping,
                     bool remove) {
  if (mapping->busy)
    return;
  mapping->busy = true;
  construct->device->table.busy_count++;
  pin(construct, (struct ferry_omp_pin){mapping, true, remove});
}

void ferry_omp_plan_copy(struct ferry_omp_construct *construct,
                         struct ferry_omp_transfer transfer) {
  struct ferry_omp_mapping *mapping = transfer.mapping;
  uintptr_t end = FERRY_MIN(transfer.host + transfer.size, ferry_omp_mapping_end(mapping));
  transfer.host = FERRY_MAX(transfer.host, mapping->host.start);
  if (transfer.host >= end)
    return;
  transfer.size = end - transfer.host;

  /* A mapper names an array's elements one by one; they become one copy again here. */
  if (mapping->copied_by == construct->step) {
    struct ferry_omp_transfer *last = &construct->transfers.items[mapping->last_transfer];
    if (last->to_device == transfer.to_device && transfer.host >= last->host &&
        transfer.host <= last->host + last->size) {
      last->size = FERRY_MAX(last->size, end - last->host);
      return;
    }
  } else {
    pin(construct, (struct ferry_omp_pin){.mapping = mapping});
  }
  mapping->copied_by = construct->step;
  mapping->last_transfer = construct->transfers.count;
  FERRY_PUSH(&construct->transfers, transfer);
}

void ferry_omp_plan_item_copy(struct ferry_omp_construct *construct,
                              const struct ferry_omp_item *item, struct ferry_omp_mapping *mapping,
                              bool to_device, const char *action) {
  const struct ferry_omp_gaps *gaps = item->gaps;
  for (size_t i = 0; i < (gaps ? gaps->run_count : 1); i++)
    ferry_omp_plan_copy(construct,
                        (struct ferry_omp_transfer){
                            .mapping = mapping,
                            .host = item->begin + (gaps ? ferry_omp_run_offset(gaps, i) : 0),
                            .size = gaps ? gaps->run_size : item->size,
                            .to_device = to_device,
                            .action = action,
                            .name = item->name});
}

/* Copies between the host and the staging memory, but for attached pointers: those keep the host's
 * value on the host, and get the device's in staging. */
static void exchange_with_staging(const struct ferry_omp_transfer *transfer) {
  uintptr_t end = transfer->host + transfer->size;
  for (uintptr_t at = transfer->host; at < end;) {
    const struct ferry_omp_attachment *next =
        ferry_omp_mapping_attachment(transfer->mapping, at, end);
    uintptr_t plain_end = next ? FERRY_MAX(next->pointer.start, at) : end;
    char *staged = transfer->staging + (at - transfer->host);
    if (transfer->to_device)
      memcpy(staged, (void *)at, plain_end - at);
    else
      memcpy((void *)at, staged, plain_end - at);
    if (!next)
      return;
    uintptr_t pointer_end = FERRY_MIN(next->pointer.start + sizeof(void *), end);
    memcpy(staged + (plain_end - at),
           (const char *)&next->device_value + (plain_end - next->pointer.start),
           pointer_end - plain_end);
    at = pointer_end;
  }
}

static ferry_status stage(struct ferry_omp_transfer *transfer) {
  if (!ferry_omp_mapping_attachment(transfer->mapping, transfer->host,
                                    transfer->host + transfer->size))
    return NULL;
  if (!(transfer->staging = malloc(transfer->size)))
    return ferry_fail(FERRY_NO_MEMORY, "no host memory to copy %s",
                      ferry_omp_describe(transfer->name, transfer->host, transfer->size).text);
  if (transfer->to_device)
    exchange_with_staging(transfer);
  return NULL;
}

/* How many transfers from `first` on are equal runs at equal distances, as a strided section's are.
 * Those make one copy. */
static size_t count_rows(const struct ferry_omp_transfer *first, size_t most) {
  size_t rows = 1;
  for (; rows < most && !first->staging; rows++) {
    const struct ferry_omp_transfer *next = &first[rows];
    bool is_alike = next->mapping == first->mapping && next->size == first->size &&
                    next->to_device == first->to_device && next->name == first->name;
    if (!is_alike || next->staging || first[1].host < first->host + first->size ||
        next->host != first->host + rows * (first[1].host - first->host))
      break;
  }
  return rows;
}

static ferry_status copy(struct ferry_omp_construct *construct,
                         const struct ferry_omp_transfer *transfer, size_t rows) {
  for (const struct ferry_omp_transfer *row = transfer; row < transfer + rows; row++)
    FERRY_OMP_LOG(LOG_TRANSFER, construct->device->number, construct->at, "copying %s %s %p",
                  ferry_omp_describe(row->name, row->host, row->size).text,
                  row->to_device ? "to" : "from", ferry_omp_translate(row->mapping, row->host));
  void *host = transfer->staging ? transfer->staging : (void *)transfer->host;
  void *device = ferry_omp_translate(transfer->mapping, transfer->host);
  struct ferry_omp_origin origin;
  struct ferry_copy request = {
      .to = transfer->to_device ? device : host,
      .from = transfer->to_device ? host : device,
      .size = transfer->size,
      .origin = ferry_omp_origin(construct, transfer->action, transfer->name, &origin)};
  size_t pitch = rows > 1 ? transfer[1].host - transfer->host : transfer->size;
  struct ferry_pitches pitches = {.row = pitch, .slice = pitch * rows};
  struct ferry_box box = {.rows = rows, .slices = 1, .to = pitches, .from = pitches};
  struct ferry_omp_data_event event = {transfer->to_device ? ompt_target_data_transfer_to_device
                                                           : ompt_target_data_transfer_from_device,
                                       (void *)transfer->host, device, construct->device->number,
                                       transfer->size * rows};
  ferry_omp_tool_data(ompt_scope_begin, event);
  ferry_status status = ferry_queue_copy_box(construct->queue, &request, &box);
  if (!status && ferry_omp_tool_watches_data())
    status = ferry_queue_finish(construct->queue);
  ferry_omp_tool_data(ompt_scope_end, event);
  if (!status)
    return NULL;
  return ferry_status_note(status, "copying %s",
                           ferry_omp_describe(transfer->name, transfer->host, transfer->size).text);
}

static ferry_status copy_unlocked(struct ferry_omp_construct *construct) {
  for (size_t i = 0; i < construct->transfers.count; i++)
    FERRY_TRY(stage(&construct->transfers.items[i]));

  ferry_status status = NULL;
  pthread_mutex_unlock(&construct->device->table.lock);
  for (size_t i = 0, rows; i < construct->transfers.count && !status; i += rows) {
    rows = count_rows(&construct->transfers.items[i], construct->transfers.count - i);
    status = copy(construct, &construct->transfers.items[i], rows);
  }
  status = ferry_status_first(status, ferry_queue_finish(construct->queue));
  pthread_mutex_lock(&construct->device->table.lock);

  for (size_t i = 0; i < construct->transfers.count; i++) {
    struct ferry_omp_transfer *transfer = &construct->transfers.items[i];
    if (transfer->staging && !transfer->to_device && !status)
      exchange_with_staging(transfer);
    free(transfer->staging);
  }
  return status;
}

static ferry_status release_pins(struct ferry_omp_construct *construct) {
  struct ferry_omp_table *table = &construct->device->table;
  size_t was_busy = table->busy_count;
  ferry_status status = NULL;
  for (size_t i = 0; i < construct->pins.count; i++) {
    struct ferry_omp_pin held = construct->pins.items[i];
    if (held.made_busy) {
      held.mapping->busy = false;
      table->busy_count--;
    }
    held.mapping->pins--;
    if (held.remove)
      status = ferry_status_first(status, ferry_omp_table_remove(table, held.mapping));
    else if (held.mapping->removed && !held.mapping->pins)
      status = ferry_status_first(status, ferry_omp_mapping_free(held.mapping));
  }
  if (table->busy_count != was_busy)
    pthread_cond_broadcast(&table->idle);
  return status;
}

ferry_status ferry_omp_run_step(struct ferry_omp_construct *construct,
                                ferry_status (*plan)(struct ferry_omp_construct *)) {
  if (!construct->items.count)
    return NULL;
  struct ferry_omp_table *table = &construct->device->table;
  construct->transfers.count = construct->pins.count = 0;
  pthread_mutex_lock(&table->lock);
  while (table->busy_count && touches_busy_mapping(construct))
    pthread_cond_wait(&table->idle, &table->lock);
  construct->step = ++table->last_construct;
  ferry_status status = plan(construct);
  if (!status && construct->transfers.count)
    status = copy_unlocked(construct);
  status = ferry_status_first(status, release_pins(construct));
  pthread_mutex_unlock(&table->lock);
  return status;
}

ferry_status ferry_omp_fail_absent(const struct ferry_omp_construct *construct,
                                   const struct ferry_omp_item *item) {
  const struct ferry_omp_mapping *part =
      ferry_omp_table_find(&construct->device->table, item->begin, item->size);
  FERRY_AUTO_FREE char *mapped = part ? ferry_omp_mapping_describe(part) : NULL;
  return ferry_fail(FERRY_INVALID, "%s has the 'present' modifier, but device %d has %s%s",
                    ferry_omp_describe(item->name, item->begin, item->size).text,
                    construct->device->number, part ? "only " : "no mapping of it",
                    part ? mapped : "");
}
