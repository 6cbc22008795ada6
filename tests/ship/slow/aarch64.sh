# aarch64.sh [all]: runs on aarch64, through `make test-aarch64`. Emulation is slow, so only `all`
# runs the conformance suite. The rest tests what differs between the processors.
all=${1:-}
. "$(dirname "$0")/../lib.sh"
"$llvm/llvm-readelf" -h "$FERRY_BUILD/bin/ferry" >header
has header AArch64
conformance=$source_dir/tests/conformance

if [[ $all ]]; then
  mapfile -t programs < <(find "$conformance" -regex '.*\.\(c\|cpp\|cu\|hip\)' | sort)
  bash "$conformance/build.sh" programs sm_90,gfx90a "${programs[@]}"
  CONFORMANCE_TIMEOUT=3000 bash "$conformance/run.sh" programs {,check:}{sm_90,gfx90a}
fi

# The device agrees with the host on what differs from x86-64.
cat >layouts.c <<'SOURCE'
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
int main(void) {
  struct stat facts;
  int least, error;
#pragma omp target map(from : facts, least, error)
  {
    least = CHAR_MIN;
    stat("/", &facts);
    error = open("/dev/null", O_DIRECTORY) < 0 ? errno : 0;
  }
  return least != CHAR_MIN || !S_ISDIR(facts.st_mode) || error != ENOTDIR;
}
SOURCE
ferry cc -fopenmp --offload-arch=gfx90a -static-libferry layouts.c -o layouts
OMP_TARGET_OFFLOAD=mandatory ./layouts

cat >faults.cu <<'SOURCE'
#include <cstring>
#include <unistd.h>
__global__ void reverse(float *x) {
  float mine = x[threadIdx.x];
  __syncthreads();
  x[255 - threadIdx.x] = 2 * mine;
}
__global__ void race(float *x) { *x += threadIdx.x; }
__global__ void trap() { __trap(); }
extern "C" __global__ void wait(volatile int *flag, int *data) {
  while (!*flag) {}
  data[1] = data[0];
}

volatile int kept;
__attribute__((noinline)) void keep(int error) { kept = error; }

int main(int, char **argv) {
  float *x;
  cudaMallocManaged(&x, 256 * sizeof *x);
  for (int i = 0; i < 256; i++)
    x[i] = i;
  if (!strcmp(argv[1], "race"))
    race<<<1, 2>>>(x);
  else if (!strcmp(argv[1], "trap"))
    trap<<<1, 1>>>();
  else if (!strcmp(argv[1], "dropped"))
    return cudaSetDevice(99), getpid(), cudaFree(x);
  else if (!strcmp(argv[1], "passed-on"))
    return keep(cudaSetDevice(99)), cudaFree(x);
  else
    reverse<<<1, 256>>>(strcmp(argv[1], "null") ? x : nullptr);
  return cudaDeviceSynchronize() != cudaSuccess || x[0] != 510 || x[254] != 2;
}
SOURCE
ferry c++ -O2 -g --offload-arch=sm_90 faults.cu -o faults
FERRY_REMARKS=1 exits 0 ./faults reverse
has err 'reverse.* runs on lanes'
FERRY_VIRTUAL_TIER=fibers exits 0 ./faults reverse
refuses 'bad access to address 0.* in kernel reverse' ./faults null
refuses 'trap in kernel trap' ./faults trap
refuses 'data-race' ferry run --check ./faults race
has err 'faults\.cu:8'
refuses 'unread-error' ferry run --check ./faults dropped
exits 0 ferry run --check ./faults passed-on
lacks err 'unread-error'

# Under emulation no read passes another, so this can only look for the fence.
ferry inspect --extract images faults >/dev/null
"$FERRY_BUILD/lib/ferry/ferry-compiler" print-after order-reads --kernel=wait --block=64 images/*.bc >wait.ll
has wait.ll 'fence acquire'
