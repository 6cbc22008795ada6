#include "api/openmp/construct.h"

#include "api/openmp/library.h"

#include <stdlib.h>

static struct ferry_omp_construct *take_spare(struct ferry_omp_device *device) {
  pthread_mutex_lock(&device->spare_lock);
  struct ferry_omp_construct *construct = device->spare_constructs;
  if (construct)
    device->spare_constructs = construct->next_spare;
  pthread_mutex_unlock(&device->spare_lock);
  return construct;
}

static ferry_status take_construct(struct ferry_omp_device *device,
                                   struct ferry_omp_construct **out_construct) {
  if ((*out_construct = take_spare(device)))
    return NULL;

  struct ferry_queue *queue;
  FERRY_TRY(ferry_queue_create(device->device, FERRY_QUEUE_EAGER, &queue));
  *out_construct = ferry_alloc(1, sizeof **out_construct);
  (*out_construct)->device = device;
  (*out_construct)->queue = queue;
  return NULL;
}

static void add_item(struct ferry_omp_construct *construct, struct ferry_omp_item item) {
  bool is_member = item.type & MAP_MEMBER_OF;
  if (is_member && construct->items.count)
    construct->items.items[construct->items.count - 1].has_members = true;
  /* A pointer that is no member of a mapped struct needs a place on the device as well. */
  if ((item.type & (MAP_POINTER_AND_OBJECT | MAP_LITERAL)) == MAP_POINTER_AND_OBJECT && !is_member)
    FERRY_PUSH(&construct->items, (struct ferry_omp_item){.base = item.base,
                                                          .begin = item.base,
                                                          .size = sizeof(void *),
                                                          .type = item.type & MAP_HOLD,
                                                          .name = item.name,
                                                          .clause = -1});
  FERRY_PUSH(&construct->items, item);
}

void ferry_omp_construct_add_part(struct ferry_omp_construct *construct, void *base, void *begin,
                                  int64_t size, uint64_t type, const char *name) {
  type &= ~(MAP_KERNEL_ARGUMENT | MAP_RETURN_ADDRESS);
  add_item(construct, (struct ferry_omp_item){.base = (uintptr_t)base,
                                              .begin = (uintptr_t)begin,
                                              .size = size,
                                              .type = type | construct->mapper_modifiers,
                                              .name = name,
                                              .clause = -1});
}

ferry_status ferry_omp_construct_add(struct ferry_omp_construct *construct,
                                     struct ferry_omp_item item, ferry_omp_mapper *mapper) {
  size_t first_new = construct->items.count;
  /* use_device_ptr and use_device_addr on their own take no reference. */
  item.only_address = item.type == MAP_RETURN_ADDRESS && !item.size;
  if (mapper && (int64_t)item.size > 0 &&
      !(item.type & (MAP_LITERAL | MAP_FIRSTPRIVATE | MAP_ATTACH))) {
    /* A mapper passes only `to` and `from` on to its parts. */
    construct->mapper_modifiers =
        item.type & (MAP_ALWAYS | MAP_DELETE | MAP_CLOSE | MAP_PRESENT | MAP_HOLD);
    mapper(construct, (void *)item.base, (void *)item.begin, (int64_t)item.size, item.type,
           item.name);
    item.only_address = true;
  }
  add_item(construct, item);

  for (size_t i = first_new; i < construct->items.count; i++) {
    const struct ferry_omp_item *added = &construct->items.items[i];
    if ((int64_t)added->size < 0)
      return ferry_fail(FERRY_INVALID, "the array section '%s' has a negative length (%td bytes)",
                        ferry_omp_variable_text(added->name).text, (ptrdiff_t)added->size);
  }
  return NULL;
}

struct ferry_omp_item ferry_omp_clause_item(const struct ferry_omp_clauses *clauses,
                                            int32_t index) {
  return (struct ferry_omp_item){.base = (uintptr_t)clauses->bases[index],
                                 .begin = (uintptr_t)clauses->begins[index],
                                 .size = clauses->sizes[index],
                                 .type = clauses->types[index],
                                 .name = clauses->names ? clauses->names[index] : NULL,
                                 .clause = index};
}

/* Clang gives a struct the range from its first mapped member to its last, but takes the members of
 * one inner struct for the same. */
static void cover_member(struct ferry_omp_construct *construct, struct ferry_omp_item member) {
  int32_t clause = (int32_t)(member.type >> MAP_MEMBER_OF_SHIFT) - 1;
  if (clause < 0 || member.type & (MAP_LITERAL | MAP_ATTACH) || (int64_t)member.size <= 0)
    return;
  bool is_pointer = member.type & MAP_POINTER_AND_OBJECT;
  uintptr_t begin = is_pointer ? member.base : member.begin;
  uintptr_t end = begin + (is_pointer ? sizeof(void *) : member.size);
  for (size_t i = construct->items.count; i--;) {
    struct ferry_omp_item *whole = &construct->items.items[i];
    if (whole->clause != clause)
      continue;
    end = FERRY_MAX(end, whole->begin + whole->size);
    whole->begin = FERRY_MIN(begin, whole->begin);
    whole->size = end - whole->begin;
    whole->has_members = true;
    return;
  }
}

static bool is_behind_reference(struct ferry_omp_item item) {
  return item.type & MAP_MEMBER_OF && (int64_t)item.size > 0 &&
         (item.type & (MAP_POINTER_AND_OBJECT | MAP_LITERAL)) == MAP_POINTER_AND_OBJECT;
}

/* Members that are reached through one reference must lie in one mapping, and clang lists none.
 * This adds it before the first of them. */
static void cover_referenced_members(struct ferry_omp_construct *construct,
                                     const struct ferry_omp_clauses *clauses, int32_t index) {
  struct ferry_omp_item first = ferry_omp_clause_item(clauses, index);
  uintptr_t begin = first.begin, end = first.begin + first.size;
  for (int32_t i = 0; is_behind_reference(first) && i < clauses->count; i++) {
    struct ferry_omp_item other = ferry_omp_clause_item(clauses, i);
    if (!is_behind_reference(other) || other.base != first.base)
      continue;
    if (i < index)
      return;
    begin = FERRY_MIN(begin, other.begin);
    end = FERRY_MAX(end, other.begin + other.size);
  }
  if (end - begin > first.size)
    FERRY_PUSH(&construct->items, (struct ferry_omp_item){.base = *(uintptr_t *)first.base,
                                                          .begin = begin,
                                                          .size = end - begin,
                                                          .type = first.type & MAP_HOLD,
                                                          .name = first.name,
                                                          .clause = -1});
}

ferry_status ferry_omp_construct_begin(struct ferry_omp_device *device, ferry_omp_location at,
                                       const void *caller, const struct ferry_omp_clauses *clauses,
                                       struct ferry_omp_construct **out_construct) {
  if (!ferry_process_enter())
    return ferry_process_abandoned();
  ferry_status status = ferry_omp_prepare_device(device);
  if (!status)
    status = take_construct(device, out_construct);
  if (status) {
    ferry_process_leave();
    return status;
  }
  struct ferry_omp_construct *construct = *out_construct;
  construct->at = at;
  construct->caller = caller;
  construct->items.count = 0;
  for (int32_t i = 0; clauses && i < clauses->count; i++) {
    struct ferry_omp_item item = ferry_omp_clause_item(clauses, i);
    cover_member(construct, item);
    cover_referenced_members(construct, clauses, i);
    FERRY_TRY(
        ferry_omp_construct_add(construct, item, clauses->mappers ? clauses->mappers[i] : NULL));
  }
  return NULL;
}

void ferry_omp_construct_end(struct ferry_omp_construct *construct) {
  struct ferry_omp_device *device = construct->device;
  pthread_mutex_lock(&device->spare_lock);
  construct->next_spare = device->spare_constructs;
  device->spare_constructs = construct;
  pthread_mutex_unlock(&device->spare_lock);
  ferry_process_leave();
}

static ferry_status release_spares(struct ferry_omp_device *device) {
  ferry_status status = NULL;
  for (struct ferry_omp_construct *construct; (construct = take_spare(device));) {
    status = ferry_status_first(status, ferry_queue_destroy(construct->queue));
    if (construct->launch_environment)
      status = ferry_status_first(status, ferry_memory_free(construct->launch_environment, NULL));
    free(construct->items.items);
    free(construct->transfers.items);
    free(construct->pins.items);
    free((void *)construct->arguments.items);
    free(construct);
  }
  return status;
}

ferry_status ferry_omp_constructs_release(void) {
  ferry_status status = NULL;
  for (int i = 0; i < ferry_omp_devices_found(); i++)
    status = ferry_status_first(status, release_spares(ferry_omp_device_at(i)));
  return status;
}

const struct ferry_origin *ferry_omp_origin(const struct ferry_omp_construct *construct,
                                            const char *action, const char *name,
                                            struct ferry_omp_origin *storage) {
  storage->origin = (struct ferry_origin){.action = action, .caller = construct->caller};
  if (construct->device->wants_origins) {
    storage->variable = ferry_omp_variable_text(name);
    storage->location = ferry_omp_location_text(construct->at);
    storage->origin.variable = storage->variable.text[0] ? storage->variable.text : NULL;
    storage->origin.location = storage->location.text[0] ? storage->location.text : NULL;
  }
  return &storage->origin;
}
