/* Runs flang for one command of the driver. */
#pragma once

#include "driver/build.h"

/* Compiles as far as `build->stage`. A null `output` leaves its name to flang. */
ferry_status ferry_flang_compile(struct ferry_build *build, const char *source, const char *output);
/* --version and the like. */
ferry_status ferry_flang_query(const struct ferry_build *build);
