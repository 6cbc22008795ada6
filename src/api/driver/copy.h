#pragma once

#include "api/driver/call.h"

cudaError_t driver_convert_copy(const CUDA_MEMCPY3D *copy, struct cudaMemcpy3DParms *out_copy);
