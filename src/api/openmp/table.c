#include "api/openmp/table.h"

#include "api/openmp/tool.h"
#include "runtime/runtime.h"
#include "support/alloc.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>

static struct ferry_range *first_overlap(const struct ferry_ranges *set, uintptr_t begin,
                                         uintptr_t end) {
  struct ferry_range *same_start = ferry_ranges_guess(set, begin);
  if (same_start)
    return same_start;
  /* One search settles the usual cases: nothing there, or one range that holds it all. */
  struct ferry_range *last = ferry_ranges_floor(set, end - 1);
  if (!last || last->start + last->size <= begin)
    return NULL;
  if (last->start <= begin)
    return last;
  struct ferry_range *first = ferry_ranges_find(set, begin);
  return first ? first : ferry_ranges_ceiling(set, begin);
}

struct ferry_omp_mapping *ferry_omp_table_next(const struct ferry_omp_table *table,
                                               uintptr_t address) {
  return (struct ferry_omp_mapping *)ferry_ranges_ceiling(&table->mappings, address);
}

struct ferry_omp_mapping *ferry_omp_table_find(const struct ferry_omp_table *table, uintptr_t begin,
                                               size_t size) {
  if (size)
    return (struct ferry_omp_mapping *)first_overlap(&table->mappings, begin, begin + size);
  if (!begin)
    return NULL;
  struct ferry_omp_mapping *below =
      (struct ferry_omp_mapping *)ferry_ranges_floor(&table->mappings, begin);
  if (below && (begin < ferry_omp_mapping_end(below) || begin <= below->host_base))
    return below;
  struct ferry_omp_mapping *above = ferry_omp_table_next(table, begin);
  return above && begin >= above->host_base ? above : NULL;
}

struct ferry_omp_mapping *ferry_omp_table_containing(const struct ferry_omp_table *table,
                                                     uintptr_t begin, size_t size) {
  struct ferry_omp_mapping *mapping =
      (struct ferry_omp_mapping *)ferry_ranges_find(&table->mappings, begin);
  return mapping && ferry_omp_mapping_contains(mapping, begin, size) ? mapping : NULL;
}

struct ferry_omp_mapping *ferry_omp_table_add_permanent(struct ferry_omp_table *table,
                                                        const void *host, size_t size, void *device,
                                                        const char *name) {
  struct ferry_omp_mapping *mapping = ferry_alloc(1, sizeof *mapping);
  *mapping = (struct ferry_omp_mapping){.host = {.start = (uintptr_t)host, .size = size},
                                        .host_base = (uintptr_t)host,
                                        .device = device,
                                        .permanent = true,
                                        .name = name};
  ferry_ranges_insert(&table->mappings, &mapping->host);
  return mapping;
}

ferry_status ferry_omp_table_remove(struct ferry_omp_table *table,
                                    struct ferry_omp_mapping *mapping) {
  ferry_ranges_remove(&table->mappings, &mapping->host);
  mapping->removed = true;
  return mapping->pins ? NULL : ferry_omp_mapping_free(mapping);
}

ferry_status ferry_omp_mapping_free(struct ferry_omp_mapping *mapping) {
  while (mapping->attachments.root) {
    struct ferry_range *attachment = mapping->attachments.root;
    ferry_ranges_remove(&mapping->attachments, attachment);
    free(attachment);
  }
  static const struct ferry_origin origin = {.action = "the end of a mapping"};
  ferry_status status = NULL;
  if (mapping->allocation) {
    struct ferry_omp_data_event event = {.kind = ompt_target_data_delete,
                                         .on_device = mapping->device,
                                         .device = mapping->device_number};
    ferry_omp_tool_data(ompt_scope_begin, event);
    status = ferry_memory_free(mapping->allocation, &origin);
    ferry_omp_tool_data(ompt_scope_end, event);
  }
  free(mapping);
  return status;
}

bool ferry_omp_mapping_attach(struct ferry_omp_mapping *mapping, uintptr_t pointer, void *value) {
  struct ferry_omp_attachment *attachment =
      (struct ferry_omp_attachment *)ferry_ranges_find(&mapping->attachments, pointer);
  if (attachment && attachment->device_value == value)
    return false;
  if (!attachment) {
    attachment = ferry_alloc(1, sizeof *attachment);
    attachment->pointer = (struct ferry_range){.start = pointer, .size = sizeof(void *)};
    ferry_ranges_insert(&mapping->attachments, &attachment->pointer);
  }
  attachment->device_value = value;
  return true;
}

const struct ferry_omp_attachment *
ferry_omp_mapping_attachment(const struct ferry_omp_mapping *mapping, uintptr_t begin,
                             uintptr_t end) {
  if (!mapping->attachments.root || begin >= end)
    return NULL;
  return (struct ferry_omp_attachment *)first_overlap(&mapping->attachments, begin, end);
}

/* A mapping may outlive the library whose code made it, and so its texts. */
static bool is_loaded(const void *address) {
  Dl_info info;
  return address && dladdr(address, &info);
}

char *ferry_omp_mapping_describe(const struct ferry_omp_mapping *mapping) {
  struct ferry_omp_text what = ferry_omp_describe(is_loaded(mapping->name) ? mapping->name : NULL,
                                                  mapping->host.start, mapping->host.size);
  if (mapping->permanent)
    return ferry_format("%s, %s", what.text,
                        mapping->name ? "declare target" : "from omp_target_associate_ptr");
  struct ferry_omp_text where =
      ferry_omp_location_text(is_loaded(mapping->made_at) ? mapping->made_at : NULL);
  return ferry_format("%s%s%s", what.text, where.text[0] ? ", mapped at " : "", where.text);
}

void ferry_omp_table_print(const struct ferry_omp_table *table, int device, ferry_omp_location at) {
  ferry_omp_print(device, at, table->mappings.root ? "mappings:" : "nothing is mapped");
  for (const struct ferry_omp_mapping *mapping = ferry_omp_table_next(table, 0); mapping;
       mapping = ferry_omp_table_next(table, mapping->host.start + 1)) {
    FERRY_AUTO_FREE char *what = ferry_omp_mapping_describe(mapping);
    ferry_omp_print(device, NULL, "  %s, is at %p; references %" PRIu64 ", held %" PRIu64, what,
                    (void *)mapping->device, mapping->references[COUNT_DYNAMIC],
                    mapping->references[COUNT_HOLD]);
  }
}
