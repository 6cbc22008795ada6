# An integer that is too large for half becomes infinity, however few significant bits it has.
. "$(dirname "$0")/lib.sh"

cat >widen.c <<'END'
float widen(unsigned char byte) { return (_Float16)(byte << 20); }
END
stock "${nvidia[@]}" -O2 widen.c >stock.ll
lacks stock.ll half

# The last file's conversion meets its integer only in the link.
echo '_Float16 narrow(float value) { return value; }' >narrow.c
cat >main.c <<'END'
#ifdef __FERRY_GPU__
#include <gpuintrin.h>
#else
#define __gpu_thread_id_x() 1
#define __gpu_num_threads_x() 32
#endif
_Float16 narrow(float value);
typedef int ints __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));
typedef _Float16 halves __attribute__((vector_size(8)));
volatile unsigned char byte = 3;
volatile __bf16 brain = 1e9;

int main(void) {
  const float infinity = __builtin_inff();
  int wrong = (float)(_Float16)(byte << 20) != infinity;
  wrong |= (double)(_Float16)((unsigned long)byte << 40) != infinity;
  wrong |= (float)(_Float16)(byte * 65536.0f) != infinity;
  wrong |= (float)(_Float16)(int)brain != infinity;
  wrong |= (float)narrow(byte << 16) != infinity;
  wrong |= (float)(_Float16)(byte << 14) != 49152;
  halves narrowed = __builtin_convertvector((ints){byte, byte, byte, byte} << 16, halves);
  wrong |= __builtin_convertvector(narrowed, floats)[byte] != infinity;
  /* Only the lane tier knows how few bits these have. */
  int thread = __gpu_thread_id_x() + 1;
  wrong |= (float)(_Float16)(thread * __gpu_num_threads_x() * 4096) != infinity;
  return wrong;
}
END
for arch in sm_90 gfx90a; do
  for level in -O0 -O2; do
    FERRY_THREADS=32 FERRY_VIRTUAL_TIER=lanes holds cc --gpu=$arch $level main.c narrow.c
  done
done
holds cc -O2 -include narrow.c main.c

cat >main.cu <<'END'
#include <cuda_fp16.h>
__global__ void convert(float *values, unsigned char byte) {
  values[0] = __half2float(__int2half_rn(byte << 20));
  values[1] = __half2float(__float2half(byte * 65536.0f));
  values[2] = __low2float(__float2half2_rn(byte << 20));
}
int main() {
  float *values;
  cudaMallocManaged(&values, 3 * sizeof *values);
  convert<<<1, 1>>>(values, 3);
  return cudaDeviceSynchronize() || !isinf(values[0]) || !isinf(values[1]) || !isinf(values[2]);
}
END
holds nvcc main.cu

# The mend leaves nothing behind, and takes nothing of the program's away.
echo '_Float16 quieten(_Float16 value) { return __builtin_canonicalizef16(value); }' >quieten.c
ferry cc --gpu=sm_90 -O2 -S -emit-llvm widen.c quieten.c
lacks widen.ll 'call.*canonicalize'
has quieten.ll 'call.*canonicalize'
