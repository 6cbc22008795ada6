# A lambda that only one pass sees does not change which kernel runs.
. "$(dirname "$0")/lib.sh"

cat >main.cu <<'END'
__managed__ int out;
template <class F> __global__ void run(F f) { out = f(); }
template <class F> auto result(F f) { run<<<1, 1>>>(f); cudaDeviceSynchronize(); return out; }
#ifdef __CUDA_ARCH__
#define ON_HOST(...)
#define NOTE
#else
#define ON_HOST(...) __VA_ARGS__
#define NOTE [] {}();
#endif
#define AFTER_NOTE(n) NOTE if (result([] __device__ { return n; }) != n) return n;

inline int shared_with_other_files() {
#ifndef __CUDA_ARCH__
  [] {}();
#endif
  return result([] { return 1; }) != 1 || result([] { return 2; }) != 2;
}

template <int... N> int pack() {
  ON_HOST([] {}();)
  return (... || (result([] __device__ { return N; }) != N));
}

int main() {
  AFTER_NOTE(3) AFTER_NOTE(4)
#ifdef __CUDA_ARCH__
  auto only_here = [] __device__ { return 0; };
  auto twin = [] __device__ { return 5; };
#else
  auto twin = [] __device__ { return 0; };
#endif
  return result(twin) != 5 || shared_with_other_files() || pack<6, 7, 8>();
}
END
kernels() { stock "${cuda[@]}" "$1" main.cu | grep -oE '_Z3run[A-Za-z0-9_]+' | sort -u; }
[[ $(kernels --offload-device-only) != "$(kernels --offload-host-only)" ]] || fail "clang agrees"
holds c++ --offload-arch=sm_90,gfx90a main.cu

cat >main.cpp <<'END'
template <class F> int result(F f) {
  int out;
#pragma omp target map(from : out)
  out = f();
  return out;
}
inline int check() {
#ifndef __NVPTX__
  [] { return 0; }();
#endif
  return result([] { return 1; }) != 1 || result([] { return 2; }) != 2;
}
int main() { return check() || result([] { return 3; }) != 3; }
END
holds c++ -fopenmp --offload-arch=sm_90 main.cpp
