// The arithmetic of PTX. Each form runs on edge cases and random numbers, and must agree with the
// manual's definition, which the host works out.
// build: -O2 -std=c++17 -w
// skip: gfx90a the forms need NVIDIA's registers
// skip: hsa the forms need NVIDIA's registers
#include "ptx_reference.h"

#include <cstdio>
#include <iterator>

using std::isfinite, std::isinf, std::isnan, std::max, std::min;

// What the three inputs hold: integers, small integers after the first, or reals of a type.
enum Inputs { INTEGERS, AMOUNTS, F16, BF16, F32, F64, INPUT_KINDS };
enum { CASES = 1024, MAX_FORMS = 200 };

// A form reads a, b and c, as 16 bits (ha), 32 bits (a) or 64 bits (la), and the predicate p. It
// writes hd, d or ld, and the predicates q and r.
#define REGISTERS                                                                                  \
  "{ .reg .b16 ha, hb, hc, hd; .reg .b32 a, b, c, d; .reg .b64 la, lb, lc, ld, t;\n"               \
  ".reg .pred p, q, r; mov.b64 la, %1; mov.b64 lb, %2; mov.b64 lc, %3;\n"                          \
  "cvt.u32.u64 a, la; cvt.u32.u64 b, lb; cvt.u32.u64 c, lc; setp.lt.s32 p, c, 0;\n"                \
  "cvt.u16.u64 ha, la; cvt.u16.u64 hb, lb; cvt.u16.u64 hc, lc;\n"                                  \
  "mov.b16 hd, 0; mov.b32 d, 0; mov.b64 ld, 0; mov.pred q, 0; mov.pred r, 0;\n"
#define RESULT                                                                                     \
  ";\n cvt.u64.u16 t, hd; xor.b64 ld, ld, t; cvt.u64.u32 t, d; xor.b64 ld, ld, t;\n"               \
  "selp.b64 t, 0x100000000, 0, q; xor.b64 ld, ld, t; selp.b64 t, 0x200000000, 0, r;\n"             \
  "xor.b64 %0, ld, t; }"

__global__ void run_forms(const u64 (*inputs)[3][CASES], u64 (*results)[CASES]) {
#if !defined(__AMDGCN__)
  unsigned self = blockIdx.x * blockDim.x + threadIdx.x, form = 0;
#define FORM(kind, result, text, expected)                                                         \
  asm volatile(REGISTERS text RESULT                                                               \
               : "=l"(results[form++][self])                                                       \
               : "l"(inputs[kind][0][self]), "l"(inputs[kind][1][self]),                           \
                 "l"(inputs[kind][2][self]));
#include "ptx_instructions.def"
#undef FORM
#endif
}

static u64 next_random() {
  static u64 state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state ^ state >> 29;
}

static u64 random_integer() {
  static const u64 edges[] = {0,      1,      0x7f,       0x80,       0xff,       0x7fff,
                              0x8000, 0xffff, 0x7fffffff, 0x80000000, 0xffffffff, 1ull << 63};
  u64 choice = next_random() >> 32, value = next_random();
  if (choice % 4 == 0)
    value = edges[choice / 4 % 12];
  else if (choice % 4 == 1)
    value >>= choice / 4 % 64;
  return choice >> 20 & 1 ? value : -value;
}

// Exponents are mostly near 1 or at the ends, and fractions often short, so that ties are common.
static u64 random_real(int bits, int exponent_bits) {
  int fraction_bits = bits - 1 - exponent_bits, top = (1 << exponent_bits) - 1;
  u64 choice = next_random() >> 24, fraction = next_random() >> (64 - fraction_bits);
  const int exponents[] = {0, 1, top - 1, top, int(choice >> 8 & top)};
  int spread = choice & 1 ? 8 : 70,
      near_one = top / 2 + int(choice >> 8 & 0xff) % spread - spread / 3;
  u64 exponent = choice / 2 % 16 < 5 ? exponents[choice / 2 % 16] : near_one & top;
  if (choice >> 20 & 1)
    fraction &= ~0ull << (choice >> 24) % (fraction_bits + 4);
  return (choice >> 21 & 1) << (bits - 1) | exponent << fraction_bits | fraction;
}

static u64 random_input(Inputs kind, int operand) {
  if (kind == AMOUNTS && operand)
    return (next_random() >> 32) % 72;
  if (kind == F16 || kind == BF16) {
    u64 low = random_real(16, kind == F16 ? 5 : 8);
    return low | random_real(16, kind == F16 ? 5 : 8) << 16;
  }
  if (kind == F32 || kind == F64)
    return kind == F32 ? random_real(32, 8) : random_real(64, 11);
  return random_integer();
}

// An integer result is cut to its bits. A real may be any NaN in place of another.
static u64 normal_form(u64 value, int bits) { return upart(value, bits); }
static u64 normal_form(u64 value, const Format &format) { return format.bits(format(value)); }

// The inputs as the reference sees them: a to c have 32 bits, sa to sc are those with their signs,
// la to lc have 64 bits, and x to z are the reals.
#define FORM(kind, result, text, expected)                                                         \
  {text, kind, [](u64 value) { return normal_form(value, result); },                               \
   [](u64 la, u64 lb, u64 lc, double x, double y, double z) -> u64 {                               \
     u32 a = la, b = lb, c = lc;                                                                   \
     s64 sa = s32(a), sb = s32(b), sc = s32(c);                                                    \
     return expected;                                                                              \
   }},
static const struct {
  const char *text;
  Inputs inputs;
  u64 (*normalise)(u64);
  u64 (*expect)(u64, u64, u64, double, double, double);
} forms[] = {
#include "ptx_instructions.def"
};
static_assert(std::size(forms) <= MAX_FORMS);

static u64 inputs[INPUT_KINDS][3][CASES], results[MAX_FORMS][CASES];

static bool agrees(int form) {
  const Format *formats[] = {&f32, &f32, &f16, &bf16, &f32, &f64};
  const Format &real = *formats[forms[form].inputs];
  auto [first, second, third] = inputs[forms[form].inputs];
  for (int i = 0; i < CASES; i++) {
    u64 a = first[i], b = second[i], c = third[i];
    u64 expected = forms[form].normalise(forms[form].expect(a, b, c, real(a), real(b), real(c)));
    if (forms[form].normalise(results[form][i]) != expected) {
      printf("%s of %lx, %lx, %lx gives %lx, not %lx\n", forms[form].text, a, b, c,
             results[form][i], expected);
      return false;
    }
  }
  return true;
}

int main() {
  for (int kind = 0; kind < INPUT_KINDS; kind++)
    for (int i = 0; i < 3 * CASES; i++)
      inputs[kind][i % 3][i / 3] = random_input(Inputs(kind), i % 3);
  u64(*device_inputs)[3][CASES], (*device_results)[CASES];
  cudaMalloc(&device_inputs, sizeof inputs);
  cudaMalloc(&device_results, sizeof results);
  cudaMemcpy(device_inputs, inputs, sizeof inputs, cudaMemcpyHostToDevice);
  run_forms<<<CASES / 32, 32>>>(device_inputs, device_results);
  int failures = cudaMemcpy(results, device_results, std::size(forms) * sizeof *results,
                            cudaMemcpyDeviceToHost) != 0;
  for (size_t form = 0; form < std::size(forms); form++)
    failures += !agrees(form);
  cudaFree(device_inputs);
  cudaFree(device_results);
  return failures != 0;
}
