/* cuLink. Its inputs are PTX and ferry's own objects, and its result is a bundle. */
#include "api/driver/link.h"

#include "api/driver/context.h"
#include "api/driver/device.h"
#include "api/driver/log.h"
#include "image/bytes.h"
#include "ptx/ptx.h"
#include "request/jit.h"
#include "support/file.h"

#define NVIDIA_FATBIN_MAGIC "\x50\xed\x55\xba"

struct CUlinkState_st {
  CUdevice device;
  struct driver_log log;
  struct ferry_jit jit;
  struct ferry_buffer result;
};

ferry_status driver_images_parse(struct ferry_bytes bytes, const char *name,
                                 struct ferry_images *out_images) {
  if (ferry_bytes_start_with(bytes, NVIDIA_FATBIN_MAGIC))
    return ferry_fail(
        FERRY_NO_IMAGE,
        "%s is a fat binary of NVIDIA's, whose format is not documented; give PTX, or "
        "rebuild it with ferry-nvcc",
        name);
  if (!ferry_is_bundle(bytes) && ferry_image_kind_of(bytes) == FERRY_IMAGE_UNKNOWN)
    return ferry_fail(FERRY_INVALID,
                      "%s is not an image: PTX starts with .version, and all else comes from "
                      "ferry-nvcc",
                      name);
  return ferry_status_note(ferry_images_parse(bytes, out_images), "%s", name);
}

/* Bitcode keeps more for the checker than PTX does. Among equals the newest architecture wins. */
static unsigned rank_of(const struct ferry_image *image) {
  enum { BITCODE_BONUS = 10000 };
  if (image->arch.vendor != FERRY_NVIDIA || image->kind == FERRY_IMAGE_CUBIN)
    return 0;
  return 1 + ferry_arch_sm(&image->arch) + (image->kind == FERRY_IMAGE_BITCODE ? BITCODE_BONUS : 0);
}

/* So that a syntax error is reported by the call that adds the input. */
static ferry_status check_syntax(const struct ferry_image *image, const char *name) {
  if (image->kind != FERRY_IMAGE_PTX || image->compressed)
    return NULL;
  struct ptx_module module;
  ferry_status status = ferry_ptx_parse(image->bytes, &module);
  ferry_ptx_free(&module);
  return ferry_status_note(status, "%s", name);
}

static ferry_status add_best_image(CUlinkState link, struct ferry_bytes bytes, const char *name) {
  struct ferry_images images = {0};
  ferry_status status = driver_images_parse(bytes, name, &images);
  const struct ferry_image *best = NULL;
  for (size_t i = 0; i < images.count; i++)
    if (rank_of(&images.items[i]) > (best ? rank_of(best) : 0))
      best = &images.items[i];
  if (!status && !best)
    status =
        ferry_fail(FERRY_NO_IMAGE,
                   "%s has only machine code, which ferry cannot link; give PTX, or rebuild it "
                   "with ferry-nvcc",
                   name);
  else if (!status)
    status = check_syntax(best, name) ?: ferry_jit_add(&link->jit, best, name);
  free(images.items);
  return status;
}

static ferry_status add_object(CUlinkState link, struct ferry_bytes bytes, const char *name) {
  struct ferry_bytes bundle;
  FERRY_TRY(ferry_jit_bundle_of_object(bytes, name, &bundle));
  return add_best_image(link, bundle, name);
}

static ferry_status add_input(CUlinkState link, CUjitInputType type, struct ferry_bytes bytes,
                              const char *name) {
  if (type == CU_JIT_INPUT_OBJECT)
    return add_object(link, bytes, name);
  /* ferry's libcudadevrt.a is empty, as the link finds the device libraries by itself. */
  if (type == CU_JIT_INPUT_LIBRARY && ferry_bytes_equal(bytes, "!<arch>\n"))
    return NULL;
  if (type == CU_JIT_INPUT_LIBRARY)
    return ferry_fail(FERRY_NO_IMAGE, "%s: cuLink takes no archives here; add its objects", name);
  if (type == CU_JIT_INPUT_PTX && !ferry_is_ptx(bytes))
    return ferry_fail(FERRY_MALFORMED, "%s: PTX must start with .version", name);
  return add_best_image(link, bytes, name);
}

static cudaError_t create(unsigned count, CUjit_option *options, void **values,
                          CUlinkState *out_link) {
  struct driver_log log;
  DRIVER_REQUIRE(out_link);
  DRIVER_TRY(driver_log_open(count, options, values, &log));
  *out_link = ferry_alloc(1, sizeof **out_link);
  **out_link = (struct CUlinkState_st){.device = driver_current_device(), .log = log};
  return cudaSuccess;
}

static cudaError_t add_data(CUlinkState link, CUjitInputType type, const void *data, size_t size,
                            const char *name) {
  if (!link)
    return cudaErrorInvalidResourceHandle;
  DRIVER_REQUIRE(data && size);
  FERRY_AUTO_FREE char *numbered = ferry_format("input %zu", link->jit.names.count + 1);
  return driver_log_failure(
      &link->log, add_input(link, type, (struct ferry_bytes){data, size}, name ?: numbered));
}

static cudaError_t add_file(CUlinkState link, CUjitInputType type, const char *path) {
  if (!link)
    return cudaErrorInvalidResourceHandle;
  DRIVER_REQUIRE(path);
  struct ferry_buffer contents = {0};
  ferry_status status = ferry_file_read(path, &contents);
  if (!status)
    status = add_input(link, type, ferry_buffer_bytes(&contents), path);
  ferry_buffer_free(&contents);
  return driver_log_failure(&link->log, status);
}

static cudaError_t complete(CUlinkState link, void **out_image, size_t *out_size) {
  if (!link)
    return cudaErrorInvalidResourceHandle;
  DRIVER_REQUIRE(out_image);
  ferry_buffer_free(&link->result);
  ferry_status status =
      ferry_jit_link_bundle(&link->jit, !driver_device_is_virtual(link->device), &link->result);
  DRIVER_TRY(driver_log_failure(&link->log, status));
  *out_image = link->result.data;
  if (out_size)
    *out_size = link->result.size;
  return cudaSuccess;
}

static cudaError_t destroy(CUlinkState link) {
  if (!link)
    return cudaErrorInvalidResourceHandle;
  ferry_jit_free(&link->jit);
  ferry_buffer_free(&link->result);
  free(link);
  return cudaSuccess;
}

/* The options of one input are all hints. */
#define HINTS                                                                                      \
  unsigned count __attribute__((unused)), CUjit_option *options __attribute__((unused)),           \
      void **values __attribute__((unused))

DRIVER_CALL(cuLinkCreate, NEEDS_CONTEXT,
            (unsigned count, CUjit_option *options, void **values, CUlinkState *out_link),
            create(count, options, values, out_link))
DRIVER_CALL(cuLinkAddData, NEEDS_INIT,
            (CUlinkState link, CUjitInputType type, void *data, size_t size, const char *name,
             HINTS),
            add_data(link, type, data, size, name))
DRIVER_CALL(cuLinkAddFile, NEEDS_INIT,
            (CUlinkState link, CUjitInputType type, const char *path, HINTS),
            add_file(link, type, path))
DRIVER_CALL(cuLinkComplete, NEEDS_INIT, (CUlinkState link, void **out_image, size_t *out_size),
            complete(link, out_image, out_size))
DRIVER_CALL(cuLinkDestroy, NEEDS_INIT, (CUlinkState link), destroy(link))
DRIVER_ALIAS(cuLinkCreate, cuLinkCreate_v2);
DRIVER_ALIAS(cuLinkAddData, cuLinkAddData_v2);
DRIVER_ALIAS(cuLinkAddFile, cuLinkAddFile_v2);
