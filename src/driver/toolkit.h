/* ferry's own CUDA toolkit, and keeping a vendor's out of the way. */
#pragma once

#include "support/text.h"

/* Under ferry's root; include/cuda/CMakeLists.txt fills it. */
#define FERRY_TOOLKIT "lib/ferry/cuda"

/* The hexadecimal digits that tell one CUDA or HIP file from the others in a program. */
enum { FERRY_UNIT_ID_LENGTH = 16 };

/* Adds `flags` but for those that search a vendor's CUDA or HIP headers, which Makefiles name out
 * of habit and which would hide ferry's. */
void ferry_toolkit_add_flags(const struct ferry_strings *flags, struct ferry_strings *command);

/* Each object of nvcc -rdc asks for a symbol that says its device code is linked
 * (ferry/language.h). Adds `before`, that symbol and `after` as one word for each such object in
 * `files`. */
void ferry_toolkit_add_linked_symbols(const struct ferry_strings *files, const char *before,
                                      const char *after, struct ferry_strings *command);
/* Adds the flags with which a link defines those symbols. */
void ferry_toolkit_define_linked_symbols(const struct ferry_strings *files,
                                         struct ferry_strings *command);
