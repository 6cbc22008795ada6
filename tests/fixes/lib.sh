# shellcheck shell=bash
# Each test here first shows a fault in clang as it comes, and then that ferry mends it. When the
# first part fails, clang has changed, and the mend may be deleted.
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

nvidia=(--target=nvptx64-nvidia-cuda -march=sm_90 -nogpulib -ffreestanding)
amd=(--target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib)
# A CUDA file, with the qualifiers and nothing else. Add --offload-device-only or --offload-host-only.
cuda=(-x hip --offload=nvptx64-nvidia-cuda --offload-arch=sm_90 --offload-new-driver -nogpuinc
  -nogpulib --cuda-path=/nonexistent -D__FERRY_CUDA__ -include "$here/bare_cuda.h"
  --cuda-feature=+ptx80 -I"$source_dir/include/cuda")

# stock ARGUMENT...: prints the IR that clang makes without the plugin.
stock() {
  "$llvm/clang" -w -fno-crash-diagnostics -S -emit-llvm -o - "$@"
}

# holds ARGUMENT...: ferry builds the program, and that ends with status 0.
holds() {
  ferry "$@" -o program
  OMP_TARGET_OFFLOAD=mandatory ./program || fail "ferry $* gave a program that fails"
}
