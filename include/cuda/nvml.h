/* The part of NVML that CUDA programs use to describe their device, answered by the runtime API on
 * any back end. Clocks are the device's nominal ones. */
#pragma once

#include "cuda_runtime_api.h"

#include <stdio.h>

typedef enum nvmlReturn_enum {
  NVML_SUCCESS = 0,
  NVML_ERROR_INVALID_ARGUMENT = 2,
  NVML_ERROR_NOT_SUPPORTED = 3,
  NVML_ERROR_NOT_FOUND = 6
} nvmlReturn_t;

typedef enum nvmlClockType_enum {
  NVML_CLOCK_GRAPHICS,
  NVML_CLOCK_SM,
  NVML_CLOCK_MEM
} nvmlClockType_t;

/* One more than the device's ordinal. */
typedef struct nvmlDevice_st *nvmlDevice_t;

#define NVML_DEVICE_NAME_BUFFER_SIZE 64

static __inline__ nvmlReturn_t nvmlInit(void) { return NVML_SUCCESS; }
static __inline__ nvmlReturn_t nvmlShutdown(void) { return NVML_SUCCESS; }

static __inline__ const char *nvmlErrorString(nvmlReturn_t result) {
  return result == NVML_SUCCESS               ? "Success"
         : result == NVML_ERROR_NOT_FOUND     ? "Not Found"
         : result == NVML_ERROR_NOT_SUPPORTED ? "Not Supported"
                                              : "Invalid Argument";
}

static __inline__ nvmlReturn_t nvmlDeviceGetCount(unsigned *count) {
  return cudaGetDeviceCount((int *)count) ? NVML_ERROR_NOT_FOUND : NVML_SUCCESS;
}

static __inline__ nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t *device) {
  unsigned count;
  if (nvmlDeviceGetCount(&count) || index >= count)
    return NVML_ERROR_INVALID_ARGUMENT;
  *device = (nvmlDevice_t)((size_t)index + 1);
  return NVML_SUCCESS;
}

static __inline__ nvmlReturn_t nvmlDeviceGetHandleByPciBusId(const char *id, nvmlDevice_t *device) {
  int index;
  return cudaDeviceGetByPCIBusId(&index, id) ? NVML_ERROR_NOT_FOUND
                                             : nvmlDeviceGetHandleByIndex(index, device);
}

static __inline__ nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned size) {
  struct cudaDeviceProp properties;
  if (cudaGetDeviceProperties(&properties, (int)(size_t)device - 1))
    return NVML_ERROR_INVALID_ARGUMENT;
  snprintf(name, size, "%s", properties.name);
  return NVML_SUCCESS;
}

static __inline__ nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t clock,
                                                      unsigned *megahertz) {
  int kilohertz;
  if (cudaDeviceGetAttribute(
          &kilohertz, clock == NVML_CLOCK_MEM ? cudaDevAttrMemoryClockRate : cudaDevAttrClockRate,
          (int)(size_t)device - 1))
    return NVML_ERROR_INVALID_ARGUMENT;
  *megahertz = kilohertz / 1000;
  return NVML_SUCCESS;
}

#define nvmlDeviceGetMaxClockInfo nvmlDeviceGetClockInfo
