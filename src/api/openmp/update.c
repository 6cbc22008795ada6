/* target update. Whatever part of an item is not mapped is left alone. */
#include "api/openmp/fortran_section.h"
#include "api/openmp/library.h"
#include "api/openmp/step.h"

#include <string.h>

static ferry_status update_range(struct ferry_omp_construct *construct,
                                 const struct ferry_omp_item *item) {
  uintptr_t begin = item->begin;
  size_t size = item->size;
  const struct ferry_omp_table *table = &construct->device->table;
  struct ferry_omp_mapping *mapping = ferry_omp_table_find(table, begin, size);
  if ((item->type & MAP_PRESENT) && !ferry_omp_shares_memory() &&
      (!mapping || (size && !ferry_omp_mapping_contains(mapping, begin, size))))
    return ferry_omp_fail_absent(construct, item);
  if (!(item->type & (MAP_TO | MAP_FROM)))
    return NULL;

  bool to_device = item->type & MAP_TO;
  for (uintptr_t end = begin + size; mapping && size;) {
    ferry_omp_plan_item_copy(construct, item, mapping, to_device,
                             to_device ? "update to()" : "update from()");
    uintptr_t done = ferry_omp_mapping_end(mapping);
    mapping = done < end ? ferry_omp_table_find(table, done, end - done) : NULL;
  }
  return NULL;
}

static ferry_status plan_update(struct ferry_omp_construct *construct) {
  for (size_t i = 0; i < construct->items.count; i++)
    if (ferry_omp_item_maps(&construct->items.items[i]))
      FERRY_TRY(update_range(construct, &construct->items.items[i]));
  return NULL;
}

/* Adds an item for each contiguous run of the section's dimensions from `depth` on. */
static ferry_status add_runs(struct ferry_omp_construct *construct,
                             const struct ferry_omp_section *section, size_t depth,
                             uintptr_t start) {
  if (depth == section->rank) {
    struct ferry_omp_item run = section->first;
    run.base = run.begin = start;
    return ferry_omp_construct_add(construct, run, section->mapper);
  }
  const struct ferry_omp_dimension *dimension = &section->dimensions[depth];
  for (int64_t i = 0; i < dimension->count; i++)
    FERRY_TRY(add_runs(construct, section, depth + 1, start + i * dimension->stride_bytes));
  return NULL;
}

static ferry_status add_section(struct ferry_omp_construct *construct,
                                struct ferry_omp_section *section) {
  for (size_t i = 0; i < section->rank; i++) {
    const struct ferry_omp_dimension *dimension = &section->dimensions[i];
    if (dimension->count < 0 || dimension->stride_bytes < 0)
      return ferry_fail(FERRY_INVALID, "the array section '%s' has a negative %s",
                        ferry_omp_variable_text(section->first.name).text,
                        dimension->count < 0 ? "length" : "step");
  }
  /* Inner dimensions that leave no gaps join the run. */
  for (; section->rank; section->rank--) {
    const struct ferry_omp_dimension *inner = &section->dimensions[section->rank - 1];
    if (inner->count != 1 && (size_t)inner->stride_bytes != section->first.size)
      break;
    section->first.size *= inner->count;
  }
  return add_runs(construct, section, 0, section->first.begin);
}

/* Reads the run of items that starts at `*index`, and moves past it. */
static ferry_status read_section(const struct ferry_omp_clauses *clauses, int32_t *index,
                                 struct ferry_omp_section *section) {
  const struct ferry_omp_gaps *gaps = section->first.gaps;
  if (gaps) {
    section->first.gaps = NULL;
    section->first.size = gaps->run_size;
    section->rank = gaps->rank;
    memcpy(section->dimensions, gaps->dimensions, gaps->rank * sizeof *gaps->dimensions);
    ++*index;
    return NULL;
  }
  int32_t first = *index;
  uint64_t following = section->first.size - (uint64_t)FERRY_OMP_SECTION_MARK;
  if (!following || following >= (uint64_t)(clauses->count - first))
    return ferry_omp_read_stock_section(clauses, (*index)++, section);

  section->rank = following - 1;
  if (section->rank > FERRY_OMP_MAX_RANK)
    return ferry_omp_fail_rank(section);
  for (size_t i = 0; i < section->rank; i++) {
    section->dimensions[i].count = clauses->sizes[first + 1 + i];
    section->dimensions[i].stride_bytes = (intptr_t)clauses->begins[first + 1 + i];
  }
  section->first.size = (size_t)clauses->begins[first + following];
  section->first.name = clauses->names ? clauses->names[first + following] : NULL;
  *index += 1 + (int32_t)following;
  return NULL;
}

ferry_status ferry_omp_update(struct ferry_omp_construct *construct,
                              const struct ferry_omp_clauses *clauses) {
  for (int32_t i = 0; i < clauses->count;) {
    struct ferry_omp_section section;
    section.first = ferry_omp_clause_item(clauses, i);
    section.mapper = clauses->mappers ? clauses->mappers[i] : NULL;
    /* An update moves data and attaches no pointer. */
    section.first.type &= ~(MAP_POINTER_AND_OBJECT | MAP_STRIDED);
    FERRY_TRY(read_section(clauses, &i, &section));
    FERRY_TRY(add_section(construct, &section));
  }
  return ferry_omp_run_step(construct, plan_update);
}
