/* half, bfloat16 and smaller floats, on the device and on the host, against a model that finds each
 * result by searching the format's values. */
#include "check.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp8.h>
#include <limits.h>
#include <math.h>
#include <string.h>

/* --- The model. */

enum Direction { NEAREST, TO_ZERO, UP, DOWN };
enum { ANY_NAN = 0x10000 };

struct Format {
  int fraction_bits, bias;
  unsigned largest, sign;

  /* The code after the largest counts as a number too, since rounding treats it so. */
  long double magnitude(unsigned code) const {
    int exponent = code >> fraction_bits, fraction = code & ((1 << fraction_bits) - 1);
    if (exponent == 0)
      return ldexp(fraction, 1 - bias - fraction_bits);
    return ldexp(fraction + (1 << fraction_bits), exponent - bias - fraction_bits);
  }

  double value(unsigned code) const {
    unsigned rest = code & (sign - 1);
    double size = rest > largest ? INFINITY : (double)magnitude(rest);
    return copysign(rest > largest + 1 ? NAN : size, code & sign ? -1 : 1);
  }

  /* `lost` is what `x` lacks of the exact result. */
  unsigned round(long double x, Direction direction = NEAREST, long double lost = 0) const {
    if (x != x)
      return ANY_NAN;
    bool negative = __builtin_signbit(x);
    long double size = negative ? -x : x;
    unsigned below = 0;
    for (unsigned step = sign / 2; step; step /= 2)
      if (below + step <= largest && magnitude(below + step) <= size)
        below += step;
    long double middle = (magnitude(below) + magnitude(below + 1)) / 2;
    bool away = size > magnitude(below) && direction == (negative ? DOWN : UP);
    if (direction == NEAREST && size != middle)
      away = size > middle;
    else if (direction == NEAREST)
      away = lost ? (lost < 0) == negative : below & 1;
    return (negative ? sign : 0) | (below + (away || size == INFINITY));
  }

  unsigned fused(double a, double b, double c) const {
    long double product = (long double)a * b, sum = product + c, part = sum - product;
    return round(sum, NEAREST, (product - (sum - part)) + (c - part));
  }

  unsigned clamped(unsigned code) const {
    return code != ANY_NAN && value(code) > 0 ? round(fmin(value(code), 1.0)) : 0;
  }

  unsigned extreme(unsigned a, unsigned b, bool greater, bool nan_wins) const {
    double x = value(a), y = value(b);
    if (nan_wins ? x != x || y != y : x != x && y != y)
      return 0x7fff;
    if (x != x || y != y)
      return x != x ? b : a;
    return (x == y ? a < b : x > y) == greater ? a : b;
  }
};

static const Format binary16 = {10, 15, 0x7bff, 0x8000}, bfloat16 = {7, 127, 0x7f7f, 0x8000};
static const Format e4m3 = {3, 7, 0x7e, 0x80}, e5m2 = {2, 15, 0x7b, 0x80};

static long long clamped_integer(double x, double low, double high) {
  return x != x ? 0 : (long long)fmin(fmax(x, low), high);
}

static unsigned fp8_code(const Format &format, double x, bool saturate) {
  unsigned code = format.round(x);
  if (code == ANY_NAN)
    return 0x7f;
  return saturate && (code & 0x7f) > format.largest ? code - 1 : code;
}

/* --- The operations. Each row has an expression, and the model's value for it. */

struct Input {
  unsigned short a, b, c;
  float real;
  double wide;
  long long integer;
};

/* Rows whose result is a value of the format; `N` spells a function's name. */
#define VALUE_ROWS(ROW, N)                                                                         \
  ROW(N(__float2, _rn)(in.real), f.round(in.real))                                                 \
  ROW(N(__float2, _rz)(in.real), f.round(in.real, TO_ZERO))                                        \
  ROW(N(__float2, _ru)(in.real), f.round(in.real, UP))                                             \
  ROW(N(__float2, _rd)(in.real), f.round(in.real, DOWN))                                           \
  ROW(N(__floats2, 2_rn)(0, in.real).y, f.round(in.real))                                          \
  ROW(N(__double2, )(in.wide), f.round(in.wide))                                                   \
  ROW(N(__int2, _rn)(in.integer), f.round((int)in.integer))                                        \
  ROW(T((unsigned long long)in.integer), f.round((unsigned long long)in.integer))                  \
  ROW(a + b, f.round(x + y))                                                                       \
  ROW(__hsub2(ca, ab).y, f.round(x - y))                                                           \
  ROW(a *b, f.round(x *y))                                                                         \
  ROW(__hadd_rn(__hmul_rn(a, c), b), f.round(x *z) == ANY_NAN ? ANY_NAN : unfused)                 \
  ROW(__hadd2(__hmul2_rn(ab, ca), ba).x, f.round(x *z) == ANY_NAN ? ANY_NAN : unfused)             \
  ROW(__hadd_sat(a, b), f.clamped(f.round(x + y)))                                                 \
  ROW(__hmul2_sat(ab, ba).y, f.clamped(f.round(x *y)))                                             \
  ROW(__hneg(a), f.round(-x))                                                                      \
  ROW(__habs2(ab).y, f.round(fabs(y)))                                                             \
  ROW(__hmax(a, b), f.extreme(in.a, in.b, true, false))                                            \
  ROW(__hmin2(ab, ba).y, f.extreme(in.a, in.b, false, false))                                      \
  ROW(__hgeu2(ab, ba).x, f.round(!(x < y)))

#define INTEGER_ROWS(ROW, N)                                                                       \
  ROW(N(__, 2int_rz)(a), clamped_integer(x, INT_MIN, INT_MAX))                                     \
  ROW(N(__, 2uchar_rz)(a), clamped_integer(x, 0, UCHAR_MAX))                                       \
  ROW((short)a, clamped_integer(x, SHRT_MIN, SHRT_MAX))                                            \
  ROW((unsigned)a, clamped_integer(x, 0, UINT_MAX))                                                \
  ROW(N(__, 2ull_rz)(a) == 1ull << 63, x != x || x == 0x1p63)                                      \
  ROW((bool)a, x != 0)                                                                             \
  ROW(__hisinf(a), (x == INFINITY) - (x == -INFINITY))                                             \
  ROW(__hne(a, b), x<y || x> y)                                                                    \
  ROW(a != b, x != y)                                                                              \
  ROW(__hbequ2(ab, ba), !(x < y || x > y))                                                         \
  ROW(__hlt2_mask(ab, ba), (x < y) * 0xffffu + (y < x) * 0xffff0000u)                              \
  ROW(__nv_fp8_e4m3(in.real).__x, fp8_code(e4m3, in.real, true))                                   \
  ROW(__nv_fp8x2_e5m2(ab).__x, fp8_code(e5m2, x, true) | fp8_code(e5m2, y, true) << 8)             \
  ROW(__nv_cvt_double_to_fp8(in.wide, __NV_NOSAT, __NV_E4M3) & 0x7f,                               \
      fp8_code(e4m3, in.wide, false) & 0x7f)

/* NVIDIA's headers have these for the device alone, or order zeros wrongly on the host. */
#define DEVICE_VALUE_ROWS(ROW, N)                                                                  \
  ROW(__hmax2_nan(ab, ba).x, f.extreme(in.a, in.b, true, true))                                    \
  ROW(__hmin_nan(a, b), f.extreme(in.a, in.b, false, true))                                        \
  ROW(N(__uint2, _rz)(in.integer), f.round((unsigned)in.integer, TO_ZERO))                         \
  ROW(N(__short2, _ru)(in.integer), f.round((short)in.integer, UP))                                \
  ROW(N(__ll2, _rd)(in.integer), f.round(in.integer, DOWN))                                        \
  ROW(__hfma(a, b, c), f.fused(x, y, z))                                                           \
  ROW(__hfma2(ab, ca, ba).x, f.fused(x, z, y))                                                     \
  ROW(__hfma_relu(a, b, c),                                                                        \
      f.extreme(f.fused(x, y, z) == ANY_NAN ? 0x7fff : f.fused(x, y, z), 0, true, true))           \
  ROW(hrint(a), f.round(rint(x)))                                                                  \
  ROW(h2floor(ab).y, f.round(floor(y)))

#define DEVICE_INTEGER_ROWS(ROW, N)                                                                \
  ROW(N(__, 2int_rn)(a), clamped_integer(rint(x), INT_MIN, INT_MAX))                               \
  ROW(N(__, 2ushort_ru)(a), clamped_integer(ceil(x), 0, USHRT_MAX))

enum { COUNT = 2048, ROWS = 64 };
typedef long long Results[ROWS];

template <class T> __host__ __device__ T from_bits(unsigned short bits) {
  T value;
  memcpy((void *)&value, &bits, sizeof bits);
  return value;
}

template <class T> __host__ __device__ unsigned short to_bits(T value) {
  unsigned short bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

#define STORE_VALUE(expression, model) *out++ = to_bits<T>(expression);
#define STORE_INTEGER(expression, model) *out++ = expression;
#define OPERANDS(T2)                                                                               \
  T a = from_bits<T>(in.a), b = from_bits<T>(in.b), c = from_bits<T>(in.c);                        \
  T2 ab(a, b), ba(b, a), ca(c, a);
#define DEFINE_FORMAT(name, Type, T2, N)                                                           \
  struct name {                                                                                    \
    typedef Type T;                                                                                \
    static __host__ __device__ long long *compute(Input in, long long *out) {                      \
      OPERANDS(T2)                                                                                 \
      VALUE_ROWS(STORE_VALUE, N) INTEGER_ROWS(STORE_INTEGER, N) return out;                        \
    }                                                                                              \
    static __device__ void compute_on_device(Input in, long long *out) {                           \
      OPERANDS(T2)                                                                                 \
      DEVICE_VALUE_ROWS(STORE_VALUE, N) DEVICE_INTEGER_ROWS(STORE_INTEGER, N)                      \
    }                                                                                              \
  };
#define HALF_NAME(before, after) before##half##after
#define BFLOAT_NAME(before, after) before##bfloat16##after
DEFINE_FORMAT(Half, __half, __half2, HALF_NAME)
DEFINE_FORMAT(Bfloat, __nv_bfloat16, __nv_bfloat162, BFLOAT_NAME)

template <class Operations> __global__ void compute(const Input *inputs, Results *results) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Operations::compute_on_device(inputs[i], Operations::compute(inputs[i], results[i]));
}

static void expect(const char *what, const Input &in, long long got, long long wanted) {
  if (got != wanted && host_failures++ < 30)
    printf("%s of %#x %#x %#x, %a, %a, %lld: got %#llx, not %#llx\n", what, in.a, in.b, in.c,
           in.real, in.wide, in.integer, got, wanted);
}

static void expect_value(const Format &f, const char *what, const Input &in, unsigned got,
                         unsigned wanted) {
  bool is_nan = (got & 0x7fff) > f.largest + 1;
  expect(what, in, wanted == ANY_NAN && is_nan ? ANY_NAN : got, wanted);
}

static void compare(const Format &f, const Input &in, const long long *got, bool from_device) {
  double x = f.value(in.a), y = f.value(in.b), z = f.value(in.c);
  unsigned unfused = f.round(f.value(f.round(x * z)) + y);
#define EXPECT_VALUE(expression, model) expect_value(f, #expression, in, *got++, model);
#define EXPECT_INTEGER(expression, model) expect(#expression, in, *got++, model);
  VALUE_ROWS(EXPECT_VALUE, ) INTEGER_ROWS(EXPECT_INTEGER, );
  if (from_device) {
    DEVICE_VALUE_ROWS(EXPECT_VALUE, ) DEVICE_INTEGER_ROWS(EXPECT_INTEGER, );
  }
}

/* --- The inputs: all pairs of special values, then random ones, many of them at or near a tie. */

static unsigned long long random_bits() {
  static unsigned long long state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return state ^ state >> 29;
}

static Input make_input(const Format &f, unsigned index) {
  const unsigned one = f.round(1), infinity = f.largest + 1;
  const unsigned special[] = {0, 1, one, f.largest, infinity, infinity + 1, 0x7fff, one + 1};
  Input in = {(unsigned short)random_bits(), (unsigned short)random_bits(),
              (unsigned short)random_bits()};
  if (index < 256) {
    in.a = special[index % 8] | (index & 8) << 12;
    in.b = special[index / 16 % 8] | (index & 128) << 8;
  } else if (index % 4 == 0) { /* the product is a tie, which a tiny addend breaks */
    in.a = f.round(1.5 * 1024);
    in.b = one + (in.b & 0x1f) * 2 + 1;
    in.c &= 0x8003;
  } else if (index % 4 == 1) {
    in.b = (in.a ^ (in.b & 0x83ff));
  }
  double tie = f.value(in.a);
  if ((in.a & 0x7fff) <= f.largest && index % 7)
    tie =
        copysign((double)(f.magnitude(in.a & 0x7fff) + f.magnitude((in.a & 0x7fff) + 1)) / 2, tie);
  int nudge = index % 3 - 1;
  in.real = tie * (1 + nudge * 0x1p-22);
  in.wide = tie * (1 + nudge * 0x1p-50);
  in.integer = (random_bits() % 4096 << random_bits() % 53) * (index & 4 ? 1 : -1) + nudge;
  return in;
}

template <class Operations> void check_format(const Format &format) {
  Input *inputs;
  Results *results, on_host;
  OK(cudaMallocManaged(&inputs, COUNT * sizeof *inputs));
  OK(cudaMallocManaged(&results, COUNT * sizeof *results));
  for (unsigned i = 0; i < COUNT; i++)
    inputs[i] = make_input(format, i);
  compute<Operations><<<COUNT / 64, 64>>>(inputs, results);
  OK(cudaDeviceSynchronize());
  for (unsigned i = 0; i < COUNT; i++) {
    compare(format, inputs[i], results[i], true);
    Operations::compute(inputs[i], on_host);
    compare(format, inputs[i], on_host, false);
  }
  OK(cudaFree(inputs));
  OK(cudaFree(results));
}

static bool same(double a, double b) { return a == b || (a != a && b != b); }

static void check_8_bit_codes() {
  for (unsigned code = 0; code < 256; code++) {
    __nv_fp8_e4m3 small;
    __nv_fp8_e5m2 wide;
    __nv_fp8_e8m0 scale;
    small.__x = wide.__x = scale.__x = code;
    CHECK(same((float)small, (code & 0x7f) == 0x7f ? NAN : e4m3.value(code)));
    CHECK(same(__half2float((__half)wide), e5m2.value(code)));
    CHECK(same((double)scale, code == 255 ? NAN : ldexp(1, code - 127)));
    CHECK(__nv_fp8_e8m0((float)scale).__x == code);
  }
  CHECK(__nv_fp8_e8m0(3).__x == 129 && __nv_fp8_e8m0(INFINITY).__x == 254);
  CHECK(__nv_cvt_float_to_e8m0(-3, __NV_NOSAT, cudaRoundZero) == 128);
  CHECK(__nv_cvt_float_to_fp8(-1e9, __NV_NOSAT, __NV_E5M2) == 0xfc);
  float4 four = (float4)__nv_fp8x4_e4m3(make_float4(1, -2, 1e9, 0.3f));
  CHECK(__nv_cvt_float_to_fp6(-0.4f, __NV_E3M2, cudaRoundZero) == 0x26);
  CHECK((float)__nv_fp6_e2m3(0.3f) == 0.25f && (float)__nv_fp6_e3m2(1e9) == 28);
  __nv_fp4x4_e2m1 nibbles(make_float4(0.75f, -2.5f, NAN, 0.25f));
  CHECK(nibbles.__x == 0x07c2 && ((float4)nibbles).y == -2 && ((float4)nibbles).z == 6);
  CHECK(four.x == 1 && four.y == -2 && four.z == 448 && four.w == 0.3125f);
}

__global__ void add_atomically(__half2 *halves, __nv_bfloat162 *bfloats) {
  atomicAdd(&halves[0], __floats2half2_rn(1, -2));
  atomicAdd(&halves[1].y, CUDART_ONE_FP16);
  atomicAdd(&bfloats[0], __floats2bfloat162_rn(1, -2));
  atomicAdd(&bfloats[1].y, CUDART_ONE_BF16);
  CHECK((float)hexp(__half(opaque(1))) == 2.71875f &&
        (float)h2rsqrt(__nv_bfloat162(1, opaque(4))).y == 0.5f);
  __shared__ __half cells[64];
  volatile __half *cell = &cells[threadIdx.x];
  *cell = __half(opaque(3));
  __half2 turned = __hcmadd(__half2(__half(*cell), 4), __half2(0, 1), __half2(10, 20));
  CHECK((int)turned.x == 6 && (int)turned.y == 23);
}

int main() {
  check_format<Half>(binary16);
  check_format<Bfloat>(bfloat16);
  check_8_bit_codes();
  __half2 *halves;
  OK(cudaMallocManaged(&halves, 16));
  OK(cudaMemset(halves, 0, 16));
  __nv_bfloat162 *bfloats = (__nv_bfloat162 *)(halves + 2);
  add_atomically<<<2, 64>>>(halves, bfloats);
  OK(cudaDeviceSynchronize());
  CHECK(halves[0] == __half2(128, -256) && halves[1] == __half2(0, 128));
  CHECK(bfloats[0] == __nv_bfloat162(128, -256) && bfloats[1] == __nv_bfloat162(0, 128));
  OK(cudaFree(halves));
  return finish();
}
