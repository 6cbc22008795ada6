#include "api/openmp/report.h"

#include "runtime/trace/trace.h"
#include "support/alloc.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Atomic uint32_t ferry_omp_log_topics;

/* Clang's texts are ";A;B;LINE;COLUMN;;". A may be a file, and B a file or a function. */
struct fields {
  int first_size, second_size;
  const char *first, *second;
  unsigned long line, column;
};

static struct fields split(const char *text) {
  struct fields fields = {0};
  const char *second = text && text[0] == ';' ? strchr(text + 1, ';') : NULL;
  const char *third = second ? strchr(second + 1, ';') : NULL;
  if (!third)
    return fields;
  char *end;
  fields.line = strtoul(third + 1, &end, 10);
  fields.column = *end ? strtoul(end + 1, NULL, 10) : 0;
  fields.first = text + 1;
  fields.first_size = (int)(second - fields.first);
  fields.second = second + 1;
  fields.second_size = (int)(third - fields.second);
  return fields;
}

struct ferry_omp_text ferry_omp_location_text(ferry_omp_location at) {
  struct ferry_omp_text out;
  out.text[0] = 0;
  struct fields fields = split(at ? at->text : NULL);
  if (fields.line)
    snprintf(out.text, sizeof out.text, "%.*s:%lu:%lu", fields.first_size, fields.first,
             fields.line, fields.column);
  return out;
}

struct ferry_omp_text ferry_omp_variable_text(const char *name) {
  struct ferry_omp_text out;
  out.text[0] = 0;
  struct fields fields = split(name);
  /* Clang puts the variable before its file, and flang after it. */
  bool is_from_flang = fields.line && memchr(fields.first, '.', fields.first_size) &&
                       !memchr(fields.second, '.', fields.second_size);
  if (is_from_flang)
    snprintf(out.text, sizeof out.text, "%.*s", fields.second_size, fields.second);
  else if (fields.line)
    snprintf(out.text, sizeof out.text, "%.*s", fields.first_size, fields.first);
  else if (name && name[0] != ';') /* a global's own name */
    snprintf(out.text, sizeof out.text, "%s", name);
  return out;
}

struct ferry_omp_text ferry_omp_describe(const char *name, uintptr_t begin, size_t size) {
  struct ferry_omp_text out, variable = ferry_omp_variable_text(name);
  if (variable.text[0])
    snprintf(out.text, sizeof out.text, "'%.200s' (%zu bytes at %p)", variable.text, size,
             (void *)begin);
  else
    snprintf(out.text, sizeof out.text, "%zu bytes at %p", size, (void *)begin);
  return out;
}

void ferry_omp_print(int device, ferry_omp_location at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  FERRY_AUTO_FREE char *message = ferry_vformat(format, arguments);
  va_end(arguments);
  struct ferry_omp_text location = ferry_omp_location_text(at);
  fprintf(stderr, "ferry: device %d: %s%s%s\n", device, location.text, location.text[0] ? ": " : "",
          message);
}

void ferry_omp_require(ferry_status status, ferry_omp_location at) {
  if (!status)
    return;
  /* The first failure is the one that counts. */
  static pthread_mutex_t ending = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&ending);
  bool asserted = ferry_status_code(status) == FERRY_ASSERTED;
  struct ferry_omp_text location = ferry_omp_location_text(at);
  fflush(stdout);
  ferry_status_report(location.text[0] ? ferry_status_note(status, "%s", location.text) : status);
  ferry_trace_finish();
  fflush(NULL);
  if (asserted)
    abort();
  /* exit would run libomp's destructor, which waits for the thread that runs a nowait region. */
  _exit(1);
}
