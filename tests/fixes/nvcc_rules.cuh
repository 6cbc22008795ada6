// See nvcc-rules.sh. -DONLY=N keeps one part, which then needs none of CUDA's headers.
// Only clang with ferry's plugin can read this, and clang-tidy has none, so it is no source file.
#ifdef ONLY
#define PART(n) (ONLY == (n))
#else
#define PART(n) 1
#endif
#define BOTH __host__ __device__

#if PART(1) // Only the declaration has the qualifiers.
template <class T> struct Counter {
  BOTH T next() const;
  template <class U> __device__ U as() const;
  T count;
};
template <class T> T Counter<T>::next() const { return count + 1; }
template <class T> template <class U> U Counter<T>::as() const { return count; }
BOTH int twice(int);
int twice(int n) { return 2 * n; }
#endif

#if PART(2) // Only the definition has them.
struct Late {
  int get() const;
};
BOTH int Late::get() const { return 4; }
template <class T> T negated(T);
template <class T> BOTH T negated(T n) { return -n; }
#endif

#if PART(3) // Only the device's pass sees them.
#ifdef __CUDA_ARCH__
BOTH
#endif
    inline int cube(int n) {
  return n * n * n;
}
__global__ void uses_cube(int *out) { *out = cube(3); }
#endif

#if PART(4) // The device never gets to the host's function.
int on_host() { return 5; }
BOTH int relay() { return on_host(); }
#pragma nv_exec_check_disable
template <class F> BOTH int apply(F function, bool wanted) { return wanted ? function() : 0; }
#endif

#if PART(5) // A __shared__ variable's constructor and destructor do not run.
struct Best {
  int index = -1;
  BOTH ~Best() { index = -2; }
};
namespace space {
__shared__ Best overall;
__device__ Best &first() { return overall; }
} // namespace space
#endif

#if PART(6)
struct Seeded {
  int value = 9;
};
template <class T> __device__ T *pair() {
  __shared__ T items[2];
  return items;
}
__global__ void uses_pair(int *out) { *out = pair<Seeded>()->value; }
#endif

#if PART(8) // One percent sign stands before a register's name.
#define LANE "%laneid;"
__device__ unsigned lane() {
  unsigned number;
  asm("mov.u32 %0, " LANE : "=r"(number));
  return number;
}
#endif

#if PART(9) // A specialisation lacks the qualifiers of its template.
template <class T> BOTH int rank(T) { return 0; }
template <> int rank(int) { return 1; }
#endif

#if PART(10) && (defined(ONLY) || defined(WITH_WARNINGS))
__global__ void sloppy(int *out) {
  __device__ __shared__ int cell;
#pragma unroll
  *out = cell;
}
#endif

#if PART(11) // A deduction guide is only for the host.
template <class T> struct Holder {
  Holder(void *) {}
};
template <class T> __host__ Holder(T *) -> Holder<T>;
Holder held = static_cast<int *>(nullptr);
#endif

#if PART(12) // The qualifier of a defaulted member does not count.
struct Plain {
  __device__ Plain() = default;
  __host__ Plain(const Plain &) = default;
  int value;
};
int plain_on_host() { return Plain().value; }
__device__ int plain_on_device(const Plain &plain) { return Plain(plain).value; }
#endif

#if PART(13) // Either side may use a constexpr function.
constexpr __device__ int width() { return 32; }
constexpr __host__ int height() { return 2; }
template <class T> constexpr __device__ int scale() { return 0; }
template <> constexpr __device__ int scale<int>() { return 1; }
// One that has an overload for the other side keeps to its own.
constexpr __device__ int side() { return 0; }
inline int side() { return 1; }
int width_on_host() { return width() * scale<int>() * side(); }
__device__ int height_on_device() { return height() + side(); }
#endif

#if PART(14) // A specialisation runs elsewhere than its template.
template <class T> int code_of();
template <> __device__ int code_of<char>();
template <> __device__ int code_of<char>() { return 100; }
template <> BOTH int code_of<short>() { return 200; }
template <class T> __device__ int weight() { return 0; }
template <> int weight<char>() { return 1000; }
template <> BOTH int weight<short>() { return 2000; }
#endif

#if PART(15) && (defined(ONLY) || defined(WITH_WARNINGS)) // Clang makes errors of these warnings.
struct Loose {
  static const float scale = 2.0f;
  template <class T> static __device__ bool is_between(T n) { return 0 < n < 5; }
};
template <class T> __device__ bool loose(int n) { return T::template is_between(n); }
#endif

__global__ void kernel(int *out);
#if PART(7) && __has_include("launch.h") // It has spaces in its chevrons.
#include "launch.h"
#else
void launch(int *out);
#endif

#ifndef ONLY
__constant__ int table[2];

__global__ void kernel(int *out) {
  assert(__isConstant(&table[threadIdx.x]) && !__isConstant(out) && !__isGlobal(table));
  assert(plain_on_device({}) == 0 && height_on_device() == 2);
  assert(code_of<char>() + code_of<short>() + weight<char>() + weight<short>() == 3300);
  pair<Seeded>()[threadIdx.x].value = threadIdx.x + 1;
  if (threadIdx.x == 0)
    space::first().index = 30;
  __syncthreads();
  Counter<int> counter = {1};
  out[threadIdx.x] = counter.next() + counter.as<int>() + twice(1) + negated(Late().get()) +
                     cube(2) + space::overall.index + pair<Seeded>()[1 - lane()].value;
}

int main() {
  int *out;
  cudaMallocManaged(&out, 2 * sizeof *out);
  launch(out);
  int listed = 0;
  for (int arch : {__CUDA_ARCH_LIST__})
    listed += arch >= 700;
  return cudaDeviceSynchronize() || out[0] != 41 || out[1] != 40 || listed != rank(0) ||
         twice(2) != 4 || relay() != 5 || apply(on_host, true) != 5 || plain_on_host() != 0 ||
         width_on_host() != 32 || code_of<short>() + weight<short>() != 2200;
}
#endif
