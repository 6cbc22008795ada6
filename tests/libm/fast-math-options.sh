#!/usr/bin/env bash
# nvcc's fast-math options flush and approximate floats, and leave doubles exact.
. "$(dirname "$0")/../lib.sh"

cat >options.cu <<'END'
#include <cstdio>
__global__ void show(float tiny, double small, float *copy) {
  *copy = tiny;
  printf("%g %d %g %g %.17g %.3f\n", tiny + tiny, tiny > 0, 1e-30f / tiny, small + small,
         3 / (small * 1e308 * 1e3), expf(tiny + 1));
}
int main() {
  float *copy;
  cudaMallocManaged(&copy, sizeof *copy);
  show<<<1, 1>>>(0x1p-140f, 1e-310, copy);
  cudaDeviceSynchronize();
  return *copy != 0x1p-140f;
}
END
ferry nvcc -O2 -arch=sm_80 options.cu -o exact
ferry nvcc -O2 -arch=sm_80 --use_fast_math options.cu -o fast -Xlinker --save-temps
read -r sum positive quotient doubles < <(./exact)
same "$sum $positive $quotient" "1.43493e-42 1 1.3938e+12"
exits 0 ./fast
same "$(cat out)" "0 0 inf $doubles"
has fast.sm_80.ptx 'ex2.approx.ftz.f32'
has fast.sm_80.ptx 'div.rn.f64'
lacks fast.sm_80.ptx '(div|rcp).rn.(ftz.)?f32'
