#!/usr/bin/env bash
# A kernel is compiled when it is first launched, and again only when its own code changes.
. "$(dirname "$0")/../lib.sh"
export FERRY_CACHE_DIR=$PWD/cache
mkdir cache

binaries() { find cache -name '*.so' | wc -l; }

# compiles COUNT OUTPUT ARGUMENT...: the program prints OUTPUT, and adds COUNT binaries to the cache.
compiles() {
  local before
  before=$(binaries)
  exits 0 ./program "${@:3}"
  same "$(xargs <out)" "$2"
  same $(($(binaries) - before)) "$1"
}

build() { ferry nvcc -O2 -arch=sm_90a -lineinfo "$@" kernels.cu -o program 2>warnings; }

cp "$here/kernels.cu" .
build
line=$(grep -n 'void faulty' kernels.cu | cut -d: -f1)
has warnings "warning: .*kernels.cu:$((line - 1)): unsupported.* uses .*wgmma.*only on hardware"

# The first launch also needs the core, for the heap.
compiles 2 3 4
compiles 2 '3 10 11' 4-6
compiles 0 '3 10 11' 4-6
FERRY_LANES_WIDTH=4 compiles 1 3 4
FERRY_CHECK=1 compiles 2 3 4

# Objects and addresses of functions pass from one binary to another, in either tier.
compiles 2 111 0 1
FERRY_VIRTUAL_TIER=fibers compiles 1 111 0 1

refuses "kernels.cu:$((line - 1)): unsupported.* uses .*wgmma" ./program 4 2
same "$(xargs <out)" 3
refuses "bad access .* at .*kernels.cu:$line" ./program 3

# Many small kernels are compiled in batches, which later starts find.
before=$(binaries)
exits 0 ./program small 5-34
same "$(xargs <out)" "$(seq 10 39 | xargs)"
(($(binaries) - before < 15)) || fail "30 kernels took $(($(binaries) - before)) binaries"
compiles 0 "$(seq 39 -1 10 | xargs)" small $(seq 34 -1 5)

# One kernel changes, and all move down by two lines. Only the core has their lines in its key.
printf '\n\n' | cat - "$here/kernels.cu" >kernels.cu
build -DFACTOR=2
compiles 1 '10 11' 5-6
compiles 1 6 4
refuses "bad access .* at .*kernels.cu:$((line + 2))" ./program 3
