#include "backends/virtual/module.h"

#include "backends/virtual/observe.h"
#include "backends/virtual/settings.h"
#include "support/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  /* A kernel is compiled at once for this many shapes, unless the launch is tiny. Otherwise a shape
   * must first spend about as long on fibers as compiling takes. */
  EAGER_SHAPES = 8,
  TINY_LAUNCH_THREADS = 16,
  COMPILE_NS = 100 * 1000 * 1000,
};

ferry_status ferry_virtual_load(void *device, const struct ferry_image *image, void **out_module) {
  (void)device;
  if (image->kind != FERRY_IMAGE_BITCODE)
    return ferry_fail(FERRY_NO_IMAGE, "the virtual GPU runs bitcode, and this image is %s",
                      ferry_image_kind_name(image->kind));
  struct ferry_virtual_module *module = ferry_alloc(1, sizeof *module);
  module->source = ferry_unit_source(image);
  ferry_status status = ferry_unit_open_module(&module->source, &module->unit);
  if (status) {
    free(module);
    return status;
  }
  module->table = module->unit.root;
  module->kernels = ferry_alloc(module->table->kernel_count + 1, sizeof *module->kernels);
  for (size_t i = 0; i < module->table->kernel_count; i++)
    module->kernels[i] = (struct ferry_virtual_kernel){
        .lowered = &module->table->kernels[i], .module = module, .lock = PTHREAD_MUTEX_INITIALIZER};
  *out_module = module;
  return NULL;
}

void ferry_virtual_unload(void *device, void *loaded) {
  (void)device;
  struct ferry_virtual_module *module = loaded;
  for (size_t i = 0; i < module->table->kernel_count; i++)
    for (struct ferry_variant *variant = module->kernels[i].variants, *next; variant;
         variant = next) {
      next = variant->next;
      ferry_unit_close(&variant->unit);
      free(variant);
    }
  ferry_unit_close(&module->unit);
  free(module->kernels);
  free(module);
}

const struct ferry_module_unit *ferry_virtual_module_unit(void *module) {
  return ((struct ferry_virtual_module *)module)->table;
}

/* Both tables have the name first. */
static int compare_name(const void *name, const void *entry) {
  return strcmp(name, *(const char *const *)entry);
}

ferry_status ferry_virtual_find_kernel(void *device, void *loaded, const char *name,
                                       void **out_kernel, struct ferry_kernel_info *out_info) {
  (void)device;
  struct ferry_virtual_module *module = loaded;
  const struct ferry_module_unit *table = module->table;
  const struct ferry_lowered_kernel *kernel =
      bsearch(name, table->kernels, table->kernel_count, sizeof *kernel, compare_name);
  if (!kernel)
    return ferry_fail(FERRY_NOT_FOUND, "there is no kernel %s", name);
  *out_kernel = &module->kernels[kernel - table->kernels];
  *out_info = (struct ferry_kernel_info){
      .parameters = (const struct ferry_parameter *)kernel->parameters,
      .parameter_count = kernel->parameter_count,
      .max_threads = kernel->max_threads,
      .warp_size = table->warp_size,
      .shared_bytes = kernel->shared_bytes,
  };
  struct ferry_virtual_kernel *found = *out_kernel;
  pthread_mutex_lock(&found->lock);
  if (!found->name) {
    found->name = kernel->name;
    found->info = *out_info;
    found->vendor = module->source.image.arch.vendor;
  }
  pthread_mutex_unlock(&found->lock);
  return NULL;
}

ferry_status ferry_virtual_find_global(void *device, void *loaded, const char *name,
                                       void **out_address, size_t *out_size) {
  (void)device;
  const struct ferry_module_unit *table = ferry_virtual_module_unit(loaded);
  const struct ferry_lowered_variable *variable =
      bsearch(name, table->exports, table->export_count, sizeof *variable, compare_name);
  if (!variable)
    return ferry_fail(FERRY_NOT_FOUND, "there is no variable %s", name);
  *out_address = variable->address;
  *out_size = variable->size;
  return NULL;
}

static struct ferry_variant *find_variant(struct ferry_virtual_kernel *kernel,
                                          const uint32_t block[3]) {
  struct ferry_variant *variant = kernel->variants;
  while (variant && memcmp(variant->block, block, sizeof variant->block) != 0)
    variant = variant->next;
  return variant;
}

static struct ferry_variant *add_variant(struct ferry_virtual_kernel *kernel,
                                         const uint32_t block[3]) {
  pthread_mutex_lock(&kernel->lock);
  struct ferry_variant *variant = find_variant(kernel, block);
  if (!variant) {
    variant = ferry_alloc(1, sizeof *variant);
    memcpy(variant->block, block, sizeof variant->block);
    variant->unit.copy = -1;
    variant->next = kernel->variants;
    kernel->variants = variant;
  }
  pthread_mutex_unlock(&kernel->lock);
  return variant;
}

static uint32_t threads_of(const uint32_t block[3]) { return block[0] * block[1] * block[2]; }

static void remark(const struct ferry_virtual_kernel *kernel, const struct ferry_variant *variant,
                   const char *tier, const char *reason) {
  if (ferry_virtual_settings.remarks)
    fprintf(stderr, FERRY_REMARK_FORMAT, kernel->lowered->name, variant->block[0],
            variant->block[1], variant->block[2], tier, reason);
}

static const char *reason_against_unit(const struct ferry_virtual_kernel *kernel,
                                       const struct ferry_variant *variant) {
  if (ferry_virtual_settings.tier == FERRY_TIER_FIBERS)
    return "that tier was asked for";
  if (threads_of(variant->block) == 1 && !(kernel->lowered->flags & FERRY_KERNEL_LARGE))
    return NULL;
  return kernel->lowered->fibers_only;
}

static const char *reason_to_put_off(const struct ferry_virtual_kernel *kernel,
                                     const struct ferry_variant *variant, const uint32_t grid[3]) {
  uint32_t threads = threads_of(variant->block);
  uint64_t blocks = (uint64_t)grid[0] * grid[1] * grid[2];
  if (variant->unsettled_ns > COMPILE_NS ||
      (ferry_virtual_settings.tier == FERRY_TIER_LANES && threads > 1))
    return NULL;
  if (threads == 1 ? blocks == 1
                   : blocks < TINY_LAUNCH_THREADS && blocks * threads < TINY_LAUNCH_THREADS)
    return "the launch is too small to be worth compiling for";
  return kernel->compiled >= EAGER_SHAPES ? "it has been compiled for many shapes already" : NULL;
}

static ferry_status settle(struct ferry_virtual_kernel *kernel, struct ferry_variant *variant) {
  const char *name = kernel->lowered->name, *reason = reason_against_unit(kernel, variant);
  FERRY_AUTO_FREE char *declined = NULL;
  if (!reason) {
    ferry_status status = ferry_unit_open_kernel(&kernel->module->source, name, variant->block,
                                                 &variant->unit, &declined);
    if (status && ferry_virtual_settings.tier == FERRY_TIER_LANES)
      return ferry_status_note(status, "compiling %s for the lane tier", name);
    if (status) {
      ferry_warn("%s runs slowly, on fibers: %s", name, ferry_status_message(status));
      declined = ferry_strdup("it could not be compiled for lanes");
      ferry_status_free(status);
    }
    kernel->compiled++;
    reason = declined;
  }
  if (reason && ferry_virtual_settings.tier == FERRY_TIER_LANES && threads_of(variant->block) > 1)
    return ferry_fail(FERRY_UNSUPPORTED,
                      "FERRY_VIRTUAL_TIER is lanes, but %s must run on fibers: %s", name, reason);
  const struct ferry_kernel_unit *unit = variant->unit.root;
  remark(kernel, variant, unit ? "lanes" : "fibers", unit ? unit->remark : reason);
  variant->block_ns = 0;
  variant->settled = true;
  return NULL;
}

ferry_status ferry_kernel_variant(struct ferry_virtual_kernel *kernel,
                                  const struct ferry_launch *launch,
                                  struct ferry_variant **out_variant) {
  struct ferry_variant *variant = find_variant(kernel, launch->block);
  *out_variant = variant = variant ? variant : add_variant(kernel, launch->block);
  if (variant->settled)
    return NULL;
  const char *later = reason_against_unit(kernel, variant)
                          ? NULL
                          : reason_to_put_off(kernel, variant, launch->grid);
  if (later) {
    if (!variant->remarked && !atomic_exchange(&variant->remarked, true))
      remark(kernel, variant, "fibers", later);
    return NULL;
  }
  pthread_mutex_lock(&kernel->lock);
  ferry_status status = variant->settled ? NULL : settle(kernel, variant);
  pthread_mutex_unlock(&kernel->lock);
  return status;
}

ferry_status ferry_virtual_load_module(void *device, const struct ferry_image *image,
                                       void **out_module) {
  FERRY_TRY(ferry_virtual_load(device, image, out_module));
  const struct ferry_module_unit *unit = ferry_virtual_module_unit(*out_module);
  ferry_virtual_code_loaded(unit->checked, unit->services);
  return NULL;
}

void ferry_virtual_unload_module(void *device, void *module) {
  ferry_virtual_code_unloading(ferry_virtual_module_unit(module)->checked);
  ferry_virtual_unload(device, module);
}

ferry_status ferry_virtual_prepare(void *device, void *kernel, const struct ferry_launch *launch) {
  (void)device;
  struct ferry_variant *variant;
  return ferry_kernel_variant(kernel, launch, &variant);
}

ferry_status ferry_kernel_fiber_code(struct ferry_virtual_kernel *kernel,
                                     struct ferry_kernel_code *out_code) {
  const struct ferry_lowered_kernel *lowered = kernel->lowered;
  *out_code = (struct ferry_kernel_code){lowered->entry, kernel->module->table->symbols,
                                         lowered->dynamic_offset, lowered->flags, false};
  return NULL;
}

ferry_status ferry_kernel_choose_code(struct ferry_virtual_kernel *kernel,
                                      const struct ferry_launch *launch,
                                      struct ferry_variant **out_variant,
                                      struct ferry_kernel_code *out_code) {
  FERRY_TRY(ferry_kernel_variant(kernel, launch, out_variant));
  FERRY_TRY(ferry_kernel_fiber_code(kernel, out_code));
  const struct ferry_kernel_unit *unit = (*out_variant)->settled ? (*out_variant)->unit.root : NULL;
  if (unit) {
    out_code->entry = unit->entry;
    out_code->for_lanes = true;
  }
  return NULL;
}

bool ferry_kernel_core_holds(const struct ferry_virtual_kernel *kernel, const void *place) {
  return ferry_unit_holds(&kernel->module->unit, place);
}

void *ferry_kernel_place_in_source(struct ferry_virtual_kernel *kernel,
                                   const struct ferry_variant *variant, void *place) {
  (void)kernel, (void)variant;
  return place;
}
