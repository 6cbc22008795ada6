/* Times the product of cliffs.cu in OpenBLAS, and prints a line as that does. */
#include <stdio.h>
#include <time.h>

enum { SIDE = 512, COUNT = SIDE * SIDE, RUNS = 20 };

/* Declared here, so that only the library needs to be installed. */
enum { ROW_MAJOR = 101, NO_TRANSPOSE = 111 };
void cblas_sgemm(int order, int transpose_a, int transpose_b, int m, int n, int k, float alpha,
                 const float *a, int lda, const float *b, int ldb, float beta, float *c, int ldc);

static float in[COUNT], out[COUNT];

static void multiply(void) {
  cblas_sgemm(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, SIDE, SIDE, SIDE, 1, in, SIDE, in, SIDE, 0,
              out, SIDE);
}

int main(void) {
  for (unsigned i = 0; i < COUNT; i++)
    in[i] = (float)(i * 2654435761u >> 29);
  multiply();
  clock_t start = clock();
  for (int i = 0; i < RUNS; i++)
    multiply();
  double ms = (double)(clock() - start) * 1e3 / CLOCKS_PER_SEC / RUNS, checksum = 0;
  for (int i = 0; i < COUNT; i++)
    checksum += out[i] * (i % 251 + 1.0);
  printf("blas %.3f %.17g\n", ms, checksum);
}
