# The PTX that ferry ships gives what its bitcode gives, on lanes and in the CUDA stand-in.
# To search further: random-kernels-run-as-ptx.sh FIRST-SEED COUNT
. "$(dirname "$0")/lib.sh"
need python3

python3 -B "$here/generate.py" "${1:-100}" "${2:-5}"
# In PTX, `f` goes round these loops in an integer register. LLVM has recursed without end on that.
cat >>kernels.c <<'KERNEL'
__gpu_kernel void float_in_two_loops(u32 *out, const u32 *in, int n) {
  BEGIN;
  for (int i = 0, end = bits(__builtin_fmin((u32)n, (int)a / 31.0)) & 7; i < end; i++) {
    f = f * 0.75f + __builtin_sqrtf(fold(wide) & 1023);
    for (int j = t; j < 5 * n; j += size + 20)
      switch ((k & 15 ? g : z) & 3) {
      case 0: a += (unsigned short)(5 % ((u32)x | 1));
      case 1: d = __builtin_fmin(d + f, y % (int)((u32)y % 9 + 1) / 3.0);
      case 3: f = f * 0.75f + __builtin_sqrtf(i % ((u32)t | 1) & 1023);
      }
  }
  END;
}
KERNEL
echo float_in_two_loops 5 1 1 >>launches.txt
# The two code generators would fuse different products.
FERRY_PTXAS=none ferry cc --gpu=sm_90 --image -O2 -ffp-contract=off -w "-I$here" kernels.c \
  -o kernels.image
ferry inspect --extract images kernels.image >/dev/null
FERRY_VIRTUAL_TIER=fibers run_kernels kernels.image <launches.txt >expected
same "$(wc -l <expected)" "$(wc -l <launches.txt)"
run_kernels images/*.ptx <launches.txt | diff expected -

need_backend cuda
FERRY_DEVICE=cuda FERRY_CUDA_DRIVER=$FERRY_BUILD/tests/lib/libcuda-standin.so \
  run_kernels kernels.image <launches.txt | diff expected -
