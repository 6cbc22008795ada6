/* The file that an observer writes when the program ends. */
#pragma once

#include "support/buffer.h"

/* The path that an environment variable names, to free, or null. The process ends at once if the
 * file cannot be written, and not after a long run. */
char *ferry_output_path(const char *variable);
/* For the end of the process. A failure makes its exit status 1. */
void ferry_output_write(const char *path, const struct ferry_buffer *contents);
