/* Loaded modules, their kernels, and the code that each kernel has for each block shape. */
#pragma once

#include "backends/virtual/units.h"
#include "backends/virtual/virtual.h"

#include <pthread.h>
#include <stdatomic.h>

/* What a launch runs. */
struct ferry_kernel_code {
  ferry_entry *entry;
  void *const *symbols; /* for struct ferry_block_state */
  uint32_t dynamic_offset, flags;
  bool for_lanes; /* the entry runs a block, and not one thread */
};

struct ferry_variant {
  uint32_t block[3];
  /* Set once, under the kernel's lock: `unit` and then `settled`. Until then it runs on fibers. */
  struct ferry_unit unit;
  _Atomic bool settled, remarked;
  _Atomic uint64_t block_ns; /* the time that a block last took, plus one; 0 if unknown */
  _Atomic uint64_t unsettled_ns;
  struct ferry_variant *next;
};

struct ferry_virtual_kernel {
  const char *name;
  struct ferry_kernel_info info;
  enum ferry_vendor vendor;
  const struct ferry_lowered_kernel *lowered;
  struct ferry_virtual_module *module;
  pthread_mutex_t lock;
  struct ferry_variant *_Atomic variants;
  _Atomic unsigned compiled;
};

struct ferry_virtual_module {
  struct ferry_unit_source source;
  struct ferry_unit unit;
  const struct ferry_module_unit *table;
  struct ferry_virtual_kernel *kernels;
};

ferry_status ferry_virtual_load(void *device, const struct ferry_image *image, void **out_module);
void ferry_virtual_unload(void *device, void *module);
ferry_status ferry_virtual_find_kernel(void *device, void *module, const char *name,
                                       void **out_kernel, struct ferry_kernel_info *out_info);
ferry_status ferry_virtual_find_global(void *device, void *module, const char *name,
                                       void **out_address, size_t *out_size);

/* The variant for a launch, with its kernel unit compiled if that is worth it by now. */
ferry_status ferry_kernel_variant(struct ferry_virtual_kernel *kernel,
                                  const struct ferry_launch *launch,
                                  struct ferry_variant **out_variant);

ferry_status ferry_virtual_load_module(void *device, const struct ferry_image *image,
                                       void **out_module);
void ferry_virtual_unload_module(void *device, void *module);
ferry_status ferry_virtual_prepare(void *device, void *kernel, const struct ferry_launch *launch);

/* The code for a launch, which is compiled if need be: for lanes if that is worth it by now. */
ferry_status ferry_kernel_choose_code(struct ferry_virtual_kernel *kernel,
                                      const struct ferry_launch *launch,
                                      struct ferry_variant **out_variant,
                                      struct ferry_kernel_code *out_code);
ferry_status ferry_kernel_fiber_code(struct ferry_virtual_kernel *kernel,
                                     struct ferry_kernel_code *out_code);
/* Whether `place` is in a function that is always called for one thread at a time. */
bool ferry_kernel_core_holds(const struct ferry_virtual_kernel *kernel, const void *place);
/* Code is reused when its source has only moved, so its line table may be out of date. This gives
 * the same place in code whose lines are right, or null. */
void *ferry_kernel_place_in_source(struct ferry_virtual_kernel *kernel,
                                   const struct ferry_variant *variant, void *place);
