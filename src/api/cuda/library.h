/* Images that the program loads while it runs. */
#pragma once

#include "api/cuda/registry.h"

cudaError_t cuda_library_kernel(struct cuda_context *context, cudaKernel_t kernel,
                                struct cuda_instance **out_instance);
/* Unloads them from the device. They load again when they are next used there. */
void cuda_libraries_reset(struct cuda_context *context);
