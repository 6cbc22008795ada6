#pragma once

#include "compiler/lto/link.h"

/* Does what nvcc's --use_fast_math, --prec-div=false, --prec-sqrt=false and --ftz=true ask, in the
 * functions that were compiled with them. It runs before libm joins. */
ferry_status ferry_fast_math_apply(struct ferry_device_link *link);
