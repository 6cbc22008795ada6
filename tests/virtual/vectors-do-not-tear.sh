# A vector that one block publishes reaches another whole. CUB's scans keep a value and its status in
# one. A fault shows only where the two blocks get a core each.
. "$(dirname "$0")/../lib.sh"

cat >vectors.cu <<'END'
#include <cassert>
enum { ROUNDS = 300000 };

#define IN_PTX(name, load, store, word, constraint)                                                \
  struct name {                                                                                    \
    static __device__ void put(void *at, word n) {                                                 \
      asm volatile(store " [%0], {%1, %1};" ::"l"(at), constraint(n) : "memory");                  \
    }                                                                                              \
    static __device__ bool is_whole(void *at) {                                                    \
      word a, b;                                                                                   \
      asm volatile(load " {%0, %1}, [%2];" : "=" constraint(a), "=" constraint(b) : "l"(at)        \
                   : "memory");                                                                    \
      return a == b;                                                                               \
    }                                                                                              \
  }
IN_PTX(cached, "ld.cg.v2.u64", "st.cg.v2.u64", long, "l");
IN_PTX(relaxed, "ld.relaxed.gpu.v2.u64", "st.relaxed.gpu.v2.u64", long, "l");
IN_PTX(ordered, "ld.acquire.gpu.v2.u64", "st.release.gpu.v2.u64", long, "l");
IN_PTX(narrow, "ld.volatile.global.v2.u32", "st.volatile.global.v2.u32", int, "r");

struct intrinsics {
  static __device__ void put(void *at, int n) { __stcg((int4 *)at, make_int4(n, n, n, n)); }
  static __device__ bool is_whole(void *at) {
    int4 got = __ldcg((int4 *)at);
    return got.x == got.y && got.x == got.z && got.x == got.w;
  }
};

template <class Way> __global__ void exchange(int4 *slots, int *torn) {
  for (int round = 0; round < ROUNDS; round++)
    if (blockIdx.x)
      Way::put(&slots[threadIdx.x], round);
    else if (!Way::is_whole(&slots[threadIdx.x]))
      *torn = 1;
}

__managed__ int4 slots[4];
__managed__ int torn;

template <class Way> void test() {
  memset(slots, 0, sizeof slots);
  exchange<Way><<<2, 4>>>(slots, &torn);
  assert(!cudaDeviceSynchronize() && !torn);
}

int main() {
  test<cached>(), test<relaxed>(), test<ordered>(), test<narrow>(), test<intrinsics>();
}
END
ferry c++ -O2 -arch=sm_80 vectors.cu -o vectors
for tier in lanes fibers; do
  FERRY_VIRTUAL_TIER=$tier exits 0 ./vectors
done
if has_backend cuda; then
  # The stand-in driver runs the PTX.
  FERRY_DEVICE=cuda FERRY_CUDA_DRIVER=$FERRY_BUILD/tests/lib/libcuda-standin.so exits 0 ./vectors
fi
