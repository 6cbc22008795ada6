#include "observers/check/places.h"

#include "support/symbols.h"
#include "support/table.h"
#include "support/text.h"

#include <stdio.h>
#include <string.h>

enum { DEPTH_LIMIT = 64 };

static FERRY_LIST(struct place) places;
static struct ferry_table places_by_call, texts, origins, frames, sources_of_calls, plain_names;
static uint32_t site_count;

static const void *keep(struct ferry_table *table, const void *data, size_t size) {
  void *kept = ferry_table_get(table, data, size);
  if (!kept)
    ferry_table_put(table, data, size, kept = memcpy(ferry_alloc(1, size), data, size));
  return kept;
}

const char *ferry_keep_text(const char *text) {
  return text ? keep(&texts, text, strlen(text) + 1) : NULL;
}

const struct ferry_source_frame *ferry_keep_frame(const struct ferry_source_frame *frame) {
  if (!frame)
    return NULL;
  struct ferry_source_frame copy = {ferry_keep_text(frame->function), ferry_keep_text(frame->file),
                                    frame->line, frame->column,
                                    ferry_keep_frame(frame->inlined_at)};
  return keep(&frames, &copy, sizeof copy);
}

struct place *ferry_place(uint32_t place) {
  if (!places.count)
    FERRY_PUSH(&places, (struct place){0});
  return &places.items[place];
}

/* Recursion goes back to the place that it first passed, so the number of places stays small. Past
 * the limits, a site counts as its caller. */
static uint32_t add_place(const struct ferry_site *site, uint32_t caller) {
  for (uint32_t place = caller; place; place = ferry_place(place)->caller)
    if (ferry_place(place)->serial == site->serial)
      return place;
  uint32_t depth = ferry_place(caller)->depth + 1;
  if (depth > DEPTH_LIMIT || places.count >> PLACE_BITS)
    return caller;
  FERRY_PUSH(&places, (struct place){.caller = caller,
                                     .depth = depth,
                                     .serial = site->serial,
                                     .size = site->size,
                                     .flags = site->flags,
                                     .meeting = site->meeting,
                                     .follows = site->follows,
                                     .frame = ferry_keep_frame(site->frame)});
  return places.count - 1;
}

uint32_t ferry_place_make(struct ferry_site *site, uint32_t caller) {
  if (!site->serial)
    site->serial = ++site_count;
  uint32_t call[] = {caller, site->serial};
  uintptr_t place = (uintptr_t)ferry_table_get(&places_by_call, call, sizeof call);
  if (!place)
    ferry_table_put(&places_by_call, call, sizeof call, (void *)(place = add_place(site, caller)));
  site->caller = caller;
  return site->place = place;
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

struct trail ferry_trail_of(const struct ferry_origin *origin) {
  struct ferry_origin copy;
  memset(&copy, 0, sizeof copy); /* the padding is part of the key */
  if (origin) {
    copy.action = ferry_keep_text(origin->action);
    copy.variable = ferry_keep_text(origin->variable);
    copy.location = ferry_keep_text(origin->location);
    copy.caller = origin->caller;
  }
  return (struct trail){.origin = keep(&origins, &copy, sizeof copy)};
}

static bool is_system_header(const char *file) {
  return file && (strstr(file, "/lib/ferry/") || strstr(file, "/lib/clang/") ||
                  strstr(file, "/include/c++/") || ferry_after_prefix(file, "/usr/include/"));
}

/* Clang names a target region PREFIX DEVICE_FILE_FUNCTION_lLINE, and its parts with more after
 * that. */
static char *describe_symbol(const char *symbol) {
  const char *rest = ferry_after_prefix(symbol, FERRY_OPENMP_PREFIX), *line = NULL;
  int skipped = 0;
  if (rest)
    sscanf(rest, "%*x_%*x_%n", &skipped);
  for (const char *at = skipped ? rest + skipped : ""; (at = strstr(at, "_l")); at++)
    line = at[2] >= '0' && at[2] <= '9' ? at : line;
  if (!rest || !line)
    return ferry_demangle(symbol);
  FERRY_AUTO_FREE char *function = ferry_strndup(rest + skipped, line - rest - skipped);
  FERRY_AUTO_FREE char *plain = ferry_demangle(function);
  return ferry_format("target region of %s on line %lu", plain, strtoul(line + 2, NULL, 10));
}

const char *ferry_plain_name(const char *symbol) {
  char *name = ferry_table_get(&plain_names, symbol, strlen(symbol));
  if (!name)
    ferry_table_put(&plain_names, symbol, strlen(symbol), name = describe_symbol(symbol));
  return name;
}

static void add_frame(struct stack *stack, struct ferry_source_frame frame, bool library) {
  const char *symbol = frame.function;
  if (symbol && strcmp(symbol, "_start") == 0 && stack->count)
    return;
  frame.function = symbol ? ferry_plain_name(symbol) : NULL;
  /* One frame is enough for the functions that a target region is cut into. */
  if (symbol && ferry_after_prefix(symbol, FERRY_OPENMP_PREFIX)) {
    FERRY_AUTO_FREE char *brief = ferry_strdup(frame.function);
    char *line = strstr(brief, " on line ");
    if (line && frame.file)
      *line = '\0';
    frame.function = ferry_keep_text(brief);
    for (size_t i = 0; i < stack->count; i++)
      if (stack->items[i].function && strcmp(stack->items[i].function, frame.function) == 0)
        return;
  } else if (library && stack->user < stack->count && ferry_after_prefix(symbol, "__")) {
    return;
  }
  if (stack->user == stack->count && (library || is_system_header(frame.file)))
    stack->user++;
  FERRY_PUSH(stack, frame);
}

/* Takes ":NUMBER" off the end of `text`. */
static uint32_t take_number(char *text) {
  char *colon = strrchr(text, ':');
  if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
    return 0;
  *colon = '\0';
  return strtoul(colon + 1, NULL, 10);
}

void ferry_stack_add_location(struct stack *stack, const char *location) {
  FERRY_AUTO_FREE char *file = ferry_strdup(location);
  uint32_t last = take_number(file), before = take_number(file);
  struct ferry_source_frame frame = {.line = before ? before : last, .column = before ? last : 0};
  if (frame.line)
    frame.file = ferry_keep_text(file);
  else
    frame.function = ferry_keep_text(location);
  add_frame(stack, frame, false);
}

static const char *source_of_call(const void *caller) {
  char *source = ferry_table_get(&sources_of_calls, &caller, sizeof caller);
  if (!source)
    ferry_table_put(&sources_of_calls, &caller, sizeof caller,
                    source = ferry_source_of_call(caller));
  return source;
}

void ferry_stack_add_trail(struct stack *stack, struct trail trail) {
  if (trail.origin && trail.origin->location)
    ferry_stack_add_location(stack, trail.origin->location);
  else if (trail.origin && trail.origin->caller)
    ferry_stack_add_location(stack, source_of_call(trail.origin->caller));
  for (uint32_t at = trail.place; at; at = ferry_place(at)->caller) {
    const struct place *place = ferry_place(at);
    for (const struct ferry_source_frame *frame = place->frame; frame; frame = frame->inlined_at)
      add_frame(stack, *frame, place->flags & FERRY_SITE_LIBRARY && !frame->file);
  }
}
