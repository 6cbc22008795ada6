# The PTX has the oldest version that its code needs, and ptxas takes it.
. "$(dirname "$0")/../lib.sh"
need_toolkit bin/ptxas

# version_of KERNEL: of a program with that kernel, built for sm_90.
version_of() {
  echo "$1 int main() {}" >kernel.cu
  FERRY_PTXAS=$toolkit/bin/ptxas ferry c++ --offload-arch=sm_90 kernel.cu -o kernel -Wl,--save-temps 2>err
  sed -n 's/^\.version //p' kernel.sm_90.ptx
}

same "$(version_of '__global__ void k(int *out) { *out = 1; }')" 7.8
same "$(version_of '__global__ void k() { asm volatile("fence.proxy.async;"); }')" 8.0
same "$(version_of '__global__ void k() { __nvvm_barrier_cluster_arrive_relaxed(); }')" 8.0
same "$(version_of 'struct T { int v[2000]; }; __global__ void k(T t, int *out) { *out = t.v[5]; }')" 8.1
same "$(version_of '__global__ void k(float2 *at) {
  asm volatile("red.global.add.v2.f32 [%0], {%1, %1};" : : "l"(at), "f"(1.f)); }')" 8.1
