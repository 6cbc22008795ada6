#pragma once

#include "observers/check/kernel/threads.h"

/* For an atomic or volatile read. */
void ferry_deadlock_note_read(struct thread *thread, const struct open_atomic *read);

/* For a thread that gives way. Ends the launch if no thread of it can ever go on. The thread's
 * stack holds all of its state from `state_from` up. */
void ferry_deadlock_watch(struct thread *thread, const char *state_from);

/* For a launch that has failed: reports it if a block's threads all wait for each other. */
void ferry_deadlock_examine(struct runner *runner);

/* Whether the launch that is running, if any, seems to be waiting for something outside itself. */
extern _Atomic bool ferry_launch_is_stalled;
