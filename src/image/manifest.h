/* What an image says of its kernels and variables. */
#pragma once

#include "image/image.h"
#include "support/alloc.h"

struct ferry_manifest_argument {
  uint32_t offset, size;
  /* Null for the kernel's own parameters. Else an argument that the launcher fills, by the name in
   * AMD's metadata, such as "hidden_block_count_x". */
  char *hidden_kind;
};

/* A figure is 0 where the image does not tell: PTX has no registers yet, and bitcode only names. */
struct ferry_manifest_kernel {
  char *name;
  FERRY_LIST(struct ferry_manifest_argument) arguments; /* in order */
  uint32_t parameter_bytes;                             /* where the last own parameter ends */
  uint32_t kernarg_bytes, kernarg_alignment;            /* AMD: with the hidden arguments */
  uint32_t registers, scalar_registers, spilled_registers;
  uint32_t shared_bytes, stack_bytes;
  bool dynamic_stack; /* recursion, an indirect call or alloca needs more than `stack_bytes` */
  uint32_t max_threads, warp_size;
};

/* A variable that the host can look up. */
struct ferry_manifest_global {
  char *name;
  uint64_t size;
};

/* Starts zeroed. */
struct ferry_manifest {
  FERRY_LIST(struct ferry_manifest_kernel) kernels;
  FERRY_LIST(struct ferry_manifest_global) globals;
  unsigned version; /* PTX's, times ten, or an AMD code object's */
  /* A cubin does not record recursion. Unless its PTX is at hand to tell, any function that stayed
   * out of line may recurse, but for ptxas's own helpers. */
  bool may_hide_recursion;
};

/* Reads an image of any kind. Free the manifest also after a failure. */
ferry_status ferry_manifest_read(const struct ferry_image *image,
                                 struct ferry_manifest *out_manifest);
/* Null if absent. */
const struct ferry_manifest_kernel *ferry_manifest_kernel(const struct ferry_manifest *manifest,
                                                          const char *name);
void ferry_manifest_free(struct ferry_manifest *manifest);
