#include "api/openmp/fortran_section.h"

#include "support/alloc.h"
#include "support/table.h"

/* A shape's count is -(its number << ELEMENT_BITS | 1). The low bits of an item's size are then the
 * size of an element. */
enum { ELEMENT_BITS = 24 };

/* `count` copies of `inner`, which is a run of that many elements or another shape's count. */
struct shape {
  int64_t inner, count, stride;
};

/* Equal shapes have one number, so a loop of updates adds none. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FERRY_LIST(struct shape) shapes; /* each at its number less 1 */
static struct ferry_table numbers;

static int64_t count_for(struct shape shape) {
  pthread_mutex_lock(&lock);
  uintptr_t number = (uintptr_t)ferry_table_get(&numbers, &shape, sizeof shape);
  if (!number) {
    FERRY_PUSH(&shapes, shape);
    number = shapes.count;
    ferry_table_put(&numbers, &shape, sizeof shape, (void *)number);
  }
  pthread_mutex_unlock(&lock);
  return -(int64_t)(number << ELEMENT_BITS | 1);
}

int64_t __ferry_omp_add_dimension(int64_t inner, int64_t span, int64_t stride) {
  if (span < 0 || !inner)
    return 0;
  if (!span || inner == stride)
    return inner * (span + 1);
  return count_for((struct shape){inner, span + 1, stride});
}

bool ferry_omp_is_fortran_section(const struct ferry_omp_item *item) {
  int64_t size = (int64_t)item->size;
  return size < 0 && size > FERRY_OMP_SECTION_MARK / 2;
}

static bool find_shape(int64_t count, struct shape *out_shape) {
  size_t number = (size_t)-count >> ELEMENT_BITS;
  pthread_mutex_lock(&lock);
  bool is_known =
      number >= 1 && number <= shapes.count && (-count & ((1 << ELEMENT_BITS) - 1)) == 1;
  if (is_known)
    *out_shape = shapes.items[number - 1];
  pthread_mutex_unlock(&lock);
  return is_known;
}

ferry_status ferry_omp_read_fortran_section(struct ferry_omp_section *section) {
  int64_t size = (int64_t)section->first.size, element = -size & ((1 << ELEMENT_BITS) - 1);
  struct shape shape = {.inner = element && size % element == 0 ? size / element : -1};
  /* Fortran has at most 15 dimensions. */
  for (section->rank = 0; shape.inner < 0; section->rank++) {
    if (!find_shape(shape.inner, &shape))
      return ferry_fail(
          FERRY_INVALID,
          "the section '%s' has a negative length, or gaps between elements of 16 MiB or more",
          ferry_omp_variable_text(section->first.name).text);
    section->dimensions[section->rank] =
        (struct ferry_omp_dimension){shape.count, shape.stride * element};
  }
  section->first.size = shape.inner * element;
  return NULL;
}
