/* The unset bytes of those local variables that compiled code cannot follow by itself. */
#pragma once

#include "observers/check/kernel/threads.h"

void ferry_locals_watch(const struct ferry_checked_object *object, void *address);
void ferry_locals_unwatch(uint32_t count);

/* For a write to the thread's stack. */
void ferry_locals_set(struct thread *thread, uintptr_t address, size_t size);
/* The variable that holds the range, if no byte of the range has been set. Else null. */
const struct ferry_checked_object *ferry_locals_find_unset(const struct thread *thread,
                                                           uintptr_t address, size_t size);
