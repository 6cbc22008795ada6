/* What the profile counts, for each kernel and each line of its source. */
#pragma once

#include "abi/profiled.h"
#include "observers/observer.h"
#include "support/alloc.h"
#include "support/table.h"

/* A request is one instruction of one warp. Each count with "least" in its name is what the one
 * before it would be if the data were laid out in the best way. */
#define PROFILE_COUNTS(X)                                                                          \
  X(GLOBAL_REQUESTS, global_requests)                                                              \
  X(SECTORS, sectors)                                                                              \
  X(LEAST_SECTORS, least_sectors)                                                                  \
  X(GLOBAL_BYTES, global_bytes)                                                                    \
  X(SHARED_REQUESTS, shared_requests)                                                              \
  X(BANK_PASSES, bank_passes)                                                                      \
  X(LEAST_BANK_PASSES, least_bank_passes)                                                          \
  X(SHARED_BYTES, shared_bytes)                                                                    \
  X(ATOMIC_REQUESTS, atomic_requests)                                                              \
  X(ATOMIC_TURNS, atomic_turns)                                                                    \
  X(WARP_INSTRUCTIONS, warp_instructions)                                                          \
  X(LANE_INSTRUCTIONS, lane_instructions)                                                          \
  X(INTEGER_OPERATIONS, integer_operations)                                                        \
  X(FLOAT_OPERATIONS, float_operations)                                                            \
  X(DOUBLE_OPERATIONS, double_operations)

enum count {
#define X(constant, name) constant,
  PROFILE_COUNTS(X)
#undef X
      COUNT_KINDS
};

struct counts {
  uint64_t of[COUNT_KINDS];
};

struct line_profile {
  const char *file; /* null without debug information */
  uint32_t line;
  struct counts counts;
};

/* What the native image says, for the shape of the launch that had most threads. */
struct occupancy {
  const struct ferry_native_kernel *native; /* null without such an image */
  uint32_t blocks, warps, most_warps;       /* on one compute unit; 0 where unknown */
};

struct kernel_profile {
  const char *symbol, *name;
  uint32_t warp_size, sector_size;
  bool is_amd;
  _Atomic size_t arguments_size;
  uint64_t launches, threads, most_threads;
  uint32_t block_threads, dynamic_shared_bytes; /* of the launch that had most threads */
  struct ferry_table by_site;                   /* a struct counts for each site's number */

  /* Worked out at the end. */
  FERRY_LIST(struct line_profile) lines; /* sorted */
  struct counts total;
  struct occupancy occupancy;
};

typedef FERRY_LIST(struct kernel_profile *) kernel_list;

static inline void ferry_counts_add(struct counts *to, const struct counts *more) {
  for (size_t i = 0; i < COUNT_KINDS; i++)
    to->of[i] += more->of[i];
}

/* profile.c. Both are thread-safe. For a stretch, the counts are of its passes, as if it were one
 * instruction. */
struct kernel_profile *ferry_profile_of(const struct ferry_profiled_kernel *kernel);
void ferry_profile_add(struct kernel_profile *profile, const uint32_t *sites, size_t count,
                       const struct counts *by_number);

/* warps.c */
void ferry_profile_fill_hooks(struct ferry_profile_hooks *hooks,
                              const struct ferry_services *services);
/* Counts what the calling thread's unfinished blocks have done. */
void ferry_profile_end_blocks(void);

/* occupancy.c. `native` may be null. */
struct occupancy ferry_profile_occupancy(const struct kernel_profile *kernel,
                                         const struct ferry_native_kernel *native);

/* model.c: adds one request to `counts`. */
struct request {
  enum ferry_event_kind kind;
  uint32_t size;
  uint64_t lanes, shared_lanes;
  const uintptr_t *addresses; /* by lane; for FERRY_EVENT_ROUNDS, the counts */
};
void ferry_model_request(const struct kernel_profile *kernel, struct request request,
                         struct counts *counts);
