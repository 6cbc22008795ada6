// The instructions by which threads work together: matrices, asynchronous copies and barriers. The
// places of a fragment's elements are the PTX manual's. The matrices hold small whole numbers, so
// the order of a sum does not matter.
// skip: gfx90a the instructions need an NVIDIA GPU
// skip: hsa the instructions need an NVIDIA GPU
#include "check.h"

#include <cuda_fp16.h>
#include <stdint.h>

#ifndef __AMDGCN__
#define LANE int(threadIdx.x % 32)
#define GROUP (LANE / 4)
#define QUARTER (LANE % 4)

// Between -3 and 4.
__device__ int a_at(int row, int k) { return (row * 5 + k * 3 + row * k / 3) % 8 - 3; }
__device__ int b_at(int k, int column) { return (k * 7 + column + k * column / 5) % 8 - 3; }
__device__ int c_at(int row, int column) { return row - 2 * column; }

__device__ __noinline__ int d_at(int row, int column, int depth) {
  int sum = c_at(row, column);
  for (int k = 0; k < depth; k++)
    sum += a_at(row, k) * b_at(k, column);
  return sum;
}

enum Type { F16, BF16, TF32, E4M3, S8, S4 };

__device__ __noinline__ uint32_t bits_of(Type type, int value) {
  static const uint32_t e4m3[] = {0xc4, 0xc0, 0xb8, 0, 0x38, 0x40, 0x44, 0x48};
  const uint32_t all[] = {__half_as_ushort(__int2half_rn(value)),
                          __float_as_uint(value) >> 16,
                          __float_as_uint(value),
                          e4m3[(value + 3) & 7],
                          value & 0xffu,
                          value & 0xfu};
  return all[type];
}

// Element i of a register, which has `count`, is `value`.
#define PACK(type, count, value)                                                                   \
  ({                                                                                               \
    uint32_t whole = 0;                                                                            \
    for (int i = 0; i < (count); i++)                                                              \
      whole |= bits_of(type, value) << i * 32 / (count);                                           \
    whole;                                                                                         \
  })

// The shapes m16n8kK in which A takes four registers, of `count` elements each.
#define CHECK_MMA(form, type, count, Sum, letter)                                                  \
  do {                                                                                             \
    uint32_t a[4], b[2];                                                                           \
    Sum d[4];                                                                                      \
    for (int r = 0; r < 4; r++) {                                                                  \
      a[r] = PACK(type, count, a_at(GROUP + r % 2 * 8, (r / 2 * 4 + QUARTER) * count + i));        \
      b[r % 2] = PACK(type, count, b_at((r % 2 * 4 + QUARTER) * count + i, GROUP));                \
      d[r] = c_at(GROUP + r / 2 * 8, 2 * QUARTER + r % 2);                                         \
    }                                                                                              \
    asm("mma.sync.aligned." form                                                                   \
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                         \
        : "+" letter(d[0]), "+" letter(d[1]), "+" letter(d[2]), "+" letter(d[3])                   \
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));                       \
    for (int r = 0; r < 4; r++)                                                                    \
      CHECK(d[r] == d_at(GROUP + r / 2 * 8, 2 * QUARTER + r % 2, 8 * count));                      \
  } while (0)

__device__ void multiply_fragments() {
  CHECK_MMA("m16n8k16.row.col.f32.f16.f16.f32", F16, 2, float, "f");
  CHECK_MMA("m16n8k16.row.col.f32.bf16.bf16.f32", BF16, 2, float, "f");
  CHECK_MMA("m16n8k8.row.col.f32.tf32.tf32.f32", TF32, 1, float, "f");
  CHECK_MMA("m16n8k32.row.col.f32.e4m3.e4m3.f32", E4M3, 4, float, "f");
  CHECK_MMA("m16n8k32.row.col.s32.s8.s8.s32", S8, 4, int, "r");

  int sums[2] = {INT32_MAX, 0};
  uint32_t row = PACK(S4, 8, a_at(GROUP, QUARTER * 8 + i));
  uint32_t column = PACK(S4, 8, b_at(QUARTER * 8 + i, GROUP));
  asm("mma.sync.aligned.m8n8k32.row.col.satfinite.s32.s4.s4.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+r"(sums[0]), "+r"(sums[1])
      : "r"(row), "r"(column));
  CHECK(sums[0] == INT32_MAX + min(0, d_at(GROUP, 2 * QUARTER, 32) - c_at(GROUP, 2 * QUARTER)));
  CHECK(sums[1] == d_at(GROUP, 2 * QUARTER + 1, 32) - c_at(GROUP, 2 * QUARTER + 1));

  double pair[] = {double(c_at(GROUP, 2 * QUARTER)), double(c_at(GROUP, 2 * QUARTER + 1))};
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+d"(pair[0]), "+d"(pair[1])
      : "d"(double(a_at(GROUP, QUARTER))), "d"(double(b_at(QUARTER, GROUP))));
  CHECK(pair[0] == d_at(GROUP, 2 * QUARTER, 4) && pair[1] == d_at(GROUP, 2 * QUARTER + 1, 4));
}

// Volta's shape, here with both factors by columns.
__device__ void multiply_in_quads() {
  int upper = LANE / 16 * 4;
  uint32_t a[2], b[2], d[4];
  for (int r = 0; r < 4; r++) {
    a[r % 2] = PACK(F16, 2, a_at(upper + r % 2 * 2 + i, QUARTER));
    b[r % 2] = PACK(F16, 2, b_at(r % 2 * 2 + i, upper + QUARTER));
    d[r] = PACK(F16, 2, c_at(upper + QUARTER, 2 * r + i));
  }
  asm("mma.sync.aligned.m8n8k4.col.col.f16.f16.f16.f16 {%0, %1, %2, %3}, {%4, %5}, {%6, %7}, {%0, "
      "%1, %2, %3};"
      : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(b[0]), "r"(b[1]));
  for (int r = 0; r < 4; r++) {
    uint32_t expected = PACK(F16, 2, d_at(upper + QUARTER, 2 * r + i, 4));
    CHECK(d[r] == expected);
  }
}

__device__ void multiply_in_memory() {
  __shared__ __align__(32) unsigned short a[16][32], b[16][8];
  __shared__ __align__(32) float c[32][8], d[8][32];
  for (int i = 0; i < 16; i++) {
    a[i][LANE] = bits_of(F16, a_at(LANE, i));
    if (LANE < 8)
      b[i][LANE] = bits_of(F16, b_at(i, LANE));
    c[LANE][i % 8] = c_at(LANE, i % 8);
  }
  __syncwarp();
#define A_REGISTERS " {a0, a1, a2, a3, a4, a5, a6, a7}"
#define B_REGISTERS " {b0, b1, b2, b3, b4, b5, b6, b7}"
#define C_REGISTERS " {c0, c1, c2, c3, c4, c5, c6, c7}"
  asm volatile("{ .reg .b32 a<8>, b<8>, c<8>;\n"
               "wmma.load.a.sync.aligned.col.m32n8k16.f16" A_REGISTERS ", [%0];\n"
               "wmma.load.b.sync.aligned.row.m32n8k16.f16" B_REGISTERS ", [%1], 8;\n"
               "wmma.load.c.sync.aligned.row.m32n8k16.f32" C_REGISTERS ", [%2];\n"
               "wmma.mma.sync.aligned.col.row.m32n8k16.f32.f32" C_REGISTERS "," A_REGISTERS
               "," B_REGISTERS "," C_REGISTERS ";\n"
               "wmma.store.d.sync.aligned.col.m32n8k16.f32 [%3]," C_REGISTERS "; }" ::"l"(a),
               "l"(b), "l"(c), "l"(d)
               : "memory");
  __syncwarp();
  for (int column = 0; column < 8; column++)
    CHECK(d[column][LANE] == d_at(LANE, column, 16));
}

__device__ uint32_t in_shared(const void *pointer) { return __cvta_generic_to_shared(pointer); }

__device__ void move_tiles() {
  __shared__ __align__(16) unsigned short rows[32][8], copy[8][8];
  for (int i = 0; i < 8; i++)
    rows[LANE][i] = LANE * 8 + i;
  __syncwarp();
  uint32_t plain[2], turned, turned_back;
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%4];\n"
               "ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%2}, [%4];\n"
               "movmatrix.sync.aligned.m8n8.trans.b16 %3, %2;\n"
               "stmatrix.sync.aligned.m8n8.x1.trans.shared.b16 [%5], {%2};"
               : "=&r"(plain[0]), "=&r"(plain[1]), "=&r"(turned), "=&r"(turned_back)
               : "r"(in_shared(rows[31 - LANE])), "r"(in_shared(copy[LANE % 8]))
               : "memory");
  __syncwarp();
  CHECK(plain[1] == (rows[23 - GROUP][2 * QUARTER] | rows[23 - GROUP][2 * QUARTER + 1] << 16));
  CHECK(turned == (rows[31 - 2 * QUARTER][GROUP] | rows[30 - 2 * QUARTER][GROUP] << 16));
  CHECK(turned_back == plain[0] && copy[GROUP][QUARTER] == rows[31 - GROUP][QUARTER]);
}

__device__ void wait_for_phase(uint32_t barrier, int parity) {
  asm volatile("{ .reg .pred done; AGAIN: mbarrier.try_wait.parity.shared.b64 done, [%0], %1;\n"
               "@!done bra AGAIN; }" ::"r"(barrier),
               "r"(parity)
               : "memory");
}

// Two warps. The first phase waits for everyone's copies, and the second for a bulk copy.
__device__ void copy_in_phases(const unsigned char *source) {
  __shared__ __align__(16) unsigned char first[64][16], second[256];
  __shared__ uint64_t word;
  uint32_t self = threadIdx.x, barrier = in_shared(&word), other = 63 - self;
  if (self == 0)
    asm volatile("mbarrier.init.shared.b64 [%0], 64; fence.proxy.async;" ::"r"(barrier) : "memory");
  __syncthreads();
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;\n"
               "cp.async.mbarrier.arrive.noinc.shared.b64 [%3];" ::"r"(in_shared(first[self])),
               "l"(source + self % 16 * 16), "r"(self % 17), "r"(barrier)
               : "memory");
  wait_for_phase(barrier, 0);
  for (uint32_t i = 0; i < 16; i++)
    CHECK(first[other][i] == (i < other % 17 ? other % 16 * 16 + i : 0));
  if (self == 0)
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 256;\n"
                 "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [%2], "
                 "256, [%0];" ::"r"(barrier),
                 "r"(in_shared(second)), "l"(source)
                 : "memory");
  else
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(barrier) : "memory");
  wait_for_phase(barrier, 1);
  CHECK(second[4 * self] == 4 * self);
}

__device__ void vote_by_warps() {
  uint32_t count, least;
  asm volatile("{ .reg .pred low; setp.lt.u32 low, %2, 40; bar.red.popc.u32 %0, %3, 32, !low;\n"
               "redux.sync.min.u32 %1, %2, -1; }"
               : "=&r"(count), "=&r"(least)
               : "r"(threadIdx.x), "r"(1 + threadIdx.x / 32));
  CHECK(count == (threadIdx.x < 32 ? 0 : 24) && least == threadIdx.x / 32 * 32);
}
#endif

__global__ void use_one_warp() {
#ifndef __AMDGCN__
  multiply_fragments();
  multiply_in_quads();
  multiply_in_memory();
  move_tiles();
#endif
}

__global__ void use_two_warps(const unsigned char *source) {
#ifndef __AMDGCN__
  copy_in_phases(source);
  vote_by_warps();
#endif
}

int main() {
  unsigned char *source;
  OK(cudaMallocManaged(&source, 256));
  for (int i = 0; i < 256; i++)
    source[i] = i;
  use_one_warp<<<1, 32>>>();
  use_two_warps<<<1, 64>>>(source);
  int status = finish();
  OK(cudaFree(source));
  return status;
}
