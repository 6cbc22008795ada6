#include "libraries/blas/extensions.h"

#include <math.h>
#include <string.h>

/* A vector with a negative step starts at its far end. */
static int64_t place_in_vector(int64_t index, int length, int step) {
  return (step < 0 ? index - (length - 1) : index) * step;
}

/* --- Level 1, in mixed types. Sums are kept in double precision. */

ferry_status blas_axpy_ex(cudaDataType unused, int n, const void *alpha, cudaDataType alpha_type,
                          const void *x, cudaDataType x_type, int incx, void *y,
                          cudaDataType y_type, int incy) {
  (void)unused;
  double complex factor = blas_load(alpha_type, alpha, 0);
  for (int i = 0; i < n && factor != 0; i++) {
    int64_t place = place_in_vector(i, n, incy);
    double complex term = blas_times(factor, blas_load(x_type, x, place_in_vector(i, n, incx)));
    blas_store(y_type, y, place, blas_load(y_type, y, place) + term);
  }
  return NULL;
}

ferry_status blas_scal_ex(cudaDataType unused, int n, const void *alpha, cudaDataType alpha_type,
                          void *x, cudaDataType x_type, int incx) {
  (void)unused;
  double complex factor = blas_load(alpha_type, alpha, 0);
  for (int64_t i = 0; i < n; i++)
    blas_store(x_type, x, i * incx, blas_times(factor, blas_load(x_type, x, i * incx)));
  return NULL;
}

static double complex dot(bool conjugates, int n, const void *x, int incx, const void *y, int incy,
                          cudaDataType type) {
  double complex sum = 0;
  for (int i = 0; i < n; i++) {
    double complex left = blas_load(type, x, place_in_vector(i, n, incx));
    sum +=
        blas_times(conjugates ? conj(left) : left, blas_load(type, y, place_in_vector(i, n, incy)));
  }
  return sum;
}

/* A complex `kind` conjugates x. */
ferry_status blas_dot_ex(cudaDataType kind, int n, const void *x, cudaDataType x_type, int incx,
                         const void *y, cudaDataType y_type, int incy, void *result,
                         cudaDataType result_type) {
  (void)y_type;
  blas_store(result_type, result, 0, dot(kind == CUDA_C_32F, n, x, incx, y, incy, x_type));
  return NULL;
}

ferry_status blas_nrm2_ex(cudaDataType unused, int n, const void *x, cudaDataType x_type, int incx,
                          void *result, cudaDataType result_type) {
  (void)unused;
  double norm = 0;
  for (int64_t i = 0; i < n; i++)
    norm = hypot(norm, cabs(blas_load(x_type, x, i * incx)));
  blas_store(result_type, result, 0, norm);
  return NULL;
}

/* --- Triangles. */

struct rows {
  int first, end;
};

static struct rows rows_in_triangle(cublasFillMode_t uplo, int n, int column) {
  return uplo == CUBLAS_FILL_MODE_UPPER ? (struct rows){0, column + 1} : (struct rows){column, n};
}

ferry_status blas_syr2(cudaDataType type, cublasFillMode_t uplo, int n, const void *alpha,
                       const void *x, int incx, const void *y, int incy, void *a, int lda) {
  double complex factor = blas_load(type, alpha, 0);
  for (int column = 0; column < n && factor != 0; column++) {
    struct rows rows = rows_in_triangle(uplo, n, column);
    double complex of_x = factor * blas_load(type, y, place_in_vector(column, n, incy));
    double complex of_y = factor * blas_load(type, x, place_in_vector(column, n, incx));
    for (int row = rows.first; row < rows.end; row++) {
      int64_t place = row + (int64_t)column * lda;
      blas_store(type, a, place,
                 blas_load(type, a, place) +
                     of_x * blas_load(type, x, place_in_vector(row, n, incx)) +
                     of_y * blas_load(type, y, place_in_vector(row, n, incy)));
    }
  }
  return NULL;
}

static struct blas_operand operand_from(struct blas_operand matrix, int row, int column) {
  matrix.at =
      (const char *)matrix.at + blas_index(&matrix, row, column) * blas_type_size(matrix.type);
  return matrix;
}

/* Forms one triangle of a square product, a column at a time. */
static ferry_status multiply_triangle(cublasFillMode_t uplo, const struct blas_product *whole) {
  for (int column = 0; column < whole->n; column++) {
    struct rows rows = rows_in_triangle(uplo, whole->n, column);
    struct blas_operand sum = operand_from(whole->c, rows.first, column);
    FERRY_TRY(blas_multiply(&(struct blas_product){
        rows.end - rows.first, 1, whole->k, whole->alpha, whole->beta,
        operand_from(whole->a, rows.first, 0), operand_from(whole->b, 0, column), sum, .d = sum}));
  }
  return NULL;
}

ferry_status blas_syrkx(cudaDataType type, cublasFillMode_t uplo, cublasOperation_t trans, int n,
                        int k, const void *alpha, const void *a, int lda, const void *b, int ldb,
                        const void *beta, void *c, int ldc) {
  return multiply_triangle(
      uplo, &(struct blas_product){n, n, k, blas_load(type, alpha, 0), blas_load(type, beta, 0),
                                   blas_operand_of(a, type, lda, trans ? CUBLAS_OP_T : CUBLAS_OP_N),
                                   blas_operand_of(b, type, ldb, trans ? CUBLAS_OP_N : CUBLAS_OP_T),
                                   .c = blas_operand_of(c, type, ldc, CUBLAS_OP_N)});
}

ferry_status blas_herkx(cudaDataType type, cublasFillMode_t uplo, cublasOperation_t trans, int n,
                        int k, const void *alpha, const void *a, int lda, const void *b, int ldb,
                        const void *beta, void *c, int ldc) {
  cudaDataType real = type == CUDA_C_32F ? CUDA_R_32F : CUDA_R_64F;
  FERRY_TRY(multiply_triangle(
      uplo, &(struct blas_product){n, n, k, blas_load(type, alpha, 0), blas_load(real, beta, 0),
                                   blas_operand_of(a, type, lda, trans),
                                   blas_operand_of(b, type, ldb, trans ? CUBLAS_OP_N : CUBLAS_OP_C),
                                   .c = blas_operand_of(c, type, ldc, CUBLAS_OP_N)}));
  for (int64_t i = 0; i < n; i++)
    blas_store(type, c, i + i * ldc, creal(blas_load(type, c, i + i * ldc)));
  return NULL;
}

ferry_status blas_tpttr(cudaDataType type, cublasFillMode_t uplo, int n, const char *packed,
                        char *a, int lda) {
  size_t size = blas_type_size(type);
  for (int column = 0; column < n; column++) {
    struct rows rows = rows_in_triangle(uplo, n, column);
    size_t bytes = (rows.end - rows.first) * size;
    memcpy(a + (rows.first + (int64_t)column * lda) * size, packed, bytes);
    packed += bytes;
  }
  return NULL;
}

ferry_status blas_trttp(cudaDataType type, cublasFillMode_t uplo, int n, const char *a, int lda,
                        char *packed) {
  size_t size = blas_type_size(type);
  for (int column = 0; column < n; column++) {
    struct rows rows = rows_in_triangle(uplo, n, column);
    size_t bytes = (rows.end - rows.first) * size;
    memcpy(packed, a + (rows.first + (int64_t)column * lda) * size, bytes);
    packed += bytes;
  }
  return NULL;
}

/* --- Whole matrices. */

ferry_status blas_gemm_ex(cudaDataType unused, cublasOperation_t transa, cublasOperation_t transb,
                          int m, int n, int k, const void *alpha, const void *a,
                          cudaDataType a_type, int lda, const void *b, cudaDataType b_type, int ldb,
                          const void *beta, void *c, cudaDataType c_type, int ldc,
                          cublasComputeType_t compute) {
  (void)unused;
  cudaDataType scale = blas_scale_type(compute, c_type);
  struct blas_operand sum = blas_operand_of(c, c_type, ldc, CUBLAS_OP_N);
  return blas_multiply(
      &(struct blas_product){m, n, k, blas_load(scale, alpha, 0), blas_load(scale, beta, 0),
                             blas_operand_of(a, a_type, lda, transa),
                             blas_operand_of(b, b_type, ldb, transb), sum, .d = sum});
}

ferry_status blas_sgemm_ex(cudaDataType type, cublasOperation_t transa, cublasOperation_t transb,
                           int m, int n, int k, const void *alpha, const void *a,
                           cudaDataType a_type, int lda, const void *b, cudaDataType b_type,
                           int ldb, const void *beta, void *c, cudaDataType c_type, int ldc) {
  return blas_gemm_ex(type, transa, transb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,
                      c_type, ldc, CUBLAS_COMPUTE_32F);
}

ferry_status blas_hgemm(cudaDataType type, cublasOperation_t transa, cublasOperation_t transb,
                        int m, int n, int k, const void *alpha, const void *a, int lda,
                        const void *b, int ldb, const void *beta, void *c, int ldc) {
  return blas_gemm_ex(type, transa, transb, m, n, k, alpha, a, type, lda, b, type, ldb, beta, c,
                      type, ldc, CUBLAS_COMPUTE_16F);
}

/* C = alpha * op(A) + beta * op(B). A matrix whose factor is 0 need not exist. */
ferry_status blas_geam(cudaDataType type, cublasOperation_t transa, cublasOperation_t transb, int m,
                       int n, const void *alpha, const void *a, int lda, const void *beta,
                       const void *b, int ldb, void *c, int ldc) {
  const double complex factors[] = {blas_load(type, alpha, 0), blas_load(type, beta, 0)};
  const struct blas_operand terms[] = {blas_operand_of(a, type, lda, transa),
                                       blas_operand_of(b, type, ldb, transb)};
  for (int64_t column = 0; column < n; column++) {
    for (int row = 0; row < m; row++) {
      double complex sum = 0;
      for (int i = 0; i < 2; i++)
        if (factors[i] != 0)
          sum += blas_times(factors[i], blas_element(&terms[i], row, column));
      blas_store(type, c, row + column * ldc, sum);
    }
  }
  return NULL;
}

/* C = diag(x) * A, or A * diag(x). */
ferry_status blas_dgmm(cudaDataType type, cublasSideMode_t side, int m, int n, const void *a,
                       int lda, const void *x, int incx, void *c, int ldc) {
  int length = side == CUBLAS_SIDE_LEFT ? m : n;
  for (int64_t column = 0; column < n; column++) {
    for (int64_t row = 0; row < m; row++) {
      int64_t place = place_in_vector(side == CUBLAS_SIDE_LEFT ? row : column, length, incx);
      blas_store(type, c, row + column * ldc,
                 blas_times(blas_load(type, a, row + column * lda), blas_load(type, x, place)));
    }
  }
  return NULL;
}

/* Unlike Fortran's, this trmm may leave its result in a third matrix. */
ferry_status blas_trmm(cudaDataType type, cublasSideMode_t side, cublasFillMode_t uplo,
                       cublasOperation_t trans, cublasDiagType_t diag, int m, int n,
                       const void *alpha, const void *a, int lda, const char *b, int ldb, char *c,
                       int ldc) {
  size_t size = blas_type_size(type);
  bool reads = m > 0 && blas_load(type, alpha, 0) != 0;
  for (int64_t column = 0; column < n && reads && b != c; column++)
    memcpy(c + column * ldc * size, b + column * ldb * size, m * size);
  void (*trmm)(const char *, const char *, const char *, const char *, const int *, const int *,
               const void *, const void *, const int *, void *, const int *);
  FERRY_TRY(blas_fortran(type, "trmm", &trmm));
  trmm(&"LR"[side], &"LU"[uplo], &"NTC"[trans], &"NU"[diag], &m, &n, alpha, a, &lda, c, &ldc);
  return NULL;
}
