#include "libraries/blas/elements.h"

#include <math.h>

size_t blas_type_size(cudaDataType type) {
  switch (type) {
  case CUDA_R_8I:
  case CUDA_R_8F_E4M3:
  case CUDA_R_8F_E5M2:
    return 1;
  case CUDA_R_16F:
  case CUDA_R_16BF:
  case CUDA_C_8I:
    return 2;
  case CUDA_R_32F:
  case CUDA_R_32I:
    return 4;
  case CUDA_R_64F:
  case CUDA_C_32F:
    return 8;
  case CUDA_C_64F:
    return 16;
  default:
    return 0;
  }
}

union half_bits {
  _Float16 value;
  uint16_t bits;
};

union float_bits {
  float value;
  uint32_t bits;
};

/* With its bits in a half's places, an E4M3 lacks 8 in the exponent. */
static float from_e4m3(uint8_t code) {
  if ((code & 0x7f) == 0x7f)
    return NAN;
  return 256.0f * (union half_bits){.bits = (code & 0x80) << 8 | (code & 0x7f) << 7}.value;
}

static uint16_t to_bfloat16(float value) {
  uint32_t bits = (union float_bits){value}.bits;
  return isnan(value) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

double complex blas_load(cudaDataType type, const void *array, int64_t index) {
  switch (type) {
  case CUDA_R_32F:
    return ((const float *)array)[index];
  case CUDA_R_64F:
    return ((const double *)array)[index];
  case CUDA_C_32F:
    return ((const float complex *)array)[index];
  case CUDA_C_64F:
    return ((const double complex *)array)[index];
  case CUDA_R_16F:
    return (float)((const _Float16 *)array)[index];
  case CUDA_R_16BF:
    return (union float_bits){.bits = (uint32_t)((const uint16_t *)array)[index] << 16}.value;
  case CUDA_R_8F_E4M3:
    return from_e4m3(((const uint8_t *)array)[index]);
  case CUDA_R_8F_E5M2:
    return (float)(union half_bits){.bits = ((const uint8_t *)array)[index] << 8}.value;
  case CUDA_R_8I:
    return ((const int8_t *)array)[index];
  case CUDA_C_8I:
    return ((const int8_t *)array)[2 * index] + ((const int8_t *)array)[2 * index + 1] * I;
  default:
    return ((const int32_t *)array)[index];
  }
}

void blas_store(cudaDataType type, void *array, int64_t index, double complex value) {
  switch (type) {
  case CUDA_R_32F:
    ((float *)array)[index] = creal(value);
    break;
  case CUDA_R_64F:
    ((double *)array)[index] = creal(value);
    break;
  case CUDA_C_32F:
    ((float complex *)array)[index] = value;
    break;
  case CUDA_C_64F:
    ((double complex *)array)[index] = value;
    break;
  case CUDA_R_16F:
    ((_Float16 *)array)[index] = (float)creal(value);
    break;
  case CUDA_R_16BF:
    ((uint16_t *)array)[index] = to_bfloat16(creal(value));
    break;
  case CUDA_R_8I:
    ((int8_t *)array)[index] = fmin(fmax(rint(creal(value)), INT8_MIN), INT8_MAX);
    break;
  default:
    ((int32_t *)array)[index] = fmin(fmax(rint(creal(value)), INT32_MIN), INT32_MAX);
  }
}
