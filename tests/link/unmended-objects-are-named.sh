#!/usr/bin/env bash
# Device code that clang compiled without the plugin still links, with one warning.
. "$(dirname "$0")/lib.sh"

unit main 0 >main.c
unit other >other.c
unit third >third.c
ours --offload-arch=sm_90 -c main.c
exits 0 ours --offload-arch=sm_90 main.o
lacks err .
"$llvm/clang" -fopenmp --offload-arch=sm_90 -nogpulib -foffload-lto --cuda-feature=+ptx80 \
  -c other.c third.c
exits 0 ours --offload-arch=sm_90 main.o other.o third.o
same "$(wc -l <err)" 1
has err "warning: other.o lacks ferry's mends"
./a.out
