/* Loading code.
 *
 * Looking a kernel up makes the driver load it, and both that and growing the stack may wait for
 * running kernels. A running kernel may itself be waiting for the launch that follows, so all of it
 * is done when the module loads. */
#include "backends/cuda/hooks.h"
#include "support/text.h"

#include <string.h>

enum { JIT_LOG_BYTES = 8192, MAX_STACK_BYTES = 510 << 10 };

struct module {
  struct ferry_hardware_module base;
  CUmodule handle;
};

static ferry_status load_code(const struct ferry_image *image, CUmodule *out_handle) {
  FERRY_AUTO_FREE char *text = NULL; /* PTX needs a NUL after it */
  if (image->kind == FERRY_IMAGE_PTX)
    text = ferry_strndup((const char *)image->bytes.data, image->bytes.size);
  char log[JIT_LOG_BYTES] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)(sizeof log - 1)};
  CUmodule handle;
  ferry_status status =
      CUDA_CALL(cuModuleLoadDataEx, &handle, text ? text : (const void *)image->bytes.data,
                FERRY_COUNT(options), options, values);
  if (!status)
    *out_handle = handle;
  return status && log[0] ? ferry_library_advise(status, ferry_status_code(status), log) : status;
}

static ferry_status resolve_kernel(void *module, void *opaque) {
  CUmodule handle = ((struct module *)module)->handle;
  struct ferry_cu_kernel *kernel = opaque;
  struct ferry_kernel_info *info = &kernel->base.info;
  CUDA_TRY(cuModuleGetFunction, &kernel->function, handle, kernel->base.record->name);
  uint32_t local_bytes;
  const struct {
    CUfunction_attribute name;
    uint32_t *value;
  } attributes[] = {
      {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &info->max_threads},
      {CU_FUNC_ATTRIBUTE_NUM_REGS, &info->registers},
      {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &info->shared_bytes},
      {CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, &local_bytes},
  };
  for (size_t i = 0; i < FERRY_COUNT(attributes); i++)
    CUDA_TRY(cuFuncGetAttribute, (int *)attributes[i].value, attributes[i].name, kernel->function);
  /* The manifest counts callees too, but for PTX it cannot know what the driver optimised away. */
  info->stack_bytes =
      kernel->base.record->dynamic_stack ? FERRY_MAX(info->stack_bytes, local_bytes) : local_bytes;
  return NULL;
}

static ferry_status raise_stack_limit(size_t bytes) {
  size_t limit;
  CUDA_TRY(cuCtxGetLimit, &limit, CU_LIMIT_STACK_SIZE);
  if (limit >= bytes)
    return NULL;
  return ferry_status_note(CUDA_CALL(cuCtxSetLimit, CU_LIMIT_STACK_SIZE, bytes),
                           "reserving %s of stack for each thread (see FERRY_STACK_SIZE)",
                           ferry_size_text(bytes).text);
}

ferry_status ferry_cu_set_stack_size(void *opaque, size_t bytes) {
  struct ferry_cu_device *device = opaque;
  FERRY_TRY(ferry_cu_enter(device));
  pthread_mutex_lock(&device->stack_lock);
  ferry_status status = raise_stack_limit(FERRY_MIN(ferry_round_up(bytes, 16), MAX_STACK_BYTES));
  pthread_mutex_unlock(&device->stack_lock);
  return status;
}

/* The driver sizes the stack for frames that it can count, and leaves recursion about 1 KiB. */
static ferry_status reserve_stack(struct ferry_cu_device *device, const struct module *module) {
  bool all = module->base.manifest.may_hide_recursion, any = false;
  size_t known = 0, spare;
  for (size_t i = 0; i < module->base.kernels.capacity; i++) {
    const struct ferry_cu_kernel *kernel = module->base.kernels.slots[i].value;
    if (kernel && (all || kernel->base.record->dynamic_stack)) {
      any = true;
      known = FERRY_MAX(known,
                        FERRY_MAX(kernel->base.info.stack_bytes, kernel->base.record->stack_bytes));
    }
  }
  if (!any)
    return NULL;
  FERRY_TRY(ferry_hardware_spare_stack(&device->info, &spare));
  return ferry_cu_set_stack_size(device, known + spare);
}

static ferry_status prepare_module(struct ferry_cu_device *device, const struct ferry_image *image,
                                   struct module *module) {
  FERRY_TRY(ferry_cu_enter(device));
  FERRY_TRY(ferry_manifest_read(image, &module->base.manifest));
  FERRY_TRY(load_code(image, &module->handle));
  FERRY_TRY(
      ferry_hardware_add_kernels(&module->base, sizeof(struct ferry_cu_kernel), resolve_kernel));
  return reserve_stack(device, module);
}

ferry_status ferry_cu_load(void *device, const struct ferry_image *image, void **out_module) {
  struct module *module = ferry_alloc(1, sizeof *module);
  ferry_status status = prepare_module(device, image, module);
  if (status)
    ferry_cu_unload(device, module);
  else
    *out_module = module;
  return status;
}

void ferry_cu_unload(void *device, void *opaque) {
  struct module *module = opaque;
  if (module->handle) {
    ferry_library_warn(ferry_cu_enter(device));
    CUDA_CLEAN_UP(cuModuleUnload, module->handle);
  }
  ferry_hardware_free_module(&module->base);
}

ferry_status ferry_cu_find_global(void *device, void *opaque, const char *name, void **out_address,
                                  size_t *out_size, enum ferry_memory_kind *out_kind) {
  struct module *module = opaque;
  FERRY_TRY(ferry_cu_enter(device));
  CUdeviceptr address;
  CUresult result = ferry_cu.cuModuleGetGlobal_v2(&address, out_size, module->handle, name);
  /* The driver gives the second error for the name of a kernel. */
  if (result == CUDA_ERROR_NOT_FOUND || result == CUDA_ERROR_INVALID_VALUE)
    return ferry_fail(FERRY_NOT_FOUND, "there is no global variable %s", name);
  FERRY_TRY(ferry_cu_check("cuModuleGetGlobal", result));
  *out_address = (void *)address;
  void *base;
  size_t size;
  if (!ferry_cu_identify(device, *out_address, out_kind, &base, &size))
    *out_kind = FERRY_MEMORY_DEVICE;
  return NULL;
}
