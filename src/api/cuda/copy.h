/* Copies. Each is a box of rows; a plain one has a single row. */
#pragma once

#include "api/cuda/context.h"

enum cuda_place { CUDA_PAGEABLE, CUDA_PINNED, CUDA_DEVICE, CUDA_MANAGED };

enum cuda_place cuda_place_of(const void *address);
/* Fails if memory that the program calls the device's, in the role `what`, is not. */
cudaError_t cuda_check_on_device(const struct cuda_context *context, enum cuda_place place,
                                 const char *what);

struct cudaMemcpy3DParms cuda_copy_2d(void *to, size_t to_pitch, const void *from,
                                      size_t from_pitch, size_t width, size_t height,
                                      enum cudaMemcpyKind kind);
/* As cudaMemcpy3DAsync or, without `async`, as cudaMemcpy3D. */
cudaError_t cuda_copy(struct cudaMemcpy3DParms given, cudaStream_t handle, bool async);
/* Where a copy to or from a device variable starts. `usual` is cudaMemcpyHostToDevice for a copy to
 * it, and the reverse for one from it. */
cudaError_t cuda_symbol_part(const void *symbol, size_t offset, size_t size,
                             enum cudaMemcpyKind kind, enum cudaMemcpyKind usual,
                             void **out_address);
