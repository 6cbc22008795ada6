/* The part of flang's runtime that kernels use. Its entry points are those of flang 22's headers in
 * flang/Runtime, and a descriptor is the CFI_cdesc_t of ISO_Fortran_binding.h. */
#pragma once

#include "openmp/state.h"

#define FORTRAN(name) _FortranA##name

enum { MAX_RANK = 15, ALLOCATABLE = 2, HAS_ADDENDUM = 1 };

enum fortran_type {
  TYPE_INTEGER_1 = 7,
  TYPE_INTEGER_8 = 10,
  TYPE_LOGICAL_2 = 13,
  TYPE_LOGICAL_8 = 15,
  TYPE_REAL_4 = 27,
  TYPE_REAL_8 = 28,
  TYPE_COMPLEX_4 = 34,
  TYPE_COMPLEX_8 = 35,
  TYPE_LOGICAL_1 = 39,
  TYPE_CHARACTER = 40,
  TYPE_DERIVED = 42,
};

struct dimension {
  int64_t lower, extent, stride_bytes;
};

struct descriptor {
  char *base;
  size_t element_size;
  int32_t version;
  uint8_t rank;
  uint8_t type;
  uint8_t attribute, extra;
  struct dimension dimensions[];
};

/* Entry points end in the source's file and line, which the fault's own report gives here. */
#define SOURCE const char *file, int line

static inline int64_t count_of(const struct descriptor *array) {
  int64_t count = 1;
  for (int i = 0; i < array->rank; i++)
    count *= array->dimensions[i].extent;
  return count;
}

/* The element at that place in Fortran's order. A scalar stands for every element. */
static inline void *element_at(const struct descriptor *array, int64_t place) {
  char *address = array->base;
  for (int i = 0; i < array->rank; i++) {
    struct dimension dimension = array->dimensions[i];
    bool is_last = i == array->rank - 1;
    address += (is_last ? place : place % dimension.extent) * dimension.stride_bytes;
    place /= is_last ? 1 : dimension.extent;
  }
  return address;
}

/* An integer or a logical of any kind. */
static inline int64_t integer_at(const struct descriptor *array, int64_t place) {
  const void *element = element_at(array, place);
  switch (array->element_size) {
  case 1:
    return *(const int8_t *)element;
  case 2:
    return *(const int16_t *)element;
  case 4:
    return *(const int32_t *)element;
  default:
    return *(const int64_t *)element;
  }
}

/* Gives contiguous memory to an array whose extents and element size are set. The compiled code
 * frees a result with `free`. */
static inline void allocate_array(struct descriptor *array) {
  int64_t size = (int64_t)array->element_size;
  for (int i = 0; i < array->rank; i++) {
    array->dimensions[i].stride_bytes = size;
    size *= array->dimensions[i].extent;
  }
  array->base = __ferry_omp_allocate(size);
}

/* Allocates a function's result, with the elements of `like`. */
static inline void allocate_result(struct descriptor *result, const struct descriptor *like,
                                   int rank, const int64_t *extents) {
  result->element_size = like->element_size;
  result->type = like->type;
  result->rank = rank;
  for (int i = 0; i < rank; i++)
    result->dimensions[i] = (struct dimension){1, extents[i], 0};
  allocate_array(result);
}
