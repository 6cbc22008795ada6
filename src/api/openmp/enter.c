/* Entering a construct (OpenMP 5.2, 5.8.3). However many of its items fall in one mapping, the
 * reference count rises once, and if the construct made the mapping, all of them are copied. */
#include "api/openmp/fortran_section.h"
#include "api/openmp/library.h"
#include "api/openmp/step.h"
#include "api/openmp/tool.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DEVICE_ALIGNMENT = 256 };

/* What the device code indexes from: the variable, or the pointer's value. */
static uintptr_t object_base(const struct ferry_omp_item *item) {
  return item->type & (MAP_POINTER_AND_OBJECT | MAP_ATTACH) ? *(uintptr_t *)item->base : item->base;
}

static const char *action_of(const struct ferry_omp_item *item) {
  static const char *const actions[] = {"map(alloc:)", "map(to:)", "map(from:)", "map(tofrom:)"};
  return item->type & MAP_FIRSTPRIVATE ? "firstprivate" : actions[item->type & (MAP_TO | MAP_FROM)];
}

static void plan_copy_in(struct ferry_omp_construct *construct, const struct ferry_omp_item *item) {
  ferry_omp_plan_item_copy(construct, item, item->mapping, true, action_of(item));
}

static ferry_status allocate(struct ferry_omp_construct *construct, struct ferry_omp_item *item) {
  /* Members are aligned relative to their struct, whose start need not be mapped. */
  size_t padding = item->has_members ? (item->begin - object_base(item)) % DEVICE_ALIGNMENT : 0;
  struct ferry_omp_origin origin;
  void *allocation = NULL;
  /* A struct's item has no name or map type of its own. */
  const struct ferry_omp_item *named =
      item->has_members && !(item->type & (MAP_TO | MAP_FROM)) ? item + 1 : item;
  ferry_omp_origin(construct, action_of(named), named->name, &origin);
  if (!padding && !(item->type & MAP_FIRSTPRIVATE))
    origin.origin.host = (const void *)item->begin;
  struct ferry_omp_data_event event = {ompt_target_data_alloc, (void *)item->begin, NULL,
                                       construct->device->number, item->size};
  ferry_omp_tool_data(ompt_scope_begin, event);
  ferry_status status = ferry_memory_allocate(construct->device->device, FERRY_MEMORY_DEVICE,
                                              item->size + padding, &origin.origin, &allocation);
  event.on_device = (char *)allocation + padding;
  ferry_omp_tool_data(ompt_scope_end, event);
  item->mapping = ferry_alloc(1, sizeof *item->mapping);
  item->mapping->device_number = construct->device->number;
  item->mapping->host = (struct ferry_range){.start = item->begin, .size = item->size};
  item->mapping->host_base = object_base(item);
  item->mapping->device = (char *)allocation + padding;
  item->mapping->allocation = allocation;
  item->mapping->made_by = construct->step;
  item->mapping->gaps = item->gaps;
  item->mapping->name = named->name;
  item->mapping->made_at = construct->at;
  if (!status)
    return NULL;
  return ferry_status_note(status, "mapping %s",
                           ferry_omp_describe(named->name, item->begin, item->size).text);
}

static ferry_status fail_overlap(const struct ferry_omp_item *item) {
  FERRY_AUTO_FREE char *mapped = ferry_omp_mapping_describe(item->mapping);
  const char *name =
      item->has_members && !ferry_omp_variable_text(item->name).text[0] ? item[1].name : item->name;
  return ferry_fail(FERRY_INVALID,
                    "cannot map %s: it overlaps %s, without lying inside it; map the whole range "
                    "first, or end that mapping",
                    ferry_omp_describe(name, item->begin, item->size).text, mapped);
}

/* The gaps of a mapping have room on the device, but what lies in them was never mapped. */
static bool suits_mapping(const struct ferry_omp_item *item) {
  const struct ferry_omp_mapping *mapping = item->mapping;
  uintptr_t start = mapping->host.start;
  const struct ferry_omp_gaps *lower = item->begin < start ? item->gaps : mapping->gaps;
  if (lower &&
      ferry_omp_lies_in_gap(lower, FERRY_MAX(item->begin, start) - FERRY_MIN(item->begin, start)))
    return false;
  /* An implicit map of a variable makes do with whatever part of it is there. */
  if (item->type & MAP_IMPLICIT)
    return true;
  size_t run_size = item->gaps ? item->gaps->run_size : item->size;
  return ferry_omp_mapping_contains(mapping, item->begin, item->size) &&
         (!mapping->gaps || run_size <= mapping->gaps->run_size);
}

static ferry_status create(struct ferry_omp_construct *construct, struct ferry_omp_item *item) {
  FERRY_TRY(allocate(construct, item));
  ferry_ranges_insert(&construct->device->table.mappings, &item->mapping->host);
  ferry_omp_claim(construct, item->mapping, false);
  FERRY_OMP_LOG(LOG_MAPPING_CHANGED, construct->device->number, construct->at, "mapped %s to %p",
                ferry_omp_describe(item->mapping->name, item->begin, item->size).text,
                (void *)item->mapping->device);
  return NULL;
}

static void count_reference(struct ferry_omp_construct *construct,
                            const struct ferry_omp_item *item) {
  struct ferry_omp_mapping *mapping = item->mapping;
  int kind = item->type & MAP_HOLD ? COUNT_HOLD : COUNT_DYNAMIC;
  if (mapping->counted_by[kind] == construct->step)
    return;
  mapping->counted_by[kind] = construct->step;
  mapping->references[kind] += !mapping->permanent;
  if (mapping->made_by != construct->step)
    FERRY_OMP_LOG(LOG_ALREADY_MAPPED, construct->device->number, construct->at,
                  "%s is already mapped; references %" PRIu64,
                  ferry_omp_describe(item->name, item->begin, item->size).text,
                  mapping->references[COUNT_DYNAMIC] + mapping->references[COUNT_HOLD]);
}

static ferry_status map(struct ferry_omp_construct *construct, struct ferry_omp_item *item) {
  item->mapping = ferry_omp_table_find(&construct->device->table, item->begin, item->size);
  if (item->mapping && item->size && !suits_mapping(item))
    return item->type & MAP_PRESENT ? ferry_omp_fail_absent(construct, item) : fail_overlap(item);

  if (!item->mapping) {
    bool stays_on_host = ferry_omp_shares_memory() && !(item->type & MAP_CLOSE);
    if ((item->type & MAP_PRESENT) && !stays_on_host)
      return ferry_omp_fail_absent(construct, item);
    if ((item->unmapped = stays_on_host || !item->size))
      return NULL;
    if (!item->begin || item->begin + item->size < item->begin)
      return ferry_fail(FERRY_INVALID, "cannot map %s: that is not a valid address",
                        ferry_omp_describe(item->name, item->begin, item->size).text);
    FERRY_TRY(create(construct, item));
  }
  count_reference(construct, item);
  if (item->size && item->begin < item->mapping->host.start)
    item->counted_at = item->mapping->host.start;
  if ((item->type & MAP_TO) &&
      (item->mapping->made_by == construct->step || (item->type & MAP_ALWAYS)))
    plan_copy_in(construct, item);
  return NULL;
}

static ferry_status copy_firstprivate(struct ferry_omp_construct *construct,
                                      struct ferry_omp_item *item) {
  if (!item->size)
    return NULL;
  FERRY_TRY(allocate(construct, item));
  if (item->type & MAP_TO)
    plan_copy_in(construct, item);
  return NULL;
}

/* A lambda or a descriptor may be the kernel's own copy. */
static bool is_own_copy_of_pointer(const struct ferry_omp_item *copy,
                                   const struct ferry_omp_item *item) {
  return (copy->type & MAP_FIRSTPRIVATE) && copy->mapping &&
         ferry_omp_mapping_contains(copy->mapping, item->base, sizeof(void *));
}

static struct ferry_omp_mapping *holder_of_pointer(const struct ferry_omp_construct *construct,
                                                   const struct ferry_omp_item *item) {
  const struct ferry_omp_item *items = construct->items.items;
  for (size_t i = 0; (item->type & MAP_LITERAL) && i < construct->items.count; i++)
    if (is_own_copy_of_pointer(&items[i], item))
      return items[i].mapping;
  /* A mapper's parts count their members in their own way. */
  int32_t descriptor = item->clause < 0 ? -1 : ferry_omp_struct_of(item->type);
  const struct ferry_omp_item *before = item;
  while (descriptor >= 0 && before > items && before->clause != descriptor)
    before--;
  if (before->is_descriptor && is_own_copy_of_pointer(before, item))
    return before->mapping;
  return ferry_omp_table_containing(&construct->device->table, item->base, sizeof(void *));
}

static void attach(struct ferry_omp_construct *construct, const struct ferry_omp_item *item) {
  struct ferry_omp_mapping *holder = holder_of_pointer(construct, item);
  if (!holder)
    return;
  const struct ferry_omp_mapping *target =
      item->mapping ? item->mapping
                    : ferry_omp_table_find(&construct->device->table, item->begin, 0);
  /* A Fortran pointer that has lost its target must not keep that on the device. */
  bool is_nullified = (item->type & MAP_POINTER_AND_OBJECT) && !object_base(item) &&
                      ferry_omp_mapping_attachment(holder, item->base, item->base + 1);
  if (!target && !is_nullified && !ferry_omp_shares_memory())
    return;
  bool either_is_new =
      holder->made_by == construct->step || !target || target->made_by == construct->step;
  if ((item->type & MAP_ATTACH) && !either_is_new && !(item->type & MAP_ALWAYS))
    return;

  void *value = target ? ferry_omp_translate(target, object_base(item)) : (void *)object_base(item);
  /* Device code may have changed the pointer since it was last attached to the same address. */
  if (!ferry_omp_mapping_attach(holder, item->base, value) && !either_is_new &&
      !(item->type & MAP_ALWAYS))
    return;
  ferry_omp_claim(construct, holder, false);
  ferry_omp_plan_copy(construct, (struct ferry_omp_transfer){.mapping = holder,
                                                             .host = item->base,
                                                             .size = sizeof(void *),
                                                             .to_device = true,
                                                             .action = "pointer attachment",
                                                             .name = item->name});
}

/* What is not mapped keeps its host address. */
static void find_device_base(const struct ferry_omp_construct *construct,
                             struct ferry_omp_item *item) {
  if (item->type & MAP_LITERAL) {
    item->device_base = (void *)item->base;
    return;
  }
  const struct ferry_omp_mapping *mapping =
      item->only_address ? ferry_omp_table_find(&construct->device->table, item->begin, item->size)
                         : item->mapping;
  uintptr_t base = object_base(item);
  item->device_base = mapping ? ferry_omp_translate(mapping, base) : (void *)base;
}

/* Kernels that run at once may each have another section of one Fortran array. So unless a
 * directive has mapped the descriptor, each gets its own. Flang only ever copies a descriptor to
 * the device. */
static bool wants_own_descriptor(const struct ferry_omp_construct *construct,
                                 const struct ferry_omp_item *item) {
  return item->is_descriptor && item->type & MAP_KERNEL_ARGUMENT &&
         !ferry_omp_table_find(&construct->device->table, item->begin, item->size);
}

/* Once a struct makes do with a part, or is the kernel's own copy, its other members must not get
 * mappings of their own. */
static bool is_left_out(const struct ferry_omp_item *item, const struct ferry_omp_item *partial) {
  return partial && item->type & MAP_MEMBER_OF && item->begin - partial->begin < partial->size &&
         (partial->type & MAP_FIRSTPRIVATE ||
          !ferry_omp_mapping_contains(partial->mapping, item->begin, item->size));
}

/* A kernel reaches all of a struct's members from one address. */
static ferry_status require_one_part(const struct ferry_omp_construct *construct,
                                     const struct ferry_omp_item *item) {
  const struct ferry_omp_mapping *next =
      ferry_omp_table_next(&construct->device->table, ferry_omp_mapping_end(item->mapping));
  return next && next->host.start < item->begin + item->size ? fail_overlap(item) : NULL;
}

static ferry_status map_ranges(struct ferry_omp_construct *construct) {
  struct ferry_omp_item *items = construct->items.items, *end = items + construct->items.count;
  const struct ferry_omp_item *partial = NULL;
  for (struct ferry_omp_item *item = items; item < end; item++) {
    if (wants_own_descriptor(construct, item)) {
      item->type |= MAP_FIRSTPRIVATE | MAP_TO;
      partial = item;
    }
    if (item->type & MAP_FIRSTPRIVATE) {
      FERRY_TRY(copy_firstprivate(construct, item));
    } else if (ferry_omp_item_maps(item) && item->size &&
               !(item->unmapped = is_left_out(item, partial))) {
      FERRY_TRY(map(construct, item));
      if (!item->has_members || !item->mapping ||
          ferry_omp_mapping_contains(item->mapping, item->begin, item->size))
        continue;
      partial = item;
      FERRY_TRY(require_one_part(construct, item));
    }
  }
  return NULL;
}

static ferry_status plan_entry(struct ferry_omp_construct *construct) {
  struct ferry_omp_item *items = construct->items.items, *end = items + construct->items.count;
  FERRY_TRY(map_ranges(construct));
  /* Pointers come second, because they may point into what was just mapped. */
  for (struct ferry_omp_item *item = items; item < end; item++) {
    if (ferry_omp_item_maps(item) && !item->size)
      FERRY_TRY(map(construct, item));
    if (item->type & (MAP_POINTER_AND_OBJECT | MAP_ATTACH))
      attach(construct, item);
    if (item->type & (MAP_KERNEL_ARGUMENT | MAP_RETURN_ADDRESS))
      find_device_base(construct, item);
  }
  return NULL;
}

ferry_status ferry_omp_enter(struct ferry_omp_construct *construct) {
  return ferry_omp_run_step(construct, plan_entry);
}
