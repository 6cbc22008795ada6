/* Finds how far the host's own buffers reach, in a program that was not rebuilt. */
#pragma once

#include <stddef.h>

struct host_buffer {
  size_t room;      /* from the address on */
  const char *kind; /* as in "a block from malloc" */
};

/* Call it on the thread that passed the address. `room` is less than `size` only if the range
 * certainly runs out of its buffer. */
struct host_buffer ferry_host_buffer(const void *address, size_t size);
