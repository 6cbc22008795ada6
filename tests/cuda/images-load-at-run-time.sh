# A C program loads an image by CUDA's calls and by HIP's, and uses both across a reset.
. "$(dirname "$0")/../lib.sh"

cat >kernel.c <<'END'
#include <gpuintrin.h>
__attribute__((visibility("protected"))) int total = 1;
__gpu_kernel void add(char small, long large) { total += small * large; }
END
cat >main.c <<'END'
#include <assert.h>
#include <hip/hip_runtime_api.h>
int main(void) {
  cudaLibrary_t library;
  cudaKernel_t kernel;
  assert(cudaLibraryLoadFromFile(&library, "absent", 0, 0, 0, 0, 0, 0) == cudaErrorFileNotFound);
  assert(!hipModuleLoad(&library, "kernel.image"));
  assert(cudaLibraryGetKernel(&kernel, library, "absent") == cudaErrorSymbolNotFound);
  assert(!hipModuleGetFunction(&kernel, library, "add"));
  for (int round = 0; round < 2; round++) {
    struct {
      char small;
      long large;
    } block = {2, 10};
    size_t size = sizeof block, start = 0, failed;
    void *each[] = {&block.small, &block.large};
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &block, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     HIP_LAUNCH_PARAM_END};
    assert(!cudaLaunchKernel(kernel, (dim3){1, 1, 1}, (dim3){1, 1, 1}, each, 0, 0));
    block.large = 100;
    assert(!hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, 0, extra));
    int total;
    void *from, *to = &total;
    struct cudaMemcpyAttributes order = {cudaMemcpySrcAccessOrderStream};
    assert(!hipModuleGetGlobal(&from, &size, library, "total"));
    assert(!cudaMemcpyBatchAsync(&to, &from, &size, 1, &order, &start, 1, &failed, cudaStreamPerThread));
    assert(!cudaDeviceSynchronize() && total == 221);
    assert(!cudaDeviceReset());
  }
  return hipModuleUnload(library);
}
END
ferry cc --gpu=sm_80 --image -O2 kernel.c -o kernel.image
ferry cc main.c -lcudart -o main
exits 0 ./main

# No host code registers these two variables, and the program still finds and sets them.
cat >variables.cu <<'END'
__managed__ int total = 5;
static __constant__ int step;
extern "C" __global__ void add() { total += step; }
END
cat >setter.c <<'END'
#include <assert.h>
#include <cuda_runtime.h>
int main(int argc, char **argv) {
  cudaLibrary_t library;
  cudaKernel_t kernel;
  void *total, *step;
  size_t size;
  assert(!cudaLibraryLoadFromFile(&library, argv[argc - 1], 0, 0, 0, 0, 0, 0));
  assert(!cudaLibraryGetKernel(&kernel, library, "add"));
  assert(!cudaLibraryGetGlobal(&total, &size, library, "total") && size == sizeof(int));
  assert(!cudaLibraryGetGlobal(&step, &size, library, "step"));
  struct cudaPointerAttributes memory;
  assert(!cudaPointerGetAttributes(&memory, total) && memory.type == cudaMemoryTypeManaged);
  assert(memory.hostPointer == total);
  assert(!cudaPointerGetAttributes(&memory, step) && memory.type == cudaMemoryTypeDevice);
  assert(!cudaMemcpy(step, &(int){2}, size, cudaMemcpyHostToDevice));
  assert(!cudaLaunchKernel(kernel, (dim3){1, 1, 1}, (dim3){1, 1, 1}, 0, 0, 0));
  assert(!cudaDeviceSynchronize() && *(int *)total == 7);
}
END
ferry cc setter.c -lcudart -o setter
for form in ptx fatbin; do
  ferry-nvcc -$form -arch=sm_80 variables.cu
  exits 0 ./setter variables.$form
  exits 0 ferry run --check ./setter variables.$form
done
has variables.ptx '\.attribute\(\.managed\).* total = 5'
