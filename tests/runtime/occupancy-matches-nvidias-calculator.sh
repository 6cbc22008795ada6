# The runtime's occupancy is that of NVIDIA's calculator, for each architecture.
. "$(dirname "$0")/../lib.sh"
need_toolkit include/cuda_occupancy.h

cat >occupancy.c <<'END'
#include "runtime/objects.h"

#include <cuda_occupancy.h>
#include <stdio.h>

static int expected(const struct ferry_device_info *device, const struct ferry_kernel_info *kernel,
                    int threads, size_t dynamic) {
  unsigned sm = ferry_arch_sm(&device->arch);
  cudaOccDeviceProp properties = {.computeMajor = (int)sm / 10,
                                  .computeMinor = (int)sm % 10,
                                  .maxThreadsPerBlock = (int)device->max_block_threads,
                                  .maxThreadsPerMultiprocessor = (int)device->unit_threads,
                                  .regsPerBlock = (int)device->unit_registers,
                                  .regsPerMultiprocessor = (int)device->unit_registers,
                                  .warpSize = 32,
                                  .sharedMemPerBlock = device->block_shared_bytes,
                                  .sharedMemPerMultiprocessor = device->unit_shared_bytes,
                                  .numSms = 1,
                                  .sharedMemPerBlockOptin = device->max_block_shared_bytes,
                                  .reservedSharedMemPerBlock =
                                      ferry_device_reserved_shared_bytes(device)};
  cudaOccFuncAttributes attributes = {.maxThreadsPerBlock = 1024,
                                      .numRegs = (int)kernel->registers,
                                      .sharedSizeBytes = kernel->shared_bytes,
                                      .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
                                      .maxDynamicSharedSizeBytes = dynamic,
                                      .numBlockBarriers = 1};
  cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
  cudaOccResult result;
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &attributes, &state, threads,
                                              dynamic))
    return -1;
  return result.activeBlocksPerMultiprocessor;
}

static unsigned below(unsigned limit) {
  static uint64_t seed = 1;
  seed = seed * 6364136223846793005u + 1442695040888963407u;
  return (seed >> 33) % limit;
}

int main(void) {
  static const unsigned sms[] = {70, 72, 75, 80, 86, 87, 89, 90, 100, 101, 103, 110, 120, 121};
  for (size_t i = 0; i < FERRY_COUNT(sms); i++) {
    struct ferry_device_info device = {.arch.vendor = FERRY_NVIDIA};
    snprintf(device.arch.processor, sizeof device.arch.processor, "sm_%u", sms[i]);
    rt_limits_model(&device);
    for (int trial = 0; trial < 50000; trial++) {
      struct ferry_kernel_info kernel = {.max_threads = 1024,
                                         .warp_size = 32,
                                         .registers = below(256) >> below(3),
                                         .shared_bytes = below(48 << 10) >> below(20)};
      unsigned threads = 1 + (below(1024) >> below(5));
      size_t dynamic = below(240 << 10) >> below(20);
      int ours = (int)rt_limits_occupancy(&device, &kernel, threads, dynamic);
      int theirs = expected(&device, &kernel, (int)threads, dynamic);
      if (ours != theirs) {
        printf("sm_%u, %u threads, %u registers, %u + %zu bytes: %d blocks, not %d\n", sms[i],
               threads, kernel.registers, kernel.shared_bytes, dynamic, ours, theirs);
        return 1;
      }
    }
  }
  return 0;
}
END
cp "$toolkit/include/cuda_occupancy.h" .
"$llvm/clang" -std=gnu17 -D_GNU_SOURCE -include stdbool.h -I"$source_dir/src" -I. -ffunction-sections \
  -Wl,--gc-sections occupancy.c "$source_dir"/src/{runtime/limits,image/arch,support/text}.c \
  -o occupancy
./occupancy
