#include "libraries/blas/lt.h"
#include "support/alloc.h"

#include <stdlib.h>
#include <string.h>

#define LAYOUT(name) CUBLASLT_MATRIX_LAYOUT_##name
#define OPERATION(name) CUBLASLT_MATMUL_DESC_##name
#define PREFERENCE(name) CUBLASLT_MATMUL_PREF_##name

const struct lt_kind lt_layout_kind = {LAYOUT(STRIDED_BATCH_OFFSET) + 1,
                                       {
                                           [LAYOUT(TYPE)] = 4,
                                           [LAYOUT(ORDER)] = 4,
                                           [LAYOUT(ROWS)] = 8,
                                           [LAYOUT(COLS)] = 8,
                                           [LAYOUT(LD)] = 8,
                                           [LAYOUT(BATCH_COUNT)] = 4,
                                           [LAYOUT(STRIDED_BATCH_OFFSET)] = 8,
                                       }};

const struct lt_kind lt_operation_kind = {OPERATION(BIAS_DATA_TYPE) + 1,
                                          {
                                              [OPERATION(COMPUTE_TYPE)] = 4,
                                              [OPERATION(SCALE_TYPE)] = 4,
                                              [OPERATION(POINTER_MODE)] = 4,
                                              [OPERATION(TRANSA)] = 4,
                                              [OPERATION(TRANSB)] = 4,
                                              [OPERATION(TRANSC)] = 4,
                                              [OPERATION(EPILOGUE)] = 4,
                                              [OPERATION(BIAS_POINTER)] = 8,
                                              [OPERATION(BIAS_BATCH_STRIDE)] = 8,
                                              [OPERATION(EPILOGUE_AUX_POINTER)] = 8,
                                              [OPERATION(EPILOGUE_AUX_LD)] = 8,
                                              [OPERATION(EPILOGUE_AUX_BATCH_STRIDE)] = 8,
                                              [OPERATION(SM_COUNT_TARGET)] = 4,
                                              [OPERATION(A_SCALE_POINTER)] = 8,
                                              [OPERATION(B_SCALE_POINTER)] = 8,
                                              [OPERATION(EPILOGUE_AUX_DATA_TYPE)] = 4,
                                              [OPERATION(FAST_ACCUM)] = 1,
                                              [OPERATION(BIAS_DATA_TYPE)] = 4,
                                          }};

static const struct lt_kind preference_kind = {PREFERENCE(IMPL_MASK) + 1,
                                               {
                                                   [PREFERENCE(SEARCH_MODE)] = 4,
                                                   [PREFERENCE(MAX_WORKSPACE_BYTES)] = 8,
                                                   [PREFERENCE(REDUCTION_SCHEME_MASK)] = 4,
                                                   [PREFERENCE(MIN_ALIGNMENT_A_BYTES)] = 4,
                                                   [PREFERENCE(MIN_ALIGNMENT_B_BYTES)] = 4,
                                                   [PREFERENCE(MIN_ALIGNMENT_C_BYTES)] = 4,
                                                   [PREFERENCE(MIN_ALIGNMENT_D_BYTES)] = 4,
                                                   [PREFERENCE(MAX_WAVES_COUNT)] = 4,
                                                   [PREFERENCE(IMPL_MASK)] = 8,
                                               }};

static size_t size_of(const struct lt_kind *kind, const void *descriptor, unsigned attribute) {
  return descriptor && attribute < kind->count ? kind->sizes[attribute] : 0;
}

static cublasStatus_t set(const struct lt_kind *kind, uint64_t *words, unsigned attribute,
                          const void *value, size_t size) {
  if (!value || !size || size != size_of(kind, words, attribute))
    return CUBLAS_STATUS_INVALID_VALUE;
  words[attribute] = 0;
  memcpy(&words[attribute], value, size);
  return CUBLAS_STATUS_SUCCESS;
}

/* A size of 0 asks only for the attribute's size. */
static cublasStatus_t get(const struct lt_kind *kind, const uint64_t *words, unsigned attribute,
                          void *out_value, size_t size, size_t *out_size) {
  size_t needed = size_of(kind, words, attribute);
  if (!needed || (size ? size != needed || !out_value : !out_size))
    return CUBLAS_STATUS_INVALID_VALUE;
  if (size)
    memcpy(out_value, &words[attribute], size);
  if (out_size)
    *out_size = needed;
  return CUBLAS_STATUS_SUCCESS;
}

#define DESCRIPTOR(name, kind, Attribute, parameters, arguments, ...)                              \
  cublasStatus_t cublasLt##name##Init(cublasLt##name##_t descriptor UNPACK parameters) {           \
    if (!descriptor)                                                                               \
      return CUBLAS_STATUS_INVALID_VALUE;                                                          \
    *descriptor = (cublasLt##name##Opaque_t){{__VA_ARGS__}};                                       \
    return CUBLAS_STATUS_SUCCESS;                                                                  \
  }                                                                                                \
  cublasStatus_t cublasLt##name##Create(cublasLt##name##_t *out_descriptor UNPACK parameters) {    \
    if (!out_descriptor)                                                                           \
      return CUBLAS_STATUS_INVALID_VALUE;                                                          \
    *out_descriptor = ferry_alloc(1, sizeof **out_descriptor);                                     \
    return cublasLt##name##Init(*out_descriptor UNPACK arguments);                                 \
  }                                                                                                \
  cublasStatus_t cublasLt##name##Destroy(cublasLt##name##_t descriptor) {                          \
    free(descriptor);                                                                              \
    return CUBLAS_STATUS_SUCCESS;                                                                  \
  }                                                                                                \
  cublasStatus_t cublasLt##name##SetAttribute(cublasLt##name##_t descriptor, Attribute attribute,  \
                                              const void *value, size_t size) {                    \
    return set(&kind, (uint64_t *)descriptor, attribute, value, size);                             \
  }                                                                                                \
  cublasStatus_t cublasLt##name##GetAttribute(cublasLt##name##_t descriptor, Attribute attribute,  \
                                              void *out_value, size_t size, size_t *out_size) {    \
    return get(&kind, (const uint64_t *)descriptor, attribute, out_value, size, out_size);         \
  }
#define UNPACK(...) __VA_ARGS__

/* clang-format off */
DESCRIPTOR(MatrixLayout, lt_layout_kind, cublasLtMatrixLayoutAttribute_t,
           (, cudaDataType type, uint64_t rows, uint64_t columns, int64_t pitch),
           (, type, rows, columns, pitch),
           [LAYOUT(TYPE)] = type, [LAYOUT(ROWS)] = rows, [LAYOUT(COLS)] = columns,
           [LAYOUT(LD)] = pitch, [LAYOUT(BATCH_COUNT)] = 1)
DESCRIPTOR(MatmulDesc, lt_operation_kind, cublasLtMatmulDescAttributes_t,
           (, cublasComputeType_t compute, cudaDataType scale), (, compute, scale),
           [OPERATION(COMPUTE_TYPE)] = compute, [OPERATION(SCALE_TYPE)] = scale,
           [OPERATION(EPILOGUE)] = CUBLASLT_EPILOGUE_DEFAULT,
           [OPERATION(EPILOGUE_AUX_DATA_TYPE)] = LT_NO_TYPE, [OPERATION(BIAS_DATA_TYPE)] = LT_NO_TYPE)
DESCRIPTOR(MatmulPreference, preference_kind, cublasLtMatmulPreferenceAttributes_t, (), (),
           [PREFERENCE(MIN_ALIGNMENT_A_BYTES) ... PREFERENCE(MIN_ALIGNMENT_D_BYTES)] = 256)
/* clang-format on */
