// Inline PTX. The first kernel's forms also build for AMD.
#include "check.h"

#define WORD(text, ...)                                                                            \
  ({                                                                                               \
    unsigned result;                                                                               \
    asm volatile(text : "=r"(result) : __VA_ARGS__);                                               \
    result;                                                                                        \
  })

__global__ void use_words() {
  unsigned x = opaque(0x80f0010cu), y = opaque(0x7f20ff04u), low, high;
  CHECK(WORD("mov.u32 %0, %%laneid;") == threadIdx.x % 32);
  CHECK(WORD("bfe.u32 %0, %1, 20, 8;", "r"(x)) == 0x0f);
  CHECK(WORD("bfe.s32 %0, %1, 20, %2;", "r"(x), "n"(4)) == ~0u);
  CHECK(WORD("bfe.s32 %0, %1, 28, 8;", "r"(x)) == ~7u);
  CHECK(WORD("bfi.b32 %0, %1, %2, 8, 8;", "r"(x), "r"(y)) == 0x7f200c04);
  CHECK(WORD("bfind.u32 %0, %1;", "r"(y)) == 30 && WORD("bfind.s32 %0, -1;") == ~0u);
  CHECK(WORD("lop3.b32 %0, %1, %2, 0xff, 0xe2;", "r"(x), "r"(y)) == ((x & y) | (~y & 0xff)));
  CHECK(WORD("prmt.b32 %0, %1, %2, 0xb430;", "r"(x), "r"(y)) == 0xff04800c);
  CHECK(WORD("shf.l.wrap.b32 %0, %1, %2, 40;", "r"(x), "r"(y)) == 0x20ff0480);
  CHECK(WORD("shr.s32 %0, %1, 99;", "r"(x)) == ~0u && WORD("shl.b32 %0, %1, 32;", "r"(x)) == 0);
  CHECK(WORD("popc.b32 %0, %1;", "r"(x)) == 8 && WORD("brev.b32 %0, %1;", "r"(x)) == 0x30800f01);
  CHECK(WORD("mul.hi.s32 %0, %1, 16;", "r"(x)) == ~7u);

  asm volatile("add.cc.u32 %0, %1, %1;" : "=r"(low) : "r"(x));
  asm volatile("addc.u32 %0, 5, 0;" : "=r"(high));
  CHECK(low == x + x && high == 6);
  asm("sub.cc.u32 %0, %0, %2;\n\tsubc.u32 %1, %1, 0;" : "+r"(low), "+r"(high) : "r"(x));
  CHECK(low == x && high == 5);
  asm("mad.lo.cc.u32 %0, %2, %3, %0; madc.hi.u32 %1, %2, %3, %1;"
      : "+r"(low), "+r"(high)
      : "r"(x), "r"(y));
  CHECK((1ull * high << 32 | low) == 1ull * x * y + x + (5ull << 32));

  CHECK(WORD("{ .reg .pred more; .reg .u32 n, t<2>; // sums 1 to n\n"
             "  mov.u32 n, %1; mov.u32 t1, 0;\n"
             "AGAIN: add.u32 t1, t1, n; sub.u32 n, n, 1;\n"
             "  setp.gt.u32 more, n, 0; @more bra AGAIN;\n"
             "  @!more mov.u32 %0, t1; }",
             "r"(opaque(4))) == 10);
}

enum { LEFT_OUT = 1 };

__global__ void use_the_rest(int4 *memory) {
#if !defined(__AMDGCN__)
  unsigned self = threadIdx.x;
  CHECK(WORD("mov.u32 %0, %%tid.x;") == self && WORD("mov.u32 %0, %%nctaid.x;") == 1);
  CHECK(WORD("mov.u32 %0, %%lanemask_lt;") == (1u << self % 32) - 1);
  unsigned voted = WORD("{ .reg .pred p; setp.lt.u32 p, %1, 3; vote.sync.ballot.b32 %0, p, -1; }",
                        "r"(self % 32));
  unsigned sum =
      WORD("{ .reg .pred p; .reg .u32 t; shfl.sync.down.b32 t|p, %1, 1, 0x1f, 0xffffffff;"
           "@p add.u32 t, t, %1; mov.u32 %0, t; }",
           "r"(self));
  CHECK(voted == 7 && sum == (self % 32 == 31 ? self : 2 * self + 1));

  __shared__ unsigned slots[64];
  unsigned base = __cvta_generic_to_shared(slots);
  asm volatile("st.shared.u32 [%0], %1;" ::"r"(base + 4 * self), "r"(self) : "memory");
  asm volatile("bar.sync 0;" ::: "memory");
  CHECK(WORD("ld.volatile.shared.u32 %0, [%1+252];", "r"(base)) == 63);

  int4 four;
  asm volatile("ld.global.nc.v4.s32 {%0, %1, %2, %3}, [%4];"
               : "=r"(four.x), "=r"(four.y), "=r"(four.z), "=r"(four.w)
               : "l"(memory));
  CHECK(four.x == 1 && four.w == -4 && WORD("ld.global.cg.s8 %0, [%1+12];", "l"(memory)) == ~3u);
  asm volatile("red.global.add.s32 [%0], 2;" ::"l"(memory + 1) : "memory");
  if (self == 0)
    asm volatile("st.global.cs.u32 [%0+4], 9; membar.gl;" ::"l"(memory + 1) : "memory");

  unsigned long long wide;
  float real;
  asm("mov.b64 %0, {%1, %2};" : "=l"(wide) : "r"(self), "r"(3));
  CHECK(wide == (3ull << 32 | self) && WORD("mov.b64 {_, %0}, %1;", "l"(wide)) == 3);
  asm("fma.rn.f32 %0, %1, 0f40000000, 0.5; ex2.approx.ftz.f32 %0, %0;" : "=f"(real) : "f"(1.25f));
  CHECK(fabsf(real - 8) < 1e-5f && WORD("cvt.rmi.s32.f32 %0, %1;", "f"(opaque(-0.5f))) == ~0u);
  CHECK(WORD("cvt.rzi.s32.f64 %0, %1;", "d"(opaque(nan("")))) == 1u << 31);
#else
  if (threadIdx.x == 0)
    memory[1].w = LEFT_OUT;
#endif
}

int main() {
  int4 *memory;
  OK(cudaMallocManaged(&memory, 2 * sizeof *memory));
  memory[0] = make_int4(1, 2, 3, -4);
  memory[1] = make_int4(0, 0, 0, 0);
  use_words<<<1, 64>>>();
  use_the_rest<<<1, 64>>>(memory);
  OK(cudaDeviceSynchronize());
  if (memory[1].w != LEFT_OUT)
    CHECK(memory[1].x == 128 && memory[1].y == 9);
  OK(cudaFree(memory));
  return finish();
}
