/* Makes a kernel fault where it follows a pointer to plain host memory, as on most GPUs. */
#pragma once

#include "backends/virtual/device.h"

#define FERRY_HOST_MEMORY_ADVICE                                                                   \
  "a GPU cannot reach plain host memory, so allocate or map it on the device, or set "             \
  "FERRY_HOST_MEMORY=1 to model one that can"

/* Moves each pure address (see struct ferry_binary_kernel) that points at plain host memory to
 * where nothing is mapped. */
void ferry_host_pointers_spoil(const struct ferry_virtual_device *device,
                               const struct ferry_launch *launch, const char *pure_addresses,
                               void *arguments);
/* What a spoiled pointer was; null for any other. */
void *ferry_host_pointer_unspoiled(const void *address);

/* The back end's hooks. The first knows the variables and constants of device code. */
bool ferry_virtual_identify(void *device, const void *address, enum ferry_memory_kind *out_kind,
                            void **out_base, size_t *out_size);
ferry_status ferry_virtual_work(void *device, void *stream, const struct ferry_work *work);
