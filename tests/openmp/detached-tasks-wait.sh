. "$(dirname "$0")/../lib.sh"

# Vector code for these regions takes seconds to compile, and has nothing to do with tasks.
export FERRY_VIRTUAL_TIER=fibers
for level in -O0 -O2; do
  ferry cc -fopenmp $level --offload-arch=sm_90,gfx90a "$here/detach.c" -o detach
  FERRY_VIRTUAL_ARCH=sm_90 ./detach
  FERRY_VIRTUAL_ARCH=gfx90a ./detach
done
ferry run --check ./detach
