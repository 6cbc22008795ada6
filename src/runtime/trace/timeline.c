#include "runtime/trace/records.h"
#include "runtime/trace/trace.h"
#include "support/json.h"

#include <string.h>

/* Stored as otherData.ferryTraceVersion. */
enum { TRACE_VERSION = 1 };

const char *trace_kind_name(enum trace_kind kind) {
  static const char *const names[] = {[TRACE_KERNEL] = "kernel",
                                      [TRACE_PREPARE] = "compile",
                                      [TRACE_TO_DEVICE] = "copy to device",
                                      [TRACE_TO_HOST] = "copy to host",
                                      [TRACE_WITHIN] = "copy within",
                                      [TRACE_FILL] = "fill",
                                      [TRACE_WORK] = "library",
                                      [TRACE_RANGE] = "range",
                                      [TRACE_RPC] = "rpc"};
  return names[kind];
}

/* A device is a process on the timeline, numbered by its first row; a queue is a thread. */
static size_t process_of(const struct trace *trace, size_t row) {
  size_t first = 0;
  while (strcmp(trace->rows.items[first].device, trace->rows.items[row].device) != 0)
    first++;
  return first + 1;
}

static const char *row_name(const struct trace_row *row) {
  if (strcmp(row->device, FERRY_TRACE_PROGRAM) == 0)
    return "thread";
  return row->queue ? "queue" : "RPC";
}

static void write_name(struct ferry_json *json, const char *what, size_t process, size_t thread,
                       const char *name) {
  ferry_json_begin_object(json, NULL);
  ferry_json_text(json, "ph", "M");
  ferry_json_text(json, "name", what);
  ferry_json_integer(json, "pid", process);
  if (thread)
    ferry_json_integer(json, "tid", thread);
  ferry_json_begin_object(json, "args");
  ferry_json_text(json, "name", name);
  ferry_json_end_object(json);
  ferry_json_end_object(json);
}

static void write_details(struct ferry_json *json, const struct trace_record *record) {
  if (record->site->kind == TRACE_KERNEL) {
    ferry_json_begin_array(json, "grid");
    for (int axis = 0; axis < 3; axis++)
      ferry_json_integer(json, NULL, record->grid[axis]);
    ferry_json_end_array(json);
    ferry_json_begin_array(json, "block");
    for (int axis = 0; axis < 3; axis++)
      ferry_json_integer(json, NULL, record->block[axis]);
    ferry_json_end_array(json);
  } else if (record->bytes) {
    ferry_json_integer(json, "bytes", record->bytes);
    ferry_json_boolean(json, "unchanged", record->repeated);
  }
  if (record->site->location)
    ferry_json_text(json, "source", record->site->location);
}

/* Times are in microseconds. */
static void write_record(struct ferry_json *json, const struct trace_record *record, size_t process,
                         uint64_t zero_ns) {
  ferry_json_begin_object(json, NULL);
  ferry_json_text(json, "ph", "X");
  ferry_json_integer(json, "pid", process);
  ferry_json_integer(json, "tid", record->row + 1);
  ferry_json_number(json, "ts", (double)(record->start_ns - zero_ns) / 1000);
  ferry_json_number(json, "dur", (double)(record->end_ns - record->start_ns) / 1000);
  ferry_json_text(json, "cat", trace_kind_name(record->site->kind));
  ferry_json_text(json, "name", record->site->name);
  ferry_json_begin_object(json, "args");
  write_details(json, record);
  ferry_json_end_object(json);
  ferry_json_end_object(json);
}

void trace_write_timeline(const struct trace *trace, struct ferry_buffer *out) {
  struct ferry_json json = {.out = out};
  ferry_json_begin_object(&json, NULL);
  ferry_json_begin_object(&json, "otherData");
  ferry_json_integer(&json, "ferryTraceVersion", TRACE_VERSION);
  ferry_json_integer(&json, "droppedEvents", trace->dropped);
  ferry_json_end_object(&json);
  ferry_json_begin_array(&json, "traceEvents");
  FERRY_AUTO_FREE size_t *processes = ferry_alloc(trace->rows.count, sizeof *processes);
  for (size_t i = 0; i < trace->rows.count; i++) {
    const struct trace_row *row = &trace->rows.items[i];
    processes[i] = process_of(trace, i);
    write_name(&json, "process_name", processes[i], 0, row->device);
    write_name(&json, "thread_name", processes[i], i + 1, row_name(row));
  }
  uint64_t zero_ns = UINT64_MAX;
  for (size_t i = 0; i < trace->records.count; i++)
    zero_ns = FERRY_MIN(zero_ns, trace->records.items[i].start_ns);
  for (size_t i = 0; i < trace->records.count; i++) {
    const struct trace_record *record = &trace->records.items[i];
    write_record(&json, record, processes[record->row], zero_ns);
  }
  ferry_json_end_array(&json);
  ferry_json_end_object(&json);
}
