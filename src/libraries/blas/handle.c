/* Handles, their modes, and the helpers that copy vectors and matrices. */
#include "libraries/blas/call.h"

#include <pthread.h>
#include <stdlib.h>

struct library blas_vendors = {
    {"libcublas.so.13", "libcublas.so.12"},
    .advice = "on an NVIDIA GPU cuBLAS needs NVIDIA's library on LD_LIBRARY_PATH"};

_Thread_local cublasStatus_t blas_vendors_status;

/* A graph may outlive the program's handle, so NVIDIA's handles are kept apart: one for each
 * device, for the life of the process. */
struct vendors_handle {
  const struct ferry_device_info *device;
  cublasHandle_t handle;
};
static FERRY_LIST(struct vendors_handle) vendors_handles;
static pthread_mutex_t vendors_lock = PTHREAD_MUTEX_INITIALIZER;

static ferry_status find_vendors_handle(const struct blas_call *call, void *stream,
                                        cublasHandle_t *out_handle) {
  cublasHandle_t handle = NULL;
  for (size_t i = 0; i < vendors_handles.count; i++)
    if (vendors_handles.items[i].device == call->device)
      handle = vendors_handles.items[i].handle;
  if (!handle) {
    FERRY_TRY(LIBRARY_CALL(&blas_vendors, cublasCreate_v2, &handle));
    FERRY_PUSH(&vendors_handles, (struct vendors_handle){call->device, handle});
  }
  *out_handle = handle;
  FERRY_TRY(LIBRARY_CALL(&blas_vendors, cublasSetStream_v2, handle, stream));
  FERRY_TRY(LIBRARY_CALL(&blas_vendors, cublasSetPointerMode_v2, handle, call->modes.pointer_mode));
  FERRY_TRY(LIBRARY_CALL(&blas_vendors, cublasSetAtomicsMode, handle, call->modes.atomics_mode));
  return LIBRARY_CALL(&blas_vendors, cublasSetMathMode, handle, call->modes.math_mode);
}

ferry_status blas_with_vendors_handle(const struct blas_call *call, void *stream,
                                      int (*visit)(cublasHandle_t, const void *),
                                      const void *data) {
  cublasHandle_t handle;
  pthread_mutex_lock(&vendors_lock);
  ferry_status status = find_vendors_handle(call, stream, &handle);
  if (!status) {
    blas_vendors_status = visit(handle, data);
    status = library_result(call->routine->symbol, blas_vendors_status);
  }
  pthread_mutex_unlock(&vendors_lock);
  return status;
}

static ferry_status start_vendors(void *stream, const void *call, void *const *addresses) {
  (void)addresses;
  cublasHandle_t handle;
  pthread_mutex_lock(&vendors_lock);
  ferry_status status = find_vendors_handle(call, stream, &handle);
  pthread_mutex_unlock(&vendors_lock);
  return status;
}

/* Loads what does the work, so that the program's first call is not slow. */
static bool start(const struct ferry_origin *origin) {
  struct blas_call call = {.device = library_device(NULL, &blas_vendors, origin)};
  if (!call.device)
    return false;
  if (library_is_virtual(call.device))
    return !library_warn(origin, library_function(&blas_openblas, "sgemm_", &call.function));
  return library_run_now(&(struct ferry_work){start_vendors, &call, sizeof call, .origin = origin});
}

cublasStatus_t cublasCreate_v2(cublasHandle_t *out_handle) {
  if (!out_handle)
    return CUBLAS_STATUS_INVALID_VALUE;
  if (!start(LIBRARY_ORIGIN("cublasCreate")))
    return CUBLAS_STATUS_NOT_INITIALIZED;
  *out_handle = ferry_alloc(1, sizeof **out_handle);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  if (!handle)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  free(handle);
  return CUBLAS_STATUS_SUCCESS;
}

BLAS_MODE(cublas, Stream_v2, cudaStream_t, stream, true)
BLAS_MODE(cublas, PointerMode_v2, cublasPointerMode_t, pointer_mode,
          value <= CUBLAS_POINTER_MODE_DEVICE)
BLAS_MODE(cublas, SmCountTarget, int, unit_target, value >= 0)
BLAS_MODE(cublas, AtomicsMode, cublasAtomicsMode_t, atomics_mode, value <= CUBLAS_ATOMICS_ALLOWED)
BLAS_MODE(cublas, MathMode, cublasMath_t, math_mode,
          (value & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) <= CUBLAS_TF32_TENSOR_OP_MATH)

/* Neither OpenBLAS nor the shared handle of NVIDIA's library needs the program's workspace. */
cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void *workspace, size_t bytes) {
  (void)bytes;
  return blas_check(handle, (uintptr_t)workspace % 256 == 0);
}

cublasStatus_t cublasGetVersion_v2(cublasHandle_t handle, int *out_version) {
  (void)handle;
  if (!out_version)
    return CUBLAS_STATUS_INVALID_VALUE;
  *out_version = CUBLAS_VERSION;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int *out_value) {
  bool known = library_property(type, CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, out_value);
  return known ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

#define STATUS(name, text) [CUBLAS_STATUS_##name] = {"CUBLAS_STATUS_" #name, text}
static const struct status_words {
  const char *name, *text;
} statuses[] = {
    STATUS(SUCCESS, "success"),
    STATUS(NOT_INITIALIZED, "the library is not initialised"),
    STATUS(ALLOC_FAILED, "out of memory"),
    STATUS(INVALID_VALUE, "an argument has an invalid value"),
    STATUS(ARCH_MISMATCH, "the device lacks a feature that the call needs"),
    STATUS(MAPPING_ERROR, "the device's memory could not be reached"),
    STATUS(EXECUTION_FAILED, "the call failed on the device"),
    STATUS(INTERNAL_ERROR, "an internal error"),
    STATUS(NOT_SUPPORTED, "the operation is not supported"),
    STATUS(LICENSE_ERROR, "a licence is missing"),
};

static struct status_words words_for(cublasStatus_t status) {
  if (status < FERRY_COUNT(statuses) && statuses[status].name)
    return statuses[status];
  return (struct status_words){"<unknown>", "<unknown>"};
}

const char *cublasGetStatusName(cublasStatus_t status) { return words_for(status).name; }
const char *cublasGetStatusString(cublasStatus_t status) { return words_for(status).text; }

/* --- Copies. A vector is a matrix of one row. `stream` is null for a copy that waits. */

static cublasStatus_t copy(const struct ferry_origin *origin, enum cudaMemcpyKind kind, int rows,
                           int columns, int size, const void *from, int from_pitch, void *to,
                           int to_pitch, const cudaStream_t *stream) {
  if (rows < 0 || columns < 0 || size <= 0 || from_pitch <= 0 || to_pitch <= 0)
    return CUBLAS_STATUS_INVALID_VALUE;
  size_t width = (size_t)rows * size, height = columns;
  size_t from_bytes = (size_t)from_pitch * size, to_bytes = (size_t)to_pitch * size;
  if (height == 1 || (from_bytes == width && to_bytes == width)) {
    from_bytes = to_bytes = width *= height;
    height = 1;
  }
  if (width == 0 || height == 0)
    return CUBLAS_STATUS_SUCCESS;
  __ferry_cuda_call_as(origin->action, origin->caller);
  cudaError_t error =
      stream ? cudaMemcpy2DAsync(to, to_bytes, from, from_bytes, width, height, kind, *stream)
             : cudaMemcpy2D(to, to_bytes, from, from_bytes, width, height, kind);
  __ferry_cuda_call_as(NULL, NULL);
  return error ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

#define COPIES(verb, kind, suffix, stream_or_null, ...)                                            \
  cublasStatus_t cublas##verb##Vector##suffix(int n, int size, const void *x, int incx, void *y,   \
                                              int incy, ##__VA_ARGS__) {                           \
    return copy(LIBRARY_ORIGIN("cublas" #verb "Vector" #suffix), kind, 1, n, size, x, incx, y,     \
                incy, stream_or_null);                                                             \
  }                                                                                                \
  cublasStatus_t cublas##verb##Matrix##suffix(int rows, int columns, int size, const void *a,      \
                                              int lda, void *b, int ldb, ##__VA_ARGS__) {          \
    return copy(LIBRARY_ORIGIN("cublas" #verb "Matrix" #suffix), kind, rows, columns, size, a,     \
                lda, b, ldb, stream_or_null);                                                      \
  }
COPIES(Set, cudaMemcpyHostToDevice, , NULL)
COPIES(Get, cudaMemcpyDeviceToHost, , NULL)
COPIES(Set, cudaMemcpyHostToDevice, Async, &stream, cudaStream_t stream)
COPIES(Get, cudaMemcpyDeviceToHost, Async, &stream, cudaStream_t stream)
