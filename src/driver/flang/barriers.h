/* On a GPU, flang 22 leaves out the barrier at the end of a `do` construct. */
#pragma once

#include "driver/flang/mlir.h"

#define FERRY_FLANG_LOOP "omp.wsloop"

/* If `line` starts such a loop, returns the line that needs the barrier before it; else 0. */
size_t ferry_flang_missing_barrier(const struct ferry_mlir *module, size_t line);
