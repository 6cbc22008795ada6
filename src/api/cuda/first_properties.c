/* The layout that cudaDeviceProp had in ferry's first release. Programs that were built then call
 * the symbols that end in _ferry. */
#include "api/cuda/properties.h"

#include <string.h>

struct first_properties {
  char name[256], gcnArchName[256];
  cudaUUID_t uuid;
  size_t totalGlobalMem, totalConstMem, memPitch;
  size_t sharedMemPerBlock, sharedMemPerBlockOptin, reservedSharedMemPerBlock;
  size_t sharedMemPerMultiprocessor, maxSharedMemoryPerMultiProcessor;
  size_t textureAlignment, texturePitchAlignment, surfaceAlignment;
  int major, minor, warpSize, multiProcessorCount;
  int regsPerBlock, regsPerMultiprocessor;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
  int maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor;
  int clockRate, memoryClockRate, memoryBusWidth;
  int l2CacheSize, persistingL2CacheMaxSize, accessPolicyMaxWindowSize;
  int globalL1CacheSupported, localL1CacheSupported;
  int pciDomainID, pciBusID, pciDeviceID, isMultiGpuBoard, multiGpuBoardGroupID;
  int integrated, computeMode, tccDriver, ECCEnabled, kernelExecTimeoutEnabled;
  int deviceOverlap, asyncEngineCount, concurrentKernels, streamPrioritiesSupported;
  int computePreemptionSupported, cooperativeLaunch, cooperativeMultiDeviceLaunch, clusterLaunch;
  int unifiedAddressing, canMapHostMemory, hostRegisterSupported, hostNativeAtomicSupported;
  int canUseHostPointerForRegisteredMem, memoryPoolsSupported;
  int managedMemory, concurrentManagedAccess, directManagedMemAccessFromHost;
  int pageableMemoryAccess, pageableMemoryAccessUsesHostPageTables;
  int maxTexture1D, maxTexture1DLinear, maxTexture2D[2], maxTexture3D[3];
  int maxTexture1DLayered[2], maxTexture2DLayered[3];
  int reserved[64];
};

/* clang-format off */
#define FOR_EACH_MEMBER(apply) \
  apply(name) apply(uuid) apply(totalGlobalMem) apply(totalConstMem) apply(memPitch) \
  apply(sharedMemPerBlock) apply(sharedMemPerBlockOptin) apply(reservedSharedMemPerBlock) \
  apply(sharedMemPerMultiprocessor) apply(maxSharedMemoryPerMultiProcessor) \
  apply(textureAlignment) apply(texturePitchAlignment) apply(surfaceAlignment) apply(major) \
  apply(minor) apply(warpSize) apply(multiProcessorCount) apply(regsPerBlock) \
  apply(regsPerMultiprocessor) apply(maxThreadsPerBlock) apply(maxThreadsDim) apply(maxGridSize) \
  apply(maxThreadsPerMultiProcessor) apply(maxBlocksPerMultiProcessor) apply(clockRate) \
  apply(memoryClockRate) apply(memoryBusWidth) apply(l2CacheSize) \
  apply(persistingL2CacheMaxSize) apply(accessPolicyMaxWindowSize) apply(globalL1CacheSupported) \
  apply(localL1CacheSupported) apply(pciDomainID) apply(pciBusID) apply(pciDeviceID) \
  apply(isMultiGpuBoard) apply(multiGpuBoardGroupID) apply(integrated) apply(computeMode) \
  apply(tccDriver) apply(ECCEnabled) apply(kernelExecTimeoutEnabled) apply(deviceOverlap) \
  apply(asyncEngineCount) apply(concurrentKernels) apply(streamPrioritiesSupported) \
  apply(computePreemptionSupported) apply(cooperativeLaunch) apply(cooperativeMultiDeviceLaunch) \
  apply(clusterLaunch) apply(unifiedAddressing) apply(canMapHostMemory) \
  apply(hostRegisterSupported) apply(hostNativeAtomicSupported) \
  apply(canUseHostPointerForRegisteredMem) apply(memoryPoolsSupported) apply(managedMemory) \
  apply(concurrentManagedAccess) apply(directManagedMemAccessFromHost) \
  apply(pageableMemoryAccess) apply(pageableMemoryAccessUsesHostPageTables) apply(maxTexture1D) \
  apply(maxTexture1DLinear) apply(maxTexture2D) apply(maxTexture3D) apply(maxTexture1DLayered) \
  apply(maxTexture2DLayered)
/* clang-format on */

static cudaError_t get_properties(struct first_properties *out, int device) {
  CUDA_REQUIRE(out);
  struct cudaDeviceProp now;
  CUDA_TRY(cuda_properties(&now, device));
  memset(out, 0, sizeof *out);
  memcpy(out->gcnArchName, now.gcnArchName, sizeof now.gcnArchName);
#define COPY(member) memcpy(&out->member, &now.member, sizeof now.member);
  FOR_EACH_MEMBER(COPY)
#undef COPY
  return cudaSuccess;
}

static cudaError_t choose_device(int *out_device, const struct first_properties *wanted) {
  CUDA_REQUIRE(wanted);
  return cuda_choose_device(out_device, wanted->major, wanted->minor, wanted->totalGlobalMem);
}

CUDA_VERSION_OF(GetDeviceProperties, _ferry, (struct first_properties * out, int device),
                get_properties(out, device))
CUDA_VERSION_OF(ChooseDevice, _ferry, (int *out_device, const struct first_properties *wanted),
                choose_device(out_device, wanted))
