# A kernel is refused if host and device disagree on the part of an argument that it can read.
. "$(dirname "$0")/lib.sh"

cat >main.cu <<'END'
__managed__ int out;
template <class F> __global__ void run(F f) { f(); }
struct Job {
#if defined(__CUDA_ARCH__) && defined(MEMBER)
  int extra;
#endif
  int value;
#ifndef __CUDA_ARCH__
  long only_for_the_host;
#endif
  __device__ void operator()() const { out += value; }
};
int main(int argc, char **) {
  int first = 1, second = 2 * argc;
  run<<<1, 1>>>(Job{.value = 40});
  run<<<1, 1>>>([=] __device__ {
#if defined(__CUDA_ARCH__) || !defined(CAPTURE)
    out += second;
#else
    out += first;
#endif
  });
  return cudaDeviceSynchronize() || out != 42;
}
END
for side in device host; do stock "${cuda[@]}" --offload-$side-only -DCAPTURE -DMEMBER main.cu >stock.ll; done

refuses "main.cu:16:3: error: host and device disagree on argument 1 of the kernel 'run', at 'second'" \
  ferry c++ -DCAPTURE -DMEMBER -c main.cu
has err "main.cu:15:3: error: .* at 'value'"
[[ ! -e main.o ]] || fail "an object was left"
holds c++ main.cu
