/* Gathers the counts that device code has kept, and writes them in lcov's format. */
#include "observers/coverage/coverage.h"

#include "abi/profiled.h"
#include "observers/output.h"
#include "observers/source.h"
#include "support/alloc.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* A probe that has outlived its code. One line may have been compiled many times: in templates,
 * where it was inlined, and for several devices. */
struct row {
  const char *file, *function; /* only a function's own row has that */
  uint32_t kind, line, column;
  size_t body;                                 /* numbers the compiled functions */
  const struct ferry_source_frame *inlined_at; /* with `body`, tells the copies of a line apart */
  uint64_t count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FERRY_LIST(const struct ferry_covered_code *) loaded;
static FERRY_LIST(struct row) rows;
static char *path;
static pid_t covered_process;

static void add_row(const struct ferry_probe *probe, const struct ferry_source_frame *frame,
                    size_t body) {
  if (!frame->file || !frame->line || ferry_is_system_header(frame->file))
    return;
  bool is_function = probe->kind == FERRY_PROBE_FUNCTION, is_line = probe->kind == FERRY_PROBE_LINE;
  FERRY_PUSH(&rows, (struct row){.file = frame->file,
                                 .function = is_function && frame->function ? frame->function : "",
                                 .kind = probe->kind,
                                 .line = frame->line,
                                 .column = is_line ? 0 : frame->column,
                                 .body = body,
                                 .inlined_at = frame->inlined_at,
                                 .count = *probe->count});
}

static void gather(const struct ferry_covered_code *code) {
  static size_t body;
  for (size_t i = 0; i < code->probe_count; i++) {
    const struct ferry_probe *probe = &code->probes[i];
    body += probe->kind == FERRY_PROBE_FUNCTION;
    const struct ferry_source_frame *frame = ferry_keep_frame(probe->frame);
    add_row(probe, frame, body);
    /* The line of an inlined call may have no code of its own. */
    while (probe->kind == FERRY_PROBE_LINE && (frame = frame->inlined_at))
      add_row(probe, frame, body);
  }
}

static void add_code(const void *description, struct ferry_services *services) {
  (void)services;
  pthread_mutex_lock(&lock);
  FERRY_PUSH(&loaded, description);
  pthread_mutex_unlock(&lock);
}

static void remove_code(const void *description) {
  pthread_mutex_lock(&lock);
  gather(description);
  for (size_t i = loaded.count; i--;)
    if (loaded.items[i] == description)
      loaded.items[i] = loaded.items[--loaded.count];
  pthread_mutex_unlock(&lock);
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static bool is_branch(const struct row *row) { return row->kind >= FERRY_PROBE_TRUE; }

/* Rows that are equal in this become one record. The two ways of a branch come together. */
static int compare_records(const struct row *a, const struct row *b) {
  return strcmp(a->file, b->file)
             ?: COMPARE(FERRY_MIN(a->kind, FERRY_PROBE_TRUE), FERRY_MIN(b->kind, FERRY_PROBE_TRUE))
             ?: COMPARE(a->line, b->line)
             ?: COMPARE(a->column, b->column)
             ?: COMPARE(a->kind, b->kind)
             ?: strcmp(a->function, b->function);
}

static int compare_rows(const void *left, const void *right) {
  const struct row *a = left, *b = right;
  return compare_records(a, b) ?: COMPARE(a->body, b->body) ?: COMPARE((uintptr_t)a->inlined_at, (uintptr_t)b->inlined_at);
}

/* One copy of a line has run as often as its busiest stretch. Copies add up. */
static void merge_rows(void) {
  if (rows.count)
    qsort(rows.items, rows.count, sizeof *rows.items, compare_rows);
  size_t kept = 0;
  for (size_t i = 0; i < rows.count;) {
    struct row copy = rows.items[i++];
    for (; i < rows.count && copy.kind == FERRY_PROBE_LINE &&
           compare_rows(&copy, &rows.items[i]) == 0;
         i++)
      copy.count = FERRY_MAX(copy.count, rows.items[i].count);
    if (kept && compare_records(&rows.items[kept - 1], &copy) == 0)
      rows.items[kept - 1].count += copy.count;
    else
      rows.items[kept++] = copy;
  }
  rows.count = kept;
}

struct total {
  size_t found, hit;
};

static void write_row(struct ferry_buffer *out, const struct row *row) {
  if (row->kind == FERRY_PROBE_FUNCTION) {
    ferry_buffer_printf(out, "FN:%u,%s\nFNDA:%" PRIu64 ",%s\n", row->line, row->function,
                        row->count, row->function);
  } else if (row->kind == FERRY_PROBE_LINE) {
    ferry_buffer_printf(out, "DA:%u,%" PRIu64 "\n", row->line, row->count);
  } else {
    /* lcov wants a dash for a branch that was never reached. */
    const struct row *first = row->kind == FERRY_PROBE_TRUE ? row : row - 1;
    ferry_buffer_printf(out, "BRDA:%u,%u,%d,", row->line, row->column,
                        row->kind == FERRY_PROBE_FALSE);
    if (first[0].count || first[1].count)
      ferry_buffer_printf(out, "%" PRIu64 "\n", row->count);
    else
      ferry_buffer_printf(out, "-\n");
  }
}

/* Gives the end of the file's rows. */
static size_t write_file(struct ferry_buffer *out, size_t start, struct total *all_lines) {
  struct total totals[FERRY_PROBE_TRUE + 1] = {0};
  const char *file = rows.items[start].file;
  ferry_buffer_printf(out, "TN:\nSF:%s\n", file);
  size_t end = start;
  for (; end < rows.count && rows.items[end].file == file; end++) {
    const struct row *row = &rows.items[end];
    write_row(out, row);
    struct total *total = &totals[is_branch(row) ? FERRY_PROBE_TRUE : row->kind];
    total->found++;
    total->hit += row->count != 0;
  }
  static const char *const prefixes[] = {
      [FERRY_PROBE_FUNCTION] = "FN", [FERRY_PROBE_LINE] = "L", [FERRY_PROBE_TRUE] = "BR"};
  for (size_t i = 0; i < FERRY_COUNT(totals); i++)
    ferry_buffer_printf(out, "%sF:%zu\n%sH:%zu\n", prefixes[i], totals[i].found, prefixes[i],
                        totals[i].hit);
  ferry_buffer_printf(out, "end_of_record\n");
  all_lines->found += totals[FERRY_PROBE_LINE].found;
  all_lines->hit += totals[FERRY_PROBE_LINE].hit;
  return end;
}

/* This runs after the library's other destructors, and so after those of device code. */
__attribute__((destructor(101))) static void conclude(void) {
  if (covered_process != getpid())
    return;
  pthread_mutex_lock(&lock);
  while (loaded.count)
    gather(loaded.items[--loaded.count]);
  merge_rows();
  struct ferry_buffer out = {0};
  struct total lines = {0};
  for (size_t at = 0; at < rows.count;)
    at = write_file(&out, at, &lines);
  pthread_mutex_unlock(&lock);
  ferry_output_write(path, &out);
  ferry_buffer_free(&out);
  if (!lines.found)
    ferry_warn("%s has no lines: no device code with source lines was loaded; build with -g",
               ferry_short_path(path));
}

static ferry_status start(void) {
  path = ferry_output_path("FERRY_COVERAGE");
  covered_process = getpid();
  at_quick_exit(conclude); /* for device code that calls exit */
  return NULL;
}

/* Cores would only fight over the counters. */
static ferry_status launch(const struct ferry_observed_launch *observed) {
  return observed->run(observed, FERRY_ON_ONE_THREAD);
}

const struct ferry_observer ferry_coverage_observer = {.name = "coverage",
                                                       .needs_all_kernels = true,
                                                       .start = start,
                                                       .add_code = add_code,
                                                       .remove_code = remove_code,
                                                       .launch = launch};
