# ROCm reports only one memory fault in a process, so nothing may run after it.
. "$(dirname "$0")/lib.sh"
need_backend hsa
use_standin hsa

cat >twice.hip <<'END'
#include <cstdio>
#include <hip/hip_runtime.h>
__global__ void store(int *at) { *at = 1; }
static void fault_on(int device) {
  hipError_t error = hipSetDevice(device);
  store<<<1, 1>>>((int *)16);
  puts(error || hipGetLastError() || hipDeviceSynchronize() ? "failed" : "passed");
  (void)hipDeviceReset();
}
int main() {
  fault_on(0);
  fault_on(0);
  fault_on(1);
}
END
ferry c++ --offload-arch=gfx90a twice.hip -o twice
STANDIN_DEVICES=2 exits 0 ./twice
same "$(xargs <out)" "failed failed failed"
has err 'memory fault at address'
has err 'start the program again'
