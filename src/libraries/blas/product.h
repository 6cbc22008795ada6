/* Matrix products in mixed types, for GemmEx and cuBLASLt. */
#pragma once

#include "libraries/blas/elements.h"
#include "support/status.h"

/* The type of the sums, from a cublasComputeType_t or, as before CUDA 11, a cudaDataType. */
cublasComputeType_t blas_compute_type(int given);
/* The type of alpha and beta in GemmEx. */
cudaDataType blas_scale_type(cublasComputeType_t compute, cudaDataType c);
/* Whether cuBLAS documents a product of these types. */
bool blas_product_exists(cublasComputeType_t compute, cudaDataType a, cudaDataType b,
                         cudaDataType c);

/* D = finish(alpha * A * B + beta * C), where D has m rows and n columns. D may be C. */
struct blas_product {
  int m, n, k;
  double complex alpha, beta;
  struct blas_operand a, b, c, d;
  /* May be null. It is called once for each element, column by column. */
  double (*finish)(void *context, int row, int column, double value);
  void *context;
};

ferry_status blas_multiply(const struct blas_product *product);

/* OpenBLAS's routine of that name, for one of its four types. */
ferry_status blas_fortran(cudaDataType type, const char *name, void *out_function);
