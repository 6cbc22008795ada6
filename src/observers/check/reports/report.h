/* Reports: their parts, and how they reach stderr, the SARIF file and the exit status. */
#pragma once

#include "observers/check/reports/stacks.h"
#include "support/buffer.h"

enum rule {
  RULE_OUT_OF_BOUNDS,
  RULE_USE_AFTER_FREE,
  RULE_DOUBLE_FREE,
  RULE_INVALID_FREE,
  RULE_MISALIGNED,
  RULE_NULL_POINTER,
  RULE_HOST_POINTER,
  RULE_DEVICE_POINTER,
  RULE_FOREIGN_LOCAL,
  RULE_UNINITIALISED,
  RULE_RACE,
  RULE_DIVERGENT_BARRIER,
  RULE_WARP_MASK,
  RULE_DEADLOCK,
  RULE_LEAK,
  RULE_STALE_COPY,
  RULE_COPY_DIRECTION,
  RULE_UNREAD_ERROR,
  RULE_ASYNC_COPY,
  RULE_MBARRIER,
  RULE_LONG_WAIT,
  RULE_COUNT
};

struct rule_info {
  const char *id, *description;
};

static inline bool ferry_is_warning(enum rule rule) {
  return rule == RULE_LEAK || rule == RULE_LONG_WAIT;
}
static inline const char *ferry_level_of(enum rule rule) {
  return ferry_is_warning(rule) ? "warning" : "error";
}

extern const struct rule_info ferry_rules[RULE_COUNT];

struct note {
  char *text;
  struct stack stack;
};

/* The first note is about the faulty operation. */
struct report {
  enum rule rule;
  char *title, *hint;
  struct trail launch; /* has no origin unless the report is about a kernel */
  FERRY_LIST(struct note) notes;
};

/* Whether nothing of this rule has been reported at the source location of `trail` yet. From now on
 * something has. Without a line, `subject` tells the locations in one function apart. */
bool ferry_report_claim(enum rule rule, struct trail trail, const char *subject);

struct report *ferry_report_open(enum rule rule, const char *title, ...) FERRY_PRINTF(2, 3);
/* The result is valid until the next note. */
struct note *ferry_report_note(struct report *report, struct trail trail, const char *text, ...)
    FERRY_PRINTF(3, 4);
void ferry_report_hint(struct report *report, const char *hint, ...) FERRY_PRINTF(2, 3);
/* Both take the report over. The first gives false if the user has suppressed it. */
bool ferry_report_publish(struct report *report);
void ferry_report_discard(struct report *report);

ferry_status ferry_reports_begin(void);
size_t ferry_reports_errors(void);
/* Prints the summary, and returns whether there was an error, or a file unwritten. */
bool ferry_reports_end(void);

/* The frame that a note is about, or null. */
const struct ferry_source_frame *ferry_note_frame(const struct note *note);

/* suppress.c: reads the file of suppressions, and applies them. */
ferry_status ferry_suppressions_read(const char *path);
bool ferry_is_suppressed(const struct report *report);

/* sarif.c */
void ferry_sarif_write(struct report *const *reports, size_t count, struct ferry_buffer *out);
