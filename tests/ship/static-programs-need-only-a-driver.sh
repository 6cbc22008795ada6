# Programs are linked by an installed ferry, which is then taken away. The GPU's driver is the
# stand-in, a test fixture.
. "$(dirname "$0")/lib.sh"
need_backend cuda

cmake --install "$FERRY_BUILD" --prefix tree >/dev/null
cat >entry.cu <<'SOURCE'
#include <cuda.h>
#include <stdexcept>
__global__ void store(int *out) { *out = 42; }

extern "C" int run() {
  int *value, count = 0;
  decltype(&cuDeviceGetCount) get_count;
  cudaMallocManaged(&value, sizeof *value);
  store<<<1, 1>>>(value);
  cudaDeviceSynchronize();
  if (cudaGetDriverEntryPoint("cuDeviceGetCount", (void **)&get_count, 0) || get_count(&count))
    return 1;
  try {
    throw std::runtime_error("caught");
  } catch (const std::exception &) {
    return *value != 42 || count < 1;
  }
}
SOURCE
cat >opens.c <<'SOURCE'
#include <dlfcn.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++)
    if (((int (*)(void))dlsym(dlopen(argv[i], RTLD_NOW), "run"))())
      return 1;
  return system("cat /proc/$PPID/maps");
}
SOURCE
cat >openmp.c <<'SOURCE'
#include <omp.h>
int main(void) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) nowait
  for (int i = 0; i < 100; i++)
    sum += omp_is_initial_device() ? 0 : i;
#pragma omp taskwait
  return sum != 4950 || omp_get_num_devices() != 1;
}
SOURCE
static=(-static-libferry --offload-arch=sm_90)
tree/bin/ferry cc "${static[@]}" --gpu "$source_dir/examples/hello.c" -o hello
tree/bin/ferry cc "${static[@]}" -fopenmp -O2 -fuse-ld=lld -s openmp.c -o openmp
tree/bin/ferry-nvcc -static-libferry -arch=sm_90 -shared -Xcompiler -fPIC entry.cu -o first.so
cp first.so second.so
"$llvm/clang" opens.c -ldl -o opens

for file in hello openmp first.so; do
  readelf -d $file >dynamic
  has dynamic 'NEEDED.*libc\.so'
  same "$(grep NEEDED dynamic | grep -vE '\[(lib(c|m|dl|pthread)\.so|ld-linux)' || true)" ""
done

# What compiles code at run time cannot be carried, and a refused link leaves no file.
echo 'int nvrtcVersion(int *, int *); int main(void) { int n; return nvrtcVersion(&n, &n); }' >jit.c
refuses 'NVRTC needs an installed ferry' tree/bin/ferry cc -static-libferry jit.c -lnvrtc -o jit
[[ ! -e jit ]]

# While ferry is there, so are the virtual GPU and the checker.
export OMP_TARGET_OFFLOAD=mandatory
FERRY_CHECK=1 ./openmp

rm -rf tree
refuses 'needs an installed ferry' ./hello
LD_LIBRARY_PATH=$FERRY_BUILD/lib exits 0 ./hello

export FERRY_DEVICE=cuda FERRY_CUDA_DRIVER=$FERRY_BUILD/tests/lib/libcuda-standin.so
exits 0 ./hello
has out '^Hello from thread 0 of block 0$'
LD_DEBUG=libs exits 0 ./openmp
has err 'calling init: .*libcuda-standin'
lacks err 'calling init: .*lib(omp|ferry)'

# Two libraries that each carry ferry share one runtime.
exits 0 ./opens ./first.so ./second.so
same "$(grep -c 'r-xp.*libferry-runtime' out)" 1
