/* Keeps the optimiser from removing a loop that waits on a plain variable. */
#pragma once

#include "support/status.h"

#include <llvm-c/Core.h>

ferry_status ferry_fix_plain_waits(LLVMModuleRef module);
