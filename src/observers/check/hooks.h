#pragma once

#include "abi/checked.h"

/* Each fills its part of the table. */
void ferry_hooks_for_accesses(struct ferry_check_hooks *hooks);
void ferry_hooks_for_heap(struct ferry_check_hooks *hooks);
void ferry_hooks_for_meetings(struct ferry_check_hooks *hooks, struct ferry_services *services);
