/* Reading, checking, optimising and emitting LLVM modules. */
#pragma once

#include "support/buffer.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

/* Sets one of LLVM's options, for the whole process. */
void ferry_llvm_configure(const char *format, ...) FERRY_PRINTF(1, 2);

/* Parses bitcode into `context`. A `lazy` module reads function bodies only when they are linked,
 * and borrows `bytes`. Damaged bitcode is FERRY_MALFORMED. */
ferry_status ferry_module_parse(LLVMContextRef context, struct ferry_bytes bytes, const char *name,
                                bool lazy, LLVMModuleRef *out_module);
/* Uses up `from`. */
ferry_status ferry_module_link(LLVMModuleRef into, LLVMModuleRef from);
ferry_status ferry_module_verify(LLVMModuleRef module);

/* Initialises the target on first use. One that this LLVM lacks is FERRY_UNSUPPORTED. */
ferry_status ferry_machine_create(const char *triple, const char *cpu, const char *features,
                                  LLVMCodeGenOptLevel level, LLVMTargetMachineRef *out_machine);

/* Runs a pipeline in opt's -passes syntax, with unrolling and both vectorisers allowed. `machine`
 * may be null. */
ferry_status ferry_module_run(LLVMModuleRef module, LLVMTargetMachineRef machine,
                              const char *pipeline);
/* Runs function passes, whose names must be right, on one function. */
void ferry_function_run(LLVMValueRef function, LLVMTargetMachineRef machine, const char *passes);

/* These append to `out`. */
void ferry_module_write(LLVMModuleRef module, struct ferry_buffer *out);
ferry_status ferry_module_emit(LLVMModuleRef module, LLVMTargetMachineRef machine,
                               LLVMCodeGenFileType type, struct ferry_buffer *out);
