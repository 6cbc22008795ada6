/* What a kernel sends to the host to add work of its own. Stored programs depend on it. */
#pragma once

#include "../../vector_types.h"

/* The host function that takes a request, and the variable that code which sends one keeps. */
#define __FERRY_CHILD_FUNCTION "ferry.add_child"
#define __FERRY_CHILD_MARKER __ferry_adds_children

enum __ferry_child_action { __FERRY_CHILD_LAUNCH, __FERRY_CHILD_COPY, __FERRY_CHILD_SET };

/* Parts follow it, each an unaligned `unsigned` size and that many bytes. For a launch they are the
 * kernel's name with its NUL, and then each argument. For a copy or a set they are the arguments of
 * memcpy or memset. */
struct __ferry_child {
  unsigned action, is_tail;
  dim3 grid, block;
  unsigned shared_bytes;
  unsigned sender; /* the size of its dynamic shared memory */
};
