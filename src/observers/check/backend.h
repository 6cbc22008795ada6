/* The virtual GPU with the checker around it. */
#pragma once

#include "runtime/backend.h"

const struct ferry_backend *ferry_checked_backend(void);
