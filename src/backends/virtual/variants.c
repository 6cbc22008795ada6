/* Chooses the tier for a launch. Code for lanes is made for one block shape. */
#include "backends/virtual/host.h"
#include "backends/virtual/module.h"
#include "backends/virtual/settings.h"
#include "support/symbols.h"

#include <stdio.h>
#include <string.h>

enum {
  /* A kernel is compiled at once for this many shapes, unless the launch is tiny. Otherwise a shape
   * must first spend about as long on fibers as compiling takes. */
  EAGER_SHAPES = 8,
  TINY_LAUNCH_THREADS = 16,
  COMPILE_NS = 100 * 1000 * 1000,
};

static bool has_huge_arrays(const struct ferry_launch *launch) {
  return launch->flags & FERRY_LAUNCH_HUGE_ARRAYS;
}

/* Guesses that each thread or iteration writes a word. A grid may have over 2^64 threads. */
static bool bypasses_caches(const struct ferry_launch *launch) {
  double threads = 1;
  for (int axis = 0; axis < 3; axis++)
    threads *= (double)launch->grid[axis] * launch->block[axis];
  double bytes = FERRY_MAX(threads, (double)launch->iterations) * sizeof(uint32_t);
  return ferry_host_bypasses_caches(bytes, ferry_virtual_settings.cores);
}

static struct ferry_variant *find_variant(struct ferry_virtual_kernel *kernel,
                                          const struct ferry_launch *launch) {
  for (struct ferry_variant *variant = kernel->variants; variant; variant = variant->next)
    if (memcmp(variant->block, launch->block, sizeof variant->block) == 0 &&
        variant->huge_arrays == has_huge_arrays(launch) &&
        variant->bypass_caches == bypasses_caches(launch))
      return variant;
  return NULL;
}

static struct ferry_variant *add_variant(struct ferry_virtual_kernel *kernel,
                                         const struct ferry_launch *launch) {
  pthread_mutex_lock(&kernel->lock);
  struct ferry_variant *variant = find_variant(kernel, launch);
  if (!variant) {
    variant = ferry_alloc(1, sizeof *variant);
    memcpy(variant->block, launch->block, sizeof variant->block);
    variant->huge_arrays = has_huge_arrays(launch);
    variant->bypass_caches = bypasses_caches(launch);
    variant->next = kernel->variants;
    kernel->variants = variant;
  }
  pthread_mutex_unlock(&kernel->lock);
  return variant;
}

static uint32_t threads_of(const struct ferry_variant *variant) {
  return variant->block[0] * variant->block[1] * variant->block[2];
}

static bool must_run_on_lanes(const struct ferry_variant *variant) {
  return ferry_virtual_settings.tier == FERRY_TIER_LANES && threads_of(variant) > 1;
}

static void remark(const struct ferry_virtual_kernel *kernel, const struct ferry_variant *variant,
                   const char *tier, const char *reason) {
  if (!ferry_virtual_settings.remarks)
    return;
  FERRY_AUTO_FREE char *name = ferry_source_name(kernel->name);
  fprintf(stderr, FERRY_REMARK_FORMAT, name, variant->block[0], variant->block[1],
          variant->block[2], tier, reason);
}

static bool is_tiny(const struct ferry_variant *variant, const uint32_t grid[3]) {
  uint64_t blocks = (uint64_t)grid[0] * grid[1] * grid[2];
  if (threads_of(variant) == 1)
    return blocks == 1;
  return blocks < TINY_LAUNCH_THREADS && blocks * threads_of(variant) < TINY_LAUNCH_THREADS;
}

static const char *reason_not_to_compile(const struct ferry_virtual_kernel *kernel,
                                         const struct ferry_variant *variant,
                                         const uint32_t grid[3]) {
  if (ferry_virtual_settings.tier == FERRY_TIER_FIBERS)
    return "that tier was asked for";
  if (variant->unsettled_ns > COMPILE_NS || must_run_on_lanes(variant))
    return NULL;
  if (is_tiny(variant, grid))
    return "the launch is too small to be worth compiling for";
  if (kernel->compiled_variants >= EAGER_SHAPES)
    return "it has been compiled for many shapes already";
  return NULL;
}

static struct ferry_lower_request request_for(const struct ferry_variant *variant) {
  return (struct ferry_lower_request){
      .block = {variant->block[0], variant->block[1], variant->block[2]},
      .lane_width = ferry_virtual_settings.lane_width,
      .huge_arrays = variant->huge_arrays,
      .bypass_caches = variant->bypass_caches};
}

static ferry_status refuse_fibers(const struct ferry_virtual_kernel *kernel, const char *reason) {
  return ferry_fail(FERRY_UNSUPPORTED, "FERRY_VIRTUAL_TIER is lanes, but %s must run on fibers: %s",
                    kernel->name, reason);
}

static ferry_status settle(struct ferry_virtual_kernel *kernel, struct ferry_variant *variant) {
  FERRY_AUTO_FREE char *reason = NULL;
  /* A remark may name a line. */
  bool with_lines =
      ferry_virtual_settings.remarks || ferry_virtual_settings.tier == FERRY_TIER_LANES;
  ferry_status status =
      ferry_kernel_open_alone(kernel, request_for(variant), with_lines, &variant->lanes, &reason);
  if (status && ferry_virtual_settings.tier == FERRY_TIER_LANES)
    return ferry_status_note(status, "compiling %s for the lane tier", kernel->name);
  if (status) {
    ferry_warn("%s runs slowly, on fibers: %s", kernel->name, ferry_status_message(status));
    reason = ferry_strdup("it could not be compiled for lanes");
    ferry_status_free(status);
  }
  kernel->compiled_variants++;
  if (reason && must_run_on_lanes(variant))
    return refuse_fibers(kernel, reason);
  if (variant->lanes.kernel)
    remark(kernel, variant, "lanes", variant->lanes.kernel->remark);
  else
    remark(kernel, variant, "fibers", reason);
  variant->block_ns = 0;
  variant->settled = true;
  return NULL;
}

static ferry_status settle_if_worth_it(struct ferry_virtual_kernel *kernel,
                                       struct ferry_variant *variant, const uint32_t grid[3]) {
  const char *reason = reason_not_to_compile(kernel, variant, grid);
  if (reason) {
    if (!variant->remarked && !atomic_exchange(&variant->remarked, true))
      remark(kernel, variant, "fibers", reason);
    return NULL;
  }
  pthread_mutex_lock(&kernel->lock);
  ferry_status status = variant->settled ? NULL : settle(kernel, variant);
  pthread_mutex_unlock(&kernel->lock);
  return status;
}

/* Code for lanes runs one block after another, so it cannot keep several resident together. */
static ferry_status code_for_clusters(struct ferry_virtual_kernel *kernel,
                                      struct ferry_variant *variant,
                                      struct ferry_kernel_code *out_code) {
  const char *reason = "its blocks form clusters";
  if (must_run_on_lanes(variant))
    return refuse_fibers(kernel, reason);
  if (!atomic_exchange(&variant->remarked, true))
    remark(kernel, variant, "fibers", reason);
  return ferry_kernel_fiber_code(kernel, out_code);
}

ferry_status ferry_kernel_choose_code(struct ferry_virtual_kernel *kernel,
                                      const struct ferry_launch *launch,
                                      struct ferry_variant **out_variant,
                                      struct ferry_kernel_code *out_code) {
  struct ferry_variant *variant = find_variant(kernel, launch) ?: add_variant(kernel, launch);
  *out_variant = variant;
  const uint32_t *cluster = ferry_launch_cluster(&kernel->info, launch);
  if (cluster[0] * cluster[1] * cluster[2] > 1)
    return code_for_clusters(kernel, variant, out_code);
  if (!variant->settled)
    FERRY_TRY(settle_if_worth_it(kernel, variant, launch->grid));
  if (!variant->settled || !variant->lanes.kernel)
    return ferry_kernel_fiber_code(kernel, out_code);
  *out_code = ferry_kernel_code_in(variant->lanes);
  return NULL;
}

ferry_status ferry_virtual_prepare(void *device, void *kernel, const struct ferry_launch *launch) {
  (void)device;
  struct ferry_variant *variant;
  struct ferry_kernel_code code;
  return ferry_kernel_choose_code(kernel, launch, &variant, &code);
}

/* Debug information does not change the code, so the place lies as far from the entry in both. */
static void *move_place(struct ferry_virtual_kernel *kernel, struct ferry_kernel_binary binary,
                        struct ferry_lower_request request, void *place) {
  if (binary.kernel->lines_key == kernel->facts->lines_key.low)
    return place;
  struct ferry_kernel_binary current = {0};
  ferry_status_free(ferry_kernel_open_alone(kernel, request, true, &current, NULL));
  if (!current.kernel)
    return NULL;
  uintptr_t distance = (uintptr_t)place - (uintptr_t)binary.kernel->entry;
  return (void *)((uintptr_t)current.kernel->entry + distance);
}

void *ferry_kernel_place_in_source(struct ferry_virtual_kernel *kernel,
                                   const struct ferry_variant *variant, void *place) {
  if (kernel->has_fibers && ferry_binary_holds(&kernel->fibers.holder->open, place))
    return move_place(kernel, kernel->fibers, (struct ferry_lower_request){0}, place);
  if (variant->settled && variant->lanes.kernel &&
      ferry_binary_holds(&variant->lanes.holder->open, place))
    return move_place(kernel, variant->lanes, request_for(variant), place);
  return place;
}
