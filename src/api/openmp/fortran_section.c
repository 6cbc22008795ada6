#include "api/openmp/fortran_section.h"

#include "support/alloc.h"
#include "support/table.h"

#include <stdlib.h>

/* A shape's count is -(its number << UNIT_BITS | 1). The low bits of an item's size are then the
 * size of the unit. */
enum { UNIT_BITS = 24 };

/* `count` copies of `inner`, which is a run of that many units or another shape's count. */
struct shape {
  int64_t inner, count, stride;
};

/* Equal shapes have one number, so a loop of updates adds none. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FERRY_LIST(struct shape) shapes; /* each at its number less 1 */
static struct ferry_table numbers;
static struct ferry_table gaps_by_size;

static int64_t count_for(struct shape shape) {
  pthread_mutex_lock(&lock);
  uintptr_t number = (uintptr_t)ferry_table_get(&numbers, &shape, sizeof shape);
  if (!number) {
    FERRY_PUSH(&shapes, shape);
    number = shapes.count;
    ferry_table_put(&numbers, &shape, sizeof shape, (void *)number);
  }
  pthread_mutex_unlock(&lock);
  return -(int64_t)(number << UNIT_BITS | 1);
}

int64_t __ferry_omp_add_dimension(int64_t inner, int64_t span, int64_t stride) {
  if (span < 0 || !inner)
    return 0;
  if (!span || (inner > 0 && inner == stride))
    return inner * (span + 1);
  return count_for((struct shape){inner, span + 1, stride});
}

static const struct shape *find_shape(int64_t count) {
  size_t number = (size_t)-count >> UNIT_BITS;
  bool is_known = number >= 1 && number <= shapes.count && (-count & ((1 << UNIT_BITS) - 1)) == 1;
  return is_known ? &shapes.items[number - 1] : NULL;
}

/* Null if the size is simply negative. */
static struct ferry_omp_gaps *decode(int64_t size) {
  int64_t unit = -size & ((1 << UNIT_BITS) - 1);
  if (!unit || size % unit || !find_shape(size / unit))
    return NULL;
  struct ferry_omp_gaps *gaps = ferry_alloc(1, sizeof *gaps);
  gaps->run_count = 1;
  int64_t count = size / unit;
  for (const struct shape *shape; count < 0 && (shape = find_shape(count)); count = shape->inner) {
    int64_t stride = llabs(shape->stride) * unit;
    gaps->dimensions[gaps->rank++] = (struct ferry_omp_dimension){shape->count, stride};
    gaps->run_count *= shape->count;
    gaps->size += (shape->count - 1) * stride;
    gaps->below_origin += shape->stride < 0 ? (shape->count - 1) * stride : 0;
  }
  gaps->run_size = count * unit;
  gaps->size += gaps->run_size;
  return gaps;
}

void ferry_omp_span_gaps(struct ferry_omp_item *item) {
  int64_t size = (int64_t)item->size;
  if (size >= 0 || size <= FERRY_OMP_SECTION_MARK / 2)
    return;
  pthread_mutex_lock(&lock);
  struct ferry_omp_gaps *gaps = ferry_table_get(&gaps_by_size, &size, sizeof size);
  if (!gaps && (gaps = decode(size)))
    ferry_table_put(&gaps_by_size, &size, sizeof size, gaps);
  pthread_mutex_unlock(&lock);
  if (!gaps)
    return;
  item->gaps = gaps;
  item->begin -= gaps->below_origin;
  item->size = gaps->size;
}

size_t ferry_omp_run_offset(const struct ferry_omp_gaps *gaps, size_t run) {
  size_t offset = 0;
  for (size_t i = gaps->rank; i--; run /= gaps->dimensions[i].count)
    offset += run % gaps->dimensions[i].count * gaps->dimensions[i].stride_bytes;
  return offset;
}

bool ferry_omp_lies_in_gap(const struct ferry_omp_gaps *gaps, size_t offset) {
  for (size_t i = 0; i < gaps->rank; i++) {
    size_t stride = gaps->dimensions[i].stride_bytes, last = gaps->dimensions[i].count - 1;
    offset -= stride ? FERRY_MIN(offset / stride, last) * stride : 0;
  }
  return offset >= gaps->run_size;
}
