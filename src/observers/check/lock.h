/* The checker's lock. One operation at a time holds it: a copy, an allocation or a whole launch. A
 * launch lets go only where its threads wait. So the order of events, and with it every report, is
 * the same in each run. The lock is recursive, and fair. */
#pragma once

#include <stdbool.h>

void ferry_checker_lock(void);
void ferry_checker_unlock(void);
/* Whether another host thread is waiting for the lock. */
bool ferry_checker_is_wanted(void);
/* Lets such threads have their turn. Returns whether there were any. */
bool ferry_checker_yield(void);

/* The host threads of a trial (kernel/trial.h) share the lock of their launch. They take this one
 * for the little that they change in common: the places, and the records of regions. */
void ferry_records_lock(void);
void ferry_records_unlock(void);
