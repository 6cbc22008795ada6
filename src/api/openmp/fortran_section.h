/* The sections of Fortran's `target update`. Flang passes an item only as its first address and the
 * product of its element's size and a count. So ferry's driver has the runtime work out the count
 * (driver/flang_sections.c), and for a section with gaps that is a negative number which names its
 * shape. */
#pragma once

#include "api/openmp/section.h"

/* `inner` is the result for the dimensions before this one, or 1. `span` is the last subscript less
 * the first, and `stride` counts elements. Stored programs call this. */
int64_t __ferry_omp_add_dimension(int64_t inner, int64_t span, int64_t stride);

bool ferry_omp_is_fortran_section(const struct ferry_omp_item *item);
/* Completes `section`, whose `first` is such an item. */
ferry_status ferry_omp_read_fortran_section(struct ferry_omp_section *section);
