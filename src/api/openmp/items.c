/* Makes a construct's items from the lists that the compilers pass. */
#include "api/openmp/fortran_section.h"

#include <string.h>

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
  struct ferry_omp_item part = {.base = (uintptr_t)base,
                                .begin = (uintptr_t)begin,
                                .size = size,
                                .type = type | construct->mapper_modifiers,
                                .name = name,
                                .clause = -1};
  ferry_omp_span_gaps(&part);
  add_item(construct, part);
}

static void run_mapper(struct ferry_omp_construct *construct, struct ferry_omp_item *item,
                       ferry_omp_mapper *mapper) {
  /* A mapper passes only `to` and `from` on to its parts. */
  construct->mapper_modifiers =
      item->type & (MAP_ALWAYS | MAP_DELETE | MAP_CLOSE | MAP_PRESENT | MAP_HOLD | MAP_IMPLICIT);
  if (item->gaps) {
    struct ferry_omp_item span = *item;
    span.type &= ~(MAP_TO | MAP_FROM | MAP_KERNEL_ARGUMENT | MAP_RETURN_ADDRESS);
    add_item(construct, span);
    for (size_t i = 0; i < item->gaps->run_count; i++) {
      void *run = (void *)(item->begin + ferry_omp_run_offset(item->gaps, i));
      mapper(construct, run, run, (int64_t)item->gaps->run_size,
             item->type & ~MAP_POINTER_AND_OBJECT, item->name);
    }
  } else {
    mapper(construct, (void *)item->base, (void *)item->begin, (int64_t)item->size, item->type,
           item->name);
  }
  item->only_address = true;
}

ferry_status ferry_omp_construct_add(struct ferry_omp_construct *construct,
                                     struct ferry_omp_item item, ferry_omp_mapper *mapper) {
  size_t first_new = construct->items.count;
  /* use_device_ptr and use_device_addr on their own take no reference. */
  item.only_address = item.type == MAP_RETURN_ADDRESS && !item.size;
  if (mapper && (int64_t)item.size > 0 &&
      !(item.type & (MAP_LITERAL | MAP_FIRSTPRIVATE | MAP_ATTACH)))
    run_mapper(construct, &item, mapper);
  add_item(construct, item);

  for (size_t i = first_new; i < construct->items.count; i++) {
    const struct ferry_omp_item *added = &construct->items.items[i];
    if ((int64_t)added->size < 0)
      return ferry_fail(FERRY_INVALID, "the array section '%s' has a negative length (%td bytes)",
                        ferry_omp_variable_text(added->name).text, (ptrdiff_t)added->size);
  }
  return NULL;
}

static bool has_mark(uint64_t type, uint64_t mark) { return type & MAP_MEMBER_OF && type & mark; }

struct ferry_omp_item ferry_omp_clause_item(const struct ferry_omp_clauses *clauses,
                                            int32_t index) {
  struct ferry_omp_item item = {.base = (uintptr_t)clauses->bases[index],
                                .begin = (uintptr_t)clauses->begins[index],
                                .size = clauses->sizes[index],
                                .type = clauses->types[index],
                                .name = clauses->names ? clauses->names[index] : NULL,
                                .clause = index};
  if (item.type & MAP_MEMBER_OF)
    item.type &= ~FERRY_OMP_BOUNDS_STRUCT;
  ferry_omp_span_gaps(&item);
  return item;
}

/* Flang's members follow their struct. Clang's first one does, and other items may come before the
 * rest. */
static int32_t end_of_members(const struct ferry_omp_clauses *clauses, int32_t index) {
  int32_t end = index + 1;
  while (end < clauses->count && ferry_omp_struct_of(clauses->types[end]) == index)
    end++;
  if (end == index + 1 || !(clauses->types[index + 1] & FERRY_OMP_WIDENS_STRUCT))
    return end;
  for (end = clauses->count; ferry_omp_struct_of(clauses->types[end - 1]) != index;)
    end--;
  return end;
}

static void cover_members(const struct ferry_omp_clauses *clauses, int32_t members_end,
                          struct ferry_omp_item *whole) {
  uintptr_t low = UINTPTR_MAX, high = 0;
  bool keeps_own_range = true;
  /* Flang gives a parent's modifiers only to the member that stands for all of it. */
  if (members_end > whole->clause + 1 &&
      !has_mark(clauses->types[whole->clause + 1],
                FERRY_OMP_WIDENS_STRUCT | FERRY_OMP_BOUNDS_STRUCT))
    whole->type |= clauses->types[whole->clause + 1] & (MAP_CLOSE | MAP_IMPLICIT);
  for (int32_t i = whole->clause + 1; i < members_end; i++) {
    uint64_t type = clauses->types[i];
    if (ferry_omp_struct_of(clauses->types[i]) != whole->clause ||
        !has_mark(type, FERRY_OMP_WIDENS_STRUCT | FERRY_OMP_BOUNDS_STRUCT) ||
        type & (MAP_LITERAL | MAP_ATTACH))
      continue;
    keeps_own_range = type & FERRY_OMP_WIDENS_STRUCT;
    struct ferry_omp_item member = ferry_omp_clause_item(clauses, i);
    if ((int64_t)member.size <= 0)
      continue;
    bool is_pointer = type & MAP_POINTER_AND_OBJECT;
    uintptr_t begin = is_pointer ? member.base : member.begin;
    low = FERRY_MIN(low, begin);
    high = FERRY_MAX(high, begin + (is_pointer ? sizeof(void *) : member.size));
  }
  if (!high)
    return;
  if (keeps_own_range) {
    low = FERRY_MIN(low, whole->begin);
    high = FERRY_MAX(high, whole->begin + whole->size);
  }
  whole->begin = low;
  whole->size = high - low;
  whole->has_members = true;
}

static bool is_behind_reference(uint64_t type) {
  return has_mark(type, FERRY_OMP_WIDENS_STRUCT) &&
         (type & (MAP_POINTER_AND_OBJECT | MAP_LITERAL)) == MAP_POINTER_AND_OBJECT;
}

/* The address of the reference or pointer that leads to the item, or null. An attachment follows
 * the item, its members and what their references lead to. */
static void *pointer_to(const struct ferry_omp_clauses *clauses, int32_t index) {
  uint64_t type = clauses->types[index];
  if (is_behind_reference(type))
    return clauses->bases[index];
  const uint64_t depends = MAP_MEMBER_OF | MAP_POINTER_AND_OBJECT;
  if (type & (depends | MAP_ATTACH | MAP_LITERAL | MAP_FIRSTPRIVATE))
    return NULL;
  int32_t next = index + 1;
  while (next < clauses->count && clauses->types[next] & depends)
    next++;
  return next < clauses->count && clauses->types[next] & MAP_ATTACH ? clauses->bases[next] : NULL;
}

static bool has_pointer_twice(const struct ferry_omp_clauses *clauses) {
  for (int32_t i = 0; i < clauses->count; i++) {
    if (!(clauses->types[i] & MAP_ATTACH) && !is_behind_reference(clauses->types[i]))
      continue;
    for (int32_t other = i + 1; other < clauses->count; other++)
      if (clauses->bases[other] == clauses->bases[i])
        return true;
  }
  return false;
}

/* All that one pointer leads to must lie in one mapping. Clang lists none for a reference, nor if
 * another pointer's item comes between, as in map(s.p->a, s.q->a, s.p->b). This adds it before the
 * first of them. */
static void cover_target(struct ferry_omp_construct *construct,
                         const struct ferry_omp_clauses *clauses, struct ferry_omp_item first) {
  void *pointer = pointer_to(clauses, first.clause);
  if (!pointer || (int64_t)first.size <= 0)
    return;
  uintptr_t begin = first.begin, end = first.begin + first.size;
  for (int32_t i = 0; i < clauses->count; i++) {
    if (pointer_to(clauses, i) != pointer)
      continue;
    struct ferry_omp_item other = ferry_omp_clause_item(clauses, i);
    cover_members(clauses, end_of_members(clauses, i), &other);
    if ((int64_t)other.size <= 0)
      continue;
    if (i < first.clause)
      return;
    begin = FERRY_MIN(begin, other.begin);
    end = FERRY_MAX(end, other.begin + other.size);
  }
  if (end - begin > first.size)
    FERRY_PUSH(&construct->items, (struct ferry_omp_item){.base = *(uintptr_t *)pointer,
                                                          .begin = begin,
                                                          .size = end - begin,
                                                          .type = first.type & MAP_HOLD,
                                                          .name = first.name,
                                                          .clause = -1,
                                                          .has_members = true});
}

/* Flang always copies a descriptor to the device, and it starts with the pointer to its data. */
static bool is_descriptor(const struct ferry_omp_clauses *clauses, int32_t index,
                          int32_t members_end) {
  const uint64_t marks = FERRY_OMP_WIDENS_STRUCT | FERRY_OMP_BOUNDS_STRUCT;
  if (members_end == index + 1 ||
      (clauses->types[index + 1] & (marks | MAP_ALWAYS | MAP_TO | MAP_FROM | MAP_PRESENT)) !=
          (MAP_ALWAYS | MAP_TO))
    return false;
  uintptr_t begin = (uintptr_t)clauses->begins[index];
  bool starts_with_pointer = false;
  for (int32_t i = index + 2; i < members_end; i++) {
    uintptr_t offset = (uintptr_t)clauses->begins[i] - begin;
    /* The item for that pointer has the flags of the data. */
    if (offset && offset < (uintptr_t)clauses->sizes[index] && clauses->types[i] & MAP_FROM)
      return false;
    if (clauses->types[i] & MAP_POINTER_AND_OBJECT && (uintptr_t)clauses->bases[i] == begin)
      starts_with_pointer = true;
  }
  return starts_with_pointer;
}

/* Fortran's absent arguments are at null, and their members mean nothing. A descriptor has members,
 * or else two flags that no item of clang's has together. */
static bool is_absent_descriptor(const struct ferry_omp_clauses *clauses, int32_t index,
                                 int32_t members_end) {
  if (clauses->bases[index])
    return false;
  if (members_end > index + 1)
    return !has_mark(clauses->types[index + 1], FERRY_OMP_WIDENS_STRUCT);
  return clauses->types[index] & MAP_ALWAYS && clauses->types[index] & MAP_IMPLICIT;
}

ferry_status ferry_omp_construct_add_clauses(struct ferry_omp_construct *construct,
                                             const struct ferry_omp_clauses *clauses) {
  bool may_share_target = has_pointer_twice(clauses);
  for (int32_t i = 0; i < clauses->count; i++) {
    struct ferry_omp_item item = ferry_omp_clause_item(clauses, i);
    ferry_omp_mapper *mapper = clauses->mappers ? clauses->mappers[i] : NULL;
    int32_t members_end = end_of_members(clauses, i);
    if (is_absent_descriptor(clauses, i, members_end)) {
      item.begin = item.size = 0;
      i = members_end - 1;
    } else {
      cover_members(clauses, members_end, &item);
      item.is_descriptor = is_descriptor(clauses, i, members_end);
    }
    if (may_share_target)
      cover_target(construct, clauses, item);
    FERRY_TRY(ferry_omp_construct_add(construct, item, mapper));
  }
  return NULL;
}

/* Returns whether `span` grew. Once it takes in another item, it has no gaps. */
static bool take_in_overlaps(const struct ferry_omp_construct *construct,
                             struct ferry_omp_item *span) {
  size_t old_size = span->size;
  for (size_t i = 0; i < construct->items.count; i++) {
    const struct ferry_omp_item *item = &construct->items.items[i];
    uintptr_t end = span->begin + span->size, item_end = item->begin + item->size;
    if (!item->gaps || item->begin >= end || item_end <= span->begin ||
        (item->gaps == span->gaps && item->begin == span->begin))
      continue;
    span->gaps = NULL;
    span->begin = FERRY_MIN(span->begin, item->begin);
    span->size = FERRY_MAX(end, item_end) - span->begin;
  }
  return span->size > old_size;
}

void ferry_omp_construct_join_gaps(struct ferry_omp_construct *construct) {
  for (size_t i = 0; i < construct->items.count; i++) {
    if (!construct->items.items[i].gaps)
      continue;
    struct ferry_omp_item span = construct->items.items[i];
    while (take_in_overlaps(construct, &span))
      continue;
    if (span.gaps)
      continue;
    /* It goes first, so that it makes the mapping. */
    FERRY_PUSH(&construct->items, span);
    struct ferry_omp_item *items = construct->items.items;
    memmove(items + 1, items, (construct->items.count - 1) * sizeof *items);
    items[0] = (struct ferry_omp_item){.base = span.begin,
                                       .begin = span.begin,
                                       .size = span.size,
                                       .name = span.name,
                                       .clause = -1};
    i++;
  }
}
