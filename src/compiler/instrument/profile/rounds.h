/* Finds the blocks that a thread runs in every round of their loop, until it leaves. The warp runs
 * such a block as often as its busiest lane does. So each thread needs only to count, and to tell
 * the profile once, after the loop. */
#pragma once

#include "compiler/instrument/loops.h"

/* Sets a flag for each such block. Free the result. */
bool *ferry_rounds_find(const struct ferry_loops *loops);
