/* What a loop does, and what its end depends on. */
#pragma once

#include "compiler/ir/blocks.h"

struct ferry_loop {
  const struct ferry_blocks *blocks;
  const size_t *members; /* blocks; the last is the header */
  size_t count;
  /* By block. A steady block runs exactly once in each turn that goes round again. */
  const bool *inside, *steady;
};

/* Whether only another thread may be able to end the loop. If so, this gives the bits of
 * enum ferry_wait that describe it. */
bool ferry_loop_may_wait(const struct ferry_loop *loop, unsigned *out_waits);
