/* What the profile and coverage expect of the code that is instrumented for them. */
#pragma once

#include "abi/observed.h"

/* --- The profile. */

/* A stretch is code that a thread runs from start to end. */
enum ferry_event_kind {
  FERRY_EVENT_STRETCH,
  FERRY_EVENT_LOAD,
  FERRY_EVENT_STORE,
  FERRY_EVENT_ATOMIC,
  FERRY_EVENT_ROUNDS, /* a stretch that runs in every round of its loop */
};

/* What one thread does on one line of a stretch. A fused multiply-add is two operations. */
struct ferry_line_work {
  const struct ferry_source_frame *frame;
  uint32_t instructions, integer_operations, float_operations, double_operations;
};

struct ferry_event_site {
  const struct ferry_source_frame *frame; /* of an access */
  const struct ferry_line_work *lines;    /* of a stretch */
  uint32_t kind, size;                    /* in bytes, or in lines */
  uint32_t number;                        /* starts as zero, and is the profile's */
};

struct ferry_profiled_kernel {
  const char *symbol;
  uint32_t warp_size, is_amd;
};

/* The start of the profile's record of a thread.
 *
 * The threads of a warp run one after another here, but on a GPU they take each step together. A
 * context tells which of their events make one step. It is a hash of the calls that are open and of
 * the turns that the enclosing loops have made. */
struct ferry_profiled_thread {
  uint64_t context; /* for the next function that is called */
};

struct ferry_profile_hooks {
  /* `kernel` is null except at the start of the thread. */
  struct ferry_profiled_thread *(*find)(const struct ferry_thread_state *state,
                                        const struct ferry_profiled_kernel *kernel,
                                        const void *arguments);
  void (*finish)(struct ferry_profiled_thread *thread);
  void (*stretch)(struct ferry_profiled_thread *thread, const struct ferry_event_site *site,
                  uint64_t context);
  /* After a loop. `context` is that of the code around it, and `count` may be 0. */
  void (*rounds)(struct ferry_profiled_thread *thread, const struct ferry_event_site *site,
                 uint64_t context, uint64_t count);
  void (*access)(struct ferry_profiled_thread *thread, const struct ferry_event_site *site,
                 uint64_t context, const void *address);
  /* For a copy or a fill, which is made in pieces of the site's size. */
  void (*range)(struct ferry_profiled_thread *thread, const struct ferry_event_site *site,
                uint64_t context, const void *address, uint64_t size);
};

struct ferry_profiled_code {
  struct ferry_profile_hooks *hooks; /* for the profile to fill */
  struct ferry_event_site *const *sites;
  uint64_t site_count;
};

/* --- Coverage. The code counts by itself. */

enum ferry_probe_kind {
  FERRY_PROBE_FUNCTION,
  FERRY_PROBE_LINE,
  FERRY_PROBE_TRUE,
  FERRY_PROBE_FALSE
};

/* The probes that follow one of FERRY_PROBE_FUNCTION are in that function. */
struct ferry_probe {
  const struct ferry_source_frame *frame;
  const uint64_t *count;
  uint64_t kind;
};

struct ferry_covered_code {
  const struct ferry_probe *probes;
  uint64_t probe_count;
};
