/* Arrays. One is pitched device memory, which textures and surfaces read with ordinary loads. */
#pragma once

#include "api/cuda/context.h"

/* An element of an array or a texture. */
struct cuda_format {
  unsigned channels, channel_bytes;
  bool is_signed, is_float;
  bool is_fraction; /* integers that are always read as floats */
};

struct cudaArray {
  struct cuda_context *context;
  struct cudaChannelFormatDesc format;
  struct cudaExtent extent; /* as given, with 0 for an absent dimension */
  unsigned flags;
  bool is_level; /* of a mipmapped array, which owns it */
  size_t element_bytes, size[3];
  struct cudaPitchedPtr memory;
};

enum { CUDA_MAX_LEVELS = FERRY_COUNT(((struct __ferry_image *)0)->levels) };

struct cudaMipmappedArray {
  unsigned level_count;
  cudaArray_t levels[CUDA_MAX_LEVELS];
};

cudaError_t cuda_format_read(const struct cudaChannelFormatDesc *given,
                             struct cuda_format *out_format);
/* Fails unless the box lies in the array. Its `x` and its width are in bytes. */
cudaError_t cuda_array_check_box(cudaArray_const_t array, struct cudaPos place,
                                 struct cudaExtent extent);
