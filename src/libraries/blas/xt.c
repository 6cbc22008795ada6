/* cuBLASXt. A call copies its matrices to the first of the chosen devices, runs cuBLAS's routine
 * there, and copies the result back before it returns. */
#include "libraries/blas/call.h"

#include <cublasXt.h>

enum { DEFAULT_BLOCK = 1024, MOST_MATRICES = 3 };

struct cublasXtContext {
  int device; /* -1 until the program has chosen */
  int block;  /* this and the mode are hints, which are only kept */
  cublasXtPinnedMemMode_t pinning;
};

cublasStatus_t cublasXtCreate(cublasXtHandle_t *out_handle) {
  if (!out_handle)
    return CUBLAS_STATUS_INVALID_VALUE;
  *out_handle = ferry_alloc(1, sizeof **out_handle);
  **out_handle = (struct cublasXtContext){.device = -1, .block = DEFAULT_BLOCK};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasXtDestroy(cublasXtHandle_t handle) {
  if (!handle)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  free(handle);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t handle, int count, int devices[]) {
  int present = 0;
  if (!handle || cudaGetDeviceCount(&present))
    return CUBLAS_STATUS_NOT_INITIALIZED;
  if (count < 1 || !devices)
    return CUBLAS_STATUS_INVALID_VALUE;
  for (int i = 0; i < count; i++)
    if (devices[i] < 0 || devices[i] >= present)
      return CUBLAS_STATUS_INVALID_VALUE;
  handle->device = devices[0];
  return CUBLAS_STATUS_SUCCESS;
}

BLAS_MODE(cublasXt, BlockDim, int, block, value > 0)
BLAS_MODE(cublasXt, PinningMemMode, cublasXtPinnedMemMode_t, pinning,
          value <= CUBLASXT_PINNING_ENABLED)

/* One call. The copies of its matrices have no gaps between their columns. */
struct staging {
  const struct ferry_origin *origin;
  cublasStatus_t status;
  int callers_device;
  size_t element_size;
  struct staged {
    void *given, *copy;
    size_t pitch, rows, columns;
  } matrices[MOST_MATRICES]; /* the last one is the result */
  unsigned count;
};

static void fail(struct staging *call, cublasStatus_t status) {
  call->status = call->status ?: status;
}

static struct staging begin(const struct ferry_origin *origin, cublasXtHandle_t handle,
                            size_t element_size) {
  struct staging call = {origin, .element_size = element_size};
  __ferry_cuda_call_as(origin->action, origin->caller);
  if (cudaGetDevice(&call.callers_device) || !handle || handle->device < 0 ||
      cudaSetDevice(handle->device))
    fail(&call, CUBLAS_STATUS_NOT_INITIALIZED);
  return call;
}

static void move(struct staging *call, const struct staged *matrix, bool to_copy) {
  size_t packed = matrix->rows * call->element_size, spread = matrix->pitch * call->element_size;
  if (call->status || !matrix->copy)
    return;
  cudaError_t error = to_copy ? cudaMemcpy2D(matrix->copy, packed, matrix->given, spread, packed,
                                             matrix->columns, cudaMemcpyDefault)
                              : cudaMemcpy2D(matrix->given, spread, matrix->copy, packed, packed,
                                             matrix->columns, cudaMemcpyDefault);
  if (error)
    fail(call, CUBLAS_STATUS_MAPPING_ERROR);
}

static void stage(struct staging *call, const void *given, size_t pitch, size_t rows,
                  size_t columns) {
  struct staged *matrix = &call->matrices[call->count++];
  *matrix = (struct staged){(void *)given, NULL, pitch, rows, columns};
  size_t bytes;
  if (pitch < FERRY_MAX(rows, 1))
    fail(call, CUBLAS_STATUS_INVALID_VALUE);
  if (rows > INT_MAX || columns > INT_MAX ||
      __builtin_mul_overflow(rows * columns, call->element_size, &bytes))
    fail(call, CUBLAS_STATUS_NOT_SUPPORTED);
  else if (!call->status && bytes && cudaMalloc(&matrix->copy, bytes))
    fail(call, CUBLAS_STATUS_ALLOC_FAILED);
  move(call, matrix, true);
}

static cublasStatus_t end(struct staging *call) {
  __ferry_cuda_call_as(call->origin->action, call->origin->caller);
  move(call, &call->matrices[call->count - 1], false);
  for (unsigned i = 0; i < call->count; i++)
    cudaFree(call->matrices[i].copy);
  cudaSetDevice(call->callers_device);
  __ferry_cuda_call_as(NULL, NULL);
  return call->status;
}

/* Each family stages its matrices, and then has the arguments for cuBLAS. */
#define STAGE(matrix, pitch, rows, columns) stage(&call, matrix, pitch, rows, columns);
#define STAGE_OP(matrix, pitch, op, rows, columns)                                                 \
  STAGE(matrix, pitch, op ? columns : rows, op ? rows : columns)
#define STAGE_SIDE STAGE(A, lda, side ? n : m, side ? n : m) STAGE(B, ldb, m, n)
#define COPY(index) call.matrices[index].copy, FERRY_MAX(call.matrices[index].rows, 1)

/* clang-format off */
#define STAGE_GEMM STAGE_OP(A, lda, transa, m, k) STAGE_OP(B, ldb, transb, k, n) STAGE(C, ldc, m, n)
#define ARGUMENTS_GEMM transa, transb, m, n, k, alpha, COPY(0), COPY(1), beta, COPY(2)
#define STAGE_SYMM STAGE_SIDE STAGE(C, ldc, m, n)
#define ARGUMENTS_SYMM side, uplo, m, n, alpha, COPY(0), COPY(1), beta, COPY(2)
#define STAGE_SYRK STAGE_OP(A, lda, trans, n, k) STAGE(C, ldc, n, n)
#define ARGUMENTS_SYRK uplo, trans, n, k, alpha, COPY(0), beta, COPY(1)
#define STAGE_SYR2K STAGE_OP(A, lda, trans, n, k) STAGE_OP(B, ldb, trans, n, k) STAGE(C, ldc, n, n)
#define ARGUMENTS_SYR2K uplo, trans, n, k, alpha, COPY(0), COPY(1), beta, COPY(2)
#define STAGE_TRSM STAGE_SIDE
#define ARGUMENTS_TRSM side, uplo, trans, diag, m, n, alpha, COPY(0), COPY(1)
#define STAGE_TRMM STAGE_SYMM
#define ARGUMENTS_TRMM ARGUMENTS_TRSM, COPY(2)
/* clang-format on */

#define DEFINE(name, family, T, ...)                                                               \
  cublasStatus_t cublasXt##name(cublasXtHandle_t handle, __FERRY_XT_##family(T, __VA_ARGS__)) {    \
    const struct ferry_origin *origin = LIBRARY_ORIGIN("cublasXt" #name);                          \
    struct staging call = begin(origin, handle, sizeof(T));                                        \
    STAGE_##family if (!call.status) call.status =                                                 \
        cublas##name(&(struct cublasContext){0}, ARGUMENTS_##family);                              \
    return end(&call);                                                                             \
  }
__FERRY_XT_ROUTINES(DEFINE)
