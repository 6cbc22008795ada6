/* The tables of the scrambled Sobol generators, which ferry lacks. PyCUDA cannot load without their
 * names. */
#include "libraries/common/library.h"

#include <curand.h>

#define LEFT_OUT(name)                                                                             \
  curandStatus_t name(void);                                                                       \
  curandStatus_t name(void) {                                                                      \
    library_warn(                                                                                  \
        LIBRARY_ORIGIN(#name),                                                                     \
        ferry_fail(FERRY_UNSUPPORTED, "ferry's cuRAND has no scrambled Sobol generators"));        \
    return CURAND_STATUS_TYPE_ERROR;                                                               \
  }

LEFT_OUT(curandGetScrambleConstants32)
LEFT_OUT(curandGetScrambleConstants64)
