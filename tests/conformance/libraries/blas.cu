// cuBLAS and cuBLASLt. The matrices hold small whole numbers, so the results are exact.
// build: -O1 -lcublas -lcublasLt
// skip: hsa ferry has no cuBLAS for AMD's GPUs
// skip: cuda-standin NVIDIA's library needs NVIDIA's driver
#include "arrays.h"

#include <cublasLt.h>
#include <cublasXt.h>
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

static void check_typed_vectors() {
  Array<half> x(std::vector<half>{3, 9, -4}), y(std::vector<half>{1, 2});
  const float two = 2;
  const cudaDataType narrow = CUDA_R_16F, wide = CUDA_R_32F;
  half result;
  BLAS(cublasAxpyEx(handle, 2, &two, wide, x, narrow, 2, y, narrow, -1, wide));
  BLAS(cublasScalEx(handle, 1, &two, wide, y, narrow, 1, wide));
  CHECK(y.read() == std::vector<half>{-14, 8});
  BLAS(cublasDotEx(handle, 2, x, narrow, 1, y, narrow, 1, &result, narrow, wide));
  CHECK(result == half(30));
  BLAS(cublasNrm2Ex(handle, 2, x, narrow, 2, &result, narrow, wide));
  CHECK(result == half(5));
  CHECK(cublasDotEx(handle, 1, x, narrow, 1, y, wide, 1, &result, narrow, wide) ==
        CUBLAS_STATUS_NOT_SUPPORTED);
  Array<cuComplex> z(std::vector<cuComplex>{{1, 2}, {3, 4}});
  cuComplex dot;
  BLAS(cublasDotcEx(handle, 1, z, CUDA_C_32F, 1, z + 1, CUDA_C_32F, 1, &dot, CUDA_C_32F,
                    CUDA_C_32F));
  CHECK(dot.x == 11 && dot.y == -2);
}

/* The lower half of `square` is never written. */
static void check_complex_triangles() {
  typedef std::vector<Complex> Complexes;
  const Complex i(0, 1);
  Array<Complex> x(Complexes{1, i}), y(Complexes{2, 3. * i}), square(4), packed(3);
  auto z = [](Complex *at) { return (cuDoubleComplex *)at; };
  const cublasFillMode_t up = CUBLAS_FILL_MODE_UPPER;
  const cuDoubleComplex unit = {1, 0}, none = {0, 0};
  auto upper_half = [&] {
    BLAS(cublasZtrttp(handle, up, 2, z(square), 2, z(packed)));
    return packed.read();
  };
  BLAS(cublasZherkx(handle, up, CUBLAS_OP_N, 2, 1, &unit, z(x), 2, z(y), 2, &none.x, z(square), 2));
  CHECK(upper_half() == Complexes{2, -3. * i, 3});
  BLAS(cublasZsyrkx(handle, up, CUBLAS_OP_T, 2, 1, &unit, z(x), 1, z(y), 1, &none, z(square), 2));
  CHECK(upper_half() == Complexes{2, 3. * i, -3});
  BLAS(cublasZsyr2(handle, up, 2, &unit, z(x), 1, z(y), 1, z(square), 2));
  CHECK(upper_half() == Complexes{6, 8. * i, -9});
  packed.write(0, &i, 1);
  BLAS(cublasZtpttr(handle, up, 2, z(packed), z(square), 2));
  CHECK(upper_half() == Complexes{i, 8. * i, -9});
}

static bool is_near(const Doubles &got, const Doubles &wanted) {
  for (size_t i = 0; i < wanted.size(); i++)
    if (!(fabs(got[i] - wanted[i]) < 1e-12))
      return false;
  return true;
}

/* The first matrix is {1 3, 2 4}, and the second, {2 4, 1 2}, is singular. */
static void check_factorisations() {
  const Doubles matrices = {1, 2, 3, 4, 2, 1, 4, 2}, inverse = {-2, 1, 1.5, -0.5};
  Array<double> a(matrices), c(8), b(Doubles{5, 11});
  Array<double *> as(std::vector<double *>{a, a + 4}), cs(std::vector<double *>{c, c + 4});
  Array<double *> bs(std::vector<double *>{b});
  Array<int> pivots(4), infos(2);
  int info = 1;
  BLAS(cublasDmatinvBatched(handle, 2, as, 2, cs, 2, infos, 2));
  CHECK(is_near(c.read(), inverse) && infos.read() == std::vector<int>{0, 2});
  BLAS(cublasDgetrfBatched(handle, 2, as, 2, pivots, infos, 2));
  CHECK(a.read() == Doubles{2, 0.5, 4, 1, 2, 0.5, 4, 0});
  CHECK(pivots.read() == std::vector<int>{2, 2, 1, 2} && infos.read() == std::vector<int>{0, 2});
  BLAS(cublasDgetrsBatched(handle, CUBLAS_OP_T, 2, 1, as, 2, pivots, bs, 2, &info, 1));
  CHECK(info == 0 && is_near(b.read(), {1, 2}));
  CHECK(cublasDgetrsBatched(handle, CUBLAS_OP_N, 2, 1, as, 1, pivots, bs, 2, &info, 1) ==
        CUBLAS_STATUS_INVALID_VALUE);
  CHECK(info < 0);

  a.write(0, matrices.data(), 8);
  BLAS(cublasDgetrfBatched(handle, 2, as, 2, nullptr, infos, 2));
  CHECK(a.read() == Doubles{1, 2, 3, -2, 2, 0.5, 4, 0});
  BLAS(cublasDgetriBatched(handle, 2, as, 2, nullptr, cs + 1, 2, infos, 1));
  Doubles inverses = c.read();
  CHECK(is_near(Doubles(inverses.begin() + 4, inverses.end()), inverse));

  /* The column {3, 4} has the length 5, and 11 / 25 of it comes closest to {1, 2}. */
  a.write(0, &matrices[2], 2), a.write(4, &matrices[2], 2);
  BLAS(cublasDgeqrfBatched(handle, 2, 1, as, 2, cs, &info, 1));
  CHECK(is_near(a.read(), {-5, 0.5}) && is_near(c.read(), {1.6}));
  BLAS(cublasDgelsBatched(handle, CUBLAS_OP_N, 2, 1, 1, as + 1, 2, bs, 2, &info, infos, 1));
  CHECK(info == 0 && infos.read()[0] == 0 && is_near(b.read(), {11. / 25}));
}

/* The matrix is {1 3, 2 4}, with a gap after each column that must stay as it is. */
static void check_host_matrices() {
  cublasXtHandle_t xt;
  int device = 0;
  BLAS(cublasXtCreate(&xt));
  BLAS(cublasXtDeviceSelect(xt, 1, &device));
  const Floats a = {1, 2, -1, 3, 4, -1};
  Floats c(6, 9);
  const cublasFillMode_t up = CUBLAS_FILL_MODE_UPPER;
  BLAS(cublasXtSgemm(xt, CUBLAS_OP_T, CUBLAS_OP_N, 2, 1, 2, &one, &a[0], 3, &a[3], 2, &one, &c[0],
                     3));
  CHECK(c == Floats{20, 34, 9, 9, 9, 9});
  BLAS(cublasXtSsyrk(xt, up, CUBLAS_OP_N, 2, 2, &one, &a[0], 3, &zero, &c[0], 3));
  CHECK(c == Floats{10, 34, 9, 14, 20, 9});
  BLAS(cublasXtStrsm(xt, CUBLAS_SIDE_RIGHT, up, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, 1, 2, &one,
                     &a[0], 3, &c[0], 3));
  CHECK(c == Floats{10, 34, 9, -4, 20, 9});
  BLAS(cublasXtDestroy(xt));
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
  check_typed_vectors();
  check_complex_triangles();
  check_factorisations();
  check_host_matrices();
  check_epilogues();
  BLAS(cublasDestroy(handle));
  return finish();
}
