# A launch that writes more than the CPU's caches hold may go round them. The next kernel and the
# host see all that it wrote, wherever the array starts and whether or not it is also the input.
. "$(dirname "$0")/lib.sh"

cat >streams.cu <<'END'
#include <cstdio>
enum { COUNT = (1 << 24) - 5 };
template <class T> __global__ void add(T *out, const T *in, T step) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < COUNT)
    out[i] = in[i] + step;
}
template <class T> int wrong_elements(int offset) {
  T *first, *second;
  cudaMallocManaged(&first, (COUNT + 32) * sizeof(T));
  cudaMallocManaged(&second, (COUNT + 32) * sizeof(T));
  for (int i = 0; i < COUNT + 32; i++)
    first[i] = second[i] = i;
  add<T><<<1 << 16, 256>>>(second + offset, first, 1);
  add<T><<<1 << 16, 256>>>(second + offset, second + offset, 2);
  int wrong = cudaDeviceSynchronize();
  for (int i = 0; i < COUNT + 32; i++)
    wrong += second[i] != T(i >= offset && i < offset + COUNT ? i - offset + 3 : i);
  cudaFree(first);
  cudaFree(second);
  return wrong;
}
int main() {
  for (int offset : {0, 1, 8})
    printf("%d %d ", wrong_elements<int>(offset), wrong_elements<double>(offset));
}
END
cat >loop.c <<'END'
#include <stdlib.h>
int main(int argc, char **argv) {
  int count = (1 << 24) - argc, wrong = 0, *numbers = malloc(count * sizeof *numbers);
#pragma omp target teams distribute parallel for map(from : numbers[0 : count])
  for (int i = 0; i < count; i++)
    numbers[i] = 3 * i;
  for (int i = 0; i < count; i++)
    wrong |= numbers[i] != 3 * i;
  return wrong;
}
END
ferry c++ streams.cu -o streams
ferry cc -fopenmp -O2 loop.c -o loop
for width in 4 8 16; do
  same "$(FERRY_LANES_WIDTH=$width FERRY_VIRTUAL_TIER=lanes ./streams)" '0 0 0 0 0 0 '
  FERRY_LANES_WIDTH=$width FERRY_VIRTUAL_TIER=lanes ./loop
done
