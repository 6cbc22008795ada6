/* Finds a kernel's code for fibers.
 *
 * Starting the compiler takes longer than compiling a small kernel, and a test suite may launch
 * hundreds of those. So once a few kernels of a module have missed the cache, others are compiled
 * along with the next. That is paid for from a credit: each miss earns the cost of one start, and
 * so does each launch of a kernel that was compiled ahead. A wrong guess at most doubles the time.
 *
 * For each kernel in such a batch, the cache has a note with the key of the batch's binary. */
#include "backends/virtual/module.h"
#include "backends/virtual/observe.h"
#include "support/cache.h"

#include <string.h>

#define NOTE_SUFFIX "batch"

enum { MISSES_ALONE = 3, OBSERVED_COST_FACTOR = 3 };

typedef FERRY_LIST(struct ferry_virtual_kernel *) kernel_list;

static const struct ferry_lower_request for_fibers;

/* A batch cannot be compiled again to correct its line table, so a note's key covers the lines. */
static struct ferry_hash note_key(const struct ferry_virtual_kernel *kernel) {
  return ferry_kernel_key(kernel, &for_fibers, true);
}

static bool read_note(const struct ferry_virtual_kernel *kernel, struct ferry_hash *out_batch) {
  struct ferry_buffer note = {0};
  bool found =
      ferry_cache_read(note_key(kernel), NOTE_SUFFIX, &note) && note.size == sizeof *out_batch;
  if (found)
    memcpy(out_batch, note.data, sizeof *out_batch);
  ferry_buffer_free(&note);
  return found;
}

/* Leaves `kernel->fibers` empty on a miss. */
static ferry_status find_under(struct ferry_virtual_kernel *kernel, struct ferry_hash key) {
  for (const struct ferry_module_binary *held = kernel->module->binaries; held; held = held->next)
    if (memcmp(&held->key, &key, sizeof key) == 0) {
      ferry_kernel_look_in(kernel, held, &kernel->fibers);
      return NULL;
    }
  struct ferry_open_binary open;
  FERRY_TRY(ferry_binary_find(key, false, &open));
  return open.binary ? ferry_module_adopt(kernel, key, &open, &kernel->fibers) : NULL;
}

static ferry_status find_cached(struct ferry_virtual_kernel *kernel) {
  struct ferry_hash batch;
  if (read_note(kernel, &batch))
    FERRY_TRY(find_under(kernel, batch));
  if (kernel->fibers.kernel)
    return NULL;
  return find_under(kernel, ferry_kernel_key(kernel, &for_fibers, false));
}

static bool is_worth_compiling_ahead(const struct ferry_virtual_kernel *kernel) {
  struct ferry_hash batch;
  return !kernel->has_fibers && !kernel->compiled_ahead && !kernel->compiled_variants &&
         !read_note(kernel, &batch) &&
         !ferry_binary_is_cached(ferry_kernel_key(kernel, &for_fibers, false));
}

/* The kernel, and those after it that the credit pays for. */
static kernel_list choose_batch(struct ferry_virtual_kernel *kernel) {
  struct ferry_virtual_module *module = kernel->module;
  size_t count = module->source.outline.kernels.count, first = kernel - module->kernels;
  kernel_list batch = {0};
  FERRY_PUSH(&batch, kernel);
  if (++module->fiber_misses <= MISSES_ALONE)
    return batch;
  module->credit += FERRY_JOB_OVERHEAD;
  for (size_t i = 1; i < count && module->credit > FERRY_KERNEL_OVERHEAD; i++) {
    struct ferry_virtual_kernel *other = &module->kernels[(first + i) % count];
    int64_t cost = other->facts->size + FERRY_KERNEL_OVERHEAD;
    if (ferry_virtual_observer)
      cost *= OBSERVED_COST_FACTOR;
    if (cost <= module->credit && is_worth_compiling_ahead(other)) {
      module->credit -= cost;
      FERRY_PUSH(&batch, other);
    }
  }
  return batch;
}

static ferry_status compile_batch(kernel_list batch) {
  struct ferry_virtual_kernel *kernel = batch.items[0];
  struct ferry_lower_request request = {0};
  struct ferry_hash key = {0};
  for (size_t i = 0; i < batch.count; i++) {
    struct ferry_hash part = note_key(batch.items[i]);
    ferry_hash_add(&key, &part, sizeof part);
    ferry_strings_add(&request.kernels, batch.items[i]->name);
    batch.items[i]->compiled_ahead = i > 0;
  }
  struct ferry_open_binary open;
  ferry_status status =
      ferry_binary_open(&kernel->module->source, key, &request, kernel->name, &open, NULL);
  ferry_strings_free(&request.kernels);
  FERRY_TRY(status);
  struct ferry_bytes note = {(const uint8_t *)&key, sizeof key};
  for (size_t i = 0; i < batch.count; i++)
    free(ferry_cache_store(note_key(batch.items[i]), NOTE_SUFFIX, note));
  return ferry_module_adopt(kernel, key, &open, &kernel->fibers);
}

static ferry_status find_or_compile(struct ferry_virtual_kernel *kernel) {
  struct ferry_virtual_module *module = kernel->module;
  if (module->kernels_in_core) {
    FERRY_TRY(ferry_module_open_core(module));
    ferry_kernel_look_in(kernel, &module->core, &kernel->fibers);
  } else {
    FERRY_TRY(find_cached(kernel));
  }
  if (kernel->fibers.kernel) {
    module->credit += kernel->compiled_ahead ? FERRY_JOB_OVERHEAD : 0;
    return NULL;
  }
  kernel_list batch = choose_batch(kernel);
  /* A failure may be another kernel's. If it is this one's, it comes again below. */
  if (batch.count > 1)
    ferry_status_free(compile_batch(batch));
  free((void *)batch.items);
  if (kernel->fibers.kernel)
    return NULL;
  return ferry_kernel_open_alone(kernel, for_fibers, false, &kernel->fibers, NULL);
}

ferry_status ferry_kernel_fiber_code(struct ferry_virtual_kernel *kernel,
                                     struct ferry_kernel_code *out_code) {
  if (!kernel->has_fibers) {
    pthread_mutex_lock(&kernel->lock);
    ferry_status status = kernel->has_fibers ? NULL : find_or_compile(kernel);
    kernel->has_fibers = !status;
    pthread_mutex_unlock(&kernel->lock);
    FERRY_TRY(status);
  }
  if (kernel->fibers.kernel->refusal)
    return ferry_fail(FERRY_UNSUPPORTED, "%s", kernel->fibers.kernel->refusal);
  *out_code = ferry_kernel_code_in(kernel->fibers);
  return NULL;
}
