/* Mends flang 22's sections that have a single subscript, such as map(a(:, j, k)).
 *
 * Flang gives such a dimension an extent of 1, and then finds the section's address from the
 * extents. So unless the array's shape is constant, it maps and copies the wrong elements. LLVM's
 * IR has lost the subscripts, and flang's own IR has no interface but its text. */
#pragma once

#include "support/buffer.h"

#include <stdbool.h>

/* `text` is HLFIR. Returns whether `out_mended` differs from it. */
bool ferry_flang_mend_sections(const char *text, struct ferry_buffer *out_mended);
