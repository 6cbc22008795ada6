/* Each header in this folder shows one fault of clang 22, with a function of the header's name that
 * returns whether it got the right answer. clang-faults-are-mended.sh appends some to this file. */
#include <omp.h>
#include <stdio.h>

volatile int zero;
int global[4];

typedef struct {
  int count, *items;
} Row;
#pragma omp declare mapper(Row row) map(row, row.items[0 : row.count])

static inline int sum(const int *values, int count) {
  int total = 0;
  while (count--)
    total += values[count];
  return total;
}
