/* Finding NVIDIA's tools. */
#pragma once

#include "linker/options.h"

/* Both paths are null if there is no toolkit or $FERRY_PTXAS is "none". */
struct ferry_toolkit {
  char *ptxas, *nvlink;
  bool is_chosen; /* by the user, not found by a search */
};

ferry_status ferry_toolkit_find(const struct ferry_device_options *options,
                                struct ferry_toolkit *out_toolkit);
