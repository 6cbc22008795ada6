/* One call of a BLAS routine. Its function describes the arguments one by one, and blas_submit does
 * the rest: it refuses bad ones, names the memory that the call uses, and adds it to the stream. */
#pragma once

#include "libraries/common/library.h"

#include <cublas_v2.h>

struct cublasContext {
  cudaStream_t stream;
  cublasPointerMode_t pointer_mode;
  cublasMath_t math_mode;
  cublasAtomicsMode_t atomics_mode;
  int unit_target; /* a hint, which is only kept */
};

static inline cublasStatus_t blas_check(const void *handle, bool valid) {
  if (!handle)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  return valid ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

/* The two calls that set and get a member of a handle. */
#define BLAS_MODE(prefix, name, Type, member, valid)                                               \
  cublasStatus_t prefix##Set##name(prefix##Handle_t handle, Type value) {                          \
    if (handle && (valid))                                                                         \
      handle->member = value;                                                                      \
    return blas_check(handle, valid);                                                              \
  }                                                                                                \
  cublasStatus_t prefix##Get##name(prefix##Handle_t handle, Type *out_value) {                     \
    if (handle && out_value)                                                                       \
      *out_value = handle->member;                                                                 \
    return blas_check(handle, out_value);                                                          \
  }
enum { BLAS_MOST_ARGUMENTS = 23, BLAS_MOST_SETTINGS = 640 };

enum blas_role {
  BLAS_NUMBER,
  BLAS_FLAG,     /* an enumeration, for which Fortran has a letter */
  BLAS_BATCHING, /* a stride or a count of problems, which only NVIDIA's library takes */
  BLAS_COPY,     /* a scalar of the host's, which is read before the call returns */
  BLAS_HOST,     /* a scalar of the host's that is written, so the call waits */
  BLAS_ARRAY,    /* memory of the device */
  BLAS_SETTINGS, /* stands for the call's `settings` */
};

enum blas_use { BLAS_READS = 1, BLAS_WRITES = 2, BLAS_POINTERS = 4, BLAS_UNLESS_BETA_IS_ZERO = 8 };

/* The elements of an array that a routine touches: in each column, those from `above` rows over the
 * diagonal to `below` rows under it. A vector is one row. */
struct blas_shape {
  int64_t rows, columns, pitch, above, below;
  int64_t first; /* where the element (0, 0) lies */
  bool skips_diagonal;
};

struct blas_argument {
  enum blas_role role;
  intptr_t value;
  char letter;
  double copy[5];
  /* For an array: */
  const char *name;
  unsigned use;
  size_t element_size;
  struct blas_shape shape;
  int64_t stride;   /* in elements */
  int access;       /* its first one in the work, or -1 */
  ptrdiff_t offset; /* of that access, in bytes */
};

struct blas_routine {
  const char *symbol;  /* in NVIDIA's library */
  cudaDataType type;   /* of its elements */
  const char *fortran; /* the symbol in OpenBLAS, or else: */
  /* A function with cuBLAS's parameters, but with `type` for the handle and none for batches. It
   * returns a ferry_status. */
  void *own;
  /* Null, or what to call in place of `symbol`, with NVIDIA's handle and every argument. */
  void *forward;
};

enum blas_result { BLAS_NO_RESULT, BLAS_INT, BLAS_FLOAT, BLAS_DOUBLE, BLAS_FLOATS, BLAS_DOUBLES };

struct blas_call {
  const struct blas_routine *routine;
  const struct ferry_origin *origin; /* not valid once the call has returned */
  struct cublasContext modes;
  cublasStatus_t status;
  unsigned culprit; /* the argument that caused a failure, from 1 */
  int *verdict;     /* null, or where the host wants to hear of that, as LAPACK tells it */
  const struct ferry_device_info *device;
  void *function;
  int batch;
  enum blas_result result; /* if there is one, the last argument receives it */
  /* What earlier arguments mean for later ones. */
  bool upper, unit_diagonal, factor_is_zero, beta_may_be_zero;
  unsigned count;
  struct blas_argument arguments[BLAS_MOST_ARGUMENTS];
  uint64_t settings[BLAS_MOST_SETTINGS / sizeof(uint64_t)];
};

void blas_begin(struct blas_call *call, const struct blas_routine *routine,
                const struct cublasContext *handle, const struct ferry_origin *origin);
/* The first failure is the one that blas_submit returns. */
void blas_require(struct blas_call *call, bool condition, cublasStatus_t otherwise);
cublasStatus_t blas_submit(struct blas_call *call);

/* Each of these adds an argument. include/cuda/ferry/blas.def explains their kinds. */
struct blas_argument *blas_add(struct blas_call *call, enum blas_role role, intptr_t value);
void blas_flag(struct blas_call *call, unsigned value, const char *letters);
void blas_size(struct blas_call *call, enum blas_role role, int value);
void blas_scalar(struct blas_call *call, const char *name, const void *address, size_t size,
                 unsigned use);
/* Alpha or beta: the arrays that are read after it are not needed if it is zero. */
void blas_factor(struct blas_call *call, const char *name, const void *address, size_t size);
void blas_array(struct blas_call *call, const char *name, const void *address, size_t element_size,
                unsigned use);

/* The array that was added last, and functions that give it a shape. */
struct blas_argument *blas_last_array(struct blas_call *call);
void blas_vector(struct blas_call *call, int64_t step, int64_t length);
void blas_matrix(struct blas_call *call, int64_t pitch, int64_t rows, int64_t columns);
void blas_triangle(struct blas_call *call, int pitch, int order);
void blas_band(struct blas_call *call, int pitch, int rows, int columns, int below, int above);

/* NVIDIA's cuBLAS, and its handle for a device, which has these modes until `visit` returns. */
extern struct library blas_vendors, blas_openblas;
ferry_status blas_with_vendors_handle(const struct blas_call *call, void *stream,
                                      int (*visit)(cublasHandle_t, const void *), const void *data);

/* What NVIDIA's routine last gave on this thread. Outside a graph, that is the caller's thread. */
extern _Thread_local cublasStatus_t blas_vendors_status;

/* The work that blas_submit adds to the stream. */
ferry_status blas_run(void *stream, const void *call, void *const *addresses);
