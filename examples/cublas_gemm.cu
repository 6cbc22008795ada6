// ferry nvcc examples/cublas_gemm.cu -lcublas -o gemm
#include <cstdio>
#include <cublas_v2.h>

int main() {
  const float one = 1, zero = 0;
  float matrix[] = {1, 3, 2, 4}, *a, *square; // column by column
  cublasHandle_t blas;
  if (cublasCreate(&blas) != CUBLAS_STATUS_SUCCESS)
    return 1;
  cudaMalloc(&a, sizeof matrix);
  cudaMalloc(&square, sizeof matrix);
  cublasSetMatrix(2, 2, sizeof(float), matrix, 2, a, 2);
  cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, a, 2, a, 2, &zero, square, 2);
  cublasGetMatrix(2, 2, sizeof(float), square, 2, matrix, 2);
  printf("%g %g\n%g %g\n", matrix[0], matrix[2], matrix[1], matrix[3]);
  cublasDestroy(blas);
  cudaFree(a);
  cudaFree(square);
}
