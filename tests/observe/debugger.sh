#!/usr/bin/env bash
# gdb stops one chosen thread in a kernel, and shows its variables and its stack.
. "$(dirname "$0")/../lib.sh"

refuses 'no program to debug' ferry debug
refuses "did you mean '--threads'" ferry debug --treads 4 program
refuses 'no gdb on the PATH' env PATH=/nonexistent "$FERRY_BUILD/bin/ferry" debug program
need gdb
[[ $(gdb -q -nx --batch -ex run /bin/true 2>&1) == *'exited normally'* ]] || skip "gdb cannot trace here"

cat >mirror.cu <<'END'
__device__ int twice(int value) {
  return 2 * value;
}
__global__ void mirror(int *out) {
  __shared__ int tile[64];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = i;
  __syncthreads();
  int other = tile[63 - threadIdx.x];
  out[i] = twice(other);
}
int main() {
  int *out;
  cudaMalloc(&out, 256 * sizeof(int));
  mirror<<<4, 64>>>(out);
  return cudaDeviceSynchronize();
}
END
for arch in sm_90 gfx90a; do
  exits 0 ferry debug --batch --offload-arch=$arch \
    -ex 'break mirror.cu:10 if blockIdx.x == 2 && threadIdx.x == 5' -ex continue \
    -ex 'print i' -ex 'print other' -ex 'print threadIdx' -ex 'print gridDim.x' \
    -ex 'print tile[1]' -ex step -ex backtrace -ex continue mirror.cu
  has out '^[$]1 = 133$'
  has out '^[$]2 = 186$'
  has out '^[$]3 = \{x = 5, y = 0, z = 0\}$'
  has out '^[$]4 = 4$'
  has out '^[$]5 = 129$'
  has out '^#0 +twice \(value=186\) at mirror.cu:2$'
  has out '^#1 .* mirror \(out=.*\) at mirror.cu:10$'
  has out 'exited normally'
done

cat >square.c <<'END'
int main(void) {
  int squares[300];
#pragma omp target teams distribute parallel for map(from : squares)
  for (int i = 0; i < 300; i++) {
    int square = i * i;
    squares[i] = square;
  }
}
END
exits 0 ferry debug --batch -ex 'break square.c:6 if i == 200' -ex continue -ex 'print square' square.c
has out '^[$]1 = 40000$'

# The other threads wait at the barrier, or have not started, and halves are numbers.
cat >waits.cu <<'END'
#include <cuda_bf16.h>
#include <cuda_fp16.h>
__global__ void waits(int *out) {
  int own = 100 + threadIdx.x;
  __half2 pair = __floats2half2_rn(1.5f, -0.25f);
  __nv_bfloat16 wide = 3.0f;
  uchar2 bytes = {65, 200};
  if (threadIdx.x < 32)
    __syncwarp();
  __syncthreads();
  out[threadIdx.x + 1] = own;
}
int main() {
  int *out;
  cudaMalloc(&out, 64 * sizeof(int));
  waits<<<1, 64>>>(out);
  return cudaDeviceSynchronize();
}
END
exits 0 ferry debug --check --batch -ex 'tbreak waits.cu:8 if threadIdx.x == 40' -ex continue -ex 'gpu threads' \
  -ex 'gpu thread 7' -ex 'print own' -ex 'print threadIdx.x' -ex 'gpu thread 50' -ex 'gpu thread' -ex 'print own' \
  -ex 'print pair' -ex 'print wide' -ex 'print bytes' -ex 'gpu thread 3 block 0' -ex continue -ex 'print own' waits.cu
has out '^  block \(0,0,0\) thread \(0,0,0\) to \(39,0,0\): waits at a barrier, at waits.cu:10$'
has out '^\* block \(0,0,0\) thread \(40,0,0\): runs, at waits.cu:8$'
has out '^[$]1 = 107$'
has out '^[$]2 = 7$'
has err 'No block \(0,0,0\) thread \(50,0,0\) is there'
has out '^[$]3 = 140$'
has out '^[$]4 = \{x = 1.5, y = -0.25\}$'
has out '^[$]5 = 3$'
has out '^[$]6 = \{x = 65, y = 200\}$'
has err 'out-of-bounds write'
has out '^[$]7 = 163$'
