/* A function for each row of blas.def, and the routines that the Fortran BLAS lacks. */
#include "libraries/blas/call.h"
#include "libraries/blas/product.h"

#include <string.h>

static ferry_status blas_gemm_ex(cudaDataType unused, cublasOperation_t transa,
                                 cublasOperation_t transb, int m, int n, int k, const void *alpha,
                                 const void *a, cudaDataType a_type, int lda, const void *b,
                                 cudaDataType b_type, int ldb, const void *beta, void *c,
                                 cudaDataType c_type, int ldc, cublasComputeType_t compute) {
  (void)unused;
  cudaDataType scale = blas_scale_type(compute, c_type);
  struct blas_operand sum = blas_operand_of(c, c_type, ldc, CUBLAS_OP_N);
  return blas_multiply(
      &(struct blas_product){m, n, k, blas_load(scale, alpha, 0), blas_load(scale, beta, 0),
                             blas_operand_of(a, a_type, lda, transa),
                             blas_operand_of(b, b_type, ldb, transb), sum, .d = sum});
}

static ferry_status blas_sgemm_ex(cudaDataType type, cublasOperation_t transa,
                                  cublasOperation_t transb, int m, int n, int k, const void *alpha,
                                  const void *a, cudaDataType a_type, int lda, const void *b,
                                  cudaDataType b_type, int ldb, const void *beta, void *c,
                                  cudaDataType c_type, int ldc) {
  return blas_gemm_ex(type, transa, transb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,
                      c_type, ldc, CUBLAS_COMPUTE_32F);
}

static ferry_status blas_hgemm(cudaDataType type, cublasOperation_t transa,
                               cublasOperation_t transb, int m, int n, int k, const void *alpha,
                               const void *a, int lda, const void *b, int ldb, const void *beta,
                               void *c, int ldc) {
  return blas_gemm_ex(type, transa, transb, m, n, k, alpha, a, type, lda, b, type, ldb, beta, c,
                      type, ldc, CUBLAS_COMPUTE_16F);
}

/* C = alpha * op(A) + beta * op(B). A matrix whose factor is 0 need not exist. */
static ferry_status blas_geam(cudaDataType type, cublasOperation_t transa, cublasOperation_t transb,
                              int m, int n, const void *alpha, const void *a, int lda,
                              const void *beta, const void *b, int ldb, void *c, int ldc) {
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
static ferry_status blas_dgmm(cudaDataType type, cublasSideMode_t side, int m, int n, const void *a,
                              int lda, const void *x, int incx, void *c, int ldc) {
  int64_t length = side == CUBLAS_SIDE_LEFT ? m : n, first = incx < 0 ? (1 - length) * incx : 0;
  for (int64_t column = 0; column < n; column++) {
    for (int64_t row = 0; row < m; row++) {
      int64_t place = first + (side == CUBLAS_SIDE_LEFT ? row : column) * incx;
      blas_store(type, c, row + column * ldc,
                 blas_times(blas_load(type, a, row + column * lda), blas_load(type, x, place)));
    }
  }
  return NULL;
}

/* Unlike Fortran's, this trmm may leave its result in a third matrix. */
static ferry_status blas_trmm(cudaDataType type, cublasSideMode_t side, cublasFillMode_t uplo,
                              cublasOperation_t trans, cublasDiagType_t diag, int m, int n,
                              const void *alpha, const void *a, int lda, const char *b, int ldb,
                              char *c, int ldc) {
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

/* --- What each kind of parameter in blas.def does. */

static void forward_step(struct blas_call *call, int step, int length) {
  if (step <= 0)
    call->arguments[0].value = 0; /* the count */
  blas_vector(call, step, step > 0 ? length : 0);
}

static size_t scale_size(cublasComputeType_t compute, cudaDataType c) {
  return blas_type_size(blas_scale_type(blas_compute_type(compute), c));
}

#define VALID(condition) blas_require(&call, condition, CUBLAS_STATUS_INVALID_VALUE);
#define NUMBER(value) blas_add(&call, BLAS_NUMBER, value);
#define ARRAY(T, name, use) blas_array(&call, #name, name, sizeof(T), use);
#define SUM (BLAS_READS | BLAS_WRITES | BLAS_UNLESS_BETA_IS_ZERO)
#define PRODUCT_EXISTS(compute)                                                                    \
  blas_require(&call, blas_product_exists(compute, Atype, Btype, Ctype),                           \
               CUBLAS_STATUS_NOT_SUPPORTED);

/* clang-format off */
#define DO_op_(name) blas_flag(&call, name, "NTC");
#define DO_side_(name) blas_flag(&call, name, "LR");
#define DO_fill_() blas_flag(&call, uplo, "LU"); call.upper = uplo;
#define DO_diag_() blas_flag(&call, diag, "NU"); call.unit_diagonal = diag;
#define DO_size_(name) blas_size(&call, BLAS_NUMBER, name);
#define DO_count_(name) NUMBER(name > 0 ? name : 0)
#define DO_alpha_(T) blas_factor(&call, "alpha", alpha, sizeof(T));
#define DO_beta_(T) blas_factor(&call, "beta", beta, sizeof(T));
#define DO_any_alpha_() blas_factor(&call, "alpha", alpha, scale_size(computeType, Ctype));
#define DO_any_beta_() blas_factor(&call, "beta", beta, scale_size(computeType, Ctype));
#define DO_scalar_(T, name, length) blas_scalar(&call, #name, name, length * sizeof(T), BLAS_READS);
#define DO_changed_(T, name, length, reads) \
  blas_scalar(&call, #name, name, length * sizeof(T), BLAS_WRITES | (reads ? BLAS_READS : 0));
#define DO_result_(T) \
  DO_changed_(T, result, 1, false) \
  call.result = _Generic(*result, int: BLAS_INT, float: BLAS_FLOAT, double: BLAS_DOUBLE, \
                         cuComplex: BLAS_FLOATS, cuDoubleComplex: BLAS_DOUBLES);
#define DO_in_(T, name) ARRAY(T, name, BLAS_READS)
#define DO_out_(T, name) ARRAY(T, name, BLAS_WRITES)
#define DO_update_(T, name) ARRAY(T, name, BLAS_READS | BLAS_WRITES)
#define DO_sum_(T, name) ARRAY(T, name, SUM)
#define DO_ins_(T, name) ARRAY(T, name, BLAS_POINTERS | BLAS_READS)
#define DO_updates_(T, name) ARRAY(T, name, BLAS_POINTERS | BLAS_READS | BLAS_WRITES)
#define DO_sums_(T, name) ARRAY(T, name, BLAS_POINTERS | SUM)
#define DO_step_(name, length) NUMBER(name) blas_vector(&call, name, length);
#define DO_inc_(name, length) DO_step_(name, length) VALID(name != 0)
#define DO_forward_(name, length) NUMBER(name) forward_step(&call, name, length);
#define DO_matrix_(name, rows, columns) NUMBER(name) blas_matrix(&call, name, rows, columns);
#define DO_triangle_(name, order) NUMBER(name) blas_triangle(&call, name, order);
#define DO_band_(name, ...) NUMBER(name) blas_band(&call, name, __VA_ARGS__);
#define DO_half_band_(name, order, bands) DO_band_(name, order, order, uplo ? 0 : bands, uplo ? bands : 0)
#define DO_packed_(order) blas_vector(&call, 1, order * (order + 1LL) / 2);
#define DO_type_(name) NUMBER(name) blas_last_array(&call)->element_size = blas_type_size(name);
#define DO_stride_(name) blas_add(&call, BLAS_BATCHING, name); blas_last_array(&call)->stride = name;
#define DO_batch_() blas_size(&call, BLAS_BATCHING, batchCount); call.batch = batchCount;
#define DO_compute_() NUMBER(blas_compute_type(computeType)) NUMBER(algo) PRODUCT_EXISTS(blas_compute_type(computeType))
#define DO_float_sums_() PRODUCT_EXISTS(CUBLAS_COMPUTE_32F)
#define DO_require_(condition) VALID(condition)
/* clang-format on */

#define ODD(kind, ...) DO_##kind(__VA_ARGS__) EVEN
#define EVEN(kind, ...) DO_##kind(__VA_ARGS__) ODD
#define ODD_END
#define EVEN_END
#define fortran_(name) .fortran = #name "_"
#define own_(function) .own = function

#define __FERRY_BLAS(name, suffix, type, code, run)                                                \
  cublasStatus_t cublas##name##suffix __FERRY_BLAS_PARAMETERS(run) {                               \
    static const struct blas_routine routine = {"cublas" #name #suffix, type, code};               \
    const struct ferry_origin *origin = LIBRARY_ORIGIN("cublas" #name);                            \
    struct blas_call call;                                                                         \
    blas_begin(&call, &routine, handle, origin);                                                   \
    __FERRY_BLAS_END(ODD run)                                                                      \
    return blas_submit(&call);                                                                     \
  }
#include <ferry/blas.def>
