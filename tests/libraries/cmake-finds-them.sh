# find_package(CUDAToolkit) finds the libraries, another compiler can use them, and so can HIP code.
. "$(dirname "$0")/../lib.sh"
need cmake gcc

mkdir project
cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(uses C)
find_package(CUDAToolkit REQUIRED)
add_executable(uses uses.c)
target_link_libraries(uses CUDA::cudart CUDA::cublas CUDA::cublasLt_static CUDA::curand CUDA::cufft
                      CUDA::cuda_driver)
END
cat >project/uses.c <<'END'
#include <cublasLt.h>
#include <cufft.h>
#include <curand.h>
#include <stdio.h>
int main(void) {
  float *numbers, sum;
  curandGenerator_t generator;
  cublasHandle_t blas;
  cufftHandle plan;
  if (cudaMallocManaged((void **)&numbers, 1002 * sizeof(float), cudaMemAttachGlobal) ||
      curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT) ||
      curandGenerateUniform(generator, numbers, 1000) || cublasCreate(&blas) ||
      cublasSasum(blas, 1000, numbers, 1, &sum) || cufftPlan1d(&plan, 1000, CUFFT_R2C, 1) ||
      cufftExecR2C(plan, numbers, (cufftComplex *)numbers) || cudaDeviceSynchronize())
    return 1;
  printf("%.1f %.1f\n", sum / 1000, numbers[0] / sum);
}
END
exits 0 cmake -S project -B build -DCMAKE_C_COMPILER=gcc -DCUDAToolkit_ROOT="$FERRY_BUILD/lib/ferry/cuda"
exits 0 cmake --build build
same "$(build/uses)" "0.5 1.0"

# The same program with HIP's names.
sed -e 's|<cublasLt|<hipblas/hipblas|; s|<cufft|<hipfft/hipfft|; s|<curand|<hiprand/hiprand_kernel|' \
  -e 's/cuda/hip/g; s/cu\(blas\|fft\|rand\)/hip\1/g; s/CU\(FFT\|RAND\)/HIP\1/g' project/uses.c >uses.hip
ferry c++ uses.hip -lhipblas -lhiprand -lhipfft -o hip
same "$(./hip)" "0.5 1.0"
