# As with a GPU, a kernel faults on plain host memory, and the host on device memory.
. "$(dirname "$0")/../lib.sh"

for flags in '-O0 --offload-arch=gfx90a' '-O2 --offload-arch=sm_80'; do
  read -ra flags <<<"$flags"
  ferry c++ "${flags[@]}" "$here/host-pointers.cu" -o program
  for mistake in plain range struct lambda; do
    exits 1 ./program $mistake
    has err 'bad access to host memory at 0x.* in kernel .*FERRY_HOST_MEMORY=1'
    FERRY_HOST_MEMORY=1 exits 0 ./program $mistake
  done
  exits 0 ./program right
done

FERRY_HOST_MEMORY=1 exits 0 ./program touch
if grep -qw ospke /proc/cpuinfo; then
  ulimit -c 0
  exits 139 ./program touch
  has err 'host code has touched device memory'
else
  exits 0 ./program touch
fi
