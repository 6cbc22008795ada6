# What nvcc accepts and clang does not. Each numbered part is one thing that clang refuses.
. "$(dirname "$0")/lib.sh"

cat >launch.h <<'END'
inline void launch(int *out) { kernel << <1, 2 >> > (out); }
END
cp "$here/nvcc_rules.cuh" main.cu
for part in {1..15}; do
  if stock "${cuda[@]}" --offload-device-only -DONLY=$part main.cu >stock.log 2>&1 &&
    stock "${cuda[@]}" --offload-host-only -DONLY=$part main.cu >stock.log 2>&1; then
    fail "clang accepts part $part"
  fi
done
stock "${cuda[@]}" --offload-device-only -DONLY=0 main.cu >stock.ll

holds nvcc -arch=sm_80 -Xcompiler -Wall -I. main.cu 2>warnings
lacks warnings warning
holds nvcc -arch=gfx90a -rdc=true -G -w -DWITH_WARNINGS -I. main.cu

# What a kernel does reach is still an error.
cat >wrong.cu <<'END'
int on_host();
__host__ __device__ int relay() { return on_host(); }
template <class T> __global__ void kernel(int *out) {
#if WRONG == 1
  *out = relay();
#elif WRONG == 2
  *out = on_host();
#else
  __shared__ T count = 0;
#endif
}
int on_host() { kernel<int><<<1, 1>>>(nullptr); return 0; }
int main() {}
END
refuses "undefined device symbol 'on_host" ferry nvcc -DWRONG=1 wrong.cu
has err 'wrong.cu:2'
refuses "wrong.cu:7:.*no matching function" ferry nvcc -DWRONG=2 wrong.cu
refuses "wrong.cu:9:.*not supported for __shared__" ferry nvcc -DWRONG=3 wrong.cu

# A warning is no error, and none comes of what only an #if hides from the host's pass.
cat >hidden.cu <<'END'
__device__ int hidden(int only_for_device) {
#ifdef __CUDA_ARCH__
  return only_for_device;
#endif
}
__device__ int whole(int spare) { return 0; }
END
exits 0 ferry nvcc -fsyntax-only -Xcompiler -Wall,-Wextra,-Werror hidden.cu
has err "hidden.cu:6:.*unused parameter 'spare'"
has err '^1 warning generated'
