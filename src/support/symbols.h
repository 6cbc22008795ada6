/* Names and source lines for messages. Results are the caller's to free. */
#pragma once

#include "support/text.h"

#include <stdint.h>

#define FERRY_OPENMP_PREFIX "__omp_offloading_"
#define FERRY_REGION_NAME "target region of "

/* The file of this process that holds `code`, and its address in that file; or null. */
char *ferry_file_of_code(const void *code, uintptr_t *out_address);

/* Appends the lines that an LLVM tool prints, if it works. */
void ferry_ask_llvm_tool(const char *tool, const struct ferry_strings *arguments,
                         struct ferry_strings *out_lines);

/* "file.cu:12" for a return address in this process, or "program+0x1234" with no line table. This
 * runs llvm-symbolizer, and is slow. */
char *ferry_source_of_call(const void *return_address);

/* A C++ symbol as the source spells it; any other name unchanged. */
char *ferry_demangle(const char *symbol);
/* The same, but a target region becomes "target region of FUNCTION on line N". */
char *ferry_source_name(const char *symbol);
