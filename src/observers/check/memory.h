/* What the host does to memory under the checker. */
#pragma once

#include "runtime/backend.h"

/* Replaces the hooks that allocate, free, pin, copy and fill. */
void ferry_checked_memory(struct ferry_backend *table);
/* Gives back the freed memory that is being held for `device`. */
void ferry_checked_drain(void *device);
