/* One library's device code, loaded on one device. */
#pragma once

#include "api/openmp/library.h"
#include "support/alloc.h"

struct ferry_omp_variable {
  const struct ferry_offload_entry *entry;
  void *device_address;
};

struct ferry_omp_image {
  struct ferry_program *program;
  int device_number;
  struct ferry_bytes bytes;
  FERRY_LIST(struct ferry_omp_variable) variables;
  void *indirect_table; /* device memory */
};

/* Whether the entry is a `declare target` variable. */
bool ferry_omp_is_variable(const struct ferry_offload_entry *entry);

/* Loads the code, fills in what it expects of the host, and runs its constructors. */
ferry_status ferry_omp_image_load(struct ferry_omp_device *device,
                                  const struct ferry_offload_descriptor *descriptor,
                                  struct ferry_omp_image *out_image);
ferry_status ferry_omp_image_release(struct ferry_omp_image *image);
ferry_status ferry_omp_image_kernel(const struct ferry_omp_image *image, const char *name,
                                    struct ferry_omp_kernel *out_kernel);
