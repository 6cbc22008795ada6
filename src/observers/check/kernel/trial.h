/* Runs a launch on all cores, with the reports that one core would give.
 *
 * Most launches have nothing to report, and their blocks do not depend on each other. So a launch
 * first gets a trial, in which each core checks its own blocks, and the bytes that they used are
 * then compared. A trial reports nothing. It is abandoned at the first thing that would be
 * reported, or whose outcome could depend on the order of the blocks. Memory is then put back as it
 * was, and the launch gets an exact run, on one core. */
#pragma once

#include "observers/check/kernel/threads.h"

/* The caller holds the checker's lock. */
ferry_status ferry_check_launch(struct launch *launch);

/* For the running thread, in a trial. It does not return. */
void ferry_trial_abandon(void);
/* Before the first write to a chunk. */
void ferry_trial_save(struct runner *runner, struct chunk_name chunk);
/* Notes how some blocks that have ended have used a chunk. */
void ferry_trial_mark(struct runner *runner, struct chunk_name chunk, const struct usage *usages,
                      size_t count);
