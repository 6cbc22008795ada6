/* Mends two faults of flang 22's array sections, in its own IR (HLFIR). LLVM's IR has lost the
 * subscripts, and HLFIR has no interface but its text.
 *
 * - A single subscript, as in a(:, j, k), gets an extent of 1, and the section's address comes from
 *   the extents. So unless the array's shape is constant, the wrong elements are mapped.
 * - `target update` copies a section with gaps, such as a(1, :), as if it had none. */
#pragma once

#include "support/buffer.h"

#include <stdbool.h>

/* Returns whether `text` needs a mend. */
bool ferry_flang_mend_sections(const char *text, struct ferry_buffer *out_mended);
