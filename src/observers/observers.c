#include "observers/check/checker.h"
#include "observers/debug/debugger.h"
#include "support/text.h"

#include <pthread.h>

static const struct ferry_observer *chosen;

static void choose(void) {
  if (ferry_env_flag("FERRY_CHECK"))
    chosen = &ferry_check_observer;
  else if (ferry_env_flag("FERRY_VIRTUAL_DEBUG"))
    chosen = &ferry_debug_observer;
}

const struct ferry_observer *ferry_observer(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, choose);
  return chosen;
}
