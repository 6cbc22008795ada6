#include "api/cuda/properties.h"
#include "api/cuda/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void set_capability(const struct ferry_arch *arch, struct cudaDeviceProp *out) {
  unsigned sm = ferry_arch_sm(arch);
  size_t length = strlen(arch->processor);
  if (arch->vendor == FERRY_AMD && cuda_thread.hip && length >= strlen("gfx900")) {
    /* The last two characters are the minor version and the stepping. */
    char major[8] = {0};
    memcpy(major, arch->processor + 3, FERRY_MIN(length - 5, sizeof major - 1));
    sm = strtoul(major, NULL, 10) * 10 + (arch->processor[length - 2] - '0');
  } else if (!sm) {
    sm = 70; /* what __CUDA_ARCH__ says in code for AMD */
  }
  out->major = (int)sm / 10;
  out->minor = (int)sm % 10;
}

_Static_assert(sizeof(struct cudaDeviceProp) == 1032, "the layout is that of CUDA 12");

cudaError_t cuda_properties(struct cudaDeviceProp *out, int device) {
  struct cuda_context *context;
  CUDA_REQUIRE(out);
  CUDA_TRY(cuda_context_at(device, &context));
  const struct ferry_device_info *info = context->info;
  bool managed = info->caps & FERRY_CAP_MANAGED;
  bool has_cache_policies = ferry_arch_sm(&info->arch) >= 80;
  *out = (struct cudaDeviceProp){
      .totalGlobalMem = info->memory_bytes,
      .totalConstMem = 64 << 10,
      .memPitch = INT_MAX,
      .sharedMemPerBlock = info->block_shared_bytes,
      .sharedMemPerBlockOptin = info->max_block_shared_bytes,
      .sharedMemPerMultiprocessor = info->unit_shared_bytes,
      .maxSharedMemoryPerMultiProcessor = info->unit_shared_bytes,
      .reservedSharedMemPerBlock = ferry_device_reserved_shared_bytes(info),
      .textureAlignment = CUDA_TEXTURE_ALIGNMENT,
      .texturePitchAlignment = CUDA_TEXTURE_PITCH_ALIGNMENT,
      .surfaceAlignment = CUDA_TEXTURE_ALIGNMENT,
      .maxTexture1D = CUDA_MAX_WIDTH,
      .maxTexture1DMipmap = CUDA_MAX_LAYER_SIDE,
      .maxTexture1DLinear = CUDA_MAX_LINEAR_WIDTH,
      .maxTexture2D = {CUDA_MAX_WIDTH, CUDA_MAX_HEIGHT},
      .maxTexture2DMipmap = {CUDA_MAX_LAYER_SIDE, CUDA_MAX_LAYER_SIDE},
      .maxTexture2DLinear = {CUDA_MAX_WIDTH, CUDA_MAX_LINEAR_HEIGHT, CUDA_MAX_LINEAR_PITCH},
      .maxTexture2DGather = {CUDA_MAX_LAYER_SIDE, CUDA_MAX_LAYER_SIDE},
      .maxTexture3D = {CUDA_MAX_3D_SIDE, CUDA_MAX_3D_SIDE, CUDA_MAX_3D_SIDE},
      .maxTexture3DAlt = {CUDA_MAX_3D_SIDE, CUDA_MAX_3D_SIDE, CUDA_MAX_3D_SIDE},
      .maxTextureCubemap = CUDA_MAX_LAYER_SIDE,
      .maxTexture1DLayered = {CUDA_MAX_LAYER_SIDE, CUDA_MAX_LAYERS},
      .maxTexture2DLayered = {CUDA_MAX_LAYER_SIDE, CUDA_MAX_LAYER_SIDE, CUDA_MAX_LAYERS},
      .maxTextureCubemapLayered = {CUDA_MAX_LAYER_SIDE, CUDA_MAX_LAYERS / 6 * 6},
      .maxSurface1D = CUDA_MAX_LAYER_SIDE,
      .maxSurface2D = {CUDA_MAX_WIDTH, CUDA_MAX_HEIGHT},
      .maxSurface3D = {CUDA_MAX_3D_SIDE, CUDA_MAX_3D_SIDE, CUDA_MAX_3D_SIDE},
      .maxSurface1DLayered = {CUDA_MAX_LAYER_SIDE, CUDA_MAX_LAYERS},
      .maxSurface2DLayered = {CUDA_MAX_LAYER_SIDE, CUDA_MAX_LAYER_SIDE, CUDA_MAX_LAYERS},
      .maxSurfaceCubemap = CUDA_MAX_LAYER_SIDE,
      .maxSurfaceCubemapLayered = {CUDA_MAX_LAYER_SIDE, CUDA_MAX_LAYERS / 6 * 6},
      .warpSize = cuda_thread.hip ? (int)info->warp_size : 32,
      .multiProcessorCount = (int)info->compute_units,
      .regsPerBlock = (int)info->unit_registers,
      .regsPerMultiprocessor = (int)info->unit_registers,
      .maxThreadsPerBlock = (int)info->max_block_threads,
      .maxThreadsPerMultiProcessor = (int)info->unit_threads,
      .maxBlocksPerMultiProcessor = (int)info->unit_blocks,
      .clockRate = (int)info->clock_khz,
      .memoryClockRate = (int)info->memory_clock_khz,
      .memoryBusWidth = (int)info->memory_bus_bits,
      .l2CacheSize = (int)info->cache_bytes,
      .persistingL2CacheMaxSize = has_cache_policies ? (int)info->cache_bytes / 2 : 0,
      .accessPolicyMaxWindowSize = has_cache_policies ? 128 << 20 : 0,
      .streamPrioritiesSupported = 1,
      .singleToDoublePrecisionPerfRatio = 2,
      .globalL1CacheSupported = 1,
      .localL1CacheSupported = 1,
      .pciDomainID = (int)info->pci_domain,
      .pciBusID = (int)info->pci_bus,
      .pciDeviceID = (int)info->pci_device,
      .deviceOverlap = 1,
      .asyncEngineCount = 1,
      .concurrentKernels = 1,
      .unifiedAddressing = 1,
      .canMapHostMemory = 1,
      .hostRegisterSupported = 1,
      .hostNativeAtomicSupported = (info->caps & FERRY_CAP_CPU) != 0,
      .managedMemory = managed,
      .concurrentManagedAccess = managed,
      .pageableMemoryAccess = ferry_device_shares_host_memory(context->device),
      .canUseHostPointerForRegisteredMem = (info->caps & FERRY_CAP_HOST_MEMORY) != 0,
      .hostRegisterReadOnlySupported = 1,
      .memoryPoolsSupported = 1,
      .cooperativeLaunch = (info->caps & FERRY_CAP_COOPERATIVE) != 0,
      .clusterLaunch = (info->caps & FERRY_CAP_CLUSTERS) != 0,
  };
  for (int axis = 0; axis < 3; axis++) {
    out->maxThreadsDim[axis] = (int)info->max_block[axis];
    out->maxGridSize[axis] = (int)FERRY_MIN(info->max_grid[axis], INT_MAX);
  }
  snprintf(out->name, sizeof out->name, "%s", info->name);
  snprintf(out->gcnArchName, sizeof out->gcnArchName, "%s", ferry_arch_name(&info->arch).text);
  memcpy(out->uuid.bytes, info->uuid, sizeof out->uuid.bytes);
  set_capability(&info->arch, out);
  return cudaSuccess;
}

CUDA_VERSION_OF(GetDeviceProperties, _v2, (struct cudaDeviceProp * out, int device),
                cuda_properties(out, device))

CUDA_CALL(DeviceGetAttribute, (int *out_value, enum cudaDeviceAttr attribute, int device),
          (out_value, attribute, device)) {
  struct cudaDeviceProp properties;
  CUDA_REQUIRE(out_value);
  CUDA_TRY(cuda_properties(&properties, device));
  switch (attribute) {
#define __FERRY_ATTRIBUTE(value, name, hip_name, member)                                           \
  case value:                                                                                      \
    *out_value = (int)properties.member;                                                           \
    return cudaSuccess;
#include <ferry/attributes.def>
#undef __FERRY_ATTRIBUTE
  default:
    return cuda_fail(cudaErrorInvalidValue, "there is no attribute %d", (int)attribute);
  }
}

cudaError_t cuda_choose_device(int *out_device, int major, int minor, size_t memory_bytes) {
  int count;
  CUDA_REQUIRE(out_device);
  CUDA_TRY(cuda_context_count(&count));
  *out_device = 0;
  for (int device = count; device--;) {
    struct cudaDeviceProp has;
    CUDA_TRY(cuda_properties(&has, device));
    if (has.major * 10 + has.minor >= major * 10 + minor && has.totalGlobalMem >= memory_bytes)
      *out_device = device;
  }
  return cudaSuccess;
}

static cudaError_t choose_device(int *out_device, const struct cudaDeviceProp *wanted) {
  CUDA_REQUIRE(wanted);
  return cuda_choose_device(out_device, wanted->major, wanted->minor, wanted->totalGlobalMem);
}

CUDA_VERSION_OF(ChooseDevice, _v2, (int *out_device, const struct cudaDeviceProp *wanted),
                choose_device(out_device, wanted))

CUDA_CALL(DeviceGetPCIBusId, (char *out_text, int size, int device), (out_text, size, device)) {
  struct cuda_context *context;
  CUDA_REQUIRE(out_text && size > 0);
  CUDA_TRY(cuda_context_at(device, &context));
  const struct ferry_device_info *info = context->info;
  snprintf(out_text, size, "%04X:%02X:%02X.0", info->pci_domain, info->pci_bus, info->pci_device);
  return cudaSuccess;
}

/* Takes [domain:]bus:device[.function]. */
CUDA_CALL(DeviceGetByPCIBusId, (int *out_device, const char *text), (out_device, text)) {
  CUDA_REQUIRE(out_device && text);
  unsigned long domain = 0, bus = 0, slot = 0;
  int parts = 0, count;
  for (char *end; parts < 3; text = end + 1) {
    domain = bus;
    bus = slot;
    slot = strtoul(text, &end, 16);
    parts++;
    CUDA_REQUIRE(end != text);
    if (*end != ':')
      break;
  }
  CUDA_REQUIRE(parts >= 2);
  CUDA_TRY(cuda_context_count(&count));
  for (*out_device = 0; *out_device < count; ++*out_device) {
    struct cuda_context *context;
    CUDA_TRY(cuda_context_at(*out_device, &context));
    const struct ferry_device_info *info = context->info;
    if (info->pci_domain == domain && info->pci_bus == bus && info->pci_device == slot)
      return cudaSuccess;
  }
  return cuda_fail(cudaErrorInvalidDevice, "no device is at %lx:%lx:%lx", domain, bus, slot);
}

static cudaError_t get_version(int *out_version) {
  CUDA_REQUIRE(out_version);
  *out_version = cuda_thread.hip ? HIP_VERSION : CUDART_VERSION;
  return cudaSuccess;
}

CUDA_FORWARD(DriverGetVersion, (int *out_version), get_version(out_version))
CUDA_FORWARD(RuntimeGetVersion, (int *out_version), get_version(out_version))

/* --- HIP's versions of the driver API's queries. A device is its ordinal. */

static cudaError_t get_device(int *out_device, int ordinal) {
  CUDA_REQUIRE(out_device);
  *out_device = ordinal;
  return cuda_context_at(ordinal, &(struct cuda_context *){0});
}

static cudaError_t get_name(char *out_name, int size, int device) {
  struct cuda_context *context;
  CUDA_REQUIRE(out_name && size > 0);
  CUDA_TRY(cuda_context_at(device, &context));
  snprintf(out_name, size, "%s", context->info->name);
  return cudaSuccess;
}

static cudaError_t get_memory(size_t *out_bytes, int device) {
  struct cuda_context *context;
  CUDA_REQUIRE(out_bytes);
  CUDA_TRY(cuda_context_at(device, &context));
  *out_bytes = context->info->memory_bytes;
  return cudaSuccess;
}

CUDA_ENTRY(hipInit, (unsigned flags), flags ? cudaErrorInvalidValue : cuda_context_count(&(int){0}))
CUDA_ENTRY(hipDeviceGet, (int *out_device, int ordinal), get_device(out_device, ordinal))
CUDA_ENTRY(hipDeviceGetName, (char *out_name, int size, int device),
           get_name(out_name, size, device))
CUDA_ENTRY(hipDeviceTotalMem, (size_t *out_bytes, int device), get_memory(out_bytes, device))
CUDA_ENTRY(hipDeviceComputeCapability, (int *out_major, int *out_minor, int device),
           do_DeviceGetAttribute(out_major, cudaDevAttrComputeCapabilityMajor, device)
               ?: do_DeviceGetAttribute(out_minor, cudaDevAttrComputeCapabilityMinor, device))
