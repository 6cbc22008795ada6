/* Leaving a construct. A reference count falls once however many items are in the mapping, and if
 * it reaches zero, all of them are copied back. */
#include "api/openmp/library.h"
#include "api/openmp/step.h"

static ferry_status drop_reference(struct ferry_omp_construct *construct,
                                   struct ferry_omp_item *item) {
  uintptr_t begin = item->counted_at ?: item->begin;
  struct ferry_omp_mapping *mapping = item->mapping =
      item->unmapped ? NULL
                     : ferry_omp_table_find(&construct->device->table, begin,
                                            item->size - (begin - item->begin));
  if ((item->type & MAP_PRESENT) && !ferry_omp_shares_memory() &&
      (!mapping || (item->size && !ferry_omp_mapping_contains(mapping, item->begin, item->size))))
    return ferry_omp_fail_absent(construct, item);
  if (!mapping)
    return NULL;
  int kind = item->type & MAP_HOLD ? COUNT_HOLD : COUNT_DYNAMIC;
  if (item->type & MAP_DELETE)
    mapping->references[kind] = 0;
  else if (mapping->counted_by[kind] != construct->step && mapping->references[kind])
    mapping->references[kind]--;
  mapping->counted_by[kind] = construct->step;
  return NULL;
}

static void copy_and_unmap(struct ferry_omp_construct *construct,
                           const struct ferry_omp_item *item) {
  struct ferry_omp_mapping *mapping = item->mapping;
  bool ends = !mapping->permanent && !mapping->references[COUNT_DYNAMIC] &&
              !mapping->references[COUNT_HOLD];
  if (ends && !mapping->busy) {
    FERRY_OMP_LOG(LOG_MAPPING_CHANGED, construct->device->number, construct->at, "unmapped %s",
                  ferry_omp_describe(item->name, mapping->host.start, mapping->host.size).text);
    ferry_omp_claim(construct, mapping, true);
  }
  if ((item->type & MAP_FROM) && (ends || (item->type & MAP_ALWAYS)))
    ferry_omp_plan_item_copy(construct, item, mapping, false,
                             item->type & MAP_TO ? "map(tofrom:)" : "map(from:)");
}

static ferry_status plan_exit(struct ferry_omp_construct *construct) {
  struct ferry_omp_item *items = construct->items.items, *end = items + construct->items.count;
  for (struct ferry_omp_item *item = items; item < end; item++)
    if (ferry_omp_item_maps(item))
      FERRY_TRY(drop_reference(construct, item));
  for (struct ferry_omp_item *item = items; item < end; item++) {
    if (ferry_omp_item_maps(item) && item->mapping)
      copy_and_unmap(construct, item);
    else if ((item->type & MAP_FIRSTPRIVATE) && item->mapping)
      FERRY_TRY(ferry_omp_mapping_free(item->mapping));
  }
  return NULL;
}

ferry_status ferry_omp_exit(struct ferry_omp_construct *construct, bool after_entry) {
  for (size_t i = 0; after_entry && i < construct->items.count; i++)
    construct->items.items[i].type &= ~MAP_PRESENT;
  return ferry_omp_run_step(construct, plan_exit);
}
