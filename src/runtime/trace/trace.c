#include "runtime/trace/trace.h"

#include "runtime/trace/records.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/symbols.h"
#include "support/table.h"
#include "support/text.h"
#include "support/thread.h"

#include <string.h>
#include <unistd.h>

enum { MAX_RECORDS = 1 << 20, IDLE_PREPARE_NS = 50 * 1000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *path; /* null when there is no trace */
static pid_t owner;
static bool finished;
static struct trace trace;
static struct ferry_table sites;
static struct ferry_table contents; /* from a host range to a hash of what last crossed there */

/* The path is fixed now, in case the program changes its folder. */
__attribute__((constructor)) static void start(void) {
  const char *name = ferry_env("FERRY_TRACE");
  if (!name)
    return;
  owner = getpid();
  path = ferry_path_expand(name);
  at_quick_exit(ferry_trace_finish);
}

bool ferry_trace_on(void) { return path; }

static struct trace_site *find_site(enum trace_kind kind, const char *name,
                                    const struct ferry_origin *origin) {
  const char *location = origin ? origin->location : NULL;
  const void *caller = origin && !location ? origin->caller : NULL;
  FERRY_AUTO_FREE char *key = ferry_format("%d %p %s\n%s", kind, caller, name, location ?: "");
  struct trace_site *site = ferry_table_get(&sites, key, strlen(key));
  if (!site) {
    site = ferry_alloc(1, sizeof *site);
    *site = (struct trace_site){.kind = kind,
                                .name = ferry_strdup(name),
                                .location = location ? ferry_strdup(location) : NULL,
                                .caller = caller};
    ferry_table_put(&sites, key, strlen(key), site);
    FERRY_PUSH(&trace.sites, site);
  }
  return site;
}

static uint32_t find_row(const struct ferry_span *span) {
  for (size_t i = trace.rows.count; i--;)
    if (trace.rows.items[i].queue == span->queue &&
        strcmp(trace.rows.items[i].device, span->device) == 0)
      return i;
  FERRY_PUSH(&trace.rows, (struct trace_row){ferry_strdup(span->device), span->queue});
  return trace.rows.count - 1;
}

static void add(const struct ferry_span *span, enum trace_kind kind, const char *name,
                const struct ferry_origin *origin, struct trace_record record) {
  pthread_mutex_lock(&lock);
  struct trace_site *site = find_site(kind, name, origin);
  record.site = site;
  record.row = find_row(span);
  record.start_ns = span->start_ns;
  record.end_ns = FERRY_MAX(span->start_ns, span->end_ns);
  site->count++;
  site->total_ns += record.end_ns - record.start_ns;
  site->bytes += record.bytes;
  site->repeats += record.repeated;
  site->repeated_bytes += record.repeated ? record.bytes : 0;
  if (trace.records.count < MAX_RECORDS)
    FERRY_PUSH(&trace.records, record);
  else
    trace.dropped++;
  pthread_mutex_unlock(&lock);
}

static void add_transfer(const struct ferry_span *span, enum trace_kind kind,
                         const struct ferry_origin *origin, struct trace_record record) {
  if (!origin)
    return;
  const char *action = origin->action, *variable = origin->variable;
  FERRY_AUTO_FREE char *name =
      ferry_format("%s%s%s", action ?: trace_kind_name(kind), variable ? " " : "", variable ?: "");
  add(span, kind, name, origin, record);
}

void ferry_trace_launch(const struct ferry_span *span, const char *kernel,
                        const struct ferry_launch *launch) {
  struct trace_record record = {0};
  for (int axis = 0; axis < 3; axis++) {
    record.grid[axis] = launch->grid[axis];
    record.block[axis] = launch->block[axis];
  }
  add(span, TRACE_KERNEL, kernel, launch->origin, record);
}

void ferry_trace_prepare(const struct ferry_span *span, const char *kernel) {
  /* After the first launch there is nothing to do, and nothing to show. */
  if (span->end_ns - span->start_ns > IDLE_PREPARE_NS)
    add(span, TRACE_PREPARE, kernel, NULL, (struct trace_record){0});
}

/* Whether these host bytes are what last went to or came from this device. */
static bool crossed_unchanged(const char *device, const void *host, size_t size) {
  uintptr_t key[] = {(uintptr_t)host, size, ferry_hash_of(device, strlen(device))};
  void *hash = (void *)(ferry_hash_of(host, size) | 1);
  pthread_mutex_lock(&lock);
  bool unchanged = ferry_table_get(&contents, key, sizeof key) == hash;
  if (contents.count == MAX_RECORDS)
    ferry_table_free(&contents);
  ferry_table_put(&contents, key, sizeof key, hash);
  pthread_mutex_unlock(&lock);
  return unchanged;
}

void ferry_trace_copy(const struct ferry_span *span, const struct ferry_copy *copy,
                      const struct ferry_box *box) {
  struct trace_record record = {.bytes = copy->size * box->rows * box->slices};
  enum trace_kind kind = TRACE_WITHIN;
  if (copy->to_device != copy->from_device)
    kind = copy->to_device ? TRACE_TO_DEVICE : TRACE_TO_HOST;
  if (kind != TRACE_WITHIN && record.bytes == copy->size)
    record.repeated =
        crossed_unchanged(span->device, copy->to_device ? copy->from : copy->to, copy->size);
  add_transfer(span, kind, copy->origin, record);
}

void ferry_trace_fill(const struct ferry_span *span, const struct ferry_fill *fill,
                      const struct ferry_box *box) {
  struct trace_record record = {.bytes = fill->size * box->rows * box->slices};
  add_transfer(span, TRACE_FILL, fill->origin, record);
}

void ferry_trace_work(const struct ferry_span *span, const struct ferry_work *work) {
  add_transfer(span, TRACE_WORK, work->origin, (struct trace_record){0});
}

void ferry_trace_range(const struct ferry_span *span, const char *name) {
  add(span, TRACE_RANGE, name, NULL, (struct trace_record){0});
}

void ferry_trace_rpc(const char *call, uint64_t start_ns, uint64_t end_ns) {
  struct ferry_span span = {.device = "host", .start_ns = start_ns, .end_ns = end_ns};
  add(&span, TRACE_RPC, call, NULL, (struct trace_record){0});
}

/* One line can have many return addresses, as in an unrolled loop. Their totals move to one site.
 */
static void move_to_line(struct trace_site *site) {
  site->location = ferry_source_of_call(site->caller);
  struct trace_site *line =
      find_site(site->kind, site->name, &(struct ferry_origin){.location = site->location});
  line->count += site->count;
  line->total_ns += site->total_ns;
  line->bytes += site->bytes;
  line->repeats += site->repeats;
  line->repeated_bytes += site->repeated_bytes;
  *site = (struct trace_site){.kind = site->kind, .name = site->name, .location = site->location};
}

static void name_sites(void) {
  for (size_t i = 0; i < trace.sites.count; i++) {
    struct trace_site *site = trace.sites.items[i];
    if (site->caller)
      move_to_line(site);
    if (site->kind == TRACE_KERNEL || site->kind == TRACE_PREPARE) {
      FERRY_AUTO_FREE char *symbol = site->name;
      site->name = ferry_demangle(symbol);
    }
  }
}

__attribute__((destructor)) void ferry_trace_finish(void) {
  if (!path || getpid() != owner)
    return;
  pthread_mutex_lock(&lock);
  /* A process that used no device, such as `ferry run` itself, leaves the file alone. */
  if (!finished && trace.sites.count) {
    finished = true;
    name_sites();
    struct ferry_buffer json = {0};
    trace_write_timeline(&trace, &json);
    trace_print_summary(&trace, stderr);
    if (!ferry_status_report(ferry_file_write(path, json.data, json.size, 0666)))
      fprintf(stderr, "ferry: wrote %s; open it in Perfetto or chrome://tracing\n", path);
    ferry_buffer_free(&json);
  }
  pthread_mutex_unlock(&lock);
}
