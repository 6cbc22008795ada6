/* cuBLAS. The routines are the rows of ferry/blas.def. */
#ifndef CUBLAS_V2_H_ /* programs test for this name */
#define CUBLAS_V2_H_
#define CUBLAS_API_H_ /* and for this one */

#include "cuComplex.h"
#include "cuda_bf16.h"
#include "cuda_runtime_api.h"
#include "library_types.h"

#include <stdint.h>

#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 8
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VER_BUILD 0
#define CUBLAS_VERSION (CUBLAS_VER_MAJOR * 10000 + CUBLAS_VER_MINOR * 100 + CUBLAS_VER_PATCH)

#ifdef __cplusplus
extern "C" {
#else
typedef __half_raw __half;
#endif

typedef enum {
  CUBLAS_STATUS_SUCCESS = 0,
  CUBLAS_STATUS_NOT_INITIALIZED = 1,
  CUBLAS_STATUS_ALLOC_FAILED = 3,
  CUBLAS_STATUS_INVALID_VALUE = 7,
  CUBLAS_STATUS_ARCH_MISMATCH = 8,
  CUBLAS_STATUS_MAPPING_ERROR = 11,
  CUBLAS_STATUS_EXECUTION_FAILED = 13,
  CUBLAS_STATUS_INTERNAL_ERROR = 14,
  CUBLAS_STATUS_NOT_SUPPORTED = 15,
  CUBLAS_STATUS_LICENSE_ERROR = 16
} cublasStatus_t;

typedef enum {
  CUBLAS_OP_N = 0,
  CUBLAS_OP_T = 1,
  CUBLAS_OP_C = 2,
  CUBLAS_OP_HERMITAN = 2
} cublasOperation_t;

typedef enum {
  CUBLAS_FILL_MODE_LOWER = 0,
  CUBLAS_FILL_MODE_UPPER = 1,
  CUBLAS_FILL_MODE_FULL = 2
} cublasFillMode_t;

typedef enum { CUBLAS_DIAG_NON_UNIT = 0, CUBLAS_DIAG_UNIT = 1 } cublasDiagType_t;

typedef enum { CUBLAS_SIDE_LEFT = 0, CUBLAS_SIDE_RIGHT = 1 } cublasSideMode_t;

typedef enum { CUBLAS_POINTER_MODE_HOST = 0, CUBLAS_POINTER_MODE_DEVICE = 1 } cublasPointerMode_t;

typedef enum { CUBLAS_ATOMICS_NOT_ALLOWED = 0, CUBLAS_ATOMICS_ALLOWED = 1 } cublasAtomicsMode_t;

typedef enum {
  CUBLAS_DEFAULT_MATH = 0,
  CUBLAS_TENSOR_OP_MATH = 1,
  CUBLAS_PEDANTIC_MATH = 2,
  CUBLAS_TF32_TENSOR_OP_MATH = 3,
  CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16
} cublasMath_t;

typedef enum {
  CUBLAS_COMPUTE_16F = 64,
  CUBLAS_COMPUTE_16F_PEDANTIC = 65,
  CUBLAS_COMPUTE_32F = 68,
  CUBLAS_COMPUTE_32F_PEDANTIC = 69,
  CUBLAS_COMPUTE_64F = 70,
  CUBLAS_COMPUTE_64F_PEDANTIC = 71,
  CUBLAS_COMPUTE_32I = 72,
  CUBLAS_COMPUTE_32I_PEDANTIC = 73,
  CUBLAS_COMPUTE_32F_FAST_16F = 74,
  CUBLAS_COMPUTE_32F_FAST_16BF = 75,
  CUBLAS_COMPUTE_32F_FAST_TF32 = 77
} cublasComputeType_t;

typedef enum {
  CUBLAS_GEMM_DEFAULT = -1,
  CUBLAS_GEMM_DFALT = -1,
  CUBLAS_GEMM_ALGO0 = 0,
  CUBLAS_GEMM_ALGO1 = 1,
  CUBLAS_GEMM_ALGO2 = 2,
  CUBLAS_GEMM_ALGO3 = 3,
  CUBLAS_GEMM_ALGO4 = 4,
  CUBLAS_GEMM_ALGO5 = 5,
  CUBLAS_GEMM_ALGO6 = 6,
  CUBLAS_GEMM_ALGO7 = 7,
  CUBLAS_GEMM_ALGO8 = 8,
  CUBLAS_GEMM_ALGO9 = 9,
  CUBLAS_GEMM_ALGO10 = 10,
  CUBLAS_GEMM_ALGO11 = 11,
  CUBLAS_GEMM_ALGO12 = 12,
  CUBLAS_GEMM_ALGO13 = 13,
  CUBLAS_GEMM_ALGO14 = 14,
  CUBLAS_GEMM_ALGO15 = 15,
  CUBLAS_GEMM_ALGO16 = 16,
  CUBLAS_GEMM_ALGO17 = 17,
  CUBLAS_GEMM_ALGO18 = 18,
  CUBLAS_GEMM_ALGO19 = 19,
  CUBLAS_GEMM_ALGO20 = 20,
  CUBLAS_GEMM_ALGO21 = 21,
  CUBLAS_GEMM_ALGO22 = 22,
  CUBLAS_GEMM_ALGO23 = 23,
  CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99,
  CUBLAS_GEMM_DFALT_TENSOR_OP = 99,
  CUBLAS_GEMM_ALGO0_TENSOR_OP = 100,
  CUBLAS_GEMM_ALGO1_TENSOR_OP = 101,
  CUBLAS_GEMM_ALGO2_TENSOR_OP = 102,
  CUBLAS_GEMM_ALGO3_TENSOR_OP = 103,
  CUBLAS_GEMM_ALGO4_TENSOR_OP = 104,
  CUBLAS_GEMM_ALGO5_TENSOR_OP = 105,
  CUBLAS_GEMM_ALGO6_TENSOR_OP = 106,
  CUBLAS_GEMM_ALGO7_TENSOR_OP = 107,
  CUBLAS_GEMM_ALGO8_TENSOR_OP = 108,
  CUBLAS_GEMM_ALGO9_TENSOR_OP = 109,
  CUBLAS_GEMM_ALGO10_TENSOR_OP = 110,
  CUBLAS_GEMM_ALGO11_TENSOR_OP = 111,
  CUBLAS_GEMM_ALGO12_TENSOR_OP = 112,
  CUBLAS_GEMM_ALGO13_TENSOR_OP = 113,
  CUBLAS_GEMM_ALGO14_TENSOR_OP = 114,
  CUBLAS_GEMM_ALGO15_TENSOR_OP = 115,
} cublasGemmAlgo_t;

typedef cudaDataType cublasDataType_t;
typedef struct cublasContext *cublasHandle_t;

/* Each function has two names, with and without the suffix of its symbol. */
#define __FERRY_BLAS_V2(name, parameters)                                                          \
  cublasStatus_t cublas##name##_v2 parameters;                                                     \
  cublasStatus_t cublas##name parameters __asm__("cublas" #name "_v2");

__FERRY_BLAS_V2(Create, (cublasHandle_t * handle))
__FERRY_BLAS_V2(Destroy, (cublasHandle_t handle))
__FERRY_BLAS_V2(GetVersion, (cublasHandle_t handle, int *version))
__FERRY_BLAS_V2(SetStream, (cublasHandle_t handle, cudaStream_t stream))
__FERRY_BLAS_V2(GetStream, (cublasHandle_t handle, cudaStream_t *stream))
__FERRY_BLAS_V2(SetPointerMode, (cublasHandle_t handle, cublasPointerMode_t mode))
__FERRY_BLAS_V2(GetPointerMode, (cublasHandle_t handle, cublasPointerMode_t *mode))
__FERRY_BLAS_V2(SetWorkspace, (cublasHandle_t handle, void *workspace, size_t bytes))
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t *mode);
cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode);
cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t *mode);
cublasStatus_t cublasSetSmCountTarget(cublasHandle_t handle, int count);
cublasStatus_t cublasGetSmCountTarget(cublasHandle_t handle, int *count);
cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value);
const char *cublasGetStatusName(cublasStatus_t status);
const char *cublasGetStatusString(cublasStatus_t status);

/* Set copies to the device, and Get to the host. */
#define __FERRY_BLAS_COPIES(verb)                                                                  \
  cublasStatus_t cublas##verb##Vector(int n, int size, const void *x, int incx, void *y,           \
                                      int incy);                                                   \
  cublasStatus_t cublas##verb##VectorAsync(int n, int size, const void *x, int incx, void *y,      \
                                           int incy, cudaStream_t stream);                         \
  cublasStatus_t cublas##verb##Matrix(int rows, int cols, int size, const void *A, int lda,        \
                                      void *B, int ldb);                                           \
  cublasStatus_t cublas##verb##MatrixAsync(int rows, int cols, int size, const void *A, int lda,   \
                                           void *B, int ldb, cudaStream_t stream);
__FERRY_BLAS_COPIES(Set)
__FERRY_BLAS_COPIES(Get)

/* What each kind of parameter in blas.def declares. */
/* clang-format off */
#define __FERRY_BLAS_op_(name) , cublasOperation_t name
#define __FERRY_BLAS_fill_() , cublasFillMode_t uplo
#define __FERRY_BLAS_side_(name) , cublasSideMode_t name
#define __FERRY_BLAS_diag_() , cublasDiagType_t diag
#define __FERRY_BLAS_size_(name) , int name
#define __FERRY_BLAS_count_(name) , int name
#define __FERRY_BLAS_alpha_(T) , const T *alpha
#define __FERRY_BLAS_beta_(T) , const T *beta
#define __FERRY_BLAS_any_alpha_() , const void *alpha
#define __FERRY_BLAS_any_beta_() , const void *beta
#define __FERRY_BLAS_scalar_(T, name, length) , const T *name
#define __FERRY_BLAS_changed_(T, name, length, reads) , T *name
#define __FERRY_BLAS_result_(T) , T *result
#define __FERRY_BLAS_in_(T, name) , const T *name
#define __FERRY_BLAS_out_(T, name) , T *name
#define __FERRY_BLAS_update_(T, name) , T *name
#define __FERRY_BLAS_sum_(T, name) , T *name
#define __FERRY_BLAS_ins_(T, name) , const T *const name[]
#define __FERRY_BLAS_updates_(T, name) , T *const name[]
#define __FERRY_BLAS_sums_(T, name) , T *const name[]
#define __FERRY_BLAS_step_(name, length) , int name
#define __FERRY_BLAS_inc_(name, length) , int name
#define __FERRY_BLAS_forward_(name, length) , int name
#define __FERRY_BLAS_matrix_(name, rows, columns) , int name
#define __FERRY_BLAS_triangle_(name, order) , int name
#define __FERRY_BLAS_band_(name, rows, columns, below, above) , int name
#define __FERRY_BLAS_half_band_(name, order, bands) , int name
#define __FERRY_BLAS_packed_(order)
#define __FERRY_BLAS_type_(name) , cudaDataType name
#define __FERRY_BLAS_stride_(name) , long long name
#define __FERRY_BLAS_batch_() , int batchCount
#define __FERRY_BLAS_compute_() , cublasComputeType_t computeType, cublasGemmAlgo_t algo
#define __FERRY_BLAS_float_sums_()
#define __FERRY_BLAS_require_(condition)
#define __FERRY_BLAS_supported_(condition)
#define __FERRY_BLAS_outs_(T, name) , T *const name[]
#define __FERRY_BLAS_length_(length)
#define __FERRY_BLAS_each_(length)
#define __FERRY_BLAS_verdict_() , int *info
#define __FERRY_BLAS_typed_alpha_() , const void *alpha, cudaDataType alphaType
#define __FERRY_BLAS_typed_result_() , void *result, cudaDataType resultType
#define __FERRY_BLAS_execution_() , cudaDataType executionType
/* clang-format on */

/* The two steps call each other along a run of (kind, ...), and the one left over ends the run. */
#define __FERRY_BLAS_ODD(kind, ...) __FERRY_BLAS_##kind(__VA_ARGS__) __FERRY_BLAS_EVEN
#define __FERRY_BLAS_EVEN(kind, ...) __FERRY_BLAS_##kind(__VA_ARGS__) __FERRY_BLAS_ODD
#define __FERRY_BLAS_ODD_END
#define __FERRY_BLAS_EVEN_END
#define __FERRY_BLAS_END(...) __FERRY_BLAS_END_AS_IS(__VA_ARGS__)
#define __FERRY_BLAS_END_AS_IS(...) __VA_ARGS__##_END
#define __FERRY_BLAS_PARAMETERS(run) (cublasHandle_t handle __FERRY_BLAS_END(__FERRY_BLAS_ODD run))

#define __FERRY_BLAS(name, suffix, type, code, run)                                                \
  cublasStatus_t cublas##name __FERRY_BLAS_PARAMETERS(run) __asm__("cublas" #name #suffix);        \
  cublasStatus_t cublas##name##suffix __FERRY_BLAS_PARAMETERS(run);
#include "ferry/blas.def"
#undef __FERRY_BLAS

#ifdef __cplusplus
}

/* Before CUDA 11 the type of the sums was a cudaDataType. The library takes either. */
#define __FERRY_BLAS_OLD_GEMM(name, run)                                                           \
  cublasStatus_t cublas##name(cublasHandle_t handle __FERRY_BLAS_END(__FERRY_BLAS_ODD run),        \
                              cudaDataType computeType,                                            \
                              cublasGemmAlgo_t algo) __asm__("cublas" #name);
/* clang-format off */
__FERRY_BLAS_OLD_GEMM(GemmEx, __FERRY_BLAS_GEMM_EX((any_alpha_), (any_beta_), in_, sum_, , , ))
__FERRY_BLAS_OLD_GEMM(GemmBatchedEx, __FERRY_BLAS_GEMM_EX((any_alpha_), (any_beta_), ins_, sums_, , , )(batch_))
__FERRY_BLAS_OLD_GEMM(GemmStridedBatchedEx, __FERRY_BLAS_GEMM_EX((any_alpha_), (any_beta_), in_, sum_, (stride_, a), (stride_, b), (stride_, c))(batch_))
/* clang-format on */
#endif

#endif
