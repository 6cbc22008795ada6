#pragma once

#include "image/arch.h"

#include <llvm-c/Core.h>

/* The oldest PTX version, times ten, that has all that `module` uses on `arch`. A driver compiles
 * only the versions that it knows, so an older one runs on more machines. */
unsigned ferry_ptx_version_needed(LLVMModuleRef module, const struct ferry_arch *arch);
