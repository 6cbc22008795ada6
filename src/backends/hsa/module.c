#include "backends/hsa/kernel.h"

struct module {
  struct ferry_hardware_module base;
  struct ferry_hsa_device *device;
  hsa_code_object_reader_t reader;
  hsa_executable_t executable;
};

static ferry_status load_code(const struct ferry_hsa_gpu *gpu, const struct ferry_image *image,
                              struct module *module) {
  HSA_TRY(hsa_code_object_reader_create_from_memory, image->bytes.data, image->bytes.size,
          &module->reader);
  HSA_TRY(hsa_executable_create_alt, gpu->profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL,
          &module->executable);
  ferry_status status = HSA_CALL(hsa_executable_load_agent_code_object, module->executable,
                                 gpu->agent, module->reader, NULL, NULL);
  if (ferry_status_code(status) == FERRY_NO_IMAGE)
    return ferry_library_advise(status, FERRY_NO_IMAGE,
                                "code object version 5 needs ROCm 5.3, and version 6 ROCm 6.3");
  FERRY_TRY(status);
  return HSA_CALL(hsa_executable_freeze, module->executable, NULL);
}

static ferry_status resolve_kernel(void *opaque_module, void *opaque) {
  struct module *module = opaque_module;
  struct ferry_hsa_device *device = module->device;
  struct ferry_hsa_kernel *kernel = opaque;
  FERRY_AUTO_FREE char *descriptor = ferry_format("%s.kd", kernel->base.record->name);
  hsa_executable_symbol_t symbol;
  HSA_TRY(hsa_executable_get_symbol_by_name, module->executable, descriptor, &device->gpu->agent,
          &symbol);
  HSA_TRY(hsa_executable_symbol_get_info, symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
          &kernel->object);
  return ferry_hsa_kernel_prepare(device, kernel);
}

/* The rate differs between GPUs, so both ferry's libc and LLVM's take it from this variable. */
static ferry_status set_clock_rate(struct ferry_hsa_device *device, struct module *module) {
  struct ferry_copy copy = {.from = &device->gpu->clock_hertz, .to_device = true};
  enum ferry_memory_kind kind;
  ferry_status status =
      ferry_hsa_find_global(device, module, "__llvm_libc_clock_freq", &copy.to, &copy.size, &kind);
  if (status || !device->gpu->clock_hertz || copy.size != sizeof device->gpu->clock_hertz)
    return ferry_status_optional(status);
  return ferry_staging_copy(&device->staging, NULL, &copy);
}

static ferry_status prepare_module(struct ferry_hsa_device *device, const struct ferry_image *image,
                                   struct module *module) {
  FERRY_TRY(ferry_manifest_read(image, &module->base.manifest));
  FERRY_TRY(load_code(device->gpu, image, module));
  FERRY_TRY(
      ferry_hardware_add_kernels(&module->base, sizeof(struct ferry_hsa_kernel), resolve_kernel));
  return set_clock_rate(device, module);
}

ferry_status ferry_hsa_load(void *device, const struct ferry_image *image, void **out_module) {
  struct module *module = ferry_alloc(1, sizeof *module);
  module->device = device;
  ferry_status status = prepare_module(device, image, module);
  if (status)
    ferry_hsa_unload(device, module);
  else
    *out_module = module;
  return status;
}

void ferry_hsa_unload(void *device, void *opaque) {
  (void)device;
  struct module *module = opaque;
  if (module->executable.handle)
    HSA_CLEAN_UP(hsa_executable_destroy, module->executable);
  if (module->reader.handle)
    HSA_CLEAN_UP(hsa_code_object_reader_destroy, module->reader);
  ferry_hardware_free_module(&module->base);
}

ferry_status ferry_hsa_find_global(void *opaque, void *opaque_module, const char *name,
                                   void **out_address, size_t *out_size,
                                   enum ferry_memory_kind *out_kind) {
  struct ferry_hsa_device *device = opaque;
  struct module *module = opaque_module;
  hsa_executable_symbol_t symbol;
  uint32_t kind = HSA_SYMBOL_KIND_KERNEL, size;
  hsa_status_t result = ferry_hsa.hsa_executable_get_symbol_by_name(module->executable, name,
                                                                    &device->gpu->agent, &symbol);
  if (result != HSA_STATUS_ERROR_INVALID_SYMBOL_NAME) {
    FERRY_TRY(ferry_hsa_check("hsa_executable_get_symbol_by_name", result));
    HSA_TRY(hsa_executable_symbol_get_info, symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE, &kind);
  }
  if (kind != HSA_SYMBOL_KIND_VARIABLE)
    return ferry_fail(FERRY_NOT_FOUND, "there is no global variable %s", name);
  HSA_TRY(hsa_executable_symbol_get_info, symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE, &size);
  *out_size = size;
  *out_kind = FERRY_MEMORY_DEVICE;
  return HSA_CALL(hsa_executable_symbol_get_info, symbol,
                  HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS, out_address);
}
