#include "runtime/trace/records.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_LINES = 20 };

/* A table of the summary. It lists the sites that have a weight, heaviest first. */
struct section {
  const char *heading;
  uint64_t (*weight)(const struct trace_site *site);
  void (*print)(const struct trace_site *site, FILE *stream);
};

static uint64_t kernel_time(const struct trace_site *site) {
  return site->kind == TRACE_KERNEL ? site->total_ns + site->count : 0;
}

static uint64_t work_time(const struct trace_site *site) {
  return site->kind == TRACE_WORK ? site->total_ns + site->count : 0;
}

static uint64_t range_time(const struct trace_site *site) {
  return site->kind == TRACE_RANGE ? site->total_ns + site->count : 0;
}

static uint64_t prepare_time(const struct trace_site *site) {
  return site->kind == TRACE_PREPARE ? site->total_ns : 0;
}

static uint64_t rpc_time(const struct trace_site *site) {
  return site->kind == TRACE_RPC ? site->total_ns + site->count : 0;
}

static uint64_t moved_bytes(const struct trace_site *site) { return site->bytes; }

static uint64_t repeated_bytes(const struct trace_site *site) { return site->repeated_bytes; }

static void print_time(const struct trace_site *site, FILE *stream) {
  fprintf(stream, "%12.3f ms %8" PRIu64 " x", (double)site->total_ns / 1e6, site->count);
}

static void print_moved(const struct trace_site *site, FILE *stream) {
  print_time(site, stream);
  fprintf(stream, " %11s  %-14s", ferry_size_text(site->bytes).text, trace_kind_name(site->kind));
}

static void print_repeated(const struct trace_site *site, FILE *stream) {
  fprintf(stream, "%15s %8" PRIu64 " of %" PRIu64 "  %-14s",
          ferry_size_text(site->repeated_bytes).text, site->repeats, site->count,
          trace_kind_name(site->kind));
}

static int compare_weight(const void *left, const void *right, void *context) {
  const struct section *section = context;
  uint64_t a = section->weight(*(struct trace_site *const *)left);
  uint64_t b = section->weight(*(struct trace_site *const *)right);
  return (a < b) - (a > b);
}

static void print_section(struct section section, struct trace_site **sites, size_t count,
                          FILE *stream) {
  qsort_r(sites, count, sizeof *sites, compare_weight, &section);
  while (count && !section.weight(sites[count - 1]))
    count--;
  if (count)
    fprintf(stream, "%s\n", section.heading);
  for (size_t i = 0; i < FERRY_MIN(count, MAX_LINES); i++) {
    section.print(sites[i], stream);
    fprintf(stream, "  %s%s%s\n", sites[i]->name, sites[i]->location ? " at " : "",
            sites[i]->location ?: "");
  }
  if (count > MAX_LINES)
    fprintf(stream, "  and %zu more\n", count - MAX_LINES);
}

void trace_print_summary(const struct trace *trace, FILE *stream) {
  static const struct section sections[] = {
      {"Kernels:", kernel_time, print_time},
      {"Calls of libraries:", work_time, print_time},
      {"Transfers:", moved_bytes, print_moved},
      {"Transfers of unchanged data (keeping it on the device would spare them):", repeated_bytes,
       print_repeated},
      {"The program's own ranges:", range_time, print_time},
      {"Calls to the host:", rpc_time, print_time},
      {"Compiling or loading on first use:", prepare_time, print_time},
  };
  size_t count = trace->sites.count;
  FERRY_AUTO_FREE struct trace_site **sites = ferry_alloc(count, sizeof *sites);
  memcpy(sites, trace->sites.items, count * sizeof *sites);
  uint64_t kernel_ns = 0, bytes[TRACE_RPC + 1] = {0};
  for (size_t i = 0; i < count; i++) {
    kernel_ns += sites[i]->kind == TRACE_KERNEL ? sites[i]->total_ns : 0;
    bytes[sites[i]->kind] += sites[i]->bytes;
  }
  fprintf(stream, "ferry: trace: %.3f ms in kernels, %s to the device, %s to the host\n",
          (double)kernel_ns / 1e6, ferry_size_text(bytes[TRACE_TO_DEVICE]).text,
          ferry_size_text(bytes[TRACE_TO_HOST]).text);
  for (size_t i = 0; i < FERRY_COUNT(sections); i++)
    print_section(sections[i], sites, count, stream);
  if (trace->dropped)
    fprintf(stream, "The timeline is full: its last %" PRIu64 " events are only in these totals.\n",
            trace->dropped);
}
