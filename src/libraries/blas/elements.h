/* Matrices whose elements' type is known only at run time. */
#pragma once

#include <complex.h>
#include <cublas_v2.h>
#include <stdbool.h>

/* 0 for a type that no routine takes. */
size_t blas_type_size(cudaDataType type);
double complex blas_load(cudaDataType type, const void *array, int64_t index);
/* Rounds to the type. Integers saturate. The 8-bit floats cannot be stored. */
void blas_store(cudaDataType type, void *array, int64_t index, double complex value);

/* op(A), for a column-major A. */
struct blas_operand {
  const void *at;
  cudaDataType type;
  int64_t pitch;
  bool transposed, conjugated;
};

static inline struct blas_operand blas_operand_of(const void *at, cudaDataType type, int64_t pitch,
                                                  cublasOperation_t op) {
  return (struct blas_operand){at, type, pitch, op != CUBLAS_OP_N, op == CUBLAS_OP_C};
}

static inline int64_t blas_index(const struct blas_operand *matrix, int64_t row, int64_t column) {
  return matrix->transposed ? column + row * matrix->pitch : row + column * matrix->pitch;
}

static inline double complex blas_element(const struct blas_operand *matrix, int64_t row,
                                          int64_t column) {
  double complex value = blas_load(matrix->type, matrix->at, blas_index(matrix, row, column));
  return matrix->conjugated ? conj(value) : value;
}

/* As `*`, but a real infinity gives no NaN in the imaginary part. */
static inline double complex blas_times(double complex a, double complex b) {
  return cimag(a) == 0 && cimag(b) == 0 ? creal(a) * creal(b) : a * b;
}
