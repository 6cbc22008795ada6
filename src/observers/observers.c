#include "observers/check/checker.h"
#include "observers/debug/debugger.h"
#include "support/text.h"

#include <pthread.h>

static const struct ferry_observer *chosen;

static void choose(void) {
  bool debugs = ferry_env_flag("FERRY_VIRTUAL_DEBUG");
  if (ferry_env_flag("FERRY_CHECK"))
    chosen = debugs ? &ferry_debugged_check_observer : &ferry_check_observer;
  else if (debugs)
    chosen = &ferry_debug_observer;
}

const struct ferry_observer *ferry_observer(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, choose);
  return chosen;
}
