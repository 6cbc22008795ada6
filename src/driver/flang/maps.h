/* Mends the list items that flang 22 gives to the OpenMP runtime; docs/fortran.md lists the faults.
 * LLVM's IR has lost the subscripts and the types. So the mends edit flang's own IR (HLFIR), which
 * has no interface but its text. */
#pragma once

#include "support/buffer.h"

/* `text` is the host's HLFIR in MLIR's generic form. If it needs no mend, `out_mended` stays empty. */
ferry_status ferry_flang_mend_maps(const char *text, struct ferry_buffer *out_mended);
