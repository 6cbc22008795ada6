/* The loops of a function, and how they nest. */
#pragma once

#include "compiler/ir/blocks.h"

/* A loop has the number of its header's block. The entry block heads no loop, so its number stands
 * for the function itself. */
enum { FERRY_NO_LOOP = 0 };

struct ferry_loops {
  struct ferry_blocks blocks;
  size_t *innermost; /* for each block */
  size_t *outer;     /* for each loop */
};

struct ferry_loops ferry_loops_find(LLVMValueRef function);
void ferry_loops_free(struct ferry_loops *loops);
bool ferry_loops_contain(const struct ferry_loops *loops, size_t loop, size_t block);
/* Whether the terminator can leave the innermost loop that it is in. */
bool ferry_loops_has_exit(const struct ferry_loops *loops, LLVMValueRef terminator);
