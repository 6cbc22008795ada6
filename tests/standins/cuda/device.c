#include "standins/cuda/standin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Thread_local CUcontext current_context;
static CUcontext primary[STANDIN_MAX_DEVICES];
static bool initialized, shut_down, lost;

int standin_cuda_version(void) { return (int)standin_setting("STANDIN_CUDA_VERSION", 13000); }

/* A lost GPU runs nothing. This cannot kill a kernel, so the loss shows once that has ended. */
static void lose_devices(void) {
  for (size_t i = 0; i < STANDIN_MAX_DEVICES; i++)
    while (primary[i] && primary[i]->pending)
      standin_wait(0);
  for (size_t i = 0; i < STANDIN_MAX_DEVICES; i++)
    if (primary[i])
      primary[i]->fault = CUDA_ERROR_ECC_UNCORRECTABLE;
  lost = true;
}

CUresult standin_cuda_enter(const char *function, unsigned needs) {
  if (shut_down)
    return CUDA_ERROR_DEINITIALIZED;
  if (!initialized && strcmp(function, "cuInit") != 0)
    standin_breach(function, "cuInit has not been called");
  if (needs & NEEDS_CONTEXT)
    standin_check(function, "context", current_context);
  enum standin_fault fault = standin_count_call(function, needs & ALLOCATES);
  if (fault == STANDIN_LOST)
    lose_devices();
  if (lost && strcmp(function, "cuCtxSetCurrent") != 0)
    return CUDA_ERROR_ECC_UNCORRECTABLE;
  if (fault == STANDIN_ERROR || fault == STANDIN_NO_MEMORY)
    return fault == STANDIN_ERROR ? CUDA_ERROR_UNKNOWN : CUDA_ERROR_OUT_OF_MEMORY;
  return needs & NEEDS_CONTEXT ? current_context->fault : CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult result, const char **out_name) {
  switch (result) {
#define NAME(value)                                                                                \
  case value:                                                                                      \
    *out_name = #value;                                                                            \
    return CUDA_SUCCESS
    NAME(CUDA_ERROR_OUT_OF_MEMORY);
    NAME(CUDA_ERROR_DEINITIALIZED);
    NAME(CUDA_ERROR_NO_DEVICE);
    NAME(CUDA_ERROR_INVALID_IMAGE);
    NAME(CUDA_ERROR_ECC_UNCORRECTABLE);
    NAME(CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
    NAME(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
    NAME(CUDA_ERROR_INVALID_CLUSTER_SIZE);
    NAME(CUDA_ERROR_ILLEGAL_ADDRESS);
    NAME(CUDA_ERROR_LAUNCH_FAILED);
    NAME(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH);
    NAME(CUDA_ERROR_UNKNOWN);
  default:
    *out_name = NULL;
    return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuGetErrorString(CUresult result, const char **out_text) {
  (void)result;
  *out_text = "from the stand-in";
  return CUDA_SUCCESS;
}

static void end_driver(void) {
  LOCK_SCOPE();
  shut_down = true;
}

CUresult cuInit(unsigned flags) {
  ENTER(0);
  REQUIRE(!flags, "flags must be 0");
  CUresult refusal = standin_setting("STANDIN_CUDA_INIT_RESULT", CUDA_SUCCESS);
  if (refusal || !standin_device_count())
    return refusal ?: CUDA_ERROR_NO_DEVICE;
  if (!initialized)
    atexit(end_driver);
  initialized = true;
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *out_version) {
  ENTER(0);
  *out_version = standin_cuda_version();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *out_count) {
  ENTER(0);
  *out_count = (int)standin_device_count();
  return CUDA_SUCCESS;
}

/* Handles are not ordinals, so that mixing the two shows. */
enum { FIRST_HANDLE = 100 };

static unsigned index_of(CUdevice device) {
  REQUIRE((unsigned)(device - FIRST_HANDLE) < standin_device_count(), "%d is no device", device);
  return device - FIRST_HANDLE;
}

CUresult cuDeviceGet(CUdevice *out_device, int ordinal) {
  ENTER(0);
  index_of(*out_device = FIRST_HANDLE + ordinal);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  ENTER(0);
  snprintf(name, size, "NVIDIA stand-in %u", index_of(device));
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *out_uuid, CUdevice device) {
  ENTER(0);
  memset(out_uuid, 0xa0 + (int)index_of(device), sizeof *out_uuid);
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *out_bytes, CUdevice device) {
  ENTER(0);
  index_of(device);
  *out_bytes = STANDIN_MEMORY_BYTES;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *out_value, CUdevice_attribute attribute, CUdevice device) {
  ENTER(0);
  struct ferry_arch arch = standin_arch("sm_90");
  const int values[][2] = {
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, MAX_THREADS},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, MAX_THREADS},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, MAX_THREADS},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, INT32_MAX},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, UINT16_MAX},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, UINT16_MAX},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, SHARED_BYTES},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1980000},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, STANDIN_UNITS},
      {CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, 0x18 + (int)index_of(device)},
      {CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, 0},
      {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 2619000},
      {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 5120},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 50 << 20},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
      {CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, 0},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, (int)ferry_arch_sm(&arch) / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, (int)ferry_arch_sm(&arch) % 10},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 228 << 10},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 65536},
      {CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 1},
      {CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 1},
      {CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, ferry_arch_sm(&arch) >= 90},
      {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 0},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, OPTIN_SHARED_BYTES},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 32},
  };
  for (size_t i = 0; i < FERRY_COUNT(values); i++)
    if (values[i][0] == (int)attribute) {
      *out_value = values[i][1];
      return CUDA_SUCCESS;
    }
  standin_breach(__func__, "attribute %d is not modelled", attribute);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *out_context, CUdevice device) {
  ENTER(ALLOCATES);
  CUcontext *context = &primary[index_of(device)];
  if (!*context) {
    *context = standin_create("context", sizeof **context);
    **context = (struct CUctx_st){.device = index_of(device), .stack_bytes = DEFAULT_STACK_BYTES};
  }
  (*context)->references++;
  *out_context = *context;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  LOCK_SCOPE();
  CUresult result = standin_cuda_enter(__func__, 0);
  CUcontext context = primary[index_of(device)];
  REQUIRE(context, "the context is not retained");
  if (result != CUDA_ERROR_DEINITIALIZED && --context->references == 0) {
    while (context->pending)
      standin_wait(0);
    primary[index_of(device)] = NULL;
    standin_retire(context);
    free(context);
  }
  return result;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  LOCK_SCOPE();
  CUresult result = standin_cuda_enter(__func__, 0);
  if (result != CUDA_ERROR_DEINITIALIZED)
    current_context = HANDLE("context", context);
  return result;
}

CUresult cuCtxGetLimit(size_t *out_value, CUlimit limit) {
  ENTER(NEEDS_CONTEXT);
  REQUIRE(limit == CU_LIMIT_STACK_SIZE, "limit %d is not modelled", limit);
  *out_value = current_context->stack_bytes;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  ENTER(NEEDS_CONTEXT | ALLOCATES);
  REQUIRE(limit == CU_LIMIT_STACK_SIZE, "limit %d is not modelled", limit);
  REQUIRE(value < 512 << 10, "a thread has under 512 KiB of local memory");
  standin_cuda_drain_context();
  current_context->stack_bytes = value;
  return CUDA_SUCCESS;
}
