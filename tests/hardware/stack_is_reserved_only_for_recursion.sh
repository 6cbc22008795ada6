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

# ptxas counts only a recursive kernel's own frame, so those of its callees come from the PTX.
cat >large.cu <<'END'
__noinline__ __device__ int sum(int n) {
  volatile int values[8000];
  values[n] = n;
  return n ? sum(n - 1) * 3 + values[n] : 0;
}
__global__ void add(int *out) { *out = sum(*out); }
END
FERRY_PTXAS=$toolkit/bin/ptxas ferry c++ -O2 --offload-arch=sm_90 -shared -fPIC large.cu -o large.so
ferry inspect large.so >kernels
same "$(grep -cE ' 32[0-9]{3} bytes stack \+ dynamic stack' kernels)" 2
