/* ferry's own CUDA toolkit, and keeping a vendor's out of the way. */
#pragma once

#include "driver/build.h"

/* Under ferry's root; include/cuda/CMakeLists.txt fills it. */
#define FERRY_TOOLKIT "lib/ferry/cuda"

/* If the build uses ferry's toolkit, takes out the flags that search a vendor's CUDA or HIP
 * headers. Makefiles name those out of habit, and they would hide ferry's. The vendor's CCCL stays.
 */
ferry_status ferry_toolkit_replace_vendors(struct ferry_build *build);
