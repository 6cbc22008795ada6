#include "observers/debug/debugger.h"

/* With one host thread, a stop in one GPU thread stops them all. */
static ferry_status launch(const struct ferry_observed_launch *observed) {
  return observed->run(observed, FERRY_ON_ONE_THREAD);
}

const struct ferry_observer ferry_debug_observer = {
    .name = "debug", .needs_all_kernels = true, .launch = launch};
