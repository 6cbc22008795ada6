# A reserved stack takes gigabytes on a large GPU, so only a kernel that may recurse gets one.
. "$(dirname "$0")/lib.sh"
need_backend cuda
need_toolkit bin/ptxas
use_standin cuda

cat >kernels.cu <<'END'
#include <cassert>
#include <cstdio>
__noinline__ __device__ int paths(int n) {
#ifdef RECURSIVE
  return n < 2 ? 1 : paths(n - 1) + paths(n - 2);
#else
  return n + 3;
#endif
}
__global__ void show(int n) {
  assert(n > 0);
  printf("%d %s %.1f\n", paths(n), "paths", n / 2.0);
}
int main() {
  show<<<1, 1>>>(5);
  return cudaDeviceSynchronize();
}
END
for ptxas in none "$toolkit/bin/ptxas"; do
  FERRY_PTXAS=$ptxas ferry c++ -O2 --offload-arch=sm_90 kernels.cu -o flat
  FERRY_PTXAS=$ptxas ferry c++ -O2 --offload-arch=sm_90 -DRECURSIVE kernels.cu -o deep
  same "$(STANDIN_CALLS=flat.calls ./flat)" "8 paths 2.5"
  same "$(STANDIN_CALLS=deep.calls ./deep)" "8 paths 2.5"
  lacks flat.calls cuCtxSetLimit
  has deep.calls cuCtxSetLimit
  rm ./*.calls
done
