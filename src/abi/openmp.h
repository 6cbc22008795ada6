/* What an OpenMP image and the host runtime expect of each other. The environments have the layout
 * of LLVM 22, so the host runtime also serves images with LLVM's device runtime in them. */
#pragma once

#include <stdint.h>

/* A source location. `text` is ";file;function;line;column;;". */
struct ferry_omp_ident {
  int32_t reserved, flags, reserved_2, text_size;
  const char *text;
};

enum ferry_omp_mode {
  FERRY_OMP_GENERIC = 1, /* one thread runs the region, and hands parallel regions to workers */
  FERRY_OMP_SPMD = 2,    /* every thread runs the region; with both bits, openmp-opt made it so */
};

/* The constant KERNEL_kernel_environment, which clang writes and openmp-opt updates. An ompx_bare
 * kernel has none. Bounds that are not positive are unknown. */
#define FERRY_OMP_ENVIRONMENT_SUFFIX "_kernel_environment"
struct ferry_omp_kernel_environment {
  uint8_t generic_state_machine, may_nest, mode;
  int32_t min_threads, max_threads, min_teams, max_teams;
  int32_t reduction_size, reduction_records;
  const struct ferry_omp_ident *ident;
  void *dynamic_environment;
};

/* The constant KERNEL_traits, which ferry's device link adds. A kernel without one has LLVM's
 * device runtime. */
#define FERRY_OMP_TRAITS_SUFFIX "_traits"
struct ferry_omp_traits {
  /* The most threads that a team may have, not counting a main thread's warp; never 0. */
  uint32_t team_threads;
  /* Whether an iteration seems to hold a loop of its own. The constant may end before this. */
  uint32_t has_long_iterations;
};

/* What a kernel's first argument points to, if the kernel has a reduction across teams. The
 * counters are 0 between launches. `records` has room for every team. */
struct ferry_omp_launch_environment {
  uint32_t finished_teams, unused_counter;
  void *records;
};

/* In `target update`, each list item becomes a run of items. The first has the address of
 * its first element, and for a size this mark plus the number of items that follow. Each of those
 * is a dimension, with its stride in bytes for an address and its count for a size. The last stands
 * for one element, and has the list item's name. */
#define FERRY_OMP_SECTION_MARK INT64_MIN

/* Bits of a list item's map type. The first holds the index of its struct's item, plus one. */
#define FERRY_OMP_MEMBER_OF_SHIFT 48
/* Neither compiler always gives a struct a range that holds its members. So ferry marks those that
 * do lie in it. Clang's range grows to hold them, and flang's is theirs alone. */
#define FERRY_OMP_WIDENS_STRUCT (1ull << 43)
#define FERRY_OMP_BOUNDS_STRUCT 0x80ull

/* The host and device addresses of a `declare target indirect` function, or a virtual table's slot.
 */
struct ferry_omp_indirect {
  const void *host;
  void *device;
};

/* The host fills this global, where an image has it, before any of the image's code runs. */
#define FERRY_OMP_DEVICE_SYMBOL "__omp_rtl_device_environment"
struct ferry_omp_device_environment {
  uint32_t debug_kind, device_count, device_number, dynamic_shared_bytes;
  uint64_t clock_hertz;
  const struct ferry_omp_indirect *indirect; /* sorted by host address */
  uint64_t indirect_count;
  uint64_t resident_warps;
  /* LLVM's ends here. */
  uint32_t teams, team_threads; /* OMP_NUM_TEAMS and OMP_TEAMS_THREAD_LIMIT, or 0 */
};

/* A host function that the device's Fortran calls before it prints a line. */
#define FERRY_OMP_FLUSH_FORTRAN "ferry.flush_fortran"

/* In the name of a static `declare target` variable, this comes before the suffix for its file. */
#define FERRY_OMP_STATIC_MARK "__static_"
/* A flag of such a variable's entry, or a hidden one's. The device may lack it, or have it at
 * another size, as under an #if. The two are then different variables. */
enum { FERRY_OMP_ENTRY_OPTIONAL = 1 << 12 };

/* An option for LLVM, which would move any number of a team's variables to shared memory. A kernel
 * may declare 48 KiB there, and the device runtime takes 10. The rest stays on the heap. With
 * one dash, clang's tools would take the option for -o. */
#define FERRY_OMP_SHARED_LIMIT "--openmp-opt-shared-limit=36864"
