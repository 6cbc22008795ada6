/* Assignment, allocation, and the copies around a call that needs contiguous memory. */
#include "openmp/fortran/descriptor.h"

#include <stdlib.h>
#include <string.h>

enum { STAT_NOT_ALLOCATED = 11, STAT_ALLOCATED = 12 };

/* Components may need allocating or finalising, which only flang's table for the type tells. */
static void require_plain_elements(const struct descriptor *array) {
  if (array->type == TYPE_DERIVED)
    __ferry_omp_stop("ferry: error: on a device, a whole array of a derived type, or a value with "
                     "allocatable components, cannot be assigned; assign its parts\n");
}

/* Pads a shorter string with blanks. */
static void copy_elements(const struct descriptor *to, const struct descriptor *from) {
  size_t size = to->element_size < from->element_size ? to->element_size : from->element_size;
  for (int64_t i = 0, count = count_of(to); i < count; i++) {
    char *element = element_at(to, i);
    memmove(element, element_at(from, i), size);
    memset(element + size, ' ', to->element_size - size);
  }
}

struct span {
  const char *low, *high;
};

static struct span span_of(const struct descriptor *array) {
  struct span span = {array->base, array->base + array->element_size};
  for (int i = 0; i < array->rank; i++) {
    int64_t reach = (array->dimensions[i].extent - 1) * array->dimensions[i].stride_bytes;
    *(reach < 0 ? &span.low : &span.high) += reach;
  }
  return span;
}

/* Room for a descriptor of any rank. */
union any_descriptor {
  struct descriptor descriptor;
  char bytes[sizeof(struct descriptor) + MAX_RANK * sizeof(struct dimension)];
};

static void make_copy(struct descriptor *copy, const struct descriptor *array) {
  *copy = *array;
  for (int i = 0; i < array->rank; i++)
    copy->dimensions[i] = array->dimensions[i];
  copy->extra &= ~HAS_ADDENDUM;
  allocate_array(copy);
  copy_elements(copy, array);
}

static bool needs_new_memory(const struct descriptor *to, const struct descriptor *from,
                             bool keeps_length) {
  if (to->attribute != ALLOCATABLE)
    return false;
  bool differs = !to->base || (!keeps_length && to->element_size != from->element_size);
  for (int i = 0; i < from->rank; i++)
    differs |= to->dimensions[i].extent != from->dimensions[i].extent;
  return differs;
}

static void assign(struct descriptor *to, const struct descriptor *from, bool keeps_length) {
  require_plain_elements(to);
  if (needs_new_memory(to, from, keeps_length)) {
    char *old = to->base;
    to->element_size = keeps_length ? to->element_size : from->element_size;
    for (int i = 0; i < from->rank; i++)
      to->dimensions[i] = from->dimensions[i];
    allocate_array(to);
    copy_elements(to, from);
    free(old);
    return;
  }
  if (from->rank && count_of(to) != count_of(from))
    __ferry_omp_stop("ferry: error: the two sides of an array assignment differ in size\n");
  struct span target = span_of(to), source = span_of(from);
  if (!count_of(to) || target.high <= source.low || source.high <= target.low) {
    copy_elements(to, from);
    return;
  }
  union any_descriptor copy;
  make_copy(&copy.descriptor, from);
  copy_elements(to, &copy.descriptor);
  free(copy.descriptor.base);
}

void FORTRAN(Assign)(struct descriptor *to, const struct descriptor *from, SOURCE) {
  assign(to, from, false);
}

void FORTRAN(AssignTemporary)(struct descriptor *to, const struct descriptor *from, SOURCE) {
  assign(to, from, false);
}

void FORTRAN(AssignExplicitLengthCharacter)(struct descriptor *to, const struct descriptor *from,
                                            SOURCE) {
  assign(to, from, true);
}

void FORTRAN(CopyInAssign)(struct descriptor *copy, const struct descriptor *array, SOURCE) {
  make_copy(copy, array);
}

/* `array` is null if the callee could not change it. */
void FORTRAN(CopyOutAssign)(struct descriptor *array, struct descriptor *copy, SOURCE) {
  if (array)
    copy_elements(array, copy);
  free(copy->base);
}

void FORTRAN(AllocatableSetBounds)(struct descriptor *array, int dimension, int64_t lower,
                                   int64_t upper) {
  if (!array->base)
    array->dimensions[dimension] = upper < lower ? (struct dimension){1, 0, 0}
                                                 : (struct dimension){lower, upper - lower + 1, 0};
}

int FORTRAN(AllocatableAllocate)(struct descriptor *array, int64_t *queue, bool has_stat,
                                 const struct descriptor *message, SOURCE, void *copier) {
  require_plain_elements(array);
  if (array->base && !has_stat)
    __ferry_omp_stop("ferry: error: ALLOCATE of an array that is allocated already\n");
  if (array->base)
    return STAT_ALLOCATED;
  allocate_array(array);
  return 0;
}

int FORTRAN(AllocatableDeallocate)(struct descriptor *array, bool has_stat,
                                   const struct descriptor *message, SOURCE) {
  if (!array->base && !has_stat)
    __ferry_omp_stop("ferry: error: DEALLOCATE of an array that is not allocated\n");
  if (!array->base)
    return STAT_NOT_ALLOCATED;
  free(array->base);
  array->base = NULL;
  return 0;
}

/* ASSOCIATED(pointer, target): both have the same elements in the same order, and at least one. */
bool FORTRAN(PointerIsAssociatedWith)(const struct descriptor *pointer,
                                      const struct descriptor *target) {
  if (!target)
    return pointer->base != NULL;
  if (!target->base || !target->element_size || pointer->base != target->base ||
      pointer->element_size != target->element_size || pointer->rank != target->rank)
    return false;
  for (int i = 0; i < pointer->rank; i++) {
    struct dimension own = pointer->dimensions[i], other = target->dimensions[i];
    if (!own.extent || own.extent != other.extent ||
        (own.extent != 1 && own.stride_bytes != other.stride_bytes))
      return false;
  }
  return true;
}
