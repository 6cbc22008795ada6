# CUDA's atomics reach the PTX with their own scope, each as one instruction.
. "$(dirname "$0")/../lib.sh"

# Once stock clang keeps the scope, fixes/atomic_scopes.c can go.
echo 'void add(int *at) { __scoped_atomic_fetch_add(at, 1, 0, __MEMORY_SCOPE_WRKGRP); }' |
  "$llvm/clang" -xc --target=nvptx64-nvidia-cuda -march=sm_80 --cuda-feature=+ptx78 --cuda-path=/nonexistent -nogpulib -S \
    -emit-llvm - -o stock.ll
has stock.ll atomicrmw
lacks stock.ll syncscope

cat >scopes.cu <<'END'
__global__ void update(int *at) {
  atomicAdd(at, 1);
  atomicMax_system(at + 1, 1);
  atomicCAS_block(at + 2, 0, 1);
  atomicCAS(at + 3, 0, 2);
}
int main() {}
END
for level in -O0 -O2; do
  ferry c++ $level --offload-arch=sm_80 scopes.cu -o scopes -Wl,--save-temps
  has scopes.sm_80.ptx 'atom(.global)?.add'
  has scopes.sm_80.ptx 'atom.relaxed.sys(.global)?.max'
  has scopes.sm_80.ptx 'atom.relaxed.cta(.global)?.cas'
  has scopes.sm_80.ptx 'atom.relaxed.gpu(.global)?.cas'
  same "$(grep -c '\.sys' scopes.sm_80.ptx)" 1
done
