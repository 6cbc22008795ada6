#pragma once

#include "support/status.h"

#include <llvm-c/Core.h>

/* Works round a wrong result of LLVM 22 on AVX-512. It runs after all optimisation. */
ferry_status ferry_hold_masked_values(LLVMModuleRef module);
