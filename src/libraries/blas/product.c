#include "libraries/blas/product.h"

#include "libraries/blas/call.h"

#include <stdio.h>
#include <stdlib.h>

cublasComputeType_t blas_compute_type(int given) {
  switch (given) {
  case CUDA_R_16F:
    return CUBLAS_COMPUTE_16F;
  case CUDA_R_32F:
  case CUDA_C_32F:
    return CUBLAS_COMPUTE_32F;
  case CUDA_R_64F:
  case CUDA_C_64F:
    return CUBLAS_COMPUTE_64F;
  case CUDA_R_32I:
    return CUBLAS_COMPUTE_32I;
  default:
    return given;
  }
}

cudaDataType blas_scale_type(cublasComputeType_t compute, cudaDataType c) {
  switch (compute) {
  case CUBLAS_COMPUTE_16F:
  case CUBLAS_COMPUTE_16F_PEDANTIC:
    return CUDA_R_16F;
  case CUBLAS_COMPUTE_32I:
  case CUBLAS_COMPUTE_32I_PEDANTIC:
    return CUDA_R_32I;
  case CUBLAS_COMPUTE_64F:
  case CUBLAS_COMPUTE_64F_PEDANTIC:
    return c == CUDA_C_64F ? CUDA_C_64F : CUDA_R_64F;
  default:
    return c == CUDA_C_32F ? CUDA_C_32F : CUDA_R_32F;
  }
}

bool blas_product_exists(cublasComputeType_t compute, cudaDataType a, cudaDataType b,
                         cudaDataType c) {
  static const struct {
    cudaDataType scale, operands, result;
  } products[] = {
      {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F},   {CUDA_R_32I, CUDA_R_8I, CUDA_R_32I},
      {CUDA_R_32F, CUDA_R_16F, CUDA_R_16F},   {CUDA_R_32F, CUDA_R_16F, CUDA_R_32F},
      {CUDA_R_32F, CUDA_R_16BF, CUDA_R_16BF}, {CUDA_R_32F, CUDA_R_16BF, CUDA_R_32F},
      {CUDA_R_32F, CUDA_R_8I, CUDA_R_32F},    {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
      {CUDA_C_32F, CUDA_C_8I, CUDA_C_32F},    {CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
      {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},   {CUDA_C_64F, CUDA_C_64F, CUDA_C_64F},
  };
  if (compute < CUBLAS_COMPUTE_16F || compute > CUBLAS_COMPUTE_32F_FAST_TF32 || a != b)
    return false;
  for (size_t i = 0; i < FERRY_COUNT(products); i++)
    if (products[i].scale == blas_scale_type(compute, c) && products[i].operands == a &&
        products[i].result == c)
      return true;
  return false;
}

ferry_status blas_fortran(cudaDataType type, const char *name, void *out_function) {
  static const char prefixes[] = {
      [CUDA_R_32F] = 's', [CUDA_R_64F] = 'd', [CUDA_C_32F] = 'c', [CUDA_C_64F] = 'z'};
  char symbol[16];
  snprintf(symbol, sizeof symbol, "%c%s_", prefixes[type], name);
  return library_function(&blas_openblas, symbol, out_function);
}

/* The type in which OpenBLAS forms the sums. A double holds those of 8-bit integers exactly. */
static cudaDataType working_type(const struct blas_product *product) {
  if (product->a.type == CUDA_R_8I)
    return CUDA_R_64F;
  cudaDataType type = product->d.type;
  return type == CUDA_R_64F || type == CUDA_C_32F || type == CUDA_C_64F ? type : CUDA_R_32F;
}

/* Makes `matrix` one that OpenBLAS takes. It may need a copy, which the caller frees. */
static ferry_status convert(struct blas_operand *matrix, int rows, int columns, cudaDataType type,
                            void **out_copy) {
  if (matrix->type == type && (matrix->transposed || !matrix->conjugated))
    return NULL;
  /* The copy keeps the order of the original, which is much the quicker way through both. */
  struct blas_operand stored = *matrix;
  stored.transposed = false;
  int64_t height = matrix->transposed ? columns : rows, width = matrix->transposed ? rows : columns;
  FERRY_TRY(library_allocate(height * width, blas_type_size(type), out_copy));
  for (int64_t column = 0; column < width; column++)
    for (int64_t row = 0; row < height; row++)
      blas_store(type, *out_copy, row + column * height, blas_element(&stored, row, column));
  *matrix = (struct blas_operand){*out_copy, type, height ?: 1, matrix->transposed, false};
  return NULL;
}

static const char *letter_of(const struct blas_operand *matrix) {
  if (!matrix->transposed)
    return "N";
  return matrix->conjugated ? "C" : "T";
}

/* OpenBLAS's product, where all have one type and `d` is C too. */
static ferry_status gemm(const struct blas_product *product) {
  cudaDataType type = product->d.type;
  void (*function)(const char *, const char *, const int *, const int *, const int *, const void *,
                   const void *, const int *, const void *, const int *, const void *, const void *,
                   const int *);
  FERRY_TRY(blas_fortran(type, "gemm", &function));
  double complex alpha, beta;
  blas_store(type, &alpha, 0, product->alpha);
  blas_store(type, &beta, 0, product->beta);
  int lda = product->a.pitch, ldb = product->b.pitch, ldd = product->d.pitch;
  function(letter_of(&product->a), letter_of(&product->b), &product->m, &product->n, &product->k,
           &alpha, product->a.at, &lda, product->b.at, &ldb, &beta, product->d.at, &ldd);
  return NULL;
}

/* Finishes some columns of D, from `first`, whose sums are in `panel`. */
static void finish_panel(const struct blas_product *product, const struct blas_product *panel,
                         int first) {
  for (int column = first; column < first + panel->n; column++) {
    for (int row = 0; row < product->m; row++) {
      double complex value =
          blas_times(product->alpha, blas_element(&panel->d, row, column - first));
      if (product->beta != 0)
        value += blas_times(product->beta, blas_element(&product->c, row, column));
      if (product->finish)
        value = product->finish(product->context, row, column, creal(value));
      blas_store(product->d.type, (void *)product->d.at, blas_index(&product->d, row, column),
                 value);
    }
  }
}

/* The sums go through a buffer, a few columns at a time, so that D may be of any size. */
static ferry_status multiply_by_panels(const struct blas_product *product, cudaDataType type) {
  enum { PANEL_ELEMENTS = 1 << 22, LEAST_COLUMNS = 64 };
  int width = FERRY_MIN(PANEL_ELEMENTS / product->m + LEAST_COLUMNS, product->n);
  size_t size = blas_type_size(type);
  FERRY_AUTO_FREE void *sums = NULL;
  FERRY_TRY(library_allocate((size_t)product->m * width, size, &sums));
  struct blas_product panel = {
      product->m,      .k = product->k, .alpha = 1,
      .a = product->a, .b = product->b, .d = blas_operand_of(sums, type, product->m, CUBLAS_OP_N)};
  for (int first = 0; first < product->n; first += panel.n) {
    panel.n = FERRY_MIN(width, product->n - first);
    panel.b.at = (const char *)product->b.at + blas_index(&product->b, 0, first) * size;
    FERRY_TRY(gemm(&panel));
    finish_panel(product, &panel, first);
  }
  return NULL;
}

ferry_status blas_multiply(const struct blas_product *given) {
  struct blas_product product = *given;
  if (product.m == 0 || product.n == 0)
    return NULL;
  if (product.alpha == 0)
    product.k = 0;
  cudaDataType type = working_type(&product);
  FERRY_AUTO_FREE void *a = NULL, *b = NULL;
  FERRY_TRY(convert(&product.a, product.m, product.k, type, &a));
  FERRY_TRY(convert(&product.b, product.k, product.n, type, &b));
  bool in_place = product.beta == 0 || (product.c.at == product.d.at && !product.c.transposed);
  if (in_place && product.d.type == type && !product.d.transposed && !product.finish)
    return gemm(&product);
  return multiply_by_panels(&product, type);
}
