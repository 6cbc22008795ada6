#pragma once

#include "support/status.h"

#include <llvm-c/Core.h>

/* Turns integer arithmetic on addresses back into arithmetic on pointers. */
ferry_status ferry_ptx_recover_pointers(LLVMModuleRef module);
