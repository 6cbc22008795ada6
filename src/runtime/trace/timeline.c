#include "runtime/trace/records.h"
#include "runtime/trace/trace.h"

#include <inttypes.h>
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

static void write_row(const struct trace_row *row, size_t process, size_t thread,
                      struct ferry_buffer *out) {
  ferry_buffer_printf(out,
                      "%s{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%zu,\"args\":{\"name\":",
                      thread > 1 ? ",\n" : "", process);
  ferry_buffer_json(out, row->device);
  ferry_buffer_printf(out,
                      "}},\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%zu,\"tid\":%zu,"
                      "\"args\":{\"name\":\"%s\"}}",
                      process, thread, row_name(row));
}

static void write_record(const struct trace_record *record, size_t process, uint64_t zero_ns,
                         struct ferry_buffer *out) {
  const struct trace_site *site = record->site;
  /* Times are microseconds. They are printed as integers so that no locale changes the point. */
  uint64_t start = record->start_ns - zero_ns, length = record->end_ns - record->start_ns;
  ferry_buffer_printf(out,
                      ",\n{\"ph\":\"X\",\"pid\":%zu,\"tid\":%u,\"ts\":%" PRIu64 ".%03" PRIu64
                      ",\"dur\":%" PRIu64 ".%03" PRIu64 ",\"cat\":\"%s\",\"name\":",
                      process, record->row + 1, start / 1000, start % 1000, length / 1000,
                      length % 1000, trace_kind_name(site->kind));
  ferry_buffer_json(out, site->name);
  ferry_buffer_printf(out, ",\"args\":{");
  if (site->kind == TRACE_KERNEL)
    ferry_buffer_printf(out, "\"grid\":[%u,%u,%u],\"block\":[%u,%u,%u]", record->grid[0],
                        record->grid[1], record->grid[2], record->block[0], record->block[1],
                        record->block[2]);
  else if (record->bytes)
    ferry_buffer_printf(out, "\"bytes\":%" PRIu64 ",\"unchanged\":%s", record->bytes,
                        record->repeated ? "true" : "false");
  if (site->location) {
    ferry_buffer_printf(out, ",\"source\":");
    ferry_buffer_json(out, site->location);
  }
  ferry_buffer_printf(out, "}}");
}

void trace_write_timeline(const struct trace *trace, struct ferry_buffer *out) {
  ferry_buffer_printf(out,
                      "{\"otherData\":{\"ferryTraceVersion\":%d,\"droppedEvents\":%" PRIu64
                      "},\n\"traceEvents\":[\n",
                      TRACE_VERSION, trace->dropped);
  FERRY_AUTO_FREE size_t *processes = ferry_alloc(trace->rows.count, sizeof *processes);
  for (size_t i = 0; i < trace->rows.count; i++) {
    processes[i] = process_of(trace, i);
    write_row(&trace->rows.items[i], processes[i], i + 1, out);
  }
  uint64_t zero_ns = UINT64_MAX;
  for (size_t i = 0; i < trace->records.count; i++)
    zero_ns = FERRY_MIN(zero_ns, trace->records.items[i].start_ns);
  for (size_t i = 0; i < trace->records.count; i++)
    write_record(&trace->records.items[i], processes[trace->records.items[i].row], zero_ns, out);
  ferry_buffer_printf(out, "\n]}\n");
}
