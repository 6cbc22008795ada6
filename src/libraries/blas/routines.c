/* A function for each row of blas.def. */
#include "libraries/blas/call.h"
#include "libraries/blas/extensions.h"
#include "libraries/blas/factors.h"

/* --- What each kind of parameter in blas.def does. */

static void forward_step(struct blas_call *call, int step, int length) {
  if (step <= 0)
    call->arguments[0].value = 0; /* the count */
  blas_vector(call, step, step > 0 ? length : 0);
}

static size_t scale_size(cublasComputeType_t compute, cudaDataType c) {
  return blas_type_size(blas_scale_type(blas_compute_type(compute), c));
}

/* The type in which the Ex forms of level 1 compute, or -1 if they do not take this one. */
static cudaDataType execution_type(cudaDataType type) {
  if (type == CUDA_R_16F || type == CUDA_R_16BF)
    return CUDA_R_32F;
  bool is_plain =
      type == CUDA_R_32F || type == CUDA_R_64F || type == CUDA_C_32F || type == CUDA_C_64F;
  return is_plain ? type : (cudaDataType)-1;
}

static cudaDataType real_type(cudaDataType type) {
  if (type == CUDA_C_32F)
    return CUDA_R_32F;
  return type == CUDA_C_64F ? CUDA_R_64F : type;
}

#define VALID(condition) blas_require(&call, condition, CUBLAS_STATUS_INVALID_VALUE);
#define NUMBER(value) blas_add(&call, BLAS_NUMBER, value);
#define ARRAY(T, name, use) blas_array(&call, #name, name, sizeof(T), use);
#define SUM (BLAS_READS | BLAS_WRITES | BLAS_UNLESS_BETA_IS_ZERO)
#define PRODUCT_EXISTS(compute)                                                                    \
  blas_require(&call, blas_product_exists(compute, Atype, Btype, Ctype),                           \
               CUBLAS_STATUS_NOT_SUPPORTED);

/* clang-format off */
#define DO_op_(name) blas_flag(&call, name, "NTC");
#define DO_side_(name) blas_flag(&call, name, "LR");
#define DO_fill_() blas_flag(&call, uplo, "LU"); call.upper = uplo;
#define DO_diag_() blas_flag(&call, diag, "NU"); call.unit_diagonal = diag;
#define DO_size_(name) blas_size(&call, BLAS_NUMBER, name);
#define DO_count_(name) NUMBER(name > 0 ? name : 0)
#define DO_alpha_(T) blas_factor(&call, "alpha", alpha, sizeof(T));
#define DO_beta_(T) blas_factor(&call, "beta", beta, sizeof(T));
#define DO_any_alpha_() blas_factor(&call, "alpha", alpha, scale_size(computeType, Ctype));
#define DO_any_beta_() blas_factor(&call, "beta", beta, scale_size(computeType, Ctype));
#define DO_scalar_(T, name, length) blas_scalar(&call, #name, name, length * sizeof(T), BLAS_READS);
#define DO_changed_(T, name, length, reads) \
  blas_scalar(&call, #name, name, length * sizeof(T), BLAS_WRITES | (reads ? BLAS_READS : 0));
#define DO_result_(T) \
  DO_changed_(T, result, 1, false) \
  call.result = _Generic(*result, int: BLAS_INT, float: BLAS_FLOAT, double: BLAS_DOUBLE, \
                         cuComplex: BLAS_FLOATS, cuDoubleComplex: BLAS_DOUBLES);
#define DO_in_(T, name) ARRAY(T, name, BLAS_READS)
#define DO_out_(T, name) ARRAY(T, name, BLAS_WRITES)
#define DO_update_(T, name) ARRAY(T, name, BLAS_READS | BLAS_WRITES)
#define DO_sum_(T, name) ARRAY(T, name, SUM)
#define DO_ins_(T, name) ARRAY(T, name, BLAS_POINTERS | BLAS_READS)
#define DO_updates_(T, name) ARRAY(T, name, BLAS_POINTERS | BLAS_READS | BLAS_WRITES)
#define DO_sums_(T, name) ARRAY(T, name, BLAS_POINTERS | SUM)
#define DO_step_(name, length) NUMBER(name) blas_vector(&call, name, length);
#define DO_inc_(name, length) DO_step_(name, length) VALID(name != 0)
#define DO_forward_(name, length) NUMBER(name) forward_step(&call, name, length);
#define DO_matrix_(name, rows, columns) NUMBER(name) blas_matrix(&call, name, rows, columns);
#define DO_triangle_(name, order) NUMBER(name) blas_triangle(&call, name, order);
#define DO_band_(name, ...) NUMBER(name) blas_band(&call, name, __VA_ARGS__);
#define DO_half_band_(name, order, bands) DO_band_(name, order, order, uplo ? 0 : bands, uplo ? bands : 0)
#define DO_packed_(order) blas_vector(&call, 1, order * (order + 1LL) / 2);
#define DO_type_(name) NUMBER(name) blas_last_array(&call)->element_size = blas_type_size(name);
#define DO_stride_(name) blas_add(&call, BLAS_BATCHING, name); blas_last_array(&call)->stride = name;
#define DO_batch_() blas_size(&call, BLAS_BATCHING, batchCount); call.batch = batchCount;
#define DO_compute_() NUMBER(blas_compute_type(computeType)) NUMBER(algo) PRODUCT_EXISTS(blas_compute_type(computeType))
#define DO_float_sums_() PRODUCT_EXISTS(CUBLAS_COMPUTE_32F)
#define DO_require_(condition) VALID(condition)
#define DO_supported_(condition) blas_require(&call, condition, CUBLAS_STATUS_NOT_SUPPORTED);
#define DO_outs_(T, name) ARRAY(T, name, BLAS_POINTERS | BLAS_WRITES)
#define DO_length_(length) blas_vector(&call, 1, length);
#define DO_each_(length) DO_length_(length) blas_last_array(&call)->stride = (length);
#define DO_verdict_() VALID(info) blas_add(&call, BLAS_COPY, 0); call.verdict = info;
#define DO_typed_alpha_() blas_factor(&call, "alpha", alpha, blas_type_size(alphaType)); NUMBER(alphaType)
#define DO_typed_result_() blas_scalar(&call, "result", result, blas_type_size(resultType), BLAS_WRITES); NUMBER(resultType)
#define DO_execution_() NUMBER(executionType) DO_supported_(real_type(executionType) == real_type(execution_type(xType)) && blas_type_size(executionType))
/* clang-format on */

#define ODD(kind, ...) DO_##kind(__VA_ARGS__) EVEN
#define EVEN(kind, ...) DO_##kind(__VA_ARGS__) ODD
#define ODD_END
#define EVEN_END
#define fortran_(name) .fortran = #name "_"
#define own_(function) .own = function

#define __FERRY_BLAS(name, suffix, type, code, run)                                                \
  cublasStatus_t cublas##name##suffix __FERRY_BLAS_PARAMETERS(run) {                               \
    static const struct blas_routine routine = {"cublas" #name #suffix, type, code};               \
    const struct ferry_origin *origin = LIBRARY_ORIGIN("cublas" #name);                            \
    struct blas_call call;                                                                         \
    blas_begin(&call, &routine, handle, origin);                                                   \
    __FERRY_BLAS_END(ODD run)                                                                      \
    return blas_submit(&call);                                                                     \
  }
#include <ferry/blas.def>
