/* A list item of `target update`: a run of bytes, repeated along each dimension. */
#pragma once

#include "api/openmp/construct.h"

enum { FERRY_OMP_MAX_RANK = 16 };

struct ferry_omp_dimension {
  int64_t count, stride_bytes;
};

struct ferry_omp_section {
  struct ferry_omp_item first; /* the first run */
  ferry_omp_mapper *mapper;    /* may be null */
  size_t rank;
  struct ferry_omp_dimension dimensions[FERRY_OMP_MAX_RANK]; /* the outermost first */
};

/* Completes `section`, whose `first` is the item at `index` as clang itself describes it. */
ferry_status ferry_omp_read_stock_section(const struct ferry_omp_clauses *clauses, int32_t index,
                                          struct ferry_omp_section *section);

static inline ferry_status ferry_omp_fail_rank(const struct ferry_omp_section *section) {
  return ferry_fail(FERRY_UNSUPPORTED, "the section '%s' has more than %d dimensions",
                    ferry_omp_variable_text(section->first.name).text, FERRY_OMP_MAX_RANK);
}
