/* cuBLASLt's descriptors. Each holds an attribute in the word that has its number. */
#pragma once

#include <cublasLt.h>

struct lt_kind {
  unsigned count;
  uint8_t sizes[32]; /* of each attribute in bytes; 0 for those that ferry lacks */
};
extern const struct lt_kind lt_layout_kind, lt_operation_kind;

#define LT_LAYOUT(layout, name) ((int64_t)(layout)->data[CUBLASLT_MATRIX_LAYOUT_##name])
#define LT_OPERATION(operation, name) ((int64_t)(operation)->data[CUBLASLT_MATMUL_DESC_##name])

/* The default for the types of the bias and of the auxiliary matrix, which then follow D's. */
#define LT_NO_TYPE UINT32_MAX
