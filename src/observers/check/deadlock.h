#pragma once

#include "observers/check/threads.h"

/* For a thread that waits on memory. Ends the launch if no thread of it can ever go on. The
 * thread's stack holds all of its state from `state_from` up. */
void ferry_deadlock_watch(struct thread *thread, const char *state_from);

/* For a launch that has failed: reports it if a block's threads all wait for each other. */
void ferry_deadlock_examine(struct launch *launch);
