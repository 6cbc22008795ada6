/* The lane tier: turns the code of one GPU thread into vector code that runs a whole block.
 *
 * A block is cut into gangs of consecutive threads. A gang runs in lock step, as a few native
 * vectors (its parts), with one thread in each lane. Barriers cut the kernel into regions, and each
 * region is a loop over the gangs. Where barriers cannot be handled so, the kernel runs by warps:
 * each warp is a gang with a fiber of its own, and a barrier is a call to the scheduler. */
#pragma once

#include "compiler/ir/pass.h"

/* These take the lowering's `entry` and `block`. They set `remark`, and replace `entry` by the
 * function that runs a block, or by null if the kernel must stay on fibers. */
extern const struct ferry_pass ferry_lanes_passes[];
