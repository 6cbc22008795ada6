# The checker sees what the libraries read and write, and a plain run refuses host memory.
. "$(dirname "$0")/../lib.sh"

cat >faults.c <<'END'
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <string.h>
int main(int count, char **words) {
  float *set, *unset, on_host[64] = {0}, one = 1;
  cudaStream_t stream;
  cublasHandle_t blas;
  curandGenerator_t generator;
  cufftHandle plan;
  cudaMalloc((void **)&set, sizeof on_host);
  cudaMalloc((void **)&unset, sizeof on_host);
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cublasCreate(&blas);
  cufftPlan1d(&plan, 32, CUFFT_C2C, 1);
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
  curandGenerateUniform(generator, set, 64);
  int failed = 0;
  if (!strcmp(words[1], "past"))
    failed = cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 4, 8, 8, &one, set, 9, set, 8, &one, set, 4);
  if (!strcmp(words[1], "unset"))
    failed = cufftExecC2C(plan, (cufftComplex *)unset, (cufftComplex *)set, CUFFT_FORWARD);
  if (!strcmp(words[1], "race"))
    failed = cublasSetStream(blas, stream) || cublasScopy(blas, 64, set, 1, unset, 1);
  if (!strcmp(words[1], "host"))
    failed = cublasSscal(blas, 64, &one, on_host, 1);
  return cudaDeviceSynchronize() || failed || cudaFree(set) || cudaFree(unset);
}
END
ferry cc -g faults.c -lcudart -lcublas -lcufft -lcurand -o faults
exits 0 ferry run --check ./faults none
lacks err 'error|warning'
refuses 'out-of-bounds' ferry run --check ./faults past
has err 'cublasSgemm'
has err 'faults.c:20'
refuses 'uninit' ferry run --check ./faults unset
has err 'cufftExecC2C'
refuses 'race' ferry run --check ./faults race
has err 'curandGenerateUniform'
refuses 'cublasSscal' ./faults host
