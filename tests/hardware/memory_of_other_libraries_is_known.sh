# Memory that another library got from the driver works in copies, sets and kernels, and a pitched
# copy is one call of the driver.
. "$(dirname "$0")/lib.sh"
need_backend cuda
use_standin cuda

cat >foreign.cu <<'END'
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
__global__ void add(int *rows) { rows[threadIdx.x] += 1; }
int main() {
  cudaFree(0);
  void *driver = dlopen(getenv("FERRY_CUDA_DRIVER"), RTLD_NOW);
  auto allocate = (int (*)(void *, size_t))dlsym(driver, "cuMemAlloc_v2");
  int *rows, host[40][2] = {}, sum = 0;
  if (allocate(&rows, 40 * 64))
    return 1;
  cudaPointerAttributes attributes;
  cudaPointerGetAttributes(&attributes, rows + 5);
  cudaMemset2D(rows, 64, 1, 8, 40);
  add<<<1, 2>>>(rows);
  cudaMemcpy2D(host, 8, rows, 64, 8, 40, cudaMemcpyDefault);
  for (auto &row : host)
    sum += row[0] + row[1] - 2 * 0x01010101;
  printf("%d %d %s\n", attributes.type == cudaMemoryTypeDevice, sum,
         cudaGetErrorName(cudaGetLastError()));
}
END
ferry c++ --offload-arch=sm_90 foreign.cu -o foreign
same "$(STANDIN_CALLS=calls ./foreign)" "1 2 cudaSuccess"
same "$(grep -cE 'cuMemcpy|cuMemset' calls)" 2
