/* OpenBLAS has LAPACK too, which does the work. A letter is followed by its length, after all the
 * other arguments, as Fortran wants. */
#include "libraries/blas/factors.h"

#include "libraries/common/library.h"

#include <string.h>

/* LAPACK's report of a singular matrix: where its diagonal has the first zero, from 1, or else 0.
 */
static int first_zero_on_diagonal(cudaDataType type, int n, const void *a, int64_t lda) {
  for (int i = 0; i < n; i++)
    if (blas_load(type, a, i + i * lda) == 0)
      return i + 1;
  return 0;
}

/* LAPACK has no routine for this. */
static void factor_without_pivots(cudaDataType type, int n, void *a, int64_t lda) {
  for (int step = 0; step < n; step++) {
    double complex pivot = blas_load(type, a, step + step * lda);
    for (int row = step + 1; row < n && pivot != 0; row++)
      blas_store(type, a, row + step * lda, blas_load(type, a, row + step * lda) / pivot);
    for (int column = step + 1; column < n; column++) {
      double complex above = blas_load(type, a, step + column * lda);
      for (int row = step + 1; row < n; row++) {
        double complex change = blas_times(blas_load(type, a, row + step * lda), above);
        blas_store(type, a, row + column * lda, blas_load(type, a, row + column * lda) - change);
      }
    }
  }
}

ferry_status blas_getrf(cudaDataType type, int n, void *a, int lda, int *pivots, int *out_info) {
  if (pivots) {
    void (*getrf)(const int *, const int *, void *, const int *, int *, int *);
    FERRY_TRY(blas_fortran(type, "getrf", &getrf));
    getrf(&n, &n, a, &lda, pivots, out_info);
  } else {
    factor_without_pivots(type, n, a, lda);
  }
  *out_info = first_zero_on_diagonal(type, n, a, lda);
  return NULL;
}

ferry_status blas_getrs(cudaDataType type, cublasOperation_t trans, int n, int nrhs, const void *a,
                        int lda, const int *pivots, void *b, int ldb) {
  void (*getrs)(const char *, const int *, const int *, const void *, const int *, const int *,
                void *, const int *, int *, size_t);
  FERRY_TRY(blas_fortran(type, "getrs", &getrs));
  FERRY_AUTO_FREE int *rows = NULL;
  FERRY_TRY(library_allocate(n, sizeof *rows, (void **)&rows));
  for (int i = 0; i < n; i++) {
    rows[i] = pivots ? pivots[i] : i + 1;
    if (rows[i] < 1 || rows[i] > n)
      return ferry_fail(FERRY_INVALID, "pivot %d is %d, but the rows are 1 to %d", i, rows[i], n);
  }
  int info;
  getrs(&"NTC"[trans], &n, &nrhs, a, &lda, rows, b, &ldb, &info, 1);
  return NULL;
}

ferry_status blas_getri(cudaDataType type, int n, const void *a, int lda, const int *pivots,
                        void *c, int ldc, int *out_info) {
  *out_info = first_zero_on_diagonal(type, n, a, lda);
  for (int64_t column = 0; column < n; column++)
    for (int row = 0; row < n; row++)
      blas_store(type, c, row + column * ldc, row == column);
  return blas_getrs(type, CUBLAS_OP_N, n, n, a, lda, pivots, c, ldc);
}

ferry_status blas_matinv(cudaDataType type, int n, const char *a, int lda, void *c, int ldc,
                         int *out_info) {
  size_t size = blas_type_size(type);
  int pitch = FERRY_MAX(n, 1);
  FERRY_AUTO_FREE char *factors = ferry_alloc((size_t)pitch * pitch, size);
  FERRY_AUTO_FREE int *pivots = ferry_alloc(pitch, sizeof *pivots);
  for (int64_t column = 0; column < n; column++)
    memcpy(factors + column * n * size, a + column * lda * size, n * size);
  FERRY_TRY(blas_getrf(type, n, factors, pitch, pivots, out_info));
  return blas_getri(type, n, factors, pitch, pivots, c, ldc, out_info);
}

ferry_status blas_geqrf(cudaDataType type, int m, int n, void *a, int lda, void *tau) {
  void (*geqr2)(const int *, const int *, void *, const int *, void *, void *, int *);
  FERRY_TRY(blas_fortran(type, "geqr2", &geqr2));
  FERRY_AUTO_FREE void *work = NULL;
  FERRY_TRY(library_allocate(n, blas_type_size(type), &work));
  int info;
  geqr2(&m, &n, a, &lda, tau, work, &info);
  return NULL;
}

ferry_status blas_gels(cudaDataType type, cublasOperation_t trans, int m, int n, int nrhs, void *a,
                       int lda, void *c, int ldc, const int *verdict, int *out_info) {
  (void)verdict;
  void (*gels)(const char *, const int *, const int *, const int *, void *, const int *, void *,
               const int *, void *, const int *, int *, size_t);
  FERRY_TRY(blas_fortran(type, "gels", &gels));
  int room = 1 + n + FERRY_MAX(n, nrhs), info;
  FERRY_AUTO_FREE void *work = NULL;
  FERRY_TRY(library_allocate(room, blas_type_size(type), &work));
  if (n > 0)
    gels(&"NTC"[trans], &m, &n, &nrhs, a, &lda, c, &ldc, work, &room, &info, 1);
  if (out_info)
    *out_info = first_zero_on_diagonal(type, n, a, lda);
  return NULL;
}
