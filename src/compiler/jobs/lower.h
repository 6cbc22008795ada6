/* The last steps of a lowering, which make a shared object for the virtual GPU. */
#pragma once

#include "compiler/simt/lowering.h"

/* binaries.c */
ferry_status ferry_binary_list_symbols(struct ferry_lowering *lowering);
ferry_status ferry_binary_describe_module(struct ferry_lowering *lowering);
ferry_status ferry_binary_describe_lanes(struct ferry_lowering *lowering);

/* emit.c: compiles the module, and links it into a shared object at `path`. */
ferry_status ferry_lower_emit(struct ferry_lowering *lowering, const char *path);
