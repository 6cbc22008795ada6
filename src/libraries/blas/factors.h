/* The batched factorisations, for one matrix of a batch. Their parameters are cuBLAS's. */
#pragma once

#include "libraries/blas/product.h"

/* Without `pivots`, no rows are swapped. */
ferry_status blas_getrf(cudaDataType type, int n, void *a, int lda, int *pivots, int *out_info);
ferry_status blas_getrs(cudaDataType type, cublasOperation_t trans, int n, int nrhs, const void *a,
                        int lda, const int *pivots, void *b, int ldb);
ferry_status blas_getri(cudaDataType type, int n, const void *a, int lda, const int *pivots,
                        void *c, int ldc, int *out_info);
ferry_status blas_matinv(cudaDataType type, int n, const char *a, int lda, void *c, int ldc,
                         int *out_info);
ferry_status blas_geqrf(cudaDataType type, int m, int n, void *a, int lda, void *tau);
ferry_status blas_gels(cudaDataType type, cublasOperation_t trans, int m, int n, int nrhs, void *a,
                       int lda, void *c, int ldc, const int *verdict, int *out_info);
