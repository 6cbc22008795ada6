// Kernel parameters arrive whole, whatever their alignment and size.
#include "check.h"

template <int Alignment> struct alignas(Alignment) Aligned {
  int first, second;
};
struct Table {
  int entries[8000];
};

template <class T> __global__ void after_word(int word, T value, char last, int *out) {
  *out = word + value.first + value.second + last;
}
template <class T> __global__ void after_16_bytes(int4 words, T value, int *out) {
  *out = words.w + value.first + value.second;
}
__global__ void look_up(Table table, int index, int *out) { *out = table.entries[index]; }

static int result(const int *out) {
  int value = 0;
  CHECK(cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost) == cudaSuccess);
  return value;
}

template <int Alignment> static void check_alignment(int *out) {
  after_word<<<1, 1>>>(1, Aligned<Alignment>{20, 300}, 4, out);
  CHECK(result(out) == 325);
  after_16_bytes<<<1, 1>>>(make_int4(0, 0, 0, 7), Aligned<Alignment>{20, 300}, out);
  CHECK(result(out) == 327);
}

int main() {
  int *out;
  CHECK(cudaMalloc(&out, sizeof *out) == cudaSuccess);
  check_alignment<16>(out);
  check_alignment<32>(out);
  check_alignment<64>(out);
  check_alignment<128>(out);

  static Table table;
  table.entries[7999] = 5;
  look_up<<<1, 1>>>(table, 7999, out);
  CHECK(result(out) == 5);
  CHECK(cudaFree(out) == cudaSuccess);
  return finish();
}
