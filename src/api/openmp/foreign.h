/* The foreign runtime of an interop object: the one whose calls the program can give its handles.
 *
 * In a program that links ferry's CUDA and HIP runtime it is that, on any device. Otherwise it is
 * the vendor's driver, and the virtual GPU has none. */
#pragma once

#include "api/openmp/device.h"

/* The numbers are those of OpenMP's Additional Definitions. */
enum ferry_omp_runtime {
  FERRY_OMP_NO_RUNTIME = 0,
  FERRY_OMP_CUDA = 1,
  FERRY_OMP_CUDA_DRIVER = 2,
  FERRY_OMP_HIP = 5,
  FERRY_OMP_HSA = 7,
};

struct ferry_omp_foreign {
  const struct ferry_omp_device *device;
  enum ferry_omp_runtime runtime;
  struct ferry_vendor_handles handles;
  struct ferry_queue *queue; /* owns the driver's stream */
};

/* It always makes a stream, since clang does not pass `targetsync` when `target` stands beside it.
 */
ferry_status ferry_omp_foreign_open(const struct ferry_omp_device *device,
                                    struct ferry_omp_foreign *out_foreign);
/* Waits for the work that the program has put on the stream. */
ferry_status ferry_omp_foreign_finish(const struct ferry_omp_foreign *foreign);
ferry_status ferry_omp_foreign_close(struct ferry_omp_foreign *foreign);
