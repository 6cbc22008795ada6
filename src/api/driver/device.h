#pragma once

#include "api/driver/call.h"
#include "runtime/runtime.h"

cudaError_t driver_device_check(CUdevice device);
/* These two need a device that exists. */
const struct ferry_device_info *driver_device_info(CUdevice device);

static inline bool driver_device_is_virtual(CUdevice device) {
  return driver_device_info(device)->caps & FERRY_CAP_BITCODE;
}
