/* Loaded modules and their kernels. Loading reads only the image's outline. Code is compiled, or
 * taken from the cache, when a launch first needs it. */
#pragma once

#include "backends/virtual/binaries.h"
#include "backends/virtual/virtual.h"

#include <pthread.h>
#include <stdatomic.h>

/* What a launch runs. */
struct ferry_kernel_code {
  ferry_entry *entry;
  void *const *symbols;       /* for struct ferry_block_state */
  const char *pure_addresses; /* see struct ferry_binary_kernel */
  uint32_t dynamic_offset, flags;
  bool for_lanes; /* the entry runs a block, and not one thread */
};

/* A binary that a module has opened, with the addresses of its imports in that module. */
struct ferry_module_binary {
  struct ferry_open_binary open;
  struct ferry_hash key;
  void **symbols;
  struct ferry_module_binary *next;
};

/* A kernel in such a binary. */
struct ferry_kernel_binary {
  const struct ferry_module_binary *holder;
  const struct ferry_binary_kernel *kernel;
};

/* A kernel in launches of one kind. */
struct ferry_variant {
  uint32_t block[3];
  bool huge_arrays, bypass_caches;
  /* Set once, under the kernel's lock: `lanes` and then `settled`. Until then it runs on fibers. */
  struct ferry_kernel_binary lanes;
  _Atomic bool settled, remarked;
  _Atomic uint64_t block_ns; /* the time that a block last took, plus one; 0 if unknown */
  _Atomic uint64_t unsettled_ns;
  struct ferry_variant *next;
};

struct ferry_virtual_kernel {
  const char *name;
  struct ferry_kernel_info info;
  enum ferry_vendor vendor;
  const struct ferry_outline_facts *facts;
  struct ferry_virtual_module *module;

  pthread_mutex_t lock; /* held while it is compiled */
  struct ferry_kernel_binary fibers;
  _Atomic bool has_fibers; /* set after `fibers` */
  _Atomic bool compiled_ahead;
  struct ferry_variant *_Atomic variants;
  _Atomic unsigned compiled_variants;
};

struct ferry_virtual_module {
  struct ferry_binary_source source;
  struct ferry_virtual_kernel *kernels; /* as in the outline */
  bool kernels_in_core;

  pthread_mutex_t core_lock; /* held while the core is compiled */
  struct ferry_module_binary core;
  _Atomic bool has_core; /* set after `core` */

  struct ferry_module_binary *_Atomic binaries; /* all others; it only grows */
  _Atomic unsigned fiber_misses;
  _Atomic int64_t credit; /* see fiber_code.c */
};

/* module.c: the back end's hooks. */
ferry_status ferry_virtual_load_module(void *device, const struct ferry_image *image,
                                       void **out_module);
void ferry_virtual_unload_module(void *device, void *module);
ferry_status ferry_virtual_find_kernel(void *device, void *module, const char *name,
                                       void **out_kernel, struct ferry_kernel_info *out_info);
ferry_status ferry_virtual_find_global(void *device, void *module, const char *name,
                                       void **out_address, size_t *out_size,
                                       enum ferry_memory_kind *out_kind);

ferry_status ferry_module_open_core(struct ferry_virtual_module *module);
/* Takes over `open`, which holds the kernel, and finds its imports. */
ferry_status ferry_module_adopt(struct ferry_virtual_kernel *kernel, struct ferry_hash key,
                                struct ferry_open_binary *open,
                                struct ferry_kernel_binary *out_binary);
/* Leaves `out_binary->kernel` null if the binary lacks the kernel. */
void ferry_kernel_look_in(const struct ferry_virtual_kernel *kernel,
                          const struct ferry_module_binary *holder,
                          struct ferry_kernel_binary *out_binary);
/* The key of the kernel's own binary for `request`. It covers the source lines if `with_lines`. */
struct ferry_hash ferry_kernel_key(const struct ferry_virtual_kernel *kernel,
                                   const struct ferry_lower_request *request, bool with_lines);
/* Opens or compiles that binary. `out_reason` is as for ferry_binary_open. */
ferry_status ferry_kernel_open_alone(struct ferry_virtual_kernel *kernel,
                                     struct ferry_lower_request request, bool with_lines,
                                     struct ferry_kernel_binary *out_binary, char **out_reason);
struct ferry_kernel_code ferry_kernel_code_in(struct ferry_kernel_binary binary);

/* fiber_code.c. It fails for a kernel that reaches an unsupported operation. */
ferry_status ferry_kernel_fiber_code(struct ferry_virtual_kernel *kernel,
                                     struct ferry_kernel_code *out_code);

/* variants.c */
ferry_status ferry_virtual_prepare(void *device, void *kernel, const struct ferry_launch *launch);
/* The code for a launch, which is compiled if need be: for lanes if that is worth it by now. */
ferry_status ferry_kernel_choose_code(struct ferry_virtual_kernel *kernel,
                                      const struct ferry_launch *launch,
                                      struct ferry_variant **out_variant,
                                      struct ferry_kernel_code *out_code);
/* Code is reused when its source has only moved, so its line table may be out of date. This gives
 * the same place in code whose lines are right, or null. */
void *ferry_kernel_place_in_source(struct ferry_virtual_kernel *kernel,
                                   const struct ferry_variant *variant, void *place);
