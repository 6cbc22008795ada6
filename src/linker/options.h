/* The command line of clang-linker-wrapper 22, and ferry's additions to it. */
#pragma once

#include "image/arch.h"
#include "support/text.h"

/* What --device-compiler and --device-linker say for one vendor. */
struct ferry_device_options {
  char level; /* of optimisation */
  bool debug, remarks;
  unsigned ptx_version;
  const char *cuda_path, *ptxas_path;
  struct ferry_strings llvm, ptxas, linker; /* arguments for each */
  struct ferry_strings inputs;              /* paths, and -lNAME */
  struct ferry_strings library_paths, undefined;
};

/* Which host linker. gold counts as GNU ld. */
enum ferry_flavour { FERRY_GNU_LD, FERRY_LLD, FERRY_MOLD };

enum ferry_link_output {
  FERRY_OUTPUT_HOST,         /* whatever the host linker makes */
  FERRY_OUTPUT_BUNDLE,       /* --image */
  FERRY_OUTPUT_REGISTRATION, /* --registration-only */
};

/* Starts zeroed. Its strings point into `words`. */
struct ferry_link_options {
  struct ferry_strings words;
  struct ferry_strings host; /* the host linker's arguments, but for -o */
  struct ferry_strings wanted_archs, override_images;
  struct ferry_device_options vendors[FERRY_AMD + 1];
  enum ferry_link_output output_kind;
  enum ferry_flavour flavour;
  const char *output, *linker, *host_triple, *sysroot, *time_trace;
  uint64_t jobs, compression_level, trace_granularity;
  bool whole_program, open_world, relocatable, compress, static_libferry, virtual_only;
  bool dry_run, verbose, save_temps, print_wrapped_module, print_clang_flags;
};

/* Reads $FERRY_LINK_OPTIONS, and then the arguments. */
ferry_status ferry_link_options_parse(int argc, char **argv, struct ferry_link_options *options);
