/* `ferry cc --check`: lets the checker see the host's own loads and stores (src/api/check). */
#pragma once

#include "driver/build.h"

void ferry_build_add_host_check(struct ferry_build *build);
