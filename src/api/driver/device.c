/* What a program may ask about a device. A CUdevice is the runtime's ordinal. */
#include "api/driver/device.h"

#include <stdio.h>
#include <string.h>

cudaError_t driver_device_check(CUdevice device) {
  int count;
  DRIVER_TRY(cudaGetDeviceCount(&count));
  return device >= 0 && device < count ? cudaSuccess : cudaErrorInvalidDevice;
}

const struct ferry_device_info *driver_device_info(CUdevice device) {
  struct ferry_devices devices;
  ferry_status_free(ferry_devices_selected(&devices));
  return ferry_device_info(devices.items[device]);
}

static cudaError_t get_name(char *out_name, int size, CUdevice device) {
  DRIVER_REQUIRE(out_name && size > 0);
  DRIVER_TRY(driver_device_check(device));
  snprintf(out_name, size, "%s", driver_device_info(device)->name);
  return cudaSuccess;
}

static cudaError_t get_uuid(CUuuid *out_uuid, CUdevice device) {
  DRIVER_REQUIRE(out_uuid);
  DRIVER_TRY(driver_device_check(device));
  memcpy(out_uuid->bytes, driver_device_info(device)->uuid, sizeof out_uuid->bytes);
  return cudaSuccess;
}

/* The attributes that the runtime API does not have are of features that ferry lacks, but for one.
 */
static cudaError_t get_attribute(int *out_value, CUdevice_attribute attribute, CUdevice device) {
  DRIVER_REQUIRE(out_value && attribute > 0 && attribute < CU_DEVICE_ATTRIBUTE_MAX);
  DRIVER_TRY(driver_device_check(device));
  if (attribute == CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED)
    return DRIVER_GIVE(out_value, driver_device_is_virtual(device));
  switch ((int)attribute) {
#define __FERRY_ATTRIBUTE(value, ...) case value:
#include <ferry/attributes.def>
#undef __FERRY_ATTRIBUTE
    return cudaDeviceGetAttribute(out_value, (enum cudaDeviceAttr)attribute, device);
  default:
    return DRIVER_GIVE(out_value, 0);
  }
}

DRIVER_CALL(cuDeviceGet, NEEDS_INIT, (CUdevice * out_device, int ordinal),
            driver_device_check(ordinal) ?: DRIVER_GIVE(out_device, ordinal))
DRIVER_CALL(cuDeviceGetCount, NEEDS_INIT, (int *out_count), cudaGetDeviceCount(out_count))
DRIVER_CALL(cuDeviceGetName, NEEDS_INIT, (char *out_name, int size, CUdevice device),
            get_name(out_name, size, device))
DRIVER_CALL(cuDeviceGetUuid, NEEDS_INIT, (CUuuid * out_uuid, CUdevice device),
            get_uuid(out_uuid, device))
DRIVER_ALIAS(cuDeviceGetUuid, cuDeviceGetUuid_v2);
DRIVER_CALL(cuDeviceTotalMem, NEEDS_INIT, (size_t *out_bytes, CUdevice device),
            driver_device_check(device)
                ?: DRIVER_GIVE(out_bytes, driver_device_info(device)->memory_bytes))
DRIVER_CALL(cuDeviceGetAttribute, NEEDS_INIT,
            (int *out_value, CUdevice_attribute attribute, CUdevice device),
            get_attribute(out_value, attribute, device))
DRIVER_CALL(cuDeviceComputeCapability, NEEDS_INIT,
            (int *out_major, int *out_minor, CUdevice device),
            cudaDeviceGetAttribute(out_major, cudaDevAttrComputeCapabilityMajor, device)
                ?: cudaDeviceGetAttribute(out_minor, cudaDevAttrComputeCapabilityMinor, device))
DRIVER_CALL(cuDeviceGetPCIBusId, NEEDS_INIT, (char *out_text, int size, CUdevice device),
            cudaDeviceGetPCIBusId(out_text, size, device))
DRIVER_CALL(cuDeviceGetByPCIBusId, NEEDS_INIT, (CUdevice * out_device, const char *text),
            cudaDeviceGetByPCIBusId(out_device, text))
DRIVER_CALL(cuDeviceCanAccessPeer, NEEDS_INIT, (int *out_can, CUdevice device, CUdevice peer),
            cudaDeviceCanAccessPeer(out_can, device, peer))
DRIVER_CALL(cuDeviceGetP2PAttribute, NEEDS_INIT,
            (int *out_value, CUdevice_P2PAttribute attribute, CUdevice from, CUdevice to),
            cudaDeviceGetP2PAttribute(out_value, (enum cudaDeviceP2PAttr)attribute, from, to))
DRIVER_CALL(cuProfilerStart, NEEDS_CONTEXT, (void), cudaProfilerStart())
DRIVER_CALL(cuProfilerStop, NEEDS_CONTEXT, (void), cudaProfilerStop())
