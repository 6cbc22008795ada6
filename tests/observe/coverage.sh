#!/usr/bin/env bash
# --coverage counts how often device code's functions, lines and branches run, in lcov's format.
. "$(dirname "$0")/../lib.sh"

cat >clamp.cu <<'END'
template <class T> __device__ T clamp(T value) {
  if (value > 9)
    return 9;
  return value;
}
__global__ void used(int *out) {
  int value = clamp<int>(threadIdx.x) + clamp<long>(0);
  if (value < 0)
    value = -value;
  out[threadIdx.x] = value;
}
__global__ void unused(int *out) {
  if (*out)
    *out = 0;
}
int main(int argc, char **) {
  int *out;
  cudaMalloc(&out, 32 * sizeof(int));
  used<<<2, 32>>>(out);
  if (argc > 1)
    unused<<<1, 1>>>(out);
  return cudaDeviceSynchronize();
}
END
exits 0 ferry run --coverage 'clamp-%p.info' clamp.cu
same "$(<err)" ""
mv clamp-[0-9]*.info info
same "$(grep '^SF:' info)" "SF:$PWD/clamp.cu"
for record in DA:2,128 DA:3,44 DA:4,84 DA:7,64 DA:9,0 DA:10,64 DA:14,0 FN:6,_Z4usedPi FNDA:64,_Z4usedPi \
  FNDA:0,_Z6unusedPi FNF:4 FNH:3 'BRDA:2,[0-9]+,0,44' 'BRDA:2,[0-9]+,1,84' 'BRDA:8,[0-9]+,0,0' \
  'BRDA:13,[0-9]+,0,-' BRF:6 BRH:3 end_of_record; do
  has info "^$record\$"
done
lacks info '^DA:(1[6-9]|2[0-9]),'

# A whole program that ends in a call, built beforehand and optimised.
cat >leave.c <<'END'
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) static void check(int count) {
  if (count < 2)
    exit(3);
}
int main(int argc, char **argv) {
  check(argc);
  puts(argv[1]);
}
END
ferry cc --gpu -O1 -g leave.c -o leave
exits 3 env FERRY_COVERAGE=leave.info ./leave
has leave.info '^DA:5,1$'
has leave.info '^DA:9,0$'
refuses 'cannot write .*missing/info' ferry run --coverage missing/info ./leave
