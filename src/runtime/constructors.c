/* Runs a program's constructors and destructors, as ferry's linker arranges them (abi/program.h) or
 * as LLVM's code generators do. */
#include "abi/program.h"
#include "image/manifest.h"
#include "runtime/objects.h"
#include "support/text.h"

#include <string.h>

static const char *const init_kernels[] = {FERRY_INIT_KERNEL, "amdgcn.device.init",
                                           "nvptx$device$init", NULL};
static const char *const fini_kernels[] = {FERRY_FINI_KERNEL, "amdgcn.device.fini",
                                           "nvptx$device$fini", NULL};

/* NVIDIA's linker makes no .init_array. LLVM leaves a global for each function instead, named
 * __init_array_object_NAME_HASH_PRIORITY or __fini_..., and the host must build the arrays. */
struct array_entry {
  const char *name;
  bool fini;
  unsigned long priority;
  size_t position;
};

typedef FERRY_LIST(struct array_entry) entry_list;

static void collect_entry(entry_list *entries, const char *name) {
  bool fini = ferry_after_prefix(name, "__fini_array_object_");
  if (fini || ferry_after_prefix(name, "__init_array_object_"))
    FERRY_PUSH(entries, (struct array_entry){name, fini, strtoul(strrchr(name, '_') + 1, NULL, 10),
                                             entries->count});
}

static int compare_entries(const void *left, const void *right) {
  const struct array_entry *a = left, *b = right;
  if (a->fini != b->fini)
    return a->fini - b->fini;
  if (a->priority != b->priority)
    return a->priority < b->priority ? -1 : 1;
  return a->position < b->position ? -1 : 1;
}

static ferry_status set_pointer(struct ferry_program *program, const char *name, void **value) {
  void *symbol;
  FERRY_TRY(ferry_status_optional(ferry_program_global(program, name, &symbol, NULL)));
  return symbol ? ferry_memory_copy(symbol, &value, sizeof value, NULL) : NULL;
}

static ferry_status fill_arrays(struct ferry_program *program, entry_list *entries) {
  qsort(entries->items, entries->count, sizeof *entries->items, compare_entries);
  FERRY_TRY(ferry_memory_allocate(program->device, FERRY_MEMORY_DEVICE,
                                  entries->count * sizeof(void *), NULL,
                                  &program->constructor_arrays));
  void **array = program->constructor_arrays;
  size_t inits = 0;
  for (size_t i = 0; i < entries->count; i++) {
    void *holder;
    FERRY_TRY(ferry_program_global(program, entries->items[i].name, &holder, NULL));
    FERRY_TRY(ferry_memory_copy(&array[i], holder, sizeof(void *), NULL));
    inits += !entries->items[i].fini;
  }
  FERRY_TRY(set_pointer(program, "__init_array_start", array));
  FERRY_TRY(set_pointer(program, "__init_array_end", array + inits));
  FERRY_TRY(set_pointer(program, "__fini_array_start", array + inits));
  return set_pointer(program, "__fini_array_end", array + entries->count);
}

static ferry_status build_arrays(struct ferry_program *program) {
  if (program->image.kind != FERRY_IMAGE_CUBIN && program->image.kind != FERRY_IMAGE_PTX)
    return NULL;
  entry_list entries = {0};
  struct ferry_manifest manifest = {0};
  ferry_status status = ferry_manifest_read(&program->image, &manifest);
  for (size_t i = 0; !status && i < manifest.globals.count; i++)
    collect_entry(&entries, manifest.globals.items[i].name);
  if (!status && entries.count)
    status = fill_arrays(program, &entries);
  ferry_manifest_free(&manifest);
  free(entries.items);
  return status;
}

/* Runs the first of the kernels that exists, unless the program's own start-up code does that. */
static ferry_status run_first(struct ferry_program *program, const char *const *names) {
  struct ferry_kernel *kernel;
  FERRY_TRY(ferry_status_optional(ferry_program_kernel(program, "_begin", &kernel)));
  if (kernel)
    return NULL;
  for (; *names && !kernel; names++)
    FERRY_TRY(ferry_status_optional(ferry_program_kernel(program, *names, &kernel)));
  if (!kernel)
    return NULL;
  struct ferry_queue *queue;
  FERRY_TRY(rt_device_borrow_queue(program->device, &queue));
  ferry_status status = ferry_queue_launch(
      queue, kernel, &(struct ferry_launch){.grid = {1, 1, 1}, .block = {1, 1, 1}});
  return ferry_status_first(status, rt_device_return_queue(queue));
}

ferry_status ferry_program_construct(struct ferry_program *program) {
  pthread_mutex_lock(&program->lock);
  if (!program->constructed)
    program->construction_failure =
        ferry_status_note(build_arrays(program) ?: run_first(program, init_kernels),
                          "running the constructors of %s", program->name);
  program->constructed = true;
  ferry_status status = ferry_status_copy(program->construction_failure);
  pthread_mutex_unlock(&program->lock);
  return status;
}

ferry_status rt_program_destruct(struct ferry_program *program) {
  if (!program->constructed || program->construction_failure)
    return NULL;
  program->constructed = false;
  return ferry_status_note(run_first(program, fini_kernels), "running the destructors of %s",
                           program->name);
}

static void destruct_all(int exit_status, void *argument) {
  (void)exit_status;
  struct ferry_device *device = argument;
  if (rt_abandoned())
    return;
  pthread_mutex_lock(&device->programs_lock);
  ferry_status status = device->programs.count ? ferry_device_finish(device) : NULL;
  for (size_t i = device->programs.count; i-- && !status;)
    ferry_status_report(rt_program_destruct(device->programs.items[i]));
  pthread_mutex_unlock(&device->programs_lock);
  ferry_status_free(status); /* a fault sticks, and is the front door's to report */
}

void rt_destruct_before_driver_exit(struct ferry_device *device) {
  if (!atomic_flag_test_and_set(&device->has_exit_handler)) {
    on_exit(destruct_all, device);
    rt_process_handle_exit();
  }
}
