/* Loading programs, and looking up their kernels and globals. */
#include "runtime/objects.h"
#include "runtime/observe.h"

#include "request/jit.h"

#include <string.h>

struct global {
  void *address;
  size_t size;
  struct rt_block *block;
};

static ferry_status load_image(struct ferry_program *program, const struct ferry_image *image) {
  struct ferry_device *device = program->device;
  program->image = *image;
  program->image.compressed = false;
  ferry_buffer_free(&program->unpacked);
  FERRY_TRY(ferry_image_contents(image, &program->unpacked, &program->image.bytes));
  if (image->kind == FERRY_IMAGE_PTX && rt_has(device, FERRY_CAP_BITCODE))
    FERRY_TRY(ferry_jit_to_bitcode(&program->image, program->name, false, &program->unpacked));
  return device->backend->load(device->handle, &program->image, &program->module);
}

/* A driver may refuse machine code that is newer than itself, and still compile the PTX. */
static ferry_status load_best(struct ferry_program *program, struct ferry_bytes bytes) {
  struct ferry_images images = {0};
  rt_observe_bundle(bytes);
  ferry_status status = rt_choose_images(&program->device->info, bytes, &images);
  for (size_t i = 0; i < images.count; i++) {
    ferry_status_free(status);
    status = load_image(program, &images.items[i]);
    if (ferry_status_code(status) != FERRY_NO_IMAGE)
      break;
  }
  free(images.items);
  if (status)
    program->module = NULL;
  return rt_device_observe(program->device, status);
}

static ferry_status destroy(struct ferry_program *program) {
  struct ferry_device *device = program->device;
  ferry_status status = rt_program_remove_services(program);
  status = ferry_status_first(status, rt_program_remove_heap(program));
  if (program->constructor_arrays)
    status = ferry_status_first(status, ferry_memory_free(program->constructor_arrays, NULL));
  for (size_t i = 0; i < program->globals.capacity; i++) {
    struct global *global = program->globals.slots[i].value;
    if (global)
      rt_memory_remove_global(global->block);
    free(global);
  }
  if (program->module)
    device->backend->unload(device->handle, program->module);
  for (size_t i = 0; i < program->kernels.capacity; i++)
    free(program->kernels.slots[i].value);
  ferry_table_free(&program->globals);
  ferry_table_free(&program->kernels);
  ferry_buffer_free(&program->copy);
  ferry_buffer_free(&program->unpacked);
  ferry_status_free(program->construction_failure);
  pthread_mutex_destroy(&program->lock);
  free(program->name);
  free(program);
  rt_device_release(device);
  return status;
}

static ferry_status set_up(struct ferry_program *program, struct ferry_bytes bytes) {
  FERRY_TRY(load_best(program, bytes));
  FERRY_TRY(rt_program_add_heap(program));
  return rt_program_add_environment(program);
}

static ferry_status create(struct ferry_device *device, struct ferry_bytes bytes, const char *name,
                           bool shared, struct ferry_program **out_program) {
  FERRY_TRY(rt_device_acquire(device));
  struct ferry_program *program = ferry_alloc(1, sizeof *program);
  *program = (struct ferry_program){.device = device,
                                    .name = ferry_strdup(name ?: "the program"),
                                    .shared_bytes = shared ? bytes.data : NULL,
                                    .references = 1,
                                    .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
  if (!shared) {
    ferry_buffer_append(&program->copy, bytes.data, bytes.size);
    bytes = ferry_buffer_bytes(&program->copy);
  }
  ferry_status status = ferry_status_note(set_up(program, bytes), "loading %s", program->name);
  if (status) {
    /* The first failure is the cause of any other. */
    ferry_status_free(destroy(program));
    return status;
  }
  *out_program = program;
  return NULL;
}

ferry_status ferry_program_open(struct ferry_device *device, struct ferry_bytes bytes,
                                const char *name, unsigned flags,
                                struct ferry_program **out_program) {
  FERRY_TRY(ferry_process_abandoned());
  bool shared = flags & FERRY_LOAD_STATIC;
  pthread_mutex_lock(&device->programs_lock);
  struct ferry_program *program = NULL;
  for (size_t i = 0; shared && i < device->programs.count && !program; i++)
    if (device->programs.items[i]->shared_bytes == bytes.data)
      program = device->programs.items[i];
  ferry_status status = NULL;
  if (program)
    program->references++;
  else if (!(status = create(device, bytes, name, shared, &program)))
    FERRY_PUSH(&device->programs, program);
  pthread_mutex_unlock(&device->programs_lock);
  if (!status && rt_has(device, FERRY_CAP_ASYNC))
    rt_destruct_before_driver_exit(device);
  *out_program = program;
  return status;
}

ferry_status ferry_program_load(struct ferry_device *device, struct ferry_bytes bytes,
                                const char *name, unsigned flags,
                                struct ferry_program **out_program) {
  struct ferry_program *program = NULL;
  FERRY_TRY(ferry_program_open(device, bytes, name, flags, &program));
  ferry_status status = ferry_program_construct(program);
  if (status)
    return ferry_status_first(status, ferry_program_release(program));
  *out_program = program;
  return NULL;
}

ferry_status ferry_program_release(struct ferry_program *program) {
  if (rt_abandoned())
    return NULL;
  struct ferry_device *device = program->device;
  pthread_mutex_lock(&device->programs_lock);
  bool last = --program->references == 0;
  if (last)
    RT_REMOVE(&device->programs, program);
  pthread_mutex_unlock(&device->programs_lock);
  if (!last)
    return NULL;
  ferry_status status = ferry_device_finish(device) ?: rt_program_destruct(program);
  return ferry_status_first(status, destroy(program));
}

const struct ferry_arch *ferry_program_arch(const struct ferry_program *program) {
  return &program->image.arch;
}

static ferry_status add_kernel(struct ferry_program *program, const char *name, size_t length,
                               struct ferry_kernel **out_kernel) {
  struct ferry_device *device = program->device;
  struct ferry_kernel *kernel = ferry_alloc(1, sizeof *kernel + length + 1);
  kernel->program = program;
  memcpy(kernel->name, name, length + 1);
  ferry_status status = device->backend->find_kernel(device->handle, program->module, kernel->name,
                                                     &kernel->handle, &kernel->info);
  kernel->info.name = kernel->name;
  kernel->info.warp_size = kernel->info.warp_size ?: device->info.warp_size;
  kernel->info.max_threads = kernel->info.max_threads ?: device->info.max_block_threads;
  /* RPC waits until now because only a kernel tells the warp size of the code. */
  if (!status && !program->connected)
    program->connected = !(status = rt_program_add_rpc(program, kernel->info.warp_size));
  if (status) {
    free(kernel);
    return rt_device_observe(device, status);
  }
  ferry_table_put(&program->kernels, name, length, kernel);
  *out_kernel = kernel;
  return NULL;
}

ferry_status ferry_program_kernel(struct ferry_program *program, const char *name,
                                  struct ferry_kernel **out_kernel) {
  size_t length = strlen(name);
  pthread_mutex_lock(&program->lock);
  *out_kernel = ferry_table_get(&program->kernels, name, length);
  ferry_status status = *out_kernel ? NULL : add_kernel(program, name, length, out_kernel);
  pthread_mutex_unlock(&program->lock);
  return ferry_status_note(status, "in %s", program->name);
}

ferry_status ferry_program_global(struct ferry_program *program, const char *name,
                                  void **out_address, size_t *out_size) {
  struct ferry_device *device = program->device;
  pthread_mutex_lock(&program->lock);
  struct global found = {0}, *global = ferry_table_get(&program->globals, name, strlen(name));
  ferry_status status = NULL;
  enum ferry_memory_kind kind;
  if (global) {
    found = *global;
  } else if (!(status = device->backend->find_global(device->handle, program->module, name,
                                                     &found.address, &found.size, &kind))) {
    found.block = rt_memory_add_global(device, kind, found.address, found.size);
    global = memcpy(ferry_alloc(1, sizeof found), &found, sizeof found);
    ferry_table_put(&program->globals, name, strlen(name), global);
  }
  pthread_mutex_unlock(&program->lock);
  *out_address = status ? NULL : found.address;
  if (out_size)
    *out_size = found.size;
  return ferry_status_note(rt_device_observe(device, status), "in %s", program->name);
}
