/* The tables of the scrambled Sobol generators, which ferry lacks. PyCUDA cannot load without their
 * names. */
#include "libraries/common/library.h"

#include <curand.h>

#define LEFT_OUT(name, Word)                                                                       \
  curandStatus_t name(Word **out_constants) {                                                      \
    (void)out_constants;                                                                           \
    library_warn(                                                                                  \
        LIBRARY_ORIGIN(#name),                                                                     \
        ferry_fail(FERRY_UNSUPPORTED, "ferry's cuRAND has no scrambled Sobol generators"));        \
    return CURAND_STATUS_TYPE_ERROR;                                                               \
  }

LEFT_OUT(curandGetScrambleConstants32, unsigned)
LEFT_OUT(curandGetScrambleConstants64, unsigned long long)
