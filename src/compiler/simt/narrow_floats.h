#pragma once

#include "compiler/simt/lowering.h"

/* Rewrites the operations on half and bfloat that a CPU would do differently from a GPU. It runs
 * after products and sums have been fused. */
ferry_status ferry_lower_narrow_floats(struct ferry_lowering *lowering);
