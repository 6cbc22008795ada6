/* shapes flat|collapsed|outer: one stencil, with its loops written in one of three ways. It prints
 * the median of its runs in milliseconds. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RUNS = 101 };

#define STENCIL(i) (in[(i) - 1] + in[(i) + 1] + in[(i) - n] + in[(i) + n])

static void run(const char *shape, size_t n, const double *in, double *out) {
  if (strcmp(shape, "flat") == 0) {
#pragma omp target teams distribute parallel for
    for (size_t i = n; i < n * n - n; i++)
      out[i] = STENCIL(i);
  } else if (strcmp(shape, "collapsed") == 0) {
#pragma omp target teams distribute parallel for collapse(2)
    for (size_t y = 1; y < n - 1; y++)
      for (size_t x = 1; x < n - 1; x++)
        out[y * n + x] = STENCIL(y * n + x);
  } else {
#pragma omp target teams distribute parallel for
    for (size_t y = 1; y < n - 1; y++)
      for (size_t x = 1; x < n - 1; x++)
        out[y * n + x] = STENCIL(y * n + x);
  }
}

static int compare_times(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
  if (argc != 2)
    return 2;
  /* The compiler must not know the size. */
  size_t n = (size_t)argc * 500;
  double *in = calloc(2 * n * n, sizeof *in), times[RUNS];
  if (!in)
    return 1;
  double *out = in + n * n;
  for (size_t i = 0; i < n * n; i++)
    in[i] = (double)(i % 13);
#pragma omp target data map(to : in[ : n * n]) map(out[ : n * n])
  for (int i = 0; i < RUNS; i++) {
    double start = omp_get_wtime();
    run(argv[1], n, in, out);
    times[i] = (omp_get_wtime() - start) * 1e3;
  }
  size_t wrong = 0;
  for (size_t y = 1; y < n - 1; y++)
    for (size_t x = 1; x < n - 1; x++)
      wrong += out[y * n + x] != STENCIL(y * n + x);
  free(in);
  qsort(times, RUNS, sizeof *times, compare_times);
  printf("%.4f\n", times[RUNS / 2]);
  return wrong != 0;
}
