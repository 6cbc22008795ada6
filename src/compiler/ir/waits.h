/* What a loop does, and what its end depends on. */
#pragma once

#include "compiler/ir/loops.h"

/* Whether only another thread may be able to end the loop. If so, this gives the bits of
 * enum ferry_wait that describe it. */
bool ferry_loop_may_wait(const struct ferry_loop *loop, unsigned *out_waits);
/* Whether the loop surely does nothing but wait for memory to change. */
bool ferry_loop_is_idle(const struct ferry_loop *loop);
