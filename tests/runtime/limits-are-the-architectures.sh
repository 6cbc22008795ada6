# The virtual GPU has the limits of the architecture that it reports.
. "$(dirname "$0")/../lib.sh"

cat >limits.c <<'END'
#include <hip/hip_runtime_api.h>
#include <stdio.h>
int main(void) {
  hipDeviceProp_t device;
  if (hipGetDeviceProperties(&device, 0))
    return 1;
  printf("%zu %zu %d %d\n", device.sharedMemPerBlock >> 10, device.sharedMemPerBlockOptin >> 10,
         device.maxThreadsPerMultiProcessor, device.maxBlocksPerMultiProcessor);
}
END
ferry cc limits.c -lcudart -o limits
while read -r arch expected; do
  same "$arch $(FERRY_VIRTUAL_ARCH=$arch ./limits)" "$arch $expected"
done <<'END'
sm_70 48 96 2048 32
sm_75 48 64 1024 16
sm_80 48 163 2048 32
sm_86 48 99 1536 16
sm_89 48 99 1536 24
sm_90 48 227 2048 32
gfx90a 64 64 2048 32
gfx950 160 160 2048 32
END
