/* What a device is like. */
#pragma once

#include "api/cuda/call.h"

/* The largest arrays and textures, in elements, which are those of sm_70 and later. */
enum {
  CUDA_MAX_WIDTH = 131072,
  CUDA_MAX_HEIGHT = 65536,
  CUDA_MAX_3D_SIDE = 16384,
  CUDA_MAX_LAYER_SIDE = 32768, /* also of a cube, a mipmap and an array for gathering */
  CUDA_MAX_LAYERS = 2048,
  CUDA_MAX_LINEAR_WIDTH = 1 << 28,
  CUDA_MAX_LINEAR_HEIGHT = 65000,
  CUDA_MAX_LINEAR_PITCH = 2097120,
};
/* In bytes. NVIDIA's GPUs want 512 for the first, but ferry's allocations promise only this. */
enum { CUDA_TEXTURE_ALIGNMENT = 256, CUDA_TEXTURE_PITCH_ALIGNMENT = 32 };

cudaError_t cuda_properties(struct cudaDeviceProp *out, int device);
/* The first device with at least this capability and memory, or else the first of all. */
cudaError_t cuda_choose_device(int *out_device, int major, int minor, size_t memory_bytes);
