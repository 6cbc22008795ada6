/* The marks and ranges that a program puts in the trace through nvtx3/nvToolsExt.h. */
#include "runtime/trace/trace.h"
#include "support/alloc.h"
#include "support/clock.h"
#include "support/table.h"

#include <pthread.h>
#include <wchar.h>

/* Stored programs pass these numbers. */
enum action { MARK, PUSH, POP, START, END };
enum { NOT_TRACKED = -2, NO_RANGE = -1 };

struct range {
  char *name;
  uint64_t start_ns, domain;
  const void *row;
  struct range *outer; /* for one that was pushed */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ferry_table started; /* by id */
static uint64_t last_id;
static _Thread_local struct range *innermost;

static struct range *begin(char *name, uint64_t domain) {
  struct range *range = ferry_alloc(1, sizeof *range);
  *range = (struct range){
      .name = name, .start_ns = ferry_clock_ns(), .domain = domain, .row = &innermost};
  return range;
}

static void end(struct range *range) {
  struct ferry_span span = {.device = FERRY_TRACE_PROGRAM,
                            .queue = range->row,
                            .start_ns = range->start_ns,
                            .end_ns = ferry_clock_ns()};
  ferry_trace_range(&span, range->name);
  free(range->name);
  free(range);
}

static int depth_in(uint64_t domain) {
  int depth = 0;
  for (const struct range *range = innermost; range; range = range->outer)
    depth += range->domain == domain;
  return depth;
}

static int push(struct range *range) {
  int depth = depth_in(range->domain);
  range->outer = innermost;
  innermost = range;
  return depth;
}

static int pop(uint64_t domain) {
  struct range **link = &innermost;
  while (*link && (*link)->domain != domain)
    link = &(*link)->outer;
  struct range *range = *link;
  if (!range)
    return NO_RANGE;
  *link = range->outer;
  end(range);
  return depth_in(domain);
}

static uint64_t start(struct range *range) {
  pthread_mutex_lock(&lock);
  uint64_t id = ++last_id;
  ferry_table_put(&started, &id, sizeof id, range);
  pthread_mutex_unlock(&lock);
  return id;
}

static void stop(uint64_t id) {
  pthread_mutex_lock(&lock);
  struct range *range = ferry_table_get(&started, &id, sizeof id);
  ferry_table_remove(&started, &id, sizeof id);
  pthread_mutex_unlock(&lock);
  if (range)
    end(range);
}

/* The program's locale may have no encoding for wide text, so only its ASCII is kept. */
static char *name_of(const char *text, const wchar_t *wide_text) {
  if (!wide_text)
    return ferry_strdup(text ?: "a range");
  char *name = ferry_alloc(wcslen(wide_text) + 1, 1);
  for (size_t i = 0; wide_text[i]; i++)
    name[i] = (uint32_t)wide_text[i] < 128 ? (char)wide_text[i] : '?';
  return name;
}

int64_t ferry_host_annotate(int action, uint64_t key, const char *text, const wchar_t *wide_text);
int64_t ferry_host_annotate(int action, uint64_t key, const char *text, const wchar_t *wide_text) {
  if (!ferry_trace_on())
    return action == START ? 0 : NOT_TRACKED;
  switch (action) {
  case MARK:
    end(begin(name_of(text, wide_text), key));
    return 0;
  case PUSH:
    return push(begin(name_of(text, wide_text), key));
  case POP:
    return pop(key);
  case START:
    return (int64_t)start(begin(name_of(text, wide_text), key));
  default:
    stop(key);
    return 0;
  }
}
