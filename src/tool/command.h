/* The subcommands of `ferry`. */
#pragma once

#include "support/status.h"

struct ferry_command {
  const char *name;
  const char *summary; /* one line, for `ferry --help` */
  /* For `ferry NAME --help` and the man page. It starts with "Usage: ", has sections under
   * unindented headings that end in a colon, and ends with "Examples:". */
  const char *help;
  /* Takes the arguments after the name, and returns the exit status. */
  int (*run)(int argc, char **argv);
};

extern const struct ferry_command ferry_cc_command, ferry_cxx_command, ferry_nvcc_command,
    ferry_hipcc_command, ferry_fortran_command, ferry_run_command, ferry_debug_command,
    ferry_link_command, ferry_inspect_command, ferry_devices_command, ferry_cache_command;

/* The error for an option that is none of `known`, with a suggestion if one is close. */
ferry_status ferry_unknown_option(const struct ferry_command *command, const char *option,
                                  const char *const *known);
