/* Names and source lines for messages. Results are the caller's to free. */
#pragma once

/* "file.cu:12" for a return address in this process, or "program+0x1234" with no line table. This
 * runs llvm-symbolizer, and is slow. */
char *ferry_source_of_call(const void *return_address);

/* A C++ symbol as the source spells it; any other name unchanged. */
char *ferry_demangle(const char *symbol);
