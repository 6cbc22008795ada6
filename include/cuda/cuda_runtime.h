/* The CUDA runtime API and, in a CUDA or HIP file, the device functions. */
#ifndef __CUDA_RUNTIME_H__ /* programs test for this name */
#define __CUDA_RUNTIME_H__

#include "cuda_runtime_api.h"
#include "library_types.h"

#ifdef __FERRY_CUDA__
#include "ferry/libc.h"

#include "ferry/atomics.h"
#include "ferry/child_launches.h"
#include "ferry/dpx.h"
#include "ferry/intrinsics.h"
#include "ferry/language.h"
#include "ferry/math.h"
#include "ferry/ordered_atomics.h"
#include "ferry/sm_90.h"
#include "ferry/textures.h"
#include "ferry/warp.h"

/* Under plain clang, CCCL takes the toolkit's version from this macro of cuda.h. */
#if !defined(__NVCC__) && !defined(__FERRY_HIP__)
#define CUDA_VERSION 12080
#endif

/* The handle is the address of the word that a conditional node reads. */
__FERRY_DEVICE void cudaGraphSetConditional(cudaGraphConditionalHandle __handle, unsigned __value) {
  __atomic_store_n((unsigned *)__handle, __value, __ATOMIC_RELAXED);
}
#endif

#endif
