/* A program learns of a failure from the call's result, or by asking for its thread's last error.
 * Only its machine code shows whether it uses the result. That is read at exit, and only for calls
 * that have failed. */
#include "observers/check/host/errors.h"

#include "observers/check/host/results.h"
#include "observers/check/reports/findings.h"

#include <pthread.h>

enum { FAILURE_LIMIT = 64 }; /* that are not yet read, each from another call site */

struct failure {
  pthread_t thread;
  struct trail trail;
  const char *error;
  bool has_result;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FERRY_LIST(struct failure) failures;

void ferry_errors_call_failed(const struct ferry_origin *origin, const char *error,
                              bool has_result) {
  struct failure failure = {pthread_self(), ferry_trail_here(origin), error, has_result};
  pthread_mutex_lock(&lock);
  bool known = failures.count == FAILURE_LIMIT;
  for (size_t i = 0; i < failures.count; i++)
    known |= failures.items[i].trail.callers == failure.trail.callers;
  if (!known)
    FERRY_PUSH(&failures, failure);
  pthread_mutex_unlock(&lock);
}

void ferry_errors_read(void) {
  pthread_mutex_lock(&lock);
  size_t kept = 0;
  for (size_t i = 0; i < failures.count; i++)
    if (!pthread_equal(failures.items[i].thread, pthread_self()))
      failures.items[kept++] = failures.items[i];
  failures.count = kept;
  pthread_mutex_unlock(&lock);
}

static bool is_dropped(const struct failure *failure) {
  if (!failure->has_result)
    return true;
  const struct callers *callers = failure->trail.callers;
  size_t at = 0;
  while (at < callers->count && callers->items[at] != failure->trail.origin->caller)
    at++;
  enum ferry_fate fate = FERRY_RETURNED;
  for (; at < callers->count && fate == FERRY_RETURNED; at++)
    fate = ferry_is_in_runtime_library(callers->items[at]) ? FERRY_USED
                                                           : ferry_result_fate(callers->items[at]);
  return fate == FERRY_DROPPED;
}

/* One failure tends to bring on others, so only the first is reported. */
void ferry_errors_conclude(void) {
  pthread_mutex_lock(&lock);
  for (size_t i = 0; i < failures.count; i++)
    if (is_dropped(&failures.items[i]) &&
        ferry_found_unread_error(failures.items[i].trail, failures.items[i].error,
                                 failures.items[i].has_result))
      break;
  pthread_mutex_unlock(&lock);
}
