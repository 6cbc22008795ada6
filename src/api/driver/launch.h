#pragma once

#include "api/driver/call.h"

/* The driver API takes a kernel's arguments one by one, or through `extra` as one block. This gives
 * them one by one, in an array to free. */
cudaError_t driver_arguments(const void *function, void **arguments, void **extra,
                             void ***out_each);
