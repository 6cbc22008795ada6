/* Sorting and searching arrays of structs whose first member is their name. */
#pragma once

#include <stdlib.h>
#include <string.h>

static inline int ferry_compare_named(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static inline void ferry_sort_named(void *items, size_t count, size_t size) {
  if (count)
    qsort(items, count, size, ferry_compare_named);
}

static inline const void *ferry_find_named(const void *items, size_t count, size_t size,
                                           const char *name) {
  return count ? bsearch((const void *)&name, items, count, size, ferry_compare_named) : NULL;
}

#define FERRY_SORT_BY_NAME(items, count) ferry_sort_named(items, count, sizeof *(items))
/* Null if no item has the name. */
#define FERRY_FIND_BY_NAME(items, count, name) ferry_find_named(items, count, sizeof *(items), name)
