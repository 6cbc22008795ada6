/* Finds calls that fail without the program ever learning of it. */
#pragma once

#include "runtime/types.h"

void ferry_errors_call_failed(const struct ferry_origin *origin, const char *error,
                              bool has_result);
void ferry_errors_read(void);
/* Reports those that are left. The caller holds the checker's lock. */
void ferry_errors_conclude(void);
