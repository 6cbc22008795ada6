/* cuBLASXt: the routines of level 3, on matrices that may be in the host's memory. */
#ifndef CUBLAS_XT_H_ /* programs test for this name */
#define CUBLAS_XT_H_

#include "cublas_v2.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cublasXtContext *cublasXtHandle_t;
typedef enum {
  CUBLASXT_PINNING_DISABLED = 0,
  CUBLASXT_PINNING_ENABLED = 1
} cublasXtPinnedMemMode_t;

cublasStatus_t cublasXtCreate(cublasXtHandle_t *handle);
cublasStatus_t cublasXtDestroy(cublasXtHandle_t handle);
cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t handle, int nbDevices, int deviceId[]);
cublasStatus_t cublasXtSetBlockDim(cublasXtHandle_t handle, int blockDim);
cublasStatus_t cublasXtGetBlockDim(cublasXtHandle_t handle, int *blockDim);
cublasStatus_t cublasXtSetPinningMemMode(cublasXtHandle_t handle, cublasXtPinnedMemMode_t mode);
cublasStatus_t cublasXtGetPinningMemMode(cublasXtHandle_t handle, cublasXtPinnedMemMode_t *mode);

/* The parameters after the handle, for each family of routines. */
#define __FERRY_XT_GEMM(T, Alpha, Beta)                                                            \
  cublasOperation_t transa, cublasOperation_t transb, size_t m, size_t n, size_t k,                \
      const T *alpha, const T *A, size_t lda, const T *B, size_t ldb, const T *beta, T *C,         \
      size_t ldc
#define __FERRY_XT_SYMM(T, Alpha, Beta)                                                            \
  cublasSideMode_t side, cublasFillMode_t uplo, size_t m, size_t n, const T *alpha, const T *A,    \
      size_t lda, const T *B, size_t ldb, const T *beta, T *C, size_t ldc
#define __FERRY_XT_SYRK(T, Alpha, Beta)                                                            \
  cublasFillMode_t uplo, cublasOperation_t trans, size_t n, size_t k, const Alpha *alpha,          \
      const T *A, size_t lda, const Beta *beta, T *C, size_t ldc
#define __FERRY_XT_SYR2K(T, Alpha, Beta)                                                           \
  cublasFillMode_t uplo, cublasOperation_t trans, size_t n, size_t k, const T *alpha, const T *A,  \
      size_t lda, const T *B, size_t ldb, const Beta *beta, T *C, size_t ldc
#define __FERRY_XT_TRSM(T, Alpha, Beta)                                                            \
  cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag,    \
      size_t m, size_t n, const T *alpha, const T *A, size_t lda, T *B, size_t ldb
#define __FERRY_XT_TRMM(T, Alpha, Beta)                                                            \
  cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag,    \
      size_t m, size_t n, const T *alpha, const T *A, size_t lda, const T *B, size_t ldb, T *C,    \
      size_t ldc

/* Each routine is apply(name, family, the types of its elements, of alpha and of beta). */
/* clang-format off */
#define __FERRY_XT_ALL(apply, X, T) \
  apply(X##gemm, GEMM, T, T, T) apply(X##symm, SYMM, T, T, T) apply(X##syrk, SYRK, T, T, T) \
  apply(X##syr2k, SYR2K, T, T, T) apply(X##syrkx, SYR2K, T, T, T) apply(X##trsm, TRSM, T, T, T) \
  apply(X##trmm, TRMM, T, T, T)
#define __FERRY_XT_COMPLEX(apply, X, T, Real) \
  __FERRY_XT_ALL(apply, X, T) apply(X##hemm, SYMM, T, T, T) apply(X##herk, SYRK, T, Real, Real) \
  apply(X##her2k, SYR2K, T, T, Real) apply(X##herkx, SYR2K, T, T, Real)
#define __FERRY_XT_ROUTINES(apply) \
  __FERRY_XT_ALL(apply, S, float) __FERRY_XT_COMPLEX(apply, C, cuComplex, float) \
  __FERRY_XT_ALL(apply, D, double) __FERRY_XT_COMPLEX(apply, Z, cuDoubleComplex, double)
/* clang-format on */

#define __FERRY_XT_DECLARE(name, family, ...)                                                      \
  cublasStatus_t cublasXt##name(cublasXtHandle_t handle, __FERRY_XT_##family(__VA_ARGS__));
__FERRY_XT_ROUTINES(__FERRY_XT_DECLARE)

#ifdef __cplusplus
}
#endif

#endif
