#include "standins/core/standin.h"

#include "backends/virtual/settings.h"
#include "request/jit.h"

#include <stdlib.h>
#include <string.h>

#define REQUIRE_OK(call)                                                                           \
  do {                                                                                             \
    ferry_status required_ = (call);                                                               \
    REQUIRE(!required_, "%s", ferry_status_message(required_));                                    \
  } while (0)

/* As on a real GPU, only the runtime's own thread serves calls to the host. */
static bool attend_nothing(void) { return false; }

void *standin_engine(void) {
  static const struct ferry_backend_host host = {.attend = attend_nothing};
  static struct ferry_backend_devices found;
  static void *engine;
  if (!engine) {
    REQUIRE_OK(ferry_virtual_backend.discover(&found));
    REQUIRE_OK(ferry_virtual_backend.open(0, &host, &engine));
  }
  return engine;
}

static ferry_status read_native(struct standin_program *program) {
  struct ferry_images images = {0};
  ferry_status status = ferry_images_parse(ferry_buffer_bytes(&program->native), &images);
  if (images.count)
    program->image = images.items[0];
  free(images.items);
  FERRY_TRY(status);
  REQUIRE(program->image.bytes.data == (const uint8_t *)program->native.data &&
              program->image.kind != FERRY_IMAGE_BITCODE,
          "a driver takes only bare native code");
  return ferry_manifest_read(&program->image, &program->manifest);
}

struct standin_program *standin_program_read(const void *data, size_t size) {
  struct standin_program *program = standin_create("module", sizeof *program);
  ferry_buffer_append(&program->native, data, size);
  ferry_status status = read_native(program);
  if (!status)
    return program;
  ferry_status_free(status);
  standin_program_destroy(program);
  return NULL;
}

/* The twin gets the arguments that were laid out for the native code, so the two must agree. */
static void check_parameters(const struct ferry_manifest_kernel *record,
                             const struct ferry_kernel_info *twin) {
  for (size_t i = 0; twin->parameters && i < twin->parameter_count; i++) {
    const struct ferry_manifest_argument *native = record->arguments.items;
    REQUIRE(i < record->arguments.count && native[i].offset == twin->parameters[i].offset,
            "parameter %zu of %s has another place in the bitcode", i, record->name);
  }
}

void standin_program_start(struct standin_program *program, unsigned device) {
  program->device = device;
  program->kernels = ferry_alloc(program->manifest.kernels.count + 1, sizeof *program->kernels);
  for (size_t i = 0; i < program->manifest.kernels.count; i++)
    program->kernels[i] =
        (struct standin_kernel){.program = program, .record = &program->manifest.kernels.items[i]};
  program->twin = program->image;
  if (program->image.kind != FERRY_IMAGE_PTX)
    standin_find_twin(program);
  /* Unoptimised, so that each access of the PTX is made, and has its alignment checked. Such
   * code would take far longer to vectorise than to run on fibers. */
  if (program->twin.kind == FERRY_IMAGE_PTX) {
    REQUIRE_OK(ferry_jit_to_bitcode(&program->twin, "image.ptx", true, &program->bitcode));
    standin_engine();
    ferry_virtual_settings.tier = FERRY_TIER_FIBERS;
  }
  REQUIRE_OK(ferry_virtual_backend.load(standin_engine(), &program->twin, &program->module));
}

void standin_program_destroy(struct standin_program *program) {
  REQUIRE(!program->running, "a module is unloaded while its kernel runs");
  for (size_t i = 0; i < program->globals.count; i++)
    standin_release(program->globals.items[i]);
  if (program->module)
    ferry_virtual_backend.unload(standin_engine(), program->module);
  ferry_manifest_free(&program->manifest);
  ferry_buffer_free(&program->native);
  ferry_buffer_free(&program->bitcode);
  free(program->globals.items);
  free(program->kernels);
  standin_retire(program);
  free(program);
}

struct standin_kernel *standin_program_kernel(struct standin_program *program, const char *name) {
  const struct ferry_manifest_kernel *record = ferry_manifest_kernel(&program->manifest, name);
  return record ? &program->kernels[record - program->manifest.kernels.items] : NULL;
}

struct standin_block *standin_program_global(struct standin_program *program, const char *name) {
  for (size_t i = 0; i < program->manifest.globals.count; i++) {
    const struct ferry_manifest_global *global = &program->manifest.globals.items[i];
    if (strcmp(global->name, name) != 0)
      continue;
    void *address = NULL;
    size_t size = 0;
    enum ferry_memory_kind kind;
    REQUIRE_OK(ferry_virtual_backend.find_global(standin_engine(), program->module, name, &address,
                                                 &size, &kind));
    REQUIRE(size == global->size, "%s has another size in the bitcode", name);
    struct standin_block *block = standin_find(__func__, address, size);
    if (!block) {
      block = standin_adopt(STANDIN_GLOBAL_VARIABLE, program->device, address, size);
      FERRY_PUSH(&program->globals, block);
    }
    return block;
  }
  return NULL;
}

enum ferry_code standin_run(struct standin_kernel *kernel, const struct ferry_launch *launch) {
  void *engine = standin_engine();
  if (!kernel->twin) {
    struct ferry_kernel_info info = {0};
    REQUIRE_OK(ferry_virtual_backend.find_kernel(engine, kernel->program->module,
                                                 kernel->record->name, &kernel->twin, &info));
    check_parameters(kernel->record, &info);
  }
  standin_unlock();
  ferry_status status = ferry_virtual_backend.launch(engine, NULL, kernel->twin, launch);
  standin_lock();
  enum ferry_code code = ferry_status_code(status);
  REQUIRE(!status || code >= FERRY_BAD_ACCESS, "%s", ferry_status_message(status));
  ferry_status_free(status);
  return code;
}
