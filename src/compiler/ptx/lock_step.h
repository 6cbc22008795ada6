#pragma once

#include "support/status.h"

#include <llvm-c/Core.h>

/* A shared variable that only the code which GCC builds for OpenMP has. */
#define FERRY_GCC_WARP_MODES "__nvptx_uni"

/* Makes the lanes of a warp meet before each store, in code that GCC built for OpenMP. */
ferry_status ferry_ptx_keep_gcc_in_step(LLVMModuleRef module);
