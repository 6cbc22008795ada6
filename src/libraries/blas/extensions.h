/* The routines that cuBLAS has and the Fortran BLAS lacks. Each takes the type in its row of
 * blas.def, and then as many of cuBLAS's parameters as it needs. */
#pragma once

#include "libraries/blas/product.h"

ferry_status blas_axpy_ex(cudaDataType unused, int n, const void *alpha, cudaDataType alpha_type,
                          const void *x, cudaDataType x_type, int incx, void *y,
                          cudaDataType y_type, int incy);
ferry_status blas_scal_ex(cudaDataType unused, int n, const void *alpha, cudaDataType alpha_type,
                          void *x, cudaDataType x_type, int incx);
ferry_status blas_dot_ex(cudaDataType kind, int n, const void *x, cudaDataType x_type, int incx,
                         const void *y, cudaDataType y_type, int incy, void *result,
                         cudaDataType result_type);
ferry_status blas_nrm2_ex(cudaDataType unused, int n, const void *x, cudaDataType x_type, int incx,
                          void *result, cudaDataType result_type);
ferry_status blas_syr2(cudaDataType type, cublasFillMode_t uplo, int n, const void *alpha,
                       const void *x, int incx, const void *y, int incy, void *a, int lda);
ferry_status blas_syrkx(cudaDataType type, cublasFillMode_t uplo, cublasOperation_t trans, int n,
                        int k, const void *alpha, const void *a, int lda, const void *b, int ldb,
                        const void *beta, void *c, int ldc);
ferry_status blas_herkx(cudaDataType type, cublasFillMode_t uplo, cublasOperation_t trans, int n,
                        int k, const void *alpha, const void *a, int lda, const void *b, int ldb,
                        const void *beta, void *c, int ldc);
ferry_status blas_tpttr(cudaDataType type, cublasFillMode_t uplo, int n, const char *packed,
                        char *a, int lda);
ferry_status blas_trttp(cudaDataType type, cublasFillMode_t uplo, int n, const char *a, int lda,
                        char *packed);
ferry_status blas_gemm_ex(cudaDataType unused, cublasOperation_t transa, cublasOperation_t transb,
                          int m, int n, int k, const void *alpha, const void *a,
                          cudaDataType a_type, int lda, const void *b, cudaDataType b_type, int ldb,
                          const void *beta, void *c, cudaDataType c_type, int ldc,
                          cublasComputeType_t compute);
ferry_status blas_sgemm_ex(cudaDataType type, cublasOperation_t transa, cublasOperation_t transb,
                           int m, int n, int k, const void *alpha, const void *a,
                           cudaDataType a_type, int lda, const void *b, cudaDataType b_type,
                           int ldb, const void *beta, void *c, cudaDataType c_type, int ldc);
ferry_status blas_hgemm(cudaDataType type, cublasOperation_t transa, cublasOperation_t transb,
                        int m, int n, int k, const void *alpha, const void *a, int lda,
                        const void *b, int ldb, const void *beta, void *c, int ldc);
ferry_status blas_geam(cudaDataType type, cublasOperation_t transa, cublasOperation_t transb, int m,
                       int n, const void *alpha, const void *a, int lda, const void *beta,
                       const void *b, int ldb, void *c, int ldc);
ferry_status blas_dgmm(cudaDataType type, cublasSideMode_t side, int m, int n, const void *a,
                       int lda, const void *x, int incx, void *c, int ldc);
ferry_status blas_trmm(cudaDataType type, cublasSideMode_t side, cublasFillMode_t uplo,
                       cublasOperation_t trans, cublasDiagType_t diag, int m, int n,
                       const void *alpha, const void *a, int lda, const char *b, int ldb, char *c,
                       int ldc);
