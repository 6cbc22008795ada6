#include "observers/check/places.h"

#include "observers/check/lock.h"
#include "support/table.h"

#include <execinfo.h>
#include <string.h>

enum { DEPTH_LIMIT = 64 };

/* The array never moves, so reading a place needs no lock. */
static struct place *places;
static uint32_t place_count = NO_PLACE + 1, site_count;
static struct ferry_table places_by_call;

void ferry_places_begin(void) { places = ferry_alloc(1 << PLACE_BITS, sizeof *places); }

struct place *ferry_place(uint32_t place) { return &places[place]; }

/* Recursion goes back to the place that it first passed, so the number of places stays small. Past
 * the limits, a site counts as its caller. */
static uint32_t add_place(const struct ferry_site *site, uint32_t caller) {
  for (uint32_t place = caller; place; place = places[place].caller)
    if (places[place].serial == site->serial)
      return place;
  uint32_t depth = places[caller].depth + 1;
  if (depth > DEPTH_LIMIT || place_count >> PLACE_BITS)
    return caller;
  places[place_count] = (struct place){.caller = caller,
                                       .depth = depth,
                                       .serial = site->serial,
                                       .size = site->size,
                                       .flags = site->flags,
                                       .meeting = site->meeting,
                                       .follows = site->follows,
                                       .frame = ferry_keep_frame(site->frame)};
  return place_count++;
}

uint32_t ferry_place_make(struct ferry_site *site, uint32_t caller) {
  ferry_records_lock();
  if (!site->serial)
    site->serial = ++site_count;
  uint32_t call[] = {caller, site->serial};
  uintptr_t place = (uintptr_t)ferry_table_get(&places_by_call, call, sizeof call);
  if (!place) {
    place = add_place(site, caller);
    ferry_table_put(&places_by_call, call, sizeof call, (void *)place);
  }
  ferry_records_unlock();
  return place;
}

bool ferry_place_bypasses(uint32_t place, uint32_t meeting) {
  const struct place *a = ferry_place(place), *b = ferry_place(meeting);
  /* Finds the function in which the two stacks part. */
  while (a->caller != b->caller) {
    if (a->depth > b->depth)
      a = ferry_place(a->caller);
    else
      b = ferry_place(b->caller);
  }
  return a->follows & b->meeting;
}

const struct callers *ferry_callers_here(void) {
  struct callers callers = {0};
  callers.count = backtrace(callers.items, CALLER_LIMIT);
  return ferry_keep_bytes(&callers, sizeof callers);
}

struct trail ferry_trail_of(const struct ferry_origin *origin, const struct callers *callers) {
  struct ferry_origin copy;
  memset(&copy, 0, sizeof copy); /* the padding is part of the key */
  if (origin) {
    copy.action = ferry_keep_text(origin->action);
    copy.variable = ferry_keep_text(origin->variable);
    copy.location = ferry_keep_text(origin->location);
    copy.caller = origin->caller;
  }
  return (struct trail){.origin = ferry_keep_bytes(&copy, sizeof copy), .callers = callers};
}
