/* A place is a site together with the calls that led to it: a whole call stack in one small number.
 * Places outlive the module that they are in. */
#pragma once

#include "abi/checked.h"
#include "runtime/types.h"
#include "support/alloc.h"

#include <stdbool.h>

enum { PLACE_BITS = 18, NO_PLACE = 0 };

struct place {
  uint32_t caller, depth, serial;
  uint32_t size, flags; /* as in the site */
  uint64_t meeting, follows;
  const struct ferry_source_frame *frame;
  uint32_t reported; /* a bit for each rule */
  bool raced_first;  /* a write came later that nothing made this read wait for */
  /* The address of the last read here that found undefined bytes. */
  uintptr_t undefined_at;
};

/* Valid until the next place is made. */
struct place *ferry_place(uint32_t place);
uint32_t ferry_place_make(struct ferry_site *site, uint32_t caller);

static inline uint32_t ferry_place_of(struct ferry_site *site, uint32_t caller) {
  return site->place && site->caller == caller ? site->place : ferry_place_make(site, caller);
}

/* Whether a thread at `place` has gone round the barrier or warp operation at `meeting`. */
bool ferry_place_bypasses(uint32_t place, uint32_t meeting);

/* Where something was done: by the host if there is an origin, else by a kernel. */
struct trail {
  const struct ferry_origin *origin;
  uint32_t place;
};

/* A trail that holds a lasting copy of `origin`, which may be null. */
struct trail ferry_trail_of(const struct ferry_origin *origin);

/* The innermost frame comes first. `user` is the index of the first that is in the user's code. */
struct stack {
  struct ferry_source_frame *items;
  size_t count, capacity, user;
};
void ferry_stack_add_trail(struct stack *stack, struct trail trail);
/* Adds a frame for "FILE:LINE[:COLUMN]", or for any other text as the name of a function. */
void ferry_stack_add_location(struct stack *stack, const char *location);

#define FERRY_OPENMP_PREFIX "__omp_offloading_"
/* A symbol as a user would say it. */
const char *ferry_plain_name(const char *symbol);

/* Lasting copies. Both pass null through. */
const char *ferry_keep_text(const char *text);
const struct ferry_source_frame *ferry_keep_frame(const struct ferry_source_frame *frame);
