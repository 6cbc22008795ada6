#!/usr/bin/env bash
# At -O0, OpenMP's code for NVIDIA is that of a link with no -O flag. Its bitcode stays unoptimised.
. "$(dirname "$0")/lib.sh"

unit main 'unsupported()' 'static int unsupported(void) {
#ifdef __NVPTX__
  __asm__ volatile("wgmma.fence.sync.aligned;");
#endif
  return 0;
}' >main.c
ours --offload-arch=sm_90a -O0 -c main.c
exits 0 ours --offload-arch=sm_90a -O0 main.o -o plain
same "$(grep -c 'warning.*wgmma' err)" 1
exits 0 ours --offload-arch=sm_90a main.o -o default
for program in plain default; do ferry inspect --extract $program.images $program >/dev/null; done
cmp plain.images/*.ptx default.images/*.ptx
! cmp -s plain.images/*.bc default.images/*.bc || fail 'the bitcode was optimised'

printf '#!/bin/sh\necho "ptxas $*" >&2\nexit 1\n' >ptxas
chmod +x ptxas
FERRY_PTXAS=./ptxas refuses 'ptxas .* -O3 .*--generate-line-info' \
  ours --offload-arch=sm_90a -g -O0 main.o
echo 'int main(void) {}' >whole.c
FERRY_PTXAS=./ptxas refuses 'ptxas .* -O0 .*--device-debug' ferry cc --gpu=sm_90 -g -O0 whole.c
