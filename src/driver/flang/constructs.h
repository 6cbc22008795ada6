/* Flang 22's faults with constructs within a target region. */
#pragma once

#include "driver/flang/mlir.h"

/* On a GPU, it leaves out the barrier at the end of a `do` construct. If `line` starts one, returns
 * the line that needs the barrier before it; else 0. */
size_t ferry_flang_missing_barrier(const struct ferry_mlir *module, size_t line);

/* It may give a task its own copy of a mapped variable, which should be shared. That looks just
 * like a `firstprivate` clause, so this fails if `line` starts a target region with such a task. */
ferry_status ferry_flang_check_tasks(const struct ferry_mlir *module, size_t line);
