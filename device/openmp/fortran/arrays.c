/* The intrinsics over whole arrays. When it optimises, flang writes most of these as loops. */
#include "openmp/fortran/descriptor.h"

#include <float.h>
#include <math.h>
#include <string.h>

static bool is_chosen(const struct descriptor *mask, int64_t place) {
  return !mask || integer_at(mask, place);
}

/* `combine` is an expression of `total` and `value`. */
#define DEFINE_FOLD(name, type, start, combine)                                                    \
  type FORTRAN(name)(const struct descriptor *array, SOURCE, int dimension,                        \
                     const struct descriptor *mask) {                                              \
    type total = start;                                                                            \
    for (int64_t i = 0, count = count_of(array); i < count; i++) {                                 \
      type value = *(const type *)element_at(array, i);                                            \
      if (is_chosen(mask, i))                                                                      \
        total = combine;                                                                           \
    }                                                                                              \
    return total;                                                                                  \
  }

static void store_location(struct descriptor *result, const struct descriptor *array, int kind,
                           int64_t place) {
  struct descriptor integer = {.element_size = kind, .type = TYPE_INTEGER_1 + __builtin_ctz(kind)};
  allocate_result(result, &integer, 1, &(int64_t){array->rank});
  for (int i = 0; i < array->rank; i++) {
    int64_t index = place < 0 ? 0 : place % array->dimensions[i].extent + 1;
    memcpy(element_at(result, i), &index, kind);
    place = place < 0 ? place : place / array->dimensions[i].extent;
  }
}

#define DEFINE_LOCATION(name, type, beats)                                                         \
  void FORTRAN(name)(struct descriptor * result, const struct descriptor *array, int kind, SOURCE, \
                     const struct descriptor *mask, bool takes_last) {                             \
    int64_t place = -1;                                                                            \
    type best = 0;                                                                                 \
    for (int64_t i = 0, count = count_of(array); i < count; i++) {                                 \
      type value = *(const type *)element_at(array, i);                                            \
      bool replaces_nan = best != best && value == value;                                          \
      if (is_chosen(mask, i) &&                                                                    \
          (place < 0 || value beats best || replaces_nan || (takes_last && value == best))) {      \
        place = i;                                                                                 \
        best = value;                                                                              \
      }                                                                                            \
    }                                                                                              \
    store_location(result, array, kind, place);                                                    \
  }

/* A vector counts as one row on the left, and as one column on the right. */
#define DEFINE_MATMUL(name, type)                                                                  \
  void FORTRAN(name)(struct descriptor * result, const struct descriptor *left,                    \
                     const struct descriptor *right, SOURCE) {                                     \
    int64_t rows = left->rank == 2 ? left->dimensions[0].extent : 1;                               \
    int64_t columns = right->rank == 2 ? right->dimensions[1].extent : 1;                          \
    int64_t inner = right->dimensions[0].extent;                                                   \
    int64_t extents[] = {left->rank == 2 ? rows : columns, columns};                               \
    allocate_result(result, left, left->rank + right->rank - 2, extents);                          \
    for (int64_t i = 0; i < rows * columns; i++) {                                                 \
      type total = 0;                                                                              \
      for (int64_t k = 0; k < inner; k++)                                                          \
        total += *(const type *)element_at(left, i % rows + k * rows) *                            \
                 *(const type *)element_at(right, k + i / rows * inner);                           \
      ((type *)result->base)[i] = total;                                                           \
    }                                                                                              \
  }

#define DEFINE_NUMERIC(kind, type, least, most)                                                    \
  DEFINE_FOLD(Sum##kind, type, 0, total + value)                                                   \
  DEFINE_FOLD(Product##kind, type, 1, total *value)                                                \
  DEFINE_FOLD(Maxval##kind, type, least, value > total ? value : total)                            \
  DEFINE_FOLD(Minval##kind, type, most, value < total ? value : total)                             \
  DEFINE_LOCATION(Maxloc##kind, type, >)                                                           \
  DEFINE_LOCATION(Minloc##kind, type, <)                                                           \
  DEFINE_MATMUL(Matmul##kind##kind, type)                                                          \
  type FORTRAN(DotProduct##kind)(const struct descriptor *left, const struct descriptor *right,    \
                                 SOURCE) {                                                         \
    type total = 0;                                                                                \
    for (int64_t i = 0; i < left->dimensions[0].extent; i++)                                       \
      total += *(const type *)element_at(left, i) * *(const type *)element_at(right, i);           \
    return total;                                                                                  \
  }

DEFINE_NUMERIC(Integer4, int32_t, INT32_MIN, INT32_MAX)
DEFINE_NUMERIC(Integer8, int64_t, INT64_MIN, INT64_MAX)
DEFINE_NUMERIC(Real4, float, -FLT_MAX, FLT_MAX)
DEFINE_NUMERIC(Real8, double, -DBL_MAX, DBL_MAX)

#define DEFINE_NORM(name, type)                                                                    \
  type FORTRAN(name)(const struct descriptor *array, SOURCE, int dimension) {                      \
    double norm = 0;                                                                               \
    for (int64_t i = 0, count = count_of(array); i < count; i++)                                   \
      norm = hypot(norm, *(const type *)element_at(array, i));                                     \
    return (type)norm;                                                                             \
  }

DEFINE_NORM(Norm2_4, float)
DEFINE_NORM(Norm2_8, double)

int64_t FORTRAN(Count)(const struct descriptor *array, SOURCE, int dimension) {
  int64_t total = 0;
  for (int64_t i = 0, count = count_of(array); i < count; i++)
    total += integer_at(array, i) != 0;
  return total;
}

bool FORTRAN(Any)(const struct descriptor *array, SOURCE, int dimension) {
  return FORTRAN(Count)(array, file, line, dimension) > 0;
}

bool FORTRAN(All)(const struct descriptor *array, SOURCE, int dimension) {
  return FORTRAN(Count)(array, file, line, dimension) == count_of(array);
}

void FORTRAN(Transpose)(struct descriptor *result, const struct descriptor *matrix, SOURCE) {
  int64_t rows = matrix->dimensions[0].extent, columns = matrix->dimensions[1].extent;
  allocate_result(result, matrix, 2, (int64_t[]){columns, rows});
  for (int64_t i = 0; i < rows * columns; i++)
    memcpy(element_at(result, i), element_at(matrix, i / columns + i % columns * rows),
           matrix->element_size);
}
