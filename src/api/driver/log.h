/* The options of a load or a link. Only those about logs matter here; the rest are hints. */
#pragma once

#include "api/driver/call.h"

/* Places in the program's array of values, or null. */
struct driver_log {
  char *errors;
  size_t room;
  void **used_bytes;
};

/* Notes where errors go, and empties the logs. */
cudaError_t driver_log_open(unsigned count, const CUjit_option *options, void **values,
                            struct driver_log *out_log);
/* Writes a failure to the log, or without one to stderr, and gives its error code. */
cudaError_t driver_log_failure(const struct driver_log *log, ferry_status status);
