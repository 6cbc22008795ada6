// cuBLAS and cuBLASLt. The matrices hold small whole numbers, so the results are exact.
// build: -O1 -lcublas -lcublasLt
// skip: hsa ferry has no cuBLAS for AMD's GPUs
// skip: cuda-standin NVIDIA's library needs NVIDIA's driver
#include "arrays.h"

#include <cublasLt.h>
#include <cublas_v2.h>
#include <string.h>

#define BLAS(...) CHECK((__VA_ARGS__) == CUBLAS_STATUS_SUCCESS)
typedef std::vector<float> Floats;
typedef std::vector<double> Doubles;

static cublasHandle_t handle;
static const float one = 1, zero = 0;

static void check_vectors() {
  Array<float> x(Floats{3, -4, 1, 12}), y(2), on_device(1);
  BLAS(cublasScopy(handle, 2, x, 2, y, 1));
  float two = 2, result;
  BLAS(cublasSaxpy(handle, 2, &two, x, 1, y, -1));
  two = 0; /* the call has read it */
  CHECK(y.read() == Floats{-5, 7});
  int index;
  BLAS(cublasIsamax(handle, 3, x, 1, &index));
  BLAS(cublasSnrm2(handle, 2, x, 1, &result));
  CHECK(index == 2 && result == 5);
  BLAS(cublasSasum(handle, 4, x, -1, &result));
  CHECK(result == 0);
  BLAS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  BLAS(cublasSdot(handle, 2, x, 1, y, 1, on_device));
  BLAS(cublasSscal(handle, 2, on_device, y, 1));
  BLAS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST));
  float spread[3] = {0};
  BLAS(cublasGetVector(2, sizeof(float), y, 1, spread, 2));
  CHECK(spread[0] == 215 && spread[1] == 0 && spread[2] == -301);

  Array<cuComplex> z(std::vector<cuComplex>{{1, 2}, {3, 4}});
  cuComplex dot;
  BLAS(cublasCdotc(handle, 1, z, 1, z + 1, 1, &dot));
  CHECK(dot.x == 11 && dot.y == -2);
}

/* The matrix is {1 2 3, 0 4 5, 0 0 6}. What a routine must not read is never written. */
static void check_shapes() {
  const double columns[] = {1, 2, 4, 3, 5, 6}, two = 2, none = 0;
  Array<double> upper(9), band(6), packed(Doubles(columns, columns + 6));
  upper.write(0, columns, 1), upper.write(3, columns + 1, 2), upper.write(6, columns + 3, 3);
  band.write(1, columns, 3), band.write(4, columns + 4, 2);
  Array<double> x(Doubles{1, 1, 1}), y(3), square(Doubles{1, 0, 0, 0, 1, 0, 0, 0, 1});
  const cublasFillMode_t up = CUBLAS_FILL_MODE_UPPER;
  BLAS(cublasDsymv(handle, up, 3, &two, upper, 3, x, 1, &none, y, 1));
  CHECK(y.read() == Doubles{12, 22, 28});
  BLAS(cublasDgbmv(handle, CUBLAS_OP_T, 3, 3, 0, 1, &two, band, 2, x, 1, &none, y, 1));
  CHECK(y.read() == Doubles{2, 12, 22});
  BLAS(cublasDtpmv(handle, up, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, 3, packed, x, 1));
  BLAS(cublasDtbsv(handle, up, CUBLAS_OP_N, CUBLAS_DIAG_UNIT, 3, 1, band, 2, x, 1));
  CHECK(x.read() == Doubles{48, -21, 6});
  Array<double> product(9);
  BLAS(cublasDtrmm(handle, CUBLAS_SIDE_LEFT, up, CUBLAS_OP_T, CUBLAS_DIAG_UNIT, 3, 3, &two, upper,
                   3, square, 3, product, 3));
  CHECK(product.read() == Doubles{2, 4, 6, 0, 2, 10, 0, 0, 2});
  BLAS(cublasDgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, 3, 3, &two, product, 3, &none, nullptr, 3,
                   square, 3));
  BLAS(cublasDdgmm(handle, CUBLAS_SIDE_RIGHT, 3, 3, square, 3, y, 1, product, 3));
  CHECK(product.read() == Doubles{8, 0, 0, 96, 48, 0, 264, 440, 88});
}

/* A is m by k and stored transposed, and B is k by n. There are two of each. */
enum { M = 8, N = 4, K = 16 };
static int a_at(int i) { return i * 7 % 5 - 2; }
static int b_at(int i) { return i * 3 % 7 - 3; }

template <class T> std::vector<T> filled(int count, int (*at)(int)) {
  std::vector<T> values;
  for (int i = 0; i < count; i++)
    values.push_back(T(at(i)));
  return values;
}

static int product_at(int i) {
  int problem = i / (M * N), row = i % M, column = i / M % N, sum = 0;
  for (int k = 0; k < K; k++)
    sum += a_at((problem * M + row) * K + k) * b_at((problem * N + column) * K + k);
  return sum;
}

template <class In, class Out, class Scale>
void check_mixed_product(cudaDataType in, cudaDataType out, cublasComputeType_t sums) {
  Array<In> a(filled<In>(2 * M * K, a_at)), b(filled<In>(2 * K * N, b_at));
  Array<Out> c(2 * M * N);
  Scale alpha = 1, beta = 0;
  BLAS(cublasGemmStridedBatchedEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, &alpha, a, in, K,
                                  M * K, b, in, K, K * N, &beta, c, out, M, M * N, 2, sums,
                                  CUBLAS_GEMM_DEFAULT));
  CHECK(c.read() == filled<Out>(2 * M * N, product_at));
}

static void check_products() {
  check_mixed_product<half, half, half>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F);
  check_mixed_product<nv_bfloat16, float, float>(CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  check_mixed_product<signed char, int, int>(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);

  Array<float> a(filled<float>(2 * M * K, a_at)), b(filled<float>(2 * K * N, b_at)), c(2 * M * N);
  Array<float *> pointers(std::vector<float *>{a + M * K, a, b + K * N, b, c + M * N, c});
  auto multiply = [&](const float *beta) {
    BLAS(cublasSgemmBatched(handle, CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, &one, pointers, K,
                            pointers + 2, K, beta, pointers + 4, M, 2));
  };
  multiply(&zero);
  capture_and_launch_twice([&](cudaStream_t stream) {
    BLAS(cublasSetStream(handle, stream));
    multiply(&one);
  });
  BLAS(cublasSetStream(handle, nullptr));
  CHECK(c.read() == filled<float>(2 * M * N, [](int i) { return 3 * product_at(i); }));

  auto status = [&](cublasHandle_t with, int m, int lda) {
    return cublasSgemm(with, CUBLAS_OP_T, CUBLAS_OP_N, m, N, K, &one, a, lda, b, K, &one, c, M);
  };
  CHECK(status(nullptr, M, K) == CUBLAS_STATUS_NOT_INITIALIZED);
  CHECK(status(handle, -1, K) == CUBLAS_STATUS_INVALID_VALUE);
  CHECK(status(handle, M, K - 1) == CUBLAS_STATUS_INVALID_VALUE);
  BLAS(status(handle, 0, K));
  CHECK(cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, &one, a, CUDA_R_32F, K, b,
                     CUDA_R_16F, K, &one, c, CUDA_R_32F, M, CUDA_R_32F,
                     CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_NOT_SUPPORTED);
}

static double gelu(double x) {
  return x * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))) / 2;
}

static void check_epilogues() {
  cublasLtHandle_t lt;
  cublasLtMatmulDesc_t operation;
  cublasLtMatrixLayoutOpaque_t a_layout, b_layout, d_layout;
  BLAS(cublasLtCreate(&lt));
  BLAS(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F));
  BLAS(cublasLtMatrixLayoutInit(&a_layout, CUDA_R_32F, K, M, K));
  BLAS(cublasLtMatrixLayoutInit(&b_layout, CUDA_R_32F, K, N, K));
  BLAS(cublasLtMatrixLayoutInit(&d_layout, CUDA_R_32F, M, N, M));
  Array<float> a(filled<float>(M * K, a_at)), b(filled<float>(K * N, b_at));
  Array<float> bias(filled<float>(M, a_at)), before(M * N), d(M * N);
  auto set = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
    BLAS(cublasLtMatmulDescSetAttribute(operation, attribute, &value, sizeof value));
  };
  Array<char> workspace(4 << 20);
  const float alpha = 0.125;
  auto multiply = [&](cublasLtEpilogue_t epilogue) {
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
    return cublasLtMatmul(lt, operation, &alpha, a, &a_layout, b, &b_layout, &zero, d, &d_layout, d,
                          &d_layout, nullptr, workspace, workspace.count, nullptr);
  };
  CHECK(multiply(CUBLASLT_EPILOGUE_DEFAULT) == CUBLAS_STATUS_INVALID_VALUE); /* A is not M by K */
  set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
  set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias.at);
  BLAS(multiply(CUBLASLT_EPILOGUE_RELU_BIAS));
  Floats relus = d.read();
  set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, before.at);
  set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, (int64_t)M);
  BLAS(multiply(CUBLASLT_EPILOGUE_GELU_AUX_BIAS));
  Floats gelus = d.read();
  cudaDeviceProp device;
  OK(cudaGetDeviceProperties(&device, 0));
  cublasStatus_t gradient = multiply(CUBLASLT_EPILOGUE_DGELU_BGRAD);
  bool is_absent = gradient == CUBLAS_STATUS_NOT_SUPPORTED && !strstr(device.name, "virtual");
  if (is_absent)
    puts("NVIDIA's library has no kernel for this gradient, so it is not checked");
  CHECK(is_absent || gradient == CUBLAS_STATUS_SUCCESS);
  Floats slopes = d.read(), inputs = before.read(), sums = bias.read();
  for (int i = 0; i < M * N; i++) {
    double x = alpha * product_at(i) + a_at(i % M);
    CHECK(inputs[i] == x && relus[i] == fmax(x, 0) && fabs(gelus[i] - gelu(x)) < 1e-3);
    CHECK(is_absent || fabs(slopes[i] - alpha * product_at(i) * (gelu(x + 1e-4) - gelu(x - 1e-4)) /
                                            2e-4) < 1e-2);
    sums[i % M] -= slopes[i];
  }
  CHECK(is_absent || (fabs(sums[0]) < 1e-4 && fabs(sums[M - 1]) < 1e-4));
  BLAS(cublasLtMatmulDescDestroy(operation));
  BLAS(cublasLtDestroy(lt));
}

int main() {
  BLAS(cublasCreate(&handle));
  check_vectors();
  check_shapes();
  check_products();
  check_epilogues();
  BLAS(cublasDestroy(handle));
  return finish();
}
