/* The HIP runtime API and, in a CUDA or HIP file, the device functions. */
#pragma once

#include "../cuda_runtime.h"
#include "hip_runtime_api.h"
#include "hip_vector_types.h"

#include <stdint.h>

#ifdef __FERRY_CUDA__

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(Type, name) extern __shared__ Type name[];
#define hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, ...)                         \
  do {                                                                                             \
    kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__);                            \
  } while (0)

#define hipThreadIdx_x (threadIdx.x)
#define hipThreadIdx_y (threadIdx.y)
#define hipThreadIdx_z (threadIdx.z)
#define hipBlockIdx_x (blockIdx.x)
#define hipBlockIdx_y (blockIdx.y)
#define hipBlockIdx_z (blockIdx.z)
#define hipBlockDim_x (blockDim.x)
#define hipBlockDim_y (blockDim.y)
#define hipBlockDim_z (blockDim.z)
#define hipGridDim_x (gridDim.x)
#define hipGridDim_y (gridDim.y)
#define hipGridDim_z (gridDim.z)

__FERRY_DEVICE unsigned __lane_id() { return __ferry::lane(); }
#define unsafeAtomicAdd atomicAdd
#define safeAtomicAdd atomicAdd

#endif
