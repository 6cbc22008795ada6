/* Mends the list items that flang 22 gives to the OpenMP runtime, and its loops; docs/fortran.md
 * lists the faults. LLVM's IR has lost the subscripts and the types. So the mends edit flang's own
 * IR (HLFIR), which has no interface but its text. */
#pragma once

#include "support/buffer.h"

#include <stdbool.h>

/* `text` is HLFIR in MLIR's generic form. If it needs no mend, `out_mended` stays empty. */
ferry_status ferry_flang_mend_host(const char *text, struct ferry_buffer *out_mended,
                                   bool *out_needs_device_mend);
void ferry_flang_mend_device(const char *text, struct ferry_buffer *out_mended);
