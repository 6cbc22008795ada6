/* Reads the sections of `target update` in stored programs of format 1, which ferry's first release
 * and stock clang 22 wrote. Code that ferry compiles now never comes here.
 *
 * That format does not say where a section starts: a[1][0:4:2] and a[0:4:2] have the same numbers.
 * Only the item's name, which is its text, can tell them apart. Whatever that leaves open is
 * refused. */
#include "api/openmp/section.h"

#include <string.h>

/* With MAP_STRIDED, an item's begin points to these. The last stands for one element. */
struct record {
  int64_t offset, count, stride_bytes;
};

/* One pair of brackets in the name. */
struct brackets {
  bool is_section;
  int64_t step; /* 0 if it is not written as a number */
};

/* The brackets at the end of the name, the last first. */
struct written {
  size_t count;
  struct brackets items[FERRY_OMP_MAX_RANK];
};

static struct written read_brackets(const char *name) {
  struct written written = {0};
  int depth = 0, colons = 0;
  const char *last_colon = NULL;
  for (const char *at = name + strlen(name); at-- > name && written.count < FERRY_OMP_MAX_RANK;) {
    if (!depth && *at != ']')
      break;
    depth += (*at == ']' || *at == ')') - (*at == '[' || *at == '(');
    if (*at == ':' && depth == 1 && !colons++)
      last_colon = at;
    if (depth)
      continue;
    struct brackets *brackets = &written.items[written.count++];
    brackets->is_section = colons > 0;
    brackets->step = 1;
    if (colons == 2 && last_colon[1] != ']') {
      char *end;
      int64_t step = strtoll(last_colon + 1, &end, 0);
      brackets->step = *end == ']' ? step : 0;
    }
    colons = 0;
  }
  return written;
}

static ferry_status fail_unclear(const struct ferry_omp_section *section) {
  struct ferry_omp_text name = ferry_omp_variable_text(section->first.name);
  return ferry_fail(FERRY_UNSUPPORTED,
                    "this program does not say exactly which elements the section '%s' has; "
                    "compile it again with ferry cc",
                    name.text[0] ? name.text : "with gaps");
}

/* The item's size is its number of records, if the last section's length is a constant. Otherwise
 * it is that section's bytes. */
static size_t rank_of(const struct record *records, int64_t size) {
  size_t rank = 1;
  for (; rank <= FERRY_OMP_MAX_RANK; rank++) {
    struct record last = records[rank];
    bool fits = size == (int64_t)rank + 1 || size == records[rank - 1].count * last.stride_bytes;
    if (last.offset == 0 && last.count == 1 && fits)
      break;
  }
  return rank;
}

/* A struct's item spans its listed members, so it starts where its only member does. */
static bool is_only_member(const struct ferry_omp_clauses *clauses, int32_t index) {
  uint64_t parent = clauses->types[index] & MAP_MEMBER_OF;
  bool has_next =
      index + 1 < clauses->count && (clauses->types[index + 1] & MAP_MEMBER_OF) == parent;
  return !has_next && !(clauses->types[index - 1] & MAP_MEMBER_OF);
}

ferry_status ferry_omp_read_stock_section(const struct ferry_omp_clauses *clauses, int32_t index,
                                          struct ferry_omp_section *section) {
  struct ferry_omp_item *first = &section->first;
  struct written written = read_brackets(ferry_omp_variable_text(first->name).text);
  section->rank = 0;
  /* Clang calls a section contiguous unless constants prove that it has gaps. The name of such an
   * item shows a variable step, but it ends before any inner dimension. */
  if (!(clauses->types[index] & MAP_STRIDED))
    return written.count && written.items[0].step != 1 ? fail_unclear(section) : NULL;

  const struct record *records = (const struct record *)first->begin;
  size_t rank = section->rank = rank_of(records, (int64_t)first->size);
  if (rank > FERRY_OMP_MAX_RANK)
    return ferry_omp_fail_rank(section);
  if (written.count != rank)
    return fail_unclear(section);
  first->size = records[rank].stride_bytes;
  first->begin = first->base;
  for (size_t i = 0; i < rank; i++) {
    section->dimensions[i] =
        (struct ferry_omp_dimension){records[i].count, records[i].stride_bytes};
    struct brackets brackets = written.items[rank - 1 - i];
    bool is_innermost = i == rank - 1;
    if (!brackets.is_section || (records[i].offset && !is_innermost && !brackets.step))
      return fail_unclear(section);
    /* A stride is the step times the size of a row. */
    if (is_innermost)
      first->begin += records[i].offset * first->size;
    else if (records[i].offset)
      first->begin += records[i].offset * (records[i].stride_bytes / brackets.step);
  }
  if (first->type & MAP_MEMBER_OF) {
    first->begin = (uintptr_t)clauses->begins[index - 1];
    return is_only_member(clauses, index) ? NULL : fail_unclear(section);
  }
  return NULL;
}
