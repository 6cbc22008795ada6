#include "api/cuda/library.h"
#include "api/cuda/handles.h"
#include "api/cuda/internal.h"
#include "image/unsized.h"
#include "support/file.h"

#include <string.h>

struct CUlib_st {
  struct ferry_buffer bytes;
  char *name;
  struct ferry_program **programs; /* by ordinal; null until it is loaded there */
  struct ferry_table kernels;      /* by name */
  cudaLibrary_t next;
};

struct CUkern_st {
  cudaLibrary_t library;
  char *name;
  struct cuda_instance instances[]; /* by ordinal */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cudaLibrary_t libraries;

/* The functions from here to `unload` are called with the lock held, or on a library that has left
 * the list. */

static ferry_status load(cudaLibrary_t library, const struct cuda_context *context) {
  struct ferry_program **program = &library->programs[context->ordinal];
  if (*program)
    return NULL;
  return ferry_program_load(context->device, ferry_buffer_bytes(&library->bytes), library->name,
                            FERRY_LOAD_STATIC, program);
}

static ferry_status resolve(cudaKernel_t kernel, const struct cuda_context *context) {
  struct cuda_instance *instance = &kernel->instances[context->ordinal];
  if (instance->kernel)
    return NULL;
  FERRY_TRY(load(kernel->library, context));
  struct ferry_program *program = kernel->library->programs[context->ordinal];
  FERRY_TRY(ferry_program_kernel(program, kernel->name, &instance->kernel));
  return cuda_kernel_set_defaults(context, program, instance);
}

static ferry_status find_kernel(cudaLibrary_t library, const char *name,
                                const struct cuda_context *context, cudaKernel_t *out_kernel) {
  *out_kernel = ferry_table_get(&library->kernels, name, strlen(name));
  if (*out_kernel)
    return NULL;
  FERRY_TRY(load(library, context));
  FERRY_TRY(
      ferry_program_kernel(library->programs[context->ordinal], name, &(struct ferry_kernel *){0}));
  int count;
  cuda_context_count(&count);
  cudaKernel_t kernel = ferry_alloc(1, sizeof *kernel + count * sizeof *kernel->instances);
  kernel->library = library;
  kernel->name = ferry_strdup(name);
  ferry_table_put(&library->kernels, name, strlen(name), kernel);
  cuda_handle_add(kernel, CUDA_KERNEL);
  *out_kernel = kernel;
  return NULL;
}

static ferry_status unload(cudaLibrary_t library, int ordinal) {
  for (size_t i = 0; i < library->kernels.capacity; i++) {
    cudaKernel_t kernel = library->kernels.slots[i].value;
    if (kernel)
      kernel->instances[ordinal] = (struct cuda_instance){0};
  }
  struct ferry_program *program = library->programs[ordinal];
  library->programs[ordinal] = NULL;
  return program ? ferry_program_release(program) : NULL;
}

cudaError_t cuda_library_kernel(struct cuda_context *context, cudaKernel_t kernel,
                                struct cuda_instance **out_instance) {
  pthread_mutex_lock(&lock);
  ferry_status status = resolve(kernel, context);
  pthread_mutex_unlock(&lock);
  *out_instance = &kernel->instances[context->ordinal];
  return cuda_error_of(status);
}

void cuda_libraries_reset(struct cuda_context *context) {
  pthread_mutex_lock(&lock);
  for (cudaLibrary_t library = libraries; library; library = library->next)
    cuda_error_of(unload(library, context->ordinal));
  pthread_mutex_unlock(&lock);
}

static cudaError_t add_library(cudaLibrary_t *out_library, struct ferry_bytes bytes,
                               const char *name) {
  CUDA_REQUIRE(out_library);
  int count;
  CUDA_TRY(cuda_context_count(&count));
  cudaLibrary_t library = ferry_alloc(1, sizeof *library);
  ferry_buffer_append(&library->bytes, bytes.data, bytes.size);
  library->name = ferry_strdup(name);
  library->programs = ferry_alloc(count, sizeof *library->programs);
  cuda_handle_add(library, CUDA_LIBRARY);
  pthread_mutex_lock(&lock);
  library->next = libraries;
  libraries = library;
  pthread_mutex_unlock(&lock);
  *out_library = library;
  return cudaSuccess;
}

cudaError_t __ferry_cuda_load_library(cudaLibrary_t *out_library, const void *bytes, size_t size,
                                      const char *name) {
  CUDA_INTERNAL("loading a library", NULL,
                add_library(out_library, (struct ferry_bytes){bytes, size}, name));
}

static cudaError_t load_file(cudaLibrary_t *out_library, const char *path) {
  CUDA_REQUIRE(path);
  struct ferry_bytes bytes;
  ferry_status status = ferry_file_map(path, &bytes);
  if (status)
    return cuda_report(cudaErrorFileNotFound, status);
  cudaError_t error = add_library(out_library, bytes, path);
  ferry_file_unmap(bytes);
  return error;
}

static cudaError_t load_data(cudaLibrary_t *out_library, const void *image) {
  CUDA_REQUIRE(image);
  return add_library(out_library, ferry_unsized_image(image), "a library");
}

/* The options tune NVIDIA's compiler, and change no result. */
#define UNUSED __attribute__((unused))
#define OPTIONS                                                                                    \
  UNUSED enum cudaJitOption *jit_options, UNUSED void **jit_values, UNUSED unsigned jit_count,     \
      UNUSED enum cudaLibraryOption *options, UNUSED void **values, UNUSED unsigned count
CUDA_FORWARD(LibraryLoadFromFile, (cudaLibrary_t * out_library, const char *path, OPTIONS),
             load_file(out_library, path))
CUDA_FORWARD(LibraryLoadData, (cudaLibrary_t * out_library, const void *image, OPTIONS),
             load_data(out_library, image))

CUDA_CALL(LibraryUnload, (cudaLibrary_t library), (library)) {
  CUDA_TRY(cuda_handle_check(library, CUDA_LIBRARY));
  cuda_handle_remove(library);
  pthread_mutex_lock(&lock);
  cudaLibrary_t *link = &libraries;
  while (*link != library)
    link = &(*link)->next;
  *link = library->next;
  pthread_mutex_unlock(&lock);
  /* No other thread can reach it now, and unloading waits for the device. */
  int count;
  cuda_context_count(&count);
  ferry_status status = NULL;
  for (int ordinal = 0; ordinal < count; ordinal++)
    status = ferry_status_first(status, unload(library, ordinal));
  for (size_t i = 0; i < library->kernels.capacity; i++) {
    cudaKernel_t kernel = library->kernels.slots[i].value;
    if (!kernel)
      continue;
    cuda_handle_remove(kernel);
    free(kernel->name);
    free(kernel);
  }
  ferry_table_free(&library->kernels);
  ferry_buffer_free(&library->bytes);
  free(library->programs);
  free(library->name);
  free(library);
  return cuda_error_of(status);
}

/* Programs try names that may be absent, so that is not printed. */
static cudaError_t error_of_search(ferry_status status) {
  if (ferry_status_code(status) != FERRY_NOT_FOUND)
    return cuda_error_of(status);
  cuda_explain(cudaErrorSymbolNotFound, "%s", ferry_status_message(status));
  ferry_status_free(status);
  return cudaErrorSymbolNotFound;
}

CUDA_CALL(LibraryGetKernel, (cudaKernel_t * out_kernel, cudaLibrary_t library, const char *name),
          (out_kernel, library, name)) {
  CUDA_REQUIRE(out_kernel && name);
  CUDA_TRY(cuda_handle_check(library, CUDA_LIBRARY));
  struct cuda_context *context;
  CUDA_TRY(cuda_context_current(&context));
  pthread_mutex_lock(&lock);
  ferry_status status = find_kernel(library, name, context, out_kernel);
  pthread_mutex_unlock(&lock);
  return error_of_search(status);
}

CUDA_CALL(LibraryGetGlobal,
          (void **out_address, size_t *out_size, cudaLibrary_t library, const char *name),
          (out_address, out_size, library, name)) {
  CUDA_REQUIRE((out_address || out_size) && name);
  CUDA_TRY(cuda_handle_check(library, CUDA_LIBRARY));
  struct cuda_context *context;
  CUDA_TRY(cuda_context_current(&context));
  pthread_mutex_lock(&lock);
  ferry_status status = load(library, context);
  if (!status)
    status = ferry_program_global(library->programs[context->ordinal], name,
                                  out_address ?: &(void *){0}, out_size);
  pthread_mutex_unlock(&lock);
  return error_of_search(status);
}

/* --- HIP's modules are libraries under other names. */

CUDA_ENTRY(hipModuleLoad, (hipModule_t * out_module, const char *path), load_file(out_module, path))
CUDA_ENTRY(hipModuleLoadData, (hipModule_t * out_module, const void *image),
           load_data(out_module, image))
CUDA_ENTRY(hipModuleUnload, (hipModule_t module), do_LibraryUnload(module))
CUDA_ENTRY(hipModuleGetFunction,
           (hipFunction_t * out_function, hipModule_t module, const char *name),
           do_LibraryGetKernel(out_function, module, name))
CUDA_ENTRY(hipModuleGetGlobal,
           (void **out_address, size_t *out_size, hipModule_t module, const char *name),
           do_LibraryGetGlobal(out_address, out_size, module, name))
