/* nvcc takes `kernel << <grid, block >> >(...)`, which editors' formatters make of a launch. */
#pragma once

#include <stdbool.h>

/* Closes up the chevrons of such launches for clang, and moves nothing else. Returns whether there
 * were any. */
bool ferry_chevrons_join(char *source);
