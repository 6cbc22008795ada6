#pragma once

#include <llvm-c/Core.h>

/* Turns the NVVM intrinsics that stand for one instruction into inline PTX, so that each
 * instruction has one translation. */
void ptx_spell_out_builtins(LLVMModuleRef module);
