/* Mends the list items that flang 22 gives to the OpenMP runtime; docs/fortran.md lists the faults.
 * LLVM's IR has lost the subscripts and the types. So the mends edit flang's own IR (HLFIR), which
 * has no interface but its text. */
#pragma once

#include "support/buffer.h"

#include <stdbool.h>

/* `text` is the host's HLFIR in MLIR's generic form. Returns whether it needs a mend. */
bool ferry_flang_mend_maps(const char *text, struct ferry_buffer *out_mended);
