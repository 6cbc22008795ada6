/* Turning what a user names into something to start, for `ferry run` and `ferry debug`. */
#pragma once

#include "support/buffer.h"
#include "support/options.h"
#include "tool/command.h"

struct ferry_runnable {
  bool built;               /* from source, just now */
  char *executable;         /* a path, to free; null for a bare image */
  struct ferry_bytes image; /* mapped for the rest of the process */
};

/* Parses the options before the program, and gives its place in `argv`. Those for the compiler,
 * such as -O2 and -DNAME, go to `out_build_flags`. As with LLVM's tools, one dash is as good as
 * two. */
ferry_status ferry_find_program(const struct ferry_command *command,
                                const struct ferry_option *options, int argc, char **argv,
                                struct ferry_strings *out_build_flags, int *out_at);

/* Builds `program` with `flags` if it is a source file, an object or unlinked bitcode. Returns an
 * exit status, having printed any error. */
int ferry_prepare(const char *program, const struct ferry_strings *flags,
                  struct ferry_runnable *out_runnable);
