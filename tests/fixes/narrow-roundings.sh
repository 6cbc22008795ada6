# Each conversion to a 16-bit float, and each fused multiply-add, rounds once.
. "$(dirname "$0")/lib.sh"

echo '__bf16 fuse(__bf16 a, __bf16 b, __bf16 c) { return __builtin_elementwise_fma(a, b, c); }
__bf16 convert(int value) { return value; }' >twice.c
"$llvm/clang" "${nvidia[@]}" -march=sm_70 -O2 -S twice.c -o stock.ptx
has stock.ptx 'fma\.rn\.f32'
has stock.ptx 'cvt\.rn\.f32\.s32'
lacks stock.ptx 'f64|clz'

# The last term of each input is too small for a float to hold, and decides a tie.
cat >main.c <<'END'
#include <stdio.h>
#define CHECK(from, input, to, expected)                                                           \
  {                                                                                                \
    volatile from value = (input);                                                                 \
    if ((double)(to)value != (expected))                                                           \
      wrong = printf("%s to %s gives %a\n", #input, #to, (double)(to)value);                       \
  }
#define FUSE(type, a, b, c, expected)                                                              \
  {                                                                                                \
    volatile type x = (a), y = (b), z = (c);                                                       \
    if ((double)__builtin_elementwise_fma((type)x, (type)y, (type)z) != (expected))                \
      wrong = printf("fusing %s with %s is wrong\n", #type, #c);                                   \
  }
int main(void) {
  int wrong = 0;
  CHECK(int, 0x40400000 + 1, __bf16, 0x40800000)
  CHECK(int, 0x40c00000 - 1, __bf16, 0x40800000)
  CHECK(int, -0x40400000 - 1, __bf16, -0x40800000)
  CHECK(int, -0x40c00000 + 1, __bf16, -0x40800000)
  CHECK(int, 0x40400000, __bf16, 0x40000000)
  CHECK(int, -0x7fffffff - 1, __bf16, -0x1p31)
  CHECK(int, 0, __bf16, 0)
  CHECK(int, -257, __bf16, -256)
  CHECK(unsigned, 0x80800000 + 1, __bf16, 0x81000000)
  CHECK(unsigned, ~0u, __bf16, 0x1p32)
  CHECK(long, -0x4040000000000000 - 1, __bf16, -0x1.02p62)
  CHECK(unsigned long, 0x8080000000000000 + 1, __bf16, 0x1.02p63)
  CHECK(__int128, ((__int128)0x101 << 100) + 1, __bf16, 0x1.02p108)
  CHECK(__int128, 2049, _Float16, 2048)
  CHECK(double, 0x1.01p0 + 0x1p-40, __bf16, 0x1.02p0)
  CHECK(double, 0x1.002p0 + 0x1p-40, _Float16, 0x1.004p0)
  FUSE(__bf16, 0x1.02p0, 0.75, -0x1p-60, 0x1.82p-1)
  FUSE(__bf16, 0x1.06p0, 0.75, 0x1p-60, 0x1.8ap-1)
  FUSE(_Float16, 0x1.004p10, 0.75, -0x1p-24, 0x1.804p9)
  return wrong != 0;
}
END
for level in -O0 -O2; do
  FERRY_THREADS=32 holds cc --gpu=gfx90a $level main.c
  for arch in sm_70 sm_80 sm_90; do
    FERRY_THREADS=32 holds cc --gpu=$arch $level main.c
    ferry inspect --extract $arch$level program >/dev/null
    ferry run $arch$level/*.ptx
  done
done
