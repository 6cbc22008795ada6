/* The executables and shared libraries that hold device code. Each is loaded on a device when that
 * first needs it. */
#pragma once

#include "abi/program.h"
#include "api/openmp/device.h"

struct ferry_omp_kernel {
  struct ferry_kernel *kernel;
  const struct ferry_kernel_info *info;
  bool bare; /* ompx_bare: it has no environment */
  struct ferry_omp_kernel_environment environment;
  bool foreign; /* it has LLVM's device runtime, and no traits */
  struct ferry_omp_traits traits;
  const char *name;
};

void ferry_omp_library_add(const struct ferry_offload_descriptor *descriptor);
ferry_status ferry_omp_library_remove(const struct ferry_offload_descriptor *descriptor);

/* Notes the clauses of a `requires` directive. */
void ferry_omp_library_require(uint64_t requirements);
/* Whether any library has `requires unified_shared_memory`. */
bool ferry_omp_shares_memory(void);

/* Puts every library's `declare target` variables in the device's table. Call it before using that.
 */
ferry_status ferry_omp_prepare_device(struct ferry_omp_device *device);

/* The result lives as long as the region's library. */
ferry_status ferry_omp_find_kernel(struct ferry_omp_device *device, const void *region,
                                   const struct ferry_omp_kernel **out_kernel);
