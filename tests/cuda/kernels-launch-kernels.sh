# Dynamic parallelism: a kernel ends only when its descendants have, and each stream keeps its order.
. "$(dirname "$0")/../lib.sh"

cat >family.cu <<'END'
#include <memory>
#include <stdio.h>
struct label {
  char letter;
  double number;
};
static __global__ void say(label what) { printf("%c%g ", what.letter, what.number); }
template <class T> __global__ void show(T *values) { printf("%x ", values[1]); }
template <int Limit> __global__ void descend(int depth) {
  say<<<1, 1, 0, cudaStreamTailLaunch>>>({'t', (double)depth});
  say<<<1, 1>>>({'a', (double)depth});
  if (depth < Limit)
    descend<Limit><<<1, 1>>>(depth + 1);
  say<<<1, 1>>>({'b', (double)depth});
}
__host__ __device__ void show_from_anywhere(int *values) { show<<<1, 1>>>(values); }
extern "C" __global__ void count(int *total) { atomicAdd(total, 1); }
__global__ void move(int *values) {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMemsetAsync(values, 0, 4, stream);
  count<<<3, 7, 0, stream>>>(values);
  cudaMemcpyAsync(values + 1, values, 4, cudaMemcpyDeviceToDevice, stream);
  show<<<1, 1, 0, stream>>>(values);
  cudaStreamDestroy(stream);
}
template <int Blocks> struct counter {
  struct inner {
    __device__ void launch(int *total) { count<<<Blocks, 1>>>(total); }
  };
  __device__ void twice(int *total) {
    inner().launch(total);
    count<<<Blocks, 1>>>(total);
  }
};
struct through_pointer {
  __host__ __device__ static void launch(void (*kernel)(int *), int *total) { kernel<<<1, 1>>>(total); }
};
__global__ void fan_out(int *total) {
  counter<2>().twice(total);
#ifdef REACH_POINTER
  through_pointer::launch(nullptr, total);
#endif
}
__global__ void too_wide(int *total) { count<<<1, 2048>>>(total); }
int main() {
  int *values;
  cudaMalloc(&values, 8);
  std::unique_ptr<void, decltype(&cudaFree)> owner(values, cudaFree);
  descend<1><<<1, 1>>>(0);
  move<<<1, 1>>>(values);
  fan_out<<<2, 4>>>(values + 1);
  through_pointer::launch(count, values + 1);
  show_from_anywhere(values);
  too_wide<<<1, 1>>>(values);
  return cudaDeviceSynchronize() != cudaErrorLaunchFailure;
}
END
ferry c++ -fgpu-rdc --offload-arch=sm_90,gfx90a family.cu -o family
for arch in sm_90 gfx90a; do
  FERRY_VIRTUAL_ARCH=$arch exits 0 ./family
  same "$(xargs <out)" 'a0 a1 b1 t1 b0 t0 15 36'
  has err 'work that a kernel added has failed: cannot launch count: the block has 2048 threads'
done
refuses 'launch_through_a_pointer' ferry c++ -fgpu-rdc -DREACH_POINTER family.cu

# Kernels of different streams overlap, each with its own children, and a kernel may wait for its child.
cat >overlap.cu <<'END'
__device__ volatile int flags[4];
__global__ void set(int flag) { flags[flag] = 1; }
__global__ void await(int flag) {
  while (!flags[flag]) {
  }
}
__global__ void fail_unless(int flag) {
  if (!flags[flag])
    __trap();
}
__global__ void first() {
  fail_unless<<<1, 1, 0, cudaStreamTailLaunch>>>(2);
  set<<<1, 1>>>(1);
  while (!flags[2]) {
  }
}
__global__ void second() {
  while (!flags[1]) {
  }
  set<<<1, 1>>>(3);
}
int main() {
  cudaStream_t streams[3];
  for (cudaStream_t &stream : streams)
    cudaStreamCreate(&stream);
  await<<<1, 1, 0, streams[0]>>>(0);
  set<<<1, 1, 0, streams[1]>>>(0);
  first<<<1, 1, 0, streams[1]>>>();
  second<<<1, 1, 0, streams[2]>>>();
  fail_unless<<<1, 1, 0, streams[2]>>>(3);
  set<<<1, 1, 0, streams[2]>>>(2);
  return cudaDeviceSynchronize();
}
END
ferry c++ -fgpu-rdc --offload-arch=sm_90,gfx90a overlap.cu -o overlap
for arch in sm_90 gfx90a; do
  FERRY_VIRTUAL_ARCH=$arch exits 0 timeout 60 ./overlap
done

# As with nvcc, a device function may name calls that the device lacks, until a kernel reaches it.
cat >named.cu <<'END'
#include <memory>
__device__ void explain(void **room) {
  int device;
  printf("%s\n", cudaGetErrorString(cudaMalloc(room, cudaGetDevice(&device))));
}
__global__ void kernel(void **room) {
#ifdef REACH
  explain(room);
#endif
}
int main() {
  void **room;
  cudaMalloc(&room, sizeof *room);
  std::unique_ptr<void, decltype(&cudaFree)> owner(room, cudaFree);
  kernel<<<1, 1>>>(room);
  return cudaDeviceSynchronize();
}
END
for flag in -rdc=false -rdc=true; do
  ferry nvcc $flag named.cu -o named
  exits 0 ./named
  refuses 'cudaGetDevice' ferry nvcc $flag -DREACH named.cu
  has err 'kernels have only a part of the runtime API'
done

# A lambda launches for the side that calls it, wherever it is written.
cat >lambdas.cu <<'END'
#include <string>
__managed__ int total;
__global__ void add(int step) { atomicAdd(&total, step); }
template <class Action> __global__ void call(Action action) { action(); }
template <class T> struct steps {
  void on_host(T step) {
    std::string name = "host";
    [&] { add<<<1, 1>>>(step); }();
    [&](auto times) { add<<<1, 1>>>(times * step * name.size()); }(2);
    void (*pointer)(int) = add;
    [&] { pointer<<<1, 1>>>(step); }();
  }
};
struct plain {
  void on_host() { [] { add<<<1, 1>>>(100); }(); }
};
int main() {
  steps<int>().on_host(1);
  plain().on_host();
  call<<<1, 1>>>([] __device__() { add<<<1, 1>>>(1000); });
  return cudaDeviceSynchronize() || total != 1110;
}
END
ferry nvcc -rdc=true lambdas.cu -o lambdas
exits 0 ./lambdas
