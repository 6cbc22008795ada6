/* The loops of a function. */
#pragma once

#include "compiler/ir/blocks.h"

struct ferry_loop {
  const struct ferry_blocks *blocks;
  const size_t *members; /* blocks; the last is the header */
  size_t count;
  /* By block. A steady block runs exactly once in each turn that goes round again. */
  const bool *inside, *steady;
};

static inline LLVMBasicBlockRef ferry_loop_header(const struct ferry_loop *loop) {
  return loop->blocks->items[loop->members[loop->count - 1]];
}

/* Visits each loop before those inside it. Every cycle passes the header of one, even if it has two
 * ways in. `visit` may add instructions, but no blocks. */
void ferry_loops_visit(LLVMValueRef function, void (*visit)(const struct ferry_loop *, void *data),
                       void *data);
