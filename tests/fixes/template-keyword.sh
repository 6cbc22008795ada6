# A call of a dependent member template may lack the keyword `template`, as with nvcc.
. "$(dirname "$0")/lib.sh"

cat >main.cu <<'END'
struct other {};
bool operator<(other, other);
template <class T> struct shape {
  T side;
  template <int N> static __device__ int scaled(int a, int b = 0) { return N * a + b; }
  template <int N, int M> __device__ int both(int a) { return side += N * M + a; }
};
template <class T, int N> struct user {
  template <class S> __device__ static int use(S *given, S own) {
    int sum = shape<T>::scaled<N>(1, 10);
    sum += 2 * -S::scaled<N + 1>(own.side);
    given->both<N, 2>(1);
    sum = own.both<2, N>(sum);
    return sum + (given->side < N) + (own.side < 99, given->side > 0);
  }
};
__global__ void kernel(int *out) {
  shape<int> given = {0};
  *out = user<int, 3>::use(&given, shape<int>{1}) * 100 + given.side;
}
#ifndef BARE
int main() {
  int *out;
  cudaMallocManaged(&out, sizeof *out);
  kernel<<<1, 1>>>(out);
  return cudaDeviceSynchronize() || *out != 1307;
}
#endif
END
exits 1 stock "${cuda[@]}" --offload-device-only -DBARE main.cu
has err 'main.cu:10:.*error'
holds nvcc -w main.cu
