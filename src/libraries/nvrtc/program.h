#pragma once

#include "request/jit.h"

#include <nvrtc.h>

struct _nvrtcProgram {
  char *name, *source;
  struct ferry_strings header_names, headers;
  struct ferry_strings expressions, lowered_names;

  bool is_compiled, wants_cubin;
  struct ferry_jit jit; /* holds the compiled file */
  struct ferry_buffer log, ptx, cubin;
};

/* Fills `jit`, `ptx` and the lowered names, and writes what the compiler says to `log`. */
nvrtcResult ferry_nvrtc_compile(nvrtcProgram program, int count, const char *const *options);
