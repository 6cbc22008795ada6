/* The kernels and variables of the program and its libraries, by their host addresses. An image is
 * loaded on a device when something in it is first used there. */
#pragma once

#include "abi/program.h"
#include "api/cuda/context.h"

/* A kernel or variable on one device. It lasts until a reset, or until its library is unloaded. */
struct cuda_instance {
  struct ferry_kernel *kernel;
  struct ferry_program *program;
  bool adds_children;
  struct ferry_arch arch;
  _Atomic int dynamic_shared_limit, carveout, required_cluster[3];
  atomic_bool allows_large_clusters;

  void *address;
  size_t size;
};

/* Gives a kernel that has just been found in `program` the attributes that it starts with. A
 * failure leaves the instance empty. */
ferry_status cuda_kernel_set_defaults(const struct cuda_context *context,
                                      struct ferry_program *program,
                                      struct cuda_instance *instance);

static inline unsigned cuda_kernel_largest_cluster(const struct cuda_instance *kernel) {
  enum { PORTABLE_BLOCKS = 8 };
  return kernel->allows_large_clusters ? FERRY_MAX_CLUSTER_BLOCKS : PORTABLE_BLOCKS;
}

/* The size of the block that holds all of a kernel's arguments. */
ferry_status cuda_kernel_measure_arguments(const struct ferry_kernel_info *info, size_t *out_size);
/* Also takes the cudaKernel_t of a library that the program has loaded. */
cudaError_t cuda_kernel_find(struct cuda_context *context, const void *host_address,
                             struct cuda_instance **out_kernel);
cudaError_t cuda_variable_find(struct cuda_context *context, const void *host_address,
                               struct cuda_instance *out_variable);

/* Unloads every image from the device, calls `reset`, and gives the __managed__ variables that were
 * on it their initial values. */
void cuda_registry_reset(struct cuda_context *context, void (*reset)(struct cuda_context *));

void __ferry_cuda_register(const struct ferry_offload_descriptor *descriptor);
void __ferry_cuda_unregister(const struct ferry_offload_descriptor *descriptor);
