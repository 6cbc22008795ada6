# Work on an interop object's stream is ordered with target regions.
. "$(dirname "$0")/../hardware/lib.sh"

cat >fill.cu <<'EOF'
__global__ void add(int *values) { values[threadIdx.x] += 10; }
extern "C" int add_on(void *stream, int *values) {
  add<<<1, 64, 0, (cudaStream_t)stream>>>(values);
  return cudaGetLastError();
}
EOF
cat >main.c <<'EOF'
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef DRIVER
/* Sets what the kernel would, with the driver that ferry has opened. */
static int add_on(void *stream, int *values) {
  void *driver = dlopen(getenv("FERRY_CUDA_DRIVER"), RTLD_NOW);
  int (*fill)(int *, unsigned, size_t, void *) = dlsym(driver, "cuMemsetD32Async");
  return fill(values, 11, 64, stream);
}
#else
int add_on(void *stream, int *values);
#endif

int main(void) {
  int values[64], *pointer = values, sum = 0, result;
  omp_interop_t object = omp_interop_none;
#pragma omp target enter data map(alloc : values)
#pragma omp target nowait depend(out : values)
  for (int i = 0; i < 64; i++)
    values[i] = 1;
#pragma omp interop init(target, targetsync : object) depend(inout : values)
  const char *name = omp_get_interop_str(object, omp_ipr_fr_name, NULL);
  void *stream = omp_get_interop_ptr(object, omp_ipr_targetsync, &result);
  if (stream) {
#pragma omp target data use_device_ptr(pointer)
    result = add_on(stream, pointer);
  }
#pragma omp interop use(object) depend(inout : values)
#pragma omp target map(sum)
  for (int i = 0; i < 64; i++)
    sum += values[i];
  printf("%s %d %d %d\n", name ?: "none", result, sum,
         !!omp_get_interop_ptr(object, omp_ipr_device_context, NULL));
#pragma omp interop destroy(object)
}
EOF
ferry cc -fopenmp -O1 --offload-arch=sm_90 main.c fill.cu -o mixed
same "$(./mixed)" 'cuda 0 704 0'
same "$(ferry run --check ./mixed)" 'cuda 0 704 0'

ferry cc -fopenmp -O1 --offload-arch=sm_90,gfx90a -DDRIVER main.c -o alone
same "$(./alone)" 'none 1 64 0'
use_standin cuda
same "$(./alone)" 'cuda_driver 0 704 1'
use_standin hsa
same "$(./alone)" 'hsa 1 64 0'
