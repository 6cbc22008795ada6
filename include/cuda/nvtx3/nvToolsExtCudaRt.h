/* NVTX's names for the objects of the runtime API. The trace does not show them. */
#pragma once

#include "../driver_types.h"
#include "nvToolsExt.h"

__FERRY_NAMING(nvtxNameCudaDevice, int __FERRY_UNUSED(__device))
__FERRY_NAMING(nvtxNameCudaStream, cudaStream_t __FERRY_UNUSED(__stream))
__FERRY_NAMING(nvtxNameCudaEvent, cudaEvent_t __FERRY_UNUSED(__event))
