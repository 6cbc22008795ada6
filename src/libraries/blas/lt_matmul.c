/* cublasLtMatmul: D = epilogue(alpha * op(A) * op(B) + beta * C). */
#include "libraries/blas/call.h"
#include "libraries/blas/lt.h"
#include "libraries/blas/product.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The bits that a cublasLtEpilogue_t is made of. */
enum {
  RELU = 2,
  BIAS = 4,
  RELU_GRADIENT = 8,
  BIAS_GRADIENT = 16,
  GELU = 32,
  GELU_GRADIENT = 64,
  AUXILIARY = 128,
  SUMS_OF_A = 256,
  SUMS_OF_B = 512,
  USES_MASK = RELU | RELU_GRADIENT,
  WRITES_BIAS = BIAS_GRADIENT | SUMS_OF_A | SUMS_OF_B,
};

enum { A, B, C, D, MATRICES };

/* Copies of the descriptors, which the program may change once the call has returned. */
struct matmul {
  cublasLtMatmulDescOpaque_t operation;
  cublasLtMatrixLayoutOpaque_t layouts[MATRICES];
  int m, n, k;
  unsigned epilogue;
  cudaDataType bias_type, auxiliary_type;
  void *workspace;
  size_t workspace_size;
};
_Static_assert(sizeof(struct matmul) <= BLAS_MOST_SETTINGS, "a call has room for it");

static cudaDataType type_of(const struct matmul *matmul, int which) {
  return LT_LAYOUT(&matmul->layouts[which], TYPE);
}

static bool is_row_major(const cublasLtMatrixLayoutOpaque_t *layout) {
  return LT_LAYOUT(layout, ORDER) == CUBLASLT_ORDER_ROW;
}

static cublasOperation_t op_of(const struct matmul *matmul, int which) {
  return which == D ? CUBLAS_OP_N : matmul->operation.data[CUBLASLT_MATMUL_DESC_TRANSA + which];
}

/* --- On the CPU. */

struct epilogue {
  const struct matmul *matmul;
  void *bias, *auxiliary;
  double *sums; /* of each row of D */
};

/* GELU is x * (1 + tanh(gelu_angle(x))) / 2. */
static const float gelu_scale = M_2_SQRTPI * M_SQRT1_2, gelu_cubic = 0.044715f;

static float gelu_tanh(float x) { return tanhf(gelu_scale * (x + gelu_cubic * x * x * x)); }

static float gelu_slope(float x) {
  float t = gelu_tanh(x);
  return (1 + t + x * (1 - t * t) * gelu_scale * (1 + 3 * gelu_cubic * x * x)) / 2;
}

static double finish(void *context, int row, int column, double value) {
  const struct epilogue *epilogue = context;
  const struct matmul *matmul = epilogue->matmul;
  unsigned steps = matmul->epilogue;
  int64_t place = row + column * LT_OPERATION(&matmul->operation, EPILOGUE_AUX_LD);
  uint8_t *mask = epilogue->auxiliary, bit = 1 << place % 8;
  if (steps & BIAS)
    value += creal(blas_load(matmul->bias_type, epilogue->bias, row));
  if (steps & RELU && steps & AUXILIARY)
    mask[place / 8] = (bit > 1 ? mask[place / 8] : 0) | (value > 0 ? bit : 0);
  if (steps & GELU && steps & AUXILIARY)
    blas_store(matmul->auxiliary_type, epilogue->auxiliary, place, value);
  if (steps & RELU && value < 0)
    value = 0;
  if (steps & GELU)
    value *= (1 + gelu_tanh(value)) / 2;
  if (steps & RELU_GRADIENT && !(mask[place / 8] & bit))
    value = 0;
  if (steps & GELU_GRADIENT)
    value *= gelu_slope(creal(blas_load(matmul->auxiliary_type, epilogue->auxiliary, place)));
  epilogue->sums[row] += value;
  return value;
}

static struct blas_operand operand(const struct matmul *matmul, int which, const void *at) {
  const cublasLtMatrixLayoutOpaque_t *layout = &matmul->layouts[which];
  struct blas_operand result =
      blas_operand_of(at, type_of(matmul, which), LT_LAYOUT(layout, LD), op_of(matmul, which));
  result.transposed ^= is_row_major(layout);
  return result;
}

/* The gradient of a bias: the sums of D's rows, or those of A or B along k. */
static void store_sums(const struct epilogue *epilogue, const struct blas_product *product) {
  unsigned steps = epilogue->matmul->epilogue;
  for (int i = 0; i < (steps & SUMS_OF_B ? product->n : product->m); i++) {
    double sum = steps & BIAS_GRADIENT ? epilogue->sums[i] : 0;
    for (int k = 0; k < product->k && !(steps & BIAS_GRADIENT); k++)
      sum += creal(steps & SUMS_OF_A ? blas_element(&product->a, i, k)
                                     : blas_element(&product->b, k, i));
    blas_store(epilogue->matmul->bias_type, epilogue->bias, i, sum);
  }
}

static ferry_status compute(cudaDataType unused, const struct matmul *matmul, const float *a_scale,
                            const float *b_scale, const void *a, const void *b, void *bias,
                            void *auxiliary, const void *alpha, const void *beta, const void *c,
                            void *d) {
  (void)unused;
  cudaDataType scale = LT_OPERATION(&matmul->operation, SCALE_TYPE);
  FERRY_AUTO_FREE void *sums = NULL;
  FERRY_TRY(library_allocate(matmul->m, sizeof(double), &sums));
  struct epilogue epilogue = {matmul, bias, auxiliary, sums};
  struct blas_product product = {
      .m = matmul->m,
      .n = matmul->n,
      .k = matmul->k,
      .alpha = blas_load(scale, alpha, 0) * (a_scale ? *a_scale : 1) * (b_scale ? *b_scale : 1),
      .beta = blas_load(scale, beta, 0),
      .a = operand(matmul, A, a),
      .b = operand(matmul, B, b),
      .c = operand(matmul, C, c),
      .d = operand(matmul, D, d),
      .finish = matmul->epilogue & (BIAS | RELU | GELU | AUXILIARY) ? finish : NULL,
      .context = &epilogue};
  FERRY_TRY(blas_multiply(&product));
  if (matmul->epilogue & WRITES_BIAS)
    store_sums(&epilogue, &product);
  return NULL;
}

/* --- On an NVIDIA GPU. Its library has cuBLASLt's functions too, through its own dependency. */

static ferry_status make_layout(const cublasLtMatrixLayoutOpaque_t *own,
                                cublasLtMatrixLayout_t *out_layout) {
  FERRY_TRY(LIBRARY_CALL(&blas_vendors, cublasLtMatrixLayoutCreate, out_layout,
                         LT_LAYOUT(own, TYPE), LT_LAYOUT(own, ROWS), LT_LAYOUT(own, COLS),
                         LT_LAYOUT(own, LD)));
  for (unsigned i = 0; i < lt_layout_kind.count; i++)
    FERRY_TRY(LIBRARY_CALL(&blas_vendors, cublasLtMatrixLayoutSetAttribute, *out_layout, i,
                           &own->data[i], lt_layout_kind.sizes[i]));
  return NULL;
}

static ferry_status make_operation(const cublasLtMatmulDescOpaque_t *own,
                                   cublasLtMatmulDesc_t *out_operation) {
  cublasComputeType_t sums = LT_OPERATION(own, COMPUTE_TYPE);
  cudaDataType scale = LT_OPERATION(own, SCALE_TYPE);
  cublasLtMatmulDescOpaque_t defaults;
  cublasLtMatmulDescInit(&defaults, sums, scale);
  FERRY_TRY(LIBRARY_CALL(&blas_vendors, cublasLtMatmulDescCreate, out_operation, sums, scale));
  for (unsigned i = 0; i < lt_operation_kind.count; i++)
    if (own->data[i] != defaults.data[i])
      FERRY_TRY(LIBRARY_CALL(&blas_vendors, cublasLtMatmulDescSetAttribute, *out_operation, i,
                             &own->data[i], lt_operation_kind.sizes[i]));
  return NULL;
}

/* A cuBLAS handle serves as a cuBLASLt handle. With no algorithm, the library picks one. The other
 * arrays are where the descriptor says. */
static int forward(cublasHandle_t handle, const struct matmul *matmul, const void *a_scale,
                   const void *b_scale, const void *a, const void *b, void *bias, void *auxiliary,
                   const void *alpha, const void *beta, const void *c, void *d) {
  (void)a_scale, (void)b_scale, (void)bias, (void)auxiliary;
  cudaStream_t stream = NULL;
  cublasLtMatmulDesc_t operation = NULL;
  cublasLtMatrixLayout_t layouts[MATRICES] = {0};
  ferry_status status = LIBRARY_CALL(&blas_vendors, cublasGetStream_v2, handle, &stream)
                            ?: make_operation(&matmul->operation, &operation);
  for (int i = 0; i < MATRICES && !status; i++)
    status = make_layout(&matmul->layouts[i], &layouts[i]);
  __typeof__(&cublasLtMatmul) multiply = NULL;
  status = status ?: library_function(&blas_vendors, "cublasLtMatmul", (void **)&multiply);
  cublasStatus_t result = CUBLAS_STATUS_NOT_SUPPORTED;
  if (!status)
    result = multiply((cublasLtHandle_t)handle, operation, alpha, a, layouts[A], b, layouts[B],
                      beta, c, layouts[C], d, layouts[D], NULL, matmul->workspace,
                      matmul->workspace_size, stream);
  for (int i = 0; i < MATRICES && layouts[i]; i++)
    ferry_status_free(LIBRARY_CALL(&blas_vendors, cublasLtMatrixLayoutDestroy, layouts[i]));
  if (operation)
    ferry_status_free(LIBRARY_CALL(&blas_vendors, cublasLtMatmulDescDestroy, operation));
  library_warn(&(struct ferry_origin){.action = "cublasLtMatmul"}, status);
  return result;
}

/* --- Checks. */

static bool is_8_bit_float(cudaDataType type) {
  return type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2;
}

static bool is_result_type(cudaDataType type) {
  return type == CUDA_R_32F || type == CUDA_R_16F || type == CUDA_R_16BF;
}

static bool has_known_types(const struct matmul *matmul) {
  cublasComputeType_t sums = LT_OPERATION(&matmul->operation, COMPUTE_TYPE);
  cudaDataType scale = LT_OPERATION(&matmul->operation, SCALE_TYPE);
  cudaDataType a = type_of(matmul, A), b = type_of(matmul, B), d = type_of(matmul, D);
  if (type_of(matmul, C) != d)
    return false;
  if (is_8_bit_float(a) && is_8_bit_float(b))
    return sums == CUBLAS_COMPUTE_32F && scale == CUDA_R_32F && is_result_type(d);
  if (a == CUDA_R_8I && b == a && d == a)
    return blas_scale_type(sums, d) == CUDA_R_32I && scale == CUDA_R_32F;
  return blas_product_exists(sums, a, b, d) && scale == blas_scale_type(sums, d);
}

static cublasStatus_t check_epilogue(const struct matmul *matmul) {
  static const unsigned known[] = {RELU,
                                   BIAS,
                                   RELU | BIAS,
                                   GELU,
                                   GELU | BIAS,
                                   RELU | AUXILIARY,
                                   RELU | AUXILIARY | BIAS,
                                   GELU | AUXILIARY,
                                   GELU | AUXILIARY | BIAS,
                                   RELU_GRADIENT | AUXILIARY,
                                   RELU_GRADIENT | AUXILIARY | BIAS_GRADIENT,
                                   GELU_GRADIENT | AUXILIARY,
                                   GELU_GRADIENT | AUXILIARY | BIAS_GRADIENT,
                                   SUMS_OF_A,
                                   SUMS_OF_B};
  if (matmul->epilogue == CUBLASLT_EPILOGUE_DEFAULT)
    return CUBLAS_STATUS_SUCCESS;
  size_t index = 0;
  while (index < FERRY_COUNT(known) && known[index] != matmul->epilogue)
    index++;
  int64_t pitch = LT_OPERATION(&matmul->operation, EPILOGUE_AUX_LD);
  bool fits = pitch >= matmul->m && pitch % (matmul->epilogue & USES_MASK ? 128 : 8) == 0;
  if (index == FERRY_COUNT(known) || (matmul->epilogue & AUXILIARY && !fits))
    return CUBLAS_STATUS_INVALID_VALUE;
  bool is_real = type_of(matmul, D) != CUDA_C_32F && type_of(matmul, D) != CUDA_C_64F;
  bool has_types = blas_type_size(matmul->bias_type) && blas_type_size(matmul->auxiliary_type) &&
                   !is_8_bit_float(matmul->bias_type) && !is_8_bit_float(matmul->auxiliary_type);
  if (!is_real || !has_types || is_row_major(&matmul->layouts[D]))
    return CUBLAS_STATUS_NOT_SUPPORTED;
  return CUBLAS_STATUS_SUCCESS;
}

/* The rows of op(X) or, if `across`, its columns. */
static int64_t extent(const struct matmul *matmul, int which, bool across) {
  const cublasLtMatrixLayoutOpaque_t *layout = &matmul->layouts[which];
  bool transposed = op_of(matmul, which) != CUBLAS_OP_N;
  return across != transposed ? LT_LAYOUT(layout, COLS) : LT_LAYOUT(layout, ROWS);
}

static cublasStatus_t check_layout(const struct matmul *matmul, int which, int rows, int columns) {
  const cublasLtMatrixLayoutOpaque_t *layout = &matmul->layouts[which];
  if (LT_LAYOUT(layout, ORDER) > CUBLASLT_ORDER_ROW || LT_LAYOUT(layout, LD) > INT_MAX)
    return CUBLAS_STATUS_NOT_SUPPORTED;
  int64_t least = is_row_major(layout) ? LT_LAYOUT(layout, COLS) : LT_LAYOUT(layout, ROWS);
  bool valid = op_of(matmul, which) <= CUBLAS_OP_C && rows >= 0 && columns >= 0 &&
               extent(matmul, which, false) == rows && extent(matmul, which, true) == columns &&
               LT_LAYOUT(layout, LD) >= least && LT_LAYOUT(layout, BATCH_COUNT) <= INT_MAX &&
               LT_LAYOUT(layout, BATCH_COUNT) == LT_LAYOUT(&matmul->layouts[D], BATCH_COUNT);
  return valid ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

static cudaDataType type_or(int64_t given, cudaDataType otherwise) {
  return given == LT_NO_TYPE ? otherwise : (cudaDataType)given;
}

static cublasStatus_t describe(struct matmul *matmul, cublasLtHandle_t handle,
                               cublasLtMatmulDesc_t operation,
                               const cublasLtMatrixLayout_t layouts[MATRICES]) {
  if (!handle)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!operation || !layouts[A] || !layouts[B] || !layouts[C] || !layouts[D])
    return CUBLAS_STATUS_INVALID_VALUE;
  *matmul = (struct matmul){*operation,
                            {*layouts[A], *layouts[B], *layouts[C], *layouts[D]},
                            .epilogue = LT_OPERATION(operation, EPILOGUE)};
  int m = matmul->m = extent(matmul, D, false);
  int n = matmul->n = extent(matmul, D, true);
  int k = matmul->k = extent(matmul, A, true);
  cudaDataType d = type_of(matmul, D), bias = d;
  if (d == CUDA_R_8I)
    bias = CUDA_R_32F;
  else if (d == CUDA_R_32F && is_8_bit_float(type_of(matmul, A)))
    bias = CUDA_R_16BF;
  matmul->bias_type = type_or(LT_OPERATION(operation, BIAS_DATA_TYPE), bias);
  matmul->auxiliary_type = type_or(LT_OPERATION(operation, EPILOGUE_AUX_DATA_TYPE), d);
  if (!has_known_types(matmul) ||
      LT_OPERATION(operation, POINTER_MODE) > CUBLASLT_POINTER_MODE_DEVICE)
    return CUBLAS_STATUS_NOT_SUPPORTED;
  return check_layout(matmul, A, m, k)
             ?: check_layout(matmul, B, k, n)
             ?: check_layout(matmul, C, m, n) ?: check_layout(matmul, D, m, n) ?: check_epilogue(matmul);
}

/* --- The calls. */

static void add_matrix(struct blas_call *call, const struct matmul *matmul, int which,
                       const void *at, unsigned use) {
  const cublasLtMatrixLayoutOpaque_t *layout = &matmul->layouts[which];
  int64_t rows = LT_LAYOUT(layout, ROWS), columns = LT_LAYOUT(layout, COLS);
  blas_array(call, (const char *[]){"A", "B", "C", "D"}[which], at,
             blas_type_size(type_of(matmul, which)), use);
  if (is_row_major(layout))
    blas_matrix(call, LT_LAYOUT(layout, LD), columns, rows);
  else
    blas_matrix(call, LT_LAYOUT(layout, LD), rows, columns);
  blas_last_array(call)->stride = LT_LAYOUT(layout, STRIDED_BATCH_OFFSET);
}

static void add_scale(struct blas_call *call, const char *name, int64_t address) {
  blas_array(call, name, (const void *)address, sizeof(float), address ? BLAS_READS : 0);
  blas_vector(call, 1, 1);
}

static void add_bias(struct blas_call *call, const struct matmul *matmul) {
  unsigned steps = matmul->epilogue;
  unsigned use = (steps & BIAS ? BLAS_READS : 0) | (steps & WRITES_BIAS ? BLAS_WRITES : 0);
  const void *bias = (const void *)LT_OPERATION(&matmul->operation, BIAS_POINTER);
  blas_require(call, bias || !use, CUBLAS_STATUS_INVALID_VALUE);
  blas_array(call, "bias", bias, blas_type_size(matmul->bias_type), use);
  blas_vector(call, 1, steps & SUMS_OF_B ? matmul->n : matmul->m);
  blas_last_array(call)->stride = LT_OPERATION(&matmul->operation, BIAS_BATCH_STRIDE);
}

/* For ReLU it is a mask, whose sizes count bits. */
static void add_auxiliary(struct blas_call *call, const struct matmul *matmul) {
  const cublasLtMatmulDescOpaque_t *operation = &matmul->operation;
  const void *at = (const void *)LT_OPERATION(operation, EPILOGUE_AUX_POINTER);
  bool is_mask = matmul->epilogue & USES_MASK;
  int in_element = is_mask ? 8 : 1;
  blas_array(call, "auxiliary", at, is_mask ? 1 : blas_type_size(matmul->auxiliary_type),
             matmul->epilogue & (RELU | GELU) ? BLAS_WRITES : BLAS_READS);
  if (!(matmul->epilogue & AUXILIARY))
    return;
  blas_require(call, at, CUBLAS_STATUS_INVALID_VALUE);
  blas_matrix(call, LT_OPERATION(operation, EPILOGUE_AUX_LD) / in_element,
              (matmul->m + in_element - 1) / in_element, matmul->n);
  blas_last_array(call)->stride = LT_OPERATION(operation, EPILOGUE_AUX_BATCH_STRIDE) / in_element;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                              const void *alpha, const void *a, cublasLtMatrixLayout_t a_layout,
                              const void *b, cublasLtMatrixLayout_t b_layout, const void *beta,
                              const void *c, cublasLtMatrixLayout_t c_layout, void *d,
                              cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t *algo,
                              void *workspace, size_t workspace_size, cudaStream_t stream) {
  static const struct blas_routine routine = {"cublasLtMatmul", .own = compute, .forward = forward};
  (void)algo;
  struct matmul matmul;
  cublasStatus_t status =
      describe(&matmul, handle, operation,
               (cublasLtMatrixLayout_t[]){a_layout, b_layout, c_layout, d_layout});
  if (status)
    return status;
  matmul.workspace = workspace;
  matmul.workspace_size = workspace_size;
  struct cublasContext modes = {stream, .pointer_mode = LT_OPERATION(operation, POINTER_MODE)};
  size_t scale_size = blas_type_size(LT_OPERATION(operation, SCALE_TYPE));

  struct blas_call call;
  blas_begin(&call, &routine, &modes, LIBRARY_ORIGIN("cublasLtMatmul"));
  call.batch = LT_LAYOUT(d_layout, BATCH_COUNT);
  memcpy(call.settings, &matmul, sizeof matmul);
  blas_add(&call, BLAS_SETTINGS, 0);
  add_scale(&call, "the scale of A", LT_OPERATION(operation, A_SCALE_POINTER));
  add_scale(&call, "the scale of B", LT_OPERATION(operation, B_SCALE_POINTER));
  add_matrix(&call, &matmul, A, a, BLAS_READS);
  add_matrix(&call, &matmul, B, b, BLAS_READS);
  add_bias(&call, &matmul);
  add_auxiliary(&call, &matmul);
  blas_scalar(&call, "alpha", alpha, scale_size, BLAS_READS);
  blas_factor(&call, "beta", beta, scale_size);
  add_matrix(&call, &matmul, C, c, c ? BLAS_READS : 0);
  blas_require(&call, c || call.beta_may_be_zero, CUBLAS_STATUS_INVALID_VALUE);
  add_matrix(&call, &matmul, D, d, BLAS_WRITES);
  return blas_submit(&call);
}

/* There is one algorithm, which leaves the choice to whichever library does the work. */
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle,
                                              cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t out_results[],
                                              int *out_count) {
  if (!preference || wanted < 1 || !out_results || !out_count)
    return CUBLAS_STATUS_INVALID_VALUE;
  struct matmul matmul;
  cublasStatus_t status =
      describe(&matmul, handle, operation, (cublasLtMatrixLayout_t[]){a, b, c, d});
  *out_count = !status;
  out_results[0] = (cublasLtMatmulHeuristicResult_t){
      .workspaceSize = preference->data[CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES],
      .state = status,
      .wavesCount = 1};
  return status;
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t *out_handle) {
  cublasHandle_t handle;
  if (!out_handle)
    return CUBLAS_STATUS_INVALID_VALUE;
  cublasStatus_t status = cublasCreate_v2(&handle);
  if (!status)
    *out_handle = (cublasLtHandle_t)handle;
  return status;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return cublasDestroy_v2((cublasHandle_t)handle);
}

size_t cublasLtGetVersion(void) { return CUBLAS_VERSION; }
