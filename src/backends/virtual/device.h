/* An open virtual device, and the hooks that have files of their own. */
#pragma once

#include "runtime/backend.h"

#include <stdatomic.h>

struct ferry_virtual_device {
  struct ferry_backend_host host;
  _Atomic size_t allocated;
  _Atomic size_t stack_bytes; /* that the program has asked for, for each thread; else 0 */
};

size_t ferry_virtual_memory_size(void);
ferry_status ferry_virtual_allocate(void *device, enum ferry_memory_kind kind, size_t size,
                                    const struct ferry_origin *origin, void **out_address);
ferry_status ferry_virtual_release(void *device, enum ferry_memory_kind kind, void *address,
                                   size_t size, const struct ferry_origin *origin);
ferry_status ferry_virtual_free_bytes(void *device, size_t *out_bytes);
ferry_status ferry_virtual_copy(void *device, void *stream, const struct ferry_copy *copy);
ferry_status ferry_virtual_fill(void *device, void *stream, const struct ferry_fill *fill);

ferry_status ferry_virtual_set_stack_size(void *device, size_t bytes);
ferry_status ferry_virtual_launch(void *device, void *stream, void *kernel,
                                  const struct ferry_launch *launch);
