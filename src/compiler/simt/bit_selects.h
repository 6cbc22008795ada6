#pragma once

#include "support/status.h"

#include <llvm-c/Core.h>

/* Works round a wrong result of LLVM 22 on AVX-512. It runs after all optimisation. */
ferry_status ferry_fence_bit_selects(LLVMModuleRef module);
