/* What all code that is instrumented for an observer has in common. As with lowered.h, that code
 * lives only in the cache, so this may change. */
#pragma once

#include "abi/lowered.h"

/* A place in the source. `file` is null without debug information. */
struct ferry_source_frame {
  const char *function, *file;
  uint32_t line, column;
  const struct ferry_source_frame *inlined_at;
};
