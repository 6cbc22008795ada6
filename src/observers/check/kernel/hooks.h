#pragma once

#include "observers/check/kernel/threads.h"

/* Each fills its part of the table. */
void ferry_hooks_for_accesses(struct ferry_check_hooks *hooks);
void ferry_hooks_for_atomics(struct ferry_check_hooks *hooks);
void ferry_hooks_for_variables(struct ferry_check_hooks *hooks);
void ferry_hooks_for_heap(struct ferry_check_hooks *hooks);
void ferry_hooks_for_meetings(struct ferry_check_hooks *hooks, struct ferry_services *services);

/* accesses.c: the taint of what a site reads there, and the hook for using one. */
ferry_taint ferry_taint_of_read(struct ferry_site *site, struct shadow *shadow, size_t offset);
void ferry_taint_use(struct ferry_site *site, ferry_taint taint);
