/* Fortran's arrays and sections with gaps. Flang passes an item only as its first address and the
 * product of its element's size and a count. So ferry's driver has the runtime work out the count
 * (driver/flang/sections.c), and where there are gaps that is a negative number which names their
 * shape. */
#pragma once

#include "api/openmp/section.h"

/* `inner` is the result for the dimensions before this one, or an element's size. `span` is the
 * last subscript less the first. Sizes and strides may be in any one unit. Stored programs call
 * this. */
int64_t __ferry_omp_add_dimension(int64_t inner, int64_t span, int64_t stride);

/* Equal runs of bytes. It lasts as long as the process. */
struct ferry_omp_gaps {
  size_t run_size, run_count, rank;
  size_t size;         /* from the lowest run to the end of the highest */
  size_t below_origin; /* how far negative strides lead down from the first element */
  /* The outermost first, with positive strides. Fortran has at most 15. */
  struct ferry_omp_dimension dimensions[FERRY_OMP_MAX_RANK];
};

/* If the item's size names a shape, gives it that shape and the range which holds all its runs. */
void ferry_omp_span_gaps(struct ferry_omp_item *item);
size_t ferry_omp_run_offset(const struct ferry_omp_gaps *gaps, size_t run);
bool ferry_omp_lies_in_gap(const struct ferry_omp_gaps *gaps, size_t offset);
