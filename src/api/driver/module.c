/* Modules and libraries. Both are the runtime's libraries, and a function is its kernel. A module
 * is loaded on its device at once, so that its errors come from the call that loads it. */
#include "api/driver/context.h"
#include "api/driver/device.h"
#include "api/driver/link.h"
#include "api/driver/log.h"
#include "api/driver/ptxas/section.h"
#include "image/elf.h"
#include "image/unsized.h"
#include "request/jit.h"
#include "support/file.h"

/* Makes a cubin from ferry's ptxas the PTX that it holds. */
static void unwrap_ptx(struct ferry_image *image) {
  struct ferry_elf elf = {0};
  ferry_status_free(ferry_elf_parse(image->bytes, &elf));
  size_t index = ferry_elf_find_section(&elf, FERRY_PTX_SECTION);
  if (index) {
    image->kind = FERRY_IMAGE_PTX;
    image->bytes = ferry_elf_section(&elf, index).bytes;
  }
}

/* The virtual GPU would do this by itself, but then the errors would miss the log. */
static ferry_status prepare_for_virtual(struct ferry_image *image, const char *name,
                                        struct ferry_buffer *out_bundle) {
  if (image->kind == FERRY_IMAGE_CUBIN)
    unwrap_ptx(image);
  if (image->kind == FERRY_IMAGE_CUBIN)
    return ferry_fail(
        FERRY_NO_IMAGE,
        "%s is machine code, which the virtual GPU cannot run; give PTX, or rebuild it "
        "with ferry-nvcc",
        name);
  if (image->kind != FERRY_IMAGE_PTX)
    return NULL;
  struct ferry_buffer bitcode = {0};
  ferry_status status = ferry_jit_to_bitcode(image, name, false, &bitcode);
  if (!status)
    ferry_bundle_append(out_bundle, image);
  ferry_buffer_free(&bitcode);
  return status;
}

static cudaError_t open_library(struct ferry_bytes bytes, const char *name, CUdevice device,
                                const struct driver_log *log, CUlibrary *out_library) {
  DRIVER_REQUIRE(out_library);
  struct ferry_images images = {0};
  struct ferry_buffer prepared = {0};
  ferry_status status = driver_images_parse(bytes, name, &images);
  if (!status && images.count == 1 && driver_device_is_virtual(device))
    status = prepare_for_virtual(&images.items[0], name, &prepared);
  if (prepared.size)
    bytes = ferry_buffer_bytes(&prepared);
  cudaError_t error = driver_log_failure(log, status);
  if (!error)
    error = __ferry_cuda_load_library(out_library, bytes.data, bytes.size, name);
  ferry_buffer_free(&prepared);
  free(images.items);
  return error;
}

/* Opens the file at `path`, or without one the `image`. */
static cudaError_t open_either(const char *path, const void *image, CUdevice device,
                               const struct driver_log *log, CUlibrary *out_library) {
  DRIVER_REQUIRE(path || image);
  if (!path)
    return open_library(ferry_unsized_image(image), "module.ptx", device, log, out_library);
  struct ferry_buffer contents = {0};
  cudaError_t error = driver_log_failure(log, ferry_file_read(path, &contents));
  if (!error)
    error = open_library(ferry_buffer_bytes(&contents), path, device, log, out_library);
  ferry_buffer_free(&contents);
  return error;
}

/* A library belongs to no device. A process's devices are all virtual or all real, so any tells. */
static cudaError_t load_library(CUlibrary *out_library, const char *path, const void *image,
                                unsigned count, CUjit_option *options, void **values) {
  struct driver_log log;
  DRIVER_TRY(driver_log_open(count, options, values, &log));
  return open_either(path, image, 0, &log, out_library);
}

static cudaError_t unload(void *library) { return cudaLibraryUnload(library); }

static cudaError_t load_module(CUmodule *out_module, const char *path, const void *image,
                               unsigned count, CUjit_option *options, void **values) {
  struct driver_log log;
  CUlibrary library;
  DRIVER_REQUIRE(out_module);
  DRIVER_TRY(driver_log_open(count, options, values, &log));
  DRIVER_TRY(open_either(path, image, driver_current_device(), &log, &library));
  /* Looking for any variable loads the image. */
  cudaError_t error = cudaLibraryGetGlobal(&(void *){0}, NULL, library, "");
  if (error && error != cudaErrorSymbolNotFound) {
    unload(library);
    return error;
  }
  *out_module = (CUmodule)library;
  return driver_context_own(library, unload);
}

static cudaError_t get_function(CUfunction *out_function, CUmodule module, const char *name) {
  DRIVER_TRY(cudaLibraryGetKernel((CUkernel *)out_function, (CUlibrary)module, name));
  return __ferry_cuda_kernel_info(*out_function, &(const struct ferry_kernel_info *){0});
}

#define JIT_OPTIONS CUjit_option *options, void **values, unsigned count
#define LIBRARY_HINTS                                                                              \
  CUlibraryOption *hints __attribute__((unused)), void **hint_values __attribute__((unused)),      \
      unsigned hint_count __attribute__((unused))

DRIVER_CALL(cuModuleLoad, NEEDS_CONTEXT, (CUmodule * out_module, const char *path),
            load_module(out_module, path, NULL, 0, NULL, NULL))
DRIVER_CALL(cuModuleLoadData, NEEDS_CONTEXT, (CUmodule * out_module, const void *image),
            load_module(out_module, NULL, image, 0, NULL, NULL))
DRIVER_CALL(cuModuleLoadFatBinary, NEEDS_CONTEXT, (CUmodule * out_module, const void *image),
            load_module(out_module, NULL, image, 0, NULL, NULL))
DRIVER_CALL(cuModuleLoadDataEx, NEEDS_CONTEXT,
            (CUmodule * out_module, const void *image, unsigned count, CUjit_option *options,
             void **values),
            load_module(out_module, NULL, image, count, options, values))
DRIVER_CALL(cuModuleUnload, NEEDS_INIT, (CUmodule module), driver_context_release(module, unload))
DRIVER_CALL(cuModuleGetFunction, NEEDS_CONTEXT,
            (CUfunction * out_function, CUmodule module, const char *name),
            get_function(out_function, module, name))
DRIVER_CALL(cuModuleGetGlobal, NEEDS_CONTEXT,
            (CUdeviceptr * out_address, size_t *out_size, CUmodule module, const char *name),
            cudaLibraryGetGlobal((void **)out_address, out_size, (CUlibrary)module, name))
DRIVER_CALL(cuModuleGetLoadingMode, NEEDS_INIT, (CUmoduleLoadingMode * out_mode),
            DRIVER_GIVE(out_mode, CU_MODULE_LAZY_LOADING))
DRIVER_CALL(cuLibraryLoadData, NEEDS_INIT,
            (CUlibrary * out_library, const void *image, JIT_OPTIONS, LIBRARY_HINTS),
            load_library(out_library, NULL, image, count, options, values))
DRIVER_CALL(cuLibraryLoadFromFile, NEEDS_INIT,
            (CUlibrary * out_library, const char *path, JIT_OPTIONS, LIBRARY_HINTS),
            load_library(out_library, path, NULL, count, options, values))
DRIVER_CALL(cuLibraryUnload, NEEDS_INIT, (CUlibrary library), unload(library))
DRIVER_CALL(cuLibraryGetKernel, NEEDS_INIT,
            (CUkernel * out_kernel, CUlibrary library, const char *name),
            cudaLibraryGetKernel(out_kernel, library, name))
DRIVER_CALL(cuLibraryGetModule, NEEDS_CONTEXT, (CUmodule * out_module, CUlibrary library),
            DRIVER_GIVE(out_module, (CUmodule)library))
DRIVER_CALL(cuLibraryGetGlobal, NEEDS_CONTEXT,
            (CUdeviceptr * out_address, size_t *out_size, CUlibrary library, const char *name),
            cudaLibraryGetGlobal((void **)out_address, out_size, library, name))
