#include "observers/check/checker.h"
#include "observers/coverage/coverage.h"
#include "observers/debug/debugger.h"
#include "observers/profile/profile.h"
#include "support/text.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static const struct ferry_observer *chosen;

static void choose(void) {
  bool checks = ferry_env_flag("FERRY_CHECK"), debugs = ferry_env_flag("FERRY_VIRTUAL_DEBUG");
  bool profiles = ferry_env_flag("FERRY_PROFILE"), covers = ferry_env("FERRY_COVERAGE");
  /* A program that ignores the errors of its calls would seem to have been observed. */
  if ((checks || debugs) + profiles + covers > 1) {
    ferry_status_report(ferry_fail(FERRY_INVALID,
                                   "a run can be checked or debugged, or profiled, or measured for "
                                   "coverage, but only one of these; "
                                   "see FERRY_CHECK, FERRY_PROFILE and FERRY_COVERAGE"));
    _exit(EXIT_FAILURE);
  }
  if (checks)
    chosen = debugs ? &ferry_debugged_check_observer : &ferry_check_observer;
  else if (debugs)
    chosen = &ferry_debug_observer;
  else if (profiles)
    chosen = &ferry_profile_observer;
  else if (covers)
    chosen = &ferry_coverage_observer;
}

const struct ferry_observer *ferry_observer(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, choose);
  return chosen;
}
