/* Sobol's quasirandom sequences on the CPU. */
#pragma once

#include "libraries/rand/generate.h"

enum { SOBOL_DIMENSIONS = 20000 };

/* Writes the points from `first` on: all values of the first dimension, then those of the next. */
void sobol_fill(const struct rand_settings *settings, uint64_t first,
                const struct rand_request *request, void *output);
