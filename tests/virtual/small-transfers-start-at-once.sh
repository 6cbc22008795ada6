# A small fill or copy in an idle stream is not overtaken by later work in another stream. CUDA
# does not promise that, but a GPU behaves so, and one of Kokkos's tests relies on it.
. "$(dirname "$0")/../lib.sh"

cat >overtake.c <<'END'
#include <cuda_runtime_api.h>

int main(void) {
  cudaStream_t first, second;
  int *words, seen[2];
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaMalloc((void **)&words, sizeof seen);
  for (int turn = 1; turn < 100; turn++) {
    cudaMemcpyAsync(words, &turn, sizeof turn, cudaMemcpyHostToDevice, first);
    cudaMemsetAsync(words, turn, sizeof *words, first);
    cudaMemcpyAsync(words + 1, words, sizeof *words, cudaMemcpyDeviceToDevice, first);
    cudaMemcpyAsync(seen, words, sizeof seen, cudaMemcpyDeviceToHost, second);
    if (cudaStreamSynchronize(second) || seen[0] != turn * 0x01010101 || seen[1] != seen[0])
      return 1;
  }
  return 0;
}
END
ferry cc overtake.c -lcudart -o overtake
exits 0 ./overtake
# It is still a race.
exits 66 ferry run --check ./overtake
