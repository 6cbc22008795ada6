/* What a trace has gathered. */
#pragma once

#include "runtime/types.h"
#include "support/alloc.h"
#include "support/buffer.h"

#include <stdio.h>

enum trace_kind {
  TRACE_KERNEL,
  TRACE_PREPARE,
  TRACE_TO_DEVICE,
  TRACE_TO_HOST,
  TRACE_WITHIN,
  TRACE_FILL,
  TRACE_WORK,
  TRACE_RANGE,
  TRACE_RPC,
};

/* One operation at one place in the source, with the totals of all its runs. */
struct trace_site {
  enum trace_kind kind;
  char *name; /* of the kernel or call, or the action and variable */
  char *location;
  const void *caller;
  uint64_t count, total_ns, bytes;
  uint64_t repeats, repeated_bytes; /* transfers of data that had not changed since the last */
};

struct trace_row {
  char *device;
  const void *queue;
};

struct trace_record {
  const struct trace_site *site;
  uint64_t start_ns, end_ns, bytes;
  uint32_t row;
  uint32_t grid[3];
  uint16_t block[3];
  bool repeated;
};

struct trace {
  FERRY_LIST(struct trace_site *) sites;
  FERRY_LIST(struct trace_row) rows;
  FERRY_LIST(struct trace_record) records;
  uint64_t dropped; /* counted in the totals, but not on the timeline */
};

const char *trace_kind_name(enum trace_kind kind);
/* Appends the trace in Chrome's JSON format, which Perfetto reads. */
void trace_write_timeline(const struct trace *trace, struct ferry_buffer *out);
void trace_print_summary(const struct trace *trace, FILE *stream);
