# On an NVIDIA GPU a call goes to NVIDIA's library, here a test fixture, as the driver is.
. "$(dirname "$0")/../lib.sh"
need_backend cuda
export FERRY_DEVICE=cuda FERRY_CUDA_DRIVER=$FERRY_BUILD/tests/lib/libcuda-standin.so

cat >vendor.c <<'END'
#include <stdio.h>
static void *stream;
int cublasCreate_v2(void **handle) { return !(*handle = &stream); }
int cublasSetStream_v2(void **handle, void *given) { return !(*handle = given); }
int cublasSetPointerMode_v2(void *handle, int mode) { return mode; }
int cublasSetAtomicsMode(void *handle, int mode) { return mode; }
int cublasSetMathMode(void *handle, int mode) { return mode != 0 && !printf("math %d, ", mode); }
int cublasSgemmStridedBatched(void **handle, int transa, int transb, int m, int n, int k,
                              float *alpha, float *a, int lda, long long a_stride, float *b, int ldb,
                              long long b_stride, float *beta, float *c, int ldc, long long c_stride,
                              int batch) {
  printf("%d %d %d %d %d %g %d %lld %td %d %lld %g %td %d %lld %d\n", transa, transb, m, n, k, *alpha,
         lda, a_stride, b - a, ldb, b_stride, *beta, c - a, ldc, c_stride, batch);
  return !*handle;
}
int cublasScopy_v2(void) { return 15; }
END
cat >calls.c <<'END'
#include <cublas_v2.h>
int main(void) {
  float *a, alpha = 2, beta = 3;
  cublasHandle_t blas;
  return cudaMalloc((void **)&a, 4096) || cublasCreate(&blas) ||
         cublasSetMathMode(blas, CUBLAS_TF32_TENSOR_OP_MATH) ||
         cublasSgemmStridedBatched(blas, CUBLAS_OP_T, CUBLAS_OP_N, 2, 3, 4, &alpha, a, 5, 10, a + 100,
                                   6, 20, &beta, a + 200, 7, 30, 2) ||
         cublasScopy(blas, 1, a, 1, a + 1, 1) != CUBLAS_STATUS_NOT_SUPPORTED ||
         cublasSscal(blas, 1, &alpha, a, 1) != CUBLAS_STATUS_NOT_INITIALIZED ||
         cudaDeviceSynchronize();
}
END
"$llvm/clang" -shared -fPIC vendor.c -o libcublas.so.13
ferry cc calls.c -lcudart -lcublas -o calls
LD_LIBRARY_PATH=$PWD exits 0 ./calls
same "$(head -n 1 out)" "math 3, 1 0 2 3 4 2 5 10 100 6 20 3 200 7 30 2"
has err "cublasSscal: .*cublasSscal_v2.*needs NVIDIA's library"

need_backend hsa
FERRY_DEVICE=hsa FERRY_HSA_RUNTIME=$FERRY_BUILD/tests/lib/libhsa-standin.so \
  refuses "cublasCreate: ferry does not support this library on AMD's GPUs" ./calls
