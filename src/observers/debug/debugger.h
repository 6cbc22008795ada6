#pragma once

#include "observers/observer.h"

extern const struct ferry_observer ferry_debug_observer;

/* Its parts, for another observer to use as well. The second is for the thread that ran the launch.
 */
void ferry_debugger_add_code(const void *description, struct ferry_services *services);
void ferry_debugger_end_launch(void);
